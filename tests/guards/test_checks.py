"""The guards' rules beyond R's scenarios, one test each."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py import desmarcar as bare
from trama_py.guards.overlap import overlap_of

from ..recordings import GOLDEN, table
from ..simulation import make_table, run

X = "Sepal.Length"


def fit(data, **more):
    return tr.tr_ml_cart(data, "Species", **more)


def test_a_row_added_in_place_is_found_by_its_fingerprint(sides):
    sides.treino.loc[999] = sides.teste.iloc[0]
    with pytest.raises(tr.LeakError, match="1 linha"):
        fit(sides.treino)


@pytest.mark.parametrize("renumbered", [False, True])
def test_one_test_row_over_a_training_row_is_remembered_and_a_near_copy_is_not_blamed(renumbered):
    data = make_table("all distinct", 200, np.random.default_rng(0)).assign(id=range(200))
    split = tr.tr_ml_split(data, "y")
    data.iloc[split.linhas_treino[0], :4] = data.iloc[split.linhas_teste[0], :4]
    run(*tr.tr_ml_split(data, "y"), list("abcd"))
    train = split.treino.reset_index(drop=renumbered).drop(columns="index", errors="ignore")
    train.loc[5] = split.teste.iloc[0]
    with pytest.raises(tr.LeakError, match="viu 1 das"):
        run(train, split.teste, list("abcd"))


def test_a_fit_on_the_resampled_test_is_found_out_on_rounded_measures_too(sides):
    resampled = bare(pd.concat([sides.teste, *[sides.teste.head(13)] * 3], ignore_index=True)).drop(columns=X)
    with pytest.raises(tr.LeakError):
        tr.tr_models_predict(fit(resampled), sides.teste)


def test_predictions_keep_the_note_of_the_model_that_made_them(iris, sides):
    predictions = tr.tr_models_predict(fit(iris), iris)
    with pytest.warns(tr.TramaWarning, match="viu 100 das 100"):
        assert "nota" in tr.tr_models_evaluate(dados=predictions.assign(z=1), resposta="Species")
    again = tr.tr_models_predict(fit(iris.assign(**{X: iris[X] + 0.01})), predictions)
    assert "nota" not in tr.tr_models_evaluate(dados=again, resposta="Species")


def test_a_mark_copied_onto_a_plain_stack(sides):
    for first, second in (sides, list(sides)[::-1]):
        plain = pd.concat([bare(first), bare(second)]).assign(previsto="virginica")
        plain.attrs = first.attrs
        with pytest.raises(tr.LeakError):
            fit(plain)
        with pytest.raises(tr.TrainEvalError):
            tr.tr_models_evaluate(dados=plain, resposta="Species")


def test_sides_read_by_pandas_can_be_scaled_and_scored(sides, tmp_path):
    for role in ("treino", "teste"):
        sides[role].to_parquet(tmp_path / role)
    train, test = (
        pd.read_parquet(tmp_path / role).eval("z = `Petal.Width` * 2").iloc[1:] for role in ("treino", "teste")
    )
    test[X] = test[X].round()
    assert "nota" not in tr.tr_models_evaluate(fit(train), test)


def test_an_inner_training_side_refuses_the_outer_tests_unmarked_rows(sides):
    inner = tr.tr_ml_split(sides.treino, "Species").treino
    with pytest.raises(tr.LeakError):
        fit(pd.concat([inner, bare(sides.teste.head(2))]))


def test_two_training_sides_of_one_table_hold_test_rows(iris, sides):
    with pytest.raises(tr.LeakError):
        fit(pd.concat([sides.treino, tr.tr_ml_split(iris, "Species", seed=2).treino]))


def test_splits_of_separate_parts_can_be_pooled(iris):
    parts = [tr.tr_ml_split(part, "Species") for part in (iris.iloc[::2], iris.iloc[1::2])]
    model = fit(pd.concat([part.treino for part in parts]))
    assert tr.tr_models_evaluate(model, pd.concat([part.teste for part in parts]))["n"][0] == 28
    assert tr.tr_models_evaluate(model, parts[1].teste)["n"][0] == 14
    with pytest.raises(tr.SplitMismatchError, match=".*".join(tr.origem(part.teste).divisao for part in parts[::-1])):
        tr.tr_models_evaluate(fit(parts[0].treino), pd.concat([part.teste for part in parts]))


def test_a_validation_fold_passes_and_an_overlapping_one_does_not(sides):
    train = sides.treino
    model = fit(train.iloc[::2])
    assert "nota" not in tr.tr_models_evaluate(model, train.iloc[1::2])
    assert "nota" not in tr.tr_models_evaluate(dados=tr.tr_models_predict(model, train.iloc[1::2]), resposta="Species")
    for scored in (train, train.iloc[:40], train.iloc[::2].reset_index(drop=True), train.iloc[[0]]):
        with pytest.raises(tr.TrainEvalError):
            tr.tr_models_evaluate(model, scored)
        with pytest.raises(tr.TrainEvalError):
            tr.tr_models_evaluate(dados=tr.tr_models_predict(model, scored), resposta="Species")


def test_an_unmarked_table_that_the_model_saw_gets_the_note(iris):
    with pytest.warns(tr.TramaWarning, match="viu 50 das 50"):
        assert "nota" in tr.tr_models_evaluate(fit(iris), iris.iloc[::2].reset_index(drop=True))


def test_labels_give_away_a_fit_before_the_split_on_a_table_of_repeats():
    data = make_table("nothing but repeats", 400, np.random.default_rng(1))
    train, test = tr.tr_ml_split(data, "y")
    run(bare(train), test, ["a", "b"])
    with pytest.raises(tr.LeakError):
        run(data, test, ["a", "b"])


def test_labels_give_away_another_splits_training_side_on_a_table_of_repeats():
    data = make_table("nothing but repeats", 40, np.random.default_rng(1))
    with pytest.raises(tr.LeakError):
        run(bare(tr.tr_ml_split(data, "y", seed=1).treino), tr.tr_ml_split(data, "y").teste)


def test_twins_of_deduplicated_sides_get_no_note():
    data = make_table("all distinct", 400, np.random.default_rng(1)).sample(frac=1, random_state=0)
    train, test = data.iloc[:300], pd.concat([data.iloc[300:], data.iloc[:30].set_axis(range(400, 430))])
    assert run(train, test) is None  # A note would fail the test.
    with pytest.warns(tr.TramaWarning, match="viu 30 das 130"):
        run(train, data.iloc[270:])


def test_renumbered_sides_of_periodic_data_are_no_evidence():
    data = pd.DataFrame({"a": np.arange(400) % 5, "y": "sim"})
    assert run(data.iloc[:300], data.iloc[300:].reset_index(drop=True)) is None  # A note would fail the test.


def test_dropping_duplicates_on_both_sides_is_no_evidence():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (2000, 3)), columns=list("abc")).assign(y="sim")
    assert run(data.iloc[:1500].drop_duplicates(), data.iloc[1500:].drop_duplicates()) is None


def test_sides_from_r_are_guarded_and_work_with_ours(sides):
    train, test, stack = (
        tr.ler(GOLDEN / "from_r" / f"iris_binaria_{name}.rds") for name in ("treino", "teste", "stacked")
    )
    assert tr.origem(train).divisao != tr.origem(sides.treino).divisao
    assert tr.tr_models_evaluate(fit(train), sides.teste).equals(tr.tr_models_evaluate(fit(sides.treino), test))
    for leaky in (
        test,
        stack,
        stack.drop(columns=X),
        pd.concat([train, sides.teste]),
        pd.concat([train, bare(test)]),
    ):
        with pytest.raises(tr.LeakError):
            fit(leaky)
    assert fit(stack.iloc[:74]).n == 74
    with pytest.raises(tr.LeakError):
        tr.tr_models_predict(fit(table("iris_binaria")), test)
    with pytest.raises(tr.TrainEvalError):
        tr.tr_models_evaluate(fit(sides.treino), train)


def test_refusal_texts(iris, sides, file_regression):
    model = fit(sides.treino)
    texts = []
    for call in (
        lambda: fit(sides.treino.merge(sides.teste, on="Species", suffixes=("", "_"))),
        lambda: tr.tr_models_predict(fit(iris), sides.teste),
        lambda: tr.tr_models_predict(model, tr.tr_ml_split(iris, "Species", seed=2).teste),
        lambda: tr.tr_models_evaluate(model, sides.treino),
        lambda: tr.tr_models_evaluate(model, pd.concat(sides)),
    ):
        with pytest.raises(tr.TramaError) as caught:
            call()
        texts.append(f"{caught.value}\n")
    file_regression.check("".join(texts), encoding="utf-8")


def test_three_sides_in_two_steps_are_refused_with_lines_that_work():
    dados = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "y"])
    treino, resto = tr.tr_ml_split(dados, "y", 0.7)
    model = tr.tr_ml_linear(treino, "y")
    halves = tr.tr_ml_split(tr.desmarcar(resto), "y", 0.5)
    for call in (
        lambda: tr.tr_ml_split(resto, "y", 0.5),
        *(partial(tr.tr_models_evaluate, model, half) for half in halves),
    ):
        with pytest.raises(tr.TramaError, match="três lados") as refusal:
            call()
    lines = re.findall(r"(?:treino, )?validacao, teste = \w+\(.*?\)(?=[.,] [PRe])", str(refusal.value))
    assert len(lines) == 3
    for steps in (lines[:1], lines[1:]):
        names = vars(tr) | {name: getattr(tr, name) for name in ("tr_ml_split", "desmarcar", "marcar")}
        names |= {"dados": dados, "resposta": "y", "treino": treino, "resto": resto}
        exec("\n".join(steps), names)
        model = tr.tr_ml_linear(names["treino"], "y")
        for side in ("validacao", "teste"):
            assert len(names[side]) == 30 and "nota" not in tr.tr_models_evaluate(model, names[side])


def test_a_fit_on_the_tests_predictions_points_to_the_report(sides):
    predictions = tr.tr_models_predict(tr.tr_ml_linear(sides.treino, "Species"), sides.teste)
    with pytest.raises(tr.LeakError, match="relatorio"):
        tr.tr_ml_linear(predictions, "Species", "prob_virginica")


def test_a_join_of_two_tests_is_the_outer_one(sides):
    """An inner test may stop a fit, and the outer one may not."""
    inner = tr.tr_ml_split(sides.treino, "Species").teste
    for left, right in ((inner, sides.teste), (sides.teste, inner)):
        assert tr.origem(left.merge(right, on="Species")).divisao == tr.origem(sides.teste).divisao


def test_rows_from_outside_may_reach_into_a_later_splits_test():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "y"])
    data["t"] = np.r_[:50, 60:110]

    def by_time(table, cut):
        return tr.tr_ml_split(table, "y", estrategia="temporal", ordem="t", corte=cut)

    train = by_time(data, 60).treino
    between = data.head(10).assign(t=np.r_[50:60], a=data["a"].head(10) + 1)
    test = by_time(pd.concat([data, between.assign(a=between["a"] + 1)]), 55).teste
    assert "nota" not in tr.tr_models_evaluate(tr.tr_ml_linear(train, "y", "a"), test)
    with pytest.raises(tr.SplitMismatchError):
        tr.tr_models_predict(tr.tr_ml_linear(pd.concat([train, between]), "y", "a"), test)


def test_a_small_tables_repeats_count_for_more_beside_a_large_fit():
    """With 2% of its own 100 rows repeated, a table can match many of 5,000 by chance."""
    fitted = pd.DataFrame({"a": np.arange(5000), "y": 0.5})
    scored = pd.DataFrame({"a": np.r_[:40, 9000:9059, 9000], "y": 0.5}, index=np.arange(6000, 6100))
    memory = tr.tr_ml_linear(fitted, "y", "a").memory
    assert not overlap_of(memory, scored).seen()
    assert overlap_of(memory, scored.iloc[:-1]).seen()

"""What is held out is the design's unit: the test's groups, or all time from its first instant."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py import desmarcar as bare

X = ["a", "b"]
DESIGNS = {"g": {"estrategia": "grupo", "grupo": "g"}, "t": {"estrategia": "temporal", "ordem": "t"}}
CASTS = {
    "number": lambda values: values,
    "large": lambda values: values + 2**53,
    "date": lambda values: pd.Timestamp("2026-01-01") + pd.to_timedelta(values, "D"),
}


def visits(seed, values=None):
    values = np.arange(200) // 5 if values is None else values
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(len(values), 3)), columns=[*X, "y"])
    return table.assign(g=values, t=values)


def fit(table):
    return tr.tr_ml_linear(table, "y", X)


def appended_in_place(train, rows):
    train = train.copy()
    for label in range(2):
        train.loc[-1 - label] = rows.iloc[label]
    return train.astype(rows.dtypes)


ROUTES = {
    "concat": lambda train, rows: pd.concat([train, rows]),
    "concat, then a filter": lambda train, rows: pd.concat([train, rows], ignore_index=True).iloc[20:],
    "combine_first": lambda train, rows: train.combine_first(rows.set_axis(-1 - np.arange(len(rows)))),
    "outer merge": lambda train, rows: train.merge(rows, how="outer"),
    "in place": appended_in_place,
}


# In the other routes pandas itself rounds large numbers to doubles.
@pytest.mark.parametrize(("cast", "route"), [*product(("number", "date"), ROUTES), ("large", "concat")])
@pytest.mark.parametrize("name", DESIGNS)
def test_rows_from_outside_count_as_test_rows_only_inside_the_unit(name, cast, route):
    train, test = tr.tr_ml_split(visits(0, CASTS[cast](np.arange(200) // 5)), "y", **DESIGNS[name])
    inside, outside = (visits(1, side[name].to_numpy()[-10:]) for side in (test, train))
    assert "nota" not in tr.tr_models_evaluate(fit(ROUTES[route](train, outside)), test)
    with pytest.raises(tr.LeakError, match=repr(name)):
        fit(ROUTES[route](train, inside)[[*X, "y"]])


def test_groups_match_across_dtypes():
    train, test = tr.tr_ml_split(visits(0).astype({"g": str}), "y", **DESIGNS["g"])
    with pytest.raises(tr.LeakError):
        fit(pd.concat([train, visits(1, test["g"].to_numpy()).astype({"g": "category"})]))


@pytest.mark.parametrize("name", DESIGNS)
def test_a_recoded_column_places_no_row(name):
    train, test = tr.tr_ml_split(visits(0), "y", **DESIGNS[name])
    recoded = train.assign(g=pd.factorize(train["g"])[0], t=train["t"] * 7)
    synthetic = bare(recoded).assign(a=recoded["a"].to_numpy() + 0.1)
    for table in (pd.concat([recoded, synthetic]), recoded.merge(pd.DataFrame({"n": [1, 2]}), how="cross")):
        assert "nota" not in tr.tr_models_evaluate(fit(table), test)


@pytest.mark.parametrize("name", DESIGNS)
def test_a_side_read_by_pandas_is_checked_too(name, tmp_path):
    train, test = tr.tr_ml_split(visits(0), "y", **DESIGNS[name])
    train.to_parquet(tmp_path / "treino")
    plain = pd.read_parquet(tmp_path / "treino")
    plain.loc[-1] = visits(1, test[name].to_numpy()).iloc[0]
    with pytest.raises(tr.LeakError, match="1 linha"):
        tr.exigir_treino(plain)
    assert tr.exigir_treino(train) is train


@pytest.mark.parametrize("name", DESIGNS)
def test_the_audit_reads_the_design_from_the_mark(name):
    train, test = tr.tr_ml_split(visits(0), "y", **DESIGNS[name])
    assert tr.auditar(train, test).ok
    assert not tr.auditar(pd.concat([visits(1, test[name].to_numpy()), train]), test).ok


@pytest.mark.parametrize("name", DESIGNS)
def test_an_inner_split_follows_its_parent_and_folds_the_nearest_unit(name):
    train = tr.tr_ml_split(visits(0), "y", **DESIGNS[name]).treino
    inner, at_random = (tr.tr_ml_split(train, "y", estrategia=strategy) for strategy in (None, "aleatoria"))
    assert inner.linhas_teste.tolist() == tr.tr_ml_split(bare(train), "y", **DESIGNS[name]).linhas_teste.tolist()
    assert at_random.linhas_teste.tolist() == tr.tr_ml_split(bare(train), "y").linhas_teste.tolist()
    assert tr.folds(at_random.treino, "y").estrategia == DESIGNS[name]["estrategia"]
    without = tr.tr_ml_split(train.drop(columns=name), "y")
    assert without.linhas_teste.tolist() == inner.linhas_teste.tolist()
    assert tr.folds(without.treino, "y")[0][1].tolist() == tr.folds(inner.treino, "y")[0][1].tolist()
    assert "nota" not in tr.tr_models_evaluate(fit(without.treino), without.teste)


def test_last_months_model_may_score_this_months_test():
    data = visits(0)
    last, this = (tr.tr_ml_split(rows, "y", **DESIGNS["t"]) for rows in (data.head(150), data))
    assert "nota" not in tr.tr_models_evaluate(fit(last.treino), this.teste)
    by_other_column = tr.tr_ml_split(data, "y", estrategia="temporal", ordem="g", proporcao=0.8)
    for train, test in ((this.treino, last.teste), (last.treino, by_other_column.teste)):
        with pytest.raises(tr.SplitMismatchError):
            tr.tr_models_predict(fit(train), test)


@pytest.mark.parametrize("renumbered", [False, True])
def test_copies_of_an_oversampled_row_stay_in_one_fold(renumbered):
    data = visits(0).assign(y=np.where(np.random.default_rng(5).random(200) < 0.15, "sim", "não"))
    train = tr.tr_ml_split(data, "y").treino
    rare, common = (train[train["y"] == level] for level in ("sim", "não"))
    for parts in ([train, *[rare] * 5], [common.head(60), *[rare] * 3], [common.head(60), rare.sample(60, None, True)]):
        table = pd.concat(parts, ignore_index=renumbered)
        for training, validation in tr.folds(table, "y"):
            assert not set(table["a"].iloc[training]) & set(table["a"].iloc[validation])
    model = tr.tr_ml_cart(pd.concat([train, *[rare] * 5]), "y", X, max_depth=20, min_n=1, poda="nenhuma")
    assert tr.tr_models_evaluate(model)["valor"][0] < 0.7


def held_out_anew(side):
    """Other visits of the same groups, or on the same days."""
    return bare(side).head(4).assign(a=[0.1, 0.2, 0.3, 0.4]).set_axis(range(1000, 1004))


@pytest.mark.parametrize("design", DESIGNS)
def test_a_fit_that_lost_the_mark_is_held_to_the_unit_when_it_meets_the_side(design):
    treino, validacao, teste = tr.tr_ml_split(visits(0), "y", 0.6, validacao=0.2, **DESIGNS[design])
    for side, refusal in ((teste, tr.LeakError), (validacao, tr.TrainEvalError)):
        with pytest.raises(refusal):
            tr.tr_models_evaluate(fit(pd.concat([held_out_anew(side), bare(treino)])), side)
        assert "nota" not in tr.tr_models_evaluate(fit(pd.concat([held_out_anew(treino), bare(treino)])), side)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("route", ROUTES)
def test_rows_in_the_validation_unit_spoil_its_score_by_any_route(design, route):
    treino, validacao, teste = tr.tr_ml_split(visits(0), "y", 0.6, validacao=0.2, **DESIGNS[design])
    model = fit(ROUTES[route](treino, held_out_anew(validacao)))
    assert "nota" not in tr.tr_models_evaluate(model, teste)
    with pytest.raises(tr.TrainEvalError):
        tr.tr_models_evaluate(model, validacao)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_unit_is_found_in_the_index(design):
    treino, teste = tr.tr_ml_split(visits(0, np.arange(200) // 2), "y", **DESIGNS[design])
    with pytest.raises(tr.LeakError):
        fit(pd.concat([treino.set_index(design), held_out_anew(teste).set_index(design)]))
    fit(pd.concat([treino.set_index(design), held_out_anew(treino).set_index(design)]))
    cross_validated = [(None, None)] if design == "g" else []  # Folds in time give no interval.
    for table, indexed in [(teste, teste.set_index(design)), *cross_validated]:
        expected = tr.tr_models_evaluate(fit(treino), table, confianca=0.95)
        assert tr.tr_models_evaluate(fit(treino.set_index(design)), indexed, confianca=0.95).equals(expected)
        assert expected["li"].notna().all()


@pytest.mark.parametrize("design", DESIGNS)
def test_the_validation_side_may_be_divided_but_not_mixed_with_training_first(design):
    treino, validacao, _ = tr.tr_ml_split(visits(0), "y", 0.6, validacao=0.2, **DESIGNS[design])
    assert "nota" not in tr.tr_models_evaluate(fit(treino), tr.tr_ml_split(validacao, "y").teste)
    with pytest.raises(tr.SplitMismatchError):
        tr.tr_models_evaluate(fit(treino), tr.tr_ml_split(pd.concat([treino, validacao]), "y", 0.5).teste)
    with pytest.raises(tr.LeakError):
        tr.tr_models_evaluate(
            fit(treino), tr.tr_ml_split(pd.concat([treino, validacao.head(1)]).tail(30), "y", 0.5).teste
        )


@pytest.mark.parametrize("share", [1, 0.9])
def test_a_final_fit_cannot_score_its_validation_side_however_few_the_values(share):
    table = (visits(0)[[*X, "y"]] > 0).astype(int)
    treino, validacao, teste = tr.tr_ml_split(table, "y", 0.6, estratificar=False, validacao=0.2)
    both = pd.concat([treino, validacao], ignore_index=True)
    model = fit(both.sample(frac=share, random_state=0, ignore_index=True))
    with pytest.raises(tr.TrainEvalError):
        tr.tr_models_evaluate(model, validacao)
    assert "nota" not in tr.tr_models_evaluate(model, teste)
    assert "nota" not in tr.tr_models_evaluate(fit(both.head(len(treino))), validacao)


def test_exigir_treino_checks_each_table_of_a_pair():
    treino, teste = tr.tr_ml_split(visits(0), "y", **DESIGNS["g"])
    assert tr.exigir_treino(pair := (treino[X], treino["y"])) is pair
    with pytest.raises(tr.LeakError):
        tr.exigir_treino((teste[X], teste["y"]))


@pytest.mark.parametrize("margin", [0, 2])
def test_walking_forward_through_the_test(margin):
    data = visits(0)
    treino, teste = tr.tr_ml_split(data, "y", 0.5, margem=margin, **DESIGNS["t"])
    for start in (25, 30, 35):
        month = teste[teste["t"].between(start, start + 4)]
        for scored in (month, month.drop(columns="t")):
            assert "nota" not in tr.tr_models_evaluate(fit(data[data["t"] < start - margin]), scored)
        with pytest.raises(tr.LeakError):
            tr.tr_models_evaluate(fit(data[data["t"] <= start - margin]), month)
    with pytest.raises(tr.LeakError, match="avançar no tempo"):
        fit(pd.concat([treino, teste[teste["t"] < 25]]))


@pytest.mark.parametrize("first", [0, 12], ids=["all the past", "a sliding window"])
def test_walking_forward_without_the_time_column_keeps_to_the_margin(first):
    data = visits(0).sample(frac=1, random_state=0)
    teste = tr.tr_ml_split(data, "y", 0.5, margem=2, **DESIGNS["t"]).teste
    month = teste[teste["t"].between(30, 34)][[*X, "y"]]
    past = data[data["t"].between(first, 27)]
    for fitted in (past, past.reset_index(drop=True)):
        assert "nota" not in tr.tr_models_evaluate(fit(fitted[[*X, "y"]]), month)
    for late in (28, 37):
        with pytest.raises(tr.LeakError, match="com 5 linha"):
            tr.tr_models_evaluate(fit(pd.concat([past, data[data["t"] == late]])[[*X, "y"]]), month)


def test_a_renumbered_past_that_lines_up_with_the_test_by_its_period_is_no_leak():
    panel = visits(0, np.tile(np.arange(70), 4))
    panel = panel.assign(a=np.sin(panel["t"] % 7), b=np.cos(panel["t"] % 7))
    teste = tr.tr_ml_split(panel, "y", 0.5, **DESIGNS["t"]).teste
    past = panel[panel["t"] < 56].reset_index(drop=True)
    assert len(tr.tr_models_predict(fit(past[[*X, "y"]]), teste[teste["t"] >= 56])) == 56


def test_a_margin_of_a_month_is_a_month_at_every_step_forward():
    data = visits(0, pd.date_range("2025-07-01", "2026-04-30"))
    month = pd.DateOffset(months=1)
    teste = tr.tr_ml_split(data, "y", corte="2026-01-01", margem=month, **DESIGNS["t"]).teste
    march = teste[teste["t"].dt.month == 3]
    assert "nota" not in tr.tr_models_evaluate(fit(data[data["t"] < "2026-02-01"]), march)
    with pytest.raises(tr.LeakError):
        tr.tr_models_evaluate(fit(data[data["t"] <= "2026-02-01"]), march)

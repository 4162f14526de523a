"""Every scenario of golden/guards.json. The last step of each must give R's outcome, or the stated better one."""

import io
import pickle
import warnings
from functools import partial

import pandas as pd
import pytest

import trama_py as tr
from trama_py import desmarcar as bare, tr_models_evaluate as evaluate, tr_models_predict as predict

from ..recordings import load, raises

X = "Sepal.Length"
DATA = tr.tr_ml_example("iris_binaria")
DUPS = pd.concat([DATA, DATA.head(20)], ignore_index=True)
KEY = pd.DataFrame({"Species": ["versicolor", "virginica"], "k": [1, 2]})
split = partial(tr.tr_ml_split, resposta="Species")
fit = partial(tr.tr_ml_cart, resposta="Species")
TRAIN, TEST = split(DATA)
INNER_TRAIN, INNER_TEST = split(TRAIN, seed=9)
OTHER_TRAIN, OTHER_TEST = split(DATA, seed=2)
DUPS_TRAIN, DUPS_TEST = split(DUPS, seed=1)
MODEL = fit(TRAIN)
P = partial(predict, MODEL)


def stack(*tables):
    return pd.concat(tables, ignore_index=True)


def added(table):
    return table.assign(novo=1)


def filtered(table):
    return table[table[X] > 6]


def rewritten(table):
    return table.assign(**{X: table[X] + 0.01})


def narrowed(table):
    return table.drop(columns="Sepal.Width")


def reloaded(value):
    return pickle.loads(pickle.dumps(value))


def tuned(table):
    return tr.tr_ml_tune(table, "Species", tentativas=2, folds=2).modelo


def score(table, block=evaluate, **more):
    return block(dados=table, resposta="Species", **more)


def end_to_end(train, test):
    return score(predict(fit(train), test))


def long_form(table):
    return table.assign(linha=range(len(table))).melt(["Species", "linha"])


SCENARIOS = {
    "fit_rbind": lambda: fit(pd.concat([TRAIN, TEST])),
    "fit_test_first": lambda: fit(stack(TEST, TRAIN)),
    "fit_one_test_row": lambda: fit(stack(TRAIN, TEST.head(1))),
    "fit_bare_test_rows": lambda: fit(stack(TRAIN, bare(TEST))),
    "fit_stack_reordered": lambda: fit(added(stack(TRAIN, TEST)).iloc[::-1, ::-1]),
    "fit_filtered_test": lambda: fit(added(filtered(TEST))),
    "fit_empty_test": lambda: fit(TEST[TEST[X] < 0]),
    "fit_reloaded_test": lambda: fit(reloaded(TEST)),
    "fit_joined_test_left": lambda: fit(TEST.merge(KEY, how="left")),
    "fit_rewritten_test": lambda: fit(rewritten(TEST)),
    "fit_narrowed_test": lambda: fit(narrowed(TEST)),
    "fit_test_predictions": lambda: fit(P(TEST)),
    "leak_before_unknown_column": lambda: fit(TEST, resposta="nenhuma"),
    "bad_param_before_leak": lambda: fit(TEST, max_depth=0),
    "predict_fit_before_split": lambda: predict(fit(DATA), TEST),
    "predict_reloaded_model": lambda: predict(reloaded(fit(DATA)), reloaded(TEST)),
    "predict_tuned_before_split": lambda: predict(tuned(DATA), TEST),
    "predict_fit_on_bare_test": lambda: predict(fit(bare(TEST)), TEST),
    "predict_three_rows_seen": lambda: predict(fit(bare(stack(TRAIN, TEST.head(3)))), TEST),
    "predict_unseen_rows_only": lambda: predict(fit(bare(stack(TRAIN, TEST.head(3)))), TEST.iloc[3:]),
    "predict_fit_on_fewer_columns": lambda: predict(fit(narrowed(DATA)), TEST),
    "predict_other_split": lambda: P(OTHER_TEST),
    "predict_other_split_bare_model": lambda: predict(fit(bare(TRAIN)), OTHER_TEST),
    "predict_other_train": lambda: P(OTHER_TRAIN),
    "predict_test_with_train_rows": lambda: P(stack(TEST, TRAIN)),
    "predict_test": lambda: P(TEST),
    "predict_train": lambda: P(TRAIN),
    "predict_unmarked": lambda: P(DATA),
    "predict_twice": lambda: score(P(P(TEST))),
    "predict_same_split_redone": lambda: P(split(DATA).teste),
    "predict_bare_train_model": lambda: predict(fit(bare(TRAIN)), TEST),
    "predict_tuned": lambda: predict(tuned(TRAIN), TEST),
    "predict_without_response": lambda: P(TEST.drop(columns="Species")),
    "predict_missing_predictor": lambda: P(narrowed(TEST)),
    "predict_missing_value": lambda: P(TEST.assign(**{X: TEST[X].iloc[1:]})),
    "predict_interval": lambda: P(TEST, intervalo="confianca"),
    "predict_not_a_model": lambda: predict(TEST),
    "evaluate_mixed_train_first": lambda: score(stack(P(TRAIN), P(TEST))),
    "evaluate_other_split": lambda: evaluate(MODEL, OTHER_TEST),
    "evaluate_flag_missing": lambda: score(P(TRAIN), permitir_treino=pd.NA),
    "evaluate_tuned_cv": lambda: evaluate(tuned(TRAIN)),
    "evaluate_test_flag_unneeded": lambda: score(P(TEST), permitir_treino=True),
    "evaluate_filtered_test": lambda: score(added(filtered(P(TEST)))),
    "evaluate_filter_then_predict": lambda: score(P(filtered(TEST))),
    "evaluate_halves_restacked": lambda: score(stack(P(TEST).iloc[10:], P(TEST).head(10))),
    "evaluate_model_alone": lambda: evaluate(MODEL),
    **{f"duplicates_seed_{n}": lambda n=n: end_to_end(*split(DUPS, seed=n)) for n in (1, 2, 3)},
    "duplicates_bare_train": lambda: predict(fit(bare(DUPS_TRAIN)), DUPS_TEST),
    "duplicates_fit_before_split": lambda: predict(fit(DUPS), DUPS_TEST),
    "duplicates_oversampled_train": lambda: fit(stack(DUPS_TRAIN, DUPS_TRAIN)),
    "duplicates_fewer_columns": lambda: predict(fit(bare(narrowed(DUPS_TRAIN))), DUPS_TEST),
    "resplit_inner_test": lambda: end_to_end(INNER_TRAIN, INNER_TEST),
    "resplit_outer_test": lambda: predict(fit(INNER_TRAIN), TEST),
    "resplit_outer_model": lambda: P(INNER_TEST),
    "resplit_forgets_outer_test": lambda: fit(stack(INNER_TRAIN, TEST)),
    "evaluate_rewritten_test": lambda: end_to_end(rewritten(TRAIN), rewritten(TEST)),
    "evaluate_previsto_in_split": lambda: end_to_end(*split(DATA.assign(previsto="x"))),
    "predict_fit_on_extra_column": lambda: predict(fit(added(DATA), preditores="Petal.Length, Petal.Width"), TEST),
    "evaluate_resubstitution": lambda: evaluate(MODEL, validacao="resubstituição"),
    "evaluate_own_predictions": lambda: score(P()),
    "fit_unmarked_table_first": lambda: fit(stack(bare(TRAIN), TEST)),
    "confusion_unseen_class": lambda: tr.tr_models_confusion(MODEL, tr.tr_ml_example("iris")),
    "join_test_right": lambda: fit(KEY.merge(TEST, how="left")),
    "pivot_longer_test": lambda: fit(long_form(TEST)),
    "pivot_wider_test": lambda: fit(
        long_form(TEST).pivot(index=["linha", "Species"], columns="variable", values="value").reset_index()
    ),
    "rebuilt_test": lambda: fit(bare(TEST)),
    "csv_test": lambda: fit(pd.read_csv(io.StringIO(TEST.to_csv(index=False)))),
    "rebuilt_train_predictions": lambda: score(bare(P(TRAIN))),
    "rewritten_stack": lambda: predict(fit(rewritten(stack(TRAIN, TEST))), TEST),
    "text_column_stack": lambda: fit(stack(TRAIN, TEST).astype({X: str})),
    "narrowed_stack": lambda: predict(fit(narrowed(stack(TRAIN, TEST))), TEST),
    "narrowed_mixed_predictions": lambda: score(narrowed(stack(P(TEST), P(TRAIN)))),
    "narrowed_train_predictions": lambda: score(narrowed(P(TRAIN))),
    "own_split": lambda: end_to_end(DATA.iloc[::2], DATA.iloc[::2]),
}
for name in ("linear", "cart", "forest", "svm", "xgboost", "fit", "tune", "nested_cv", "split"):
    block = partial(getattr(tr, f"tr_ml_{name}"), **({"tentativas": 2} if name in ("tune", "nested_cv") else {}))
    for suffix, table in {"test": TEST, "stack": stack(TRAIN, TEST), "train": TRAIN}.items():
        SCENARIOS[f"tr_ml_{name}_on_{suffix}"] = partial(block, table, "Species")
for name in ("evaluate", "confusion", "roc", "pr_curve"):
    block = getattr(tr, f"tr_models_{name}")
    calls = {
        "test": partial(score, P(TEST), block),
        "train": partial(score, P(TRAIN), block),
        "train_allowed": partial(score, P(TRAIN), block, permitir_treino=True),
        "mixed": partial(score, stack(P(TEST), P(TRAIN)), block),
        "mixed_allowed": partial(score, stack(P(TEST), P(TRAIN)), block, permitir_treino=True),
        "test_twice": partial(score, stack(P(TEST), P(TEST)), block),
        "model_and_train": partial(block, MODEL, TRAIN),
        "leaky_model": partial(block, fit(DATA), TEST, permitir_treino=True),
        "no_input": block,
    }
    SCENARIOS |= {f"tr_models_{name}_{suffix}": call for suffix, call in calls.items()}

# R misses this one because its pivot drops the mark. pandas' melt keeps it, so refusing is right.
MARK_SURVIVES = {"pivot_longer_test": "tr_ml_error_test_leak"}
# The model has seen all or most of these unmarked tables.
NOTED = {"confusion_unseen_class", "own_split"}


@pytest.mark.parametrize("case", load("guards")["cases"], ids=lambda case: case["name"])
def test_scenario(case):
    name = case["name"]
    outcome = case.get("trama_py", MARK_SURVIVES.get(name, case["outcome"]))
    if outcome != "ok":
        with raises(outcome):
            SCENARIOS[name]()
        return
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = SCENARIOS[name]()
    notes = [str(warning.message) for warning in caught if "otimista" in str(warning.message)]
    assert len(notes) == (case.get("warns", False) or name in NOTED)
    table = getattr(result, "dados", result)
    if notes:
        assert table.columns[-1] == "nota" and set(table["nota"]) == set(notes)
        assert notes[0].startswith("Avaliação no treino é otimista")
    elif isinstance(table, pd.DataFrame):
        assert "nota" not in table
    if "mark" in case:
        assert getattr(tr.origem(result), "papel", None) == case["mark"]

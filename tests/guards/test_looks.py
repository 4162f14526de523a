"""Looks at the test are counted, and honest repetition is not."""

import gc
import pickle
import warnings
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge

import trama_py as tr

PREDICTORS = ["a", "b"]


def table(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows), "city": rng.integers(15, size=rows)})
    return data.assign(y=data["a"] + rng.normal(size=rows))


def with_classes(data):
    return data.assign(y=np.where(data["y"] > 0, "yes", "no"))


def ridge(train, alpha=1.0):
    return tr.proteger(Ridge(alpha)).fit(train[PREDICTORS], train["y"])


LOOKS = {
    "evaluator": lambda model, test: tr.tr_models_evaluate(model, test),
    "predictions": lambda model, test: tr.tr_models_evaluate(dados=tr.tr_models_predict(model, test), resposta="y"),
    "by hand": lambda model, test: tr.tr_models_evaluate(
        dados=test.assign(previsto=model.predict(test[PREDICTORS])), resposta="y"
    ),
    "report": lambda model, test: tr.relatorio(model, test),
    "score": lambda model, test: model.score(test[PREDICTORS], test["y"]),
    "predict": lambda model, test: model.predict(test[PREDICTORS]),
}
every_look = pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)


@every_look
def test_the_eleventh_model_warns_once_and_later_scores_have_a_note(look):
    train, test = tr.tr_ml_split(table(), "y")
    models = [ridge(train, alpha) for alpha in range(1, 13)]
    for model in models[:10]:
        look(model, test)
    assert "nota" not in tr.tr_models_evaluate(models[0], test)
    with pytest.warns(tr.TramaWarning, match="11 modelos"):
        look(models[10], test)
    look(models[11], test)
    assert len(tr.usos(test)) == 12
    assert "12 modelos" in tr.tr_models_evaluate(models[0], test)["nota"][0]


@every_look
def test_a_cell_that_is_run_again_counts_once(look):
    for _ in range(12):
        train, test = tr.tr_ml_split(table(), "y")
        look(ridge(train), test)
    assert len(tr.usos(test)) == 1


@every_look
@pytest.mark.parametrize("renumbered", [False, True])
def test_scoring_by_subgroup_counts_once_even_with_a_refit_for_each(look, renumbered):
    train, test = tr.tr_ml_split(table(rows=2000), "y")
    for _, part in test.groupby("city"):
        look(ridge(train), part.reset_index(drop=True) if renumbered else part)
    assert len(tr.usos(test)) == 1


def test_one_model_is_one_by_every_route_and_after_a_pickle():
    train, test = tr.tr_ml_split(table(), "y")
    for look in LOOKS.values():
        look(pickle.loads(pickle.dumps(ridge(train))), test)
    assert tr.usos(test).to_dict("records") == [{"modelo": "Ridge()", "preditores": "a, b", "n": 300}]


def test_settings_that_change_no_prediction_make_no_new_model():
    train, test = tr.tr_ml_split(table(), "y")
    for seed in range(12):
        tr.tr_models_evaluate(tr.tr_ml_linear(train, "y", seed=seed), test)
    assert len(tr.usos(test)) == 1


def test_unseeded_refits_are_different_models():
    train, test = tr.tr_ml_split(with_classes(table()), "y")
    for _ in range(3):
        tr.proteger(RandomForestClassifier(10)).fit(train[PREDICTORS], train["y"]).predict_proba(test[PREDICTORS])
    assert len(tr.usos(test)) == 3


def test_models_with_the_same_accuracy_are_told_apart():
    train, test = tr.tr_ml_split(with_classes(table()), "y")
    models = [tr.proteger(LogisticRegression(C=C)).fit(train[PREDICTORS], train["y"]) for C in (50, 60, 70)]
    assert len({model.score(test[PREDICTORS], test["y"]) for model in models}) == 1
    assert len(tr.usos(test)) == 3


def test_cuts_that_are_tried_on_the_test_are_counted():
    train, test = tr.tr_ml_split(with_classes(table()), "y")
    predictions = tr.tr_models_predict(tr.tr_ml_linear(train, "y"), test)
    for cut in (0.2, 0.3, 0.7):
        recut = predictions.assign(previsto=np.where(predictions["prob_yes"] > cut, "yes", "no"))
        tr.tr_models_evaluate(dados=recut, resposta="y")
    assert len(tr.usos(test)) == 4


def test_explaining_a_model_on_the_test_is_one_look():
    train, test = tr.tr_ml_split(table(), "y")
    permutation_importance(ridge(train), test[PREDICTORS], test["y"], n_repeats=8)
    assert len(tr.usos(test)) == 1


def test_a_long_test_is_counted_from_a_sample():
    train, test = tr.tr_ml_split(table(rows=40_000), "y")
    for alpha in (1, 1000, 1):
        tr.tr_models_evaluate(ridge(train, alpha), test)
    assert len(tr.usos(test)) == 2


def test_validation_sides_inner_tests_and_folds_are_not_counted():
    train, validation, test = tr.tr_ml_split(table(), "y", 0.6, validacao=0.2)
    inner_train, inner_test = tr.tr_ml_split(train, "y")
    for alpha in range(1, 13):
        tr.tr_models_evaluate(ridge(train, alpha), validation)
        tr.tr_models_evaluate(ridge(inner_train, alpha), inner_test)
        tr.tr_models_evaluate(ridge(train, alpha))
    assert [len(tr.usos(side)) for side in (validation, inner_test, test)] == [0, 0, 0]


def analysis(train, test):
    return tr.tr_models_evaluate(tr.tr_ml_linear(train, "y"), test)


def test_the_eleventh_split_of_a_table_warns_once_and_later_scores_have_a_note():
    for seed in range(1, 11):
        assert "nota" not in analysis(*tr.tr_ml_split(table(), "y", seed=seed))
    with pytest.warns(tr.TramaWarning, match="11 divisões.*repetir"):
        analysis(*tr.tr_ml_split(table(), "y", seed=11))
    assert "11 divisões" in analysis(*tr.tr_ml_split(table(), "y", seed=3))["nota"][0]


def test_shuffling_the_table_before_each_split_is_counted_too():
    with pytest.warns(tr.TramaWarning, match="11 divisões"):
        for seed in range(11):
            analysis(*tr.tr_ml_split(table().sample(frac=1, random_state=seed), "y"))


def test_honest_series_of_splits_get_no_note():
    data = table().assign(day=range(400))
    with warnings.catch_warnings():
        warnings.simplefilter("error", tr.TramaWarning)
        tr.repetir(analysis, data, "y", 15)
        for n in range(15):
            analysis(*tr.tr_ml_split(table(seed=n), "y"))
            analysis(*tr.tr_ml_split(data, "y", estrategia="temporal", ordem="day", corte=200 + n))
            tr.tr_ml_split(data, "y", seed=n)  # Nobody looked at these.
    assert "nota" not in analysis(*tr.tr_ml_split(data, "y"))


def test_no_model_and_no_table_is_kept():
    train, test = tr.tr_ml_split(table(), "y")
    model = ridge(train)
    model.score(test[PREDICTORS], test["y"])
    alive = [weakref.ref(value) for value in (model, model.estimador_, model.memory, train, test)]
    del model, train, test
    gc.collect()
    assert [reference() for reference in alive] == [None] * 5


@pytest.mark.parametrize("side", [lambda split: split.treino, lambda split: tr.desmarcar(split.teste)])
def test_usos_needs_a_test(side):
    with pytest.raises(tr.TramaError, match="marca de teste"):
        tr.usos(side(tr.tr_ml_split(table(), "y")))

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier
from sklearn.feature_selection import RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LassoCV, LogisticRegression, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import trama_py as tr
from trama_py import proteger

WITH, WITHOUT = ["id", "dia", "a", "b"], ["a", "b"]
SHUFFLED = KFold(shuffle=True, random_state=0)


@pytest.fixture(params=["by_patient", "by_day"])
def treino(request):
    return request.getfixturevalue(request.param).treino


def after_choosing(model):
    return make_pipeline(make_column_transformer(("passthrough", WITHOUT)), model)


def neighbour():
    return after_choosing(KNeighborsClassifier(1))


def search(cv=None):
    return GridSearchCV(neighbour(), {}, cv=cv)


def searched(table, columns, cv, **params):
    return proteger(search(cv)).fit(table[columns], table["y"], **params).best_score_


def bare_score(table, cv, **params):
    return search(cv).fit(table[WITH], table["y"], **params).best_score_


@pytest.mark.parametrize("cv", [None, 3])
def test_a_search_takes_the_splits_folds(treino, cv):
    model = proteger(search(cv)).fit(treino[WITH], treino["y"])
    assert model.best_score_ == bare_score(treino, tr.folds(treino, "y", cv or 5)) != bare_score(treino, cv)
    assert tr.origem(treino).split.recipe.estrategia in repr(model.cv)
    assert model.estimador.cv == cv == clone(model).cv
    assert searched(treino.set_index(["id", "dia"]), WITHOUT, cv) == model.best_score_


def test_after_a_random_split_the_folds_are_scikit_learns(at_random):
    for cv in (None, SHUFFLED):
        assert searched(at_random.treino, WITHOUT, cv) == bare_score(at_random.treino, cv)


@pytest.mark.parametrize(
    "make",
    [
        lambda cv: LassoCV(cv=cv),
        lambda cv: RidgeCV(np.logspace(-1, 3, 9), cv=cv),
        lambda cv: RFECV(LogisticRegression(), cv=cv),
        lambda cv: CalibratedClassifierCV(KNeighborsClassifier(), cv=cv),
        lambda cv: TunedThresholdClassifierCV(KNeighborsClassifier(), cv=cv),
        lambda cv: StackingClassifier([("near", KNeighborsClassifier())], cv=cv),
        lambda cv: GridSearchCV(LassoCV(cv=cv), {}, cv=cv) if cv is None else LassoCV(cv=cv),
    ],
)
def test_so_does_any_step_with_a_cv(by_patient, make):
    X, y, new = by_patient.treino[WITH], by_patient.treino["y"], by_patient.teste[WITH]
    ours = proteger(after_choosing(make(None))).fit(X, y)
    theirs = after_choosing(make(tr.folds(by_patient.treino, "y"))).fit(X, y)
    method = "predict_proba" if hasattr(theirs, "predict_proba") else "predict"
    assert getattr(ours, method)(new) == pytest.approx(getattr(theirs, method)(new))
    assert "grupo" in repr(ours[-1].cv)
    without = proteger(make(None)).fit(X[WITHOUT], y)
    assert getattr(without, method)(new[WITHOUT]) == pytest.approx(getattr(theirs, method)(new))


def test_what_must_predict_every_row_gets_whole_periods(by_day):
    stack = StackingClassifier([("near", KNeighborsClassifier())])
    X, y = by_day.treino[WITH], by_day.treino["y"]
    days = [X["dia"].iloc[rows] for _, rows in proteger(stack).fit(X, y).cv.split(X)]
    assert sum(map(len, days)) == len(X) and all(a.max() < b.min() for a, b in zip(days, days[1:], strict=False))
    of_protected_parts = StackingClassifier([("near", proteger(KNeighborsClassifier()))])
    ours, theirs = (proteger(model).fit(X[WITHOUT], y) for model in (of_protected_parts, stack))
    assert (ours.final_estimator_.coef_ == theirs.final_estimator_.coef_).all()
    ordered = by_day.treino.sort_values("dia")
    for columns in (WITH, WITHOUT):
        assert proteger(stack.set_params(cv=KFold(5))).fit(ordered[columns], ordered["y"]).classes_.tolist() == [0, 1]


def test_a_frozen_model_has_no_folds_to_leak_through(by_patient):
    inner = tr.tr_ml_split(by_patient.treino, "y")
    X, y = inner.treino[WITHOUT], inner.treino["y"]
    frozen = FrozenEstimator(LogisticRegression().fit(X[:60], y[:60]))
    assert proteger(CalibratedClassifierCV(frozen)).fit(X[60:], y[60:]).cv is None


@pytest.mark.parametrize("columns", [WITH, WITHOUT])
@pytest.mark.parametrize("cv", [SHUFFLED, KFold(), ShuffleSplit()], ids=["shuffled", "in order", "shuffle split"])
def test_a_splitter_that_ignores_the_unit_is_refused(treino, columns, cv):
    with pytest.raises(tr.LeakError, match="cv=tr.folds"):
        searched(treino, columns, cv)


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_a_splitter_is_judged_by_its_folds(by_patient, by_day):
    patients, days = by_patient.treino, by_day.treino
    for table, columns, cv, params in (
        (patients, WITH, GroupKFold(), {"groups": patients["dia"]}),
        (patients, WITH, list(SHUFFLED.split(patients)), {}),
        (patients, WITH, list(tr.folds(patients.sort_values("a"), "y")), {}),
        (patients, WITHOUT, PredefinedSplit(patients["dia"] % 3), {"groups": patients["id"]}),
        (days, WITH, TimeSeriesSplit(), {}),
        (days, WITHOUT, GroupKFold(), {"groups": days["dia"]}),
    ):
        with pytest.raises(tr.LeakError):
            searched(table, columns, cv, **params)


@pytest.mark.parametrize("columns", [WITH, WITHOUT])
def test_honest_folds_are_left_alone(by_patient, by_day, columns):
    patients, days = by_patient.treino, by_day.treino.sort_values("dia").drop_duplicates("dia")
    for table, cv, params in (
        (patients, tr.folds(patients, "y"), {}),
        (patients, tr.folds(patients, "y", estrategia="aleatoria"), {}),
        (patients, GroupKFold(), {"groups": patients["id"]}),
        (patients, LeaveOneGroupOut(), {"groups": patients["id"].to_numpy() % 3}),
        (days, tr.folds(by_day.treino.loc[days.index].assign(y=lambda t: t["a"]), "y"), {}),
        (days, TimeSeriesSplit(), {}),
    ):
        assert searched(table, columns, cv, **params) == bare_score(table, cv, **params)
        ours, theirs = (
            cross_validate(model, table[columns], table["y"], cv=cv, **params)["test_score"].tolist()
            for model in (proteger(neighbour()), neighbour())
        )
        assert ours == theirs


def test_judging_a_splitter_does_not_use_up_its_randomness(by_patient):
    scores = []
    for fit in (lambda *args, **params: searched(args[0], WITH, args[1], **params), bare_score):
        np.random.seed(0)
        scores.append(fit(by_patient.treino, GroupKFold(shuffle=True), groups=by_patient.treino["id"]))
    assert scores[0] == scores[1]


def test_routed_groups(by_patient):
    table = by_patient.treino
    with sklearn.config_context(enable_metadata_routing=True):
        assert searched(table, WITHOUT, GroupKFold(), groups=table["id"]) == bare_score(
            table, GroupKFold(), groups=table["id"]
        )
        assert searched(table, WITH, 5) == bare_score(table, tr.folds(table, "y"))


@pytest.mark.parametrize("columns", [WITH, WITHOUT])
@pytest.mark.parametrize("cv", [None, SHUFFLED], ids=["default", "shuffled"])
def test_folds_made_around_the_wrapper_are_judged_too(treino, columns, cv):
    model, X, y = proteger(neighbour()), treino[columns], treino["y"]
    for run in (
        lambda: cross_val_score(model, X, y, cv=cv, scoring="accuracy", error_score="raise"),
        lambda: cross_val_predict(model, X, y, cv=cv),
        lambda: GridSearchCV(model, {}, cv=cv, error_score="raise").fit(X, y),
        lambda: TunedThresholdClassifierCV(model, cv=cv).fit(X, y),
        lambda: RFECV(proteger(LogisticRegression()), cv=cv).fit(X, y),
    ):
        with pytest.raises(tr.LeakError, match="Validação cruzada recusada"):
            run()
    with pytest.warns(UserWarning, match="Validação cruzada recusada"):
        assert np.isnan(cross_val_score(model, X, y, cv=cv)).all()


def test_and_in_other_processes(by_patient):
    table = by_patient.treino
    X, y = table[WITHOUT], table["y"]
    for cv in (tr.folds(table, "y"), tr.folds(table, "y", estrategia="aleatoria")):
        assert np.isfinite(cross_val_score(proteger(neighbour()), X, y, cv=cv, n_jobs=2)).all()
    with pytest.raises(tr.LeakError):
        cross_val_score(proteger(neighbour()), X, y, cv=SHUFFLED, n_jobs=2, error_score="raise")


@pytest.mark.parametrize("columns", [WITH, WITHOUT])
def test_a_search_beneath_honest_folds(by_patient, columns):
    table = by_patient.treino
    scores = cross_val_score(proteger(search(3)), table[columns], table["y"], cv=tr.folds(table, "y"))
    assert np.isfinite(scores).all()


def test_a_protected_cv_inside_a_protected_search(by_patient):
    treino = by_patient.treino
    model = proteger(GridSearchCV(proteger(RidgeCV()), {})).fit(treino[WITHOUT], treino["y"])
    assert np.isfinite(model.best_score_)
    assert model.best_estimator_.fit(treino[WITHOUT][5:], treino["y"][5:]).alpha_ > 0


def test_a_part_held_out_by_hand(treino):
    def score(fold, **options):
        fitted, scored = (treino.iloc[rows] for rows in fold)
        return proteger(neighbour(), **options).fit(fitted[WITH], fitted["y"]).score(scored[WITH], scored["y"])

    assert 0 < score(tr.folds(treino, "y")[-1]) <= 1
    with pytest.raises(tr.TrainEvalError, match="tr.folds"):
        score(next(SHUFFLED.split(treino)))
    with pytest.warns(tr.TramaWarning, match="otimista"):
        score(next(SHUFFLED.split(treino)), permitir_treino=True)


@pytest.mark.parametrize("renumber", [False, True])
def test_copies_stay_on_one_side_of_a_fold(at_random, renumber):
    noise = at_random.treino.assign(y=lambda table: (table["dia"] % 5 == 0) * 1)
    table = pd.concat([noise, *[noise[noise["y"] == 1]] * 3], ignore_index=renumber)
    assert searched(table, WITHOUT, None) < 0.6 < 0.8 < bare_score(table, SHUFFLED)
    assert searched(table, WITHOUT, tr.folds(table, "y")) < 0.6
    assert searched(table, WITHOUT, GroupKFold(), groups=table["a"]) < 0.6
    for cv in (SHUFFLED, list(SHUFFLED.split(table))):
        with pytest.raises(tr.LeakError, match="cópias"):
            searched(table, WITHOUT, cv)
        with pytest.raises(tr.LeakError, match="cópias"):
            model = proteger(make_pipeline(StandardScaler(), LogisticRegression()))
            cross_val_score(model, table[WITHOUT], table["y"], cv=cv, scoring="accuracy", error_score="raise")

"""Searches keep to the split's unit, take given folds, and leave the process as it was."""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor

import trama_py as tr
from trama_py import parallel
from trama_py.errors import warn
from trama_py.models import trial


@pytest.fixture
def treino():
    rng, patient = np.random.default_rng(0), np.tile(np.arange(40), 6)
    table = pd.DataFrame(rng.normal(size=(40, 3))[patient] + rng.normal(0, 0.01, (240, 3)), columns=["a", "b", "y"])
    return tr.tr_ml_split(table.assign(g=patient), "y", estrategia="grupo", grupo="g").treino


def search(cv=None):
    return GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 60]}, cv=cv)


@pytest.mark.filterwarnings("ignore:O r2 médio dos folds")  # A fold has six patients.
@pytest.mark.parametrize("wrap", [lambda estimator: estimator, tr.proteger])
def test_default_folds_become_the_splits_and_others_are_judged(treino, wrap):
    given = wrap(search())
    model = tr.tr_ml_fit(treino, "y", modelo=given)
    assert model.ajuste.best_score_ == search(tr.folds(treino, "y")).fit(treino[["a", "b"]], treino["y"]).best_score_
    assert given.cv is None
    assert tr.tr_models_evaluate(model).attrs["estrategia"] == "grupo"
    with pytest.raises(tr.LeakError, match=r"cv=tr\.folds"):
        tr.tr_ml_fit(treino, "y", modelo=wrap(search(KFold(shuffle=True))))


def test_fixed_positions_cannot_be_cross_validated(treino):
    model = tr.tr_ml_fit(treino, "y", modelo=search(tr.folds(treino, "y")))
    with pytest.raises(tr.TramaError, match="posições fixas"):
        tr.tr_models_evaluate(model)


def test_trials_side_by_side_keep_their_own_scores_and_warnings(iris, monkeypatch):
    real = trial.FoldScoring.score

    def warning(self, settings):
        warn(f"seed {settings.seed}")
        return real(self, settings)

    monkeypatch.setattr(trial.FoldScoring, "score", warning)
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    search = partial(tr.tr_ml_tune, iris.iloc[:, :4], iris.columns[0], seed=0)
    in_turn = search()
    monkeypatch.setattr(parallel, "_WORTHWHILE_CELLS", 1)
    side_by_side = search()
    histories = (found.historico.drop(columns="segundos") for found in (in_turn, side_by_side))
    pd.testing.assert_frame_equal(*histories, check_exact=True)
    assert side_by_side.historico["avisos"].tolist() == [f"seed {n}" for n in range(1, 21)]
    assert side_by_side.modelo.fitted.engine.cptable.equals(in_turn.modelo.fitted.engine.cptable)


def test_searches_in_threads_never_touch_the_state_of_warnings(iris, monkeypatch):
    real, seen = trial.FoldScoring.score, []

    def watching(self, settings):
        seen.append((warnings.showwarning, list(warnings.filters)))
        return real(self, settings)

    monkeypatch.setattr(trial.FoldScoring, "score", watching)
    before = warnings.showwarning, list(warnings.filters)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seed: tr.tr_ml_tune(iris, "Species", tentativas=2, seed=seed), range(3)))
    assert seen == [before] * 30
    assert warnings.showwarning is before[0]


def test_a_search_scores_each_trial_on_the_given_folds(treino):
    parts = tr.folds(treino, "y", 3, seed=7)
    tuning = tr.tr_ml_tune(treino, "y", tentativas=1, folds=parts)
    row = tuning.historico.iloc[0]
    tree = tr.tr_ml_cart(treino, "y", max_depth=row["max_depth"], min_n=row["min_n"], seed=43)
    each_fold = pd.DataFrame(tr.tr_models_evaluate(tree, validacao=parts).attrs["por_fold"]).query("metrica == 'rmse'")
    assert row[["fold_1", "fold_2", "fold_3"]].tolist() == pytest.approx(each_fold["valor"].tolist())
    assert (tuning.folds, tuning.estrategia, row["media"]) == (3, "grupo", pytest.approx(each_fold["valor"].mean()))
    with pytest.raises(tr.TramaError, match="já têm a sua estratégia"):
        tr.tr_ml_tune(treino, "y", folds=parts, estrategia="aleatoria")


def test_nested_folds_may_be_given_on_either_level(treino):
    nested = partial(tr.tr_ml_nested_cv, treino, "y", tentativas=2)
    parts = tr.folds(treino, "y", 4)
    pd.testing.assert_frame_equal(nested(folds_externos=parts), nested(folds_externos=4))
    both = nested(folds_externos=parts, folds=parts)
    assert both["n_validacao"][:4].tolist() == [len(validation) for _, validation in parts]
    assert both["interna"].notna().all()
    halves = tr.folds(treino, "y", 2)
    with pytest.raises(tr.TramaError, match="menos de 2"):
        nested(folds_externos=halves, folds=halves)


def test_a_search_obeys_its_cut(iris):
    search = partial(tr.tr_ml_tune, iris, "Species", "Sepal.Length", tentativas=2, folds=3)
    strict = search(corte=0.99)
    assert strict.modelo.corte == 0.99
    assert strict.historico["media"].max() < search().historico["media"].min()
    assert search(corte="youden", metrica="roc_auc").modelo.settings.corte == "youden"
    with pytest.raises(tr.TramaError, match="duas classes"):
        tr.tr_ml_tune(iris, "Sepal.Length", corte=0.2)

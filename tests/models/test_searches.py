"""A search given as `modelo` keeps to the split's unit."""

import os
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor

import trama_py as tr
from trama_py import parallel
from trama_py.models import trial


@pytest.fixture
def treino():
    rng, patient = np.random.default_rng(0), np.tile(np.arange(40), 6)
    table = pd.DataFrame(rng.normal(size=(40, 3))[patient] + rng.normal(0, 0.01, (240, 3)), columns=["a", "b", "y"])
    return tr.tr_ml_split(table.assign(g=patient), "y", estrategia="grupo", grupo="g").treino


def search(cv=None):
    return GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 60]}, cv=cv)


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
        warnings.warn(f"seed {settings.seed}", stacklevel=1)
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

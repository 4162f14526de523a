import pandas as pd
import pytest
import sklearn
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from xgboost import XGBClassifier

import trama_py as tr
from trama_py import proteger


def xy(table):
    return table[["a", "b"]], table["y"]


def booster(rounds=2):
    return XGBClassifier(n_estimators=5, early_stopping_rounds=rounds, n_jobs=1)


def in_xgboost(fitted, watched):
    return proteger(booster()).fit(*fitted, eval_set=[fitted, watched], verbose=False)


def in_a_pipeline(fitted, watched):
    model = proteger(make_pipeline(FunctionTransformer(), booster()))
    return model.fit(*fitted, xgbclassifier__eval_set=[watched], xgbclassifier__verbose=False)


def in_a_search(fitted, watched):
    return proteger(GridSearchCV(booster(), {}, cv=2)).fit(*fitted, eval_set=[watched], verbose=False)


def in_lightgbm(fitted, watched):
    lightgbm = pytest.importorskip("lightgbm")
    model = proteger(lightgbm.LGBMClassifier(n_estimators=5, early_stopping_rounds=2, n_jobs=1, verbose=-1))
    return model.fit(*fitted, eval_X=(watched[0],), eval_y=(watched[1],))


def routed_under_an_alias(fitted, watched):
    with sklearn.config_context(enable_metadata_routing=True):
        model = HistGradientBoostingClassifier(max_iter=5, early_stopping=True).set_fit_request(X_val="P", y_val="q")
        pipeline = Pipeline([("scale", StandardScaler()), ("model", model)], transform_input=["X_val", "P"])
        return proteger(pipeline).fit(*fitted, P=watched[0], q=watched[1])


each_way = pytest.mark.parametrize("fit", [in_xgboost, in_a_pipeline, in_a_search, in_lightgbm, routed_under_an_alias])


@each_way
def test_the_test_may_not_stop_a_fit(at_random, fit):
    X, y = xy(at_random.teste)
    for watched in ((X, y), (X.to_numpy(), y), xy(pd.concat([at_random.teste, at_random.treino.head()]))):
        with pytest.raises(tr.LeakError, match="early stopping"):
            fit(xy(at_random.treino), watched)


@each_way
def test_an_inner_test_may_and_its_score_is_then_noted(at_random, fit):
    inner = tr.tr_ml_split(at_random.treino, "y", estratificar=False)
    model = fit(xy(inner.treino), xy(inner.teste))
    assert model.score(*xy(at_random.teste)) > 0.5
    with pytest.warns(tr.TramaWarning, match="early stopping"):
        model.score(*xy(inner.teste))


def test_a_test_that_lost_its_mark_is_remembered(at_random):
    model = in_xgboost(xy(at_random.treino), xy(tr.desmarcar(at_random.teste)))
    with pytest.raises(tr.LeakError, match="early stopping"):
        model.score(*xy(at_random.teste))


def test_rows_that_were_only_watched_get_no_note(at_random):
    inner = tr.tr_ml_split(at_random.treino, "y", estratificar=False)
    model = proteger(booster(None)).fit(*xy(inner.treino), eval_set=[xy(inner.teste)], verbose=False)
    assert model.score(*xy(inner.teste)) > 0.5


def test_weights_are_fitted_on(at_random):
    X, y = xy(tr.desmarcar(at_random.teste))
    for args, kwargs in (((at_random.teste["dia"],), {}), ((), {"sample_weight": at_random.teste["dia"]})):
        with pytest.raises(tr.LeakError, match="ajustar"):
            proteger(Ridge()).fit(X, y, *args, **kwargs)


def test_a_model_that_continues_another_remembers_its_rows(visits, at_random):
    earlier = proteger(booster(None)).fit(*xy(visits))
    model = proteger(booster(None)).fit(*xy(at_random.treino), xgb_model=earlier)
    assert model.get_booster().num_boosted_rounds() == 10
    with pytest.raises(tr.LeakError):
        model.predict(xy(at_random.teste)[0])

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import trama_py as tr
from trama_py import desmarcar as bare, proteger

COLUMNS = ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]


def xy(table):
    return table[COLUMNS], table["Species"]


def pipeline():
    return make_pipeline(StandardScaler(), LogisticRegression())


def scaler():
    return proteger(StandardScaler()).set_output(transform="pandas")


def test_honest_work_gives_the_estimators_own_numbers(sides):
    weights = np.linspace(1, 2, 74)
    plain, guarded = (
        model.fit(*xy(sides.treino), sample_weight=weights)
        for model in (LogisticRegression(), proteger(LogisticRegression()))
    )
    guarded = pickle.loads(pickle.dumps(guarded))
    assert is_classifier(guarded) and (guarded.coef_ == plain.coef_).all()
    assert guarded.score(*xy(sides.teste), sample_weight=weights[:26]) == plain.score(*xy(sides.teste), weights[:26])
    assert not hasattr(guarded, "transform") and not hasattr(clone(guarded), "coef_")


@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
def test_fits_refuse_test_rows_on_x_or_on_y(sides, method):
    for table in (sides.teste, pd.concat(sides)):
        X, y = xy(table)
        for arguments in ((X,), (X.to_numpy(), y), (bare(X), y)):
            with pytest.raises(tr.LeakError):
                getattr(scaler(), method)(*arguments)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function", "transform"])
def test_predictions_refuse_a_seen_test_or_another_splits(iris, sides, method):
    model = scaler() if method == "transform" else proteger(pipeline())
    with pytest.raises(tr.LeakError):
        getattr(clone(model).fit(*xy(iris)), method)(sides.teste[COLUMNS])
    with pytest.raises(tr.SplitMismatchError):
        getattr(model.fit(*xy(sides.treino)), method)(tr.tr_ml_split(iris, "Species", seed=2).teste[COLUMNS])
    assert len(getattr(model, method)(sides.teste[COLUMNS])) == 26


def test_a_fit_on_polars_is_remembered(iris, sides):
    model = proteger(pipeline()).fit(pl.from_pandas(iris[COLUMNS]), iris["Species"])
    with pytest.raises(tr.LeakError):
        model.predict(sides.teste[COLUMNS])


def test_score_is_an_evaluator(sides):
    X, y = xy(sides.treino)
    for features in (X, X.to_numpy()):
        with pytest.raises(tr.TrainEvalError):
            proteger(pipeline()).fit(features, y).score(features, y)
        with pytest.warns(tr.TramaWarning, match="otimista"):
            assert proteger(pipeline(), permitir_treino=True).fit(features, y).score(features, y) > 0.9
        assert proteger(pipeline()).fit(features[::2], y[::2]).score(features[1::2], y[1::2]) > 0.8


def test_every_batch_of_partial_fit_is_remembered(sides):
    model = proteger(SGDClassifier(random_state=0))
    for batch in (sides.treino, bare(sides.teste), sides.treino, bare(sides.teste)):
        model.partial_fit(*xy(batch), classes=["versicolor", "virginica"])
    with pytest.raises(tr.LeakError):
        model.predict(sides.teste[COLUMNS])
    assert len(model.fit(*xy(sides.treino)).predict(sides.teste[COLUMNS])) == 26


def test_warm_start_builds_on_the_last_fit(sides):
    model = proteger(RandomForestClassifier(2, warm_start=True)).fit(*xy(sides.treino))
    first = model.estimators_[0]
    assert model.set_params(estimador__n_estimators=3).fit(*xy(sides.treino)).estimators_[0] is first
    assert len(model.estimators_) == 3


def test_a_transformers_output_keeps_the_mark(sides):
    transformer = scaler()
    outputs = transformer.fit_transform(sides.treino[COLUMNS]), transformer.transform(sides.teste[COLUMNS])
    assert [tr.origem(output) for output in outputs] == [tr.origem(side) for side in sides]
    with sklearn.config_context(transform_output="pandas"):
        assert tr.origem(proteger(StandardScaler()).fit_transform(sides.treino[COLUMNS])).papel == "treino"


def test_scaling_everything_and_then_splitting_is_refused(iris):
    for scaled in (
        scaler().fit_transform(iris[COLUMNS]),
        scaler().fit(iris[COLUMNS]).transform(iris[COLUMNS]),
    ):
        assert tr.origem(scaled) is None
        for table in (
            scaled.assign(Species=iris["Species"]),
            pd.concat([scaled, iris["Species"]], axis=1),
            scaled.join(iris["Species"]),
        ):
            with pytest.raises(tr.LeakError, match="StandardScaler"):
                tr.tr_ml_split(table, "Species")
            assert len(tr.tr_ml_split(bare(table), "Species").teste) == 26


def test_a_transformer_that_learnt_nothing_from_these_rows_does_not_block_the_split(iris):
    elsewhere = scaler().fit(iris[COLUMNS] + 0.123).transform(iris[COLUMNS])
    logarithm = proteger(FunctionTransformer(np.log)).fit_transform(iris[COLUMNS])
    chosen = (
        proteger(make_column_transformer(("passthrough", COLUMNS))).set_output(transform="pandas").fit_transform(iris)
    )
    for table in (elsewhere, logarithm, chosen):
        assert len(tr.tr_ml_split(table.assign(Species=iris["Species"]), "Species").teste) == 26


NESTINGS = {
    "around a search": lambda: proteger(GridSearchCV(pipeline(), {"logisticregression__tol": [1e-3, 1e-4]}, cv=3)),
    "inside a search": lambda: GridSearchCV(
        proteger(pipeline()), {"estimador__logisticregression__tol": [1e-3, 1e-4]}, cv=3
    ),
    "inside a search, with a scorer": lambda: GridSearchCV(
        proteger(pipeline()), {}, cv=3, scoring="roc_auc", refit=False
    ),
    "first step": lambda: make_pipeline(scaler(), LogisticRegression()),
    "last step": lambda: make_pipeline(StandardScaler(), proteger(LogisticRegression())),
    "every step": lambda: proteger(make_pipeline(scaler(), proteger(LogisticRegression()))),
}


@pytest.mark.parametrize("nesting", NESTINGS)
def test_no_nesting_fits_on_test_rows_or_refuses_honest_folds(sides, nesting):
    honest = NESTINGS[nesting]().fit(*xy(sides.treino))
    assert (honest.best_score_ if "search" in nesting else honest.score(*xy(sides.teste))) > 0.8
    for leaky in (sides.teste, pd.concat(sides).sample(frac=1, random_state=0)):
        with pytest.raises(ValueError, match="tr_ml_error_test_leak"):
            NESTINGS[nesting]().fit(*xy(leaky))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("scoring", [None, "accuracy"])
def test_cross_val_score(iris, sides, jobs, scoring):
    options = {"cv": tr.folds(sides.treino, "Species"), "n_jobs": jobs, "scoring": scoring}
    guarded, plain = (
        cross_val_score(model, *xy(sides.treino), **options) for model in (proteger(pipeline()), pipeline())
    )
    assert guarded.tolist() == plain.tolist()
    with pytest.raises(tr.LeakError):
        cross_val_score(proteger(pipeline()), *xy(pd.concat(sides)), n_jobs=jobs, scoring=scoring, error_score="raise")


@pytest.mark.filterwarnings("ignore")
def test_only_a_fold_fitted_without_the_test_row_gets_a_score(sides):
    X, y = xy(pd.concat([sides.treino, sides.teste.head(1)]))
    folds = tr.folds(bare(X).assign(y=bare(y)), "y")
    scores = cross_val_score(proteger(pipeline()), X, y, cv=folds, scoring="accuracy")
    assert np.isfinite(scores).tolist() == [74 in validation for _, validation in folds]


def test_metadata_routing(sides):
    with sklearn.config_context(enable_metadata_routing=True):
        inner = LogisticRegression().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        params = {"sample_weight": np.linspace(0, 5, 74) ** 3}
        guarded, plain = (
            cross_val_score(model, *xy(sides.treino), params=params) for model in (proteger(inner), inner)
        )
    assert guarded.tolist() == plain.tolist()


def test_arrays_and_sparse_matrices_pass_through(iris):
    X, y = iris[COLUMNS].to_numpy(), iris["Species"].to_numpy()
    for features in (X, X.tolist(), sparse.csr_matrix(X)):
        assert proteger(LogisticRegression()).fit(features, y).score(features, y) > 0.9


def test_something_else_than_an_estimator():
    with pytest.raises(tr.TramaError, match="estimador"):
        proteger(LogisticRegression)

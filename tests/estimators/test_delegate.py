import pickle

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import trama_py as tr
from trama_py import proteger

from .every_estimator import checks_lost

COLUMNS = ["a", "b"]


@pytest.fixture
def X(at_random):
    return at_random.treino[COLUMNS]


@pytest.fixture
def y(at_random):
    return at_random.treino["y"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "inner",
    [Ridge(), StandardScaler(), DecisionTreeClassifier(), KMeans(2, n_init=2), FunctionTransformer()],
    ids=repr,
)
def test_scikit_learns_estimator_checks(inner):
    lost, passed = checks_lost(inner)
    assert not lost and passed > 30


@pytest.mark.parametrize(
    "outer",
    [
        CalibratedClassifierCV,
        lambda inner: AdaBoostClassifier(inner, n_estimators=5, random_state=0),
        lambda inner: BaggingClassifier(inner, 3, random_state=0),
        lambda inner: GridSearchCV(inner, {"max_depth": [1, 2, 3]}),
    ],
)
def test_meta_estimators_hand_over_their_weights_and_seeds(at_random, X, y, outer):
    tree = DecisionTreeClassifier(max_depth=2, splitter="random", random_state=1)
    weights = np.linspace(0.1, 3, len(y)) ** 2
    ours, theirs = (
        outer(inner).fit(X, y, sample_weight=weights).predict_proba(at_random.teste[COLUMNS])
        for inner in (proteger(tree), tree)
    )
    assert (ours == theirs).all()


def test_requests_for_metadata_are_the_estimators(X, y):
    params = {"sample_weight": np.linspace(0, 5, len(y)) ** 3}
    with sklearn.config_context(enable_metadata_routing=True):
        ours, theirs, unweighted = (
            cross_val_score(
                model.set_fit_request(sample_weight=True).set_score_request(sample_weight=weighs), X, y, params=params
            ).tolist()
            for model, weighs in ((proteger(Ridge()), True), (Ridge(), True), (Ridge(), False))
        )
    assert ours == theirs != unweighted


def test_an_estimator_that_was_fitted_before_goes_on(X, y):
    fitted = SGDClassifier(random_state=0).fit(X, y)
    before, guarded = fitted.coef_.copy(), proteger(fitted)
    assert (guarded.predict(X) == fitted.predict(X)).all()
    with pytest.raises(tr.TrainEvalError):
        guarded.score(X[:50], y[:50])
    guarded.partial_fit(X[:50], y[:50])
    assert (fitted.coef_ == before).all()
    assert (guarded.coef_ == fitted.partial_fit(X[:50], y[:50]).coef_).all()


@pytest.mark.parametrize(
    "grow",
    [
        lambda model: model.set_params(estimador__randomforestclassifier__n_estimators=3),
        lambda model: model.set_params(randomforestclassifier__n_estimators=3),
        lambda model: model.estimador[-1].set_params(n_estimators=3),
        lambda model: setattr(model[-1], "n_estimators", 3),
    ],
)
def test_warm_start_in_a_pipeline(X, y, grow):
    model = proteger(make_pipeline(StandardScaler(), RandomForestClassifier(2, warm_start=True))).fit(X, y)
    first = model[-1].estimators_[0]
    grow(model)
    assert len(model.fit(X, y)[-1].estimators_) == 3 and model[-1].estimators_[0] is first


def test_parameters_set_after_a_fit_take_effect_and_last(X, y):
    selector = proteger(SelectKBest(k=1)).fit(X, y)
    first = selector.estimador_
    assert selector.set_params(estimador__k=2).get_support().all()
    selector.k = 1
    assert selector.get_support().sum() == 1 == clone(selector).k
    assert selector.fit(X, y).estimador_ is not first
    assert not hasattr(selector.set_params(estimador=SelectKBest(k=2)), "scores_")


def test_a_slice_of_a_pipeline_is_fitted_and_guarded(visits, at_random, X, y):
    model = proteger(make_pipeline(StandardScaler(), LogisticRegression())).set_output(transform="pandas").fit(X, y)
    assert len(model) == 2 and model["logisticregression"] is model.estimador_[-1]
    assert tr.origem(model[:-1].transform(at_random.teste[COLUMNS])).papel == "teste"
    with pytest.raises(tr.LeakError):
        model.fit(visits[COLUMNS], visits["y"])[:-1].transform(at_random.teste[COLUMNS])


def test_a_label_encoder(sides):
    encoder = proteger(LabelEncoder())
    assert set(encoder.fit_transform(sides.treino["Species"])) == {0, 1}
    assert list(encoder.inverse_transform(encoder.transform(sides.teste["Species"]))) == list(sides.teste["Species"])
    with pytest.raises(tr.LeakError):
        encoder.fit(y=sides.teste["Species"])


def test_every_method_that_is_given_the_test_is_guarded(visits, at_random):
    tree = proteger(DecisionTreeClassifier()).fit(X=visits[COLUMNS], y=visits["y"])
    for method in (tree.apply, tree.decision_path, pickle.loads(pickle.dumps(tree.predict))):
        with pytest.raises(tr.LeakError):
            method(X=at_random.teste[COLUMNS])
    with pytest.raises(tr.LeakError):
        tree.cost_complexity_pruning_path(at_random.teste[COLUMNS], at_random.teste["y"])


def test_folds_from_a_generator(at_random, X, y):
    def search():
        return GridSearchCV(Ridge(), {"alpha": [1, 9]}, cv=GroupKFold(3).split(X, y, at_random.treino["id"]))

    assert proteger(search()).fit(X, y).best_score_ == search().fit(X, y).best_score_


def test_the_training_rows_are_referred_to_and_never_pickled(X, y):
    model = proteger(Ridge()).fit(X, y)
    assert model.training[0] is X and model.training[1] is y and model.refittable
    stored = pickle.dumps(model)
    assert X["a"].to_numpy().tobytes()[:32] not in stored
    model = pickle.loads(stored)
    assert model.training is None and model.memory.rows == len(X) and model.response.name == "y"
    assert not model.fit(X, y, sample_weight=y + 1).refittable

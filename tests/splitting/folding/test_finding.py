"""Folds that meet another table than the one that they were made for."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, permutation_test_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import trama_py as tr

from ...recordings import raises

DESIGNS = {
    "grupo": {"estrategia": "grupo", "grupo": "patient"},
    "temporal": {"estrategia": "temporal", "ordem": "visit"},
    "aleatoria": {},
}
PREDICTORS = ["a", "b", "age"]


def visits(patients=60, seed=0):
    """The response is noise, which only a row of the same patient gives away."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), 8)
    table = pd.DataFrame(rng.normal(size=(patients, 2))[patient], columns=["a", "b"])
    table += rng.normal(0, 0.001, table.shape)
    y = rng.choice(["no", "yes"], patients)[patient]
    age = rng.integers(20, 80, patients)[patient]
    return table.assign(patient=patient, visit=np.tile(np.arange(8), patients), age=age, y=y)


@pytest.fixture(params=DESIGNS)
def train(request):
    return tr.tr_ml_split(visits(), "y", **DESIGNS[request.param]).treino


ORDERS = {
    "same": lambda t: np.arange(len(t)),
    "shuffled": lambda t: np.random.default_rng(1).permutation(len(t)),
    "sorted": lambda t: np.argsort(t["a"].to_numpy()),
    "sorted by age": lambda t: np.argsort(t["age"].to_numpy(), kind="stable"),
    "sorted within patients": lambda t: np.lexsort([t["b"], t["patient"]]),
    "reversed": lambda t: np.arange(len(t))[::-1],
    "filtered": lambda t: np.flatnonzero(t["age"] > 30),
    "oversampled": lambda t: np.random.default_rng(1).integers(0, len(t), len(t) + 50),
}


def scaled(X):
    return (X - X.mean()) / X.std()


def shuffled_labels(X):
    return X.set_axis(np.random.default_rng(2).permutation(len(X)))


KNOWN_ANYWHERE = {
    "as it is": lambda X: X,
    "renumbered": lambda X: X.reset_index(drop=True),
    "misleading labels": shuffled_labels,
    "scaled": scaled,
    "renamed": lambda X: X.add_prefix("x_"),
    "half recoded": lambda X: X.assign(a=-X["a"], new=1).reset_index(drop=True),
    "polars": lambda X: pl.from_pandas(tr.desmarcar(X)),
    "array": lambda X: X.to_numpy(),
    "lists": lambda X: X.to_numpy().tolist(),
    "one column": lambda X: X["a"],
}
KNOWN_IN_ORDER = {
    "float32": lambda X: scaled(X).to_numpy(np.float32),
    "scaled and renumbered": lambda X: tr.desmarcar(scaled(X)).reset_index(drop=True),
    "scaled, with misleading labels": lambda X: shuffled_labels(tr.desmarcar(scaled(X))),
    "sparse": lambda X: sparse.csr_matrix(X.to_numpy()),
    "components": lambda X: PCA(2).fit_transform(X.to_numpy()),
}


def assert_same_rows(found, folds, order):
    for fold, expected in zip(found, folds, strict=True):
        for side, expected_side in zip(fold, expected, strict=True):
            assert sorted(side) == np.flatnonzero(np.isin(order, expected_side)).tolist()


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
def test_rows_are_found_or_refused_and_never_mistaken(train):
    folds = tr.folds(train, "y", 3)
    for how, order_of in ORDERS.items():
        order = order_of(train)
        table = train.iloc[order]
        for form, changed in {**KNOWN_ANYWHERE, **KNOWN_IN_ORDER}.items():
            try:
                found = list(folds.split(changed(table[PREDICTORS]), table["y"].to_numpy()))
            except tr.TramaError:
                assert how != "same", form
                assert form in KNOWN_IN_ORDER, (how, form)
                continue
            # With neither its values nor its labels, X shows nothing of moves among neighbours that share their y.
            leaves_no_trace = how == "sorted within patients" and form in KNOWN_IN_ORDER
            if not leaves_no_trace or folds.estrategia == "grupo":
                assert_same_rows(found, folds, order)


@pytest.mark.parametrize("wrap", [lambda model: model, tr.proteger], ids=["bare", "protected"])
def test_noise_scores_as_noise_after_a_shuffle(wrap):
    train = tr.tr_ml_split(visits(200), "y", **DESIGNS["grupo"]).treino
    folds = tr.folds(train, "y")
    shuffled = train.sample(frac=1, random_state=0).reset_index(drop=True)
    X, y = shuffled[["a", "b"]], shuffled["y"]
    assert cross_val_score(wrap(KNeighborsClassifier(1)), X, y, cv=folds).mean() < 0.65
    assert cross_val_score(KNeighborsClassifier(1), X, y, cv=list(folds)).mean() > 0.95


def test_a_side_is_found_by_the_unit_that_it_remembers():
    train = tr.tr_ml_split(visits(), "y", **DESIGNS["temporal"]).treino
    folds, order = tr.folds(train, "y", 3), ORDERS["sorted within patients"](train)
    X = scaled(train.iloc[order][PREDICTORS]).reset_index(drop=True)
    assert_same_rows(folds.split(X), folds, order)


def test_a_recoded_response_still_shows_that_rows_moved(train):
    folds, shuffled = tr.folds(train, "y", 3), train.iloc[ORDERS["shuffled"](train)]
    with raises("tr_ml_error_bad_folds"):
        folds.split(scaled(shuffled[PREDICTORS]).to_numpy(), (shuffled["y"] == "yes").to_numpy())


def test_a_trend_that_was_reversed_is_not_taken_for_itself():
    table = visits().assign(y=np.arange(480.0))
    folds = tr.folds(table, "y", 3, **DESIGNS["temporal"])
    assert_same_rows(folds.split(np.zeros((480, 1)), table["y"].to_numpy()), folds, np.arange(480))
    with raises("tr_ml_error_bad_folds"):
        folds.split(np.zeros((480, 1)), table["y"].to_numpy()[::-1])


def test_they_are_still_a_list_of_positions(train):
    folds = tr.folds(train, "y", 3)
    assert isinstance(folds, list)
    assert all(found is fold for found, fold in zip(folds.split(train), folds, strict=True))
    assert folds.get_n_splits() == 3


def test_estimators_that_transform_x_or_y_before_they_ask():
    train = tr.tr_ml_split(visits(), "y", **DESIGNS["grupo"]).treino
    folds, X, y = tr.folds(train, "y", 3), train[PREDICTORS], train["y"] == "yes"
    alphas = [make_pipeline(StandardScaler(), LassoCV(cv=cv)).fit(X, y * 1.0)[-1].alpha_ for cv in (folds, list(folds))]
    assert alphas[0] == alphas[1]
    scores = [
        permutation_test_score(LogisticRegression(), X, y, cv=cv, n_permutations=3) for cv in (folds, list(folds))
    ]
    assert scores[0][1].tolist() == scores[1][1].tolist()
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=folds)
    for outer, _ in GroupKFold(2).split(X, groups=train["patient"]):
        assert clone(search).fit(X.iloc[outer].to_numpy(), y.iloc[outer]).best_score_ < 0.8


def test_a_column_that_was_shuffled_alone_does_not_lead_the_rows(train):
    folds, X = tr.folds(train, "y", 3), train[PREDICTORS].reset_index(drop=True)
    X = X.assign(a=np.random.default_rng(0).permutation(X["a"]))
    assert_same_rows(folds.split(X, train["y"].to_numpy()), folds, np.arange(len(X)))


def test_twins_stand_for_each_other_in_a_shuffled_table():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 3)), columns=["a", "b", "y"])
    folds, shuffled = tr.folds(table, "y"), table.sample(frac=1, random_state=0).reset_index(drop=True)
    for (_, found), (_, expected) in zip(folds.split(shuffled[["a", "b"]], shuffled["y"]), folds, strict=True):
        assert sorted(shuffled.to_numpy()[found].tolist()) == sorted(table.to_numpy()[expected].tolist())


def test_twins_do_not_stand_for_each_other_across_groups():
    table = visits().assign(age=lambda table: table["age"] // 30)
    folds, order = tr.folds(table, "y", 3, **DESIGNS["grupo"]), ORDERS["shuffled"](table)
    X = table.iloc[order][["age"]]
    assert_same_rows(folds.split(X), folds, order)
    with raises("tr_ml_error_bad_folds"):
        folds.split(X.reset_index(drop=True))


def test_columns_that_are_constant_within_patients_do_not_outvote_a_response_that_moved():
    table = visits().assign(y=np.random.default_rng(0).normal(size=480), weight=lambda table: table["age"] % 7)
    folds = tr.folds(table, "y", 3, **DESIGNS["temporal"])
    order = np.lexsort([-table["visit"], table["patient"]])
    X, y = scaled(table.iloc[order][["age", "weight"]]).to_numpy(), table["y"].to_numpy()[order]
    with raises("tr_ml_error_bad_folds"):
        folds.split(X, y)


def test_series_of_unlike_lengths_are_known_by_the_response(train):
    folds, series = tr.folds(train, "y", 3), [np.ones((2, 1 + row % 3)) for row in range(len(train))]
    assert list(folds.split(series, train["y"])) == folds


def test_any_y_is_taken_while_the_unit_is_in_place(train):
    train = train.assign(arm=train["patient"] // 30)
    folds, X = tr.folds(train, "y", 3), train[["arm"]].reset_index(drop=True)
    for y in (np.random.default_rng(0).permutation(train["y"]), train["age"] > 50):
        assert list(folds.split(X, y)) == folds


def test_an_unmarked_x_may_hold_the_unit_itself():
    table = visits()
    folds, y = tr.folds(table, "y", 3, **DESIGNS["temporal"]), np.random.default_rng(0).permutation(table["y"])
    assert list(folds.split(table[["visit"]], y)) == folds


def test_components_of_a_table_that_is_sorted_by_its_response():
    table = visits().sort_values("y", ignore_index=True)
    folds, X = tr.folds(table, "y", 3, **DESIGNS["grupo"]), PCA(2).fit_transform(table[["a", "b"]].to_numpy())
    assert list(folds.split(X, table["y"].to_numpy())) == folds
    with raises("tr_ml_error_bad_folds"):
        folds.split(X[::-1], np.roll(table["y"].to_numpy(), 5))


def test_a_bootstraps_copies_follow_their_row():
    table = visits()
    folds, order = tr.folds(table, "y", 2, bootstrap=True), ORDERS["shuffled"](table)
    for (found, _), (expected, _) in zip(folds.split(table.iloc[order]), folds, strict=True):
        assert sorted(order[found]) == sorted(expected)


def test_other_rows_and_an_emptied_fold_are_refused(train):
    folds = tr.folds(train, "y", 3)
    with raises("tr_ml_error_bad_folds", "de novo"):
        folds.split(visits(seed=1)[PREDICTORS])
    with raises("tr_ml_error_bad_folds", r"list\(folds\)"):
        folds.split(np.zeros((len(train), 1)), np.random.default_rng(0).permutation(train["y"]))
    with raises("tr_ml_error_bad_folds", "vazio"):
        folds.split(train.iloc[folds[0][0]])


def test_a_pickle_holds_none_of_the_table_and_still_knows_its_order(train):
    folds = tr.folds(train.assign(name="Maria"), "y", 3)
    stored = pickle.dumps(folds)
    assert b"Maria" not in stored
    assert train["a"].to_numpy()[:1].tobytes() not in stored
    order = ORDERS["shuffled"](train)
    assert_same_rows(pickle.loads(stored).split(train[PREDICTORS], train["y"]), folds, np.arange(len(train)))
    assert_same_rows(copy.deepcopy(folds).split(train.iloc[order]), folds, order)
    with raises("tr_ml_error_bad_folds"):
        pickle.loads(stored).split(train.iloc[order])

"""`pacote`, `repeticoes`, `bootstrap` and `estratificar` where they meet the designs."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score

import trama_py as tr

from ...recordings import raises
from .test_finding import DESIGNS, visits

pytestmark = pytest.mark.filterwarnings("ignore:.*uma só classe")
PACKAGES = ["trama", "rsample", "caret", "caret::train"]


def training_side(design):
    return tr.tr_ml_split(visits(), "y", **DESIGNS[design]).treino


def validations(folds):
    return [validation.tolist() for _, validation in folds]


@pytest.mark.parametrize("pacote", PACKAGES)
def test_each_repeat_validates_every_row_once_and_the_first_is_the_plain_call(iris, pacote):
    repeated = validations(tr.folds(iris, "Species", 5, pacote=pacote, repeticoes=2))
    assert repeated[:5] == validations(tr.folds(iris, "Species", 5, pacote=pacote)) != repeated[5:]
    assert sorted(np.concatenate(repeated[5:])) == list(range(len(iris)))


@pytest.mark.parametrize("pacote", PACKAGES)
def test_a_bootstrap_validates_on_what_it_did_not_draw(iris, pacote):
    folds = tr.folds(iris, "Species", 200, pacote=pacote, bootstrap=True)
    for training, validation in folds:
        assert len(training) == len(iris)
        assert validation.tolist() == sorted(set(range(len(iris))) - set(training))
    assert np.mean([len(validation) for _, validation in folds]) / len(iris) == pytest.approx(np.exp(-1), abs=0.01)


@pytest.mark.parametrize("args", [{"bootstrap": True}, {"repeticoes": 2}, {"pacote": "rsample", "repeticoes": 2}])
def test_the_groups_of_the_split_are_kept(args):
    train = training_side("grupo")
    folds, patient = tr.folds(train, "y", 4, **args), train["patient"].to_numpy()
    assert folds.estrategia == "grupo"
    assert not any(np.isin(patient[validation], patient[training]).any() for training, validation in folds)


@pytest.mark.parametrize(
    ("design", "pacote"), [("grupo", "caret"), ("grupo", "caret::train"), ("temporal", "rsample"), ("copies", "caret")]
)
def test_random_folds_that_would_leak_must_be_written_out(design, pacote):
    train = pd.concat([training_side("aleatoria")] * 2) if design == "copies" else training_side(design)
    with raises("tr_ml_error_test_leak", 'estrategia="aleatoria"'):
        tr.folds(train, "y", pacote=pacote)
    written = tr.folds(train, "y", estrategia="aleatoria", pacote=pacote)
    scores = cross_val_score(tr.proteger(DummyClassifier()), train[["a"]], train["y"], cv=written, error_score="raise")
    assert len(scores) == 5
    assert validations(written) == validations(tr.folds(tr.desmarcar(train), "y", pacote=pacote))


@pytest.mark.parametrize("design", DESIGNS)
def test_folds_follow_a_unit_whose_column_was_dropped(design):
    train = training_side(design).sample(frac=1, random_state=0)
    bare = train[["a", "y"]].reset_index(drop=True)
    assert validations(tr.folds(bare, "y", 3)) == validations(tr.folds(train, "y", 3))


def test_the_splits_lengths_keep_its_scale_and_a_written_one_has_todays():
    train = tr.tr_ml_split(visits().assign(visit=range(480)), "y", **DESIGNS["temporal"], margem=1).treino
    rescaled = train.assign(visit=train["visit"] * 100)
    expected = [training.tolist() for training, _ in tr.folds(train, "y", 2, margem=0)]
    with pytest.warns(tr.TramaWarning, match="`margem` não teve efeito"):
        assert [training.tolist() for training, _ in tr.folds(rescaled, "y", 2, margem=1)] == expected
    assert repr(tr.folds(rescaled, "y", 2)) == repr(tr.folds(train, "y", 2)) != repr(tr.folds(train, "y", 2, margem=0))


@pytest.mark.parametrize("design", ["grupo", "aleatoria"])
def test_a_bootstraps_copies_are_honest_work(design):
    train = training_side(design)
    folds = tr.folds(train, "y", 3, bootstrap=True)
    scores = cross_val_score(tr.proteger(DummyClassifier()), train[["a"]], train["y"], cv=folds, error_score="raise")
    assert len(scores) == 3


def test_without_strata_the_response_does_not_matter(iris):
    by_species = tr.tr_ml_split(iris, "Sepal.Length", estratos="Species").treino
    plain = validations(tr.folds(tr.desmarcar(by_species), "Sepal.Length"))
    assert validations(tr.folds(by_species, "Species", estratificar=False)) == plain
    assert validations(tr.folds(by_species, "Sepal.Length")) != plain


def test_without_strata_copies_still_stay_together(iris):
    doubled = pd.concat([tr.tr_ml_split(iris, "Sepal.Length", estratos="Species").treino] * 2)
    for training, validation in tr.folds(doubled, "Species", estratificar=False):
        assert not doubled.index[validation].isin(doubled.index[training]).any()


def test_a_stream_goes_on_and_warns_once_train_has_left_it(iris):
    r = tr.set_seed(42)
    first, second = (validations(tr.folds(iris, "Species", seed=r)) for _ in range(2))
    assert first + second == validations(tr.folds(iris, "Species", repeticoes=2))
    tr.folds(iris, "Species", seed=r, pacote="caret::train")
    with pytest.warns(tr.TramaWarning, match="set_seed"):
        r.runif(1)


@pytest.mark.parametrize(
    ("design", "args", "says"),
    [
        ("aleatoria", {"pacote": "caTools"}, "caret::train"),
        ("aleatoria", {"pacote": "caret", "estratificar": False}, "sempre estratificados"),
        ("aleatoria", {"bootstrap": True, "repeticoes": 2}, "Tire `repeticoes`"),
        ("aleatoria", {"repeticoes": 10**6}, "de 1 a 1000"),
        ("aleatoria", {"folds": 10**6, "bootstrap": True}, "de 1 a 10000"),
        ("aleatoria", {"folds": 10**6, "pacote": "caret"}, "o máximo é 3"),
        ("grupo", {"folds": 46, "pacote": "rsample"}, "o máximo é 45"),
        ("grupo", {"bootstrap": True, "pacote": "rsample"}, "Tire `pacote`"),
        ("temporal", {"bootstrap": True}, "não são sorteados"),
        ("temporal", {"repeticoes": 2}, "não são sorteados"),
    ],
    ids=str,
)
def test_what_cannot_be_done_is_refused(design, args, says):
    with pytest.raises(tr.TramaError, match=says):
        tr.folds(training_side(design), "y", **args)

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectFromModel, SelectKBest, VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder

import trama_py as tr
from trama_py import proteger

COLUMNS = ["id", "a", "b"]


def xy(table):
    return table[COLUMNS], table["y"]


def search(model=None):
    return GridSearchCV(model or LogisticRegression(), {}, cv=3)


def cross_validations(X, y):
    yield lambda: proteger(search()).fit(X, y).best_score_
    yield lambda: cross_val_score(proteger(LogisticRegression()), X, y, scoring="accuracy", error_score="raise").mean()


def sampler(name):
    over, under = (pytest.importorskip(f"imblearn.{kind}_sampling") for kind in ("over", "under"))
    return (getattr(over, name, None) or getattr(under, name))(random_state=0)


@pytest.mark.parametrize(
    "step",
    [
        SelectKBest(k=1),
        SelectFromModel(LogisticRegression()),
        make_pipeline(StandardScaler(), SelectKBest(k=1)),
        make_column_transformer((TargetEncoder(), ["id"])),
    ],
    ids=lambda step: type(step).__name__,
)
@pytest.mark.parametrize("container", ["pandas", "default"])
def test_the_output_of_a_step_that_saw_the_response_is_not_cross_validated(at_random, step, container):
    X, y = xy(at_random.treino)
    guarded = proteger(clone(step)).set_output(transform=container)
    for output in (guarded.fit_transform(X, y), guarded.transform(X)):
        for run in cross_validations(output, y):
            with pytest.raises(tr.LeakError, match="pipeline"):
                run()
    new, truth = xy(at_random.teste)
    assert proteger(LogisticRegression()).fit(output, y).score(guarded.transform(new), truth) > 0.5
    with pytest.raises(tr.LeakError, match="pipeline"):
        proteger(make_pipeline(step, search())).fit(X, y)
    assert search(make_pipeline(guarded, proteger(LogisticRegression()))).fit(X, y).best_score_ > 0.5


@pytest.mark.parametrize("step", [StandardScaler(), PCA(1), VarianceThreshold()], ids=repr)
def test_a_step_that_ignores_the_response_is(at_random, step):
    X, y = xy(at_random.treino)
    output = proteger(clone(step)).set_output(transform="pandas").fit_transform(X, y)
    assert all(run() > 0.5 for run in cross_validations(output, y))
    assert proteger(make_pipeline(step, search())).fit(X, y)[-1].best_score_ > 0.5


@pytest.mark.parametrize("name", ["SMOTE", "RandomOverSampler", "RandomUnderSampler"])
def test_a_samplers_output_keeps_the_mark(at_random, name):
    X, y = proteger(sampler(name)).fit_resample(*xy(at_random.treino))
    plain = sampler(name).fit_resample(*xy(tr.desmarcar(at_random.treino)))
    assert tr.desmarcar(X).equals(plain[0]) and tr.desmarcar(y).equals(plain[1])
    for output in (X, y):
        assert tr.origem(output).papel == "treino" and tr.origem(output).grown == (name != "RandomUnderSampler")
    assert 0 < proteger(LogisticRegression()).fit(X, y).score(*xy(at_random.teste)) < 1
    with pytest.raises(tr.LeakError):
        proteger(sampler(name)).fit_resample(*xy(at_random.teste))


@pytest.mark.parametrize("name", ["SMOTE", "RandomOverSampler", "RandomUnderSampler"])
def test_a_fit_on_the_test_as_a_bare_sampler_gave_it_is_found_out(at_random, name):
    resampled = sampler(name).fit_resample(*xy(at_random.teste))
    with pytest.raises(tr.LeakError):
        proteger(LogisticRegression()).fit(*resampled).score(*xy(at_random.teste))


def test_synthetic_rows_are_made_inside_the_folds(at_random):
    make_pipeline = pytest.importorskip("imblearn.pipeline").make_pipeline
    X, y = xy(at_random.treino)
    for run in cross_validations(*proteger(sampler("SMOTE")).fit_resample(X, y)):
        with pytest.raises(tr.LeakError, match="SMOTE"):
            run()
    for name in ("SMOTE", "RandomOverSampler"):
        with pytest.raises(tr.LeakError, match=name):
            proteger(make_pipeline(sampler(name), search())).fit(X, y)
    ours, theirs = (
        wrap(search(make_pipeline(wrap(sampler("SMOTE")), wrap(LogisticRegression())))).fit(X, y).best_score_
        for wrap in (proteger, clone)
    )
    assert np.isfinite(ours) and ours == theirs

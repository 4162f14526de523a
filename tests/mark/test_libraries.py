"""A side is an ordinary DataFrame: each library answers for it as for its plain copy."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

PREDICTORS = ["x", "z", "count", "kind"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 300))
    count = pd.Series(rng.integers(0, 9, 300), dtype="Int64").mask(rng.random(300) < 0.1)
    kind = pd.Categorical(rng.choice(["b", "a", "c"], 300), ["c", "a", "b"])
    y = (x + (kind == "a") + rng.normal(size=300) > 1) * 1
    return pd.DataFrame({"x": x, "z": z, "count": count, "kind": kind, "y": y})


@pytest.fixture
def both(table):
    """What a function gives for the sides, and for their plain copies."""
    sides = tr.tr_ml_split(table, "y", estratificar=False)
    return lambda run: (run(sides.treino, sides.teste), run(tr.desmarcar(sides.treino), tr.desmarcar(sides.teste)))


def test_xgboost(both):
    xgboost = pytest.importorskip("xgboost")

    def run(train, test):
        model = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
        model.fit(train[PREDICTORS], train["y"])
        numeric = xgboost.XGBClassifier(n_estimators=1, n_jobs=1).fit(train[["x", "z"]], train["y"])
        with pytest.raises(ValueError, match="feature_names mismatch"):
            numeric.predict(test[["z", "x"]])
        matrix = xgboost.DMatrix(test[PREDICTORS], test["y"], enable_categorical=True)
        return model.predict_proba(test[PREDICTORS]).tolist(), matrix.feature_names, matrix.feature_types

    ours, theirs = both(run)
    assert ours == theirs and ours[1] == PREDICTORS


def test_lightgbm(both):
    lightgbm = pytest.importorskip("lightgbm")

    def run(train, test):
        model = lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(train[PREDICTORS], train["y"])
        orders = PREDICTORS, ["z", "x", "count", "kind"]
        return [model.booster_.predict(test[order]).tolist() for order in orders], model.booster_.pandas_categorical

    ours, theirs = both(run)
    assert ours == theirs and ours[1] == [["c", "a", "b"]]


@pytest.mark.parametrize("name", ["RandomOverSampler", "SMOTENC"])
def test_imbalanced_learn(both, name):
    kind = getattr(pytest.importorskip("imblearn.over_sampling"), name)
    sampler = kind("auto", random_state=0) if name == "SMOTENC" else kind(random_state=0)
    columns = ["kind", "z", "x"] if name == "SMOTENC" else PREDICTORS
    (X, y), (plain_X, plain_y) = both(lambda train, _: sampler.fit_resample(train[columns], train["y"]))
    pd.testing.assert_frame_equal(tr.desmarcar(X), plain_X)
    pd.testing.assert_series_equal(tr.desmarcar(y), plain_y)


def test_a_pipeline_that_names_columns_after_smote(both):
    pipeline, over = map(pytest.importorskip, ("imblearn.pipeline", "imblearn.over_sampling"))
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression

    def run(train, test):
        steps = over.SMOTE(random_state=0), make_column_transformer(("passthrough", ["x"])), LogisticRegression()
        model = tr.proteger(pipeline.make_pipeline(*steps)).fit(train[["z", "x"]], train["y"])
        return model.predict_proba(test[["z", "x"]]).tolist()

    ours, theirs = both(run)
    assert ours == theirs


def test_statsmodels(both):
    api = pytest.importorskip("statsmodels.api")

    def run(train, test):
        formula = api.formula.logit("y ~ x + kind + count", train.dropna()).fit(disp=False)
        matrix = api.OLS(train["y"], api.add_constant(train[["z", "x"]])).fit()
        return pd.concat([formula.params, formula.predict(test.dropna().iloc[:, ::-1]), matrix.params])

    ours, theirs = both(run)
    pd.testing.assert_series_equal(tr.desmarcar(ours), theirs)


def test_seaborn(both):
    seaborn = pytest.importorskip("seaborn")
    from matplotlib.figure import Figure

    def run(train, _):
        bars, points = Figure().subplots(2)
        seaborn.barplot(train, x="kind", y="count", errorbar=None, ax=bars)
        seaborn.scatterplot(train, x="x", y="count", hue="kind", ax=points)
        names = [text.get_text() for text in points.get_legend().get_texts()]
        return [bar.get_height() for bar in bars.patches], points.collections[0].get_offsets().tolist(), names

    ours, theirs = both(run)
    assert ours == theirs and ours[2] == ["c", "a", "b"]


def test_polars(both):
    polars = pytest.importorskip("polars")

    def run(train, test):
        frames = polars.from_pandas(train), polars.DataFrame(test.iloc[:, ::-1]), polars.from_pandas(test["count"])
        return [(frame.schema, frame.rows()) for frame in map(polars.DataFrame, frames)]

    ours, theirs = both(run)
    assert ours == theirs


def test_duckdb(both):
    duckdb = pytest.importorskip("duckdb")

    def run(train, test):
        test = test.iloc[:, ::-1]
        with duckdb.connect() as connection:
            return connection.sql("from train union all by name from test order by x").df()

    ours, theirs = both(run)
    pd.testing.assert_frame_equal(ours, theirs)
    assert len(ours) == 300


@pytest.fixture(params=["geometry", "local"])
def places(request, table):
    geopandas = pytest.importorskip("geopandas")
    points = geopandas.points_from_xy(table["x"] - 47, table["z"] - 15)
    return geopandas.GeoDataFrame(table.assign(**{request.param: points}), geometry=request.param, crs=4674)


def test_the_sides_of_a_geodataframe_keep_geometry_crs_and_mark(places):
    from geopandas.testing import assert_geodataframe_equal

    sides = tr.tr_ml_split(places, "y", estratificar=False)
    for step in (
        lambda side: side,
        lambda side: side[side["x"] > 0].sort_values("z").head(20).assign(w=1),
        lambda side: side.to_crs(5880),
        lambda side: side.set_geometry(side.to_crs(5880).buffer(10)),
        lambda side: side.cx[-47:, :],
        lambda side: side.merge(pd.DataFrame({"y": [0, 1], "name": ["no", "yes"]})),
        lambda side: side.sjoin(places.iloc[:, -1:], how="left"),
        lambda side: pd.concat([side[:9], side[9:]]),
        lambda side: pickle.loads(pickle.dumps(side)),
        copy.deepcopy,
    ):
        result, plain = step(sides.teste), step(places.iloc[sides.linhas_teste])
        assert isinstance(result, type(places)) and tr.origem(result).papel == "teste"
        assert type(tr.desmarcar(result)) is type(places) and tr.origem(tr.desmarcar(result)) is None
        assert_geodataframe_equal(tr.desmarcar(result), plain)
        with pytest.raises(tr.LeakError):
            tr.exigir_treino(pd.concat([step(sides.treino), result]))


def test_what_is_left_without_the_geometry_still_carries_the_mark(places):
    train, test = tr.tr_ml_split(places, "y", estratificar=False)

    def deleted(side):
        side = side.copy()
        del side[side.geometry.name]
        return side

    for step in (lambda side: side[["x", "y"]], lambda side: side["y"], lambda side: side.iloc[:, :2], deleted):
        assert not isinstance(step(train), type(places))
        stack = pd.concat([step(train), step(test)])
        assert tr.origem(stack).stack and tr.origem(stack.iloc[: len(train)]).papel == "treino"


def test_a_split_does_not_import_geopandas():
    code = "import sys, trama_py as tr; tr.desmarcar(tr.tr_ml_split(tr.tr_ml_example('iris'), 'Species').teste)"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'geopandas' not in sys.modules"], check=True)

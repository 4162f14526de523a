import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

import trama_py as tr
from trama_py import desmarcar as bare

from . import steps

TRIPS = {
    "as it is": lambda d: d,
    "float32": steps.as_float32,
    "rounded": lambda d: d.round(dict.fromkeys(d.select_dtypes("number"), 4)),
}


def customers(rows=800):
    rng = np.random.default_rng(0)
    town, measure = rng.integers(0, 40, rows), rng.normal(50, 10, rows).round(1)
    risk = rng.normal(size=40)[town] + (measure - 50) / 10 + rng.normal(size=rows)
    data = pd.DataFrame({"category": [f"t{n}" for n in town], "measure": measure, "x": rng.random(rows).round(2)})
    return data.assign(y=(risk > 1).astype(int))


def measures(rows=800):
    return customers(rows).drop(columns="category")


def sales(rows=400):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.random(rows), "y": (rng.normal(size=rows).cumsum() + 100).round(2)})


def split(data, **design):
    return tr.tr_ml_split(data, "y", estratificar=False, **design)


def proved(data, **design):
    """The split must warn, and the audit fail, in the same words; also once the sides have lost their mark."""
    with pytest.warns(tr.TramaWarning) as warned:
        sides = split(data, **design)
    report = tr.auditar(sides)
    (leak,) = report.provas
    assert not report.ok and leak.mensagem in report.falhas
    assert any(str(warning.message)[:30] == leak.mensagem[:30] for warning in warned)
    assert [found.stored for found in tr.auditar(*map(bare, sides), resposta="y").provas] == [leak.stored]
    return leak


def is_quiet(made):
    """A warning of the split fails the test."""
    report = tr.auditar(*made, resposta="y") if isinstance(made, tuple) else tr.auditar(split(made))
    return not report.provas


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("encoder", steps.ENCODERS)
def test_target_encoding_and_its_twins(encoder, trip):
    if "category_encoders" in encoder:
        pytest.importorskip("category_encoders")
    data, encoder, trip = customers(), steps.ENCODERS[encoder], TRIPS[trip]
    assert proved(trip(steps.encoded_on_all_rows(data, encoder))).stored == ("codificacao", "category")
    assert is_quiet(tuple(map(trip, steps.encoded_on_training(data, encoder))))
    assert is_quiet(trip(steps.encoded_out_of_fold(data, encoder)))


def test_the_share_of_one_class_among_several():
    data = customers().assign(y=lambda d: np.where(d["y"], "b", np.where(d["x"] < 0.5, "a", "c")))
    data["share"] = (data["y"] == "c").groupby(data["category"]).transform("mean")
    assert proved(data).stored == ("codificacao", "share")


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_gaps_filled_by_class_and_their_twins(statistic, trip):
    data, trip = customers(), TRIPS[trip]
    assert proved(trip(steps.filled_by_class(data, statistic))).stored == ("imputacao", "measure")
    assert is_quiet(trip(steps.filled_over_all_rows(data, statistic)))
    assert is_quiet(tuple(map(trip, steps.filled_from_training(data, statistic))))


def grades(rng):
    """Eleven values."""
    y = (rng.random(3000) < 0.4).astype(int)
    return rng.normal(3 + 4 * y, 2.5).round().clip(0, 10), y


def heaped_prices(rng):
    """Most are round, in both classes."""
    y = (rng.random(3000) < 0.4).astype(int)
    prices = rng.normal(100 + 30 * y, 40)
    return np.where(rng.random(3000) < 0.8, (prices / 10).round() * 10, prices.round()), y


def mostly_missing(rng):
    y = (rng.random(3000) < 0.4).astype(int)
    return np.where(rng.random(3000) < 0.7, np.nan, rng.normal(50 + 5 * y, 10).round(1)), y


@pytest.mark.parametrize("make", [grades, heaped_prices, mostly_missing])
def test_medians_that_are_not_lone_spikes_among_many_values(make):
    measure, y = make(np.random.default_rng(1))
    data = pd.DataFrame({"measure": measure, "x": np.sin(range(3000)), "y": y})
    with pytest.warns(tr.TramaWarning, match="lacunas de 'measure'"):
        split(steps.filled_by_class(data, "median"))
    assert is_quiet(data) and is_quiet(steps.filled_over_all_rows(data, "median"))
    assert is_quiet(steps.filled_from_training(data, "median"))


def test_one_fill_for_all_rows_is_no_proof_where_one_class_has_more_gaps():
    rng = np.random.default_rng(0)
    common = np.r_[np.linspace(-1, 1.1, 1800), np.full(1400, 0.05)]
    rare = np.r_[np.linspace(-1, -0.1, 250), -0.05, -0.05, np.linspace(0.1, 1, 150), np.full(100, 0.05)]
    data = pd.DataFrame({"measure": np.r_[common, rare], "y": [0] * len(common) + [1] * len(rare)})
    assert is_quiet(data.assign(x=rng.random(len(data))).sample(frac=1, random_state=0))


@pytest.mark.parametrize(
    "change",
    [
        lambda made: made,
        steps.as_float32,
        lambda made: made.sample(frac=1, random_state=0, ignore_index=True),
        lambda made: made.assign(y=made["y"].map({0: "não", 1: "sim"})),
    ],
)
@pytest.mark.parametrize("sampler", ["SMOTE", "ADASYN"])
def test_smote(sampler, change):
    pytest.importorskip("imblearn")
    assert proved(change(steps.oversampled(measures(), sampler))).stored == ("sinteticas",)


def test_smote_of_whole_numbers():
    pytest.importorskip("imblearn")
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(0, 60, (500, 5))).add_prefix("x").assign(y=(rng.random(500) < 0.2) * 1)
    assert proved(steps.oversampled(data)).stored == ("sinteticas",)


def test_steps_on_the_training_side_are_honest_however_it_is_then_used():
    pytest.importorskip("imblearn")
    train, test = split(customers())
    encode = steps.by_groupby(train)
    train, test = (side.assign(category=encode(side)) for side in (train, test))
    for made in (train, steps.oversampled(train)):
        assert not tr.auditar(split(made)).provas
        assert tr.auditar(tr.marcar(bare(made).reset_index(drop=True), bare(test), resposta="y")).ok


def test_sides_that_are_joined_and_then_encoded_are_no_training_side():
    joined = pd.concat(map(bare, split(customers())), ignore_index=True)
    assert proved(steps.encoded_on_all_rows(joined, steps.by_groupby)).tipo == "codificacao"


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("step", [steps.with_window, steps.with_window_by_series])
@pytest.mark.parametrize("window", steps.WINDOWS)
def test_windows_and_their_twins(window, step, trip):
    data, window, trip = sales(), steps.WINDOWS[window], TRIPS[trip]
    assert proved(trip(step(data, window).reset_index(drop=True))).stored == ("janela", "window")
    assert is_quiet(trip(step(data, window, shift=3)))


@pytest.mark.parametrize(
    "window", [lambda y: y.diff(), lambda y: y.rolling(30).sum(), lambda y: y.shift(-1) + y.shift(2) / 2]
)
def test_other_filters(window):
    assert proved(steps.with_window(sales(), window)).stored == ("janela", "window")


def test_the_future_is_told_from_the_past_only_by_dates():
    data = sales().assign(day=pd.date_range("2020", periods=400), lag=lambda d: d["y"].shift(1)).dropna()
    assert is_quiet(data[::-1]) and is_quiet(data[::-1].drop(columns="day"))
    data = data.assign(lag=data["y"].shift(-1)).dropna().sample(frac=1, random_state=0)
    assert proved(data, estrategia="temporal", ordem="day").stored == ("janela", "lag")


def test_each_leak_in_a_long_table():
    pytest.importorskip("imblearn")
    data = customers(30_000)
    assert proved(steps.encoded_on_all_rows(data, steps.by_scikit_learn)).tipo == "codificacao"
    assert proved(steps.filled_by_class(data.assign(x=range(30_000)), "median")).tipo == "imputacao"
    assert proved(steps.oversampled(measures(30_000).assign(z=np.sin(range(30_000))))).tipo == "sinteticas"
    assert proved(steps.with_window(sales(30_000), steps.WINDOWS["centred"])).tipo == "janela"


@pytest.mark.filterwarnings("ignore:.*cópias")
def test_designs_formulas_and_restatements_are_no_proof():
    n = np.arange(240)
    grid = pd.DataFrame({"a": n % 8 / 7, "b": n // 8 % 5 - 2.0, "c": n // 40 * 0.3, "n": n})
    formulas = [grid["a"] + grid["b"], n // 10, n**2, np.sin(n / 5), grid["a"] + grid["c"] > 1]
    assert all(is_quiet(grid.assign(y=y, wave=np.cos(n / 5))) for y in formulas)
    assert is_quiet(steps.interpolated(measures()))
    assert is_quiet(sales().assign(double=lambda d: 2 * d["y"], whole=lambda d: d["y"].round()))


def test_heaps_of_round_numbers_and_products_of_a_grid_are_no_proof():
    rng = np.random.default_rng(0)
    for _ in range(10):
        y = rng.random(900) < 0.35
        price = rng.normal(80 + 70 * y, 40)
        heaped = np.where(rng.random(900) < 0.7, (price / 10).round() * 10, price.round())
        height, distance = rng.choice([0.91, 1.52, 3.05], 900), (rng.integers(1, 60 + 200 * y) * 0.1609).round(2)
        columns = {"n": range(900), "price": heaped, "a": height, "b": distance, "ab": height * distance}
        assert is_quiet(pd.DataFrame(columns).assign(y=y))


def test_the_rows_stay_and_a_score_says_so_until_the_column_goes():
    data = steps.encoded_on_all_rows(customers(), steps.by_groupby).astype({"y": str})
    with pytest.warns(tr.TramaWarning, match="média de 'y' por categoria"):
        sides = tr.tr_ml_split(data, "y")
    assert np.array_equal(sides.linhas_teste, tr.tr_ml_split(data.drop(columns="category"), "y").linhas_teste)
    with pytest.warns(tr.TramaWarning, match="otimista"):
        assert "nota" in tr.tr_models_evaluate(tr.tr_ml_cart(sides.treino, "y"), sides.teste)
    assert tr.auditar(*(side.drop(columns="category") for side in sides)).ok
    with pytest.raises(tr.LeakError, match="por categoria"):
        tr.marcar(*map(bare, sides), resposta="y")


@pytest.mark.filterwarnings("ignore:.*por categoria")
def test_the_mark_keeps_a_proof_that_the_sides_alone_would_not_give():
    data = steps.encoded_on_all_rows(customers(), steps.by_groupby).assign(day=range(800))
    sides = split(data, estrategia="temporal", ordem="day", margem=200)
    assert [leak.stored for leak in tr.auditar(sides).provas] == [("codificacao", "category")]


@pytest.mark.filterwarnings("ignore:.*(default|cv|shuffle):FutureWarning")
def test_the_advice_runs_and_is_honest():
    imblearn = pytest.importorskip("imblearn")
    names = {"proteger": tr.proteger, "make_pipeline": make_pipeline, "TargetEncoder": TargetEncoder}
    names |= {"make_column_selector": make_column_selector, "make_column_transformer": make_column_transformer}
    names |= {"imblearn": imblearn, "SMOTE": imblearn.over_sampling.SMOTE, "modelo": LogisticRegression()}

    def run(leak, **tables):
        return eval(
            re.search(r"(?:: |como em )([a-z]+[(\[.][^:]*(?:lambda y: .*)?)\.$", leak.mensagem)[1], names | tables
        )

    for data, leaking in (
        (customers(), steps.encoded_on_all_rows(customers(), steps.by_groupby)),
        (measures(), steps.oversampled(measures())),
    ):
        train, test = split(data)
        assert (
            run(proved(leaking)).fit(train.drop(columns="y"), train["y"]).score(test.drop(columns="y"), test["y"]) > 0.6
        )
    train, test = split(steps.with_gaps(customers()))
    assert run(proved(steps.filled_by_class(customers(), "mean")), treino=train, teste=test).notna().all()
    for step in (steps.with_window, steps.with_window_by_series):
        data = step(sales(), steps.WINDOWS["centred"]).reset_index(drop=True)
        assert is_quiet(data.assign(window=run(proved(data), dados=data)))


def test_a_clean_audit_says_what_it_sought_and_what_it_cannot(iris):
    with_response, without = str(tr.auditar(tr.tr_ml_split(iris, "Species"))), str(tr.auditar(iris[::2], iris[1::2]))
    assert "codificacao, imputacao, sinteticas, janela, grupo" in with_response and "codificacao" not in without
    assert "Nenhuma tabela mostra" in with_response and "Nenhum vazamento encontrado" not in with_response

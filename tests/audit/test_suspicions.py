import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

import trama_py as tr
from trama_py import desmarcar as bare

from ..recordings import table
from . import steps
from .advice import follow

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def found(data, response="y", **design):
    return kinds(tr.auditar(tr.tr_ml_split(data, response, **design)))


def kinds(report):
    return [(finding.tipo, *finding.colunas) for finding in report.suspeitas]


def visits(rng, patients=80, each=10):
    """The response belongs to the patient, and so do a measure, an age and a day of admission."""
    who = np.repeat(np.arange(patients), each)
    return pd.DataFrame(
        {
            "quem": who,
            "visita": np.tile([f"V{n}" for n in range(each)], patients),
            "medida": rng.normal(size=patients)[who] + rng.normal(scale=0.001, size=len(who)),
            "idade": rng.integers(20, 80, patients)[who],
            "entrada": (np.datetime64("2020-01-01") + rng.integers(0, 900, patients))[who],
            "y": rng.choice(["sim", "não"], patients)[who],
        }
    )


def series(rng, rows=600, memory=0.9):
    y = pd.Series(rng.normal(size=rows)).ewm(alpha=1 - memory).mean()
    return pd.DataFrame({"quando": pd.date_range("2020-01-01", periods=rows, freq="h"), "x": rng.random(rows), "y": y})


def noise(rng, rows):
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "paciente": np.arange(rows) // 5,
            "data": pd.date_range("2020-01-01", periods=rows),
            "uf": rng.choice(list("abcdefghijklmnopqrstuvwxyz"), rows),
            "idade": rng.integers(18, 80, rows),
            "x": np.where(rng.random(rows) < 0.2, np.nan, rng.random(rows)),
            "y": rng.normal(size=rows),
        }
    )


def advised(data, response="y", **design):
    """The first suspicion's message, and the split that it advises."""
    message = tr.auditar(tr.tr_ml_split(data, response, **design)).suspeitas[0].mensagem
    return message, follow(message, data)


def test_a_group_is_found_and_its_call_settles_it(rng):
    data = visits(rng)
    report = tr.auditar(tr.tr_ml_split(data, "y"))
    assert report.ok and kinds(report) == [("grupo", "quem")]
    right = follow(report.suspeitas[0].mensagem, data)
    assert kinds(tr.auditar(right)) == kinds(tr.auditar(*map(bare, right), resposta="y")) == []


@pytest.mark.parametrize("ids", [lambda n: n * 7919 % 10007, lambda n: n + 2**60, lambda n: "é" + n.astype(str) + "x"])
def test_a_group_needs_no_name_and_no_order(rng, ids):
    data = visits(rng)[["quem", "y"]].sample(frac=0.6, random_state=0)
    assert found(data.assign(quem=ids(data["quem"]), x=rng.random(len(data)))) == [("grupo", "quem")]


def test_pairs_are_found_in_a_sampled_table(rng):
    who = rng.permutation(60_000) // 2
    assert found(pd.DataFrame({"a": who, "y": rng.normal(size=30_000)[who] + rng.normal(size=60_000)})) == [
        ("grupo", "a")
    ]


def test_growth_does_not_hide_the_individuals():
    assert found(table("chickweight"), "weight") == [("grupo", "Chick")]


def test_ordinary_predictors_are_not_groups(rng):
    data = noise(rng, 2000).assign(estado_civil=rng.choice(list("abcdef"), 2000))
    data["y"] += np.sin(data["idade"] / 8) * 2 + (data["estado_civil"] < "c") * 2
    assert found(data) == []


@pytest.mark.parametrize(
    "written",
    [
        lambda t: t,
        lambda t: t.dt.strftime("%d/%m/%Y %H:%M"),
        lambda t: t.dt.strftime("%m/%d/%Y %H:%M").astype("category"),
        lambda t: t.astype(str),
        lambda t: t.dt.to_period("h"),
        lambda t: t.dt.strftime("%Y%m%d").astype(int),
    ],
)
def test_a_series_is_found_however_its_dates_are_written(rng, written):
    data = series(rng).sample(frac=1, random_state=0)
    as_written = data.assign(quando=written(data["quando"]))
    assert found(as_written) == [("tempo", "quando")]
    train, test = advised(as_written)[1]
    assert data["quando"][train.index].max() < data["quando"][test.index].min()


def test_a_clock_that_wraps_is_not_advised_as_the_order(rng):
    minutes = 8 * 60 + 10 * np.arange(120)
    data = series(rng, 120).drop(columns="quando").assign(t=0, time=minutes // 60 % 24 * 100 + minutes % 60)
    for clock in (data, series(rng).assign(hora=np.arange(600) // 5 % 24).drop(columns="quando")):
        train, test = advised(clock)[1]
        assert train.index.max() < test.index.min()


def test_the_advice_leaves_out_the_rows_that_it_cannot_place(rng):
    people, days = visits(rng)[["quem", "y"]].assign(x=rng.random(800)), series(rng)
    for data, key in ((people, "quem"), (days, "quando")):
        right = advised(data.assign(**{key: data[key].mask(data.index % 20 == 0)}))[1]
        assert sum(map(len, right)) == 0.95 * len(data) and kinds(tr.auditar(right)) == []


def test_a_panel_is_told_which_question_each_design_answers(rng):
    shop, day = np.divmod(np.arange(2400), 80)
    data = pd.DataFrame({"loja": shop, "dia": pd.Timestamp("2020") + pd.to_timedelta(day, "D")})
    data["y"] = rng.normal(size=30)[shop] + np.sin(day / 4) + rng.normal(scale=0.3, size=2400)
    assert "escolha pela pergunta" in str(tr.auditar(tr.tr_ml_split(data, "y")))
    assert "outros grupos, no mesmo período, e serve" in advised(data, estrategia="grupo", grupo="loja")[0]
    assert "mede o futuro desses mesmos" in advised(data, estrategia="temporal", ordem="dia")[0]


def test_small_blocks_are_found_and_the_advice_settles_them(rng):
    data = pd.DataFrame(rng.uniform(0, 1000, (3000, 2)), columns=["leste", "norte"])
    design = {"estrategia": "espacial", "coordenadas": ("leste", "norte"), "bloco": 5}
    assert found(data.assign(y=rng.normal(size=3000)), **design) == []
    data["y"] = np.sin(data["leste"] / 15) * np.sin(data["norte"] / 15) + rng.normal(scale=0.2, size=3000)
    assert found(data, **design) == [("espaco", "leste", "norte")]
    assert kinds(tr.auditar(advised(data, **design)[1])) == []


def test_small_blocks_on_a_smooth_map_are_told_to_grow_and_take_a_margin(rng):
    data = pd.DataFrame(rng.uniform(0, 1000, (3000, 2)), columns=["leste", "norte"])
    data["y"] = np.sin(data["leste"] / 250) * np.sin(data["norte"] / 250) + rng.normal(scale=0.02, size=3000)
    design = {"estrategia": "espacial", "coordenadas": ("leste", "norte")}
    message, split = advised(data, bloco=5, **design)
    assert "bloco=320, margem=80" in message
    assert "espaco" not in [finding.tipo for finding in tr.auditar(split).suspeitas]
    assert ("espaco", "leste", "norte") not in found(data, bloco=320, **design)


@pytest.mark.parametrize("step", [StandardScaler, PCA, SimpleImputer])
def test_a_mean_over_all_rows_is_a_mild_suspicion_and_one_from_training_is_none(rng, step):
    data = pd.DataFrame(rng.normal(5, 2, (300, 3))).add_prefix("x").assign(y=rng.random(300))
    if step is SimpleImputer:
        data = data.mask(rng.random(data.shape) < [0.2, 0.2, 0.2, 0])
    for design in ({}, {"proporcao": 0.6, "validacao": 0.2}):
        report = tr.auditar(tr.tr_ml_split(steps.transformed(data, step()), "y", **design))
        assert report.ok and kinds(report) == [("escala", "v0", "v1", "v2")]
    assert kinds(tr.auditar(*steps.transformed_on_training(data, step()), resposta="y")) == []
    assert kinds(tr.auditar(*(steps.transformed(side, StandardScaler()) for side in steps.sides_of(data))))


@pytest.mark.parametrize("rows", [400, 40_000])
def test_near_copies(rng, rows):
    data = pd.DataFrame(rng.normal(size=(rows, 6))).add_prefix("x").assign(y=rng.random(rows))
    assert found(data) == [] and ("quase_copias",) in found(steps.with_noisy_copies(data))


def test_a_short_memory_is_found_in_a_sampled_table(rng):
    assert found(series(rng, 300_000, memory=0.5)) == [("tempo", "quando")]


def test_a_series_with_no_dates(rng):
    data = series(rng).drop(columns="quando")
    assert found(data) == [("tempo",)] and found(data.assign(k=range(600))) == [("tempo", "k")]


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.assign(turno=np.tile(["manhã", "tarde", "noite"], 200)),
        lambda d: d.assign(y=d["y"] * 20 + np.arange(600)),
        lambda d: d.assign(y=d["y"].round(1).repeat(3).to_numpy()[:600]),
        lambda d: d.assign(
            y=d["x"] + d.index / 300, z=0, x=pd.period_range("1970", periods=600, freq="M").strftime("%Y %b")
        ),
        lambda d: d.set_index(pd.date_range("2020", periods=600)),
    ],
)
def test_a_series_with_no_dates_is_found_beside_texts_under_growth_and_in_unmarked_sides(rng, change):
    data = change(series(rng).drop(columns="quando"))
    assert found(data) == kinds(tr.auditar(*steps.sides_of(data), resposta="y")) == [("tempo",)]


def test_a_sorted_table_is_no_series(rng):
    data = pd.DataFrame({"x": rng.normal(size=600), "lado": rng.choice(list("abc"), 600)})
    data["y"] = np.exp(data["x"]) + 2 * (data["lado"] == "b") + rng.normal(scale=0.5, size=600)
    assert [found(data.sort_values(by, ignore_index=True)) for by in ("y", "x", "lado", ["lado", "y"])] == [[]] * 4


def test_what_a_cut_in_time_explains_is_not_drift(rng):
    data = series(rng, 2000).assign(id=range(2000), dia_do_ano=lambda d: d["quando"].dt.strftime("%d de %b"))
    split = tr.tr_ml_split(data.assign(y=data["y"] + data["id"] / 500), "y", estrategia="temporal", ordem="quando")
    assert kinds(tr.auditar(split)) == kinds(tr.auditar(*map(bare, split), resposta="y")) == []


@pytest.mark.parametrize(
    ("response", "leak"),
    [
        (lambda u: u, lambda y, u: np.exp(5 * y)),
        (lambda u: u > 0.7, lambda y, u: u),
        (lambda u: (u > 0.7) * 1, lambda y, u: np.where(y ^ (u < 0.01), "alta", "óbito")),
        (lambda u: pd.cut(u, 3).astype(str), lambda y, u: np.where(u > 0.67, np.nan, np.sin(1e6 * u))),
    ],
)
def test_a_giveaway(rng, response, leak):
    u = rng.random(1000)
    assert found(noise(rng, 1000).assign(y=response(u), z=leak(response(u), u))) == [("resposta", "z")]


def test_good_predictors_are_not_giveaways(iris):
    assert [found(iris, "Species", seed=seed) for seed in range(10)] == [[]] * 10


@pytest.mark.parametrize("ids", [range(100), [f"A{n}" for n in range(100)]])
def test_the_row_number_of_a_sorted_file(iris, ids):
    data = iris.assign(k=ids).sample(frac=1, random_state=0)
    assert found(data, "Species") == [("numero_da_linha", "k")]
    ordered = iris.sort_values("Sepal.Width").assign(k=ids)
    assert found(ordered, "Sepal.Width") == [("numero_da_linha", "k")]


@pytest.mark.parametrize(
    ("column", "values", "words"),
    [
        ("y", lambda late, u: u + late, "olhou a resposta do teste"),
        ("y", lambda late, u: np.where(~late & (u < 0.2), "raro", "comum"), "'raro' de 'y' quase falta no teste"),
        ("x", lambda late, u: (u - 0.5) * (1 + 5 * late), "metade central"),
        ("x", lambda late, u: np.where(late & (u < 0.6), np.nan, u), "ausente em 0% do treino"),
        ("x", lambda late, u: np.where(late & (u < 0.2), "pix", "cartão"), "não viu: 'pix'"),
    ],
)
def test_drift(rng, column, values, words):
    data = noise(rng, 800).drop(columns="paciente")
    data[column] = values(np.arange(800) >= 600, rng.random(800))
    report = tr.auditar(tr.tr_ml_split(data, "y", estrategia="temporal", ordem="data"))
    assert report.ok and kinds(report) == [("deriva", column)] and words in report.suspeitas[0].mensagem


def test_only_drift_looks_at_the_tests_response(rng):
    train, test = map(bare, tr.tr_ml_split(visits(rng).assign(z=range(800)), "y"))
    reports = [tr.auditar(train, side, resposta="y") for side in (test, test.assign(y="sim"), test.drop(columns="y"))]
    learnt = [[finding for finding in report.suspeitas if finding.tipo != "deriva"] for report in reports]
    assert learnt[0] and learnt[0] == learnt[1] == learnt[2]


@pytest.mark.parametrize(
    "design", [{}, {"estrategia": "grupo", "grupo": "paciente"}, {"estrategia": "temporal", "ordem": "data"}]
)
def test_noise_is_quiet(rng, design):
    tables = [noise(rng, rows) for rows in (40, 150, 600) * 6]
    tables += [data.assign(y=data["y"] > 1) for data in tables]
    assert sum(bool(found(data, estratificar=False, **design)) for data in tables) <= 1


def test_many_columns_of_whole_numbers_are_quiet(rng):
    tables = (pd.DataFrame(rng.integers(0, 25, (100, 80))).add_prefix("x") for _ in range(6))
    assert [found(data.assign(y=rng.random(100))) for data in tables] == [[]] * 6


def test_a_weak_group_counts_alone_but_not_as_the_best_of_many_columns(rng):
    levels = [f"{letter}x" for letter in "abcdefghijklmnopqrstuvwxy"]
    who = rng.permutation(400) % 25
    data = pd.DataFrame({"a": np.take(levels, who), "y": rng.normal(size=400) + 0.55 * rng.normal(size=25)[who]})
    others = {f"x{n}": rng.choice(levels, 400) for n in range(60)}
    assert found(data) == [("grupo", "a")] and found(data.assign(**others)) == []


def test_many_findings_of_a_kind_take_two_lines(rng):
    data = noise(rng, 300)
    findings = found(data.assign(**{f"c{n}": data["y"] * (n + 1) for n in range(6)}))
    assert len(findings) == 2 and sum(len(columns) for _, *columns in findings) == 6


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rows", [2, 17, 120])
def test_any_column_can_be_audited_and_be_the_response(rows):
    n = np.arange(rows)
    data = pd.DataFrame(
        {
            "vazia": np.nan,
            "constante": "",
            "t": np.where(n % 3, np.inf, n),
            "listas": [[k] for k in n],
            "time": np.where(n < rows * 0.8, np.nan, n),
            "id": [f"P{k}" if k % 50 else None for k in n],
            "inteiros": pd.array(np.where(n % 4, n // 3, None), "Int64"),
            "faixa": pd.cut(n, 6),
            "data": pd.to_datetime([None] * rows),
        }
    ).sample(frac=1, random_state=0)
    for response in data:
        report = tr.auditar(data[: rows * 3 // 4], data[rows * 3 // 4 :], resposta=response)
        assert pickle.loads(pickle.dumps(report)).suspeitas == report.suspeitas

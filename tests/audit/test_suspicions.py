import pickle

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py import desmarcar as bare

from ..recordings import table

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


def test_a_group_is_found_and_its_call_settles_it(rng):
    data = visits(rng)
    report = tr.auditar(tr.tr_ml_split(data, "y"))
    assert report.ok and kinds(report) == [("grupo", "quem")]
    message = report.suspeitas[0].mensagem
    right = eval(message[message.index("tr_ml_split") : -1], {"tr_ml_split": tr.tr_ml_split, "dados": data})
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
        lambda t: t.astype(str),
        lambda t: t.dt.to_period("h"),
        lambda t: t.dt.strftime("%Y%m%d").astype(int),
    ],
)
def test_a_series_is_found_however_its_dates_are_written(rng, written):
    data = series(rng).sample(frac=1, random_state=0)
    assert found(data.assign(quando=written(data["quando"]))) == [("tempo", "quando")]


def test_a_short_memory_is_found_in_a_sampled_table(rng):
    assert found(series(rng, 300_000, memory=0.5)) == [("tempo", "quando")]


def test_a_series_with_no_dates(rng):
    data = series(rng).drop(columns="quando")
    assert found(data) == [("tempo",)] and found(data.assign(k=range(600))) == [("tempo", "k")]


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

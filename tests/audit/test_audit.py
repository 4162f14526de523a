import numpy as np
import pandas as pd
import polars as pl
import pytest

import trama_py as tr
from trama_py import desmarcar as bare
from trama_py.splitting.result import Sides

from ..recordings import raises, table
from ..simulation import SHAPES, make_table


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "some repeats"])
@pytest.mark.parametrize("rows", [40, 3000])
def test_honest_repeats_pass_with_their_raw_count(shape, rows):
    train, test = map(bare, tr.tr_ml_split(make_table(shape, rows, np.random.default_rng(0)), "y"))
    report = tr.auditar(train.reset_index(drop=True), test.reset_index(drop=True))
    assert report.ok and report.linhas_em_comum == len(test.merge(train.drop_duplicates()))


def test_rows_in_common_fail(iris):
    report = tr.auditar(pl.from_pandas(iris.iloc[:80]), iris.iloc[60:].iloc[:, ::-1])
    assert (report.ok, report.linhas_em_comum) == (False, 21)  # Iris repeats one row.
    assert report.exemplos["linhas em comum"].index.tolist() == [1, 2, 3, 4, 5]


def test_sides_passed_the_wrong_way_round_fail(sides):
    assert tr.auditar(*sides).ok and not tr.auditar(sides.teste, sides.treino).ok


@pytest.mark.parametrize(("argument", "key", "strategy"), [("grupo", "Chick", "grupo"), ("ordem", "Time", "temporal")])
def test_groups_and_instants(argument, key, strategy):
    data = table("chickweight")
    assert tr.auditar(*tr.tr_ml_split(data, "weight", estrategia=strategy, **{argument: key}), **{argument: key}).ok
    assert not tr.auditar(*tr.tr_ml_split(data, "weight"), **{argument: key}).ok


def test_keys_are_compared_by_value_across_dtypes():
    noon = pd.to_datetime(["2024-01-01 12:00", "2024-01-02 12:00"], utc=True)
    train = pd.DataFrame({"x": [1, 2], "g": [2**53, 7], "t": noon - pd.Timedelta(days=1)})
    test = pd.DataFrame({"x": [3, 4], "g": pd.Categorical([2**53 + 1, 7]), "t": noon.tz_convert("Asia/Tokyo")})
    report = tr.auditar(train, test, ordem="t", grupo="g")
    assert (report.grupos_em_comum, report.linhas_fora_de_ordem) == (1, 1)


def test_the_report(file_regression):
    train, test = map(bare, tr.tr_ml_split(table("chickweight"), "weight"))
    differing = train.assign(a=1, b=1), test.assign(b="<b>")
    assert tr.auditar(*differing).ok
    report = tr.auditar(*differing, ordem="Time", grupo="Chick")
    assert "&lt;b&gt;" in report._repr_html_()
    file_regression.check(f"{report}\n", encoding="utf-8")


def test_bad_input(iris):
    with raises("tr_ml_error_bad_columns"):
        tr.auditar(iris, iris.add_suffix("_"))
    with raises("tr_ml_error_empty_data"):
        tr.auditar(iris, iris.head(0))
    with raises("tr_ml_error_unknown_column"):
        tr.auditar(iris, iris, grupo="id")
    with raises("tr_ml_error_unknown_column"):
        tr.auditar(iris, iris, resposta="id")
    for arguments in ([iris], [tr.tr_ml_split(iris, "Species"), iris]):
        with raises("tr_ml_error_not_table"):
            tr.auditar(*arguments)


@pytest.mark.parametrize("respell", [str.lower, "{} ".format, lambda text: text.replace("E", "É")])
def test_a_group_under_two_spellings_fails_until_the_advice_is_taken(respell):
    ids = [spell(f"E{n}") for n in range(30) for spell in (str, respell)]
    data = pd.DataFrame({"quem": ids, "y": np.random.default_rng(0).random(60)})
    report = tr.auditar(data[::2], data[1:20:2], grupo="quem")
    assert not report.ok and report.grupos_em_comum == 10
    exec(report.falhas[0][report.falhas[0].index("dados[") :], {"dados": data})
    assert data["quem"].nunique() == 30


def test_a_validation_side_is_checked_against_both_others():
    split = tr.tr_ml_split(table("chickweight"), "weight", 0.6, estrategia="grupo", grupo="Chick", validacao=0.2)
    assert tr.auditar(split).ok
    for side, place in ((split.treino, "teste"), (split.teste, "treino")):
        sides = Sides(bare(split.treino), bare(split.teste), validacao=bare(side).assign(weight=0.5))
        (failure,) = tr.auditar(sides, grupo="Chick").falhas
        assert failure.startswith(f"Com a validação no lugar do {place}")


def test_the_plot_shows_every_check():
    data = table("chickweight").rename(columns={"Chick": "$a$"})
    ax = tr.auditar(tr.tr_ml_split(data, "weight")).plot()
    names = [label.get_text() for label in ax.get_yticklabels()]
    others = ["tempo", "espaco", "numero_da_linha", "resposta", "quase_copias", "deriva", "escala"]
    assert names == ["linhas em comum", r"grupo: \$a\$", *others]
    assert [bar.get_width() > 0 for bar in ax.patches] == [False, True, *[False] * len(others)]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([*range(99), None], dtype="Int64"),
        pd.Index([*range(99), None], dtype="int64[pyarrow]"),
        pd.Index(pd.date_range("2020", periods=100).date, dtype="date32[pyarrow]"),
    ],
)
def test_any_index_can_be_audited(iris, index):
    report = tr.auditar(tr.tr_ml_split(iris.set_axis(index), "Species"))
    assert report.ok and not report.suspeitas

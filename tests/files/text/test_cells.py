"""Numbers, dates and text as the spreadsheet held them."""

import datetime as dt

import pandas as pd
import pyarrow as pa
import pytest

import trama_py as tr
from trama_py.files.text.matching import BLOCK, holds

from ...recordings import raises
from ..helpers import noting, plain, workbook


def column(read, *cells, **options):
    return plain(read("k;x\n" + "".join(f"a;{cell}\n" for cell in cells), **options))["x"]


@pytest.mark.parametrize("before", [0, 70])  # Past the first rows, Arrow judges the cells.
@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("R$ 1.900,50", 1900.5), ("-R$\xa03,50", -3.5), ("R$ -3,5", -3.5), ("(R$ 3,50)", -3.5), ("R$ -", 0)],
        *[("3,5 €", 3.5), ("12,5%", 0.125), ("0,7 %", 0.007), ("-7%", -0.07), ("1.234", 1234), ("+2,5", 2.5)],
        *[("−3,5", -3.5), ("–3", -3), ("3,50-", -3.5), ("(3)", -3), ("1,5e−3", 0.0015), ("-Inf", -float("inf"))],
        *[("1 234,5", 1234.5), ("1\u202f234\u202f567", 1234567), ("1'234", 1234), ("", None), ("-0,5", -0.5)],
    ],
)
def test_formatted_numbers(read, cell, value, before):
    first, other = ("25,0%", "700%") if "%" in cell else ("0,25", "7")
    assert column(read, first, *[other] * before, cell) == [0.25, *[7] * before, value]


@pytest.mark.parametrize("cell", ["007", "-01", "0x1F", "1-2", "18-", "12 34", "1e", "infinity", "1_000", "1+2", "%"])
def test_what_only_looks_like_a_number_stays_text(read, cell):
    assert noting(column, read, *["7"] * 70, cell)[0][-1] == cell


def test_two_currencies_are_not_one_measure(read):
    cells, said = noting(column, read, "R$ 1,50", "US$ 2,50")
    assert cells == ["R$ 1,50", "US$ 2,50"] and "Parecem números" in said
    assert column(read, "(1)", "(2)") == ["(1)", "(2)"]


@pytest.mark.parametrize("other", ["0,5%", "R$ 3,50"])
def test_a_formatted_cell_speaks_for_the_files_decimal_mark_but_not_between_commas(read, other):
    for separator, value in ((";", 1234), (",", 1.234)):
        text = f'k{separator}x\n"{other}"{separator}1.234\n'
        table, said = noting(read, text)
        assert table["x"][0] == value and "'x'" in said and read(text, decimal=",")["x"][0] == 1234


@pytest.mark.parametrize(
    "cell",
    ["1 fev 2024", "01/Fev/2024", "1-Feb-24", "1º de fevereiro de 2024", "quinta-feira, 1 de fevereiro de 2024"]
    + ["February 1, 2024", "Feb. 1st 2024", "01FEB2024", "fev/24", "Fevereiro de 2024", "2024-Feb-01", "02/2024"],
)
def test_month_names(read, cell):
    options = {"datas": "dma"} if "2024" not in cell else {}
    assert column(read, cell, "", "25 dez 1999", **options) == [
        pd.Timestamp("2024-02-01"),
        None,
        pd.Timestamp("1999-12-25"),
    ]


@pytest.mark.parametrize("cell", ["31 fev 2024", "Jan-24", "março", "15 xyz 2024", "1/2024"])
def test_what_is_no_whole_date_stays_text(read, cell):
    assert column(read, cell) == [cell]


@pytest.mark.parametrize("markers", [1, 30, 2000])
def test_markers_are_reported_however_many(read, markers):
    cells = ["-"] * markers + ["1,5", "..."]
    with pytest.warns(tr.TramaWarning, match="'-', '...'.*`ausentes`.*`zeros`"):
        column(read, *cells)
    assert column(read, *cells, zeros=["-"], ausentes=["..."]) == [0] * markers + [1.5, None]


def test_zeros_leave_text_alone_and_ausentes_takes_numbers(read):
    assert column(read, "-", "a", zeros="-") == ["-", "a"]
    assert column(read, "-999", "1", ausentes=[-999]) == [None, 1]
    sheet = workbook(dados=[["x"], [-999], ["-"], [1.234]])
    assert plain(read(sheet, "t.xlsx", ausentes=-999, zeros="-")) == {"x": [None, 0, 1.234]}


def test_cells_typed_into_a_sheet_join_those_that_it_holds(read):
    rows = [["dia", "hora", "x"], [dt.date(2024, 1, 2), dt.time(1, 30), 0.125], ["25/12/2024", "02:00", "R$ 1.900,00"]]
    assert plain(read(workbook(dados=rows), "t.xlsx")) == {
        "dia": [pd.Timestamp("2024-01-02", tz="UTC"), pd.Timestamp("2024-12-25", tz="UTC")],
        "hora": [pd.Timedelta(minutes=90), pd.Timedelta(hours=2)],
        "x": [0.125, 1900],
    }
    with raises("tr_ml_error_ambiguous_file", "decimal"):
        read(workbook(dados=[["x"], [980], ["1.234"]]), "t.xlsx")


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_bytes_that_do_not_fit_the_given_encoding_are_refused_at_their_line(read, newline):
    utf8, windows = "São;1".encode(), "São;1".encode("cp1252")
    for lines, line in (([utf8, utf8, windows], 4), ([utf8, *[windows] * 9], 3), ([utf8, utf8[:2]], 3)):
        with raises("tr_ml_error_bad_file", f"linha {line} "):
            read(newline.join([b"a;b", *lines]), codificacao="utf-8")


@pytest.mark.parametrize("shift", range(-2, 3))
def test_a_character_is_found_across_the_blocks_of_a_search(shift):
    cells = pa.array(["a" * (BLOCK + shift - 1), "€"], pa.large_string())
    assert holds(cells, "$€") and not holds(cells, "$£")


def test_columns_can_be_written_to(read):
    table = read("x,n,gaps,ok\n" + "0.5,1,,T\n1.5,2,3,f\n" * 50)
    assert plain(table[:2]) == {"x": [0.5, 1.5], "n": [1, 2], "gaps": [None, 3], "ok": [True, False]}
    table.loc[0] = table.loc[1]
    assert plain(table[:1]) == {"x": [1.5], "n": [2], "gaps": [3], "ok": [False]}

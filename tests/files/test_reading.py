"""Text files and spreadsheets as people save them."""

import codecs
import csv
import datetime as dt
import gzip
import io
from itertools import product

import pandas as pd
import pytest

import trama_py as tr
from trama_py.files import limits

from ..recordings import raises
from .helpers import advice, noting, workbook

HEADER = ["cidade", "código", "valor", "n", "dia", "ok"]
ROWS = [
    ["São Paulo", "007", 1234.56, 1200, dt.date(2024, 12, 25), True],
    ["Maceió, AL", "07", -0.5, 3, dt.date(2024, 1, 2), False],
    ['d"Água; sul', "7", 1e6, None, dt.date(2023, 3, 4), True],
]
EXPECTED = pd.DataFrame(ROWS, columns=HEADER)


def written(separator=",", brazilian=False, title=(), pad="", blank=None, newline="\n"):
    def cell(value):
        if isinstance(value, dt.date):
            return value.strftime("%d/%m/%Y" if brazilian else "%Y-%m-%d")
        if type(value) in (int, float) and brazilian:
            return f"{value:,}".translate(str.maketrans(",.", ".,"))
        return "" if value is None else str(value)

    file = io.StringIO()
    rows = [[f"{pad}{cell(value)}{pad}" for value in row] for row in [HEADER, *ROWS]]
    rows = rows if blank is None else [blank, *rows[:2], blank, *rows[2:], blank]
    csv.writer(file, delimiter=separator, lineterminator=newline).writerows([*title, *rows])
    return file.getvalue()


def assert_clean(found):
    assert list(found) == HEADER and tr.impressoes(found) == tr.impressoes(EXPECTED)


LAYOUTS = {
    "plain": {},
    "crlf": {"newline": "\r\n"},
    "cr": {"newline": "\r"},
    "title": {"title": [["Relatório de vendas, 2024"], []]},
    "padded title": {"title": [["Relatório", *[""] * 5], ["", "Filial: sul", *[""] * 4]]},
    "spaces": {"pad": " "},
    "empty lines": {"blank": []},
    "blank rows": {"blank": [""] * 6},
    "lines of spaces": {"blank": ["  "]},
}


@pytest.mark.parametrize(("separator", "brazilian", "layout"), list(product(",;\t", [False, True], LAYOUTS)))
def test_layouts(read, separator, brazilian, layout):
    options = {"decimal": ","} if brazilian and separator == "," else {}
    table, said = noting(read, written(separator, brazilian, **LAYOUTS[layout]), **options)
    assert_clean(table)
    assert ("Relatório" in said) == ("title" in layout) and ("milhar" in said) == (brazilian and separator != ",")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
def test_encodings_gzip_and_upper_case_names(read, encoding):
    data = codecs.BOM_UTF16_BE * (encoding == "utf-16-be") + written(";", True).encode(encoding)
    assert_clean(read(data, "T.CSV", decimal=","))
    assert_clean(read(gzip.compress(data), "t.csv.gz", decimal=","))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["AÇÃO", "SÃO JOÃO", "PÉ", "À", "Nº 1", "°C", "“MAÇÃ”, é só"])
@pytest.mark.parametrize("plain_rows", [0, 30_000])
def test_an_accent_in_capitals_or_far_down_needs_no_option(read, encoding, word, plain_rows):
    text = "NOME;N\n" + "ABCDEFGH;1\n" * plain_rows + f"{word};2\n"
    assert read(text.encode(encoding))["NOME"].iloc[-1] == word


def test_utf8_is_not_taken_for_windows_1252(read):
    assert read("a,b\n×÷,😀\n€,1ª\n")["a"].tolist() == ["×÷", "€"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["007", "7"], ["007", "7"]),
        (["None", "null", "N/A"], ["None", "null", "N/A"]),
        (["T", "false"], [True, False]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["123456789012345678901", "1"], [123456789012345678901, 1]),
        (["3F4", "1d2"], ["3F4", "1d2"]),
        (["1.234", "2"], [1.234, 2]),
        (['"1,5"', "2"], [1.5, 2]),
        (["192.168.0.1", "10.100.100.100"], ["192.168.0.1", "10.100.100.100"]),
        (["0.1234567890123456789", "1e400"], [0.1234567890123456789, float("inf")]),
        (["12/25/2024", "1/2/2024"], [pd.Timestamp("2024-12-25"), pd.Timestamp("2024-01-02")]),
        (
            ["25/12/2024 9:30", "01/02/2024"],
            [pd.Timestamp("2024-12-25 09:30Z"), pd.Timestamp("2024-02-01 00:00Z")],
        ),
        (["2024-02-30", "2024-01-01"], ["2024-02-30", "2024-01-01"]),
        ([' "a" ', '"b\nc"', '5" disk'], ["a", "b\nc", '5" disk']),
    ],
)
def test_types(read, cells, values):
    assert read("k,x\n" + "".join(f"a,{cell}\n" for cell in cells))["x"].tolist() == values


@pytest.mark.parametrize(
    ("text", "message", "option", "values"),
    [
        ("k;x\na;1.234\nb;5\n", "'x'.*decimal", {"decimal": ","}, [1234, 5]),
        ("k;x\na;1,234\nb;5\n", "'x'.*decimal", {"decimal": ","}, [1.234, 5]),
        ('k,x\na,"1,234"\n', "'x'.*decimal", {"decimal": "."}, [1234]),
        ("k;x\na;1,5\nb;2.5\n", "'x'.*decimal", {"decimal": ","}, ["1,5", "2.5"]),
        ("x\n1,5\n2,5\n3,5\n", "separador", {"separador": ";"}, [1.5, 2.5, 3.5]),
        ("k;x\na\0;1,5\n", "codificacao", {"codificacao": "utf-8"}, [1.5]),
        ("k|x\na|1\n", "separador", {"separador": "|"}, [1]),
        ("k,x\na,é\n".encode("utf-16-le"), "codificacao", {"codificacao": "utf-16-le"}, ["é"]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, message, option, values):
    with pytest.raises(tr.TramaError, match=message):
        read(text)
    assert noting(read, text, **option)[0]["x"].tolist() == values
    assert option in advice(read, text)


@pytest.mark.parametrize("cell", ["n/a", "#DIV/0!", "sem dado", "1.2.3", "<0.5"])
def test_numbers_that_stay_text_are_reported(read, cell):
    with pytest.warns(tr.TramaWarning, match=f"Parecem números.*'x'.*'{cell}'"):
        assert read("k,x\n" + "a,1.5\n" * 20 + f"a,{cell}\n")["x"].iloc[-1] == cell


def test_between_commas_several_points_make_no_number_unless_asked(read):
    table, said = noting(read, text := "k,x\na,192.168.100.200\n")
    assert table["x"][0] == "192.168.100.200" and "`decimal`" in said
    assert read(text, decimal=",")["x"][0] == 192168100200


def test_other_numbers_settle_the_decimal_mark(read):
    assert [noting(read, f"k;x\n{other};1.234\n")[0]["x"][0] for other in ("0,5", "0.5", "1.000.000")] == [
        1234,
        1.234,
        1234,
    ]


def test_ambiguous_dates_as_ordem_name_the_option(read):
    text = "y,dia\n0.5,01/02/2024\n1.5,02/01/2024\n"
    with raises("tr_ml_error_bad_order", "datas"):
        tr.tr_ml_split(noting(read, text)[0], "y", estrategia="temporal", ordem="dia")
    assert advice(read, text) == [{"datas": "dma"}, {"datas": "mda"}, {"texto": ["dia"]}]
    assert read(text, texto="dia")["dia"].tolist() == ["01/02/2024", "02/01/2024"]
    assert [read(text, datas=order)["dia"][0].month for order in ("dma", "mda")] == [2, 1]
    with raises("tr_ml_error_ambiguous_file", "'dia'"):
        read("y,dia\n1,25/12/2024\n", datas="mda")


def test_headers(read):
    assert list(read('"","x"\n"1",5\n"2",6\n')) == ["...1", "x"]
    assert list(read("a;b;;\n1;2;;\n")) == ["a", "b"]
    assert read("a,b\n").shape == (0, 2) and read("a,b\nNA,NA\n1,2").shape == (2, 2)
    with pytest.warns(tr.TramaWarning, match="'Vendas'.*'2024'"):
        assert "2 linha(s) de título" in str(tr.tr_ml_split(read("Vendas\n2024\na,y\n1,0.5\n2,1.5\n"), "y"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "linha 3"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8\n", "linha 4"),
        ('a,b\n1,x\n2,"y\n3,z\n', "linha 3.*aspas"),
        ('a,b\n1,"x\n2,"y\n3,z\n', "linha 2.*aspas"),
        ("\n \n", "nenhuma célula"),
    ],
)
def test_no_row_is_dropped_in_silence(read, text, message):
    with pytest.raises(tr.TramaError, match=message):
        read(text)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 1000)
    with raises("tr_ml_error_too_large", "limite"):
        read(gzip.compress(b"a,b\n" + b"1,2\n" * 100_000), "t.csv.gz")
    monkeypatch.setattr(limits, "MOST_ROWS", 2)
    with raises("tr_ml_error_too_large", "3 linhas"):
        read(written())


@pytest.mark.parametrize(
    "options",
    [
        {"separador": ";;"},
        {"decimal": ";"},
        {"codificacao": "hex"},
        {"datas": "ymd"},
        {"cabecalho": -1},
        {"ultima_linha": 0},
        {"ultima_linha": 1, "cabecalho": 2},
        {"texto": ["nada"]},
        {"cabecalho": 99},
        {"ausentes": [None]},
        {"zeros": "-", "ausentes": "-"},
        {"aparar": "sim"},
    ],
)
def test_bad_options(read, options):
    with pytest.raises(tr.TramaError, match=next(iter(options))):
        read(written(), **options)


def test_bad_paths(read, tmp_path):
    for path, message in (
        (tmp_path / "nada.csv", "não existe"),
        (tmp_path, "pasta"),
        (3, "caminho"),
        ("a\0.csv", "caminho"),
        ("~$nada.xlsx", "não existe"),
    ):
        with pytest.raises(tr.TramaError, match=message):
            tr.ler(path)
    with pytest.raises(tr.TramaError, match="extensões"):
        read("a", "t.doc")


def test_excels_lock_file(read):
    with raises("tr_ml_error_bad_file", "trava.*'dados.xlsx'"):
        read(b"\x07usuario" + b" " * 150, "~$dados.xlsx")


def test_xlsx(read):
    rows = [["Relatório"], [], *([None, *row] for row in [HEADER, ROWS[0], [], *ROWS[1:]])]
    with pytest.warns(tr.TramaWarning, match="Relatório"):
        found = read(workbook(dados=rows), "t.XLSX")
    assert str(found["dia"].dt.tz) == "UTC"  # As readxl has Excel's dates.
    assert_clean(found.assign(dia=found["dia"].dt.date))
    mixed = read(workbook(dados=[["x", "z"], [1.5, 1], ["NA", "a"], ["2.5", "#DIV/0!"]]), "t.xlsx")
    assert mixed.fillna({"x": 0, "z": ""}).to_numpy().tolist() == [[1.5, "1"], [0, "a"], [2.5, ""]]


def test_xlsx_sheets(read):
    data = workbook(um=[["a"], [1]], dois=[["b"], [2]])
    with raises("tr_ml_error_ambiguous_file", "'um', 'dois'.*planilha"):
        read(data, "t.xlsx")
    assert list(read(data, "t.xlsx", planilha="dois")) == list(read(data, "t.xlsx", planilha=3)) == ["b"]
    with raises("tr_ml_error_bad_option", "planilha"):
        read(data, "t.xlsx", planilha="três")
    with raises("tr_ml_error_too_large", "coluna 16384"):
        read(workbook(dados=[["a"], *[[]] * 7000, {"XFD": 1}]), "t.xlsx")

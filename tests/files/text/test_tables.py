"""Finding the table: what is left out is named, and nothing that could be data is."""

import csv
import io

import pytest

import trama_py as tr

from ...recordings import raises
from ..helpers import advice, noting, plain, workbook

TABLE = "uf;n;taxa\nAaa;5;0,5\nBbb;3;1,25\nCcc;4;2\n"
VALUES = {"uf": ["Aaa", "Bbb", "Ccc"], "n": [5, 3, 4], "taxa": [0.5, 1.25, 2]}
HEADER, ROWS = TABLE.split("\n", 1)
AROUND = {
    "title": ("Casos por UF\n\n" + TABLE, "Casos"),
    "names and values": ("Estação:;Sul\nAltitude:;1160,9\n" + TABLE, "Altitude"),
    "the same without colons": ("Estação;Sul\nAltitude;1160,9\nAutor;Fulano\n" + TABLE, "Altitude"),
    "comment": ("# gerado hoje; por um programa\n" + TABLE, "gerado"),
    "groups above names": (";Medidas;\n" + TABLE, "Medidas"),
    "groups beside a name": ("uf;Medidas;\n;n;taxa\n" + ROWS, "Medidas"),
    "units": (f"{HEADER}\n;(pessoas);%\n{ROWS}", "pessoas"),
    "header again": (TABLE.replace("Ccc", f"{HEADER}\nCcc"), "linha 4"),
    "total": (TABLE + "TOTAL;12;3,75\n", "TOTAL"),
    "total first": (f"{HEADER}\nTotal geral;12;\n{ROWS}", "Total"),
    "total of rounded parts": (TABLE + "Total;12;3,751\n", "Total"),
    "notes": (TABLE + "Fonte: inventada\nNotas:\n1. Dados de 2020, sujeitos a revisão\nFim\n", "Fim"),
    "a sentence after a gap": (TABLE + "\nDados sujeitos a revisão em março\n", "revisão"),
    "a legend": (TABLE + "Fonte: inventada\n\nLegenda\nSímbolo;Significado\n-;Nada\nX;0\n", "Símbolo"),
    "dated pairs": ("Origem;Censo\n\nAtualização;2024-06-28\n\n" + TABLE, "Censo"),
    "long notes": (TABLE + "Total;12;3,75\n Fonte: A, B\n" + " Em 2011, houve mudança, com mais\n" * 20, "; ...; "),
}


def padded(text):
    return [row + [""] * (3 - len(row)) for row in csv.reader(io.StringIO(text), delimiter=";")]


@pytest.mark.parametrize("form", ["csv", "padded", "xlsx"])
@pytest.mark.parametrize("case", AROUND)
def test_what_surrounds_the_table_is_left_out_and_named(read, case, form):
    text, named = AROUND[case]
    if form == "xlsx":
        table, said = noting(read, workbook(dados=[[None, *row] for row in padded(text)]), "t.xlsx")
    else:
        table, said = noting(read, text if form == "csv" else "\n".join(map(";".join, padded(text))))
    assert plain(table) == VALUES and named in said


@pytest.mark.parametrize(
    ("text", "rows", "notice"),
    [
        (TABLE + "Total;7;1\n", 4, "ultima_linha=4"),  # A firm.
        (TABLE + "Total;12;1,25\n", 4, "parecem totais"),
        (TABLE + ";12;3,75\n", 4, "parecem totais"),
        (TABLE + "Brasil;12;3,75\n", 4, ""),
        (TABLE + "Subtotal;12;3,75\nDdd;1;1\nEee;2;1\nTotal geral;15;5,75\n", 7, "parecem totais"),
        (TABLE + "Total;12;3,75\nDdd;1;1\nEee;2;1\nTotal;3;2\n", 7, "parecem totais"),
        ("firma;n\nTotal;7\nA;1\nB;2\nTotal;9\n", 4, "parecem totais"),
        (TABLE + "Fonte;;\n", 4, ""),
        (TABLE + ";não quis responder;\n", 4, ""),
        ("review,score\n** bad thing,1\n*** fine thing,2\n***** great thing,\n", 3, ""),
        ("peso,altura\nrecusou,ausente\n70,170\n80,180\n65,160\n", 4, "parecem de cabeçalho"),
        ("# name,city\nAna,Rio\nRui,Lima\nEva,Quito\n", 3, ""),
        ("Source: name,Target\nAna,Rio\nRui,Lima\nEva,Quito\n", 3, ""),
        ("firma;país;n\nA;BR;1\nB;BR;2\nTotal;FR;3\n", 3, ""),
        ("firma;n\nA;0\nB;0\nTotal;0\n", 3, "parecem totais"),
        (TABLE + "Ddd;;\n", 4, ""),
        (TABLE + "Santa Rita do Sul;;\n", 4, ""),
        (TABLE + "\nDdd;;\n", 4, ""),
        (TABLE + "Nota fiscal: 12;1;2\n", 4, ""),
        (TABLE + "Fonte: x;;\nDdd;1;2\n", 5, ""),
        (TABLE + "Fonte: x;;\nDdd;1;\n", 5, ""),
        ("n;obs\n1;a\n2;b\n;Obs: ver\n", 3, ""),
        (f"{HEADER}\n;;\n;NA;NA\n{ROWS}", 4, ""),
        (f"{HEADER}\n;-;n/a\n{ROWS}", 4, "ausentes"),
        (f"{HEADER}\nZzz;falta;falta\n{ROWS}", 4, "parecem de cabeçalho"),
        (f"{HEADER}\n;<1;<0,5\n{ROWS}", 4, "parecem de cabeçalho"),
        ("nome,nota\n,faltou\nbia,5\ncai,6\n", 3, "parecem de cabeçalho"),
        ("a,b\na,b\nb,a\n", 2, ""),
        ("nome,\nana,\nbia,2\ncai,3\n", 3, ""),
        (",,nome\na,u,x\nb,v,y\n", 2, ""),
        ("x\n782\n\n2018\n1326\n", 3, ""),
        ("x\nNA\nNA\n12\nFonte: eu\n", 4, "ultima_linha=4"),
        ("obs\nbom\nFonte: eu\n", 2, ""),
        ("nota,fonte\n1,a\n2,b\n", 2, ""),
        ("0,1\n5,6\n7,8\n", 2, ""),
        ("ana,1.5\nbia,2.5\ncai,3.5\n", 2, "parece de dados"),
        ("a;b\n1;2;\n3;4\n5;6;;\n", 3, ""),
    ],
)
def test_what_could_be_data_is_kept(read, text, rows, notice):
    table, said = noting(read, text)
    assert len(table) == rows and (notice in said if notice else not said)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + "Ddd;1", "linha 5"),
        (TABLE + "Dd", "linha 5"),
        (TABLE + "Total;12;3,75;1", "linha 5"),
        (TABLE + "Santa Rita do Sul\n", "linha 5"),
        (TABLE + "Ddd\nFonte: x\n", "linha 5"),
        (TABLE + "Fonte: x\nDdd;1;2\n", "linha 5"),
        (TABLE.replace("Bbb;3;1,25", "Bbb"), "linha 3"),
        ("dia,x\n2024-01-01,1\n2024-01-02,2\n2024-0", "linha 4"),
        ("nome,nota\nana,7,5\nbia,8,5\n", "linha 2"),
        ("a;b\nx;1\ny;2\n\n" + TABLE, "mais de uma tabela.*linha 1.* 5"),
        ("opinião\nbom, gostei\nruim, caro\nbom\n", "separador"),
    ],
)
def test_or_else_an_error_names_its_line(read, text, message):
    with pytest.raises(tr.TramaError, match=message):
        read(text)


def test_a_long_file_is_judged_as_a_short_one(read):
    body = TABLE + ROWS * 5000
    table, said = noting(read, body + f"Total;{12 * 5001};\nFonte: inventada\n")
    assert len(table) == 15003 and "linha 15005, 'Total" in said and "linha 15006, 'Fonte" in said
    with raises("tr_ml_error_bad_file", "linha 15005 "):
        read(body + "Ddd;1\n" + ROWS * 5000)


def test_cabecalho_settles_the_rest(read):
    text = "a;b;c\nx;y;z\n\n" + TABLE
    assert plain(read(text, cabecalho=4)) == plain(read(workbook(dados=padded(text)), "t.xlsx", cabecalho=4)) == VALUES
    assert len(read(AROUND["units"][0], cabecalho=1)) == 4


def test_names_under_groups_take_the_groups_name_where_they_repeat(read):
    table, _ = noting(read, "uf;2020;;2021;\nuf;h;m;h;m\nAaa;1;2;3;4\nBbb;5;6;7;8\n")
    assert list(table) == ["uf", "2020 h", "2020 m", "2021 h", "2021 m"] and len(table) == 2


@pytest.mark.parametrize(
    "above",
    ["uns;gostam;de;\nescrever;;assim;\n", "Vendas, 2024\n", "a;b;c;d\nNome do estado;Casos por ano;Outro;Mais um\n"],
)
def test_words_above_the_names_are_left_out_or_the_advice_finds_the_names(read, above):
    text = f"{above}uf;n;m;k\nAaa;1;2;3\nBbb;4;5;6\n"
    table, _ = noting(read, text, **next(iter(advice(read, text)), {}))
    assert list(table) == ["uf", "n", "m", "k"] and len(table) == 2


def test_a_title_with_a_comma_is_no_header(read):
    for header, rows in (("a,y", "1,2\n3,4\n"), ("a,b,y", "1,2,3\n4,5,6\n")):
        assert list(noting(read, f"Vendas, 2024\n{header}\n{rows}")[0]) == header.split(",")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_the_edges_that_are_given_are_kept(read, name):
    text = TABLE + "Total;12;3,75\nFonte: inventada;;\n"
    content = text if name == "t.csv" else workbook(dados=padded(text))
    assert [len(read(content, name, ultima_linha=line)) for line in range(1, 8)] == [0, 1, 2, 3, 4, 5, 5]
    assert plain(read(content, name, cabecalho=0, ultima_linha=2)) == {
        "...1": ["uf", "Aaa"],
        "...2": ["n", "5"],
        "...3": ["taxa", "0,5"],
    }


def test_the_lines_that_are_advised_count_those_inside_cells(read):
    text = 'nome;n\n"a\nb";1\n"c\r\nd\ne";2\n\nf;3\nMédia;2\nsobra\n'
    assert advice(read, text) == [{"ultima_linha": 8}]
    assert read(text, ultima_linha=8)["n"].tolist() == [1, 2, 3]


def test_a_cell_of_any_size_leaves_pythons_limit_alone(read, monkeypatch):
    monkeypatch.delattr(csv, "field_size_limit")
    assert len(read(f'a,b\n"{"x" * 200_000}\ny",1\n')["a"][0]) == 200_002


def test_single_spaces_may_leave_a_cell_empty(read):
    assert plain(read("a b c\n1  3\n4 5 6\n", separador=" ")) == {"a": [1, 4], "b": [None, 5], "c": [3, 6]}


@pytest.mark.parametrize("blank", ["\u2003", "\u3000", "\f", "\xa0"])
def test_a_row_of_any_kind_of_space_is_blank(read, blank):
    assert plain(read(f"n\n1\n{blank}\n2\n{blank}\n")) == {"n": [1, 2]}
    assert plain(read(f"{TABLE}{blank};;\n")) == VALUES


@pytest.mark.parametrize(("text", "named"), [("n\n1\nn\n", "linha 3"), ("Pesos\n\nn\n1\n", "Pesos")])
def test_what_surrounds_a_single_cell(read, text, named):
    table, said = noting(read, text)
    assert plain(table) == {"n": [1]} and named in said

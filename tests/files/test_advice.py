"""Files that do not settle their own reading. Each message is tested by doing what it says."""

import datetime as dt
import io
import zipfile

import pandas as pd
import pytest

import trama_py as tr

from ..recordings import raises
from .helpers import SAMPLES, advice, noting, plain


def ler(name, **options):
    return tr.ler(SAMPLES / name, **options)


@pytest.mark.parametrize(
    ("name", "rows_at_first", "option", "rows"),
    [
        ("sem_cabecalho.csv", 11, {"cabecalho": 0}, 12),
        ("ultimas_linhas.csv", 14, {"ultima_linha": 15}, 14),
        ("uma_coluna.csv", None, {"separador": "tab"}, 2),
        ("comentarios.csv", None, {"separador": ";"}, 8),
        ("carteira.csv", None, {"ultima_linha": 12}, 10),
        ("rodape_legenda.csv", None, {"ultima_linha": 13}, 12),
        ("duas_tabelas.csv", None, {"ultima_linha": 15}, 12),
        ("carteira_sem_redutor.csv", 11, {"ultima_linha": 12}, 10),
        ("minimo_maximo.csv", 30, {"ultima_linha": 29}, 28),
        ("qualtrics.csv", 7, {"cabecalho": 3}, 5),
    ],
)
def test_the_tables_edges(name, rows_at_first, option, rows):
    if rows_at_first:
        table, said = noting(ler, name)
        assert len(table) == rows_at_first and said.count("Escolha") == 1
    else:
        pytest.raises(tr.TramaError, ler, name)
    assert option in advice(ler, name)
    assert len(noting(ler, name, **option)[0]) == rows and not advice(ler, name, **option)


def test_a_row_that_fits_is_data():
    assert plain(noting(ler, "primeira_linha.csv")[0])["idade"] == ["<1", *map(str, range(1, 13))]
    table = noting(ler, "sidra_longa.tsv", ausentes="...")[0]
    assert len(table) == 13 and table["Mês"][0] == pd.Timestamp("2000-01-01") and table["...2"][1] == 1.25


def test_columns_aligned_by_spaces():
    assert {"separador": " "} in advice(ler, "espacos.txt")
    assert {"cabecalho": 0} in advice(ler, "espacos.txt", separador=" ")
    table = ler("espacos.txt", separador=" ", cabecalho=0)
    assert len(table) == 12 and table.iloc[0].tolist() == [11, 5, 109, "modelo a"]


@pytest.mark.parametrize(
    ("name", "at_first", "as_text"),
    [
        ("escolhas.csv", {"peso": 2.156}, {"opcoes": "2,3"}),
        ("milhar_de_outra_coluna.csv", {"umidade": 11.5}, {"lat": "-21.207", "densidade": "1.123"}),
        ("porcento_misto.csv", {"germinacao": "51%"}, {"germinacao": "51%"}),
        ("codigos.csv", {"parcela": 1.1, "sexo": False, "lote": 1e5}, {"parcela": "1.1", "sexo": "F"}),
        ("seculo.csv", {"mes": "jan/61"}, {"mes": "jan/61"}),
        ("sufixos.csv", {"pop": "1000"}, {"fluxo": "11,25 mi", "volume": "1,4M", "pib": "3017 p", "pop": "1000"}),
    ],
)
def test_a_value_in_doubt(name, at_first, as_text):
    assert at_first.items() <= noting(ler, name)[0].iloc[0].to_dict().items()
    columns = [column for option in advice(ler, name) for column in option.get("texto", ())]
    assert columns == list(as_text)
    assert as_text.items() <= ler(name, texto=columns).iloc[0].to_dict().items()


def test_one_warning_for_a_cause():
    said = noting(ler, "sufixos.csv")[1]
    assert "\n" not in said and all(cell in said for cell in ("11,25 mi", "3017 p", "3.250(1)"))


def test_years_of_two_digits(read):
    months = ler("seculo.csv", **advice(ler, "seculo.csv")[0])["mes"]
    assert months.is_monotonic_increasing and (months.dt.year.min(), months.dt.year.max()) == (1961, 1990)
    soon = dt.date.today().year + 2
    table, said = noting(read, f"k,dia\na,25/12/{soon % 100}\n", datas="dma")
    assert table["dia"][0].year == soon and "futuros" in said


def test_a_month_and_a_year():
    first = ler("mes_ano.csv").iloc[0]
    assert (first["Data"], first["semana"]) == (pd.Timestamp("2021-01-01"), pd.Timestamp("2017-10-13"))


def test_cells_that_only_seem_empty():
    table, said = noting(ler, "mescladas.xlsx")
    assert plain(table) == {"paciente": ["p1", None, "p2", None], "x": [1, 2, 3, 4], "dobro": [None] * 4}
    assert "mescladas" in said and "fórmulas" in said and "2, 3, 4, 5" in said
    assert table.ffill()["paciente"].tolist() == ["p1", "p1", "p2", "p2"]


def test_options_are_refused_where_they_can_do_nothing(sides, tmp_path):
    for options in ({"cabecalho": 0}, {"ultima_linha": 1}, {"texto": "x"}):
        with raises("tr_ml_error_bad_param", next(iter(options))):
            ler("dados.RData", **options)
    tr.salvar(sides.teste, tmp_path / "t.csv")
    table, said = noting(tr.ler, tmp_path / "t.csv", ultima_linha=6)
    assert len(table) == 5 and tr.origem(table).papel == "teste" and "mudou" in said


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_a_zip(read, sides, tmp_path):
    assert ler("tabela.zip").equals(ler("tabela.data")) and ler("tabela.zip").shape == (12, 3)
    two = zipped({"a.csv": "a\n1\n", "d/b.csv": "b\n2\n", "__MACOSX/._a.csv": "x", "leia.pdf": "x"})
    assert [list(read(two, "t.zip", **option)) for option in advice(read, two, "t.zip")] == [["a"], ["b"]]
    with raises("tr_ml_error_not_table", "leia.pdf"):
        read(zipped({"leia.pdf": "x"}), "t.zip")
    for name in ("lado.csv", "outro.parquet"):
        tr.salvar(sides.teste, tmp_path / name)
        archive = zipped({path.name: path.read_bytes() for path in tmp_path.glob(f"{name}*")})
        assert tr.origem(read(archive, "t.zip")) == tr.origem(sides.teste)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", '[{"a": 1.5}]'),
        ("t.jsonl", '{"a": 1.5}\n'),
        ("t.arff", "@relation r\n@attribute a numeric\n@data\n1.5\n"),
    ],
)
def test_a_format_of_another_library_gets_its_line(read, name, content):
    scipy = pytest.importorskip("scipy")
    with pytest.raises(tr.TramaError) as caught:
        read(content, name)
    line = caught.value.args[0].rpartition("use: ")[2]
    assert plain(eval(line, {"pandas": pd, "scipy": scipy})) == {"a": [1.5]}

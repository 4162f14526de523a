"""Files as people bring them: each one's right reading, and what `ler` says of it."""

import sys

import pandas as pd
import pytest

import trama_py as tr

from ..recordings import raises
from .helpers import SAMPLES, noting, ods, plain


def days(*texts):
    return list(map(pd.Timestamp, texts))


def seconds(*numbers):
    return [pd.Timedelta(milliseconds=round(1000 * number)) for number in numbers]


UF = {"UF": ["Aaa", "Bbb"]}
YEARS = {"2020": [5, 3], "2021": [7, 4]}
ROW_NAMES = {"...1": ["r1", "r2"], "a": [1, 3], "y": [2, 4]}
FROM_R = {"x": [1.5, 2], "s": ["a", "b"]}
LABELLED = {"desfecho": ["vivo", "óbito", None, "vivo"], "idade": [61, 70.5, 48, 55]}
RIGHT = {
    "numero_digitado.xlsx": ({"peso": [1.234, 3.125, 2.5, 4], "y": [1, 2, 3, 4]}, ""),
    "indice.csv": (
        {
            "Data": days("2024-03-14", "2024-03-15"),
            "Fecho": [120.45, 121.03],
            "Vol.": ["5,10B", "4,85B"],
            "Var%": [-0.0025, 0.0048],
        },
        "o ponto em 'Fecho'",
    ),
    "sem_nome.csv": ({"nome": ["ana", "bia", "cai"], "...2": [1, 2, 3]}, ""),
    "indice_do_pandas.csv": ({"...1": list("aab"), "...2": list("uvu"), "valor": [1.5, 2.5, 3.5]}, ""),
    "tabnet.csv": ({"UF": ["11 Aaa", "12 Bbb"], **YEARS}, "linha 6, 'Total | 8 | 11'; linha 7, 'Fonte"),
    "tabnet_amp.csv": ({"Ano": [2020, 2021], "A": [5, 3], "B": [7, 4]}, "'&'"),
    "rodape.csv": ({**UF, "n": [5, 3]}, "Fonte"),
    "total.csv": ({**UF, "n": [5, 3]}, "Total"),
    "sidra.csv": ({**UF, **YEARS}, "UF | Ano"),
    "sidra_um_ano.csv": ({"UF": ["Aaa", "Bbb", "Ccc", "Ddd"], "2020": ["500", "300", "...", "120"]}, "`ausentes`"),
    "inmet.csv": (
        {"Data": days("2024-01-01") * 2, "Hora UTC": ["0000 UTC", "0100 UTC"], "TEMP": [20.5, 19.8]},
        "REGIAO",
    ),
    "unidades.csv": ({"parcela": list("ABC"), "altura": [12.5, 14, 11.25], "massa": [1.2, 1.5, 0.9]}, "cm | kg"),
    "cabecalho_repetido.xlsx": ({"UF": ["AA"] * 20, "n": list(range(100, 120))}, "UF | n"),
    "formatados.csv": (
        {
            "aluguel": [1900, 850.5, 12000],
            "taxa": [0.125, 0.03, 0.0075],
            "saldo": [-3.5, -2.25, 7],
            "area": [1234.5, 980, 12000],
            "mes": days("2024-01-15", "2024-02-20", "2024-12-31"),
        },
        "",
    ),
    "write_table.txt": (ROW_NAMES, ""),
    "write_table_espacos.txt": (ROW_NAMES, ""),
    "write_table_uma_coluna.csv": ({"...1": ["r1", "r2", "r3"], "y": [21, 22, 23]}, ""),
    "sobra_nas_linhas.csv": ({"a": [1, 3], "y": [2, 4]}, ""),
    "sobra_no_cabecalho.csv": ({"a": [1, 3], "y": [2, 4]}, ""),
    "nomes_repetidos.xlsx": ({"parcela": ["A", "B"], "nota...2": [1, 3], "nota...3": [2, 4]}, "'nota...2'"),
    "duracoes.xlsx": ({"volta": seconds(58.37, 58.12), "saldo": seconds(-1800, 5400)}, ""),
    "velho.xls": ({**UF, "pessoas": [500, 300]}, "Estimativas"),
    "rotulos.sav": (LABELLED, ""),
    "rotulos.rds": (LABELLED, ""),
    "dados.RData": (FROM_R, ""),
    "do_arrow.rds": (FROM_R, ""),
    "zstd.rds": (FROM_R, ""),
    "hms.rds": ({"h": seconds(60, 3600)}, ""),
    "hms.parquet": ({"h": seconds(60, 3600)}, ""),
    "duracoes.sav": ({"h": seconds(3600, 90000, 200000, -60)}, ""),
    "datas.dta": (
        {
            "dia": days("2020-03-26", "2020-03-27"),
            "hora": days("2020-03-16 17:46:40Z", "2020-03-16 17:46:41Z"),
        },
        "",
    ),
    "periodo.rds": ({"p": seconds(5400, 9000)}, ""),
    "scipen.rds": ({"cod": ["100000", "3500000", "3550308"]}, ""),
    "spark.parquet": ({"fim": days("9999-12-31")}, ""),
}


@pytest.mark.parametrize("name", RIGHT)
def test_the_right_reading(name):
    table, said = noting(tr.ler, SAMPLES / name)
    values, notice = RIGHT[name]
    assert list(plain(table).items()) == list(values.items())
    assert notice in said if notice else not said


@pytest.mark.parametrize(
    ("name", "classe", "message"),
    [
        ("comentarios.csv", "ambiguous_file", "separador"),
        ("danificado.feather", "bad_file", "corrompido"),
    ],
)
def test_the_right_refusal(name, classe, message):
    with raises(f"tr_ml_error_{classe}", message):
        tr.ler(SAMPLES / name)


def test_a_stray_byte_in_utf8_is_refused_at_its_line():
    with raises("tr_ml_error_bad_file", "linha 14.*codificacao"):
        tr.ler(SAMPLES / "um_byte_ruim.csv", codificacao="utf-8")


@pytest.mark.xfail(strict=True, reason="The library that tells encodings takes the whole file for Windows-1252.")
def test_a_stray_byte_in_utf8_is_refused_with_no_option():
    with raises("tr_ml_error_bad_file", "codificacao"):
        tr.ler(SAMPLES / "um_byte_ruim.csv")


@pytest.mark.parametrize("name", ["com_glm.RData", "bzip2.RData", "hora_do_zip.xlsx"])
def test_what_other_programs_open_is_not_called_corrupt(name):
    assert tr.ler(SAMPLES / name).shape[0] == (12 if name.endswith("xlsx") else 6)


def test_an_rds_that_was_edited_in_r_is_read_as_r_holds_it():
    table = tr.ler(SAMPLES / "editado_no_r.rds")
    assert list(table["y"].cat.categories) == ["controle", "caso"] and list(table["t"].cat.categories) == ["b", "a"]
    assert plain(table[["estadia", "dose"]][:2]) == {"estadia": [8, 5], "dose": [10, 20]}
    assert table["dose"].dtype == float and tr.origem(table).papel == "treino"


def test_an_ods_duration_of_more_than_a_day(read):
    name = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    times = (f'<table:table-cell office:value-type="time" office:time-value="PT{n}H00M00S"/>' for n in ("01", "30"))
    xml = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in (name, *times))
    assert plain(read(ods(xml), "t.ods")) == {"x": seconds(3600, 30 * 3600)}


def test_markers():
    table, said = noting(tr.ler, SAMPLES / "tracos.csv")
    assert table["andar"][0] == "-" and said.count("`ausentes`") == 1 and "'andar', 'casos'" in said
    table = plain(tr.ler(SAMPLES / "tracos.csv", ausentes=["..."], zeros="-"))
    assert table["andar"][:2] == [0, 1] and table["casos"][:2] == [None, 1]
    with pytest.warns(tr.TramaWarning, match="Ainda há.*'idade'"):
        tr.ler(SAMPLES / "rotulos.sav", ausentes=[48])


def test_the_same_table_has_the_same_fingerprints_in_any_format():
    for a, b in (("hms.rds", "hms.parquet"), ("rotulos.rds", "rotulos.sav")):
        assert tr.impressoes(tr.ler(SAMPLES / a)) == tr.impressoes(tr.ler(SAMPLES / b))


@pytest.mark.parametrize(("writer", "extension"), [("sav", "sav"), ("dta", "dta"), ("xport", "xpt")])
def test_statistical_packages(writer, extension, tmp_path):
    import pyreadstat

    data = pd.DataFrame({"sexo": [2.0, 1, None], "nota": [1.0, 2, 5], "nome": ["é", "b", "c"]})
    data["dia"] = pd.to_datetime(["2024-01-02", None, "1950-03-04"]).date
    names = {"sexo": {1: "m", 2: "f", 3: "outro"}, "nota": {1: "ruim", 5: "bom"}}
    more = {} if writer == "xport" else {"variable_value_labels": names}
    getattr(pyreadstat, f"write_{writer}")(data, str(tmp_path / f"t.{extension}"), **more)
    table = tr.ler(tmp_path / f"t.{extension}")
    sexes = ["f", "m", None] if more else [2, 1, None]
    assert plain(table) == {
        "sexo": sexes,
        "nota": [1, 2, 5],
        "nome": ["é", "b", "c"],
        "dia": [*days("2024-01-02"), None, *days("1950-03-04")],
    }
    assert not more or list(table["sexo"].cat.categories) == ["m", "f", "outro"]
    with raises("tr_ml_error_bad_file", "só de leitura"):
        tr.salvar(table, tmp_path / f"t.{extension}")


def test_a_named_missing_code_is_no_level_and_codes_of_one_name_stay_apart(tmp_path):
    import pyreadstat

    names = {"x": {1: "sim", 2: "sim", 98: "não sabe"}}
    more = {"variable_value_labels": names, "missing_ranges": {"x": [{"lo": 97, "hi": 99}]}}
    pyreadstat.write_sav(pd.DataFrame({"x": [1.0, 2, 98, 99]}), str(tmp_path / "t.sav"), **more)
    column = tr.ler(tmp_path / "t.sav")["x"]
    assert list(column.cat.categories) == ["sim (1)", "sim (2)"] and column.count() == 2


def test_a_missing_pyreadstat_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with raises("tr_ml_error_missing_package", r"\[stats\]"):
        tr.ler(SAMPLES / "rotulos.sav")


def test_ods(read):
    name = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="1.5"/>'
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = [(1, name + rest), (2, number + rest), (1_000_000, rest)]
    xml = "".join(f'<table:table-row table:number-rows-repeated="{n}">{cells}</table:table-row>' for n, cells in rows)
    assert plain(read(ods(xml), "t.ods")) == {"x": [1.5, 1.5]}
    with raises("tr_ml_error_too_large", "coluna 16001"):
        read(ods(f"{xml}<table:table-row>{rest}{number}</table:table-row>"), "t.ods")

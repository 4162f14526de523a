import sys

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ..recordings import GOLDEN, raises

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "y": pd.Categorical([0, 1] * 30),
        "x": RNG.random(60),
        "z": RNG.random(60),
        "nome": [f"é{n}" for n in range(60)],
    }
)
DATA["dia"] = pd.date_range("2024-01-01", periods=60)
DATA["hora"] = pd.date_range("2024-01-01 10:00", periods=60, tz="UTC")


def side_of(data, **more):
    return tr.tr_ml_split(data, "y", **more).teste


def test_rs_side_and_ours_are_identical(sides):
    report = tr.comparar(tr.ler(GOLDEN / "from_r" / "iris_binaria_teste.rds"), sides.teste.assign(novo=1))
    assert report.ok and "sem o R" in report.motor and "idênticas" in report._repr_html_()


CHANGES = {
    "date as text": (lambda d: d.astype({"dia": str}), "'dia'.*lida como texto"),
    "date-time": (lambda d: d.assign(dia=d["dia"].dt.tz_localize("UTC")), "'dia'.*POSIXct"),
    "0/1 number": (lambda d: d.astype({"y": int}), "'y' é fator em a e número em b"),
    "row order": (lambda d: d.iloc[::-1], "outra ordem"),
    "last bit": (lambda d: d.assign(x=np.nextafter(d["x"], 2)), "'x'.*último bit"),
    "other value": (lambda d: d.assign(x=d["x"] + 1), "'x'.*valores diferem"),
    "zone": (lambda d: d.assign(hora=d["hora"] + pd.Timedelta(hours=3)), "'hora'.*fusos"),
    "spaces": (lambda d: d.assign(nome=d["nome"] + " "), "'nome'.*espaços"),
    "missing": (lambda d: d.assign(z=np.nan), "'z'.*ausente"),
    "column": (lambda d: d.assign(mais=1), "Só b tem.*'mais'"),
}


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
@pytest.mark.parametrize("change", CHANGES)
def test_the_cause_is_named(change):
    alter, cause = CHANGES[change]
    report = tr.comparar(side_of(DATA), side_of(alter(DATA)))
    assert not report.ok and "Primeiras linhas" in str(report)
    assert pd.Series(report.causas).str.contains(cause).sum() == 1, report


def test_the_same_rows_with_other_fingerprints_are_told_from_other_rows():
    data = pd.DataFrame({"y": RNG.random(60) / 1000, "x": RNG.random(60) / 1e6})
    report = tr.comparar(side_of(data), side_of(data.round(17)))
    assert (report.linhas, report.impressoes) == (True, False) and "seed" not in str(report)
    assert not tr.comparar(side_of(data), side_of(data, seed=1)).linhas
    train = tr.tr_ml_split(data, "y").treino
    assert not tr.comparar(train, train.round(17)).ok


@pytest.mark.filterwarnings("ignore:.*grafia quase igual")
def test_spaces_that_one_reader_keeps_are_blamed_for_other_rows():
    data = DATA.assign(y=["a", "a ", "b"] * 20)
    report = tr.comparar(side_of(data), side_of(data.assign(y=data["y"].str.strip())))
    assert not report.linhas and "aparar=False" in report.causas[-1] and "seed" not in str(report)


@pytest.mark.live
def test_a_list_column_is_not_reported_as_identical():
    report = tr.conferir(DATA.assign(lista=[[n, 1] for n in range(60)]), "y")
    assert (report.linhas, report.impressoes, report.ok) == (True, False, False) and "'lista'" in report.causas[0]


def test_other_causes(sides):
    assert "seed" in tr.comparar(side_of(DATA), side_of(DATA, seed=1)).causas[-1]
    assert "filtrada" in tr.comparar(sides.teste, sides.teste.head(9)).causas[-1]
    assert "mesmas, em outra ordem" in tr.comparar(sides.teste, sides.teste.iloc[::-1]).causas[-1]
    assert "da mesma divisão" in tr.comparar(*sides).causas[-1]


def test_the_report(file_regression):
    file_regression.check(f"{tr.comparar(side_of(DATA), side_of(CHANGES['last bit'][0](DATA)))}\n", encoding="utf-8")


def test_an_unmarked_table(iris, sides):
    with raises("tr_ml_error_no_mark", "`b`"):
        tr.comparar(sides.teste, iris)


def test_a_missing_rpy2_is_named_with_its_install_command(iris, monkeypatch):
    monkeypatch.setitem(sys.modules, "rpy2", None)
    with raises("tr_ml_error_missing_package", r'pip install "\.\[r\]"'):
        tr.conferir(iris, resposta="Species")

"""Python against a running R: trama.ml where it is installed, or else our reference model. The header says which."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import trama_py as tr
from trama_py.bridge.session import R_CODE
from trama_py.mark import facts
from trama_py.rows import fingerprints
from trama_py.splitting import prepared, r_rules

from .. import live
from ..generated import split_arguments, tables
from ..recordings import GOLDEN, ROOT, large_table, load, split_calls, table

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")]


@pytest.mark.parametrize(("name", "call"), [case for case in split_calls() if "error" not in case.values[1]["expect"]])
def test_golden_tables(name, call):
    report = tr.conferir(table(name), **{"estrategia": "aleatoria", **call["args"]})
    assert report.ok, report


@settings(max_examples=150)
@given(tables(), split_arguments)
def test_generated_tables(data, args):
    report = tr.conferir(data, **args)
    assert report.ok, report


def test_a_table_large_enough_for_threads_and_blocks():
    case = load("split_large")[2]
    assert tr.conferir(large_table(90_000, case["k"]), **case["args"]).ok


def test_the_comparison_fails_when_python_is_wrong(iris, monkeypatch):
    def verdict():
        report = tr.conferir(iris, "Species")
        monkeypatch.undo()
        return report.linhas, report.impressoes, report.contagens

    monkeypatch.setattr(r_rules, "training_size", lambda rows, share: np.ceil(rows * share).astype(int))
    assert verdict() == (False, False, False)
    monkeypatch.setattr(fingerprints, "xxh3_64_digest", lambda text: (hash(text) % 2**63).to_bytes(8))
    assert verdict() == (True, False, True)
    monkeypatch.setattr(prepared, "TestRows", lambda prints, test, train: facts.TestRows(prints, test, train + 1))
    assert verdict() == (True, True, False)


def test_a_deliberate_difference_is_explained():
    data = pd.DataFrame({"y": np.arange(8) + 0.5, "id": 2**53 + np.arange(8)})
    report = tr.conferir(data, "y", estrategia="grupo", grupo="id")
    assert not report.ok and "10^15" in str(report)


def test_names_and_cells_are_never_r_code(tmp_path):
    code = f"`); file.create('{tmp_path / 'ran'}'); stop(\"\\"
    assert tr.conferir(pd.DataFrame({code: [code, "linha"] * 3, "linha": range(6)}), code).ok
    assert not list(tmp_path.iterdir())


def python(program, **environment):
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=ROOT,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_callers_own_r_keeps_its_random_state():
    python(
        "from rpy2.robjects import r\n"
        "import trama_py as tr\n"
        "check = lambda: tr.conferir(tr.tr_ml_example(), 'Species').ok\n"
        "assert check() and not r('exists(\".Random.seed\")')[0]\n"
        "r('RNGkind(\"Wichmann-Hill\"); set.seed(7); before <- .Random.seed')\n"
        "assert check() and r('identical(before, .Random.seed)')[0]"
    )


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Installs a throwaway R package into a library of its own."""

    def install(name, code, exported):
        folder = tmp_path_factory.mktemp("package")
        (folder / name / "R").mkdir(parents=True)
        (folder / "library").mkdir()
        (folder / name / "DESCRIPTION").write_text(
            f"Package: {name}\nVersion: 0.0.0.1\nTitle: A stand-in\nEncoding: UTF-8\n"
        )
        (folder / name / "NAMESPACE").write_text(f"export({exported})\n")
        (folder / name / "R" / "code.R").write_text(code)
        subprocess.run(
            [live.executable("R"), "CMD", "INSTALL", "-l", folder / "library", folder / name],
            check=True,
            capture_output=True,
        )
        return os.pathsep.join([str(folder / "library"), os.environ.get("R_LIBS", "")])

    return install


@pytest.fixture(scope="module")
def stand_ins(library):
    """Two stand-ins for trama.ml, made of our reference model: a faithful one, and one that has moved."""
    code = (R_CODE / "reference.R").read_text()
    return [library("trama.ml", text, "tr_ml_split") for text in (code, code.replace("set.seed(seed,", "set.seed(1,"))]


def test_a_package_called_trama_ml_is_preferred(iris, stand_ins, monkeypatch):
    for path, agrees in zip(stand_ins, (True, False), strict=True):
        monkeypatch.setenv("R_LIBS", path)
        report = tr.conferir(iris, "Species")
        assert report.motor.startswith("trama.ml 0.0.0.1") and report.ok == agrees


@pytest.mark.live("jsonlite", "tibble")
def test_the_reference_model_gives_every_recorded_split_and_the_recorder_notices_a_change(stand_ins, tmp_path):
    copy = shutil.copytree(GOLDEN, tmp_path / "golden")

    def changed_by(path):
        subprocess.run(
            [live.executable(), R_CODE / "record.R", copy],
            env={**os.environ, "R_LIBS": path},
            check=True,
            capture_output=True,
        )
        return {
            file.name
            for file in copy.rglob("*.json")
            if file.read_bytes() != (GOLDEN / file.relative_to(copy)).read_bytes()
        }

    assert changed_by(stand_ins[0]) == set()
    assert changed_by(stand_ins[1]) >= {"iris.json", "split_large.json"}


def test_an_old_cli_is_named_with_its_install_command(iris, library, monkeypatch):
    monkeypatch.setenv("R_LIBS", library("cli", "hash_md5 <- function(x) x", "hash_md5"))
    with pytest.raises(tr.TramaError, match=r'install.packages\("cli"\)'):
        tr.conferir(iris, "Species")


def test_a_missing_r_is_named_with_its_install_command(iris, monkeypatch, tmp_path):
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(tr.TramaError, match="micromamba install"):
        tr.conferir(iris, "Species")

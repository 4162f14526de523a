"""Our Parquet has two footers, and is one table to every reader."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import trama_py as tr
from trama_py.files.columnar import writing
from trama_py.files.columnar.sealed import unsealed


@pytest.fixture
def side():
    rng = np.random.default_rng(0)
    return tr.tr_ml_split(pd.DataFrame({"x": rng.normal(size=40), "y": list("ab") * 20}), "y").teste


def test_every_changed_byte_breaks_the_seal(side, tmp_path):
    tr.salvar(side, path := tmp_path / "t.parquet")
    whole = path.read_bytes()
    assert unsealed(pa.py_buffer(whole)).manifest["linhas"] == len(side)
    for at in range(len(whole)):
        assert unsealed(pa.py_buffer(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])) is None


@pytest.mark.parametrize("reader", ["pandas", "polars", "duckdb"])
@pytest.mark.parametrize("rows", [0, 7, 1_100_000])  # The last makes two row groups.
def test_other_programs_read_the_same_rows(reader, rows, tmp_path):
    tr.salvar(pd.DataFrame({"n": np.arange(rows)}), path := tmp_path / "t.parquet")
    read = {"pandas": pd, "polars": pl}.get(reader) or pytest.importorskip("duckdb")
    found = read.read_parquet(str(path))
    assert np.array_equal((found.df() if reader == "duckdb" else found)["n"], np.arange(rows))


def test_a_file_that_another_program_wrote_again_keeps_what_that_program_saw(side, tmp_path, monkeypatch):
    path = tmp_path / "t.parquet"

    def written_again():
        pyarrow.parquet.write_table(pyarrow.parquet.read_table(pa.BufferReader(path.read_bytes())), path)
        assert unsealed(pa.py_buffer(path.read_bytes())) is None
        return tr.origem(tr.ler(path))

    tr.salvar(side, path)
    assert written_again() == tr.origem(side)
    monkeypatch.setattr(writing, "ROOM", 100)
    with pytest.warns(tr.TramaWarning, match=".rds"):
        tr.salvar(side, path)
    assert written_again() == tr.origem(side).without_rows()

"""Small files that would fill the memory."""

import gzip
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import trama_py as tr
from trama_py.files import limits

from ..recordings import ROOT
from .helpers import SAMPLES, plain, rewritten, workbook

CAPPED = """
import resource, sys, trama_py as tr
resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
for path in sys.argv[1:]:
    try:
        print(tr.ler(path).shape)
    except tr.TramaError as cause:
        print(cause.classe)
"""


def claiming(corner, rows):
    def change(xml):
        start = xml.find(b"<dimension ")
        return (
            xml if start < 0 else xml[:start] + b'<dimension ref="A1:%s"/>' % corner + xml[xml.index(b">", start) + 1 :]
        )

    return rewritten(workbook(dados=rows), change)


def test_what_a_sheet_claims_or_only_paints_does_not_count(read):
    painted = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    book = rewritten(
        claiming(b"XFD1048576", [["a"], [1]]), lambda xml: xml.replace(b"</row></sheetData>", b"</row>" + painted)
    )
    assert plain(read(book, "t.xlsx")) == {"a": [1]}


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
def test_they_are_refused_under_a_memory_cap(tmp_path):
    far = b'</row><row r="900000"><c r="CV900000"><v>1</v></c></row></sheetData>'
    (tmp_path / "far.xlsx").write_bytes(
        rewritten(claiming(b"A2", [["a"], [1]]), lambda xml: xml.replace(b"</row></sheetData>", far))
    )
    shared = b"</row>" + (b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>") * 1000 + b"</sheetData>"
    book = rewritten(workbook(dados=[["a"]]), lambda xml: xml.replace(b"</row></sheetData>", shared))
    (tmp_path / "shared.xlsx").write_bytes(book)
    with zipfile.ZipFile(tmp_path / "shared.xlsx", "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 32_000}</t></si></sst>")
    (tmp_path / "cr.csv.gz").write_bytes(gzip.compress(b"1\r" * 10**6) * 101)
    zeros = pa.chunked_array([pa.array(np.zeros(10**6))] * 10)
    constants = pa.table(dict.fromkeys("abcd", zeros))
    pyarrow.parquet.write_table(constants, tmp_path / "constants.parquet")
    pyarrow.feather.write_feather(constants, tmp_path / "constants.feather")
    long = pa.DictionaryArray.from_arrays(np.zeros(10**6, np.int32), ["a" * 5000])
    pyarrow.parquet.write_table(pa.table({"t": long}), tmp_path / "text.parquet", store_schema=False)
    in_lists = pa.ListArray.from_arrays([0, len(long)], long)
    nested = {"dot": {"a.b": long}, "list": {"t": in_lists}, "struct": {"t": pa.StructArray.from_arrays([long], ["a"])}}
    for name, columns in nested.items():
        pyarrow.parquet.write_table(pa.table(columns), tmp_path / f"{name}.parquet", store_schema=False)
    texts = pa.table({"t": pa.chunked_array([pa.array(["a" * 5000] * 1000)] * 100)})
    prefixed = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pyarrow.parquet.write_table(texts, tmp_path / "prefixes.parquet", **prefixed)
    shutil.copy(SAMPLES / "longe.xls", tmp_path)
    with zipfile.ZipFile(tmp_path / "zeros.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("t.csv", bytes(260 * 10**6))
    paths = sorted(tmp_path.iterdir())
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], cwd=ROOT, capture_output=True, text=True)
    assert dict(zip(paths, done.stdout.splitlines(), strict=False)) == dict.fromkeys(paths, "tr_ml_error_too_large")


@pytest.mark.parametrize("extension", ["csv.gz", "rds", "parquet", "feather"])
def test_what_we_saved_opens_however_well_it_shrank(extension, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 1000)
    tr.salvar(pd.DataFrame({"x": np.zeros(200_000)}), tmp_path / f"t.{extension}")
    assert len(tr.ler(tmp_path / f"t.{extension}")) == 200_000


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_long_file_is_refused_by_its_exact_count_of_lines(read, newline, monkeypatch):
    content = f"abcdefghijklmnopqrs{newline}" * 150_001
    monkeypatch.setattr(limits, "MOST_ROWS", 150_000)
    assert len(read(content.encode())) == 150_000
    with pytest.raises(tr.TramaError, match="150001 linhas"):
        read(f"{content}a{newline}".encode())

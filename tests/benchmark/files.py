"""Files, the commands and the R bridge."""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import trama_py as tr

from .. import live
from ..recordings import ROOT
from .blocks import by_size
from .splits import python
from .timing import SIZES, labels, standard

_USUAL_SCRIPT = """
import sys, pandas as pd
from sklearn.model_selection import train_test_split
path, separator, decimal, encoding = sys.argv[1:]
dialect = {"sep": separator, "decimal": decimal, "encoding": encoding}
table = pd.read_csv(path, **dialect)
for name, side in zip("ab", train_test_split(table, stratify=table["y"], random_state=0)):
    side.to_csv(f"{path}.{name}", index=False, **dialect)
"""
_PANDAS = {"csv": "csv", "parquet": "parquet", "feather": "feather", "xlsx": "excel"}


def trama(*arguments):
    subprocess.run([sys.executable, "-m", "trama_py", *map(str, arguments)], cwd=ROOT, capture_output=True, check=True)


def files():
    def calls(rows):
        side = tr.tr_ml_split(standard(rows * 4 // 3), "y").treino
        for extension in ("csv", "parquet", "feather", "rds", "xlsx")[: 4 if rows > 10_000 else 5]:
            ours, theirs, name = Path(folder, f"a.{extension}"), Path(folder, f"b.{extension}"), _PANDAS.get(extension)
            yield (
                f"salvar, {extension}",
                partial(tr.salvar, side, ours),
                name and partial(getattr(tr.desmarcar(side), f"to_{name}"), theirs),
            )
            yield f"ler, {extension}", partial(tr.ler, ours), name and partial(getattr(pd, f"read_{name}"), theirs)

    with tempfile.TemporaryDirectory() as folder:
        by_size("A marked side in a file (ms, and the speed-up over pandas, which keeps no mark)", calls, SIZES[:3])
    _foreign_files()


def _foreign_files():
    def calls(rows):
        for name, table in (("long decimals", standard(rows)), ("rounded numbers and text", _as_kept(rows))):
            table.to_csv(path, index=False)
            yield f"a clean CSV, {name}", partial(tr.ler, path), partial(pd.read_csv, path)
        dialect = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
        body = table.to_csv(index=False, sep=";", decimal=",")
        path.write_text(f"Relatório\n{body}Fonte: inventada\n", encoding="cp1252", newline="")
        yield (
            "a Brazilian export with a title and a note",
            partial(tr.ler, path),
            partial(pd.read_csv, path, skiprows=1, nrows=rows, **dialect),
        )

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore", category=tr.TramaWarning):
        path = Path(folder, "t.csv")
        by_size(
            "`ler` of a file that we did not write (ms, and the speed-up over pandas, told the dialect)",
            calls,
            SIZES[:3],
        )


def _as_kept(rows):
    """Ten columns as people keep them: rounded measures, one with gaps, an id, names, classes and a flag."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame({f"x{places}": rng.normal(50, 20, rows).round(places) for places in range(4)})
    table.loc[::7, "x1"] = np.nan
    return table.assign(
        id=np.arange(rows),
        nome=labels("cliente ", rng.permutation(rows)),
        uf=rng.choice(["São Paulo", "Rio de Janeiro", "Bahia"], rows),
        ok=rng.random(rows) > 0.5,
        k=rng.integers(0, 9, rows),
        y=rng.choice(["sim", "não"], rows),
    )


def commands():
    def calls(rows):
        table = standard(rows).rename(columns={"n": "número"})
        path, sides = Path(folder, "t.csv"), [Path(folder, name) for name in ("treino.csv", "teste.csv")]
        for name, (separator, decimal, encoding) in {
            "Brazilian Excel's": (";", ",", "cp1252"),
            "a clean": (",", ".", "utf-8"),
        }.items():
            table.to_csv(path, index=False, sep=separator, decimal=decimal, encoding=encoding)
            ours = partial(trama, "split", path, "--resposta", "y", "--saida", folder, "--sobrescrever")
            yield f"split, {name} CSV to two", ours, partial(python, _USUAL_SCRIPT, path, separator, decimal, encoding)
        yield "auditar", partial(trama, "auditar", *sides), None
        yield "comparar", partial(trama, "comparar", sides[1], sides[1]), None
        if live.engine()[0] and rows <= 10_000:
            yield "conferir", partial(trama, "conferir", path, "--resposta", "y"), None
            yield "`conferir()`, with R already started", partial(tr.conferir, table, "y"), None

    with tempfile.TemporaryDirectory() as folder:
        by_size("Whole commands (ms, and the speed-up over a pandas and scikit-learn script)", calls, SIZES[:3])

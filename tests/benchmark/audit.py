"""The audit with its suspicions, and the search for ids in several spellings."""

from functools import partial

import numpy as np
import pyarrow as pa

import trama_py as tr
from trama_py.leaks import find_leaks
from trama_py.table.frames import columns_of
from trama_py.table.spellings import variants

from .timing import SIZES, best, labels, show, standard


def twenty_columns(rows):
    """The standard table, with texts and whole numbers of ten to a million values, and a response `v` by group."""
    table, rng = standard(rows), np.random.default_rng(1)
    for power in range(1, 6):
        table[f"t{power}"] = labels("t", rng.integers(0, 10**power, rows))
    for power in range(3, 7):
        table[f"i{power}"] = rng.integers(0, 10**power, rows)
    return table.assign(v=table["x0"] + rng.normal(size=rows)[table["g"].factorize()[0]])


def audit():
    def rows():
        designs = {"aleatoria": {}, "grupo": {"grupo": "g"}, "temporal": {"ordem": "dia"}}
        for size in SIZES[:3]:
            table = twenty_columns(size)
            for strategy, columns in designs.items():
                split = tr.tr_ml_split(table, "v", estrategia=strategy, **columns)
                calls = (
                    partial(lambda s, part: getattr(tr.auditar(s), part), split, part) for part in ("ok", "suspeitas")
                )
                yield strategy, size, *best(*calls, seconds=0.5)

    show("auditar, on 20 columns (ms)", ["Split", "Rows", "`ok` alone", "With `suspeitas`"], rows())


def proofs():
    def rows():
        for size in (1000, 10**6):
            table = standard(size)
            related = table.drop(columns="y").assign(y=table["x0"] + table["x1"]).round({"x0": 2, "x1": 2})
            for name, data in (("three classes", table), ("a number that follows two columns", related)):
                split = partial(tr.tr_ml_split, data, "y", estratificar=name == "three classes")
                yield name, size, *best(split, partial(find_leaks, columns_of(data), "y"))

    show("The proofs of leaks, on 10 columns (ms)", ["Response", "Rows", "The split", "Of which, the proofs"], rows())


def spellings():
    def rows():
        table = standard(SIZES[2])
        for stems in (["P"], ["Paciente "], ["José ", "Ana Maria "]):
            table["g"] = [f"{stems[n % len(stems)]}{n}" for n in range(len(table))]
            split = partial(tr.tr_ml_split, table, "y", estrategia="grupo", grupo="g")
            yield table["g"][1], *best(split, partial(variants, pa.array(table["g"].tolist(), pa.large_string())))

    show("A million groups (ms)", ["Ids like", "The split", "Of which, the search for spellings"], rows())

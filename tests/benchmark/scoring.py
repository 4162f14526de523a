"""The report, by the size of the test."""

from functools import partial

import numpy as np

import trama_py as tr

from .timing import best, numeric, show

DESIGNS = {
    "at random": {},
    "by group": {"estrategia": "grupo", "grupo": "g"},
    "in time": {"estrategia": "temporal", "ordem": "g"},
}


def report():
    def milliseconds(rows, design):
        table = numeric(rows + rows // 10).assign(g=lambda table: np.arange(len(table)) // 5)
        train, test = tr.tr_ml_split(table, "y", 1 / 11, **design)
        models = {kind: tr.tr_ml_fit(train, "y", list(table)[:10], kind) for kind in ("linear", "cart")}
        return best(partial(tr.relatorio, models, test), seconds=0.3, least=2)[0]

    rows = ((name, milliseconds(10_000, design), milliseconds(1_000_000, design)) for name, design in DESIGNS.items())
    show("The report on two models of two classes (ms)", ["Split", "10,000 test rows", "1,000,000"], rows)

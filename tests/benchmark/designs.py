"""The designs beyond R's three, beside the standard split and their peers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

import trama_py as tr

from .. import live
from .timing import best, show, standard, versus

ROWS = 1_000_000
IN_TIME = {"estrategia": "temporal", "ordem": "dia"}
BALANCED = {"estrategia": "grupo_estratificado", "grupo": "g"}
IN_SPACE = {"estrategia": "espacial", "coordenadas": ("x0", "x1"), "bloco": 0.25}
DESIGNS = {
    "a validation side": {"proporcao": 0.6, "validacao": 0.2},
    "a cut and a margin": {**IN_TIME, "corte": "2022-01-01", "margem": "14D"},
    "strata of a class and a number": {"estratos": ["y", "x0"]},
    "groups": {"estrategia": "grupo", "grupo": "g"},
    "stable ids": {"estrategia": "estavel", "grupo": "g"},
    "groups of two columns": {"estrategia": "grupo", "grupo": ["g", "n"]},
    "stratified groups": BALANCED,
    "stratified groups, with validation": {**BALANCED, "proporcao": 0.6, "validacao": 0.2},
    "blocks": IN_SPACE,
    "blocks, with a margin of a tenth of their side": {**IN_SPACE, "margem": 0.025},
    "blocks, with a margin of half their side": {**IN_SPACE, "margem": 0.125},
}

_R_PACKAGES = """
x <- readRDS(args[1]); attr(x, "trama_py") <- NULL; x <- as.data.frame(x); y <- args[2]
both <- function(rows) list(x[rows, ], x[if (is.logical(rows)) !rows else -rows, ])
calls <- list(
  function() { s <- rsample::initial_split(x, strata = !!y); list(rsample::training(s), rsample::testing(s)) },
  function() both(caret::createDataPartition(x[[y]], p = 0.75, list = FALSE)[, 1]),
  function() both(caTools::sample.split(x[[y]], 0.75))
)
for (call in calls) say(min(replicate(3, system.time(call())[["elapsed"]])) * 1000)
"""


def designs():
    table = standard(ROWS)
    plain = partial(tr.tr_ml_split, table, "y")

    def rows():
        for name, arguments in DESIGNS.items():
            ours, usual = best(partial(plain, **arguments), plain, seconds=1)
            yield name, ours, usual, f"{ours / usual:.2f}"

    def by_scikit_learn():
        train, test = next(StratifiedGroupKFold(4).split(table, table["y"], table["g"]))
        return table.iloc[train], table.iloc[test]

    show("Designs, 1,000,000 x 10", ["Design", "ms", "Standard split, ms", "Times as long"], rows())
    versus(
        "Stratified groups", "StratifiedGroupKFold", [("50,000 groups", partial(plain, **BALANCED), by_scikit_learn)]
    )


def packages():
    table, names = standard(ROWS), ("rsample", "caret", "caTools")

    def in_r(response):
        if not live.engine()[0] or live.missing(names):
            return [np.nan] * len(names)
        with tempfile.TemporaryDirectory() as folder:
            tr.salvar(table, Path(folder, "t.rds"))
            return map(float, live.rscript(_R_PACKAGES, Path(folder, "t.rds"), response))

    def rows():
        for response, kind in (("y", "classes"), ("x0", "a number")):
            for name, theirs in zip(names, in_r(response), strict=True):
                (ours,) = best(partial(tr.tr_ml_split, table, response, pacote=name), seconds=1)
                yield f"{name}, {kind}", ours, theirs, f"{theirs / ours:.2f}x"

    show("`pacote`, 1,000,000 x 10, both sides built", ["Case", "trama_py, ms", "The package, ms", "Speed-up"], rows())

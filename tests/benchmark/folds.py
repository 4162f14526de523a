"""Ten folds of a million rows, against rsample and caret."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import trama_py as tr

from .. import live
from .timing import best, show, standard

_CLOCK = """
d <- readRDS(args[1]); loadNamespace("rsample") -> ignored; loadNamespace("caret") -> ignored
best <- function(call) say(1000 * min(replicate(2, system.time(call())[["elapsed"]])))
"""
# R is asked for the training positions alone; `folds` gives the validation's too.
CASES = {
    "`vfold_cv`, classes": ("y", {"pacote": "rsample"}, "rsample::vfold_cv(d, 10, strata = y)"),
    "`vfold_cv`, a number": ("x0", {"pacote": "rsample"}, "rsample::vfold_cv(d, 10, strata = x0)"),
    "`vfold_cv`, no strata": ("x0", {"pacote": "rsample", "estratificar": False}, "rsample::vfold_cv(d, 10)"),
    "`bootstraps`": (
        "x0",
        {"pacote": "rsample", "estratificar": False, "bootstrap": True},
        "rsample::bootstraps(d, 10)",
    ),
    "`createFolds`, classes": ("y", {"pacote": "caret"}, "caret::createFolds(d$y, 10, returnTrain = TRUE)"),
    "`createFolds`, a number": ("x0", {"pacote": "caret"}, "caret::createFolds(d$x0, 10, returnTrain = TRUE)"),
    "`createResample`": ("y", {"pacote": "caret", "bootstrap": True}, "caret::createResample(d$y, 10)"),
}


def in_r(table):
    if not live.engine()[0] or live.missing(("rsample", "caret")):
        return [np.nan] * len(CASES)
    with tempfile.TemporaryDirectory() as folder:
        tr.salvar(table, Path(folder, "t.rds"))
        code = "\n".join(f"best(function() {call})" for _, _, call in CASES.values())
        return list(map(float, live.rscript(_CLOCK + code, Path(folder, "t.rds"))))


def folds():
    table = standard(1_000_000)

    def rows():
        for (name, (response, args, _)), theirs in zip(CASES.items(), in_r(table[["x0", "y"]]), strict=True):
            (ours,) = best(partial(tr.folds, table, response, 10, **args), seconds=0)
            yield name, ours, theirs, f"{theirs / ours:.2f}x"

    show("Ten resamples of a million rows", ["Case", "trama_py, ms", "R, ms", "Speed-up"], rows())

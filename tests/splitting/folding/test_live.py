"""`folds(pacote=...)` against the installed rsample and caret, on generated tables."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ...live import require, rscript

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")

IN_R = """
suppressMessages({library(rsample); library(caret)}); icuSetCollate(locale = "en_US")
ids <- function(resamples) lapply(resamples$splits, function(split) split$in_id)
trained <- function(d, ...) {
  nothing <- list(type = c("Regression", "Classification"), library = NULL, prob = NULL,
    parameters = data.frame(parameter = "p", class = "numeric", label = "p"), grid = function(...) data.frame(p = 1),
    fit = function(x, y, ...) list(y = y[[1]]),
    predict = function(modelFit, newdata, ...) rep(modelFit$y, nrow(newdata)))
  metric <- function(...) c(M = 1)
  control <- trainControl(..., summaryFunction = metric)
  train(d["g"], d$y, method = nothing, metric = "M", trControl = control)$control$index
}
show <- function(fitted) say(paste(vapply(fitted, paste, "", collapse = " "), collapse = ";"))
"""
CALLS = {
    "ids(vfold_cv(d, k, 2, strata = y))": {"pacote": "rsample", "repeticoes": 2},
    "ids(vfold_cv(d, k))": {"pacote": "rsample", "estratificar": False},
    "ids(group_vfold_cv(d, g, k, 2))": {"pacote": "rsample", "repeticoes": 2, "estrategia": "grupo", "grupo": "g"},
    "ids(bootstraps(d, k, strata = y))": {"pacote": "rsample", "bootstrap": True},
    "ids(bootstraps(d, k))": {"pacote": "rsample", "bootstrap": True, "estratificar": False},
    "createFolds(d$y, k, returnTrain = TRUE)": {"pacote": "caret"},
    "createMultiFolds(d$y, k, 2)": {"pacote": "caret", "repeticoes": 2},
    "createResample(d$y, k)": {"pacote": "caret", "bootstrap": True},
    "trained(d, 'repeatedcv', k, 2)": {"pacote": "caret::train", "repeticoes": 2},
    "trained(d, 'boot', k)": {"pacote": "caret::train", "bootstrap": True},
}
RESPONSES = [
    lambda rng, n: rng.choice(["vivo", "óbito", "Alta", "raro"], n, p=[0.5, 0.3, 0.15, 0.05]),
    lambda rng, n: pd.Categorical(rng.choice(["b", "a", "10", "9"], n), ["b", "9", "a", "10"]),
    lambda rng, n: rng.normal(0, 10.0 ** rng.integers(-6, 7), n),
    lambda rng, n: rng.lognormal(2, 2, n).round(),
    lambda rng, n: 9.9999 + rng.random(n) * 10.0 ** -rng.integers(2, 13),
    lambda rng, n: rng.integers(0, rng.integers(2, 8), n) * 1.0,
]


def generated_tables(seed, count):
    rng = np.random.default_rng(seed)
    for number in range(count):
        rows = int(rng.choice([rng.integers(15, 60), rng.integers(60, 400), 2500], p=[0.45, 0.45, 0.1]))
        y = RESPONSES[number % len(RESPONSES)](rng, rows)
        yield pd.DataFrame({"y": y, "g": rng.permutation(rows) % 12}), int(rng.integers(2, 11))


def disagreements(cases, folder):
    """Each case is a table, a number of folds and R's call. Positions are compared in their order."""
    code, ours = [IN_R], []
    for seed, (table, k, call) in enumerate(cases):
        path, kind = folder / f"{id(table)}.rds", "Rounding" if seed % 7 == 0 else "Rejection"
        if not path.exists():
            tr.salvar(table, path)
        code.append(f"d <- readRDS('{path.as_posix()}'); k <- {k}; set.seed({seed}, sample.kind = '{kind}')")
        code.append(f"show({call})")
        r = tr.set_seed(seed, kind)
        folds = tr.folds(table, "y", k, seed=r, **CALLS[call])
        ours.append(";".join(" ".join(map(str, training + 1)) for training, _ in folds))
        if "trained" not in call:  # Both streams must then stand at the same place.
            code.append("say(sample(1e6, 1))")
            ours.append(str(r.sample(10**6, 1)[0] + 1))
        else:
            code.append("say(0)")
            ours.append("0")
    answers = zip(rscript("\n".join(code)), ours, strict=True)
    return [(line // 2, *cases[line // 2][1:]) for line, (theirs, own) in enumerate(answers) if theirs != own]


def test_generated_tables_get_the_packages_resamples(tmp_path):
    require("rsample", "caret")
    cases = [(table, k, call) for table, k in generated_tables(seed=0, count=12) for call in CALLS]
    gaps = [table.assign(y=table["y"].mask(table["g"] == 0)) for table, _ in generated_tables(seed=1, count=3)]
    cases += [(table, 3, call) for table in gaps for call in CALLS if "strata" in call]
    one_each = pd.DataFrame({"y": np.arange(8.0), "g": 1})
    cases += [(one_each, 8, call) for call in CALLS if "Folds" in call]
    assert not (found := disagreements(cases, tmp_path)), "\n".join(map(str, found))

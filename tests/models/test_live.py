"""Our CART against R's own rpart, the engine of trama.ml's default model."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ..live import rscript


@pytest.mark.live("rpart")
def test_the_complexity_table_is_rparts(tmp_path):
    rng = np.random.default_rng(0)
    paths, ours = [tmp_path / f"{number}.rds" for number in range(20)], []
    for number, path in enumerate(paths):
        data = pd.DataFrame(rng.normal(size=(rng.integers(40, 600), 3)).round(number % 3 + 1), columns=list("abc"))
        signal = data["a"] * data["b"] + data["c"] + rng.normal(size=len(data))
        data["y"] = signal if number % 2 else pd.cut(signal, [-99, -0.5, 0.7, 99], labels=list("xyz"))
        tr.salvar(data, path)
        ours.append(tr.tr_ml_cart(data, "y", max_depth=5, min_n=8, cp=0.002).ajuste.cptable)
    printed = rscript(
        "control <- rpart::rpart.control(maxdepth = 5, minbucket = 8, minsplit = 16, cp = 0.002, xval = 10)\n"
        "for (path in args) { set.seed(42); fit <- rpart::rpart(y ~ ., readRDS(path), control = control)\n"
        "  say(paste(sprintf('%.15g', t(fit$cptable)), collapse = ' ')) }",
        *paths,
    )
    for table, line in zip(ours, printed, strict=True):
        np.testing.assert_allclose(table.to_numpy().ravel(), np.array(line.split(), float), atol=1e-9)

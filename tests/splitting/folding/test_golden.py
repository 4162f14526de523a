"""`folds(pacote=...)` against recordings of rsample and caret."""

import hashlib

import numpy as np
import pytest

import trama_py as tr

from ...recordings import frame, load

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


@pytest.mark.parametrize("case", load("resamples")["cases"], ids=lambda c: f"{c['args']['pacote']}-{c['table']}")
def test_recorded_resamples(case):
    table, expect = frame(load("peers")["tables"][case["table"]]), case["expect"]
    r = tr.set_seed(case["seed"], case["sample_kind"])
    if "split" in case:
        table = tr.tr_ml_split(table, "y", seed=r, **case["split"]).treino
        assert (table.index + 1).tolist() == expect["train_rows"]
    folds, rows = tr.folds(table, "y", seed=r, **case["args"]), table.index.to_numpy() + 1
    assert len(folds) == expect["resamples"]
    assert sorted(rows[folds[0][1]]) == np.ravel(expect["first_validation"]).tolist()
    fitted = ";".join(",".join(map(str, sorted(rows[training]))) for training, _ in folds)
    assert hashlib.sha256(fitted.encode()).hexdigest()[:16] == expect["digest"]

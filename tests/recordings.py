"""R's recorded answers in `golden/`, as Python values. Nothing here, or in any test, writes to that folder."""

import hashlib
import json
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

ROOT = Path(__file__).parent.parent
GOLDEN = ROOT / "golden"
TABLES = sorted(path.stem for path in (GOLDEN / "split").glob("*.json"))


@cache
def load(name):
    return json.loads((GOLDEN / f"{name}.json").read_text(encoding="utf-8"))


def column(recorded):
    kind, values = recorded["type"], recorded["values"]
    if kind == "factor":
        return pd.Categorical(values, categories=recorded["levels"])
    if kind == "character":
        return pd.Series(values, dtype=object)
    if kind in ("integer", "logical"):
        return pd.array(values, dtype="Int64" if kind == "integer" else "boolean")
    numbers = np.array([np.nan if value is None else float(value) for value in values])
    if kind == "double":
        return numbers
    microseconds = [None if np.isnan(v) else round(v * (86400e6 if kind == "Date" else 1e6)) for v in numbers]
    if kind == "difftime":
        return np.array(microseconds, "m8[us]")
    times = pd.Series(np.array(microseconds, "M8[us]"))
    return times if kind == "Date" else times.dt.tz_localize("UTC").dt.tz_convert(recorded["tzone"])


def frame(recorded):
    return pd.DataFrame({entry["name"]: column(entry) for entry in recorded["columns"]})


def table(name):
    return frame(load(f"split/{name}"))


def split_calls():
    return [
        pytest.param(name, call, id=f"{name}-{number}")
        for name in TABLES
        for number, call in enumerate(load(f"split/{name}")["calls"])
    ]


def large_table(n, k):
    i = np.arange(1, n + 1)
    return pd.DataFrame(
        {
            "i": i * 1.0,
            "x": i / 7,
            "t": i * 7919 % 1009 * 1.0,
            "g": [f"g{v}" for v in i * 31 % 70001],
            "y": [f"c{v}" for v in (i * 13 + i // 5) % k],
        }
    )


def digest(items):
    return hashlib.sha256(",".join(map(str, items)).encode()).hexdigest()


@contextmanager
def raises(classe, match=None):
    """A TramaError of R's class; of any class where R's has none."""
    with pytest.raises(tr.TramaError, match=match) as caught:
        yield caught
    assert classe in ("unclassed", caught.value.classe)
    assert caught.value.classe in str(caught.value)

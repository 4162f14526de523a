"""A split in time is told of no subjects, yet a panel has them: the same firms or patients, instant after instant."""

import numpy as np
import pandas as pd

from ..table.frames import Columns
from .predictors import is_named_as_identifier

_SAMPLED_ROWS = 20_000  # Enough to meet some subject twice, in a panel of millions of rows.
_FEWEST_MEETINGS = 10


def panel_subjects(columns: Columns, instants: np.ndarray) -> dict[str, np.ndarray]:
    """The column that tells the subjects, if any does, with each row's subject numbered from 0."""
    moments = pd.factorize(instants)[0]
    sampled = np.random.default_rng(0).choice(len(moments), min(len(moments), _SAMPLED_ROWS), replace=False)
    found = {}
    for name, column in columns.items():
        if column.kind == "other" or pd.Index(column.take(sampled).values).is_unique:
            continue
        subjects, distinct = pd.factorize(column.values, use_na_sentinel=False)
        recurs = len(distinct) > 1 and len(subjects) >= 1.5 * len(distinct)
        if recurs and (is_named_as_identifier(name) or _has_one_row_an_instant(subjects, moments)):
            found[name] = subjects
    if not found:
        return {}
    # A subject's own measure, such as its height, passes too. A name settles it, or else the finer column.
    best = max(found, key=lambda name: (is_named_as_identifier(name), found[name].max()))
    return {best: found[best]}


def _has_one_row_an_instant(subjects: np.ndarray, moments: np.ndarray) -> bool:
    """Whether two rows hardly ever share both a value and an instant, where by chance many would."""
    rows = len(subjects)
    by_chance = _pairs(subjects) * _pairs(moments) / (rows * (rows - 1) / 2)
    if by_chance < _FEWEST_MEETINGS:
        return False
    both = pd.factorize(subjects * (moments.max() + 1) + moments)[0]
    return _pairs(both) <= 0.05 * by_chance


def _pairs(codes: np.ndarray) -> float:
    """How many pairs of rows share a code."""
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)

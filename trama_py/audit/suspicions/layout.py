"""Whether a column is laid out in the table as ids are. The response plays no part."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .sample import Variable

_MOST_COLUMNS = 100


def signs_of_ids(variable: Variable, columns: Iterable[Variable]) -> int:
    others = [other for other in columns if other is not variable and other.count > 1][:_MOST_COLUMNS]
    counts_off = _counts_off(variable)
    signs = [
        variable.in_runs,
        counts_off,
        counts_off and variable.count >= 8,  # Beyond the usual scales of 1 to 5 or 7.
        _is_numbered(variable),
        any(_are_crossed(variable.codes, other.codes, len(others)) for other in others),
        any(_describes(other, variable) for other in others),
    ]
    return signs.count(True)


def _counts_off(variable: Variable) -> bool:
    """Whether the first individual's rows come under 1, then the second's under 2, and so on."""
    if not variable.in_runs or not variable.is_whole:
        return False
    return bool(variable.values[0] == 1 and variable.values[-1] < 1.2 * variable.count)


def _equal_pairs(codes: np.ndarray) -> float:
    sizes = np.bincount(pd.factorize(codes)[0])
    return float(sizes @ (sizes - 1)) / 2


def _are_crossed(one: np.ndarray, other: np.ndarray, tries: int) -> bool:
    """Whether two columns hardly ever repeat a combination, as individual and visit do, though chance would."""
    by_chance = _equal_pairs(one) * _equal_pairs(other) / (len(one) * (len(one) - 1) / 2)
    return by_chance >= 4 + np.log(tries) and _equal_pairs(one * (len(one) + 1) + other) <= by_chance / 10


def _describes(trait: Variable, variable: Variable) -> bool:
    """Whether `trait` is fixed within each level, as a patient's sex is, without being computed from it."""
    if trait.sizes.max() > 0.9 * trait.sizes.sum():
        return False
    codes, traits = variable.codes[variable.present], trait.codes[variable.present]
    of_level = np.empty(variable.count, np.intp)
    of_level[codes] = traits
    if (of_level[codes] != traits).any():
        return False
    steps = np.diff(of_level)
    if variable.numbers is None or trait.numbers is None:
        return trait.count < variable.count
    return bool((steps > 0).any() and (steps < 0).any())


def _is_numbered(variable: Variable) -> bool:
    """Whether the levels are a stem and a number ("P01"), or whole numbers with about as many rows each."""
    if variable.numbers is not None:
        return bool(variable.sizes.var() < 0.6 * variable.sizes.mean() and variable.sizes.mean() >= 1.5)
    texts = variable.column.take(np.flatnonzero(variable.present)[:200]).text()
    return bool(pc.all(pc.match_substring_regex(texts, r"^\D*\d+$")).as_py())

"""caTools' `sample.split(y, p)`."""

import numpy as np
import pandas as pd

from ....mark.facts import Recipe
from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import NUMERIC
from ...r_code import r_call, r_column, seeded
from ...r_rules import rows_by_class
from .base import Package, stratum_name


class CaTools(Package):
    def undrawn(self, column: Column, share: float, stream: Stream) -> np.ndarray:
        rows = len(column)
        strata = _strata(column)
        if strata is None:
            return ~_smallest(stream.uniforms(rows), np.array([rows]), np.array([max(1, int(rows * share + 2**-23))]))
        sizes = np.bincount(strata)
        counts = np.maximum(1, np.round(sizes * share)).astype(np.intp)
        left = np.empty(rows, bool)
        left[rows_by_class(strata, len(sizes))] = ~_smallest(stream.uniforms(rows), sizes, counts)
        return left

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        call = r_call("caTools::sample.split", r_column(stratum_name(recipe)), SplitRatio=recipe.proporcao)
        return seeded(recipe, "no_treino", call)


def _strata(column: Column) -> np.ndarray | None:
    """The distinct values by first appearance; None if there is one, or if they are more than half the rows."""
    if column.kind in NUMERIC:
        ranked = np.sort(values := column.exact())  # Much faster than numbering a million distinct values.
        count = int(np.count_nonzero(ranked[1:] != ranked[:-1])) + 1
        return pd.factorize(values)[0] if 1 < count <= len(column) / 2 else None
    codes, count = column.groups()
    return codes if 1 < count <= len(column) / 2 else None


def _smallest(uniforms: np.ndarray, sizes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """In each stratum, laid end to end, its count of smallest numbers. Of equal ones, the first."""
    numbers = np.repeat(np.arange(len(sizes)) << 32, sizes) | (uniforms * 2**32).astype(np.int64)
    ranked, ends = np.sort(numbers), np.cumsum(sizes) - sizes + counts
    limits = ranked[ends - 1]
    chosen = numbers <= np.repeat(limits, sizes)
    too_many = np.searchsorted(ranked, limits, "right") - ends
    for stratum in np.flatnonzero(too_many):
        chosen[np.flatnonzero(numbers == limits[stratum])[-too_many[stratum] :]] = False
    return chosen

"""caret's `createDataPartition(y, p = p)`."""

import numpy as np

from ....mark.facts import Recipe
from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import NUMERIC
from ....table.levels import as_classes
from ...r_code import r_call, r_column, seeded
from ...r_rules import undrawn_by_class
from .base import Package, in_text_order, quantile_bins, stratum_name


class Caret(Package):
    def undrawn(self, column: Column, share: float, stream: Stream) -> np.ndarray:
        strata = _strata(column)
        sizes = np.bincount(strata)
        counts = np.where(sizes > 1, np.ceil(sizes * share), 0).astype(np.intp)
        left = undrawn_by_class(strata, sizes, counts, stream)
        return left & (sizes > 1)[strata] if 1 in sizes else left  # A lone row trains, with no draw.

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        call = r_call("caret::createDataPartition", r_column(stratum_name(recipe)), p=recipe.proporcao, list=False)
        return seeded(recipe, "no_treino", call)


def _strata(column: Column) -> np.ndarray:
    if column.kind in NUMERIC:
        return quantile_bins(column, min(5, len(column)) - 1)
    if column.kind == "factor":
        codes, levels = as_classes(column)
        if np.bincount(codes, minlength=len(levels)).all():
            return codes
    return in_text_order(column)

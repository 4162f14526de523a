"""rsample's `initial_split`, `initial_validation_split` and `group_initial_split`."""

import numpy as np
import pandas as pd

from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import NUMERIC
from ...prepared import Draw
from ...r_rules import undrawn_by_class
from ...strata import Response
from ..base import shares_of
from ..by_group import ByGroup
from .base import Package, in_text_order, quantile_bins, with_both_sides

_POOL = 0.1  # A rarer class is no stratum.
_FEW_VALUES = 5


class Rsample(Package):
    takes = ("estratos", "validacao")
    always_stratifies = False

    def _draw_by(self, column: Column, share: float, stream: Stream, pool: float = _POOL) -> Draw:
        strata = rsample_strata(column, stream, pool) if self.recipe.estratificar else np.zeros(len(column), np.int8)
        sizes = np.bincount(strata)
        return Draw.of(undrawn_by_class(strata, sizes, np.floor(sizes * share).astype(np.intp), stream))

    def draws(self, response: Response, seed: int) -> list[Draw]:
        """Training is drawn first, and the validation side from the rest, on one stream."""
        if not self.recipe.validacao:
            return super().draws(response, seed)
        shares_of(self.recipe)  # It refuses shares that leave no test.
        share, stream = self.recipe.proporcao or 0, Stream(seed)
        first = self.draw(response, share, stream)
        rest = self._strata_column(response).take(first.test)
        second = self._draw_by(rest, self.recipe.validacao / (1 - share), stream, _POOL / (1 - share))
        second = with_both_sides(second, self.recipe).among(first.test)
        validation, test = second.train, second.test
        return [Draw(np.delete(np.arange(len(response)), test), test), Draw(first.train, validation)]


class RsampleGroups(ByGroup):
    takes = ()

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        return with_both_sides(super().draw(response, share, stream), self.recipe)

    def _test_groups(self, response: Response, share: float, stream: Stream) -> np.ndarray:
        """Training takes the shuffled groups up to where their share of the rows is nearest to `share`."""
        groups, count = self.groups
        shuffled = stream.sample(count, count)
        running_share = np.cumsum(np.bincount(groups)[shuffled]) / len(groups)
        first_over = int(np.argmax(running_share > share))
        distance = np.abs(running_share - share)
        is_nearer_without = first_over > 0 and distance[first_over - 1] < distance[first_over]
        taken = first_over if is_nearer_without else first_over + 1
        in_test = np.ones(count, bool)
        in_test[shuffled[:taken]] = False
        return in_test


def rsample_strata(column: Column, stream: Stream, pool: float = _POOL) -> np.ndarray:
    """Each row's stratum, numbered in the order in which they are drawn. Rows of a rare class join one at random."""
    if column.kind in NUMERIC and _has_many_values(column):
        return quantile_bins(column, max(1, min(4, len(column) // 20)))
    classes = in_text_order(column)
    is_common = np.bincount(classes) / len(classes) >= pool
    if not is_common.any():
        return np.zeros(len(classes), np.int8)
    if is_common.all():
        return classes
    strata = (np.cumsum(is_common) - 1)[classes]
    is_rare = ~is_common[classes]
    strata[is_rare] = stream.indices(int(is_common.sum()), int(is_rare.sum()))
    return strata


def _has_many_values(column: Column) -> bool:
    """The first rows settle most columns."""
    return any(len(pd.unique(part.numbers())) > _FEW_VALUES for part in (column.take(slice(256)), column))

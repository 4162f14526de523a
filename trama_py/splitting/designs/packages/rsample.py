"""rsample's `initial_split`, `initial_validation_split` and `group_initial_split`."""

import math

import numpy as np
import pandas as pd

from ....rows.set_seed import stream_of
from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import NUMERIC
from ...prepared import Draw
from ...r_rules import rows_by_class, undrawn_by_class
from ...strata import Response
from ..base import Seed, shares_of
from ..by_group import ByGroup
from .base import Package, in_text_order, quantile_bins, with_both_sides

_POOL = 0.1  # A rarer class is no stratum.
_FEW_VALUES = 5


class Rsample(Package):
    takes = ("estratos", "validacao")
    always_stratifies = False

    def _draw_by(self, column: Column, share: float, stream: Stream, pool: float = _POOL) -> Draw:
        if not self.recipe.estratificar:
            training = stream.sample(len(column), math.floor(len(column) * share))  # R has them as they were drawn.
            return Draw(training, np.delete(np.arange(len(column)), training))
        strata = rsample_strata(column, stream, pool)
        sizes = np.bincount(strata)
        is_test = undrawn_by_class(strata, sizes, np.floor(sizes * share).astype(np.intp), stream)
        draw = Draw.of(is_test, stratified=int(np.count_nonzero(sizes)) > 1)
        return draw._replace(train=draw.train[rows_by_class(strata[draw.train], len(sizes))])  # Stratum by stratum.

    def draws(self, response: Response, seed: Seed) -> list[Draw]:
        """With a validation side, training is drawn first, and then that side from the rest, on one stream."""
        if not self.recipe.validacao:
            return super().draws(response, seed)
        shares_of(self.recipe)  # It refuses shares that leave no test.
        share, stream = self.recipe.proporcao or 0, stream_of(seed)
        first = self.draw(response, share, stream)
        rest = self._strata_column(response).take(first.test)
        second = self._draw_by(rest, self.recipe.validacao / (1 - share), stream, _POOL / (1 - share))
        second = with_both_sides(second, self.recipe).among(first.test)
        training, validation, test = np.sort(first.train), np.sort(second.train), second.test  # All in table order.
        return [Draw(np.delete(np.arange(len(response)), test), test, first.stratified), Draw(training, validation)]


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
        stream.index(1)  # rsample ends with this draw, which moves the stream on.
        return in_test


def rsample_strata(column: Column, stream: Stream, pool: float = _POOL) -> np.ndarray:
    """Each row's stratum, numbered in the order in which they are drawn. A gap or a rare class joins one at random."""
    present = ~column.missing()
    known = column if present.all() else column.take(present)
    one_stratum = np.zeros(len(column), np.int8)
    if column.kind in NUMERIC and _has_many_values(known):
        bins = min(4, len(column) // 20)
        strata = np.full(len(column), -1, np.int8)
        strata[present] = quantile_bins(known, max(1, bins))  # It refuses dates, however few the rows.
        if bins < 2:
            return one_stratum
    else:
        strata = _common_classes(in_text_order(column), pool)
    count, is_loose = int(strata.max()) + 1, strata < 0
    if count == 0:
        return one_stratum
    strata[is_loose] = stream.indices(count, int(is_loose.sum()))
    return strata


def _common_classes(classes: np.ndarray, pool: float) -> np.ndarray:
    """The common classes, numbered again; -1 for the others and for a gap."""
    is_common = np.bincount(classes + 1)[1:] / len(classes) >= pool
    renumbered = np.where(is_common, np.cumsum(is_common) - 1, -1)
    return np.append(renumbered, -1)[classes]


def _has_many_values(column: Column) -> bool:
    """The first rows settle most columns."""
    return any(len(pd.unique(part.numbers())) > _FEW_VALUES for part in (column.take(slice(256)), column))

"""Whether two tables' rows are in one order, told by how their columns rise and fall from row to row.

That survives scaling, renaming and `to_numpy()`.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from xxhash import xxh3_64_intdigest

from ...rows.hashes import cell_hashes, mix
from ...table.column import Column
from ...table.kinds import NUMERIC

BEYOND_DOUBT = 1.0
_FEWEST_TURNS = 3  # With fewer rises or falls, a column looks the same in many orders.
_GLANCE, VARIED = 100, 20  # A column is varied if its first 100 rows have 20 values.


class Outline(NamedTuple):
    """Two digests of a column, from which no value can be recovered."""

    steps: int  # Of where it rises and where it falls.
    values: int  # Of its values, in whatever order.
    is_irregular: bool  # Another order of the rows would hardly give these steps.
    has_ties: bool  # Between neighbours.
    is_varied: bool  # Another column would hardly have these values.

    @classmethod
    def of(cls, column: Column) -> "Outline":
        cells = cell_hashes(column)
        heights = column.numbers() if column.kind in NUMERIC else cells
        rises, falls = heights[1:] > heights[:-1], heights[1:] < heights[:-1]
        steps = xxh3_64_intdigest(np.packbits([rises, falls]).data)
        values = int(mix(np.ones(len(cells), np.uint64), cells).sum())
        rise_count, fall_count = int(np.count_nonzero(rises)), int(np.count_nonzero(falls))
        return cls(
            steps,
            values,
            is_irregular=min(rise_count, fall_count) >= _FEWEST_TURNS,
            has_ties=rise_count + fall_count < len(rises),
            is_varied=variety(column) >= VARIED,
        )


def variety(column: Column) -> int:
    """The distinct values among the first rows."""
    return len(pd.unique(cell_hashes(column.take(slice(_GLANCE)))))


def outlines_of(columns: Iterable[Column], y: Column | None) -> list[Outline]:
    outlines = [Outline.of(column) for column in columns]
    if y is None:
        return outlines
    if variety(y) >= VARIED:
        return [*outlines, Outline.of(y)]
    # Classes are known by their first appearance and their sizes, which no recoding changes.
    classes = pd.factorize(cell_hashes(y))[0]
    sizes = xxh3_64_intdigest(np.sort(np.bincount(classes)).data)
    return [*outlines, Outline.of(Column(classes))._replace(values=sizes, is_varied=True)]


class _Evidence(NamedTuple):
    """X's columns, by what each shares with a column of ours."""

    unchanged: list[Outline]  # Its steps and its values.
    following: list[Outline]  # Its steps, which chance would not give.
    moved: list[Outline]  # Its values, in another order.

    @classmethod
    def of(cls, given: list[Outline], own: list[Outline]) -> "_Evidence":
        own_pairs = {(outline.steps, outline.values) for outline in own}
        own_steps, own_values = zip(*own_pairs, strict=True)
        evidence = cls([], [], [])
        for outline in given:
            if (outline.steps, outline.values) in own_pairs:
                evidence.unchanged.append(outline)
            elif outline.is_varied and outline.values in own_values:
                evidence.moved.append(outline)
            if outline.is_irregular and outline.steps in own_steps:
                evidence.following.append(outline)
        return evidence

    def one_moved_alone(self, given: list[Outline]) -> bool:
        """As in a permutation test: one column was shuffled, and half of them or more stayed in place."""
        in_place = [outline for outline in given if outline in self.following + self.unchanged]
        return len(self.moved) == 1 and len(in_place) >= len(given) / 2


def support_for(given: list[Outline], own: list[Outline], is_presumed: bool) -> float:
    """How well X's columns bear out that its rows are in the order of ours: from 0, not at all, to 1, beyond doubt."""
    evidence = _Evidence.of(given, own)
    if len(given) > 1 and evidence.unchanged == given:
        return BEYOND_DOUBT
    order_is_proven = _pins_each_row(evidence.following)
    if evidence.moved:
        is_possible = evidence.one_moved_alone(given) and (is_presumed or order_is_proven)
    elif order_is_proven:
        return BEYOND_DOUBT
    else:
        is_possible = is_presumed or bool(evidence.following) or _pins_each_row(evidence.unchanged)
    if not is_possible:
        return 0
    return (len(evidence.following) + 1) / (len(given) + 2)  # The share that follows, kept above 0 and below 1.


def _pins_each_row(outlines: list[Outline]) -> bool:
    """Neighbours that are equal could have changed places unseen."""
    return any(not outline.has_ties for outline in outlines)

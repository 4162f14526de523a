"""The best cuts by predictors of many values, whose rows are sorted once and then kept in order in each node.

An *item* is a row in one of the trees: tree x rows + row.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ....parallel import run_all
from ..runs import Runs
from ..tree import TIE
from .impurity import Gini, SquaredError
from .nodes import Cuts, OpenNodes

# Predictors are worked on in blocks of about this many items.
_BLOCK_ITEMS = 400_000
# Trees of more rows are grown one at a time, to bound the memory. Their blocks take the threads instead.
LARGE_TREE = 200_000
_BELOW, _ABOVE, _DROPPED = range(3)


@dataclass(frozen=True, eq=False)
class Sorted:
    predictors: np.ndarray
    order: np.ndarray  # The rows, in each predictor's order.
    rises: np.ndarray  # Beside `order`: whether the value is above the one before. The first one is.

    @classmethod
    def of(cls, x: np.ndarray, predictors: np.ndarray) -> Self:
        order = np.empty((len(predictors), x.shape[1]), np.min_scalar_type(x.shape[1]))
        rises = np.ones(order.shape, bool)
        for place, predictor in enumerate(predictors):
            order[place] = rows = x[predictor].argsort()
            values = x[predictor].take(rows)
            rises[place, 1:] = values[1:] != values[:-1]
        return cls(predictors, order, rises)


class Ordered:
    def __init__(self, x: np.ndarray, table: Sorted, trees: int, classes: int) -> None:
        self._rows = x.shape[1]
        self._item_count = trees * self._rows
        self._scorer = Gini if classes > 2 else SquaredError
        step = max(1, _BLOCK_ITEMS // self._item_count)
        parts = [slice(start, start + step) for start in range(0, len(table.predictors), step)]
        self._cells = table.order.size if self._rows > LARGE_TREE else 0
        self._blocks = run_all([partial(_Block, x, table, part, trees) for part in parts], self._cells)

    def cuts(self, nodes: OpenNodes) -> list[Cuts]:
        """The best of each block. It must be asked for each depth in turn."""
        if not self._blocks:
            return []
        items = nodes.runs.each_row(nodes.owner * self._rows)
        items += nodes.rows
        below = int(nodes.runs.sizes[: nodes.below_count].sum())
        side = np.full(self._item_count, _DROPPED, np.int8)
        side[items[:below]] = _BELOW
        side[items[below:]] = _ABOVE
        scorer = self._scorer(nodes, items, self._item_count)
        del items

        def search(block: _Block) -> Cuts:
            block.regroup(side, below, len(nodes.rows))
            return block.cuts(scorer, nodes.runs)

        return run_all([partial(search, block) for block in self._blocks], self._cells)


class _Block:
    """For a few predictors: the items of the open nodes, node after node, each node's in the predictor's order."""

    def __init__(self, x: np.ndarray, table: Sorted, part: slice, trees: int) -> None:
        self._x = x
        self._predictors = table.predictors[part]
        self._items = np.add(table.order[part, None], x.shape[1] * np.arange(trees)[:, None])
        self._items = self._items.reshape(len(self._predictors), -1)
        self._ranks = None  # Beside the items: equal where the values are. None if none are.
        if not table.rises[part].all():
            ranks = table.rises[part].cumsum(axis=1, dtype=table.order.dtype)
            self._ranks = np.tile(ranks, trees)

    def regroup(self, side: np.ndarray, below: int, width: int) -> None:
        """The `below` items of that side, then the others that are not dropped. That is the order of the children."""
        if below == self._items.shape[1]:
            return
        sides = side.take(self._items)
        places = [np.flatnonzero(sides == own).reshape(len(sides), -1) for own in (_BELOW, _ABOVE)]
        order = np.hstack(places)
        self._items = self._items.take(order)
        if self._ranks is not None:
            self._ranks = self._ranks.take(order)

    def cuts(self, scorer: SquaredError | Gini, nodes: Runs) -> Cuts:
        """Of tied cuts, the first predictor's first."""
        width = self._items.shape[1]
        scores = scorer.scores(self._items)
        if self._ranks is not None:
            parts_values = self._ranks[:, 1:] != self._ranks[:, :-1]
            scores[:, :-1] *= parts_values  # A cut between equal values scores 0.
        gains = scorer.gains(scores.max(axis=0), slice(None))
        best = np.maximum.reduceat(gains, nodes.starts)
        enough = best - TIE * scorer.spread
        enough[enough <= 0] = np.inf
        is_tied = gains >= nodes.each_row(enough)
        is_tied[nodes.starts[np.isinf(enough)]] = True  # A node with no cut gets one that will be ignored.
        places = np.flatnonzero(is_tied)
        ties = Runs(nodes.count_in_each(places))
        firsts = (scorer.gains(scores[:, places], places) >= ties.each_row(enough)).argmax(axis=0)
        chosen = np.minimum.reduceat(firsts * width + places, ties.starts)
        predictors = self._predictors[chosen // width]
        low, high = self._x[predictors, self._items.take([chosen, chosen + 1]) % self._x.shape[1]]
        return Cuts(best / scorer.spread, predictors, low, high)

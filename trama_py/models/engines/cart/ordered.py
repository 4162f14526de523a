"""The best cuts by predictors of many values, whose rows are sorted once and then kept in order in each node.

An *item* is a row in one of the trees: tree x rows + row. Positions are taken with `mode="wrap"`, which is
quicker than checking that they are in range.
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
_BLOCK_ITEMS = 300_000
_BELOW, _ABOVE, _DROPPED = range(3)


@dataclass(frozen=True, eq=False)
class Sorted:
    predictors: np.ndarray
    order: np.ndarray  # For each predictor: the rows, by rising value.
    keys: list[np.ndarray | None]  # For each predictor, numbers that are equal where its values are. None if none are.

    @classmethod
    def of(cls, x: np.ndarray, predictors: np.ndarray) -> Self:
        order = np.empty((len(predictors), x.shape[1]), np.uint32)
        ranks = np.zeros(order.shape, np.uint16)

        def sort(position: int, values: np.ndarray) -> np.ndarray | None:
            order[position] = rows = values.argsort()
            in_order = values.take(rows)
            rises = in_order[1:] != in_order[:-1]
            if rises.all():
                return None
            if np.count_nonzero(rises) > np.iinfo(ranks.dtype).max:
                return values  # Small ranks are quicker to look up, but larger ones are not worth their memory.
            ranks[position, rows[1:]] = rises.cumsum(dtype=ranks.dtype)
            return ranks[position]

        jobs = [partial(sort, position, x[predictor]) for position, predictor in enumerate(predictors)]
        return cls(predictors, order, run_all(jobs, order.size))


class Ordered:
    """The search of one batch of trees. It must be asked for each depth in turn."""

    def __init__(self, x: np.ndarray, table: Sorted, trees: int, classes: int) -> None:
        predictors, self._rows = table.order.shape
        self._item_count = trees * self._rows
        self._scorer = Gini if classes > 2 else SquaredError
        # Every depth writes over this array, since fresh memory for each would cost a fifth of the time.
        # NumPy reads 64-bit positions sooner, but a tree that is alone in its batch may be short of memory.
        items = np.empty((predictors, trees, self._rows), np.uint32 if trees == 1 else np.intp)
        step = max(1, _BLOCK_ITEMS // self._item_count)
        firsts = np.arange(0, self._item_count, self._rows, dtype=items.dtype)
        np.add(table.order[:, None], firsts[:, None], out=items)
        parts = [slice(start, start + step) for start in range(0, predictors, step)]
        self._blocks = [_Block(x, table.predictors[part], items[part], table.keys[part]) for part in parts]

    def cuts(self, nodes: OpenNodes) -> list[Cuts]:
        """The best of each block."""
        if not self._blocks:
            return []
        items = nodes.runs.each_row(nodes.owner * self._rows)
        items += nodes.rows
        below = nodes.runs.sizes[: nodes.below_count].sum()
        side = np.full(self._item_count, _DROPPED, np.int8)
        side[items[:below]] = _BELOW
        side[items[below:]] = _ABOVE
        scorer = self._scorer(nodes, items, self._item_count)
        del items  # At a million rows, each such array is a tenth of the table.
        found = []
        for block in self._blocks:
            if below < self._item_count:  # Only the root of a tree that has every row is in order already.
                block.regroup(side, len(nodes.rows))
            found.append(block.cuts(scorer, nodes.runs))
        return found


class _Block:
    """For a few predictors: the items of the open nodes, node after node, each node's in the predictor's order."""

    def __init__(self, x: np.ndarray, predictors: np.ndarray, items: np.ndarray, keys: list[np.ndarray | None]) -> None:
        self._x = x
        self._predictors = predictors
        self._items = items.reshape(len(predictors), -1)
        self._keys = keys

    def regroup(self, side: np.ndarray, width: int) -> None:
        """The `width` items that are not dropped: those below their cuts, then those above, as the children lie."""
        sides = side.take(self._items, mode="wrap")
        places = (np.flatnonzero(sides == own).reshape(len(sides), -1) for own in (_BELOW, _ABOVE))
        parts = [self._items.take(own, mode="wrap") for own in places]
        self._items = self._items.ravel()[: len(sides) * width].reshape(len(sides), width)
        np.concatenate(parts, axis=1, out=self._items)

    def cuts(self, scorer: SquaredError | Gini, nodes: Runs) -> Cuts:
        """Of tied cuts, the first predictor's first."""
        width = self._items.shape[1]
        scores = scorer.scores(self._items)
        for own_scores, items, keys in zip(scores, self._items, self._keys, strict=True):
            if keys is not None:  # A cut between equal values scores 0.
                own_scores[:-1] *= _parts_values(keys, items)
        highest = scores.max(axis=0) if len(scores) > 1 else scores[0]  # Even of one row, `max` makes a copy.
        gains = scorer.gains(highest, slice(None))
        best = np.maximum.reduceat(gains, nodes.starts)
        enough = best - TIE * scorer.spread
        enough[enough <= 0] = np.inf
        is_tied = gains >= nodes.each_row(enough)
        is_tied[nodes.starts[np.isinf(enough)]] = True  # A node with no cut gets one that will be ignored.
        places = np.flatnonzero(is_tied)
        # At each such place, the first predictor that reaches the gain; and in each node, the least of those.
        ties = Runs(nodes.count_in_each(places))
        firsts = (scorer.gains(scores[:, places], places) >= ties.each_row(enough)).argmax(axis=0)
        chosen = np.minimum.reduceat(firsts * width + places, ties.starts)  # A flat position in the items.
        predictors = self._predictors[chosen // width]
        low, high = self._x[predictors, self._items.take([chosen, chosen + 1]) % self._x.shape[1]]
        return Cuts(best / scorer.spread, predictors, low, high)


def _parts_values(keys: np.ndarray, items: np.ndarray) -> np.ndarray:
    """Whether each item's value differs from the next one's."""
    in_order = keys.take(items, mode="wrap")  # An item wraps round to its row.
    return in_order[1:] != in_order[:-1]

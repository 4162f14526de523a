"""The best cuts by predictors of many values, whose rows are sorted once and then kept in order in each node.

An *item* is a row in one of the trees that grow together: tree x rows + row.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ....parallel import run_all
from ..runs import Runs
from ..tree import TIE
from .impurity import Gini, SquaredError
from .nodes import Cuts, Nodes

# Predictors are worked on in blocks of about this many items, which stay in the processor's cache.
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
            rises = _differs_from_next(values.take(rows))
            if rises.all():
                return None
            if np.count_nonzero(rises) > np.iinfo(ranks.dtype).max:
                return values  # Small ranks are quicker to look up, but larger ones are not worth their memory.
            ranks[position, rows[1:]] = rises.cumsum(dtype=ranks.dtype)
            return ranks[position]

        jobs = [partial(sort, position, x[predictor]) for position, predictor in enumerate(predictors)]
        return cls(predictors, order, run_all(jobs, order.size))


def _differs_from_next(values: np.ndarray) -> np.ndarray:
    return values[1:] != values[:-1]


class Ordered:
    """The search of one batch of trees. It must be asked for each depth in turn."""

    def __init__(self, x: np.ndarray, table: Sorted, trees: int, classes: int, min_n: int) -> None:
        predictors, self._rows = table.order.shape
        self._item_count = trees * self._rows
        self._scorer = partial(Gini if classes > 2 else SquaredError, item_count=self._item_count, min_n=min_n)
        # Every depth writes over this one array; separate ones would cost a fifth more time, in fresh memory.
        # NumPy reads 64-bit positions sooner, but a tree that is alone in its batch may be short of memory.
        items = np.empty((predictors, trees, self._rows), np.uint32 if trees == 1 else np.intp)
        first_items = np.arange(0, self._item_count, self._rows, dtype=items.dtype)
        np.add(table.order[:, None], first_items[:, None], out=items)
        step = max(1, _BLOCK_ITEMS // self._item_count)
        parts = [slice(first, first + step) for first in range(0, predictors, step)]
        self._blocks = [_Block(x, table.predictors[part], items[part], table.keys[part]) for part in parts]

    def cuts(self, nodes: Nodes) -> list[Cuts]:
        """The best of each block."""
        if not self._blocks:
            return []
        items = nodes.runs.each_row(nodes.owner * self._rows)
        items += nodes.rows
        below = nodes.runs.sizes[~nodes.is_above].sum()
        side = np.full(self._item_count, _DROPPED, np.int8)
        side[items[:below]] = _BELOW
        side[items[below:]] = _ABOVE
        scorer = self._scorer(nodes, items)
        del items  # At a million rows, each such array is a tenth of the table.
        found = []
        for block in self._blocks:
            if below < self._item_count:  # Only the root of a tree that has every row is in order already.
                block.regroup(side)
            found.append(block.cuts(scorer, nodes.runs))
        return found


class _Block:
    """For a few predictors: the nodes' items, node after node, each node's in the predictor's order."""

    def __init__(self, x: np.ndarray, predictors: np.ndarray, items: np.ndarray, keys: list[np.ndarray | None]) -> None:
        self._x = x
        self._predictors = predictors
        self._items = items.reshape(len(predictors), -1)
        self._keys = keys

    def regroup(self, side: np.ndarray) -> None:
        """Keep the items below their cuts and then those above, as the children lie."""
        sides = side.take(self._items)
        below = self._items.take(np.flatnonzero(sides == _BELOW)).reshape(len(sides), -1)
        above = self._items.take(np.flatnonzero(sides == _ABOVE)).reshape(len(sides), -1)
        self._items = self._items.ravel()[: below.size + above.size].reshape(len(sides), -1)
        np.concatenate([below, above], axis=1, out=self._items)

    def cuts(self, scorer: SquaredError | Gini, runs: Runs) -> Cuts:
        """Of tied cuts, the first predictor's first."""
        scores = self._scores(scorer)
        highest = scores.max(axis=0) if len(scores) > 1 else scores[0]  # Even of one row, `max` makes a copy.
        gains = scorer.gains(highest, slice(None))
        best = np.maximum.reduceat(gains, runs.starts)

        # The few places at which some predictor ties with the node's best. A node with no cut is given its first.
        has_cut = best > TIE
        enough = np.where(has_cut, best - TIE, np.inf)
        is_tied = gains >= runs.each_row(enough)
        is_tied[runs.starts[~has_cut]] = True
        places = np.flatnonzero(is_tied)
        ties = Runs(runs.count_in_each(places))

        # At each of them, the first predictor that does; and in each node, the first place of the least of those.
        first_tied = (scorer.gains(scores[:, places], places) >= ties.each_row(enough)).argmax(axis=0)
        chosen = ties.first_best(-first_tied)
        predictors = self._predictors[first_tied[chosen]]
        rows = self._items[first_tied[chosen], places[chosen]] % self._x.shape[1]
        return Cuts(best, predictors, self._x[predictors, rows])

    def _scores(self, scorer: SquaredError | Gini) -> np.ndarray:
        scores = scorer.scores(self._items)
        for own_scores, items, keys in zip(scores, self._items, self._keys, strict=True):
            if keys is not None:  # A cut between equal values scores 0.
                own_scores[:-1] *= _differs_from_next(keys.take(items, mode="wrap"))  # An item wraps round to its row.
        return scores

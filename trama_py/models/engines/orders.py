"""Each predictor's rows in order: sorted once, and kept in order as they are dealt to the nodes."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Predictors are worked on in blocks of about this many values, which stay in the processor's cache.
_BLOCK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class Sorted:
    order: np.ndarray  # The rows, in each predictor's order.
    ranks: np.ndarray | None  # Beside `order`: equal where the values are. None if none are.

    @classmethod
    def of(cls, x: np.ndarray) -> "Sorted":
        order = x.argsort(axis=1)
        rises = np.zeros(order.shape, bool)
        for values, rows, rise in zip(x, order, rises, strict=True):
            ranked = values.take(rows)
            rise[1:] = ranked[1:] != ranked[:-1]
        if rises[:, 1:].all():
            return cls(order, None)
        return cls(order, rises.cumsum(axis=1, dtype=np.min_scalar_type(max(map(np.count_nonzero, rises)))))


_SORTED: dict[int, Sorted] = {}


def sorted_once(x: np.ndarray) -> Sorted:
    """Remembered for as long as `x` lives, so the trials of a search sort each fold only once."""
    if id(x) not in _SORTED:
        _SORTED[id(x)] = Sorted.of(x)
        weakref.finalize(x, _SORTED.pop, id(x), None)
    return _SORTED[id(x)]


class Orders:
    """The items of several trees, node after node, and within a node in each predictor's order.

    An item is a row in one of the trees: tree x rows + row.
    """

    def __init__(self, table: Sorted, trees: int) -> None:
        predictors, rows = table.order.shape
        # Two arrays take turns, since fresh memory for each depth would cost a third of the time.
        self._held, self._spare = np.empty((2, predictors * trees * rows), np.int64)
        self.items = self._held.reshape(predictors, -1)
        np.add(table.order[:, None], rows * np.arange(trees)[:, None], out=self._held.reshape(predictors, trees, rows))
        self.ranks = None if table.ranks is None else np.tile(table.ranks, trees)

    def blocks(self) -> list[slice]:
        step = _BLOCK_CELLS // self.items.shape[1] + 1
        return [slice(start, start + step) for start in range(0, len(self.items), step)]

    def spare(self, width: int) -> np.ndarray:
        """Room for `width` numbers a predictor, until the next `regroup`."""
        return self._spare[: len(self.items) * width].reshape(-1, width)

    def regroup(self, side: np.ndarray, counts: Sequence[int]) -> None:
        """The `counts[0]` items whose `side` is 0, then the `counts[1]` whose side is 1. The rest are dropped."""
        items = self.spare(sum(counts))
        ranks = None if self.ranks is None else np.empty(items.shape, self.ranks.dtype)
        for block in self.blocks():
            sides = side.take(self.items[block], mode="clip")
            for number, span in enumerate((slice(counts[0]), slice(counts[0], None))[: 1 + bool(counts[1])]):
                places = np.flatnonzero(sides == number).reshape(len(sides), -1)
                self.items[block].take(places, out=items[block, span], mode="clip")
                if self.ranks is not None and ranks is not None:
                    self.ranks[block].take(places, out=ranks[block, span], mode="clip")
        self.items, self.ranks, self._held, self._spare = items, ranks, self._spare, self._held

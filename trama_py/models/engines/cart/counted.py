"""The best cuts by predictors of few values, whose rows are counted instead of being kept in order."""

import math

import numpy as np

from ..tree import TIE
from .impurity import pairs, unit_gains, whole_residuals
from .nodes import Cuts, Nodes

_MOST_VALUES = 16
# Predictors are counted together, by the combination of their values, up to this many combinations.
_MOST_CELLS = 128


class Pack:
    """Predictors that are counted together. A *cell* is a combination of their values."""

    def __init__(self, x: np.ndarray, values: dict[int, np.ndarray]) -> None:
        """`values` has each predictor's, rising."""
        self._shape = [len(own) for own in values.values()]
        cells = np.zeros(x.shape[1], np.uint16)
        for predictor, own in values.items():
            cells *= len(own)
            for value in own[:-1]:  # This adds each row's rank, ten times sooner than a binary search would find it.
                cells += x[predictor] > value
        self._cell_of_row = cells
        # There is a cut after each value of each predictor, but its last.
        self.predictors = np.repeat(list(values), [count - 1 for count in self._shape])
        self.lows = np.concatenate([own[:-1] for own in values.values()])

    def below_each_cut(self, nodes: Nodes, node_of_row: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """The residuals' sums, and the rows' counts. Each has a row for each cut and a column for each node."""
        node_count = len(nodes.owner)
        places = np.multiply(self._cell_of_row, node_count, dtype=np.intp).take(nodes.rows)
        places += node_of_row
        tables: np.ndarray = np.zeros((2, math.prod(self._shape) * node_count), np.int64)
        np.add.at(tables[0], places, residuals)
        np.add.at(tables[1], places, 1)
        below = []
        for count in self._shape:  # Each predictor in turn is parted from the later ones, and then summed away.
            tables = tables.reshape(2, count, -1, node_count)
            below.append(tables[:, :-1].sum(axis=2).cumsum(axis=1))
            tables = tables.sum(axis=1)
        return np.concatenate(below, axis=1)


def with_few_values(x: np.ndarray) -> dict[int, np.ndarray]:
    """The predictors that are worth counting, each with its values."""
    few = {}
    for predictor, column in enumerate(x):
        if len(np.unique(column[:100])) > _MOST_VALUES:  # The first rows settle it cheaply for a continuous predictor.
            continue
        values = np.unique(column)
        if len(values) <= _MOST_VALUES:
            few[predictor] = values
    return few


def packs_of(x: np.ndarray, values: dict[int, np.ndarray]) -> list[Pack]:
    groups: list[dict[int, np.ndarray]] = []
    for predictor, own in values.items():
        if len(own) == 1:
            continue
        if not groups or len(own) * math.prod(map(len, groups[-1].values())) > _MOST_CELLS:
            groups.append({})
        groups[-1][predictor] = own
    return [Pack(x, group) for group in groups]


def counted_cuts(packs: list[Pack], nodes: Nodes, min_n: int) -> list[Cuts]:
    """The best of each pack, for a number or two classes."""
    if not packs:
        return []
    residuals, units = whole_residuals(nodes), unit_gains(nodes)
    node_of_row = nodes.runs.each_row(np.arange(len(nodes.owner)))
    found = []
    for pack in packs:
        sums, below = pack.below_each_cut(nodes, node_of_row, residuals).astype(float)
        gains = np.square(sums) * (units / pairs(below, nodes.runs.sizes - below, min_n))
        best = gains.max(axis=0)
        first_tied = (gains >= best - TIE).argmax(axis=0)
        found.append(Cuts(best, pack.predictors[first_tied], pack.lows[first_tied]))
    return found

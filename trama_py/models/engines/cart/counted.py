"""The best cuts by predictors of few values, whose rows are counted instead of being kept in order."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..tree import TIE
from .nodes import Cuts, OpenNodes

MOST_VALUES = 16
# Predictors are counted together, by the combination of their values, up to this many combinations.
_MOST_CELLS = 128


@dataclass(frozen=True, eq=False)
class Pack:
    """Predictors that are counted together. A *cell* is a combination of their values."""

    cells: np.ndarray  # Each row's.
    # There is a cut after each value of each predictor.
    predictors: np.ndarray  # Each cut's.
    values: np.ndarray  # The last value below each cut.
    is_below: np.ndarray  # A row for each cell and a column for each cut: 1 if the cell lies below it, and else 0.

    @classmethod
    def of(cls, x: np.ndarray, values: dict[int, np.ndarray]) -> Self:
        """`values` has each predictor's, rising."""
        shape = [len(own) for own in values.values()]
        cells = np.zeros(x.shape[1], np.uint8)
        for predictor, own in values.items():
            cells *= np.uint8(len(own))
            for value in own[:-1]:  # This adds each row's rank, sooner than a binary search would find it.
                cells += x[predictor] > value
        ranks = np.indices(shape).reshape(len(shape), -1)
        is_below = np.hstack([own[:, None] <= np.arange(count) for own, count in zip(ranks, shape, strict=True)])
        return cls(cells, np.repeat(list(values), shape), np.concatenate(list(values.values())), is_below.astype(float))


def packs_of(x: np.ndarray, values: dict[int, np.ndarray]) -> list[Pack]:
    groups: list[dict[int, np.ndarray]] = []
    for predictor, own in values.items():
        if len(own) == 1:
            continue
        if not groups or len(own) * math.prod(map(len, groups[-1].values())) > _MOST_CELLS:
            groups.append({})
        groups[-1][predictor] = own
    return [Pack.of(x, group) for group in groups]


def counted_cuts(packs: list[Pack], nodes: OpenNodes) -> list[Cuts]:
    """The best of each pack, for a number or two classes."""
    if not packs:
        return []
    runs = nodes.runs
    # Whole numbers below 2^53 add up alike in any order, and a power of two keeps a whole response exact.
    scale = np.exp2(np.floor(np.log2(2.0**51 / (np.sqrt(nodes.spread) * np.sqrt(runs.sizes)))))
    whole = np.rint(nodes.targets * runs.each_row(scale))
    sizes = runs.sizes[:, None]
    means = runs.sums(whole)[:, None] / sizes
    to_share_of_spread = sizes / np.square(np.sqrt(nodes.spread) * scale)[:, None]
    whole_and_one = whole + 1j  # One pass then sums, in the real part, and counts, in the imaginary one.
    found = []
    for pack in packs:
        sums, counts = _below_each_cut(pack, nodes, whole_and_one)
        gains = np.square(sums - counts * means) / nodes.pairs(counts, sizes - counts) * to_share_of_spread
        found.append(_best_cuts(pack, gains, counts))
    return found


def _below_each_cut(pack: Pack, nodes: OpenNodes, terms: np.ndarray) -> np.ndarray:
    """The sums of the terms' real parts, and those of the imaginary: a row for each node and a column for each cut."""
    table = np.zeros((len(nodes.spread), len(pack.is_below)), complex)
    places = nodes.runs.each_row(np.arange(0, table.size, table.shape[1]))
    places += pack.cells.take(nodes.rows, mode="wrap")
    np.add.at(table.ravel(), places, terms)
    return np.array([table.real, table.imag]) @ pack.is_below


def _best_cuts(pack: Pack, gains: np.ndarray, counts: np.ndarray) -> Cuts:
    """Of tied cuts, the first."""
    best = gains.max(axis=1)
    chosen = (gains >= best[:, None] - TIE).argmax(axis=1)
    # The node's next value is that of the first later cut with more rows below it.
    is_later = np.arange(len(pack.values)) > chosen[:, None]
    has_more = counts > counts[np.arange(len(chosen)), chosen, None]
    following = (is_later & has_more).argmax(axis=1)
    return Cuts(best, pack.predictors[chosen], pack.values[chosen], pack.values[following])

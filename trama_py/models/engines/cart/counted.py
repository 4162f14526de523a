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
    predictors: np.ndarray  # With `values`, the cuts: one after each value of each predictor.
    values: np.ndarray
    is_below: np.ndarray  # 1 or 0, for each cell and cut.

    @classmethod
    def of(cls, x: np.ndarray, values: dict[int, np.ndarray]) -> Self:
        """`values` has each predictor's, rising."""
        shape = [len(own) for own in values.values()]
        cells = np.zeros(x.shape[1], np.uint8)
        for predictor, own in values.items():
            cells *= np.uint8(len(own))
            for value in own[:-1]:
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
    whole_and_one = whole + 1j  # One pass then both sums and counts.
    sizes = runs.sizes[:, None]
    means = runs.sums(whole)[:, None] / sizes
    units = sizes / np.square(np.sqrt(nodes.spread) * scale)[:, None]
    each = np.arange(len(sizes))
    found = []
    for pack in packs:
        width = len(pack.is_below)
        cells = runs.each_row(each * width)
        cells += pack.cells.take(nodes.rows)
        table = np.zeros((len(each), width), complex)
        np.add.at(table.ravel(), cells, whole_and_one)
        sums, below = np.array([table.real, table.imag]) @ pack.is_below
        gains = np.square(sums - below * means) / nodes.pairs(below, sizes - below) * units
        best = gains.max(axis=1)
        chosen = (gains >= best[:, None] - TIE).argmax(axis=1)
        is_later = np.arange(len(pack.values)) > chosen[:, None]
        following = (is_later & (below > below[each, chosen, None])).argmax(axis=1)
        found.append(Cuts(best, pack.predictors[chosen], pack.values[chosen], pack.values[following]))
    return found

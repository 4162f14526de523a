"""A decision tree as arrays, an element for each node: how rows go down it, and how it reads from the top."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

# Gains closer than this share of the node's spread are tied, so rounding cannot choose between them.
TIE = 1e-12


class Condition(NamedTuple):
    predictor: int
    operator: str
    cut: float


class Visit(NamedTuple):
    node: int
    number: int  # As in R: the root is 1, and the children of k are 2k and 2k + 1.
    path: tuple[Condition, ...]  # From the root down.


@dataclass(frozen=True, eq=False)
class Tree:
    rows: np.ndarray
    value: np.ndarray  # What the node predicts: a number, or a position among the levels.
    predictor: np.ndarray  # -1 at a leaf.
    cut: np.ndarray
    children: np.ndarray  # A row for each node: the child below the cut, then the one above it.
    cut_is_below: bool = False  # Where a value equal to the cut goes.
    rank: np.ndarray | None = None  # Of two children, the lower in this is listed first. By default, the one below.

    def descend(self, x: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A depth at a time: the positions in `rows` that are still on their way, and their nodes.

        `x` is predictors by rows, and each row starts at its element of `nodes`.
        """
        values = x.ravel()
        is_above = np.greater if self.cut_is_below else np.greater_equal
        moving = np.arange(len(rows))
        while len(moving):
            yield moving, nodes
            predictors = self.predictor.take(nodes)
            if predictors.min() < 0:
                at_splits = np.flatnonzero(predictors >= 0)
                moving, rows, nodes, predictors = (own.take(at_splits) for own in (moving, rows, nodes, predictors))
            # The column of `children`: 0 below the cut, and 1 above it.
            sides = is_above(values.take(predictors * x.shape[1] + rows), self.cut.take(nodes))
            nodes = self.children.take(2 * nodes + sides)

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches."""
        rows = np.arange(x.shape[1])
        return self.leaves_from(x, rows, np.zeros_like(rows))

    def leaves_from(self, x: np.ndarray, rows: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """The leaf that each of `rows` reaches from its root."""
        reached = roots.copy()
        for moving, nodes in self.descend(x, rows, roots):
            reached[moving] = nodes
        return reached

    def sums_by_predictor(self, values: np.ndarray, predictors: int) -> np.ndarray:
        """The sum of the splits' `values` for each predictor that they cut."""
        is_split = self.predictor >= 0
        return np.bincount(self.predictor[is_split], values[is_split], predictors)

    def depths(self, root: int = 0) -> Iterator[np.ndarray]:
        """The nodes at each depth, from `root` down."""
        nodes = np.array([root])
        while len(nodes):
            yield nodes
            nodes = self.children[nodes[self.predictor[nodes] >= 0]].ravel()

    def depth_within(self, most: int) -> int:
        """The greatest depth down to which the tree has at most `most` nodes."""
        totals = np.cumsum([len(nodes) for nodes in self.depths()])
        return int(np.count_nonzero(totals[1:] <= most))

    def walk(self, deepest: float = np.inf) -> Iterator[Visit]:
        """Depth first, the left child first."""
        operators = ("<=", ">") if self.cut_is_below else ("<", ">=")
        waiting = [Visit(0, 1, ())]
        while waiting:
            visit = waiting.pop()
            yield visit
            node, number, path = visit
            if self.predictor[node] < 0 or len(path) >= deepest:
                continue
            branches = [
                (child, (*path, Condition(int(self.predictor[node]), operator, float(self.cut[node]))))
                for child, operator in zip(self.children[node].tolist(), operators, strict=True)
            ]
            (left, left_path), (right, right_path) = reversed(branches) if self.swaps(node) else branches
            waiting += [Visit(right, 2 * number + 1, right_path), Visit(left, 2 * number, left_path)]

    def swaps(self, node: int) -> bool:
        """Whether the left child is the one above the cut."""
        below, above = self.children[node]
        return self.rank is not None and bool(self.rank[below] >= self.rank[above])

    def pruned(self, splits: np.ndarray, root: int = 0) -> tuple["Tree", np.ndarray]:
        """One root's tree with only these splits, and the numbers that its nodes had."""
        nodes = np.sort(np.r_[root, self.children[splits].ravel()])
        is_split = np.isin(nodes, splits)
        tree = replace(
            self,
            rows=self.rows[nodes],
            value=self.value[nodes],
            predictor=np.where(is_split, self.predictor[nodes], -1),
            cut=np.where(is_split, self.cut[nodes], np.nan),
            children=np.where(is_split[:, None], nodes.searchsorted(self.children[nodes]), 0),
            rank=None if self.rank is None else self.rank[nodes],
        )
        return tree, nodes

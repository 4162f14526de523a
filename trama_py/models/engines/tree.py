"""A decision tree as arrays, an element for each node: how rows go down it, and how it reads from the top."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np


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
        """The `rows` still on their way and their `nodes`, a depth at a time. `x` is predictors by rows."""
        values, above = x.ravel(), np.greater if self.cut_is_below else np.greater_equal
        while len(rows):
            yield rows, nodes
            predictors = self.predictor.take(nodes)
            if predictors.min() < 0:
                moving = np.flatnonzero(predictors >= 0)
                rows, nodes, predictors = rows.take(moving), nodes.take(moving), predictors.take(moving)
            sides = above(values.take(predictors * x.shape[1] + rows), self.cut.take(nodes))
            nodes = self.children.take(2 * nodes + sides)

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches."""
        reached = np.zeros(x.shape[1], np.intp)
        for rows, nodes in self.descend(x, np.arange(len(reached)), reached.copy()):
            reached[rows] = nodes
        return reached

    def depth_within(self, most: int) -> int:
        """The greatest depth down to which the tree has at most `most` nodes."""
        nodes, depth = np.zeros(1, np.intp), 0
        while len(nodes) and (most := most - len(nodes)) >= 0:
            nodes, depth = self.children[nodes[self.predictor[nodes] >= 0]].ravel(), depth + 1
        return max(depth - 1, 0)

    def walk(self, deepest: float = np.inf) -> Iterator[Visit]:
        """Depth first, the left child first."""
        operators = ("<=", ">") if self.cut_is_below else ("<", ">=")
        waiting = [Visit(0, 1, ())]
        while waiting:
            node, number, path = visit = waiting.pop()
            yield visit
            if self.predictor[node] >= 0 and len(path) < deepest:
                children = self.children[node].tolist()
                swapped = self.swaps(node)
                for right in (1, 0):
                    condition = Condition(int(self.predictor[node]), operators[right ^ swapped], float(self.cut[node]))
                    waiting.append(Visit(children[right ^ swapped], 2 * number + right, (*path, condition)))

    def swaps(self, node: int) -> bool:
        """Whether the left child is the one above the cut."""
        below, above = self.children[node]
        return self.rank is not None and bool(self.rank[below] >= self.rank[above])

    def pruned(self, splits: np.ndarray) -> tuple["Tree", np.ndarray]:
        """The first root's tree with only these splits, and the numbers that its nodes had."""
        nodes = np.sort(np.r_[0, self.children[splits].ravel()])
        is_split = np.isin(nodes, splits)
        tree = replace(
            self,
            rows=self.rows[nodes],
            value=self.value[nodes],
            predictor=np.where(is_split, self.predictor[nodes], -1),
            cut=np.where(is_split, self.cut[nodes], np.nan),
            children=nodes.searchsorted(self.children[nodes]) * is_split[:, None],
            rank=None if self.rank is None else self.rank[nodes],
        )
        return tree, nodes

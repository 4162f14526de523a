"""rpart's pruning: the complexity of each split, and what held-out rows lose at each complexity."""

from dataclasses import dataclass

import numpy as np

from ..problem import Problem
from .growing import Grown


@dataclass(frozen=True, eq=False)
class Prunable:
    grown: Grown
    complexity: np.ndarray
    losses: np.ndarray  # Were each node a leaf: the sum of its held-out rows' losses, and of their squares.

    @classmethod
    def of(cls, problem: Problem, grown: Grown, held_out: np.ndarray) -> "Prunable":
        """`held_out` has a mask of the problem's rows for each tree."""
        totals = np.zeros((2, len(grown.risk)))
        roots, starting = np.divmod(np.flatnonzero(held_out), len(problem.y))
        responses = problem.y.take(starting)
        for moving, nodes in grown.trees.descend(problem.x, starting, roots):
            real, predicted = responses.take(moving), grown.trees.value.take(nodes)
            losses = real != predicted if problem.levels else np.square(real - predicted)
            totals += [np.bincount(nodes, values, len(grown.risk)) for values in (losses, losses * losses)]
        return cls(grown, _complexities(grown), totals)

    def loss_changes(self, thresholds: np.ndarray) -> np.ndarray:
        """For each tree, how `losses` over its leaves change from one of its falling thresholds to the next."""
        trees, count = self.grown.trees, thresholds.shape[1]
        # A node is the leaf for a run of thresholds: from where its parent's split is kept to where its own is.
        starts, ends = np.zeros(len(self.complexity), np.intp), np.full(len(self.complexity), count)
        split = np.flatnonzero(trees.predictor >= 0)
        for root, falling in enumerate(thresholds):
            own = split[self.grown.owner[split] == root]
            ends[own] = np.searchsorted(-falling, -self.complexity[own], "right")
        starts[trees.children[split]] = ends[split, None]
        offsets, size = self.grown.owner * (count + 1), len(thresholds) * (count + 1)
        changes = [
            np.bincount(offsets + starts, losses, size) - np.bincount(offsets + ends, losses, size)
            for losses in self.losses * (starts < ends)
        ]
        return np.reshape(changes, (2, len(thresholds), -1)).swapaxes(0, 1)


def _complexities(grown: Grown) -> np.ndarray:
    """The risk that each node's subtree saves for each split. It is alpha where no split is worth making."""
    complexity, children = grown.alpha.take(grown.owner), grown.trees.children
    risk, splits = grown.risk.copy(), np.zeros(len(grown.risk))  # What counts towards the parent's complexity.
    for nodes in reversed(grown.splits):
        pairs, own = children[nodes].T, grown.risk[nodes]
        pairs = np.where(complexity[pairs[0]] <= complexity[pairs[1]], pairs, pairs[::-1])
        risks, counts = risk[pairs], splits[pairs]
        is_weaker = np.ones(len(nodes), bool)
        for side, child in enumerate(pairs):  # A child that would be pruned before its parent counts as a leaf.
            is_weaker &= complexity[child] < (own - (risks[0] + risks[1])) / (counts[0] + counts[1] + 1)
            risks[side, is_weaker], counts[side, is_weaker] = grown.risk[child[is_weaker]], 0
        left, count = risks[0] + risks[1], counts[0] + counts[1] + 1
        stays = (own - left) / count > complexity[nodes]
        nodes = nodes[stays]
        complexity[nodes], risk[nodes], splits[nodes] = ((own - left) / count)[stays], left[stays], count[stays]
    for nodes in grown.splits:
        complexity[children[nodes]] = np.minimum(complexity[children[nodes]], complexity[nodes, None])
    return complexity

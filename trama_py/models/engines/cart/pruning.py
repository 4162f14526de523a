"""rpart's pruning: the complexity of each split, and what held-out rows lose at each complexity."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...problem import Problem
from .growing import Grown


def _complexities(grown: Grown) -> np.ndarray:
    """The risk that each node's subtree saves for each of its splits. It is alpha where no split is worth making."""
    children = grown.trees.children
    complexity = grown.alpha.take(grown.owner)
    # The risk that is left in each node's subtree, and its splits, as they count towards the parent's complexity.
    risk, splits = grown.risk.copy(), np.zeros(len(grown.risk))
    for nodes in reversed(grown.splits):
        own_risk = grown.risk[nodes]
        pairs = children[nodes].T
        weaker_first = np.where(complexity[pairs[0]] <= complexity[pairs[1]], pairs, pairs[::-1])
        risks, counts = risk[weaker_first], splits[weaker_first]
        # A child that would be pruned before its parent counts as a leaf. The stronger can only if the weaker does.
        is_pruned = np.ones(len(nodes), bool)
        for side, child in enumerate(weaker_first):
            is_pruned &= complexity[child] < (own_risk - risks.sum(axis=0)) / (counts.sum(axis=0) + 1)
            risks[side, is_pruned] = grown.risk[child[is_pruned]]
            counts[side, is_pruned] = 0
        risk_left, count = risks.sum(axis=0), counts.sum(axis=0) + 1
        saved = (own_risk - risk_left) / count
        stays = saved > complexity[nodes]
        complexity[nodes[stays]] = saved[stays]
        risk[nodes[stays]] = risk_left[stays]
        splits[nodes[stays]] = count[stays]
    for nodes in grown.splits:
        complexity[children[nodes]] = np.minimum(complexity[children[nodes]], complexity[nodes, None])
    return complexity


@dataclass(frozen=True, eq=False)
class Prunable:
    grown: Grown
    complexity: np.ndarray
    shares: np.ndarray  # For each tree, the share of the rows that it was grown on.
    losses: np.ndarray  # Were each node a leaf: the sum of its held-out rows' losses, and that of their squares.

    @classmethod
    def of(cls, problem: Problem, grown: Grown, kept: np.ndarray) -> Self:
        return cls(grown, _complexities(grown), kept.mean(axis=1), _losses_as_leaves(problem, grown, ~kept))

    def held_out_losses(self, thresholds: np.ndarray) -> np.ndarray:
        """The two sums of `losses` over all the trees, pruned at each falling threshold of complexity."""
        trees, count = self.grown.trees, len(thresholds)
        # A node is the leaf for a run of thresholds: from where its parent's split is kept to where its own is.
        starts, ends = np.zeros(len(self.complexity), np.intp), np.full(len(self.complexity), count)
        split = np.flatnonzero(trees.predictor >= 0)
        for root, share in enumerate(self.shares):
            own = split[self.grown.owner[split] == root]
            ends[own] = np.searchsorted(-thresholds * share, -self.complexity[own], "right")
        starts[trees.children[split]] = ends[split, None]
        is_ever_leaf = starts < ends
        starts, ends = starts[is_ever_leaf], ends[is_ever_leaf]
        changes = [
            np.bincount(starts, losses, count + 1) - np.bincount(ends, losses, count + 1)
            for losses in self.losses[:, is_ever_leaf]
        ]
        return np.cumsum(changes, axis=1)[:, :-1]


def _losses_as_leaves(problem: Problem, grown: Grown, held_out: np.ndarray) -> np.ndarray:
    totals = np.zeros((2, len(grown.risk)))
    roots, rows = np.divmod(np.flatnonzero(held_out), len(problem.y))
    responses = problem.y.take(rows)
    for moving, nodes in grown.trees.descend(problem.x, rows, roots):
        errors = responses.take(moving) - grown.trees.value.take(nodes)
        losses = np.where(errors == 0, 0.0, 1.0) if problem.levels else np.square(errors)
        totals[0] += np.bincount(nodes, losses, len(grown.risk))
        totals[1] += np.bincount(nodes, np.square(losses), len(grown.risk))
    return totals

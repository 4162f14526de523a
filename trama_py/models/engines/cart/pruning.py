"""rpart's pruning: the complexity of each split, and what held-out rows lose at each complexity."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...problem import Problem
from .growing import Grown


class PruningSequence(NamedTuple):
    """The subtrees that pruning can leave, from the root alone to the whole tree."""

    splits: np.ndarray  # The tree's, from the last to be pruned to the first. A subtree keeps the first `size`.
    complexities: np.ndarray  # The least at which each subtree is what is left.
    sizes: np.ndarray
    risks: np.ndarray


@dataclass(frozen=True, eq=False)
class Prunable:
    """A batch of trees, with what it takes to prune them."""

    grown: Grown
    complexity: np.ndarray  # Each node's.
    shares: np.ndarray  # For each tree, the share of the rows that it was grown on.
    losses: np.ndarray  # Were each node a leaf: the sum of its held-out rows' losses, and that of their squares.

    @classmethod
    def of(cls, problem: Problem, grown: Grown, kept: np.ndarray) -> Self:
        return cls(grown, _complexities(grown), kept.mean(axis=1), _losses_as_leaves(problem, grown, ~kept))

    def pruning_sequence(self, alpha: float) -> PruningSequence:
        """That of the first tree."""
        grown = self.grown
        splits = np.flatnonzero((grown.owner == 0) & (self.complexity > alpha))
        splits = splits[np.argsort(-self.complexity[splits], kind="stable")]
        complexities = np.unique(np.append(self.complexity[splits], alpha))[::-1]
        sizes = np.searchsorted(-self.complexity[splits], -complexities)
        saved = grown.risk[splits] - grown.risk[grown.trees.children[splits]].sum(axis=1)
        return PruningSequence(splits, complexities, sizes, grown.risk[0] - np.append(0, saved.cumsum())[sizes])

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
        # So its losses join the totals at one threshold, and leave them at another.
        changes = [
            np.bincount(starts, losses, count + 1) - np.bincount(ends, losses, count + 1)
            for losses in self.losses[:, is_ever_leaf]
        ]
        return np.cumsum(changes, axis=1)[:, :-1]


def cross_validate(batches: list[Prunable], complexities: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """For each subtree of a sequence: the total loss on held-out rows, and its standard error."""
    if len(complexities) == 1:  # With nothing to prune, R does not cross-validate.
        return np.zeros(1), np.zeros(1)
    # A subtree stands for a range of complexities, and is judged at that range's geometric middle.
    thresholds = np.append(10 * complexities[0], np.sqrt(complexities[1:] * complexities[:-1]))
    errors, squares = np.sum([batch.held_out_losses(thresholds) for batch in batches], axis=0)
    return errors, np.sqrt(np.maximum(squares - errors**2 / rows, 0))


def _complexities(grown: Grown) -> np.ndarray:
    """The risk that each node's subtree saves for each of its splits. It is alpha where no split is worth making."""
    children = grown.trees.children
    complexity = grown.alpha.take(grown.owner)
    # The risk that is left in each node's subtree, and its splits, as they count towards the parent's complexity.
    risk_left, split_count = grown.risk.copy(), np.zeros(len(grown.risk))

    def saved_per_split(nodes: np.ndarray, below: np.ndarray, above: np.ndarray) -> np.ndarray:
        risk = risk_left[below] + risk_left[above]
        return (grown.risk[nodes] - risk) / (split_count[below] + split_count[above] + 1)

    for nodes in reversed(grown.splits):
        below, above = children[nodes].T
        weaker, stronger = np.where(complexity[below] <= complexity[above], (below, above), (above, below))
        # A child that would be pruned before its parent counts as a leaf. The stronger can only if the weaker does.
        is_pruned = np.ones(len(nodes), bool)
        for child in (weaker, stronger):
            is_pruned &= complexity[child] < saved_per_split(nodes, below, above)
            pruned = child[is_pruned]
            risk_left[pruned], split_count[pruned] = grown.risk[pruned], 0
        saved = saved_per_split(nodes, below, above)
        is_worth = saved > complexity[nodes]
        worth = nodes[is_worth]
        complexity[worth] = saved[is_worth]
        risk_left[worth] = (risk_left[below] + risk_left[above])[is_worth]
        split_count[worth] = (split_count[below] + split_count[above] + 1)[is_worth]
    for nodes in grown.splits:  # No split outlasts its parent.
        complexity[children[nodes]] = np.minimum(complexity[children[nodes]], complexity[nodes, None])
    return complexity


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

"""The nodes of one depth, in all the trees that grow together: what each predicts, and which may be cut."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runs import Runs


class Summary(NamedTuple):
    value: np.ndarray  # The mean, or the commonest class.
    mean: np.ndarray  # Of the response, or of the classes' numbers. rpart lists the child with the lower one first.
    risk: np.ndarray  # The squared error, or the misclassified count.
    spread: np.ndarray  # What the gain of a cut is measured against, to tell a tie.
    targets: np.ndarray  # For each row: its response less the node's mean or, among three classes or more, its class.


def summary_of(y: np.ndarray, nodes: Runs, classes: int) -> Summary:
    """`classes` is 0 for a number. With three or more, a node's rows must be in class order."""
    if not classes:
        first = y.take(nodes.starts)
        residuals = y - nodes.each_row(first)  # The mean is then exact where all are equal.
        shift = nodes.sums(residuals) / nodes.sizes
        residuals -= nodes.each_row(shift)
        squares = nodes.sums(np.square(residuals))
        return Summary(first + shift, first + shift, squares, squares, residuals)
    if classes == 2:  # Coded 0 and 1, their Gini index is twice their variance.
        seconds = nodes.sums(y.astype(float))
        mean = seconds / nodes.sizes
        risk = np.minimum(seconds, nodes.sizes - seconds)
        return Summary(mean > 0.5, mean, risk, seconds * (1 - mean), y - nodes.each_row(mean))
    counts, levels, by_node = class_counts(y, nodes)
    commonest = by_node.first_best(counts)
    risk = (nodes.sizes - counts[commonest]).astype(float)
    mean = by_node.sums(counts * levels) / nodes.sizes
    # The terms of a Gini gain are as large as the node, however small its risk.
    return Summary(levels[commonest], mean, risk, risk + nodes.sizes / 500, y)


def class_counts(y: np.ndarray, nodes: Runs) -> tuple[np.ndarray, np.ndarray, Runs]:
    """A count and a level for each class that a node has, and those as a run for each node."""
    is_first = np.append(True, y[1:] != y[:-1])
    is_first[nodes.starts] = True
    firsts = np.flatnonzero(is_first)
    return np.diff(firsts, append=len(y)), y.take(firsts), Runs(nodes.count_in_each(firsts))


@dataclass(frozen=True, eq=False)
class OpenNodes:
    """Those that may be cut. The first `below_count` lie below their parents' cuts, and the others above."""

    runs: Runs
    rows: np.ndarray
    targets: np.ndarray
    owner: np.ndarray  # Each node's tree.
    spread: np.ndarray
    below_count: int
    min_n: int

    def pairs(self, below: np.ndarray, above: np.ndarray) -> np.ndarray:
        """Rows below times rows above, which divides a cut's gain. It is infinite if a side has too few."""
        pairs = below * above
        pairs[(below < self.min_n) | (above < self.min_n)] = np.inf
        return pairs


class Cuts(NamedTuple):
    """Each open node's best cut by some of the predictors."""

    gain: np.ndarray  # As a share of the node's spread. It is 0 if there is no cut.
    predictor: np.ndarray
    low: np.ndarray  # The last value below the cut.
    high: np.ndarray  # The first value above it.

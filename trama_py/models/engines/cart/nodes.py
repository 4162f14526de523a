"""The nodes of one depth, in all the trees that grow together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runs import Runs


class Summary(NamedTuple):
    """What the response is like in each node."""

    value: np.ndarray  # The mean, or the commonest class.
    mean: np.ndarray  # Of the response, or of the classes' numbers. rpart lists the child with the lower one first.
    risk: np.ndarray  # The squared error, or the misclassified count.
    spread: np.ndarray  # Gains are given as a share of this, so that one tolerance tells a tie in any node.


@dataclass(frozen=True, eq=False)
class Nodes:
    """First the children below their parents' cuts, then those above, each in the order of the parents."""

    runs: Runs
    rows: np.ndarray  # Node after node. With three classes or more, each node's are in class order.
    targets: np.ndarray  # For each row: its response less the node's mean or, with three classes or more, its class.
    owner: np.ndarray  # Each node's tree.
    is_above: np.ndarray  # Whether each node lies above its parent's cut. A root does not.
    summary: Summary

    def only(self, chosen: np.ndarray) -> "Nodes":
        if chosen.all():
            return self
        runs, rows, targets = self.runs.only(chosen, self.rows, self.targets)
        summary = Summary(*(column[chosen] for column in self.summary))
        return Nodes(runs, rows, targets, self.owner[chosen], self.is_above[chosen], summary)


class Response:
    """The response of every row, from which each new node gets its summary."""

    def __init__(self, y: np.ndarray, levels: list[str] | None) -> None:
        self.classes = len(levels or ())
        self._y = y.astype(np.min_scalar_type(self.classes)) if self.classes else y

    def roots(self, kept: np.ndarray) -> Nodes:
        """One for each row of `kept`, which is a mask of the table's rows."""
        if self.classes > 2:
            by_class = self._y.argsort(kind="stable")
            rows = np.concatenate([by_class[mask[by_class]] for mask in kept])
        else:
            rows = np.concatenate([np.flatnonzero(mask) for mask in kept])
        return self.nodes(Runs(kept.sum(axis=1)), rows, np.arange(len(kept)), np.zeros(len(kept), bool))

    def nodes(self, runs: Runs, rows: np.ndarray, owner: np.ndarray, is_above: np.ndarray) -> Nodes:
        summarise = {0: _of_number, 2: _of_two_classes}.get(self.classes, _of_many_classes)
        summary, targets = summarise(self._y.take(rows), runs)
        return Nodes(runs, rows, targets, owner, is_above, summary)


def _of_number(y: np.ndarray, runs: Runs) -> tuple[Summary, np.ndarray]:
    first = y.take(runs.starts)
    residuals = y - runs.each_row(first)  # The mean is then exact where all are equal.
    shift = runs.sums(residuals) / runs.sizes
    residuals -= runs.each_row(shift)
    mean, squares = first + shift, runs.sums(np.square(residuals))
    return Summary(value=mean, mean=mean, risk=squares, spread=squares), residuals


def _of_two_classes(y: np.ndarray, runs: Runs) -> tuple[Summary, np.ndarray]:
    """Coded 0 and 1, their Gini index is twice their variance. So they are cut as a number is."""
    seconds = runs.sums(y.astype(float))
    mean = seconds / runs.sizes
    risk = np.minimum(seconds, runs.sizes - seconds)
    return Summary(value=mean > 0.5, mean=mean, risk=risk, spread=seconds * (1 - mean)), y - runs.each_row(mean)


def _of_many_classes(y: np.ndarray, runs: Runs) -> tuple[Summary, np.ndarray]:
    counts, levels, by_node = class_counts(y, runs)
    commonest = by_node.first_best(counts)
    mean = by_node.sums(counts * levels) / runs.sizes
    risk = (runs.sizes - counts[commonest]).astype(float)
    # The terms of a Gini gain are as large as the node, however small its risk, and so is their rounding.
    return Summary(value=levels[commonest], mean=mean, risk=risk, spread=risk + runs.sizes / 500), y


def class_counts(y: np.ndarray, runs: Runs) -> tuple[np.ndarray, np.ndarray, Runs]:
    """A count and a level for each class that a node has, and those as a run for each node."""
    is_first = np.append(True, y[1:] != y[:-1])
    is_first[runs.starts] = True
    firsts = np.flatnonzero(is_first)
    return np.diff(firsts, append=len(y)), y.take(firsts), Runs(runs.count_in_each(firsts))


class Cuts(NamedTuple):
    """Each node's best cut by some of the predictors."""

    gain: np.ndarray  # As a share of the node's spread. Up to `TIE`, there is no cut, and the rest means nothing.
    predictor: np.ndarray
    low: np.ndarray  # The last value below the cut.

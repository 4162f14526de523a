"""From an SVM's decision values to probabilities. The steps and stopping rules are LIBSVM's, so as to give R's."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

_MOST_STEPS = 100
_LEAST_STEP = 1e-10
_LEAST_PROBABILITY = 1e-7


class Curve(NamedTuple):
    """Platt's scaling: the first class of a pair has probability 1 / (1 + exp(slope x decision + intercept))."""

    slope: float
    intercept: float

    @classmethod
    def fitted(cls, decisions: np.ndarray, is_first: np.ndarray) -> "Curve":
        """By likelihood, with Newton's method."""
        firsts = np.count_nonzero(is_first)
        seconds = len(is_first) - firsts
        targets = np.where(is_first, (firsts + 1) / (firsts + 2), 1 / (seconds + 2))
        terms = np.array([decisions, np.ones(len(decisions))])

        def loss(parameters: np.ndarray) -> float:
            exponents = parameters @ terms
            return (targets * exponents + np.logaddexp(0, -exponents)).sum()

        parameters = np.array([0, np.log((seconds + 1) / (firsts + 1))])
        for _ in range(_MOST_STEPS):
            shares = _falling_logistic(parameters @ terms)
            gradient = terms @ (targets - shares)
            if np.abs(gradient).max() < 1e-5:
                break
            hessian = (terms * shares * (1 - shares)) @ terms.T + 1e-12 * np.eye(2)
            direction = -np.linalg.lstsq(hessian, gradient, rcond=0)[0]
            before, promised, step = loss(parameters), gradient @ direction, 1.0
            while step >= _LEAST_STEP and loss(parameters + step * direction) >= before + 1e-4 * step * promised:
                step /= 2
            if step < _LEAST_STEP:
                break
            parameters += step * direction
        return cls(*parameters)

    def probability(self, decisions: np.ndarray) -> np.ndarray:
        shares = _falling_logistic(self.slope * decisions + self.intercept)
        return shares.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)


def _falling_logistic(exponents: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(exponents)), with no overflow."""
    return np.exp(-np.logaddexp(0, exponents))


def coupled(wins: list[np.ndarray], classes: int) -> np.ndarray:
    """Each row's class probabilities, from the chance that the first class of each pair beats the second.

    This is the second method of Wu, Lin and Weng (2004), which seeks the shares p that make p'Qp least.
    """
    if classes == 2:
        return np.column_stack([wins[0], 1 - wins[0]])
    q = np.zeros((classes, classes, len(wins[0])))
    for (first, second), win in zip(combinations(range(classes), 2), wins, strict=True):
        q[first, first] += (1 - win) ** 2
        q[second, second] += win**2
        q[first, second] = q[second, first] = -win * (1 - win)
    shares = np.full(q.shape[1:], 1 / classes)
    for _ in range(max(_MOST_STEPS, classes)):
        is_unsettled = np.abs(_shortfalls(q, shares)).max(axis=0) >= 0.005 / classes
        if not is_unsettled.any():
            break
        own_q, own = q[:, :, is_unsettled], shares[:, is_unsettled]
        for level in range(classes):
            own[level] += _shortfalls(own_q, own)[level] / own_q[level, level]
            own /= own.sum(axis=0)
        shares[:, is_unsettled] = own
    return shares.T


def _shortfalls(q: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """p'Qp - Qp, for each row. It is zero at the answer."""
    products = np.einsum("ijr,jr->ir", q, shares)
    return (shares * products).sum(axis=0) - products

"""Cluster-robust variances (CR2), with Bell and McCaffrey's degrees of freedom, on plain arrays.

CR2 scales a unit's residuals by (I - H) to the power -1/2, where H is the unit's block of the hat matrix. H has the
eigenvalues of a matrix with one row for each term, so a unit of any size is cheap.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import ml_extra
from ..engines.linear import Linear

# Among more units than this, only those of high leverage get eigenvalues. For the rest, I + H/2 is right to 4 digits.
_FEW_UNITS, _HIGH_LEVERAGE = 500, 0.02
_MOST_TIED = 50  # A term that more units share has so many degrees of freedom that a few more change no test.
_MOST_UNSEEN = 0.01  # Of a term's variance, the share that may come from what one unit alone determines.


class Variances(NamedTuple):
    values: np.ndarray  # NaN for a term that rests on a single unit.
    freedom: np.ndarray


class _Unit(NamedTuple):
    """One unit's part in each term."""

    scores: np.ndarray  # How far its residuals move the coefficient.
    shares: np.ndarray  # Its part of the variance, were the rows independent.
    # Two units' scores covary, but for the sign, by the dot product of their `directions @ loadings[term]`.
    directions: np.ndarray
    loadings: np.ndarray


class Sandwich:
    """A linear fit, row by row, in the terms that it kept."""

    def __init__(self, fit: Linear, x: np.ndarray, y: np.ndarray) -> None:
        self._root = fit.covariance_root
        self._weights, residuals = fit.working_values(x, y)
        kept = fit.coefficients.notna().to_numpy()[1:]
        self._basis = (x if kept.all() else x[kept]).T @ self._root[1:]  # Its columns are orthonormal.
        self._basis += self._root[0]
        if fit.levels:
            self._basis *= np.sqrt(self._weights)[:, None]
        self.residuals = residuals * np.sqrt(self._weights)

    def influence(self) -> np.ndarray:
        """How much each row's residual moves each coefficient."""
        return self._basis @ self._root.T

    @cached_property
    def _row_shares(self) -> np.ndarray:
        influence = self.influence()
        return np.square(influence, out=influence)

    def by_rows(self) -> np.ndarray:
        """The variances if rows are independent, with no correction."""
        return self.residuals**2 @ self._row_shares

    def by_units(self, units: np.ndarray) -> Variances:
        """`units` numbers each row's unit from 0."""
        sizes = np.bincount(units)
        is_exact = np.ones(len(sizes), bool)
        if len(sizes) > _FEW_UNITS:
            is_exact = np.bincount(units, np.einsum("rt,rt->r", self._basis, self._basis)) > _HIGH_LEVERAGE
        scores, shares = np.zeros((2, len(self._root), len(sizes))) if is_exact.all() else self._roughly(units)
        rows = np.flatnonzero(is_exact[units])
        narrow_units = units[rows].astype(np.min_scalar_type(len(sizes)))  # Small integers sort much faster.
        rows_by_unit = np.split(rows[np.argsort(narrow_units, kind="stable")], sizes[is_exact].cumsum())[:-1]
        exact = [self._exactly(own) for own in rows_by_unit]
        for position, unit in zip(np.flatnonzero(is_exact), exact, strict=True):
            scores[:, position], shares[:, position] = unit.scores, unit.shares
        freedom = _freedom(shares, exact)
        rests_on_one = shares.sum(axis=1) < (1 - _MOST_UNSEEN) * np.square(self._root).sum(axis=1)
        freedom[rests_on_one] = np.nan
        return Variances(np.where(rests_on_one, np.nan, np.square(scores).sum(axis=1)), freedom)

    def _roughly(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores and shares of every unit at once: a row for each term, and a column for each unit."""
        sparse = ml_extra("scipy.sparse")
        adding = sparse.csc_array((np.ones(len(units)), units, np.arange(len(units) + 1)))  # It sums by unit.
        adding.data = self._weights * self.residuals  # R's sandwich corrects a logistic's residuals on this scale.
        corrections = np.einsum("rt,rt->r", self._basis, (adding @ self._basis).take(units, axis=0))
        adding.data = self.residuals + corrections / (2 * self._weights)
        scores = self._root @ (adding @ self._basis).T
        adding.data = np.ones(len(units))
        return scores, (adding @ self._row_shares).T

    def _exactly(self, rows: np.ndarray) -> _Unit:
        basis, weights, residuals = self._basis.take(rows, axis=0), self._weights[rows], self.residuals[rows]
        if len(rows) < basis.shape[1]:  # This way is the quicker for a small unit.
            directions, singular_values, _ = np.linalg.svd(basis.T, full_matrices=False)
            leverages = singular_values**2
        else:
            leverages, directions = np.linalg.eigh(basis.T @ basis)
        has_residual = leverages < 1 - 1e-7  # At a leverage of 1, the fit goes through the unit.
        leverages, directions = leverages[has_residual], directions[:, has_residual]
        roots = np.sqrt(1 - leverages)
        # Dividing by this multiplies by ((1 - h)^(-1/2) - 1) / h, and holds at h = 0 too.
        along = (weights * residuals) @ basis @ directions / (roots + roots**2)
        corrected = residuals + basis @ (directions @ along) / weights
        loadings = self._root @ directions
        scores = self._root @ (corrected @ basis)
        return _Unit(scores, loadings**2 @ leverages, directions, loadings * (leverages / roots))


def _freedom(shares: np.ndarray, exact: list[_Unit]) -> np.ndarray:
    """Satterthwaite's, for each term's sum of squared scores. Of the scores' covariances, only the largest count."""
    squares = np.square(shares).sum(axis=1)
    if exact:
        strengths = np.array([np.square(unit.loadings).sum(axis=1) for unit in exact])
        for term, strength in enumerate(strengths.T):
            strongest = [exact[position] for position in np.argsort(strength)[-_MOST_TIED:]]
            ties = np.array([unit.directions @ unit.loadings[term] for unit in strongest])
            covariances = ties @ ties.T
            np.fill_diagonal(covariances, 0)
            squares[term] += np.square(covariances).sum()
    return shares.sum(axis=1) ** 2 / squares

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
_MOST_UNSEEN = 0.01  # Of a term's variance, the share that may come from what one unit alone determines.


class Variances(NamedTuple):
    values: np.ndarray  # NaN for a term that rests on a single unit.
    freedom: np.ndarray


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
        """`units` numbers each row's unit from 0. A score is how far a unit's residuals move a coefficient."""
        sizes = np.bincount(units)
        is_exact = np.ones(len(sizes), bool)
        scores, shares = np.zeros((2, len(self._root), len(sizes)))
        if len(sizes) > _FEW_UNITS:
            is_exact = np.bincount(units, np.einsum("rt,rt->r", self._basis, self._basis)) > _HIGH_LEVERAGE
            scores, shares = self._roughly(units)
        rows = np.flatnonzero(is_exact[units])
        rows = rows[np.argsort(units[rows].astype(np.min_scalar_type(len(sizes))), kind="stable")]
        overlaps = []
        for unit, own in zip(np.flatnonzero(is_exact), np.split(rows, sizes[is_exact].cumsum()), strict=False):
            scores[:, unit], shares[:, unit], overlap = self._exactly(own)
            overlaps.append(overlap)
        freedom = _freedom(shares, overlaps)
        rests_on_one = shares.sum(axis=1) < (1 - _MOST_UNSEEN) * np.square(self._root).sum(axis=1)
        freedom[rests_on_one] = np.nan
        return Variances(np.where(rests_on_one, np.nan, np.square(scores).sum(axis=1)), freedom)

    def _roughly(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each term's score in every unit, and that unit's share of its variance were the rows independent."""
        sparse = ml_extra("scipy.sparse")
        adding = sparse.csc_array((np.ones(len(units)), units, np.arange(len(units) + 1)))  # It sums by unit.
        adding.data = self._weights * self.residuals  # R's sandwich corrects a logistic's residuals on this scale.
        corrections = np.einsum("rt,rt->r", self._basis, (adding @ self._basis).take(units, axis=0))
        adding.data = self.residuals + corrections / (2 * self._weights)
        scores = self._root @ (adding @ self._basis).T
        adding.data = np.ones(len(units))
        return scores, (adding @ self._row_shares).T

    def _exactly(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """One unit's scores and shares, and two factors whose product ties its scores to the other units'."""
        basis, weights, residuals = self._basis.take(rows, axis=0), self._weights[rows], self.residuals[rows]
        if len(rows) < basis.shape[1]:
            directions, singular_values, _ = np.linalg.svd(basis.T, full_matrices=False)
            sizes = singular_values**2
        else:
            sizes, directions = np.linalg.eigh(basis.T @ basis)
        has_residual = sizes < 1 - 1e-7  # At an eigenvalue of 1, the fit goes through the unit.
        sizes, directions = sizes[has_residual], directions[:, has_residual]
        roots = np.sqrt(1 - sizes)
        # Dividing by this multiplies by ((1 - h)^(-1/2) - 1) / h, and holds at h = 0 too.
        along = (weights * residuals) @ basis @ directions / (roots + roots**2)
        corrected = residuals + basis @ (directions @ along) / weights
        loadings = self._root @ directions
        return self._root @ (corrected @ basis), loadings**2 @ sizes, (loadings * sizes / roots, directions.T)


def _freedom(shares: np.ndarray, overlaps: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Satterthwaite's, for each term's sum of squared scores. Units of low leverage hardly covary."""
    squares = np.square(shares).sum(axis=1)
    for term in range(len(shares) if overlaps else 0):
        ties = np.array([loadings[term] @ directions for loadings, directions in overlaps])
        squares[term] += np.square(ties.T @ ties).sum() - np.square(np.square(ties).sum(axis=1)).sum()
    return shares.sum(axis=1) ** 2 / squares

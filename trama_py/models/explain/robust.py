"""Cluster-robust variances (CR2), with Bell and McCaffrey's degrees of freedom, on plain arrays.

CR2 scales a unit's residuals by (I - H) to the power -1/2, where H is the unit's block of the hat matrix. H has the
eigenvalues of a matrix with one row for each term, so a unit of any size is cheap.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...errors import ml_extra
from ..engines.linear import Linear

# Among more units than this, only those of high leverage get eigenvalues. For the rest, I + H/2 is right to 4 digits.
_FEW_UNITS, _HIGH_LEVERAGE = 500, 0.02
_BLOCK_CELLS = 100_000  # Of a temporary array, so that it stays in the cache.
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
        self.plain_variances = np.square(self._root).sum(axis=1)  # Were the rows independent, with a variance of 1.

    def influence(self, units: np.ndarray) -> np.ndarray:
        """How much each coefficient moves if all the residuals of a unit rise by 1: a row for each unit."""
        return _adding(units) @ self._basis @ self._root.T

    @cached_property
    def _row_shares(self) -> np.ndarray:
        influence = self._basis @ self._root.T
        return np.square(influence, out=influence)

    def by_rows(self) -> np.ndarray:
        """The variances if rows are independent, with no correction."""
        return self.residuals**2 @ self._row_shares

    def by_units(self, units: np.ndarray) -> Variances:
        """`units` numbers each row's unit from 0."""
        count = units.max() + 1
        if count <= _FEW_UNITS:
            scores, shares = np.zeros((2, count, len(self._root)))
            exact_rows = _rows_by_unit(units, np.ones(count, bool))
        else:
            scores, shares = self._roughly(units)
            exact_rows = self._of_high_leverage(units)
        exact = []
        for position, rows in exact_rows.items():
            unit = self._exactly(rows)
            scores[position], shares[position] = unit.scores, unit.shares
            exact.append(unit)

        total = shares.sum(axis=0)
        freedom = total**2 / (_column_squares(shares) + _squared_covariances(exact))  # Satterthwaite's.
        rests_on_one = total < (1 - _MOST_UNSEEN) * self.plain_variances
        values = _column_squares(scores)
        values[rests_on_one] = freedom[rests_on_one] = np.nan
        return Variances(values, freedom)

    def _of_high_leverage(self, units: np.ndarray) -> dict[int, np.ndarray]:
        """The rows of each such unit. No eigenvalue of H exceeds its trace, which is the cheaper, or its norm."""
        traces = np.bincount(units, np.einsum("rt,rt->r", self._basis, self._basis))
        return {
            position: rows
            for position, rows in _rows_by_unit(units, traces > _HIGH_LEVERAGE).items()
            if np.linalg.norm(_smaller_square(self._basis.take(rows, axis=0))) > _HIGH_LEVERAGE
        }

    def _roughly(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores and shares of every unit at once: a row for each unit, and a column for each term."""
        adding = _adding(units)
        shares = adding @ self._row_shares
        adding.data = self._weights * self.residuals  # R's sandwich corrects a logistic's residuals on this scale.
        totals = adding @ self._basis
        corrections = np.empty(len(units))
        step = _BLOCK_CELLS // len(self._root) + 1
        for start in range(0, len(units), step):
            rows = slice(start, start + step)
            corrections[rows] = np.einsum("rt,rt->r", self._basis[rows], totals.take(units[rows], axis=0))
        adding.data = self.residuals + corrections / (2 * self._weights)
        return adding @ self._basis @ self._root.T, shares

    def _exactly(self, rows: np.ndarray) -> _Unit:
        basis, weights, residuals = self._basis.take(rows, axis=0), self._weights[rows], self.residuals[rows]
        leverages, directions = np.linalg.eigh(_smaller_square(basis))
        is_kept = (leverages > 1e-14) & (leverages < 1 - 1e-7)  # At a leverage of 1, the fit goes through the unit.
        leverages, directions = leverages[is_kept], directions[:, is_kept]
        if len(rows) < len(self._root):  # Those were directions among the rows.
            directions = basis.T @ directions / np.sqrt(leverages)
        roots = np.sqrt(1 - leverages)
        # Dividing by this multiplies by ((1 - h)^(-1/2) - 1) / h, and holds near h = 0 too.
        along = (weights * residuals) @ basis @ directions / (roots + roots**2)
        corrected = residuals + basis @ (directions @ along) / weights
        loadings = self._root @ directions
        scores = self._root @ (corrected @ basis)
        return _Unit(scores, loadings**2 @ leverages, directions, loadings * (leverages / roots))


def _adding(units: np.ndarray) -> Any:
    """The sparse matrix that sums rows by unit."""
    return ml_extra("scipy.sparse").csc_array((np.ones(len(units)), units, np.arange(len(units) + 1)))


def _rows_by_unit(units: np.ndarray, is_wanted: np.ndarray) -> dict[int, np.ndarray]:
    if not is_wanted.any():
        return {}
    narrow_units = units.astype(np.min_scalar_type(len(is_wanted)))  # Small integers sort much faster.
    order = np.argsort(narrow_units, kind="stable")
    starts = np.r_[0, np.bincount(units).cumsum()]
    return {unit: order[starts[unit] : starts[unit + 1]] for unit in np.flatnonzero(is_wanted).tolist()}


def _smaller_square(basis: np.ndarray) -> np.ndarray:
    """A unit's H, or the matrix with a row for each term that has the same eigenvalues."""
    rows, terms = basis.shape
    return basis @ basis.T if rows < terms else basis.T @ basis


def _column_squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("ut,ut->t", values, values)


def _squared_covariances(units: list[_Unit]) -> np.ndarray | float:
    """For each term, their sum over every two units' scores. Only the units that weigh most on the term count."""
    if not units:
        return 0
    strengths = np.array([np.square(unit.loadings).sum(axis=1) for unit in units])
    strongest = np.argsort(strengths, axis=0)[-_MOST_TIED:].T  # A row for each term.
    ties = np.empty((*strongest.shape, len(strongest)))
    for position in np.unique(strongest):
        unit, (terms, places) = units[position], np.nonzero(strongest == position)
        ties[terms, places] = unit.loadings[terms] @ unit.directions.T
    covariances = ties @ ties.transpose(0, 2, 1)
    return 2 * np.square(np.triu(covariances, 1)).sum(axis=(1, 2))

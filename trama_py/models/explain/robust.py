"""Cluster-robust variances (CR2), with Bell and McCaffrey's degrees of freedom, on plain arrays.

CR2 scales a unit's residuals by (I - H) to the power -1/2, where H is the unit's block of the hat matrix. H has the
eigenvalues of a matrix with one row for each term, so a unit of any size is cheap.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..engines.linear import Linear

# Below this leverage, I + H/2 is that power to five digits. So a table has few units that need their eigenvalues.
_LIGHT = 0.005
_MOST_PAIRED = 300  # Pairs of units beyond the most telling ones move the degrees of freedom by next to nothing.
_MOST_UNSEEN = 0.01  # Of a term's variance, the share that may come from what a unit alone determines.


class Variances(NamedTuple):
    values: np.ndarray  # NaN for a term that rests on a single unit.
    freedom: np.ndarray


class _HatBlock(NamedTuple):
    """A unit's H, by its eigenvalues and their directions among the terms."""

    sizes: np.ndarray
    directions: np.ndarray
    exact_directions: np.ndarray  # Those of eigenvalue 1: the fit goes through the unit, and leaves no residual.

    @classmethod
    def of(cls, basis: np.ndarray) -> "_HatBlock":
        terms, rows = basis.shape
        if rows < terms:
            directions, roots, _ = np.linalg.svd(basis, full_matrices=False)
            sizes = roots**2
        else:
            sizes, directions = np.linalg.eigh(basis @ basis.T)
        is_exact = sizes > 1 - 1e-7
        return cls(sizes[~is_exact], directions[:, ~is_exact], directions[:, is_exact])

    def correction(self, vector: np.ndarray) -> np.ndarray:
        """Multiplies by ((1 - h)^(-1/2) - 1) / h, written so that it holds at h = 0."""
        root = np.sqrt(1 - self.sizes)
        return self.directions @ (vector @ self.directions / (root + root**2))

    def overlap(self, contrast: np.ndarray) -> np.ndarray:
        """The product of two units' overlaps is the covariance of their scores, but for its sign."""
        return self.directions @ (contrast @ self.directions * self.sizes / np.sqrt(1 - self.sizes))


class Sandwich:
    """A linear fit, row by row. Each matrix has a row for each term that was kept, and a column for each data row."""

    def __init__(self, fit: Linear, x: np.ndarray, y: np.ndarray) -> None:
        self._root = fit.covariance_root
        self._weights, working_residuals = fit.working_values(x, y)
        kept = fit.coefficients.notna().to_numpy()[1:]
        self._basis = self._root[1:].T @ (x if kept.all() else x[kept])  # Its rows are orthonormal.
        self._basis += self._root[0][:, None]
        self._basis *= np.sqrt(self._weights)
        self.residuals = working_residuals * np.sqrt(self._weights)

    @cached_property
    def influence(self) -> np.ndarray:
        """How much each row's residual moves each coefficient."""
        return self._root @ self._basis

    def by_rows(self) -> np.ndarray:
        """The variances if rows are independent, with no correction."""
        return np.einsum("tr,tr,r->t", self.influence, self.influence, self.residuals**2)

    def by_units(self, units: np.ndarray) -> Variances:
        """`units` numbers each row's unit from 0."""
        leverages = np.bincount(units, np.einsum("tr,tr->r", self._basis, self._basis))
        heavy_rows = np.flatnonzero(leverages[units] > _LIGHT)
        weighted = self._weights * self.residuals  # R's sandwich corrects a logistic's residuals on this scale.
        corrections = np.zeros(len(units))
        if len(heavy_rows) < len(units):
            for row in self._basis:
                corrections += row * np.bincount(units, row * weighted)[units]
            corrections /= 2
        blocks = {}
        for unit, positions in pd.Series(heavy_rows).groupby(units[heavy_rows]).indices.items():
            rows = heavy_rows[positions]
            basis = self._basis.take(rows, axis=1)
            blocks[unit] = _HatBlock.of(basis)
            corrections[rows] = blocks[unit].correction(basis @ weighted[rows]) @ basis
        corrected = self.residuals + corrections / self._weights
        variances = np.array([np.square(np.bincount(units, row * corrected)).sum() for row in self.influence])
        freedom = np.array([self._freedom(term, units, blocks) for term in range(len(variances))])
        return Variances(np.where(np.isnan(freedom), np.nan, variances), freedom)

    def _freedom(self, term: int, units: np.ndarray, blocks: dict) -> float:
        """Satterthwaite's, for the sum of the units' squared scores, were the rows independent."""
        contrast = self._root[term]
        shares = np.bincount(units, np.square(self.influence[term]))  # Each unit's part of the term's variance.
        total = shares.sum()
        for unit, block in blocks.items():
            if block.exact_directions.size:
                shares[unit] -= np.square(contrast @ block.exact_directions).sum()
        if shares.sum() < (1 - _MOST_UNSEEN) * total:
            return np.nan
        telling = sorted(blocks, key=lambda unit: -shares[unit])[:_MOST_PAIRED]
        overlaps = np.reshape([blocks[unit].overlap(contrast) for unit in telling], (-1, len(contrast)))
        covariances = overlaps @ overlaps.T
        np.fill_diagonal(covariances, 0)
        return float(shares.sum() ** 2 / (np.square(shares).sum() + np.square(covariances).sum()))

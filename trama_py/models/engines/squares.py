"""Least squares with an intercept, dropping collinear columns as R does."""

from typing import Any

import numpy as np

# Cross-products lose as many digits as their condition number has. Past this, they give way to the slower QR.
_WORST_CONDITION = 1e5
_COLLINEAR = 1e-7  # R drops a column when those before it leave only this share of its length.
_BLOCK_ROWS = 8192  # So that a centred block is still in the cache when it is multiplied.


def least_squares(x: np.ndarray, y: np.ndarray, scale: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, the intercept first, and a root of the kept ones' covariance for a unit variance.

    `scale` is the root of the weights. Left to right, a predictor that the kept ones explain is dropped, and gets NaN.
    """
    reduced: Any = _by_cross_products(x, y, scale)
    if reduced is None:
        columns = np.vstack([np.ones(len(y)), x, y])
        reduced = np.linalg.qr((columns if scale is None else columns * scale).T, mode="r")
    # `reduced` is a small triangle whose columns have the lengths and angles of the ones, the predictors and y.
    norms = np.linalg.norm(reduced, axis=0)
    kept, triangle = list(range(len(x) + 1)), reduced
    while True:
        rank = min(len(kept), len(triangle))
        explained = np.abs(np.diag(triangle)[:rank]) <= _COLLINEAR * norms[kept[:rank]]
        if not explained.any():
            break
        del kept[explained.argmax()]
        triangle = np.linalg.qr(reduced[:, [*kept, -1]], mode="r")
    solved = np.linalg.solve(triangle[:rank, :rank], np.column_stack([triangle[:rank, -1], np.eye(rank)]))
    coefficients = np.full(len(x) + 1, np.nan)
    coefficients[kept[:rank]] = solved[:, 0]
    return coefficients, solved[:, 1:]


def _by_cross_products(x: np.ndarray, y: np.ndarray, scale: np.ndarray | None) -> np.ndarray | None:
    """The triangle that a QR of the ones, `x` and `y` would give, but for its last row. None if it would be inexact."""
    weights = np.ones(len(y)) if scale is None else np.square(scale)
    total = weights.sum()
    products = np.zeros((len(x) + 1, len(x) + 1))
    with np.errstate(all="ignore"):
        means = np.r_[x @ weights, y @ weights] / total
        for start in range(0, len(y), _BLOCK_ROWS):
            span = slice(start, start + _BLOCK_ROWS)
            block = np.vstack([x[:, span], y[span]])
            block -= means[:, None]
            if scale is not None:
                block *= scale[span]
            products += block @ block.T
        spread = np.sqrt(np.diag(products)[:-1])
        correlations = products[:-1, :-1] / spread / spread[:, None]
    if not np.isfinite(correlations).all():
        return None
    sizes = np.linalg.eigvalsh(correlations)
    if sizes[0] * _WORST_CONDITION < sizes[-1]:
        return None
    lower = np.linalg.cholesky(correlations)
    reduced = np.zeros((len(x) + 1, len(x) + 2))
    reduced[0] = np.sqrt(total) * np.r_[1, means]
    reduced[1:, 1:-1] = lower.T * spread
    reduced[1:, -1] = np.linalg.solve(lower, products[:-1, -1] / spread)
    return reduced

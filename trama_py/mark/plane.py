"""Points on a plane: their square blocks, on a grid anchored at 0, and their distance to other points."""

import numpy as np
import pandas as pd

from ..errors import ml_extra
from ..parallel import threads_for
from ..rows.hashes import mix

Points = np.ndarray  # Each is one complex number, x + iy.


def block_hashes(points: Points, side: float) -> np.ndarray:
    hashes = np.ones(len(points), np.uint64)
    for values in (points.real, points.imag):
        mix(hashes, (np.floor(values / side) + 0.0).view(np.uint64))  # Adding 0 makes 0 of -0.
    return hashes


def by_an_edge(points: Points, side: float, margin: float) -> np.ndarray:
    """Which points may be within `margin` of another block."""
    places = _pairs(points) / side
    close = np.abs(places - np.rint(places)) <= margin / side + 1e-6
    return close[:, 0] | close[:, 1]


def near(points: Points, others: Points, margin: float) -> np.ndarray:
    """Which points are no further than `margin` from one of `others`."""
    if not len(points) or not len(others):
        return np.zeros(len(points), bool)
    # In doubles, 0.4 - 0.1 is more than 0.3.
    largest = max(margin, np.abs(_pairs(points)).max(), np.abs(_pairs(others)).max())
    reach = margin + 4 * np.spacing(largest)
    # A tree cannot part equal points, and would read them all for each query.
    tree = ml_extra("scipy.spatial").KDTree(_pairs(pd.unique(others)), balanced_tree=False, compact_nodes=False)
    threads = threads_for(_pairs(points).size)
    distances, _ = tree.query(_pairs(points), distance_upper_bound=reach, workers=threads)
    return np.isfinite(distances)


def _pairs(points: Points) -> np.ndarray:
    return points.view(np.float64).reshape(-1, 2)

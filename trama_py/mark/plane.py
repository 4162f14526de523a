"""Points on a plane: their square blocks, on a grid anchored at 0, and their distance to other points."""

import numpy as np

from ..errors import ml_extra
from ..rows.hashes import mix

Points = np.ndarray  # Each is one complex number, x + iy.

_MOST_CELLS = 1500  # Along one side of the coarse grid that spares most points the search.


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
    found = np.zeros(len(points), bool)
    if not len(points) or not len(others):
        return found
    both = np.concatenate([points, others])
    # In doubles, 0.4 - 0.1 is more than 0.3.
    reach = margin + 4 * np.spacing(max(margin, np.abs(_pairs(both)).max()))
    cells, width = _cells(both, reach)
    own, theirs = cells[: len(points)], cells[len(points) :]
    asked = np.flatnonzero(_touches(own, theirs, width))
    asked = asked[np.argsort(own[asked])]  # Neighbours in turn keep the tree in the cache.
    targets = _pairs(others[_touches(theirs, own[asked], width)])
    tree = ml_extra("scipy.spatial").KDTree(targets, balanced_tree=False, compact_nodes=False)
    distances, _ = tree.query(_pairs(points[asked]), distance_upper_bound=reach, workers=-1 if len(asked) > 1e4 else 1)
    found[asked] = np.isfinite(distances)
    return found


def _cells(points: Points, reach: float) -> tuple[np.ndarray, int]:
    """Each point's cell, row by row, in a square grid with an empty border and cells wider than `reach`."""
    x, y = points.real - points.real.min(), points.imag - points.imag.min()
    extent = max(x.max(), y.max())
    size = max(reach * 1.001, extent / min(_MOST_CELLS, len(points)))
    width = int(extent / size) + 3
    return (x / size + 1).astype(np.int32) * width + (y / size + 1).astype(np.int32), width


def _touches(cells: np.ndarray, others: np.ndarray, width: int) -> np.ndarray:
    """Which cells are one of `others`, or beside one."""
    grid = np.zeros((width + 1) * width, bool)
    grid[others] = True
    for step in (1, width):
        grid = grid | np.roll(grid, step) | np.roll(grid, -step)
    return grid[cells]


def _pairs(points: Points) -> np.ndarray:
    return points.view(np.float64).reshape(-1, 2)

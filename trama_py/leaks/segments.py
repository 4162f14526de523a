"""Geometry for `oversampling`: the segment between two neighbours that a row comes nearest to lying on."""

from math import comb

import numpy as np

_DENOMINATORS = np.arange(2, 25)
_ROWS_OF_A_FILLED_GAP = 32


class Segments:
    """One segment for each of `probes`: that between the two of its `neighbours` that are most nearly opposite.

    `probes` and `neighbours` are positions in `points`, which has a row for each point.
    """

    def __init__(self, points: np.ndarray, probes: np.ndarray, neighbours: np.ndarray) -> None:
        self._probes = probes
        self._arms = points[neighbours] - points[probes, None]  # From each probe to each of its neighbours.
        lengths = np.sqrt(np.einsum("pnc,pnc->pn", self._arms, self._arms))
        directions = self._arms / np.where(lengths > 0, lengths, 1)[..., None]
        cosines = directions @ directions.transpose(0, 2, 1)
        first, second = np.unravel_index(cosines.reshape(len(probes), -1).argmin(axis=1), cosines.shape[1:])
        start = np.arange(len(probes)), first
        end = np.arange(len(probes)), second

        self._starts, self._ends = neighbours[start], neighbours[end]
        self._directions = directions[start]
        self._shorter_arms = np.minimum(lengths[start], lengths[end])
        self._share_of_the_way = lengths[start] / (lengths[start] + lengths[end])
        self.span = self._arms[end] - self._arms[start]
        # How far each probe is from its segment, in each column.
        self.misses = np.abs(self._arms[start] + self._share_of_the_way[:, None] * self.span)

    def chances(self, moving_columns: np.ndarray) -> np.ndarray:
        """How many pairs of a probe's neighbours would be as well in line with it by luck."""
        # Columns that are computed from one another put any three rows in line, so only free directions count.
        dimensions = np.minimum(_rank(self._arms), moving_columns)
        if (dimensions < 2).all():  # So much oversampling that all neighbours are on one segment.
            dimensions = np.minimum(_rank(self._directions), moving_columns)
        angles = np.linalg.norm(self.misses, axis=1) / self._shorter_arms
        pairs = comb(self._arms.shape[1], 2)
        return pairs * angles ** (dimensions - 1.0)

    def are_interpolated(self, rows: np.ndarray) -> np.ndarray:
        """A grid or a filled series is a simple fraction of the way along, or has its ends just above and below it.

        `rows` has each point's place in the table.
        """
        multiples = self._share_of_the_way[:, None] * _DENOMINATORS
        is_a_fraction = (np.abs(multiples - np.rint(multiples)) < 1e-4 * _DENOMINATORS).any(axis=1)
        to_start = rows[self._starts] - rows[self._probes]
        to_end = rows[self._ends] - rows[self._probes]
        is_in_sequence = (to_start * to_end < 0) & (np.abs(to_start - to_end) <= _ROWS_OF_A_FILLED_GAP)
        return is_a_fraction | is_in_sequence


def nearest(probes: np.ndarray, points: np.ndarray, count: int, itself: np.ndarray | None = None) -> np.ndarray:
    """For each probe, the positions of its nearest points. `itself` has its own position, to be left out."""
    origin = points[0]  # Far from 0, squares would lose the digits that matter.
    points = points - origin
    # The squared distance, less the probe's own square, which changes no order.
    distances = np.einsum("pc,pc->p", points, points) - 2 * (probes - origin) @ points.T
    if itself is not None:
        distances[np.arange(len(probes)), itself] = np.inf
    count = min(count, len(points) - 1)
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


def _rank(vectors: np.ndarray) -> np.ndarray:
    """In how many directions they spread, by a hundredth of the widest or more."""
    spreads = np.linalg.svd(vectors, compute_uv=False)
    return (spreads > spreads[..., :1] / 100).sum(axis=-1)

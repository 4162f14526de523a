"""Which rows go to the test side: pure functions from a key column to a mask."""

import numpy as np

from ..rows.stream import Stream


def training_size(rows: np.ndarray, share: float) -> np.ndarray:
    """The floor rule. The product is a double, as in R: 100 rows at 0.29 give 28."""
    return np.minimum(rows - 1, np.maximum(1, np.floor(rows * share).astype(np.intp)))


def at_random(rows: int, share: float, stream: Stream) -> np.ndarray:
    sizes = np.array([rows])
    return _mask(rows, stream.undrawn(sizes, training_size(sizes, share)))


def stratified(classes: np.ndarray, sizes: np.ndarray, share: float, stream: Stream) -> np.ndarray:
    """Each class in turn, numbered by first appearance, gives its share from one continuing stream."""
    left = stream.undrawn(sizes, training_size(sizes, share))
    return _mask(len(classes), rows_by_class(classes, len(sizes))[left])


def by_time(instants: np.ndarray, share: float) -> np.ndarray:
    """The tie rule: rows at the cut stay in training, unless that would leave no test."""
    position = int(training_size(np.array(len(instants)), share)) - 1
    cut = np.partition(instants, position)[position]
    return instants >= cut if cut == instants.max() else instants > cut


def by_group(groups: np.ndarray, count: int, share: float, stream: Stream) -> np.ndarray:
    """The share is of the groups, numbered by first appearance."""
    return at_random(count, share, stream)[groups]


def rows_by_class(classes: np.ndarray, count: int) -> np.ndarray:
    # On 8 and 16 bits, NumPy's stable sort is a radix sort.
    return np.argsort(classes.astype(np.min_scalar_type(count)), kind="stable")


def _mask(rows: int, positions: np.ndarray) -> np.ndarray:
    mask = np.zeros(rows, bool)
    mask[positions] = True
    return mask

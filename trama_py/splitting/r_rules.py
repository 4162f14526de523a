"""R's rules as pure functions: which rows go to the test side, as a mask, and to which fold, counted from 0."""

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
    return undrawn_by_class(classes, sizes, training_size(sizes, share), stream)


def undrawn_by_class(classes: np.ndarray, sizes: np.ndarray, counts: np.ndarray, stream: Stream) -> np.ndarray:
    """The rows that are left once each class in turn has given its count."""
    left = stream.undrawn(sizes, counts)
    if len(sizes) > 1:
        left = rows_by_class(classes, len(sizes))[left]
    return _mask(len(classes), left)


def by_time(instants: np.ndarray, share: float) -> np.ndarray:
    """The tie rule: rows at the cut stay in training, unless that would leave no test."""
    position = int(training_size(np.array(len(instants)), share)) - 1
    cut = np.partition(instants, position)[position]
    return instants >= cut if cut == instants.max() else instants > cut


def deal(items: int, folds: int, stream: Stream) -> np.ndarray:
    return stream.sample(items, items) % folds


def deal_by_class(classes: np.ndarray, folds: int, stream: Stream) -> np.ndarray:
    """Each class is dealt in turn, in level order."""
    sizes = np.bincount(classes)
    fold_of = np.empty(len(classes), np.intp)
    fold_of[rows_by_class(classes, len(sizes))] = np.concatenate([deal(size, folds, stream) for size in sizes.tolist()])
    return fold_of


def deal_by_time(ranks: np.ndarray, instants: int, folds: int) -> np.ndarray:
    """The instants fall into folds + 1 blocks. The first, -1, is never validated."""
    return ((ranks + 1) * (folds + 1) - 1) // instants - 1


def deal_balanced_groups(groups: np.ndarray, count: int, classes: np.ndarray, folds: int, stream: Stream) -> np.ndarray:
    """The most lopsided groups first, each into the fold where it leaves the classes most even."""
    levels = classes.max() + 1
    counts = np.bincount(groups * levels + classes, minlength=count * levels).reshape(count, levels)
    shuffled = stream.sample(count, count)
    spread = levels * (counts**2).sum(axis=1) - counts.sum(axis=1) ** 2  # The variance, in whole numbers.
    totals, held = counts.sum(axis=0), np.zeros((folds, levels))
    into_each_fold = np.eye(folds)[:, :, None]
    fold_of = np.empty(count, np.intp)
    for group in shuffled[np.argsort(-spread[shuffled], kind="stable")]:
        shares = (held + into_each_fold * counts[group]) / totals  # By the fold that takes it, by fold, by class.
        unevenness = shares.std(axis=1, ddof=1).mean(axis=1)
        is_best = unevenness <= unevenness.min() + 1e-12
        fold = np.where(is_best, held.sum(axis=1), np.inf).argmin()  # Of the best, the one with the fewest rows.
        fold_of[group] = fold
        held[fold] += counts[group]
    return fold_of[groups]


def rows_by_class(classes: np.ndarray, count: int) -> np.ndarray:
    """The rows of the first class, then of the next, each in table order. On small integers this sort is quickest."""
    return np.argsort(classes.astype(np.min_scalar_type(count)), kind="stable")


def _mask(rows: int, positions: np.ndarray) -> np.ndarray:
    mask = np.zeros(rows, bool)
    mask[positions] = True
    return mask

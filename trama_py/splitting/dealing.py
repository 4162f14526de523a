"""R's folds: pure functions from a key column to each row's validation fold, counted from 0."""

import numpy as np

from ..rows.stream import Stream
from .strategies import rows_by_class


def deal(items: int, folds: int, stream: Stream) -> np.ndarray:
    return stream.sample(items, items) % folds


def by_class(classes: np.ndarray, folds: int, stream: Stream) -> np.ndarray:
    """Each class is dealt in turn, in level order."""
    sizes = np.bincount(classes)
    fold_of = np.empty(len(classes), np.intp)
    fold_of[rows_by_class(classes, len(sizes))] = np.concatenate([deal(size, folds, stream) for size in sizes.tolist()])
    return fold_of


def by_time(ranks: np.ndarray, instants: int, folds: int) -> np.ndarray:
    """The instants fall into folds + 1 blocks. The first, -1, is never validated."""
    return ((ranks + 1) * (folds + 1) - 1) // instants - 1


def by_balanced_group(groups: np.ndarray, count: int, classes: np.ndarray, folds: int, stream: Stream) -> np.ndarray:
    """The most lopsided groups first, each into the fold where it leaves the classes most even."""
    levels = classes.max() + 1
    counts = np.bincount(groups * levels + classes, minlength=count * levels).reshape(count, levels)
    shuffled = stream.sample(count, count)
    spread = levels * (counts**2).sum(axis=1) - counts.sum(axis=1) ** 2  # The variance, in whole numbers.
    totals, held = counts.sum(axis=0), np.zeros((folds, levels))
    each_fold = np.eye(folds)[:, :, None]
    fold_of = np.empty(count, np.intp)
    for group in shuffled[np.argsort(-spread[shuffled], kind="stable")]:
        unevenness = ((held + each_fold * counts[group]) / totals).std(axis=1, ddof=1).mean(axis=1)
        fold = np.where(unevenness <= unevenness.min() + 1e-12, held.sum(axis=1), np.inf).argmin()
        fold_of[group] = fold
        held[fold] += counts[group]
    return fold_of[groups]

"""Whole groups for the test, chosen so that the rows and every class come as near to a share as they can.

The search starts from a random sample, and moves groups across while that lowers the sum of squared errors in
those shares. A class on both sides comes before any such gain.
"""

import numpy as np

from ..rows.stream import Stream
from .r_rules import rows_by_class

_BUNDLES = 512  # With more groups than twice this, the small ones move in bundles, which bounds the search.
_MOST_ROUNDS = 2000
_PATIENCE = 12  # Rounds with no gain that end the search.
_TIE = 1e-14  # Nearer than this, rounding would decide, and differently on each processor.

# A round tries every pair of moves, one from each half of a few random groups. A move is any one of 127 groups, or
# any subset of 7; with 16 groups or fewer, one round of subsets tries every split.
_SINGLE, _SUBSET, _EXHAUSTIVE = 127, 7, 8


def balanced_groups(groups: np.ndarray, count: int, classes: np.ndarray, share: float, stream: Stream) -> np.ndarray:
    """Which groups go to the test. `share` is training's."""
    totals = np.bincount(classes)
    bundle_of = _bundles(groups, count, classes, totals, stream)
    bundles = bundle_of.max() + 1
    counts = np.bincount((bundle_of * len(totals))[groups] + classes, minlength=bundles * len(totals))
    counts = counts.reshape(bundles, -1).astype(float)
    counts = np.column_stack([counts, counts.sum(axis=1)])
    # Bundles stand in order of their rarest class, so every n-th is already a stratified sample.
    in_test = np.diff(np.floor(np.arange(bundles + 1) * (1 - share) + stream.runif())) > 0
    search = _Search(counts, in_test, 1 - share)
    if bundles <= 2 * _EXHAUSTIVE:
        search.improve(stream.sample(bundles, bundles), subsets=True)
        return in_test[bundle_of]
    idle = 0
    for turn in range(_MOST_ROUNDS):
        subsets = bool(idle) and turn % 2 == 0
        picked = stream.sample(bundles, min(bundles, 2 * (_SUBSET if subsets else _SINGLE)))
        idle = 0 if search.improve(picked, subsets) else idle + 1
        if idle == _PATIENCE or search.is_exact():
            break
    return in_test[bundle_of]


class _Search:
    """`counts` has a row for each group, and a column for each class and for all rows. `in_test` changes in place."""

    def __init__(self, counts: np.ndarray, in_test: np.ndarray, share: float) -> None:
        self._counts, self._in_test, self._share = counts, in_test, share
        self._totals, self._held = counts.sum(axis=0), counts[in_test].sum(axis=0)
        self._absence = np.r_[np.ones(len(self._totals) - 1), len(self._totals)]  # An empty side is the worst.

    def is_exact(self) -> bool:
        nearest = np.abs(self._held - self._share * self._totals) <= 0.5
        return bool((nearest & (self._held > 0) & (self._held < self._totals)).all())

    def improve(self, picked: np.ndarray, subsets: bool) -> bool:
        halves = picked[::2], picked[1::2]
        moves = [_moves(len(half), subsets) for half in halves]
        signed = (np.where(self._in_test[half, None], -1, 1) * self._counts[half] for half in halves)
        changes = [move @ counts for move, counts in zip(moves, signed, strict=True)]
        first, second = changes[0] / self._totals + (self._held / self._totals - self._share), changes[1] / self._totals
        errors = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) + 2 * first @ second.T
        if (absent := self._absent(halves, changes)) is not None:
            errors[absent > absent.min()] = np.inf
        best = int((errors <= errors.min() + _TIE).argmax())  # The first pair moves nothing.
        for half, move, change, row in zip(halves, moves, changes, divmod(best, len(second)), strict=True):
            self._in_test[half] ^= move[row] > 0
            self._held += change[row]
        return best > 0

    def _absent(self, halves: tuple[np.ndarray, ...], changes: list[np.ndarray]) -> np.ndarray | None:
        """For each pair of moves, how many classes a side would lack; None if no pair could empty one."""
        absent = None
        for sign, on_side, held in ((1, self._in_test, self._held), (-1, ~self._in_test, self._totals - self._held)):
            own = [self._counts[half[on_side[half]]].sum(axis=0) for half in halves]
            if (at_risk := held == own[0] + own[1]).any():
                first, second = ((o + sign * change)[:, at_risk] == 0 for o, change in zip(own, changes, strict=True))
                lacking = (first * self._absence[at_risk]) @ second.T.astype(float)
                absent = lacking if absent is None else absent + lacking
        return absent


def _moves(groups: int, subsets: bool) -> np.ndarray:
    """A row of 0 and 1 for each move."""
    if subsets:
        return (np.arange(2**groups)[:, None] >> np.arange(groups) & 1).astype(float)
    return np.eye(groups + 1, groups, -1)


def _bundles(groups: np.ndarray, count: int, classes: np.ndarray, totals: np.ndarray, stream: Stream) -> np.ndarray:
    """Each group's bundle. The large groups, and the first few with each rarest class, are bundles of one."""
    rarity = np.argsort(np.argsort(totals, kind="stable")).astype(np.int16)
    rarest = np.full(count, len(totals), np.int16)
    np.minimum.at(rarest, groups, rarity[classes])
    shuffled = stream.sample(count, count)
    order = shuffled[rows_by_class(rarest[shuffled], len(totals))]
    starts = np.ones(count, bool)
    if count > 2 * _BUNDLES:
        weights = np.bincount(groups, (_BUNDLES / len(totals) / totals)[classes])[order]
        sizes = np.bincount(rarest)
        places = np.arange(count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        alone = (weights >= 1) | (places < max(4, _BUNDLES // int(np.count_nonzero(sizes))))
        starts[1:] = alone[1:] | alone[:-1] | (np.diff(np.floor(np.cumsum(weights))) > 0)
    bundle_of = np.empty(count, np.intp)
    bundle_of[order] = np.cumsum(starts) - 1
    return bundle_of

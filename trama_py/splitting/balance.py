"""Whole groups for the test, chosen so that the rows and every class come as near to a share as they can.

The search starts from a random sample, and moves groups across while that lowers the sum of squared errors in
those shares. A class on both sides comes before any such gain.
"""

import numpy as np

from ..rows.stream import Stream
from .r_rules import rows_by_class

MOST_STRATA = 1000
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
    by_class = np.bincount((bundle_of * len(totals))[groups] + classes, minlength=bundles * len(totals))
    by_class = by_class.reshape(bundles, -1).astype(float)
    counts = np.column_stack([by_class, by_class.sum(axis=1)])
    # Bundles stand in order of their rarest class, so every n-th is already a stratified sample.
    taken_so_far = np.floor(np.arange(bundles + 1) * (1 - share) + stream.runif())
    in_test = np.diff(taken_so_far) > 0
    search = _Search(counts, in_test, 1 - share)
    if bundles <= 2 * _EXHAUSTIVE:
        search.improve(stream.sample(bundles, bundles), subsets=True)
        return in_test[bundle_of]
    idle = 0
    for turn in range(_MOST_ROUNDS):
        subsets = idle > 0 and turn % 2 == 0  # Once single moves stall, every other round tries subsets.
        half = _SUBSET if subsets else _SINGLE
        picked = stream.sample(bundles, min(bundles, 2 * half))
        idle = 0 if search.improve(picked, subsets) else idle + 1
        if idle == _PATIENCE or search.is_exact():
            break
    return in_test[bundle_of]


class _Search:
    """`counts` has a row for each group, and a column for each class and for all rows. `in_test` changes in place."""

    def __init__(self, counts: np.ndarray, in_test: np.ndarray, share: float) -> None:
        self._counts, self._in_test, self._share = counts, in_test, share
        self._totals, self._held = counts.sum(axis=0), counts[in_test].sum(axis=0)
        self._cost_of_absence = np.r_[np.ones(len(self._totals) - 1), len(self._totals)]  # An empty side is the worst.

    def is_exact(self) -> bool:
        is_nearest = np.abs(self._held - self._share * self._totals) <= 0.5
        on_both_sides = (self._held > 0) & (self._held < self._totals)
        return bool((is_nearest & on_both_sides).all())

    def improve(self, picked: np.ndarray, subsets: bool) -> bool:
        """Make the best pair of moves among the `picked` groups, and say whether it moved any."""
        halves = picked[::2], picked[1::2]
        moves = [_moves(len(half), subsets) for half in halves]
        changes = [move @ self._gain_by_crossing(half) for move, half in zip(moves, halves, strict=True)]
        # A pair's errors are first + second. The square of that sum, expanded, gives all pairs in one product.
        first = changes[0] / self._totals + (self._held / self._totals - self._share)
        second = changes[1] / self._totals
        errors = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) + 2 * first @ second.T
        absent = self._absent(halves, changes)
        if absent is not None:
            errors[absent > absent.min()] = np.inf
        best = int((errors <= errors.min() + _TIE).argmax())  # The first pair moves nothing, and so wins a tie.
        for half, move, change, row in zip(halves, moves, changes, divmod(best, len(second)), strict=True):
            self._in_test[half] ^= move[row] > 0
            self._held += change[row]
        return best > 0

    def _gain_by_crossing(self, groups: np.ndarray) -> np.ndarray:
        """What the test's counts gain if each of these groups changes sides."""
        return np.where(self._in_test[groups, None], -1, 1) * self._counts[groups]

    def _absent(self, halves: tuple[np.ndarray, ...], changes: list[np.ndarray]) -> np.ndarray | None:
        """For each pair of moves, the cost of the classes that a side would lack; None if no pair could empty one."""
        test = (self._in_test, self._held, 1)
        training = (~self._in_test, self._totals - self._held, -1)
        costs = []
        for on_side, held, sign in (test, training):
            in_first, in_second = (self._counts[half[on_side[half]]].sum(axis=0) for half in halves)
            at_risk = held == in_first + in_second  # The picked groups are all that the side has of these classes.
            if at_risk.any():
                none_in_first = (in_first + sign * changes[0])[:, at_risk] == 0
                none_in_second = (in_second + sign * changes[1])[:, at_risk] == 0
                cost = np.where(none_in_first, self._cost_of_absence[at_risk], 0)
                costs.append(cost @ none_in_second.T.astype(float))
        return np.sum(costs, axis=0) if costs else None


def _moves(groups: int, subsets: bool) -> np.ndarray:
    """A row for each move, with a 1 for each group that changes sides. The first row moves none."""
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
    starts = np.ones(count, bool)  # Whether each group, in that order, starts a bundle.
    if count > 2 * _BUNDLES:
        row_weights = (_BUNDLES / len(totals) / totals)[classes]  # Every class weighs the same, and a bundle about 1.
        weights = np.bincount(groups, row_weights)[order]
        sizes = np.bincount(rarest)
        place_in_class = np.arange(count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        first_few = max(4, _BUNDLES // int(np.count_nonzero(sizes)))
        alone = (weights >= 1) | (place_in_class < first_few)
        bundle_is_full = np.diff(np.floor(np.cumsum(weights))) > 0
        starts[1:] = alone[1:] | alone[:-1] | bundle_is_full
    bundle_of = np.empty(count, np.intp)
    bundle_of[order] = np.cumsum(starts) - 1
    return bundle_of

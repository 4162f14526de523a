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
        costs = self._cost_of_lost_classes(self._in_test, self._held, halves, changes)
        costs += self._cost_of_lost_classes(~self._in_test, self._totals - self._held, halves, [-c for c in changes])
        errors[costs > costs.min()] = np.inf
        best = int((errors <= errors.min() + _TIE).argmax())  # The first pair moves nothing, and so wins a tie.
        for half, move, change, row in zip(halves, moves, changes, divmod(best, len(second)), strict=True):
            self._in_test[half] ^= move[row] > 0
            self._held += change[row]
        return best > 0

    def _gain_by_crossing(self, groups: np.ndarray) -> np.ndarray:
        """What the test's counts gain if each of these groups changes sides."""
        return np.where(self._in_test[groups, None], -1, 1) * self._counts[groups]

    def _cost_of_lost_classes(
        self, on_side: np.ndarray, held: np.ndarray, halves: tuple[np.ndarray, ...], gains: list[np.ndarray]
    ) -> np.ndarray:
        """For each pair of moves, the cost of the classes that one side would lack. `gains` are that side's."""
        in_first, in_second = (self._counts[half[on_side[half]]].sum(axis=0) for half in halves)
        # The side loses a class only if all its rows of it are in the picked groups, and neither move leaves any.
        at_risk = held == in_first + in_second
        first_leaves_none = in_first[at_risk] + gains[0][:, at_risk] == 0
        second_leaves_none = in_second[at_risk] + gains[1][:, at_risk] == 0
        return np.where(first_leaves_none, self._cost_of_absence[at_risk], 0) @ second_leaves_none.T.astype(float)


def _moves(groups: int, subsets: bool) -> np.ndarray:
    """A row for each move, with a 1 for each group that changes sides. The first row moves none."""
    if subsets:
        binary_digits = (np.arange(2**groups)[:, None] >> np.arange(groups)) & 1
        return binary_digits.astype(float)
    return np.eye(groups + 1, groups, -1)


def _bundles(groups: np.ndarray, count: int, classes: np.ndarray, totals: np.ndarray, stream: Stream) -> np.ndarray:
    """Each group's bundle. The groups are lined up by their rarest class, and that line is cut into bundles."""
    rarity = np.argsort(np.argsort(totals, kind="stable")).astype(np.int16)  # 0 is the rarest class.
    rarest = np.full(count, len(totals), np.int16)
    np.minimum.at(rarest, groups, rarity[classes])
    shuffled = stream.sample(count, count)
    line = shuffled[rows_by_class(rarest[shuffled], len(totals))]
    bundle_of = np.empty(count, np.intp)
    if count <= 2 * _BUNDLES:
        bundle_of[line] = np.arange(count)
    else:
        row_weights = (_BUNDLES / len(totals) / totals)[classes]  # Every class weighs the same, and a bundle about 1.
        bundle_of[line] = _cut_into_bundles(np.bincount(groups, row_weights)[line], np.bincount(rarest))
    return bundle_of


def _cut_into_bundles(weights: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    """The bundle of each group in the line. `stretches` counts the groups of each rarest class.

    A large group is a bundle of one, and so are the first few of each stretch, so that the search has small moves.
    """
    place_in_stretch = np.arange(len(weights)) - np.repeat(np.cumsum(stretches) - stretches, stretches)
    first_few = max(4, _BUNDLES // int(np.count_nonzero(stretches)))
    is_alone = (weights >= 1) | (place_in_stretch < first_few)
    bundle_is_full = np.diff(np.floor(np.cumsum(weights))) > 0
    starts_a_bundle = is_alone[1:] | is_alone[:-1] | bundle_is_full
    return np.r_[0, np.cumsum(starts_a_bundle)]

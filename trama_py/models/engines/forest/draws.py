"""What each tree draws, as in ranger on Linux: its rows, and the predictors that each of its nodes may cut."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..runs import Runs

# A batch holds about this many rows in all its trees: enough that NumPy does not wait for Python, and few enough
# to stay in the processor's cache.
BATCH_ROWS = 160_000

_SEED_FOR_ZERO = 0x9E3779B1  # Given 0, ranger seeds itself from the system.
_READ_AHEAD = 1000

# The Twister's constants are those of the C++ standard. A *word* is one of its 64-bit numbers.
_STATE = 312
_HALF_STATE = 156
_LOW_31_BITS = np.uint64(2**31 - 1)
_LOW_32_BITS = np.uint64(2**32 - 1)
_TWIST = np.uint64(0xB5026F5AA96619E9)


def batch_count(trees: int, rows: int) -> int:
    return min(trees, trees * rows // BATCH_ROWS + 1)


def seeded_batches(seed: int, trees: int, rows: int) -> list[np.ndarray]:
    """The generators' states, a column for each tree. Tree t, from 1, is seeded with t times `seed`."""
    states = np.empty((_STATE, trees), np.uint64)
    states[0] = np.arange(1, trees + 1) * (seed or _SEED_FOR_ZERO) % 2**32
    for place in range(1, _STATE):
        previous = states[place - 1]
        states[place] = (previous ^ (previous >> 62)) * np.uint64(6364136223846793005) + np.uint64(place)
    return np.array_split(states, batch_count(trees, rows), axis=1)


class Twisters:
    """A 64-bit Mersenne Twister (C++'s mt19937_64) for each of several trees. NumPy has only the 32-bit one."""

    def __init__(self, states: np.ndarray) -> None:
        self._words = states  # Untempered. The last of them are always the state.
        self._next = np.full(states.shape[1], _STATE)

    def take(self, counts: np.ndarray) -> np.ndarray:
        """The next `counts[t]` outputs of each tree t, end to end."""
        self._make_room(counts)
        trees = Runs(counts)
        places = np.arange(trees.ends[-1]) + trees.each_row(self._next - trees.starts)
        self._next += counts
        return _tempered(self._words[places, trees.each_row(np.arange(len(counts)))])

    def indices(self, tree: int, bound: int) -> Iterator[int]:
        """All the further outputs of one tree, as indices below `bound`."""
        counts = np.where(np.arange(len(self._next)) == tree, _READ_AHEAD, 0)
        while True:
            yield from _indices_below(bound, self.take(counts)).tolist()

    def _make_room(self, counts: np.ndarray) -> None:
        """Make the words that are lacking, half a state at a time, and drop those that every tree has spent."""
        lacking = (self._next + counts).max() - len(self._words)
        if lacking <= 0:
            return
        spent = min(self._next.min(), len(self._words) - _STATE)
        kept = len(self._words) - spent
        steps = lacking // _HALF_STATE + 1
        words = np.empty((kept + steps * _HALF_STATE, len(self._next)), np.uint64)
        words[:kept] = self._words[spent:]
        for start in range(kept, len(words), _HALF_STATE):
            state = words[start - _STATE : start]
            joined = (state[:_HALF_STATE] & ~_LOW_31_BITS) | (state[1 : _HALF_STATE + 1] & _LOW_31_BITS)
            words[start : start + _HALF_STATE] = state[_HALF_STATE:] ^ (joined >> 1) ^ ((joined & 1) * _TWIST)
        self._words = words
        self._next -= spent


def _tempered(words: np.ndarray) -> np.ndarray:
    words ^= (words >> 29) & np.uint64(0x5555555555555555)
    words ^= (words << 17) & np.uint64(0x71D67FFFEDA60000)
    words ^= (words << 37) & np.uint64(0xFFF7EEE000000000)
    words ^= words >> 43
    return words


def _indices_below(bound: int, words: np.ndarray) -> np.ndarray:
    """The high 64 bits of each word times `bound`, worked out by halves."""
    carried = ((words & _LOW_32_BITS) * np.uint64(bound)) >> 32
    return (((words >> 32) * np.uint64(bound) + carried) >> 32).view(np.int64)


class Draws:
    """Those of a batch of trees. The rows must be drawn first."""

    def __init__(self, states: np.ndarray, predictors: int, mtry: int) -> None:
        self.trees = states.shape[1]
        self._twisters = Twisters(states)
        self._predictors = predictors
        self._mtry = mtry
        self._streams = [self._twisters.indices(tree, predictors) for tree in range(self.trees)]

    def rows(self, count: int) -> np.ndarray:
        """A row for each tree: `count` of the table's `count` rows, with repeats."""
        return _indices_below(count, self._twisters.take(np.full(self.trees, count))).reshape(self.trees, count)

    def candidates(self, owners: np.ndarray) -> np.ndarray:
        """A row of `mtry` predictors for each node, given the nodes' trees in rising order."""
        if self._mtry < self._predictors // 10:  # ranger draws a few of many by trial, and else shuffles.
            return np.array([self._until_distinct(tree) for tree in owners.tolist()])
        words = self._twisters.take(np.bincount(owners, minlength=self.trees) * self._mtry)
        uniforms = words.reshape(len(owners), self._mtry) / 2.0**64
        nodes = np.arange(len(owners))
        shuffled = np.tile(np.arange(self._predictors), (len(owners), 1))
        for place in range(self._mtry):
            others = (place + uniforms[:, place] * (self._predictors - place)).astype(np.intp)
            shuffled[nodes, place], shuffled[nodes, others] = shuffled[nodes, others], shuffled[nodes, place]
        return shuffled[:, : self._mtry]

    def _until_distinct(self, tree: int) -> list[int]:
        drawn: dict[int, None] = {}  # A set that keeps its order.
        while len(drawn) < self._mtry:
            drawn |= dict.fromkeys(islice(self._streams[tree], self._mtry - len(drawn)))
        return list(drawn)

"""R's random stream: MT19937, under the "Rejection" sampler of R 3.6 and later or the "Rounding" one before it."""

import threading
from itertools import chain, groupby
from typing import Any

import numpy as np
import pandas as pd

# R seeds by iterating s = 69069 s + 1, drops 51 results, and keeps the next 624 as the generator's state.
# Word i of that state is _FACTORS[i] s + _TERMS[i], so all are worked out at once.
_DROPPED, _STATE_WORDS = 51, 624
_POWERS = np.cumprod(np.r_[1, np.full(_DROPPED + _STATE_WORDS, 69069)].astype(np.uint32), dtype=np.uint32)
_FACTORS = _POWERS[_DROPPED + 1 :]
_TERMS = np.cumsum(_POWERS, dtype=np.uint32)[_DROPPED:-1]

_BLOCK = 1 << 15
# Draws from a pool this small depend too much on each other to be settled in blocks.
_SMALL_POOL = 1024
_MASKS = [(1 << (size - 1).bit_length()) - 1 for size in range(_SMALL_POOL + 1)]
_HUGE_POOL = 10_000_000
_SMALLEST_UNIFORM = 0.5 / (2**32 - 1)  # R gives this in place of 0.

_per_thread = threading.local()


class Stream:
    """The draws that follow `set.seed(seed)`. Positions count from 0."""

    def __init__(self, seed: int, rounding: bool = False) -> None:
        self.seed = seed
        self.rounding = rounding
        self.used = 0  # After `set.seed(seed); runif(used)`, R stands where this stream does.
        self.lost_track_of_r = False  # R has since made draws that cannot be followed here.
        key = (_FACTORS * np.uint32(seed % 2**32) + _TERMS).tolist()
        self._state: Any = {"bit_generator": "MT19937", "state": {"key": key, "pos": _STATE_WORDS}}
        self._unread = np.empty(0, np.uint64)

    @property
    def sample_kind(self) -> str:
        return "Rounding" if self.rounding else "Rejection"

    def runif(self) -> float:
        return float(self.uniforms(1)[0])

    def uniforms(self, count: int) -> np.ndarray:
        """R's `runif(count)`."""
        outputs = self._peek(count)
        self._skip(count)
        return np.maximum(outputs.view(np.int64) * 2.0**-32, _SMALLEST_UNIFORM)

    def index(self, size: int) -> int:
        return int(self.indices(size, 1)[0])

    def indices(self, size: int, count: int) -> np.ndarray:
        """R's `sample(size, count, replace = TRUE)`."""
        if self.rounding:
            return (self.uniforms(count) * size).astype(np.int64)
        drawn, done = np.empty(count, np.int64), 0
        while done < count:
            # Every draw takes one attempt at least, so this never reads an output too many.
            attempts, outputs_each = self._attempts(size, min(_BLOCK, count - done))
            self._skip(len(attempts) * outputs_each)
            accepted = attempts.compress(attempts < size)
            drawn[done : done + len(accepted)] = accepted
            done += len(accepted)
        return drawn

    def sample(self, n: int, k: int) -> np.ndarray:
        """R's `sample(n, k)`."""
        if k == 0:
            return np.empty(0, np.int64)
        if _draws_with_rejection(n, k):
            return self._distinct(n, k)
        holes, lasts, source = self._swaps(np.array([n]), np.array([k]))
        # A draw takes the item that began in its hole, or else the one that the previous draw there moved in.
        step_bits = int(k).bit_length()
        by_hole = np.sort((holes << step_bits) | np.arange(k))  # Sorting both as one number is quicker than argsort.
        sorted_holes, steps = by_hole >> step_bits, by_hole & ((1 << step_bits) - 1)
        again = np.flatnonzero(sorted_holes[1:] == sorted_holes[:-1])
        holes[steps.take(again + 1)] = _traced(lasts.take(steps.take(again)), source)
        return holes

    def undrawn(self, sizes: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """What `sample(size, count)` leaves, for each pool in turn, as positions in the pools laid end to end."""
        starts = np.cumsum(sizes) - sizes
        left = []
        rejects = [_draws_with_rejection(n, k) for n, k in zip(sizes.tolist(), counts.tolist(), strict=True)]
        for rejecting, run in groupby(range(len(sizes)), key=lambda pool: rejects[pool]):
            pools = list(run)
            if rejecting:
                for pool in pools:
                    is_left = np.ones(sizes[pool], bool)
                    is_left[self._distinct(int(sizes[pool]), int(counts[pool]))] = False
                    left.append(np.flatnonzero(is_left) + starts[pool])
            else:
                left.append(self._left_by_swaps(sizes[pools], counts[pools]) + starts[pools[0]])
        return np.concatenate(left)

    def _left_by_swaps(self, sizes: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """What was not drawn ends up at the front of its pool."""
        source = self._swaps(sizes, counts)[2]
        spare = sizes - counts
        fronts = np.repeat(np.cumsum(counts) - counts, spare) + np.arange(spare.sum())
        return _traced(source.take(fronts), source)

    def _swaps(self, sizes: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each draw makes a hole and fills it from the pool's last position.

        Returns those holes and last positions, and for every position the one that it was last filled from.
        """
        ends = np.cumsum(sizes)
        dtype = np.int32 if ends[-1] < 2**30 else np.intp  # Half the memory, and half the cache misses.
        holes = self._draws(list(zip(sizes.tolist(), counts.tolist(), strict=True)))
        holes += np.repeat((ends - sizes).astype(dtype), counts)
        lasts = np.repeat((ends - 1 + np.cumsum(counts) - counts).astype(dtype), counts)
        lasts -= np.arange(len(holes), dtype=dtype)
        source = np.arange(ends[-1], dtype=dtype)
        source[holes] = lasts  # Where a hole repeats, the last assignment stays.
        return holes, lasts, source

    def _draws(self, pools: list[tuple[int, int]]) -> np.ndarray:
        """For each (size, count): an index below size, then below size - 1, and so on, count times."""
        if self.rounding:
            bounds = np.concatenate([np.arange(size, size - count, -1) for size, count in pools])
            return (self.uniforms(len(bounds)) * bounds).astype(np.int64)
        parts: list[np.ndarray] = []
        waiting: list[range] = []  # The bounds of small pools, which are drawn together.
        for size, count in pools:
            stop = size - count
            while size > max(stop, _SMALL_POOL):
                if waiting:
                    parts.append(self._one_by_one(waiting))
                    waiting = []
                narrower_pool = 2 ** ((size - 1).bit_length() - 1)  # The largest whose indices take a bit less.
                parts.append(self._block(size, size - max(stop, narrower_pool)))
                size -= len(parts[-1])
            waiting.append(range(size, stop, -1))
        return np.concatenate([*parts, self._one_by_one(waiting)])

    def _one_by_one(self, runs: list[range]) -> np.ndarray:
        """Draws from small pools, where an attempt is the low bits of one output's top half."""
        bounds = chain.from_iterable(runs)
        drawn: list[int] = []
        total = sum(map(len, runs))
        bound = next(bounds, 0)
        while bound:
            # Every draw takes one attempt at least, so this never reads an output too many.
            count = min(_BLOCK, total - len(drawn))
            for attempt in (self._peek(count) >> np.uint64(16)).tolist():
                attempt &= _MASKS[bound]
                if attempt < bound:
                    drawn.append(attempt)
                    bound = next(bounds, 0)
            self._skip(count)
        return np.array(drawn, dtype=np.int64)

    def _attempts(self, size: int, count: int) -> tuple[np.ndarray, int]:
        """The next `count` numbers with as many bits as an index below `size`, and the outputs that each one takes."""
        bits = (int(size) - 1).bit_length()
        width = bits // 16 + 1
        halves = self._peek(count * width) >> np.uint64(16)
        attempts = halves[::width]
        for piece in range(1, width):
            attempts = (attempts << np.uint64(16)) | halves[piece::width]
        return attempts.view(np.int64) & ((1 << bits) - 1), width

    def _block(self, size: int, most: int) -> np.ndarray:
        """Up to `most` draws from a shrinking pool, all of one bit width."""
        count = min(_BLOCK, size, 2 * most + 8)
        attempts, width = self._attempts(size, count)
        accepted = attempts < size - count  # These pass however much the pool has shrunk.
        # An attempt near the bound passes or not by how many passed before it. Each round settles more.
        doubtful = np.flatnonzero((attempts < size) & ~accepted)
        room = size - attempts[doubtful] - np.cumsum(accepted, dtype=np.int32)[doubtful]
        passing = room > 0
        while True:
            passed_before = np.cumsum(passing) - passing
            revised = passed_before < room
            if (revised == passing).all():
                break
            passing = revised
        accepted[doubtful] = passing
        chosen = np.flatnonzero(accepted)[:most]
        attempts_used = chosen[-1] + 1 if len(chosen) == most else count
        self._skip(attempts_used * width)
        return attempts[chosen]

    def _distinct(self, n: int, k: int) -> np.ndarray:
        """Draw below n, skipping what was already drawn, until there are k."""
        seen = np.zeros(n, bool)
        parts = []
        while k:
            drawn = pd.unique(self.indices(n, k))
            parts.append(drawn[~seen[drawn]])
            seen[drawn] = True
            k -= len(parts[-1])
        return np.concatenate(parts)

    def _peek(self, count: int) -> np.ndarray:
        """The next `count` 32-bit outputs, without using them up."""
        if len(self._unread) < count:
            # Building a generator costs as much as a small split, so each thread lends one to every stream.
            if not hasattr(_per_thread, "generator"):
                _per_thread.generator = np.random.MT19937(0)
            generator = _per_thread.generator
            generator.state = self._state
            self._unread = np.concatenate([self._unread, generator.random_raw(count + 512)])
            self._state = generator.state
        return self._unread[:count]

    def _skip(self, count: int) -> None:
        self._unread = self._unread[count:]
        self.used += int(count)


def _traced(positions: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Where the items that were moved from `positions` began. It is worked out in place."""
    moving = np.arange(len(positions))
    while len(moving):
        current = positions.take(moving)
        positions[moving] = earlier = source.take(current)
        moving = moving.compress(earlier != current)
    return positions


def _draws_with_rejection(n: int, k: int) -> bool:
    """For a small share of a huge pool, R switches to another method."""
    return n > _HUGE_POOL and k <= n / 2

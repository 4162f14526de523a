"""Confidence limits from how much a metric moves when each unit is left out in turn. Nothing here is random."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

Limits = tuple[np.ndarray, np.ndarray]

# A share that rests on fewer units is taken to have just that many observations: their spread says too little.
FEWEST_FOR_A_SPREAD = 4
# A standard error under this is the rounding of a metric that never moves.
NO_SPREAD = 1e-12
_LEAST_FREEDOM = 2  # With less, one odd row would make a margin of eleven standard errors.
# For each power of 1 / freedom in Fisher's expansion: a polynomial in the normal quantile's square, and its divisor.
_FISHER_TERMS = ([1, 1], 4), ([5, 16, 3], 96), ([3, 19, 17, -15], 384), ([79, 776, 1482, -1920, -945], 92160)


@dataclass(frozen=True)
class Level:
    confidence: float
    widening: float = 1  # Of every margin, where the units are not quite independent.

    @property
    def normal_quantile(self) -> float:
        return self.widening * NormalDist().inv_cdf((1 + self.confidence) / 2)

    @property
    def unseen(self) -> float:
        """How many more observations, of the other kind, Wilson's limits allow for. About 4 at 95%."""
        return self.normal_quantile**2


@dataclass(frozen=True)
class Spread:
    """Each metric's standard error, and the degrees of freedom of that error."""

    error: np.ndarray
    freedom: np.ndarray

    @classmethod
    def of(cls, left_out: np.ndarray, copies: np.ndarray | None = None) -> Self:
        """`left_out` has a row for each unit, or for each kind of unit, of which there are `copies`."""
        copies = np.ones(len(left_out)) if copies is None else copies
        units = copies.sum()
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            moves = left_out - left_out[0]  # Exactly 0 where nothing moves.
            squares = (moves - copies @ moves / units) ** 2
            total = copies @ squares
            # An error that a few units make up is itself less certain. This is half of Satterthwaite's figure,
            # since a few units show lighter tails than they have.
            freedom = 1 / (copies @ (squares / total) ** 2 - 1 / units)
        freedom = np.fmin(np.maximum(np.abs(freedom), _LEAST_FREEDOM), max(units - 1, 1))
        return cls(np.sqrt(total * (units - 1) / units), freedom)

    def margin(self, level: Level) -> np.ndarray:
        return level.widening * student_quantile((1 + level.confidence) / 2, self.freedom) * self.error


def share_limits(share: np.ndarray, margin: np.ndarray, observations: np.ndarray, level: Level) -> Limits:
    """Wilson's limits, for as many independent rows as would give that margin. They hold near 0 and 1.

    Where the margin cannot be trusted, the share is taken to be of that many `observations`.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        trusted = (observations >= FEWEST_FOR_A_SPREAD) & (margin > NO_SPREAD) & (share > 0) & (share < 1)
        variance = share * (1 - share)
        pull = np.where(trusted, margin**2 / variance, level.unseen / observations)  # Towards a half.
        centre = (share + pull / 2) / (1 + pull)
        half_width = np.sqrt(pull * variance + pull**2 / 4) / (1 + pull)
        return np.clip(centre - half_width, 0, share), np.clip(centre + half_width, share, 1)


def student_quantile(probability: float, freedom: np.ndarray) -> np.ndarray:
    """Fisher's expansion about the normal quantile, since the metrics must work without SciPy."""
    return _student_from_normal(NormalDist().inv_cdf(probability), freedom)


def p_value(statistic: float, freedom: np.ndarray) -> float:
    """Two-sided. It inverts `student_quantile`, so a test and its interval always agree."""
    normal = np.linspace(0, 40, 4001)
    z = np.interp(abs(statistic), _student_from_normal(normal, freedom), normal)
    return math.erfc(z / math.sqrt(2))


def _student_from_normal(z: float | np.ndarray, freedom: np.ndarray) -> np.ndarray:
    factor = np.array(1.0)
    for power, (polynomial, divisor) in enumerate(_FISHER_TERMS, 1):
        factor = factor + np.polyval(polynomial, z * z) / divisor / freedom**power
    return z * factor

"""Confidence limits from how much a metric moves when each unit is left out in turn. Nothing here is random."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

Limits = tuple[np.ndarray, np.ndarray]

# A share that rests on fewer units is taken to have just that many observations: their spread says too little.
FEWEST_FOR_A_SPREAD = 4


@dataclass(frozen=True)
class Spread:
    """Each metric's standard error, and the degrees of freedom of that error."""

    error: np.ndarray
    freedom: np.ndarray

    @classmethod
    def of(cls, left_out: np.ndarray, copies: np.ndarray | None = None) -> "Spread":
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
        return cls(np.sqrt(total * (units - 1) / units), np.fmin(np.abs(freedom), max(units - 1, 1)))

    def margin(self, confidence: float) -> np.ndarray:
        return student_quantile((1 + confidence) / 2, self.freedom) * self.error


def share_limits(share: np.ndarray, margin: np.ndarray, units: np.ndarray, confidence: float) -> Limits:
    """Wilson's limits, for as many independent rows as would give that margin. They hold near 0 and 1."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        trusted = (units >= FEWEST_FOR_A_SPREAD) & (margin > 1e-12) & (share > 0) & (share < 1)
        pull = np.where(trusted, margin**2 / (share * (1 - share)), z**2 / units)
        centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return np.clip((centre - half) / (1 + pull), 0, share), np.clip((centre + half) / (1 + pull), share, 1)


def positive_limits(value: np.ndarray, margin: np.ndarray) -> Limits:
    """Symmetric in the logarithm, as suits a mean of errors."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        factor = np.exp(np.where(margin == 0, 0, margin / value))
    return value / factor, value * factor


def student_quantile(probability: float, freedom: np.ndarray) -> np.ndarray:
    """Fisher's expansion about the normal quantile, since the metrics must work without SciPy."""
    z = NormalDist().inv_cdf(probability)
    terms = ([1, 1], 4), ([5, 16, 3], 96), ([3, 19, 17, -15], 384), ([79, 776, 1482, -1920, -945], 92160)
    return z * sum(
        (np.polyval(top, z * z) / bottom / freedom**n for n, (top, bottom) in enumerate(terms, 1)), np.ones(())
    )

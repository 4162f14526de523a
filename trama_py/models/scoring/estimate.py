"""A metric's value with its limits."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ...language import say
from .units import Units


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = math.nan
    high: float = math.nan
    units: Units = field(default_factory=Units)
    left_out: np.ndarray | None = None  # The value without each unit in turn, by which two models are paired.
    observations: float = math.inf  # For a share, how many it rests on.

    def around(self, mean: float, least: float, most: float) -> Self:
        """The limits of pooled rows, stretched to reach as far beyond the mean of the folds' figures."""
        shift = mean - self.value
        low, high = np.clip([self.low + np.minimum(shift, 0), self.high + np.maximum(shift, 0)], least, most)
        return replace(self, value=mean, low=low, high=high)

    @property
    def note(self) -> str | None:
        """Why a value has no limits."""
        if math.isnan(self.value) or not math.isnan(self.low):
            return None
        return self.units.lack or say("IC indisponível: a métrica depende de uma única linha ou unidade.")

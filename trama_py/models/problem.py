"""What an engine learns from: plain numbers."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Problem:
    response: str
    predictors: list[str]  # The terms: a column's name or, for a dummy, that name and its level.
    x: np.ndarray  # One row for each predictor.
    y: np.ndarray  # Numbers, or positions in `levels`.
    levels: list[str] | None
    indicators: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each dummy's column and level.

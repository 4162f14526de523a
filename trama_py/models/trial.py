"""One choice of settings, scored fold by fold."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ..errors import TramaError, collecting_warnings
from ..parallel import run_all
from ..splitting.designs.base import Fold
from .engines.cart import sorted_cells
from .engines.run import Fit
from .sample import Sample
from .scoring.metrics import ClassScores, regression_metrics
from .scoring.ranking import Ranking, hand_till
from .settings import Settings


class FoldScoring:
    """Fits on a fold's training rows and scores on the rest."""

    def __init__(self, sample: Sample, fold: Fold, metric: str) -> None:
        self._sample, self._rows, self._metric = sample, fold[0], metric
        self._held_out, self._real = sample.table.take(fold[1]), sample.y[fold[1]]

    @cached_property
    def _training(self) -> Sample:
        return self._sample.subset(self._rows)  # On demand: a fold with one class is a failure of each trial.

    def cart_cells(self) -> int:
        try:
            return sorted_cells(self._training.problem)
        except TramaError:
            return 0  # Each trial will report it.

    def score(self, settings: Settings) -> float:
        real, levels = self._real, self._sample.levels
        predicted, shares = Fit.of(self._training, settings).predict_among(self._held_out, levels)
        if levels is None or shares is None:
            return float(regression_metrics(real, predicted)[self._metric])
        if self._metric != "roc_auc":
            return float(ClassScores.of(real, predicted, len(levels)).overall(self._metric))
        present = np.unique(real).tolist()
        if len(present) < 2:
            return math.nan
        if len(levels) == 2:
            return Ranking(shares[:, 1], real == 1).auc()
        return hand_till(real, {level: shares[:, level] for level in present})


@dataclass
class Trial:
    settings: Settings
    scores: list[float] = field(default_factory=list)
    seconds: float = 0
    warned: list[str] = field(default_factory=list)
    failure: str = ""

    def attempt(self, fold: FoldScoring) -> None:
        """An error ends the trial, and not the search."""
        if self.failure:
            self.scores.append(math.nan)
            return
        score, started = math.nan, time.perf_counter()
        try:
            with collecting_warnings(self.warned):
                score = fold.score(self.settings)
        except (ValueError, ArithmeticError) as cause:
            if getattr(cause, "classe", "") == "tr_ml_error_missing_package":
                raise
            self.failure = str(cause)
        self.scores.append(score)
        self.seconds += time.perf_counter() - started

    def summary(self) -> dict[str, object]:
        return {
            **{f"fold_{number}": score for number, score in enumerate(self.scores, 1)},
            "media": math.fsum(self.scores) / len(self.scores),  # Whatever their order, equal scores must tie.
            "desvio": np.std(self.scores, ddof=1),
            "segundos": self.seconds,
            "status": "erro" if self.failure else "ok",
            "avisos": " | ".join(dict.fromkeys(self.warned)),
            "erro": self.failure,
        }


def attempt_all(trials: Sequence[Trial], fold: FoldScoring, tick: Callable[[], object]) -> None:
    """CART's trials go side by side. The other models use threads of their own."""

    def attempt(trial: Trial) -> None:
        trial.attempt(fold)
        tick()

    cells = fold.cart_cells() if trials[0].settings.modelo == "cart" else 0
    run_all([partial(attempt, trial) for trial in trials], cells)

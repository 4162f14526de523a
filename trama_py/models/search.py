"""A random search with R's trials, on a problem that has already been checked."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arguments import LARGEST_INTEGER, choice, exact_choice, whole
from ..errors import error, listed
from ..language import say
from ..rows.stream import Stream
from ..splitting.designs.base import Fold
from .cut import check_cut
from .sample import Sample
from .settings import DEFAULT_CUT, Settings, checked_cut, model_of
from .trial import FoldScoring, Trial, attempt_all

_MIN_N = (1, 15), (1, 30)
# In the order of the draws: the range under "conservadora", then under "ampla".
_SPACES: dict[str, dict[str, Any]] = {
    "cart": {"max_depth": ((1, 8), (1, 15)), "min_n": _MIN_N},
    "figs": {"max_splits": ((1, 12), (1, 30)), "min_n": _MIN_N},
    "forest": {"trees": ((150, 400), (100, 800)), "mtry": None, "min_n": _MIN_N, "max_depth": ((2, 10), (2, 20))},
    "svm": {"cost": ((0.01, 100), (0.001, 1000)), "gamma": ((1e-4, 1), (1e-5, 10)), "kernel": None},
    "xgboost": {"nrounds": ((20, 200), (20, 500)), "max_depth": ((1, 7), (1, 12)), "eta": ((0.01, 0.3), (0.005, 0.3))},
}
_KERNELS = ("linear", "radial", "polynomial")
# The first of each is the default.
_CLASS_METRICS = ("macro_f1", "accuracy", "balanced_accuracy", "kappa", "weighted_f1", "roc_auc")
_NUMBER_METRICS = ("rmse", "mae", "r2")


@dataclass(frozen=True)
class Search:
    model: str
    metric: str
    trials: int
    wide: bool
    seed: int
    cut: float | str

    @classmethod
    def checked(
        cls, modelo: object, metrica: str, tentativas: int, amplitude: str, seed: int, corte: object, untunable: str
    ) -> "Search":
        """`untunable` is R's name for the error, which differs between its two searches."""
        model = model_of(modelo)
        if not isinstance(model, str) or model not in _SPACES:
            message = say(
                "Só {models} têm o que buscar aqui. "
                "Para um estimador do scikit-learn, use proteger(GridSearchCV(...)).",
                models=listed(_SPACES),
            )
            raise error(untunable, message)
        return cls(
            model,
            metrica,
            trials=whole("tentativas", tentativas, 1),
            seed=whole("seed", seed, 0),
            wide=choice("amplitude", amplitude, ("conservadora", "ampla")) == "ampla",
            cut=checked_cut(corte),
        )

    def suited_to(self, sample: Sample) -> "Search":
        check_cut(sample, Settings(self.model, corte=self.cut))
        metrics = _CLASS_METRICS if sample.levels else _NUMBER_METRICS
        metric = exact_choice("metrica", self.metric, ("auto", *metrics))
        return replace(self, metric=metrics[0] if metric == "auto" else metric)

    @property
    def minimises(self) -> bool:
        return self.metric in ("rmse", "mae")

    def run(
        self, sample: Sample, folds: list[Fold], stream: Stream, seed: int, tick: Callable[[], object]
    ) -> tuple[pd.DataFrame, int, Settings]:
        """The history, the winner's position in it, and its settings."""
        terms = len(sample.encoding.terms if sample.encoding else ())
        drawn = [draw_trial(self.model, self.wide, terms, stream) for _ in range(self.trials)]
        # No cut moves an AUC, and learning Youden's takes five more fits.
        cut = DEFAULT_CUT if self.metric == "roc_auc" else self.cut
        trials = [
            Trial(Settings(self.model, next_seed(seed, number), corte=cut, **draws))
            for number, draws in enumerate(drawn, 1)
        ]
        for fold in folds:  # Fold by fold, so that each is prepared and sorted once, for all the trials.
            attempt_all(trials, FoldScoring(sample, fold, self.metric), tick)
        history = pd.DataFrame([draws | trial.summary() for draws, trial in zip(drawn, trials, strict=True)])
        history.insert(0, "tentativa", range(1, self.trials + 1))

        means = history["media"].where(np.isfinite(history["media"]))
        if means.isna().all():
            raise error("tuning_failed", self._why_none_scored(trials))
        if self.minimises:
            history["melhor"], best = means.cummin().ffill(), int(means.argmin())
        else:
            history["melhor"], best = means.cummax().ffill(), int(means.argmax())
        return history, best, Settings(self.model, seed, corte=self.cut, **drawn[best])

    def _why_none_scored(self, trials: list[Trial]) -> str:
        failures = [trial.failure for trial in trials if trial.failure]
        if failures:
            return say("Nenhuma tentativa deu um resultado. A primeira parou assim: {failure}", failure=failures[0])
        return say(
            "Nenhuma tentativa deu um resultado ({metric} é indefinida em algum fold). "
            "Use outra métrica ou menos folds.",
            metric=self.metric,
        )


def draw_trial(model: str, wide: bool, predictors: int, stream: Stream) -> dict[str, Any]:
    trial: dict[str, Any] = {}
    for name, ranges in _SPACES[model].items():
        if name == "kernel":
            trial[name] = _KERNELS[stream.index(len(_KERNELS))]
            continue
        if name == "mtry":
            low, high = 1, predictors
        else:
            low, high = ranges[1] if wide else ranges[0]
        if isinstance(low, int):
            trial[name] = low + stream.index(high - low + 1)
        else:  # Uniform in the logarithm.
            trial[name] = math.exp(math.log(low) + (math.log(high) - math.log(low)) * stream.runif())
    return trial


def next_seed(seed: int, step: int) -> int:
    return (seed + step) % LARGEST_INTEGER

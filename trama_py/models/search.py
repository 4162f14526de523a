"""A random search with R's trials, on a problem that has already been checked."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arguments import LARGEST_INTEGER, choice, exact_choice, whole
from ..errors import error, listed
from ..rows.stream import Stream
from ..splitting.designs.base import Fold
from .sample import Sample
from .settings import Settings, model_of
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
    folds: int
    seed: int
    wide: bool

    @classmethod
    def checked(
        cls, modelo: object, metrica: str, tentativas: int, folds: int, amplitude: str, seed: int, untunable: str
    ) -> "Search":
        model = model_of(modelo)
        if not isinstance(model, str) or model not in _SPACES:
            hint = "Para um estimador do scikit-learn, use proteger(GridSearchCV(...))."
            raise error(untunable, f"Só {listed(_SPACES)} têm o que buscar aqui. {hint}")
        counts = whole("tentativas", tentativas, 1), whole("folds", folds, 2), whole("seed", seed, 0)
        return cls(model, metrica, *counts, choice("amplitude", amplitude, ("conservadora", "ampla")) == "ampla")

    def suited_to(self, sample: Sample) -> "Search":
        if self.folds > (rows := len(sample.y)):
            raise error("bad_folds", f"Não dá para formar {self.folds} folds com {rows} linhas. Use menos folds.")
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
        trials = [Trial(Settings(self.model, next_seed(seed, n), **draws)) for n, draws in enumerate(drawn, 1)]
        for fold in folds:  # Fold by fold, so that each is prepared and sorted once, for all the trials.
            attempt_all(trials, FoldScoring(sample, fold, self.metric), tick)
        pairs = enumerate(zip(drawn, trials, strict=True), 1)
        history = pd.DataFrame({"tentativa": n, **draws, **trial.summary()} for n, (draws, trial) in pairs)
        means = history["media"].where(np.isfinite(history["media"]))
        if means.isna().all():
            reason = next((t.failure for t in trials if t.failure), f"{self.metric} é indefinida em algum fold")
            message = f"Nenhuma tentativa deu um resultado ({reason}). Use outra métrica ou menos folds."
            raise error("tuning_failed", message)
        history["melhor"] = (means.cummin() if self.minimises else means.cummax()).ffill()
        best = int(means.argmin() if self.minimises else means.argmax())
        return history, best, Settings(self.model, seed, **drawn[best])


def draw_trial(model: str, wide: bool, predictors: int, stream: Stream) -> dict[str, Any]:
    trial: dict[str, Any] = {}
    for name, ranges in _SPACES[model].items():
        if name == "kernel":
            trial[name] = _KERNELS[stream.index(len(_KERNELS))]
            continue
        low, high = (1, predictors) if name == "mtry" else ranges[wide]
        if isinstance(low, int):
            trial[name] = low + stream.index(high - low + 1)
        else:
            trial[name] = math.exp(math.log(low) + (math.log(high) - math.log(low)) * stream.runif())
    return trial


def next_seed(seed: int, step: int) -> int:
    return (seed + step) % LARGEST_INTEGER

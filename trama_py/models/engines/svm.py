"""The SVM of R's e1071. scikit-learn's LIBSVM fits the machines, and the probabilities use R's random stream."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from ...errors import ml_extra
from ...parallel import run_all
from ...rows.stream import Stream
from ..problem import Problem
from ..settings import Settings
from .platt import Curve, coupled

_KERNELS = {"polynomial": "poly", "radial": "rbf"}  # Those that scikit-learn calls otherwise.
_PARTS = 5


@dataclass(frozen=True, eq=False)
class Scale:
    """R's `scale`, which divides by n - 1. A constant column is left as it is."""

    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        # R sums in extended precision. A last bit here can move where LIBSVM stops, and so the sixth digit.
        mean = values.mean(axis=0, dtype=np.longdouble).astype(float)
        squares = np.square(values - mean).sum(axis=0, dtype=np.longdouble).astype(float)
        deviation = np.sqrt(squares / max(1, len(values) - 1))
        varies = np.ptp(values, axis=0) > 0
        return cls(np.where(varies, mean, 0), np.where(varies, deviation, 1))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) / self.deviation


@dataclass(frozen=True, eq=False)
class Svm:
    machine: Any
    x_scale: Scale


@dataclass(frozen=True, eq=False)
class NumberSvm(Svm):
    y_scale: Scale

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.machine.predict(self.x_scale.apply(x)) * self.y_scale.deviation + self.y_scale.mean


@dataclass(frozen=True, eq=False)
class ClassSvm(Svm):
    levels_met: np.ndarray  # The machine numbers the classes as it met them. This has each one's level.
    curves: list[Curve]  # One for each pair of classes.

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.predict_proba(x).argmax(axis=1)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        decisions = _decisions(self.machine, self.x_scale.apply(x))
        wins = [curve.probability(values) for curve, values in zip(self.curves, decisions.T, strict=True)]
        return coupled(wins, len(self.levels_met))[:, self.levels_met.argsort()]


def fit_svm(problem: Problem, settings: Settings) -> Svm:
    svm = ml_extra("sklearn.svm")
    options = {"C": settings.cost, "gamma": settings.gamma, "kernel": _KERNELS.get(settings.kernel, settings.kernel)}
    x_scale = Scale.of(problem.x.T)
    x = x_scale.apply(problem.x.T)
    if problem.levels is None:
        y_scale = Scale.of(problem.y)
        return NumberSvm(svm.SVR(**options).fit(x, y_scale.apply(problem.y)), x_scale, y_scale)

    new_machine = partial(svm.SVC, decision_function_shape="ovo", **options)
    classes, levels_met = pd.factorize(problem.y)
    stream = Stream(settings.seed)
    curves = []
    for first, second in combinations(range(len(levels_met)), 2):
        rows = np.concatenate([np.flatnonzero(classes == first), np.flatnonzero(classes == second)])
        is_first = classes[rows] == first
        curves.append(Curve.fitted(_held_out_decisions(new_machine, x[rows], is_first, stream), is_first))
    return ClassSvm(new_machine().fit(x, classes), x_scale, levels_met, curves)


def _decisions(machine: Any, x: np.ndarray) -> np.ndarray:
    """A column for each pair of classes, positive for its first. With only two, scikit-learn turns the sign."""
    values = machine.decision_function(x)
    return values if values.ndim == 2 else -values[:, None]


def _held_out_decisions(
    new_machine: Callable[[], Any], x: np.ndarray, is_first: np.ndarray, stream: Stream
) -> np.ndarray:
    """Each row's decision value, from a machine that was fitted without its part of the rows."""
    shuffled = _shuffled(len(x), stream)
    decisions = np.empty(len(x))

    def decide(part: int) -> None:
        places = slice(part * len(x) // _PARTS, (part + 1) * len(x) // _PARTS)
        held_out, others = shuffled[places], np.delete(shuffled, places)
        if is_first[others].all():
            decisions[held_out] = 1
        elif not is_first[others].any():
            decisions[held_out] = -1
        elif len(held_out):
            machine = new_machine().fit(x[others], np.where(is_first[others], 0, 1))
            decisions[held_out] = _decisions(machine, x[held_out])[:, 0]

    run_all([partial(decide, part) for part in range(_PARTS)], cells=len(x) ** 2)
    return decisions


def _shuffled(count: int, stream: Stream) -> np.ndarray:
    places = list(range(count))
    for place, uniform in enumerate(stream.uniforms(count).tolist()):
        other = place + int(uniform * (count - place))
        places[place], places[other] = places[other], places[place]
    return np.array(places)

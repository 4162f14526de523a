"""What each model and the reference answered."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...mark.mark import Mark
from ...splitting.designs.in_time import InTime
from ...table.levels import as_classes, probability_names, recoded
from ..model import Model
from ..protected import Protected
from ..scoring.scored import Scored
from ..scoring.units import ranks_of, stretches

REFERENCE = "referência"


@dataclass(frozen=True)
class Answers:
    predicted: np.ndarray  # Numbers, or positions in the report's levels.
    shares: np.ndarray | None = None  # A row for each of those levels.

    @classmethod
    def of(cls, scored: Scored, levels: list[str] | None) -> Self:
        column = scored.columns["previsto"]
        if levels is None:
            return cls(column.numbers())
        codes, own_levels = as_classes(column)
        predicted = recoded(codes, own_levels, levels)
        if scored.model is None or not scored.model.fitted.has_shares:
            return cls(predicted)
        shares = np.zeros((len(levels), len(predicted)))
        for level, name in zip(own_levels, probability_names(own_levels), strict=True):
            shares[levels.index(level)] = scored.columns[name].numbers()
        return cls(predicted, shares)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.predicted[rows], None if self.shares is None else self.shares[:, rows])


@dataclass(frozen=True)
class Reference:
    """What is known with no model: training's mean, or its class shares."""

    mean: float
    shares: np.ndarray | None
    is_of_last_stretch: bool = False
    is_of_test: bool = False

    @classmethod
    def learnt(
        cls, models: Iterable[Model | Protected], levels: list[str] | None, real: np.ndarray, mark: Mark | None
    ) -> Self | None:
        """For a test with that response and mark. None if no model still has the response that it was fitted on."""
        knowing = [model for model in models if isinstance(model, Model) or model.knows_its_training]
        if not knowing:
            return None
        as_split = [model for model in knowing if not _was_resampled(model, mark)]
        model = as_split[0] if as_split else knowing[0]
        y = model.sample.y if isinstance(model, Model) else model.target
        recent = _last_stretch(model, y)
        if recent is not None:
            y = recent
        if levels is None:
            return cls(float(y.mean()), None, recent is not None)

        shares = np.bincount(recoded(y, model.niveis or [], levels), minlength=len(levels)) / len(y)
        in_test = np.bincount(real, minlength=len(levels)) / len(real)
        by_chance = 3 * np.sqrt(shares * (1 - shares) * (1 / len(y) + 1 / len(real)))  # Three standard errors.
        is_unlike_the_test = (np.abs(shares - in_test) > by_chance).any()
        if is_unlike_the_test and not as_split:
            return cls(np.nan, in_test, is_of_test=True)  # Rebalanced classes would make a reference easy to beat.
        return cls(np.nan, shares, recent is not None)

    def answers(self, rows: int) -> Answers:
        if self.shares is None:
            return Answers(np.full(rows, self.mean))
        return Answers(np.full(rows, self.shares.argmax()), self.shares[:, None].repeat(rows, axis=1))


def _was_resampled(model: Model | Protected, test: Mark | None) -> bool:
    """Whether its training side gained or lost rows after the split."""
    if model.origem:
        return model.origem.grown or model.origem.side_size not in (None, model.memory.rows)
    return test is not None and test.split.train_size not in (None, model.memory.rows)


def _last_stretch(model: Model | Protected, y: np.ndarray) -> np.ndarray | None:
    """In time, the latest responses. Not if they lack a class: a share of 0 would make a reference easy to beat."""
    design = model.design if model.recipe.ordem else None
    if not isinstance(design, InTime):
        return None
    stretch = stretches(ranks_of(design.instants))
    recent = y[stretch == stretch.max()]
    if model.niveis and len(np.unique(recent)) < len(model.niveis):
        return None
    return recent

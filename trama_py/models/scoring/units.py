"""What an interval treats as independent: rows, the design's groups or blocks, or stretches of time."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ...errors import TramaError, listed
from ...language import say, to_say
from ...mark.facts import Recipe
from ...splitting.designs import design_names, design_of
from ...splitting.designs.in_time import InTime
from ...table.frames import Columns
from .jackknife import FEWEST_FOR_A_SPREAD, Level

_FEWEST_GROUPS = 8
FEWEST_INSTANTS = 20
_FEWEST_STRETCHES = 5
# From this correlation between quarters of a stretch, a series is taken to drift.
_MOST_MEMORY = 0.58
# A drifting series that passes for steady does so narrowly. So margins grow steeply, towards infinity at this one.
_ENDLESS_MEMORY = 0.6
_SHORT_SERIES = 64  # Instants. In this many, a calm spell may hide as much of a loss as the margins are widened by.


@dataclass(frozen=True)
class Units:
    """The units of some rows. Each check returns them again: as they were, with wider margins, or with a `lack`."""

    of_row: np.ndarray | None = None  # Numbered from 0. Independent rows need no numbers.
    title: str = ""
    lack: str | None = None  # Why there can be no interval.
    are_rows: bool = False
    are_pooled: bool = False
    widening: float = 1  # Of every margin.
    instants: np.ndarray | None = None  # In time, the rank of each row's instant.

    @classmethod
    def of(cls, recipe: Recipe, columns: Columns, rows: np.ndarray) -> Self:
        """Those of the chosen `rows`, under the design of their split."""
        names = design_names(recipe)
        if not names:
            return cls.of_rows()
        if gone := [name for name in names if name not in columns]:
            reason = to_say("IC indisponível: falta na tabela a coluna {gone}, da divisão. Mantenha-a ao avaliar.")
            return cls.lacking(say(reason, gone=listed(gone)))
        try:
            design = design_of(recipe)(recipe, {name: columns[name].take(rows) for name in names})
        except TramaError as cause:
            return cls.lacking(say("IC indisponível: {cause}", cause=cause.args[0]))
        if isinstance(design, InTime):
            return cls.in_time(design.instants, recipe.ordem)
        return cls.in_clusters(np.asarray(design.clusters()), ", ".join(names), are_groups=bool(recipe.grupo))

    @classmethod
    def of_rows(cls) -> Self:
        return cls(title=say("linhas independentes"), are_rows=True)

    @classmethod
    def in_time(cls, instants: np.ndarray, name: str) -> Self:
        distinct, ranks = np.unique(instants, return_inverse=True)
        if len(distinct) < FEWEST_INSTANTS:
            return cls.too_few(say("{count} instantes", count=len(distinct)), FEWEST_INSTANTS)
        of_row = stretches(ranks)
        title = say("{count} trechos de tempo ({names})", count=of_row.max() + 1, names=name)
        return cls(of_row, title, instants=ranks)

    @classmethod
    def in_clusters(cls, clusters: np.ndarray, names: str, are_groups: bool) -> Self:
        of_row, distinct = pd.factorize(clusters)
        wording = to_say("{count} grupos ({names})") if are_groups else to_say("{count} blocos ({names})")
        title = say(wording, count=len(distinct), names=names)
        return cls.too_few(title, _FEWEST_GROUPS) if len(distinct) < _FEWEST_GROUPS else cls(of_row, title)

    @classmethod
    def too_few(cls, found: str, least: int) -> Self:
        return cls.lacking(say("IC indisponível: há só {found}, e o mínimo é {least}.", found=found, least=least))

    @classmethod
    def lacking(cls, reason: str) -> Self:
        return cls(lack=reason)

    def level(self, confidence: float) -> Level:
        return Level(confidence, self.widening)

    def numbers(self, rows: int) -> np.ndarray:
        return np.arange(rows) if self.of_row is None else self.of_row

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Each unit's sum."""
        return values if self.of_row is None else np.bincount(self.of_row, values)

    def count_with(self, rows: np.ndarray) -> int:
        """How many observations these rows are: themselves, or else their units."""
        return int(np.count_nonzero(rows if self.are_rows else self.totals(rows)))

    def share_that_errs_together(self, rows: int) -> float:
        """One of the rows; or, in groups and blocks, between one and a whole unit's."""
        if self.are_rows or self.instants is not None:
            return 1 / rows
        return 1 / math.sqrt(rows * (self.numbers(rows).max() + 1))

    def hidden_by_calm(self, loss: float) -> float:
        """How much larger a loss may be. A drifting series passes for steady in a calm spell, where it errs least."""
        if self.instants is None:
            return 0
        return loss * (self.widening - 1) * math.sqrt(_SHORT_SERIES / (self.instants.max() + 1))

    def pooled(self, rows: int, most: int) -> Self:
        """Numbered, and no more than `most`. Pools of independent units are independent too."""
        numbers = self.numbers(rows)
        count = int(numbers.max()) + 1
        if count > most:
            numbers = np.random.RandomState(0).permutation(count)[numbers] % most
        return replace(self, of_row=numbers, are_pooled=count > most)

    def after_folds(self) -> Self:
        """In cross-validation each row also trains the models that predict the others. That can double the variance."""
        return replace(self, widening=math.sqrt(2))

    def needing_each(self, *classes: np.ndarray) -> Self:
        """For a metric that sets the rows of one class against those of another."""
        if self.lack:
            return self
        fewest = min(map(self.count_with, classes))
        if fewest >= FEWEST_FOR_A_SPREAD:
            return self
        reason = to_say("IC indisponível: uma das classes só aparece em {count} de {units}, e o mínimo é {least}.")
        if self.are_rows:
            reason = to_say("IC indisponível: cada classe precisa de {least} linhas, e uma tem só {count}.")
        return self.lacking(say(reason, count=fewest, units=self.title, least=FEWEST_FOR_A_SPREAD))

    def with_classes(self, real: np.ndarray) -> Self:
        """In time, the classes must recur through the test: the memory of a class's single wave cannot be measured."""
        if self.instants is None:
            return self
        is_commonest = real == np.bincount(real).argmax()
        return self.needing_each(is_commonest, ~is_commonest).with_memory_of(is_commonest)

    def with_memory_of(self, *series: np.ndarray) -> Self:
        """Stretches are independent only if each series, with a value for each row, forgets well within one."""
        if self.instants is None or self.of_row is None:
            return self
        memory = max(_memory(values, self.instants, int(self.of_row.max()) + 1) for values in series)
        if memory >= _MOST_MEMORY:
            reason = say(
                "IC indisponível: os erros ou a resposta mudam devagar ao longo do teste (tendência, estação ou "
                "memória longa), e o valor só descreve este período."
            )
            return self.lacking(reason)
        widening = 1 / (1 - (max(memory, 0) / _ENDLESS_MEMORY) ** 2)
        return replace(self, widening=max(self.widening, widening))


def ranks_of(instants: np.ndarray) -> np.ndarray:
    """Each row's instant, numbered from 0 in order."""
    return np.unique(instants, return_inverse=True)[1]


def runs_of(ranks: np.ndarray, count: int) -> np.ndarray:
    """Each row's run, among that many runs of equally many instants."""
    return ranks * count // (ranks.max() + 1)


def stretches(ranks: np.ndarray) -> np.ndarray:
    """The runs that are taken as independent. They are few, so that each is long beside the memory of the series."""
    return runs_of(ranks, max(_FEWEST_STRETCHES, int(np.cbrt(ranks.max() + 1))))


def means_by(runs: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(runs, values) / np.bincount(runs)


def _memory(values: np.ndarray, instants: np.ndarray, stretch_count: int) -> float:
    """The correlation between neighbouring quarters of a stretch: as measured, or as shorter runs may imply."""
    quarters = 4 * stretch_count
    runs = min(4 * quarters, int(instants.max()) + 1)  # Sixteenths of a stretch, or else single instants.
    bias = 3 / runs  # A correlation near 1 is measured about this much too low.
    measured = _lag_one(values, instants, runs)
    standard_error = math.sqrt((1 - measured**2) / runs)
    implied = max(measured + bias + standard_error, 0) ** (runs / quarters)
    return max(_lag_one(values, instants, quarters), implied)


def _lag_one(values: np.ndarray, instants: np.ndarray, runs: int) -> float:
    """The autocorrelation of the means of that many runs of instants."""
    means = means_by(runs_of(instants, runs), values)
    if not np.isfinite(means).all() or np.allclose(means, means[0], atol=0, rtol=1e-12):
        return -1  # A constant has no memory.
    means -= means.mean()
    return float(means[1:] @ means[:-1] / (means @ means))

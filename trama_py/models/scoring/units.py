"""What an interval treats as independent: rows, the design's groups or blocks, or stretches of time."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from ...errors import TramaError, listed
from ...language import say, to_say
from ...mark.facts import Recipe
from ...splitting.designs import design_names, design_of
from ...splitting.designs.in_time import InTime
from ...table.frames import Columns

FEWEST_GROUPS = 8
FEWEST_INSTANTS = 20
_FEWEST_STRETCHES = 5


@dataclass(frozen=True)
class Units:
    of_row: np.ndarray | None = None  # Numbered from 0. None if the rows themselves are independent.
    title: str = ""
    lack: str | None = None  # Why there can be no interval.
    crossed: bool = False  # Whether the rows were predicted by cross-validation.

    @classmethod
    def of(cls, recipe: Recipe, columns: Columns, rows: np.ndarray) -> Self:
        """Those of the chosen `rows`, under the design of their split."""
        names = design_names(recipe)
        if not names:
            return cls(title=say("linhas independentes"))
        if gone := [name for name in names if name not in columns]:
            reason = say(
                "IC indisponível: falta na tabela a coluna {gone}, que a divisão usou. Mantenha-a no que for avaliar.",
                gone=listed(gone),
            )
            return cls.lacking(reason)
        try:
            design = design_of(recipe)(recipe, {name: columns[name].take(rows) for name in names})
        except TramaError as cause:
            return cls.lacking(say("IC indisponível: {cause}", cause=cause.args[0]))
        if isinstance(design, InTime):
            return cls._in_time(design.instants, recipe.ordem)
        return cls._in_clusters(np.asarray(design.clusters()), ", ".join(names), are_groups=bool(recipe.grupo))

    @classmethod
    def _in_time(cls, instants: np.ndarray, name: str) -> Self:
        count = len(pd.unique(instants))
        if count < FEWEST_INSTANTS:
            reason = to_say(
                "IC indisponível: há poucos instantes: {count}, e são precisos {least}. Use um teste maior."
            )
            return cls.lacking(say(reason, count=count, least=FEWEST_INSTANTS))
        of_row = stretches(instants)
        return cls(of_row, say("{count} trechos de tempo ({names})", count=of_row.max() + 1, names=name))

    @classmethod
    def _in_clusters(cls, clusters: np.ndarray, names: str, are_groups: bool) -> Self:
        if are_groups:
            title = to_say("{count} grupos ({names})")
            reason = to_say("IC indisponível: há poucos grupos: {count}, e são precisos {least}. Use um teste maior.")
        else:
            title = to_say("{count} blocos ({names})")
            reason = to_say("IC indisponível: há poucos blocos: {count}, e são precisos {least}. Use um teste maior.")
        of_row, distinct = pd.factorize(clusters)
        if len(distinct) < FEWEST_GROUPS:
            return cls.lacking(say(reason, count=len(distinct), least=FEWEST_GROUPS))
        return cls(of_row, say(title, count=len(distinct), names=names))

    @classmethod
    def lacking(cls, reason: str) -> Self:
        return cls(lack=reason)

    def after_folds(self) -> Self:
        return replace(self, crossed=True)

    def nominal(self, confidence: float) -> float:
        """The level to compute limits at, so that they cover with `confidence`.

        In cross-validation each row also trains the models that predict the others. That can double the variance.
        """
        if not self.crossed:
            return confidence
        quantile = math.sqrt(2) * NormalDist().inv_cdf((1 + confidence) / 2)
        return 2 * NormalDist().cdf(quantile) - 1


def stretches(instants: np.ndarray) -> np.ndarray:
    """Runs of equally many instants. They are few, so that each is long beside the memory of the series."""
    ranks, distinct = pd.factorize(instants, sort=True)
    return ranks * max(_FEWEST_STRETCHES, int(np.cbrt(len(distinct)))) // len(distinct)

"""What an interval treats as independent: rows, the design's groups or blocks, or stretches of time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ...errors import TramaError, listed
from ...mark.facts import Recipe
from ...splitting.designs import design_of
from ...splitting.designs.in_time import InTime
from ...table.frames import Columns

FEWEST_GROUPS = 8
FEWEST_INSTANTS = 20
_FEWEST_STRETCHES = 5


@dataclass(frozen=True)
class Units:
    of_row: np.ndarray | None = None  # Numbered from 0. None if the rows themselves are independent.
    title: str = "linhas independentes"
    lack: str | None = None  # Why there can be no interval.

    @classmethod
    def of(cls, recipe: Recipe, columns: Columns, rows: np.ndarray) -> Self:
        """Those of the chosen `rows`, under the design of their split."""
        kind = design_of(recipe)
        names = kind.names_in(recipe)
        if not names:
            return cls()
        split = f"a divisão foi {kind.title(recipe, False)}"
        if gone := [name for name in names if name not in columns]:
            return cls.lacking(f"{split}, e falta na tabela a coluna {listed(gone)}. Mantenha-a no que for avaliar.")
        try:
            design = kind(recipe, {name: columns[name].take(rows) for name in names})
        except TramaError as cause:
            return cls.lacking(f"{split}. {cause.args[0]}")
        if isinstance(design, InTime):
            found, least, unit = len(pd.unique(design.instants)), FEWEST_INSTANTS, "instantes"
            of_row = stretches(design.instants)
            title = f"{of_row.max() + 1} trechos de tempo"
        else:
            of_row, distinct = pd.factorize(np.asarray(design.clusters()))
            found, least, unit = len(distinct), FEWEST_GROUPS, "grupos" if recipe.grupo else "blocos"
            title = f"{found} {unit}"
        if found < least:
            return cls.lacking(f"{split}, e há poucos {unit}: {found}, e são precisos {least}. Use um teste maior.")
        return cls(of_row, f"{title} ({', '.join(names)})")

    @classmethod
    def lacking(cls, reason: str) -> Self:
        return cls(None, "", f"IC indisponível: {reason}")


def stretches(instants: np.ndarray) -> np.ndarray:
    """Runs of equally many instants. They are few, so that each is long beside the memory of the series."""
    ranks, distinct = pd.factorize(instants, sort=True)
    return ranks * max(_FEWEST_STRETCHES, int(np.cbrt(len(distinct)))) // len(distinct)

"""What every design does: check its columns, draw the sides, fold a table, and describe a side."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from ...errors import error, listed, shown, warn
from ...mark.facts import Recipe
from ...mark.mark import TEST, TRAIN
from ...mark.units import Unit
from ...rows.stream import Stream
from ...table.frames import Columns
from ...table.kinds import CLASSES
from ..prepared import Draw, Prepared

Fold = tuple[np.ndarray, np.ndarray]  # The positions to fit on, and to validate on.
FoldLimit = tuple[int, str]  # The most folds that a table allows, and what sets that.


class Design(ABC):
    """A recipe, bound to the columns of one table. A subclass checks their names, and calls this with the rest."""

    draws_at_random: ClassVar[bool] = True

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        self.recipe = recipe
        self.columns = {name: columns[name] for name in self.names_in(recipe)}

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        """The columns that the design goes by."""
        return ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.names_in(self.recipe)

    def subset(self, rows: np.ndarray) -> Self:
        return type(self)(self.recipe, {name: column.take(rows) for name, column in self.columns.items()})

    @abstractmethod
    def draw(self, table: Prepared, share: float, stream: Stream) -> Draw: ...

    @staticmethod
    def stratifies(recipe: Recipe, response_kind: str) -> bool:
        return False

    def unit(self, draw: Draw) -> Unit | None:
        """What the draw holds out beyond the test's own rows."""
        return None

    def advise(self, table: Prepared, draw: Draw) -> None:
        """Warn of what the user may not have meant. No row changes."""
        if table.response.kind not in CLASSES:
            return
        codes, levels = table.response.encoded()
        train, test = (np.bincount(codes[rows], minlength=len(levels)) for rows in draw)
        absent = [
            f"no {side} falta {listed(levels.filter((here == 0) & (there > 0)).to_pylist())}"
            for side, here, there in ((TRAIN, train, test), (TEST, test, train))
            if there[here == 0].any()
        ]
        if absent:
            way_out = "Mude `proporcao` ou " + ("`seed`." if self.draws_at_random else "use um período mais longo.")
            name = shown(self.recipe.resposta)
            warn(f"Nem toda classe de {name} ficou nos dois lados: {'; '.join(absent)}. {way_out}")

    def folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        """`y` is the response: positions in its levels if `classes`, or else numbers."""
        most, reason = self.most_folds(y, classes)
        if count > most:
            message = f"Não dá para formar {count} folds: o máximo é {most} ({reason}). Use menos folds."
            raise error("bad_folds", message)
        return self._folds(y, classes, count, stream)

    def clusters(self) -> np.ndarray | None:
        """Each row's cluster, from 0, if rows of one cluster must stay together."""
        return None

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        """Whether a fold that was made elsewhere holds out what this design does."""
        clusters = self.clusters()
        return clusters is None or not np.isin(clusters[validation], clusters[training]).any()

    @abstractmethod
    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit: ...

    @abstractmethod
    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]: ...

    @staticmethod
    @abstractmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        """The words after "Divisão" in the summary."""

    def summary(self) -> dict[str, object]:
        """What the summary says of a side, given the design bound to that side."""
        return {}


def leaving_each_out(fold_of: np.ndarray, count: int) -> list[Fold]:
    return [(np.flatnonzero(fold_of != n), np.flatnonzero(fold_of == n)) for n in range(count)]

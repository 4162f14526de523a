"""Temporal folds of a set length, with a training period that may slide."""

import numpy as np

from ...errors import error
from ...rows.stream import Stream
from ..timeline import length_of
from .base import Fold
from .in_time import InTime


class Backtest(InTime):
    def __init__(self, design: InTime, horizonte: object, janela: object) -> None:
        super().__init__(design.recipe, design.columns)
        self._horizon, self._window = self._length("horizonte", horizonte), self._length("janela", janela)

    def _length(self, argument: str, given: object) -> float:
        length = 0 if given is None else length_of(argument, given, self.recipe.ordem, self.column).value
        if given is not None and not length:
            raise error("bad_param", f"`{argument}` deve ser maior que 0.")
        return length

    def _fold_of(self, count: int) -> np.ndarray:
        if not self._horizon:
            return super()._fold_of(count)
        fold_of = count - 1 - np.minimum(_lengths_back(self.instants, self._horizon), count).astype(np.intp)
        empty = np.flatnonzero(np.bincount(fold_of + 1, minlength=count + 1) == 0)
        if len(empty) and empty[0] == 0:
            message = f"{count} períodos desse `horizonte` não deixam linha de treino: {self.span()}."
            raise error("bad_folds", f"{message} Use menos folds, ou um `horizonte` menor.")
        if len(empty):
            message = f"O período de validação do fold {empty[0]} não tem linhas."
            raise error("bad_folds", f'{message} Use um `horizonte` maior, com a unidade se for de tempo: "28D".')
        return fold_of

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        folds = super()._folds(y, classes, count, stream)
        if not self._window:
            return folds
        return [(rows[_lengths_back(self.instants[rows], self._window) == 0], held_out) for rows, held_out in folds]


def _lengths_back(instants: np.ndarray, length: float) -> np.ndarray:
    """How many whole lengths lie between each instant and the last."""
    # In doubles, 0.3 - 0.2 is less than 0.1.
    slack = 4 * np.spacing(max(np.abs(instants).max(), length)) if instants.dtype.kind == "f" else 0
    if not np.isfinite(slack):
        raise error("bad_order", "`horizonte` e `janela` pedem instantes finitos. Remova as linhas com infinitos.")
    return (instants.max() - instants + slack) // length

"""Temporal folds of a set length, with a training period that may slide."""

import numpy as np

from ...errors import error
from ...language import say
from ...rows.stream import Stream
from ..timeline import length_of
from .base import Fold
from .in_time import InTime


class Backtest(InTime):
    def __init__(self, design: InTime, horizonte: object, janela: object) -> None:
        super().__init__(design.recipe, design.columns)
        self._horizon = self._length("horizonte", horizonte)
        self._window = self._length("janela", janela)

    def _length(self, argument: str, given: object) -> float:
        if given is None:
            return 0
        length = length_of(argument, given, self.recipe.ordem, self.column).value
        if not length:
            raise error("bad_param", say("`{argument}` deve ser maior que 0.", argument=argument))
        return length

    def _fold_of(self, count: int) -> np.ndarray:
        if not self._horizon:
            return super()._fold_of(count)
        periods_back = np.minimum(_lengths_back(self.instants, self._horizon), count).astype(np.intp)
        sizes = np.bincount(periods_back, minlength=count + 1)[::-1]  # The first training period, then each fold's.
        if not sizes[0]:
            message = say(
                "{count} períodos desse `horizonte` não deixam linha de treino: {order} vai de {first} a {last}. Use "
                "menos folds, ou um `horizonte` menor.",
                count=count,
                **self._extent(),
            )
            raise error("bad_folds", message)
        if not sizes.all():
            message = say(
                "O período de validação do fold {fold} não tem linhas. Use um `horizonte` maior, com a unidade se for "
                'de tempo: "28D".',
                fold=sizes.argmin(),
            )
            raise error("bad_folds", message)
        return count - 1 - periods_back

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        folds = super()._folds(y, classes, count, stream)
        if not self._window:
            return folds
        return [(self._in_window(training), validation) for training, validation in folds]

    def _in_window(self, training: np.ndarray) -> np.ndarray:
        return training[_lengths_back(self.instants[training], self._window) == 0]


def _lengths_back(instants: np.ndarray, length: float) -> np.ndarray:
    """How many whole lengths lie between each instant and the last."""
    slack = 0
    if instants.dtype.kind == "f":  # In doubles, 0.3 - 0.2 is less than 0.1.
        slack = 4 * np.spacing(max(np.abs(instants).max(), length))
    if not np.isfinite(slack):
        message = say("`horizonte` e `janela` pedem instantes finitos. Remova as linhas com infinitos.")
        raise error("bad_order", message)
    return (instants.max() - instants + slack) // length

"""Temporal folds of a set length, with a training period that may slide."""

import numpy as np

from ...errors import error
from ...language import say
from ...mark.units import months_before
from ...rows.stream import Stream
from ..cuts_and_lengths import Reading, length_of
from .base import Fold
from .in_time import InTime


class Backtest(InTime):
    def __init__(self, design: InTime, horizonte: object, janela: object) -> None:
        super().__init__(design.recipe, design.columns)
        self._horizon = self._length("horizonte", horizonte)
        self._window = self._length("janela", janela)

    def _length(self, argument: str, given: object) -> Reading | None:
        if given is None:
            return None
        length = length_of(argument, given, self.recipe.ordem, self.column)
        if not length.written:
            raise error("bad_param", say("`{argument}` deve ser maior que 0.", argument=argument))
        return length

    def _fold_of(self, count: int) -> np.ndarray:
        if self._horizon is None:
            return super()._fold_of(count)
        periods_back = self._lengths_back(np.arange(len(self.instants)), self._horizon, count)
        sizes = np.bincount(periods_back, minlength=count + 1)[::-1]  # The first training period, then each fold's.
        if not sizes[0]:
            message = say(
                "{count} períodos desse `horizonte` não deixam linha de treino: {order} vai de {first} a {last}. "
                "Diminua `horizonte` ou, se forem mais de 2, os folds.",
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
        if self._window is None:
            return folds
        return [(rows[self._lengths_back(rows, self._window, 1) == 0], validation) for rows, validation in folds]

    def _lengths_back(self, rows: np.ndarray, length: Reading, most: int) -> np.ndarray:
        """How many whole lengths lie between each of these rows and the last of them, up to `most`."""
        instants = self.instants[rows]
        if not length.months:
            return np.minimum(_fixed_lengths_back(instants, length.value), most).astype(np.intp)
        last = rows[instants.argmax()]
        ends = [months_before(self.column, last, n * length.months, keep_month_end=True) for n in range(most, 0, -1)]
        return most - np.searchsorted(ends, instants)


def _fixed_lengths_back(instants: np.ndarray, length: float) -> np.ndarray:
    slack = 0
    if instants.dtype.kind == "f":  # In doubles, 0.3 - 0.2 is less than 0.1.
        slack = 4 * np.spacing(max(np.abs(instants).max(), length))
    if not np.isfinite(slack):
        message = say("`horizonte` e `janela` pedem instantes finitos. Remova as linhas com infinitos.")
        raise error("bad_order", message)
    back = instants.max() - instants + slack
    if length > float(back.max()) * 2:  # It may not even fit the column's integers.
        return np.zeros(len(back))
    return back // length

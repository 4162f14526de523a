"""The past for training and the future for the test. Rows of one instant stay together."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import error, shown
from ...mark.facts import Recipe
from ...mark.units import Period, ends_of
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, check_complete, find_column
from ...table.kinds import KIND_NAMES, NUMERIC
from .. import r_rules
from ..prepared import Draw, Prepared
from .base import Design, Fold, FoldLimit


class InTime(Design):
    draws_at_random = False

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        name = find_column("ordem", recipe.ordem, columns)
        super().__init__(replace(recipe, ordem=name, grupo=()), columns)
        self.instants = instants_of(name, columns[name])

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        return (recipe.ordem,)

    def draw(self, table: Prepared, share: float, stream: Stream) -> Draw:
        if self.instants.min() == self.instants.max():
            message = f"A coluna {shown(self.recipe.ordem)}, de `ordem`, tem um único instante."
            raise error("bad_order", f"{message} Escolha uma que tenha dois ou mais.")
        return Draw.of(r_rules.by_time(self.instants, share))

    def unit(self, draw: Draw) -> Period:
        start = np.asarray(self.instants[draw.test].min()).item()
        return Period(self.names, ends=ends_of(self.columns.values(), draw.train), start=start)

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        return bool(self.instants[training].max() < self.instants[validation].min())

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return len(pd.unique(self.instants)) - 1, "os instantes, menos um"

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        ranks, distinct = pd.factorize(self.instants, sort=True)
        fold_of = r_rules.deal_by_time(ranks, len(distinct), count)
        return [(np.flatnonzero(fold_of < n), np.flatnonzero(fold_of == n)) for n in range(count)]

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        return f"temporal, por {recipe.ordem}"

    def summary(self) -> dict[str, object]:
        ends = self.columns[self.recipe.ordem].take(np.array([self.instants.argmin(), self.instants.argmax()]))
        return dict(zip(("inicio", "fim"), ends.text().to_pylist(), strict=True))


def instants_of(name: str, column: Column) -> np.ndarray:
    check_complete(name, column)
    if column.kind in NUMERIC or isinstance(column.values.dtype, pd.PeriodDtype):
        return column.exact()
    example = column.take(slice(1)).text().to_pylist()
    raise error(
        "bad_order",
        f"`ordem` pede números ou datas, mas a coluna {shown(name)} é {KIND_NAMES[column.kind]} "
        f"(por exemplo, {shown(example[0] if example else '')}). Converta-a com pandas.to_datetime. Se veio de um "
        'arquivo com datas como 01/02/2024, diga a ordem delas: ler(..., datas="dma") ou --datas dma ("mda" para '
        "mês primeiro).",
    )

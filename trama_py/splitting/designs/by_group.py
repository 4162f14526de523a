"""Whole groups drawn at random. The share is of the groups, not of the rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...errors import error, listed
from ...mark.facts import Recipe
from ...mark.units import Groups, ends_of, pack
from ...rows.hashes import group_hashes
from ...rows.stream import Stream
from ...table.frames import Columns, check_complete, find_column
from .. import r_rules
from ..prepared import Draw, Prepared
from .base import Design, Fold, FoldLimit, leaving_each_out


class ByGroup(Design):
    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        names = tuple(find_column("grupo", name, columns) for name in recipe.grupo)
        super().__init__(replace(recipe, ordem="", grupo=names), columns)
        for name, column in self.columns.items():
            check_complete(name, column)

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        return recipe.grupo

    @cached_property
    def groups(self) -> tuple[np.ndarray, int]:
        """Each row's group, numbered by first appearance, and how many there are."""
        return self.columns[self.names[0]].groups()

    def draw(self, table: Prepared, share: float, stream: Stream) -> Draw:
        groups, count = self.groups
        if count < 2:
            message = f"A coluna {listed(self.names)}, de `grupo`, tem um único grupo."
            raise error("bad_groups", f"{message} Escolha uma que tenha dois ou mais.")
        return Draw.of(r_rules.at_random(count, share, stream)[groups])

    def unit(self, draw: Draw) -> Groups:
        groups, count = self.groups
        some_row = np.full(count, -1)
        some_row[groups[draw.test]] = draw.test
        rows = some_row[some_row >= 0]
        hashes = group_hashes((column.take(rows) for column in self.columns.values()), len(rows))
        return Groups(self.names, pack(hashes), ends_of(self.columns.values(), draw.train))

    def clusters(self) -> np.ndarray:
        return self.groups[0]

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return self.groups[1], "os grupos"

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        groups, total = self.groups
        return leaving_each_out(r_rules.deal(total, count, stream)[groups], count)

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        return f"por grupo de {' e '.join(recipe.grupo)}"

    def summary(self) -> dict[str, object]:
        return {"grupos": self.groups[1]}

"""Whole groups drawn at random. The share is of the groups, not of the rows."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from ...errors import error, listed
from ...mark.facts import Recipe
from ...mark.mark import TRAIN
from ...mark.units import Groups, Unit, ends_of, pack
from ...rows.hashes import group_hashes
from ...rows.stream import Stream
from ...table.frames import Columns, check_complete, find_column
from .. import r_rules
from ..prepared import Draw
from ..strata import Response
from .base import Advice, Design, Fold, FoldLimit, in_words, leaving_each_out


class ByGroup(Design):
    for_absent_class = 'Use estrategia="grupo_estratificado", ou mude `proporcao` ou `seed`.'
    for_far_share: ClassVar[str] = (
        'os grupos são muito desiguais. Para a proporção valer nas linhas, use estrategia="grupo_estratificado".'
    )

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        super().__init__(self._checked(recipe, columns), columns)

    @staticmethod
    def _checked(recipe: Recipe, columns: Columns) -> Recipe:
        given = (
            (str(recipe.grupo),) if str(recipe.grupo) in columns else recipe.grupo
        )  # A column's name may be a tuple.
        names = tuple(dict.fromkeys(find_column("grupo", name, columns) for name in given or ("",)))
        if len(names) == 1:  # In a combination, a gap is a value.
            check_complete(names[0], columns[names[0]])
        return replace(recipe, ordem="", grupo=names)

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        return recipe.grupo

    @cached_property
    def groups(self) -> tuple[np.ndarray, int]:
        """Each row's group, numbered by first appearance, and how many there are."""
        first, *others = (self.columns[name] for name in self.names)
        if not others:
            return first.groups()
        codes, distinct = pd.factorize(self._hashes(slice(None)))
        return codes, len(distinct)

    def _hashes(self, rows: np.ndarray | slice) -> np.ndarray:
        columns = [self.columns[name].take(rows) for name in self.names]
        return group_hashes(columns, len(columns[0]))

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        groups, count = self.groups
        if count < 2:
            message = f"A coluna {listed(self.names)}, de `grupo`, tem um único grupo."
            raise error("bad_groups", f"{message} Escolha uma que tenha dois ou mais.")
        return Draw.of(self._test_groups(response, share, stream)[groups])

    def _test_groups(self, response: Response, share: float, stream: Stream) -> np.ndarray:
        return r_rules.at_random(self.groups[1], share, stream)

    def unit(self, draw: Draw, training: np.ndarray) -> Unit:
        ends = ends_of((self.columns[name] for name in self.names), training)
        return Groups(self.names, pack(self._hashes(self._one_row_a_group(draw.test))), ends)

    def _one_row_a_group(self, rows: np.ndarray) -> np.ndarray:
        groups, count = self.groups
        some_row = np.full(count, -1)
        some_row[groups[rows]] = rows
        return some_row[some_row >= 0]

    def advice(self, response: Response, sides: dict[str, np.ndarray]) -> Advice:
        advice = super().advice(response, sides)
        if self.far_share(sides, len(response)):
            # A few even groups cannot come near either, and no other design would help.
            held_out = sum(len(self._one_row_a_group(rows)) for role, rows in sides.items() if role != TRAIN)
            if far := self.far_share(sides, len(response), 1 - held_out / self.groups[1]):
                advice["share"] = f"{far}: {self.for_far_share}"
        return advice

    def clusters(self) -> np.ndarray:
        return self.groups[0]

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return self.groups[1], "os grupos"

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        groups, total = self.groups
        return leaving_each_out(r_rules.deal(total, count, stream)[groups], count)

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        return f"por grupo de {in_words(recipe.grupo)}"

    def summary(self) -> dict[str, object]:
        return {"grupos": self.groups[1]}

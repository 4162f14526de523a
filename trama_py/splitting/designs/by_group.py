"""Whole groups drawn at random. The share is of the groups, not of the rows."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import error, listed
from ...mark.facts import Recipe
from ...mark.mark import TRAIN
from ...mark.units import Groups, Unit, ends_of, pack
from ...rows.hashes import group_hashes
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, check_complete, find_column
from ...table.spellings import Respelt, respelling, respelt
from .. import r_rules
from ..language import Language
from ..pictures.units import draw_groups
from ..prepared import Draw
from ..r_code import trama_code
from ..shares import shares_asked
from ..strata import Response
from .base import Advice, Design, Fold, FoldLimit, in_words, leaving_each_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        if not others and first.kind == "text":
            codes, texts = self._encoded[self.names[0]]
            return codes, len(texts)
        if not others:
            return first.groups()
        codes, distinct = pd.factorize(self._hashes(slice(None)))
        return codes, len(distinct)

    @cached_property
    def _encoded(self) -> dict[str, tuple[np.ndarray, pa.Array]]:
        return {n: self.columns[n].encoded() for n in self.names if self.columns[n].kind in ("text", "factor")}

    @cached_property
    def respelt(self) -> dict[str, Respelt]:
        """The columns in which one id is written in several ways."""
        return {name: found for name, encoded in self._encoded.items() if (found := respelt(*encoded))}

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
        for name, found in self.respelt.items():
            advice["ids"] = f"Como no R, cada grafia contou como um grupo. {respelling(name, found.examples)}"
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

    @classmethod
    def picture(cls, ax: "Axes", sides: dict[str, Self], responses: dict[str, Column], left_out: int) -> None:
        draw_groups(ax, in_words(sides[TRAIN].names), {role: np.bincount(s.clusters()) for role, s in sides.items()})

    @staticmethod
    def method(recipe: Recipe, stratified: bool, say: Language) -> str:
        of_rows = stratified or recipe.pacote != Recipe.pacote
        unit = say("das linhas", "of the rows") if of_rows else say("dos grupos", "of the groups")
        names = say.names(*recipe.estratos or [recipe.resposta])
        even = say(f", equilibrando {names} entre os lados", f", balancing {names} between the sides") * stratified
        how = f"{even}, {shares_asked(recipe, unit, say)}."
        return say(f"Foram sorteados grupos inteiros{how}", f"Whole groups were drawn at random{how}")

    @staticmethod
    def guarantee(recipe: Recipe, say: Language) -> str:
        names = say.names(*recipe.grupo)
        return say(
            f"Nenhum grupo, definido por {names}, está em mais de um lado.",
            f"No group, as defined by {names}, is on more than one side.",
        )

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        if recipe.estrategia != "grupo" or len(recipe.grupo) > 1:
            return ""
        return trama_code(recipe, estrategia="grupo", grupo=recipe.grupo[0], seed=recipe.seed)

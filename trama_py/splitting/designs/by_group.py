"""Whole groups drawn at random. The share is of the groups, not of the rows."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import error, listed
from ...language import say
from ...mark.facts import Recipe
from ...mark.mark import TRAIN
from ...mark.units import Groups, Unit, ends_of, pack
from ...rows.hashes import group_hashes
from ...rows.stream import Stream
from ...table.frames import Columns, check_complete, find_column
from ...table.kinds import NUMERIC
from ...table.spellings import Respelt, respelling, respelt
from .. import r_rules
from ..balance import MOST_STRATA
from ..prepared import Draw
from ..strata import Response
from .advice import FAR, absent_classes, far_share, training_share
from .base import Advice, Design, Fold, FoldLimit, RowsByRole, leaving_each_out


class ByGroup(Design):
    draws_at_random = True
    draws_from_r = True
    needs: ClassVar[tuple[str, ...]] = ("grupo",)
    takes: ClassVar[tuple[str, ...]] = ("validacao",)

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        super().__init__(self._checked(recipe, columns), columns)

    @staticmethod
    def _checked(recipe: Recipe, columns: Columns) -> Recipe:
        given = recipe.grupo or ("",)  # A blank name gets the error that lists the columns.
        if str(recipe.grupo) in columns:  # One column's name may be a tuple.
            given = (str(recipe.grupo),)
        names = tuple(dict.fromkeys(find_column("grupo", name, columns) for name in given))
        if len(names) == 1:  # In a combination, a gap is a value.
            check_complete(names[0], columns[names[0]])
        return replace(recipe, grupo=names)

    @cached_property
    def groups(self) -> tuple[np.ndarray, int]:
        """Each row's group, numbered by first appearance, and how many there are."""
        if len(self.names) > 1:
            codes, distinct = pd.factorize(self._hashes(slice(None)))
            return codes, len(distinct)
        (name,) = self.names
        if self.columns[name].kind == "text":  # `respelt` needs the same codes, so they are worked out once.
            codes, texts = self._encoded_texts[name]
            return codes, len(texts)
        return self.columns[name].groups()

    @cached_property
    def _encoded_texts(self) -> dict[str, tuple[np.ndarray, pa.Array]]:
        names = [name for name in self.names if self.columns[name].kind in ("text", "factor")]
        return {name: self.columns[name].encoded() for name in names}

    @cached_property
    def respelt(self) -> dict[str, Respelt]:
        """The columns in which one id is written in several ways."""
        return {name: found for name, encoded in self._encoded_texts.items() if (found := respelt(*encoded))}

    def _hashes(self, rows: np.ndarray | slice) -> np.ndarray:
        columns = [self.columns[name].take(rows) for name in self.names]
        return group_hashes(columns, len(columns[0]))

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        groups, count = self.groups
        if count < 2:
            message = say(
                "A coluna {names}, de `grupo`, tem um único grupo. Escolha uma que tenha dois ou mais.",
                names=listed(self.names),
            )
            raise error("bad_groups", message)
        return Draw.of(self._test_groups(response, share, stream)[groups])

    def _test_groups(self, response: Response, share: float, stream: Stream) -> np.ndarray:
        """A mask over the groups."""
        return r_rules.at_random(self.groups[1], share, stream)

    def unit(self, draw: Draw, training: np.ndarray) -> Unit:
        ends = ends_of((self.columns[name] for name in self.names), training)
        return Groups(self.names, pack(self._hashes(self._one_row_a_group(draw.test))), ends)

    def _one_row_a_group(self, rows: np.ndarray) -> np.ndarray:
        groups, count = self.groups
        some_row = np.full(count, -1)
        some_row[groups[rows]] = rows  # Each group keeps the last of its rows.
        return some_row[some_row >= 0]

    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        advice = absent_classes(self.recipe, response, sides, self._for_absent_class(response))
        far = far_share(self.recipe, sides, len(response), self._for_far_share(response))
        # A few even groups cannot come near the share either, and no other design would help.
        if far and self._are_uneven(sides, len(response)):
            advice |= far
        return advice | self._respelt_advice()

    def _respelt_advice(self) -> Advice:
        if not self.respelt:
            return {}
        found = (respelling(name, spellings.examples) for name, spellings in self.respelt.items())
        return {"ids": " ".join([say("Como no R, cada grafia contou como um grupo."), *found])}

    def _for_absent_class(self, response: Response) -> str:
        if self._could_balance(response):
            return say('Use estrategia="grupo_estratificado", ou mude `proporcao` ou `seed`.')
        return say("Mude `proporcao` ou `seed`.")

    def _for_far_share(self, response: Response) -> str:
        if self._could_balance(response):
            return say(
                "Os grupos são muito desiguais. Para a proporção valer nas linhas, use "
                'estrategia="grupo_estratificado".'
            )
        return say("Os grupos são muito desiguais. Mude `proporcao` ou `seed`.")

    def _could_balance(self, response: Response) -> bool:
        """Whether this very call would run with estrategia="grupo_estratificado"."""
        if not self.recipe.estratificar or self.recipe.pacote != Recipe.pacote:
            return False
        return response.column.kind in NUMERIC or len(response.classes.sizes) <= MOST_STRATA

    def _are_uneven(self, sides: RowsByRole, rows: int) -> bool:
        """Whether training's share of the rows is far from its share of the groups."""
        held_out = sum(len(self._one_row_a_group(side)) for role, side in sides.items() if role != TRAIN)
        share_of_groups = 1 - held_out / self.groups[1]
        return abs(training_share(sides, rows) - share_of_groups) > FAR

    def clusters(self) -> np.ndarray:
        return self.groups[0]

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return self.groups[1], say("os grupos")

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        groups, total = self.groups
        return leaving_each_out(r_rules.deal(total, count, stream)[groups], count)

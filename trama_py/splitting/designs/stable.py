"""A side for each id by its hash, so that no id changes sides as the table grows. Its folds are by group."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from ...errors import error, listed, shown
from ...language import say, to_say
from ...mark.facts import Recipe
from ...mark.units import StableIds, Unit, ends_of
from ...parallel import run_all
from ...rows.hashes import row_hashes, sampled_rows
from ...rows.stable_ids import places_of
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns
from ...table.kinds import DURATIONS, kind_name
from ...table.levels import first_rows
from ..prepared import Draw
from ..strata import Response
from .advice import absent_classes, far_share
from .base import Advice, RowsByRole
from .by_group import ByGroup

_SAMPLE = 4000
_FOR_ABSENT_CLASS = to_say("Essa classe está em poucos ids: junte-a a outra, ou mude `proporcao`.")
_FOR_FAR_SHARE = to_say("Cada id tem o seu lado, e a proporção só se aproxima da pedida quando há muitos ids.")


class Stable(ByGroup):
    draws_from_r = False

    @staticmethod
    def _checked(recipe: Recipe, columns: Columns) -> Recipe:
        recipe = ByGroup._checked(recipe, columns)
        for name in recipe.grupo:
            if columns[name].kind in ("datetime", *DURATIONS):  # Their text depends on the unit and the zone.
                message = say(
                    "Um id estável é um número, um texto ou uma data, mas a coluna {name} é {kind}. Converta-a em "
                    "texto, com .astype(str).",
                    name=shown(name),
                    kind=kind_name(columns[name].kind),
                )
                raise error("bad_groups", message)
        return recipe

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        draw = Draw.of(self._is_test(stream.seed, share))
        if draw.has_an_empty_side():
            message = say(
                "Os {count} id(s) de {names} caíram todos no mesmo lado. Use uma coluna com mais ids. Se a tabela "
                "veio de outra divisão estável, mude `seed`.",
                count=self.groups[1],
                names=listed(self.names),
            )
            raise error("bad_groups", message)
        return draw._replace(rule=StableIds(self.names, seed=stream.seed, start=share))

    def _is_test(self, seed: int, share: float) -> np.ndarray:
        """An id that has many rows is hashed once."""
        columns = [self.columns[name] for name in self.names]
        if _are_mostly_distinct(columns):
            # Numbering the texts, which `advice` needs, takes as long as hashing them, and leaves the interpreter free.
            places, _ = run_all([lambda: places_of(columns, seed), lambda: self.respelt], sum(map(len, columns)))
            return places >= share
        groups, _ = self.groups
        one_row_each = first_rows(groups)
        is_test_group = places_of((column.take(one_row_each) for column in columns), seed) >= share
        return is_test_group.take(groups)

    def _for_validation(self, first: Draw) -> tuple[Self, float]:
        """An id keeps its place, so the second cut is at training's share of the whole."""
        return self.subset(first.train), self.recipe.proporcao or 0

    def unit(self, draw: Draw, training: np.ndarray) -> Unit:
        assert draw.rule
        return replace(draw.rule, ends=ends_of(self.columns.values(), training))

    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        absent = absent_classes(self.recipe, response, sides, say(_FOR_ABSENT_CLASS))
        far = far_share(self.recipe, sides, len(response), say(_FOR_FAR_SHARE))
        return absent | far | self._respelt_advice()


def _are_mostly_distinct(columns: list[Column]) -> bool:
    """Whether an id seldom has a second row, judged by a sample. It only chooses the quicker way."""
    rows = len(columns[0])
    if rows <= _SAMPLE:
        return False
    sample = sampled_rows(rows, _SAMPLE)
    repeats = _SAMPLE - len(pd.unique(row_hashes((column.take(sample) for column in columns), _SAMPLE)))
    repeats_if_ids_were_pairs = _SAMPLE**2 / (2 * rows)
    return repeats < repeats_if_ids_were_pairs / 2

"""The past for training and the future for the test. Rows of one instant stay together."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from ...errors import error, shown
from ...language import say, to_say
from ...mark.facts import Recipe
from ...mark.units import Period, ends_in
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, check_complete, find_column
from ...table.kinds import NUMERIC, kind_name
from .. import r_rules
from ..cuts_and_lengths import cut_of, length_of
from ..prepared import Draw
from ..strata import Response
from .advice import absent_classes
from .base import Advice, Design, Fold, FoldLimit, RowsByRole, Seed

_MARGIN_OF_SPLIT = to_say("Diminua `margem`, ou deixe mais tempo para o treino.")
_MARGIN_OF_FOLD = to_say("O primeiro fold é o de treino mais curto: diminua `margem` ou, se forem mais de 2, os folds.")


class InTime(Design):
    draws_at_random = False
    draws_from_r = False
    needs = ("ordem",)
    takes = ("validacao", "corte", "margem", "horizonte", "janela")

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        name = find_column("ordem", recipe.ordem, columns)
        self.column = columns[name]
        self.instants = instants_of(name, self.column)
        self._margin = length_of("margem", recipe.margem, name, self.column)
        cuts = [cut_of(cut, name, self.column) for cut in recipe.corte]
        self._cuts = [cut.value for cut in cuts]
        written_cuts = tuple(cut.written for cut in cuts)
        if len(cuts) > 2 or self._cuts != sorted(set(self._cuts)):
            message = say(
                "`corte` é o início do teste, ou um par: o início da validação e, depois dele, o do teste. "
                "Veio {given}.",
                given=shown(written_cuts),
            )
            raise error("bad_param", message)
        recipe = replace(recipe, ordem=name, margem=self._margin.written, corte=written_cuts)
        super().__init__(recipe, columns)

    def draws(self, response: Response, seed: Seed) -> list[Draw]:
        if len(self._cuts) == 2 and self.recipe.validacao:
            message = say("O par de datas de `corte` já define a validação. Tire `validacao`, ou passe um só corte.")
            raise error("bad_option", message)
        return super().draws(response, seed)

    def _has_validation(self) -> bool:
        return bool(self.recipe.validacao) or len(self._cuts) == 2

    def _first_share(self) -> float:
        return 0 if self._cuts else super()._first_share()  # With a cut, it plays no part.

    def _for_validation(self, first: Draw) -> tuple[Self, float]:
        if not self._cuts:
            return super()._for_validation(first)
        # With one cut, the validation side is the share of the whole that comes just before it.
        training = len(first.train) - round(self.recipe.validacao * len(self.instants))
        if len(self._cuts) == 1 and training < 1:
            message = say("`validacao` é uma parte do todo. Diminua-a, ou troque-a por um par de datas em `corte`.")
            raise error("bad_param", message)
        rest = {self.recipe.ordem: self.column.take(first.train)}
        design = type(self)(replace(self.recipe, corte=self.recipe.corte[:-1]), rest)
        return design, (training + 0.5) / len(first.train)  # The half keeps the floor rule from losing a row.

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        if self.instants.min() == self.instants.max():
            message = say(
                "A coluna {order}, de `ordem`, tem um único instante. Escolha uma que tenha dois ou mais.",
                order=shown(self.recipe.ordem),
            )
            raise error("bad_order", message)
        draw = self._at_the_cut() if self._cuts else Draw.of(r_rules.by_time(self.instants, share))
        return self._with_margin(draw, "bad_param", _MARGIN_OF_SPLIT)

    def _at_the_cut(self) -> Draw:
        draw = Draw.of(self.instants >= self._cuts[-1])
        if draw.has_an_empty_side():
            message = say(
                "O corte {cut} fica fora dos dados: {order} vai de {first} a {last}. Escolha um `corte` depois do "
                "primeiro instante, e até o último.",
                cut=self.recipe.corte[-1],
                **self._extent(),
            )
            raise error("bad_param", message)
        return draw

    def _period(self, held_out: np.ndarray) -> Period:
        period = Period(self.names, margin=self._margin.value, months=self._margin.months)
        first = held_out[[self.instants[held_out].argmin()]]
        return period.starting_with({self.recipe.ordem: self.column.take(first)})

    def _with_margin(self, draw: Draw, cause: str, way_out: str) -> Draw:
        if self.recipe.margem:
            draw = draw.without(self._period(draw.test).reaches(self.instants[draw.train]))
        if not len(draw.train):
            fault = say(
                "Com margem={margin}, não sobra linha de treino: {order} vai de {first} a {last}.",
                margin=shown(self.recipe.margem),
                **self._extent(),
            )
            raise error(cause, f"{fault} {say(way_out)}")
        return draw

    def unit(self, draw: Draw, training: np.ndarray) -> Period:
        period = replace(self._period(draw.test), ends=ends_in([self.instants.take(draw.train)]))
        if len(training) == len(draw.train):
            return period
        _, end_before_validation = ends_in([self.instants.take(training)])
        return replace(period, inner_end=end_before_validation)

    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        way_out = say("Mude `{name}`, ou use um período mais longo.", name="corte" if self._cuts else "proporcao")
        advice = absent_classes(self.recipe, response, sides, way_out)
        every_row_has_a_side = sum(map(len, sides.values())) == len(response)
        if every_row_has_a_side:
            advice |= self.margin_advice()
        return advice

    def margin_advice(self) -> Advice:
        """A margin that is shorter than every step of the column was most likely written in another unit."""
        if not self._margin.value or (np.diff(np.unique(self.instants)) <= self._margin.value).any():
            return {}
        message = say(
            "`margem` não teve efeito: {margin} é menos que qualquer passo da coluna {order}. Confira a unidade, ou "
            "passe margem=0.",
            margin=shown(self.recipe.margem),
            order=shown(self.recipe.ordem),
        )
        return {"margin": message}

    def clusters(self) -> None:
        return None

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        return not self._period(validation).reaches(self.instants[training]).any()

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return len(pd.unique(self.instants)) - 1, say("os instantes, menos um")

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        fold_of = self._fold_of(count)
        folds = []
        for number in range(count):
            draw = Draw(np.flatnonzero(fold_of < number), np.flatnonzero(fold_of == number))
            draw = self._with_margin(draw, "bad_folds", _MARGIN_OF_FOLD)
            folds.append((draw.train, draw.test))
        return folds

    def _fold_of(self, count: int) -> np.ndarray:
        """The fold that validates each row; negative for the rows before the first."""
        ranks, distinct = pd.factorize(self.instants, sort=True)
        return r_rules.deal_by_time(ranks, len(distinct), count)

    def first_and_last(self) -> list[str]:
        """The two instants, as R prints them."""
        return self.column.take(np.array([self.instants.argmin(), self.instants.argmax()])).text().to_pylist()

    def _extent(self) -> dict[str, str]:
        """The values of a message that says where the data begin and end."""
        first, last = self.first_and_last()
        return {"order": shown(self.recipe.ordem), "first": first, "last": last}


def instants_of(name: str, column: Column) -> np.ndarray:
    check_complete(name, column)
    if column.kind in NUMERIC or isinstance(column.values.dtype, pd.PeriodDtype):
        return column.exact()
    examples = column.take(slice(1)).text().to_pylist()
    message = say(
        "`ordem` pede números ou datas, mas a coluna {name} é {kind} (por exemplo, {example}). Converta-a com "
        "pandas.to_datetime. Se veio de um arquivo com datas como 01/02/2024, diga a ordem delas: "
        'ler(..., datas="dma") ou --datas dma ("mda" para mês primeiro).',
        name=shown(name),
        kind=kind_name(column.kind),
        example=shown(examples[0] if examples else ""),
    )
    raise error("bad_order", message)

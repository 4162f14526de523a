"""The past for training and the future for the test. Rows of one instant stay together."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from ...errors import error, shown
from ...mark.facts import Recipe
from ...mark.mark import TRAIN
from ...mark.units import Period, ends_in
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, check_complete, find_column
from ...table.kinds import KIND_NAMES, NUMERIC
from .. import r_rules
from ..language import Language
from ..pictures.timeline import draw_timeline
from ..prepared import Draw
from ..r_code import trama_code
from ..shares import shares_asked
from ..strata import Response
from ..timeline import cut_of, length_of
from .base import Design, Fold, FoldLimit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class InTime(Design):
    draws_at_random = False
    takes = ("validacao", "corte", "margem", "horizonte", "janela")
    for_absent_class = "Mude `proporcao` ou `corte`, ou use um período mais longo."

    def __init__(self, recipe: Recipe, columns: Columns) -> None:
        name = find_column("ordem", recipe.ordem, columns)
        self.column, self.instants = columns[name], instants_of(name, columns[name])
        margin = length_of("margem", recipe.margem, name, self.column)
        self.margin = margin.value
        cuts = [cut_of(cut, name, self.column) for cut in recipe.corte]
        self._cuts, corte = [cut.value for cut in cuts], tuple(cut.written for cut in cuts)
        if len(cuts) > 2 or self._cuts != sorted(set(self._cuts)):
            message = "`corte` é o início do teste, ou um par: o início da validação e, depois dele, o do teste."
            raise error("bad_param", f"{message} Veio {shown(corte)}.")
        super().__init__(replace(recipe, ordem=name, grupo=(), margem=margin.written, corte=corte), columns)

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        return (recipe.ordem,)

    @property
    def has_validation(self) -> bool:
        return bool(self.recipe.validacao) or len(self._cuts) == 2

    def share(self) -> float:
        return 0 if self._cuts else super().share()  # With a cut, it plays no part.

    def for_validation(self, first: Draw) -> tuple[Self, float]:
        if not self._cuts:
            return super().for_validation(first)
        rest = {self.recipe.ordem: self.column.take(first.train)}
        training = len(first.train) - round(self.recipe.validacao * len(self.instants))
        if len(self._cuts) == 1 and training < 1:
            raise error("bad_param", "`validacao` é uma parte do todo. Diminua-a, ou passe um par de datas em `corte`.")
        design = type(self)(replace(self.recipe, corte=self.recipe.corte[:-1]), rest)
        return design, (training + 0.5) / len(first.train)  # The half keeps the floor rule from losing a row.

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        if self.instants.min() == self.instants.max():
            message = f"A coluna {shown(self.recipe.ordem)}, de `ordem`, tem um único instante."
            raise error("bad_order", f"{message} Escolha uma que tenha dois ou mais.")
        draw = Draw.of(self.instants >= self._cuts[-1] if self._cuts else r_rules.by_time(self.instants, share))
        if not len(draw.train) or not len(draw.test):
            message = f"O corte {self.recipe.corte[-1]} fica fora dos dados: {self.span()}."
            raise error("bad_param", f"{message} Escolha um `corte` depois do primeiro instante, e até o último.")
        return self._with_margin(draw, "bad_param", "Diminua `margem`, ou deixe mais tempo para o treino.")

    def _period(self, held_out: np.ndarray) -> Period:
        return Period(self.names, start=np.asarray(self.instants[held_out].min()).item(), margin=self.margin)

    def _with_margin(self, draw: Draw, cause: str, way_out: str) -> Draw:
        draw = draw.without(self._period(draw.test).reaches(self.instants[draw.train])) if self.margin else draw
        if not len(draw.train):
            message = f"Com margem={shown(self.recipe.margem)}, não sobra linha de treino: {self.span()}."
            raise error(cause, f"{message} {way_out}")
        return draw

    def unit(self, draw: Draw, training: np.ndarray) -> Period:
        inner_end = ends_in([self.instants.take(training)])[1] if len(training) < len(draw.train) else None
        return replace(self._period(draw.test), ends=ends_in([self.instants.take(draw.train)]), inner_end=inner_end)

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        return not self._period(validation).reaches(self.instants[training]).any()

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return len(pd.unique(self.instants)) - 1, "os instantes, menos um"

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        fold_of = self._fold_of(count)
        way_out = "O primeiro fold é o de treino mais curto: use menos folds, ou diminua `margem`."
        draws = (Draw(np.flatnonzero(fold_of < n), np.flatnonzero(fold_of == n)) for n in range(count))
        return [self._with_margin(draw, "bad_folds", way_out) for draw in draws]

    def _fold_of(self, count: int) -> np.ndarray:
        """The fold that validates each row; negative for the rows before the first."""
        ranks, distinct = pd.factorize(self.instants, sort=True)
        return r_rules.deal_by_time(ranks, len(distinct), count)

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        cuts = f", com corte em {' e '.join(map(str, recipe.corte))}" * bool(recipe.corte)
        return f"temporal, por {recipe.ordem}{cuts}" + f", com margem de {recipe.margem}" * bool(recipe.margem)

    def summary(self) -> dict[str, object]:
        ends = self.column.take(np.array([self.instants.argmin(), self.instants.argmax()]))
        return dict(zip(("inicio", "fim"), ends.text().to_pylist(), strict=True))

    @classmethod
    def picture(cls, ax: "Axes", sides: dict[str, Self], responses: dict[str, Column], left_out: int) -> None:
        recipe, times = sides[TRAIN].recipe, {role: side.column for role, side in sides.items()}
        draw_timeline(ax, recipe.ordem, times, recipe.resposta, responses, left_out)

    @staticmethod
    def method(recipe: Recipe, stratified: bool, say: Language) -> str:
        if not recipe.corte:
            shares = shares_asked(recipe, say("das linhas", "of the rows"), say)
            return say(f"O corte foi no tempo, {shares}.", f"The cut was in time, {shares}.")
        cuts = say.series(map(str, recipe.corte))
        return say(f"O tempo foi cortado em {cuts}.", f"Time was cut at {cuts}.")

    @staticmethod
    def guarantee(recipe: Recipe, say: Language) -> str:
        name = say.names(recipe.ordem)
        length = say.duration(recipe.margem) if isinstance(recipe.margem, str) else say.number(recipe.margem)
        margin = say(f", com margem de {length}", f", with a margin of {length}") * bool(recipe.margem)
        return say(
            f"Em {name}, cada lado vem inteiro depois do anterior{margin}.",
            f"By {name}, each side comes wholly after the one before{margin}.",
        )

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        return "" if recipe.corte or recipe.margem else trama_code(recipe, estrategia="temporal", ordem=recipe.ordem)

    def span(self) -> str:
        return "{} vai de {inicio} a {fim}".format(shown(self.recipe.ordem), **self.summary())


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

"""Square blocks of a map, drawn as groups, with a margin around the test's rows."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from ...errors import error, listed, shown
from ...mark.facts import Recipe
from ...mark.mark import TRAIN
from ...mark.plane import Points, block_hashes, by_an_edge, near
from ...mark.units import Blocks, ends_of, points_of
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns, check_complete, find_column
from ...table.kinds import KIND_NAMES
from ..language import Language
from ..pictures.units import draw_blocks
from ..prepared import Draw
from ..shares import shares_asked
from ..strata import Response
from ..timeline import as_number
from .base import Advice, Fold, FoldLimit, in_words
from .by_group import ByGroup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OWN_UNIT = (
    "`bloco` e `margem` estão na unidade das próprias coordenadas. Se elas são graus, projete-as antes em metros, "
    "por exemplo com geopandas: pontos.to_crs(pontos.estimate_utm_crs()).get_coordinates()."
)


class InSpace(ByGroup):
    takes = ("validacao", "margem", "coordenadas", "bloco")
    for_absent_class = "Diminua `bloco`, ou mude `proporcao` ou `seed`."
    for_far_share = "os blocos têm números de linhas muito desiguais. Diminua `bloco`, ou mude `seed`."

    @staticmethod
    def _checked(recipe: Recipe, columns: Columns) -> Recipe:
        names = tuple(dict.fromkeys(find_column("coordenadas", name, columns) for name in recipe.coordenadas))
        if len(names) != 2:
            raise error(
                "bad_param" if names else "blank_param",
                'A divisão espacial pede duas colunas e o lado do bloco: tr_ml_split(..., coordenadas=("x", '
                f'"y"), bloco=1000). As colunas são: {listed(columns)}.',
            )
        for name in names:
            check_complete(name, column := columns[name])
            if column.kind != "number" or not (np.abs(column.numbers()) < 1e100).all():
                fault = "tem valores infinitos" if column.kind == "number" else f"é {KIND_NAMES[column.kind]}"
                message = f"`coordenadas` pede números, mas a coluna {shown(name)} {fault}."
                raise error("bad_param", f"{message} Converta-a com pandas.to_numeric, e remova as linhas sem posição.")
        side, margin = as_number(recipe.bloco), as_number(recipe.margem)
        if side is None or side <= 0:
            raise error("bad_param", f"Informe em `bloco` o lado de cada bloco, um número maior que 0. {_OWN_UNIT}")
        if margin is None or margin < 0:
            message = f"`margem` deve ser uma distância, um número não negativo, mas veio {shown(recipe.margem)}."
            raise error("bad_param", f"{message} {_OWN_UNIT}")
        return replace(recipe, coordenadas=names, bloco=side, margem=margin)

    @staticmethod
    def names_in(recipe: Recipe) -> tuple[str, ...]:
        return recipe.coordenadas

    @cached_property
    def points(self) -> Points:
        return points_of(*self.columns.values())

    @cached_property
    def _by_an_edge(self) -> np.ndarray:
        return by_an_edge(self.points, self.recipe.bloco, float(self.recipe.margem))

    def _hashes(self, rows: np.ndarray | slice) -> np.ndarray:
        return block_hashes(self.points[rows], self.recipe.bloco)

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        if self.groups[1] < 2:
            message = f"Com bloco={self.recipe.bloco}, todas as linhas caem num único bloco. Diminua `bloco`."
            raise error("bad_groups", f"{message} {_OWN_UNIT}")
        return self._with_margin(super().draw(response, share, stream), "bad_param")

    def _in_margin(self, training: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        """A mask over `training`, for sides that share no block."""
        inside = self._by_an_edge[training]
        others = self.points[held_out[self._by_an_edge[held_out]]]
        inside[inside] = near(self.points[training[inside]], others, float(self.recipe.margem))
        return inside

    def _with_margin(self, draw: Draw, cause: str) -> Draw:
        draw = draw.without(self._in_margin(draw.train, draw.test)) if self.recipe.margem else draw
        if not len(draw.train):
            message = (
                f"Com margem={self.recipe.margem}, não sobra linha de treino. Diminua `margem`, ou aumente `bloco`."
            )
            raise error(cause, f"{message} {_OWN_UNIT}")
        return draw

    def unit(self, draw: Draw, training: np.ndarray) -> Blocks:
        ends = ends_of(self.columns.values(), training)
        blocks = Blocks(self.names, ends=ends, side=self.recipe.bloco, margin=float(self.recipe.margem))
        return blocks.holding(self._hashes(self._one_row_a_group(draw.test)), self.points[draw.test])

    def advice(self, response: Response, sides: dict[str, np.ndarray]) -> Advice:
        advice = super().advice(response, sides)
        if self.groups[1] <= 4 and self.recipe.bloco > 2 * max(np.ptp(self.points.real), np.ptp(self.points.imag)):
            advice["unit"] = f"bloco={self.recipe.bloco} é maior que toda a área dos dados. {_OWN_UNIT}"
        return advice

    def notes(self, response: Response) -> list[str]:
        return [_OWN_UNIT]

    def keeps_unit(self, training: np.ndarray, validation: np.ndarray) -> bool:
        apart = super().keeps_unit(training, validation)
        return apart and not (self.recipe.margem and self._in_margin(training, validation).any())

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        return self.groups[1], "os blocos"

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        return [self._with_margin(Draw(*fold), "bad_folds") for fold in super()._folds(y, classes, count, stream)]

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        margin = f", com margem de {recipe.margem}" * bool(recipe.margem)
        return f"espacial, por {in_words(recipe.coordenadas)}, em blocos de lado {recipe.bloco}{margin}"

    def summary(self) -> dict[str, object]:
        return {"blocos": self.groups[1]}

    @classmethod
    def picture(cls, ax: "Axes", sides: dict[str, Self], responses: dict[str, Column], left_out: int) -> None:
        recipe = sides[TRAIN].recipe
        draw_blocks(ax, recipe.coordenadas, {role: s.points for role, s in sides.items()}, recipe.bloco, left_out)

    @staticmethod
    def method(recipe: Recipe, stratified: bool, say: Language) -> str:
        side, names = say.number(recipe.bloco), say.names(*recipe.coordenadas)
        shares = shares_asked(recipe, say("dos blocos", "of the blocks"), say)
        return say(
            f"Foram sorteados blocos quadrados inteiros, de lado {side} na unidade de {names}, {shares}.",
            f"Whole square blocks, of side {side} in the unit of {names}, were drawn at random, {shares}.",
        )

    @staticmethod
    def guarantee(recipe: Recipe, say: Language) -> str:
        margin = say.number(float(recipe.margem))
        return say(
            f"Linhas de lados diferentes distam mais de {margin} entre si.",
            f"Rows of different sides are more than {margin} apart.",
        ) * bool(recipe.margem)

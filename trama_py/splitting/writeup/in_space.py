"""The write-up of a split by blocks of a map."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...language import say
from ...table.column import Column
from ...table.frames import Columns
from ..designs.in_space import InSpace
from .base import OF_BLOCKS, Writeup
from .pictures.units import draw_blocks
from .wording import as_decimal, in_a_title, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SpaceWriteup(Writeup):
    def title(self, stratified: bool = False) -> str:
        values = {"names": in_a_title(self.recipe.coordenadas), "side": self.recipe.bloco, "margin": self.recipe.margem}
        if self.recipe.margem:
            return say("Divisão espacial, por {names}, em blocos de lado {side}, com margem de {margin}", **values)
        return say("Divisão espacial, por {names}, em blocos de lado {side}", **values)

    def side_facts(self, columns: Columns) -> dict[str, object]:
        _, count = InSpace(self.recipe, columns).groups
        return {"blocos": count}

    def picture(self, ax: "Axes", sides: dict[str, Columns], responses: dict[str, Column], left_out: int) -> None:
        points = {role: InSpace(self.recipe, columns).points for role, columns in sides.items()}
        draw_blocks(ax, self.recipe.coordenadas, points, self.recipe.bloco, left_out)

    def method(self, stratified: bool) -> str:
        return say(
            "Foram sorteados blocos quadrados inteiros, de lado {side} na unidade de {names}.",
            side=as_decimal(self.recipe.bloco),
            names=quoted(*self.recipe.coordenadas),
        )

    def aim(self) -> str:
        return OF_BLOCKS

    def guarantee(self) -> str:
        if not self.recipe.margem:
            return ""
        margin = as_decimal(float(self.recipe.margem))
        return say("Linhas de lados diferentes distam mais de {margin} entre si.", margin=margin)

    def r_code(self, kinds: Mapping[str, str]) -> str:
        return ""

"""The write-up of rows drawn at random, by us or as another package does."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...language import say
from ...table.column import Column
from ...table.frames import Columns
from .base import OF_ROWS, Writeup
from .pictures.response import draw_response
from .r_code import r_call, r_column, seeded, trama_code
from .wording import in_a_title, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RandomWriteup(Writeup):
    def title(self, stratified: bool = False) -> str:
        if stratified:
            return say("Divisão aleatória, estratificada por {strata}", strata=in_a_title(self._strata))
        return say("Divisão aleatória")

    def side_facts(self, columns: Columns) -> dict[str, object]:
        return {}

    def picture(self, ax: "Axes", sides: dict[str, Columns], responses: dict[str, Column], left_out: int) -> None:
        draw_response(ax, self.recipe.resposta, responses)

    def method(self, stratified: bool) -> str:
        if stratified:
            strata = quoted(*self._strata)
            return say("As linhas foram sorteadas ao acaso, com estratificação por {strata}.", strata=strata)
        return say("As linhas foram sorteadas ao acaso.")

    def aim(self) -> str:
        return OF_ROWS

    def guarantee(self) -> str:
        return ""

    def r_code(self, kinds: Mapping[str, str]) -> str:
        recipe, strata = self.recipe, r_column(self._strata[0])
        if recipe.pacote == "rsample":
            return seeded(recipe, "divisao", self._rsample_call())
        if recipe.pacote == "caret":
            call = r_call("caret::createDataPartition", strata, p=recipe.proporcao, list=False)
            return seeded(recipe, "no_treino", call)
        if recipe.pacote == "caTools":
            return seeded(recipe, "no_treino", r_call("caTools::sample.split", strata, SplitRatio=recipe.proporcao))
        if recipe.pacote == "trama" and not recipe.estratos:
            return trama_code(recipe, estratificar=bool(recipe.estratificada), seed=recipe.seed)
        return ""

    def _rsample_call(self) -> str:
        recipe = self.recipe
        strata = {"strata": self._strata[0]} if recipe.estratificar else {}
        if recipe.validacao:
            shares = (recipe.proporcao, recipe.validacao)
            return r_call("rsample::initial_validation_split", "dados", prop=shares, **strata)
        return r_call("rsample::initial_split", "dados", prop=recipe.proporcao, **strata)

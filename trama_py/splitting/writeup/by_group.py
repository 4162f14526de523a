"""The write-ups of the splits that keep groups whole."""

from typing import TYPE_CHECKING

import numpy as np

from ...language import say, to_say
from ...table.column import Column
from ...table.frames import Columns
from ..designs.by_group import ByGroup
from .base import Writeup
from .pictures.units import draw_groups
from .r_code import r_call, seeded, trama_code
from .wording import as_percent, in_a_title, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class WholeGroups(Writeup):
    """What is true of them all, however the groups were chosen."""

    def side_facts(self, columns: Columns) -> dict[str, object]:
        _, count = ByGroup(self.recipe, columns).groups
        return {"grupos": count}

    def picture(self, ax: "Axes", sides: dict[str, Columns], responses: dict[str, Column], left_out: int) -> None:
        sizes = {role: np.bincount(ByGroup(self.recipe, columns).clusters()) for role, columns in sides.items()}
        draw_groups(ax, in_a_title(self.recipe.grupo), sizes)

    def guarantee(self) -> str:
        return say("Nenhum grupo, definido por {groups}, está em mais de um lado.", groups=quoted(*self.recipe.grupo))


class GroupWriteup(WholeGroups):
    def title(self, stratified: bool = False) -> str:
        return say("Divisão por grupo de {groups}", groups=in_a_title(self.recipe.grupo))

    def method(self, stratified: bool) -> str:
        if self.recipe.pacote == "rsample":
            return say(
                "Foram sorteados grupos inteiros, visando {training} das linhas para o treino.",
                training=as_percent(self.recipe.proporcao or 0),
            )
        return self._with_shares(
            to_say("Foram sorteados grupos inteiros, visando {training} dos grupos para o treino."),
            to_say(
                "Foram sorteados grupos inteiros, visando {training} dos grupos para o treino e {validation} para a "
                "validação."
            ),
        )

    def r_code(self) -> str:
        recipe = self.recipe
        if len(recipe.grupo) > 1:
            return ""
        if recipe.pacote == "rsample":
            call = r_call("rsample::group_initial_split", "dados", group=recipe.grupo[0], prop=recipe.proporcao)
            return seeded(recipe, "divisao", call)
        return trama_code(recipe, estrategia="grupo", grupo=recipe.grupo[0], seed=recipe.seed)


class StratifiedGroupWriteup(WholeGroups):
    def title(self, stratified: bool = False) -> str:
        groups = in_a_title(self.recipe.grupo)
        if not stratified:
            return say("Divisão por grupo de {groups}", groups=groups)
        strata = in_a_title(self._strata)
        return say("Divisão por grupo de {groups}, estratificada por {strata}", groups=groups, strata=strata)

    def method(self, stratified: bool) -> str:
        return self._with_shares(
            to_say(
                "Foram sorteados grupos inteiros, equilibrando {strata} entre os lados, visando {training} das linhas "
                "para o treino."
            ),
            to_say(
                "Foram sorteados grupos inteiros, equilibrando {strata} entre os lados, visando {training} das linhas "
                "para o treino e {validation} para a validação."
            ),
            strata=quoted(*self._strata),
        )

    def r_code(self) -> str:
        return ""

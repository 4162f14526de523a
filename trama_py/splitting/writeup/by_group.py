"""The write-ups of the splits that keep groups whole."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...language import say
from ...mark.mark import ROLES, TEST, TRAIN
from ...rows.stable_ids import HEX_DIGITS
from ...table.column import Column
from ...table.frames import Columns
from ..designs.base import shares_of
from ..designs.by_group import ByGroup
from .base import OF_GROUPS, OF_ROWS, Writeup
from .pictures.units import draw_groups
from .r_code import r_call, r_column, r_value, seeded, trama_code
from .wording import in_a_title, quoted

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
        return say("Foram sorteados grupos inteiros.")

    def aim(self) -> str:
        return OF_ROWS if self.recipe.pacote == "rsample" else OF_GROUPS

    def r_code(self, kinds: Mapping[str, str]) -> str:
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
        if not stratified:
            return say("Grupos inteiros foram escolhidos para equilibrar o tamanho dos lados.")
        strata = quoted(*self._strata)
        return say("Grupos inteiros foram escolhidos para equilibrar {strata} entre os lados.", strata=strata)

    def aim(self) -> str:
        return OF_ROWS

    def r_code(self, kinds: Mapping[str, str]) -> str:
        return ""


class StableWriteup(WholeGroups):
    def title(self, stratified: bool = False) -> str:
        return say("Divisão estável, por {groups}", groups=in_a_title(self.recipe.grupo))

    def method(self, stratified: bool) -> str:
        return say("Cada grupo recebeu seu lado por um hash (XXH3) do seu id e da semente, sem depender dos outros.")

    def aim(self) -> str:
        return OF_GROUPS

    def r_package(self) -> str:
        return "cli"

    def r_code(self, kinds: Mapping[str, str]) -> str:
        recipe = self.recipe
        ids = [_id_in_r(name, kinds[name]) for name in recipe.grupo]
        key = r_call("paste", r_value(str(recipe.seed)), *ids, sep=":")
        place = f"strtoi(substr(cli::hash_xxhash64({key}), 1, {HEX_DIGITS}), 16) / 16^{HEX_DIGITS}"
        if recipe.validacao:
            cuts = (recipe.proporcao, shares_of(recipe)[0])
            return f"lado <- {r_value(ROLES)}[1 + findInterval({place}, {r_value(cuts)})]"
        return f"lado <- ifelse({place} < {r_value(recipe.proporcao)}, {r_value(TRAIN)}, {r_value(TEST)})"


def _id_in_r(name: str, kind: str) -> str:
    """Left to itself, `paste` would write 100000 as 1e+05."""
    column = r_column(name)
    if kind != "number":
        return column
    return f'sprintf(ifelse({column} %% 1 == 0, "%.0f", "%.15g"), {column})'

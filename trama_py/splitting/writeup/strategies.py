"""The write-up of each strategy."""

import string
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...language import say, say_count
from ...table.column import Column
from ...table.frames import Columns, check_complete
from ..designs.base import strata_names
from ..designs.by_group import ByGroup
from ..designs.in_space import InSpace
from ..designs.in_time import InTime
from . import r_code
from .base import OF_BLOCKS, OF_GROUPS, OF_ROWS, Writeup
from .pictures.response import draw_response
from .pictures.timeline import draw_timeline
from .pictures.units import draw_blocks, draw_groups
from .wording import as_decimal, enumeration, in_a_title, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RandomWriteup(Writeup):
    def title(self, stratified: bool = False) -> str:
        if stratified:
            return say("Divisão aleatória, estratificada por {strata}", strata=in_a_title(strata_names(self.recipe)))
        return say("Divisão aleatória")

    def side_facts(self, columns: Columns) -> dict[str, object]:
        return {}

    def picture(self, ax: "Axes", sides: dict[str, Columns], responses: dict[str, Column], left_out: int) -> None:
        draw_response(ax, self.recipe.resposta, responses)

    def method(self, stratified: bool) -> str:
        if stratified:
            strata = quoted(*strata_names(self.recipe))
            return say("As linhas foram sorteadas ao acaso, com estratificação por {strata}.", strata=strata)
        return say("As linhas foram sorteadas ao acaso.")

    def aim(self) -> str:
        return OF_ROWS

    def guarantee(self) -> str:
        return ""

    def r_code(self, kinds: Mapping[str, str]) -> str:
        return r_code.at_random(self.recipe)


class TimeWriteup(Writeup):
    def title(self, stratified: bool = False) -> str:
        recipe = self.recipe
        values = {"order": recipe.ordem, "margin": recipe.margem}
        if str(recipe.margem).endswith("mo"):
            values["margin"] = _in_words(recipe.margem)
        if recipe.corte:
            values["cuts"] = enumeration(map(str, recipe.corte))
        if recipe.corte and recipe.margem:
            return say("Divisão temporal, por {order}, com corte em {cuts}, com margem de {margin}", **values)
        if recipe.corte:
            return say("Divisão temporal, por {order}, com corte em {cuts}", **values)
        if recipe.margem:
            return say("Divisão temporal, por {order}, com margem de {margin}", **values)
        return say("Divisão temporal, por {order}", **values)

    def side_facts(self, columns: Columns) -> dict[str, object]:
        first, last = InTime(self.recipe, columns).first_and_last()
        return {"inicio": first, "fim": last}

    def picture(self, ax: "Axes", sides: dict[str, Columns], responses: dict[str, Column], left_out: int) -> None:
        times = {role: InTime(self.recipe, columns).column for role, columns in sides.items()}
        for response in responses.values():
            check_complete(self.recipe.resposta, response)
        draw_timeline(ax, self.recipe.ordem, times, self.recipe.resposta, responses, left_out)

    def method(self, stratified: bool) -> str:
        if self.recipe.corte:
            return say("O tempo foi cortado em {cuts}.", cuts=enumeration(map(str, self.recipe.corte)))
        return say("O corte foi no tempo.")

    def aim(self) -> str:
        return "" if self.recipe.corte else OF_ROWS

    def guarantee(self) -> str:
        order = quoted(self.recipe.ordem)
        if not self.recipe.margem:
            return say("Em {order}, cada lado vem inteiro depois do anterior.", order=order)
        return say(
            "Em {order}, cada lado vem inteiro depois do anterior, com margem de {margin}.",
            order=order,
            margin=_in_words(self.recipe.margem),
        )

    def r_code(self, kinds: Mapping[str, str]) -> str:
        return r_code.in_time(self.recipe)


def _in_words(length: str | float) -> str:
    """From a length as the mark stores it, such as "14D"."""
    if not isinstance(length, str):
        return as_decimal(length)
    amount = length.rstrip(string.ascii_letters)
    unit = length.removeprefix(amount)
    if unit == "mo":
        return say_count("{count:,} mês", "{count:,} meses", int(amount))
    if unit == "D":
        return say_count("{count:,} dia", "{count:,} dias", int(amount))
    return f"{as_decimal(float(amount))} {unit}"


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
        return r_code.by_group(self.recipe)


class StratifiedGroupWriteup(WholeGroups):
    def title(self, stratified: bool = False) -> str:
        groups = in_a_title(self.recipe.grupo)
        if not stratified:
            return say("Divisão por grupo de {groups}", groups=groups)
        strata = in_a_title(strata_names(self.recipe))
        return say("Divisão por grupo de {groups}, estratificada por {strata}", groups=groups, strata=strata)

    def method(self, stratified: bool) -> str:
        if not stratified:
            return say("Grupos inteiros foram escolhidos para equilibrar o tamanho dos lados.")
        strata = quoted(*strata_names(self.recipe))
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
        return r_code.stable(self.recipe, kinds)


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

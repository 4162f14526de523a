"""The write-up of a split in time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...language import say, say_count
from ...table.column import Column
from ...table.frames import Columns, check_complete
from ..designs.in_time import InTime
from .base import OF_ROWS, Writeup
from .pictures.timeline import draw_timeline
from .r_code import trama_code
from .wording import as_decimal, quoted, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TimeWriteup(Writeup):
    def title(self, stratified: bool = False) -> str:
        recipe = self.recipe
        values = {"order": recipe.ordem, "margin": recipe.margem}
        if str(recipe.margem).endswith("mo"):
            values["margin"] = _in_words(recipe.margem)
        if recipe.corte:
            values["cuts"] = series(map(str, recipe.corte))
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
            return say("O tempo foi cortado em {cuts}.", cuts=series(map(str, self.recipe.corte)))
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
        if self.recipe.corte or self.recipe.margem:
            return ""
        return trama_code(self.recipe, estrategia="temporal", ordem=self.recipe.ordem)


def _in_words(length: str | float) -> str:
    """From a length as the mark stores it, such as "14D"."""
    if not isinstance(length, str):
        return as_decimal(length)
    amount = length.rstrip("Dhminso")
    unit = length.removeprefix(amount)
    if unit == "mo":
        return say_count("{count:,} mês", "{count:,} meses", int(amount))
    if unit == "D":
        return say_count("{count:,} dia", "{count:,} dias", int(amount))
    return f"{as_decimal(float(amount))} {unit}"

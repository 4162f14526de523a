"""What the packages share: one column of strata, R's bins and text order, and no rule against an empty side."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from ....errors import error, listed
from ....mark.facts import Recipe
from ....rows.stream import Stream
from ....table.column import Column
from ....table.frames import check_complete
from ....table.kinds import KIND_NAMES
from ....table.levels import as_classes, dictionary_order, observed, recoded
from ...prepared import Draw
from ...strata import Response, bins_of, quantiles
from ..at_random import AtRandom
from ..base import Advice, Design


class Package(AtRandom):
    takes: ClassVar[tuple[str, ...]] = ("estratos",)
    always_stratifies: ClassVar[bool] = True

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        return with_both_sides(Draw.of(self.undrawn(self.column_of(response), share, stream)), self.recipe)

    @abstractmethod
    def undrawn(self, column: Column, share: float, stream: Stream) -> np.ndarray:
        """The rows that the package leaves for the test, as a mask."""

    def column_of(self, response: Response) -> Column:
        package = f'pacote="{self.recipe.pacote}"'
        if self.always_stratifies and not self.recipe.estratificar:
            message = f"Com {package}, o sorteio é sempre estratificado. Tire estratificar=False, ou tire `pacote`."
            raise error("bad_option", message)
        if len(self.columns) > 1:
            message = f"Com {package}, `estratos` é uma só coluna, mas veio {listed(self.columns)}."
            raise error("bad_option", f"{message} Junte-as numa coluna, ou tire `pacote`.")
        for name, column in self.columns.items():
            check_complete(name, column)
        return next(iter(self.columns.values()), response.column)

    @staticmethod
    def stratifies(recipe: Recipe, response_kind: str) -> bool:
        return recipe.estratificar

    def advice(self, response: Response, sides: dict[str, np.ndarray]) -> Advice:
        return Design.advice(self, response, sides)

    def notes(self, response: Response) -> list[str]:
        return []


def stratum_name(recipe: Recipe) -> str:
    return recipe.estratos[0] if recipe.estratos else recipe.resposta


def with_both_sides(draw: Draw, recipe: Recipe) -> Draw:
    if not len(draw.train) or not len(draw.test):
        rows = len(draw.train) + len(draw.test)
        message = f"Com essa proporção, o {recipe.pacote} deixa um lado vazio ao dividir {rows} linha(s)."
        raise error("empty_data", f"{message} Mude `proporcao`, ou tire `pacote`.")
    return draw


def quantile_bins(column: Column, bins: int) -> np.ndarray:
    """Cut at the distinct quantiles, with the lowest value in the first bin."""
    if column.kind != "number":
        message = f"Esse `pacote` não estratifica por uma coluna que é {KIND_NAMES[column.kind]}."
        raise error("bad_target", f"{message} Converta-a em número ou em texto, ou tire `pacote`.")
    values = column.numbers()
    return bins_of(values, np.unique(quantiles(values, bins))[1:-1])


def in_text_order(column: Column) -> np.ndarray:
    codes, levels = observed(*as_classes(column))
    return recoded(codes, levels, sorted(levels, key=dictionary_order))

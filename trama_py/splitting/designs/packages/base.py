"""What the packages share: one column of strata, R's bins and text order, and no rule against an empty side."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from ....errors import error, listed
from ....language import say
from ....mark.facts import Recipe
from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import kind_name
from ....table.levels import as_classes, dictionary_order, recoded
from ...prepared import Draw
from ...strata import Response, bins_of, quantiles
from ..advice import absent_classes
from ..base import Advice, Drawing, RowsByRole, strata_names


class Package(Drawing):
    """Another package's draw of rows."""

    draws_at_random = True
    draws_from_r = True
    needs = ()
    takes: ClassVar[tuple[str, ...]] = ("estratos",)
    always_stratifies: ClassVar[bool]

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        return with_both_sides(self._draw_by(self._strata_column(response), share, stream), self.recipe)

    @abstractmethod
    def _draw_by(self, column: Column, share: float, stream: Stream) -> Draw:
        """The package's own sides, given the column that it stratifies by."""

    def _strata_column(self, response: Response) -> Column:
        if self.always_stratifies and not self.recipe.estratificar:
            message = say(
                'Com pacote="{package}", o sorteio é sempre estratificado. Tire estratificar=False, ou tire `pacote`.',
                package=self.recipe.pacote,
            )
            raise error("bad_option", message)
        if len(self.columns) > 1:
            message = say(
                'Com pacote="{package}", `estratos` é uma só coluna, mas veio {names}. Junte-as numa coluna, ou tire '
                "`pacote`.",
                package=self.recipe.pacote,
                names=listed(self.columns),
            )
            raise error("bad_option", message)
        return self.columns.get(strata_names(self.recipe)[0], response.column)

    def unit(self, draw: Draw, training: np.ndarray) -> None:
        return None

    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        return absent_classes(self.recipe, response, sides, say("Mude `proporcao` ou `seed`."))


def with_both_sides(draw: Draw, recipe: Recipe) -> Draw:
    if draw.has_an_empty_side():
        message = say(
            "Com essa proporção, o {package} deixa um lado vazio ao dividir {rows} linha(s). Mude `proporcao`, ou tire "
            "`pacote`.",
            package=recipe.pacote,
            rows=len(draw.train) + len(draw.test),
        )
        raise error("empty_data", message)
    return draw


def quantile_bins(column: Column, bins: int) -> np.ndarray:
    """Cut at the distinct quantiles, with the lowest value in the first bin."""
    if column.kind != "number":
        message = say(
            "Esse `pacote` não estratifica por uma coluna que é {kind}. Converta-a em número ou em texto, ou tire "
            "`pacote`.",
            kind=kind_name(column.kind),
        )
        raise error("bad_target", message)
    values = column.numbers()
    return bins_of(values, np.unique(quantiles(values, bins))[1:-1])


def in_text_order(column: Column) -> np.ndarray:
    """Each row's class, numbered in the dictionary order of the classes as R prints them; -1 for a gap."""
    codes, levels = as_classes(column)
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    in_use = [level for level, count in zip(levels, counts, strict=True) if count]
    return recoded(codes, levels, sorted(in_use, key=dictionary_order))

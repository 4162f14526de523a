"""rsample's `initial_split`, `initial_validation_split` and `group_initial_split`."""

import numpy as np
import pandas as pd

from ....mark.facts import Recipe
from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import NUMERIC
from ...prepared import Draw
from ...r_code import r_call, seeded
from ...r_rules import undrawn_by_class
from ...strata import Response
from ..by_group import ByGroup
from .base import Package, in_text_order, quantile_bins, stratum_name, with_both_sides

_POOL = 0.1  # A rarer class is no stratum.
_FEW_VALUES = 5


class Rsample(Package):
    takes = ("estratos", "validacao")
    always_stratifies = False

    def undrawn(self, column: Column, share: float, stream: Stream, pool: float = _POOL) -> np.ndarray:
        strata = _strata(column, pool, stream) if self.recipe.estratificar else np.zeros(len(column), np.int8)
        sizes = np.bincount(strata)
        return undrawn_by_class(strata, sizes, np.floor(sizes * share).astype(np.intp), stream)

    def draws(self, response: Response, seed: int) -> list[Draw]:
        """Training is drawn first, and the validation side from the rest, on one stream."""
        if not self.has_validation:
            return super().draws(response, seed)
        self.share()
        share, stream = self.recipe.proporcao or 0, Stream(seed)
        training, rest = self.draw(response, share, stream)
        column = self.column_of(response).take(rest)
        left = self.undrawn(column, self.recipe.validacao / (1 - share), stream, _POOL / (1 - share))
        validation, test = with_both_sides(Draw.of(left), self.recipe).among(rest)
        return [Draw(np.delete(np.arange(len(response)), test), test), Draw(training, validation)]

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        function = "rsample::initial_validation_split" if recipe.validacao else "rsample::initial_split"
        shares = (recipe.proporcao, recipe.validacao) if recipe.validacao else recipe.proporcao
        strata = {"strata": stratum_name(recipe)} if recipe.estratificar else {}
        return seeded(recipe, "divisao", r_call(function, "dados", prop=shares, **strata))


class RsampleGroups(ByGroup):
    takes = ()

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        return with_both_sides(super().draw(response, share, stream), self.recipe)

    def _test_groups(self, response: Response, share: float, stream: Stream) -> np.ndarray:
        groups, count = self.groups
        order = stream.sample(count, count)
        running = np.cumsum(np.bincount(groups)[order]) / len(groups)
        last = int(np.argmax(running > share))
        nearer_without = last > 0 and abs(running[last - 1] - share) < abs(running[last] - share)
        in_test = np.ones(count, bool)
        in_test[order[: last + 1 - nearer_without]] = False
        return in_test

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        call = r_call("rsample::group_initial_split", "dados", group=recipe.grupo[0], prop=recipe.proporcao)
        return seeded(recipe, "divisao", call) if len(recipe.grupo) == 1 else ""


def _strata(column: Column, pool: float, stream: Stream) -> np.ndarray:
    if column.kind in NUMERIC and _has_many_values(column):
        return quantile_bins(column, max(1, min(4, len(column) // 20)))
    classes = in_text_order(column)
    common = np.bincount(classes) / len(classes) >= pool
    if not common.any():
        return np.zeros(len(classes), np.int8)
    if common.all():
        return classes
    strata, rare = (np.cumsum(common) - 1)[classes], ~common[classes]
    strata[rare] = _indices(int(common.sum()), int(rare.sum()), stream)
    return strata


def _has_many_values(column: Column) -> bool:
    """The first rows settle most columns."""
    return any(len(pd.unique(part.numbers())) > _FEW_VALUES for part in (column.take(slice(256)), column))


def _indices(size: int, count: int, stream: Stream) -> np.ndarray:
    """`count` indices below a small `size`. Each takes one attempt at least, so none is read too many."""
    parts = []
    while count:
        attempts = (stream.uniforms(count) * 65536).astype(np.intp) & (1 << (size - 1).bit_length()) - 1
        parts.append(attempts[attempts < size])
        count -= len(parts[-1])
    return np.concatenate(parts)

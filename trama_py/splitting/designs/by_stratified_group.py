"""Whole groups, placed so that the rows and each class are spread evenly. Its folds are R's."""

import numpy as np

from ...errors import error, listed
from ...mark.facts import Recipe
from ...rows.stream import Stream
from ...table.column import Column
from .. import r_rules
from ..balance import balanced_groups
from ..strata import Response, Strata
from .base import Fold, FoldLimit, in_words, leaving_each_out
from .by_group import ByGroup

_MOST_STRATA = 1000


class ByStratifiedGroup(ByGroup):
    takes = ("validacao", "estratos")
    for_absent_class = "Essa classe está em poucos grupos: junte-a a outra, ou use grupos menores."
    for_far_share = "os grupos não permitem chegar mais perto. Use grupos menores."

    def _test_groups(self, response: Response, share: float, stream: Stream) -> np.ndarray:
        if not self.recipe.estratificar:
            raise error(
                "bad_option", 'Com estratificar=False, use estrategia="grupo" no lugar de "grupo_estratificado".'
            )
        codes, sizes, _ = self._strata_of(response)
        if len(sizes) > _MOST_STRATA:
            raise error(
                "bad_target",
                f"Há {len(sizes)} classes em {listed(self.recipe.estratos or [self.recipe.resposta])}, e o limite é "
                f'{_MOST_STRATA}. Junte classes, passe outra coluna em `estratos`, ou use estrategia="grupo".',
            )
        return balanced_groups(*self.groups, codes, share, stream)

    def _strata_of(self, response: Response) -> Strata:
        return self.strata if self.recipe.estratos else response.strata

    @staticmethod
    def stratifies(recipe: Recipe, response_kind: str) -> bool:
        return True

    def notes(self, response: Response) -> list[str]:
        return self._strata_of(response).notes()

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        if not classes and not self.recipe.resposta:  # R's refusal. The folds of a split follow it, by quartiles.
            raise error("bad_option", 'A estratégia "grupo_estratificado" é só para classificação. Use "grupo".')
        return super().most_folds(y, classes)

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        if self.recipe.estratos or not classes:
            y = self._strata_of(Response(Column(y))).codes
        present = np.unique(y, return_inverse=True)[1]  # An outer fold may have taken a whole class.
        return leaving_each_out(r_rules.deal_balanced_groups(*self.groups, present, count, stream), count)

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        strata = f", estratificada por {in_words(recipe.estratos) or recipe.resposta}"
        return ByGroup.title(recipe, False) + strata * stratified

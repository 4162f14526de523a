"""Whole groups, placed so that the rows and each class are spread evenly. Its folds are R's."""

import numpy as np

from ...errors import error, listed
from ...language import say
from ...rows.stream import Stream
from ...table.column import Column
from .. import r_rules
from ..balance import MOST_STRATA, balanced_groups
from ..prepared import Draw
from ..strata import Response, Strata
from .base import Fold, FoldLimit, leaving_each_out, strata_names
from .by_group import ByGroup


class ByStratifiedGroup(ByGroup):
    takes = ("validacao", "estratos")

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        draw = super().draw(response, share, stream)
        return draw._replace(stratified=len(self._strata_of(response).sizes) > 1)

    def _test_groups(self, response: Response, share: float, stream: Stream) -> np.ndarray:
        if not self.recipe.estratificar:
            message = say('Com estratificar=False, use estrategia="grupo" no lugar de "grupo_estratificado".')
            raise error("bad_option", message)
        codes, sizes, _ = self._strata_of(response)
        if len(sizes) > MOST_STRATA:
            message = say(
                "Há {count} classes em {names}, e o limite é {most}. Junte classes, passe outra coluna em `estratos`, "
                'ou use estrategia="grupo", sem `estratos`.',
                count=len(sizes),
                names=listed(strata_names(self.recipe)),
                most=MOST_STRATA,
            )
            raise error("bad_target", message)
        return balanced_groups(*self.groups, codes, share, stream)

    def _strata_of(self, response: Response) -> Strata:
        return self.strata if self.recipe.estratos else response.strata

    def _for_absent_class(self, response: Response) -> str:
        return say("Essa classe está em poucos grupos: junte-a a outra, ou use grupos menores.")

    def _for_far_share(self, response: Response) -> str:
        return say("Os grupos não permitem chegar mais perto. Use grupos menores.")

    def notes(self, response: Response) -> list[str]:
        return self._strata_of(response).notes()

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        # R refuses a numeric response. Folds that follow a split of ours go by quartiles, as that split did.
        follows_a_split = bool(self.recipe.resposta)
        if not classes and not follows_a_split:
            raise error("bad_option", say('A estratégia "grupo_estratificado" é só para classificação. Use "grupo".'))
        return super().most_folds(y, classes)

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        if self.recipe.estratos or not classes:
            y = self._strata_of(Response(Column(y))).codes
        _, renumbered = np.unique(y, return_inverse=True)  # An outer fold may have taken a whole class.
        return leaving_each_out(r_rules.deal_balanced_groups(*self.groups, renumbered, count, stream), count)

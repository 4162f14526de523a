"""Rows drawn at random, class by class if the response has classes, or stratum by stratum."""

from typing import Self

import numpy as np
import pandas as pd

from ...errors import error, listed, shown
from ...language import say
from ...mark.facts import Recipe
from ...rows.stream import Stream
from ...table.column import Column
from ...table.frames import Columns
from ...table.kinds import CLASSES
from ...table.levels import few_whole_values, first_rows
from .. import r_rules
from ..prepared import Draw
from ..strata import Response
from .advice import far_share
from .base import Advice, Design, Fold, FoldLimit, RowsByRole, leaving_each_out

_MOST_CODES = 3
_CODES_FOR_UNKNOWN = (9, 99)


class AtRandom(Design):
    draws_at_random = True
    draws_from_r = True
    needs = ()
    takes = ("validacao", "estratos")

    def __init__(self, recipe: Recipe, columns: Columns, originals: np.ndarray | None = None) -> None:
        """Rows with one number in `originals` are copies of one row, and go to one fold."""
        super().__init__(recipe, columns)
        self._originals = None if originals is None else pd.factorize(originals)[0]

    def subset(self, rows: np.ndarray) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return type(self)(self.recipe, columns, None if self._originals is None else self._originals[rows])

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        if len(response) < 2:
            raise error("empty_data", say("São precisas pelo menos 2. Use mais linhas, ou dispense a validação."))
        has_strata = response.column.kind in CLASSES or bool(self.recipe.estratos)
        if not self.recipe.estratificar or not has_strata:
            return Draw.of(r_rules.at_random(len(response), share, stream))
        classes, sizes, _ = self.strata if self.recipe.estratos else response.classes
        if sizes.min() < 2:
            alone = response.column.take(np.flatnonzero(sizes[classes] == 1))
            message = say(
                "Para estratificar, cada classe de {response} precisa de 2 linhas. Com uma só: {classes}. Junte ou "
                "remova essas classes, ou passe estratificar=False.",
                response=shown(self.recipe.resposta),
                classes=listed(alone.text().to_pylist()),
            )
            raise error("bad_target", message)
        return Draw.of(r_rules.stratified(classes, sizes, share, stream), stratified=len(sizes) > 1)

    def unit(self, draw: Draw, training: np.ndarray) -> None:
        return None

    def advice(self, response: Response, sides: RowsByRole) -> Advice:
        if self.recipe.estratos:
            if len(self.strata.sizes) == 1:
                return {}
            way_out = say("Os estratos são pequenos. Use em `estratos` menos colunas, ou uma com menos valores.")
            return far_share(self.recipe, sides, len(response), way_out)
        if self.recipe.estratificar and _are_codes(response.column):
            message = say(
                "`estratificar` não teve efeito: a resposta {response} é numérica e, como no R, números não são "
                "estratificados. Se são classes, converta-a com dados[{response}] = tr.fator(dados[{response}]) (na "
                "linha de comando, --fator); se não, passe estratificar=False.",
                response=shown(self.recipe.resposta),
            )
            if response.classes.sizes.min() < 2:
                message += " " + say("Para estratificar, junte ou remova antes as classes de uma só linha.")
            return {"codes": message}
        return {}

    def notes(self, response: Response) -> list[str]:
        return self.strata.notes() if self.recipe.estratos else []

    def clusters(self) -> np.ndarray | None:
        return self._originals

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        y = self._without_copies(y)
        if classes:
            return int(np.bincount(y).min()), say("as linhas da menor classe")
        return len(y), say("as linhas")

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        y = self._without_copies(y)
        if self.recipe.estratos:
            fold_of = self._deal_by_strata(y, classes, count, stream)
        elif classes:
            fold_of = r_rules.deal_by_class(y, count, stream)
        else:
            fold_of = r_rules.deal(len(y), count, stream)
        if self._originals is not None:
            fold_of = fold_of[self._originals]
        return leaving_each_out(fold_of, count)

    def _deal_by_strata(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> np.ndarray:
        """One deal runs through all the strata, so that small ones do not all start at the first fold."""
        sort_keys = [stream.sample(len(y), len(y)), self._without_copies(self.strata.codes)]  # The last sorts first.
        if classes:
            sort_keys.append(y)
        place_in_deal = np.argsort(np.lexsort(sort_keys))
        return place_in_deal % count

    def _without_copies(self, values: np.ndarray) -> np.ndarray:
        if self._originals is None:
            return values
        return values[first_rows(self._originals)]


def _are_codes(column: Column) -> bool:
    """As 0/1, 1/2/3 or 1/2/9. A longer run of whole numbers is more likely a count."""
    if not few_whole_values(column):
        return False
    return len(np.setdiff1d(pd.unique(column.numbers()), _CODES_FOR_UNKNOWN)) <= _MOST_CODES

"""Rows drawn at random, class by class if the response has classes, or stratum by stratum."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from ...errors import error, listed, shown
from ...mark.facts import Recipe
from ...rows.stream import Stream
from ...table.frames import Columns
from ...table.kinds import CLASSES
from ...table.levels import few_whole_values
from .. import r_rules
from ..language import Language
from ..prepared import Draw
from ..r_code import trama_code
from ..shares import shares_asked
from ..strata import Response
from .base import Advice, Design, Fold, FoldLimit, in_words, leaving_each_out


class AtRandom(Design):
    takes: ClassVar[tuple[str, ...]] = ("validacao", "estratos")

    def __init__(self, recipe: Recipe, columns: Columns, originals: np.ndarray | None = None) -> None:
        """Rows with one number in `originals` are copies of one row, and go to one fold."""
        super().__init__(replace(recipe, ordem="", grupo=()), columns)
        self._originals = None if originals is None else pd.factorize(originals)[0]

    def subset(self, rows: np.ndarray) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return type(self)(self.recipe, columns, None if self._originals is None else self._originals[rows])

    def clusters(self) -> np.ndarray | None:
        return self._originals

    def draw(self, response: Response, share: float, stream: Stream) -> Draw:
        if len(response) < 2:
            raise error("empty_data", "São precisas pelo menos 2. Use mais linhas, ou dispense a validação.")
        if not self.stratifies(self.recipe, response.column.kind):
            return Draw.of(r_rules.at_random(len(response), share, stream))
        classes, sizes, _ = self.strata if self.recipe.estratos else response.classes
        if sizes.min() < 2:
            alone = response.column.take(np.flatnonzero(sizes[classes] == 1)).text().to_pylist()
            raise error(
                "bad_target",
                f"Para estratificar, cada classe de {shown(self.recipe.resposta)} precisa de 2 linhas. Com uma só: "
                f"{listed(alone)}. Junte ou remova essas classes, ou passe estratificar=False.",
            )
        return Draw.of(r_rules.stratified(classes, sizes, share, stream))

    @staticmethod
    def stratifies(recipe: Recipe, response_kind: str) -> bool:
        return recipe.estratificar and (response_kind in CLASSES or bool(recipe.estratos))

    def advice(self, response: Response, sides: dict[str, np.ndarray]) -> Advice:
        if self.recipe.estratos:
            far = len(self.strata.sizes) > 1 and self.far_share(sides, len(response))
            return {"share": f"{far}: os estratos são pequenos. Use menos colunas em `estratos`."} if far else {}
        if not (self.recipe.estratificar and few_whole_values(response.column)):
            return {}
        return {
            "codes": f"`estratificar` não teve efeito: a resposta {shown(self.recipe.resposta)} é numérica e, como no "
            'R, números não são estratificados. Se são classes, converta-a com .astype("category") (na linha de '
            "comando, --fator); se não, passe estratificar=False."
        }

    def notes(self, response: Response) -> list[str]:
        return self.strata.notes() if self.recipe.estratos else []

    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        y = self._without_copies(y)
        if classes:
            return int(np.bincount(y).min()), "as linhas da menor classe"
        return len(y), "as linhas"

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        y = self._without_copies(y)
        if self.recipe.estratos:
            # One deal runs through all the strata, so that small ones do not all start at the first fold.
            by = (stream.sample(len(y), len(y)), self._without_copies(self.strata.codes), *[y] * classes)
            fold_of = np.argsort(np.lexsort(by)) % count
        else:
            fold_of = r_rules.deal_by_class(y, count, stream) if classes else r_rules.deal(len(y), count, stream)
        return leaving_each_out(fold_of if self._originals is None else fold_of[self._originals], count)

    def _without_copies(self, y: np.ndarray) -> np.ndarray:
        return y if self._originals is None else y[np.unique(self._originals, return_index=True)[1]]

    @staticmethod
    def title(recipe: Recipe, stratified: bool) -> str:
        return "aleatória" + f", estratificada por {in_words(recipe.estratos) or recipe.resposta}" * stratified

    @staticmethod
    def method(recipe: Recipe, stratified: bool, say: Language) -> str:
        names = say.names(*recipe.estratos or [recipe.resposta])
        how = (
            say("ao acaso", "at random")
            + say(f", com estratificação por {names}", f", stratified by {names}") * stratified
        )
        shares = shares_asked(recipe, say("delas", "of them"), say)
        return say(f"As linhas foram sorteadas {how}, {shares}.", f"Rows were drawn {how}, {shares}.")

    @staticmethod
    def r_code(recipe: Recipe) -> str:
        return "" if recipe.estratos else trama_code(recipe, estratificar=recipe.estratificar, seed=recipe.seed)

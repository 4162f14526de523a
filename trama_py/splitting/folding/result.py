"""The result of `folds`: a list of positions, and a splitter that knows which rows they stand for."""

from collections.abc import Iterator

import numpy as np

from ...errors import error
from ...language import say
from ...mark.facts import Recipe
from ..designs.base import Fold
from .finding import FoldedRows, Given

_MOST_SHOWN = 10


class Folds(list[Fold]):
    """(training, validation) positions in the table that was folded.

    scikit-learn calls `split`, which finds the same rows in an X that was reordered or filtered since, or refuses it.
    `list(folds)` gives the bare positions.
    """

    # Folds that an earlier release pickled have only their `estrategia`.
    recipe = Recipe()
    bootstrap = False
    _rows: FoldedRows | None = None

    def __init__(self, folds: list[Fold], recipe: Recipe, rows: FoldedRows, bootstrap: bool) -> None:
        super().__init__(folds)
        self.estrategia = recipe.estrategia
        self.recipe = recipe
        self.bootstrap = bootstrap
        self._rows = rows

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return len(self)

    def split(self, X: object, y: object = None, groups: object = None) -> Iterator[Fold]:
        """The folds as positions in `X`."""
        if self._rows is None:
            return iter(self)
        given = Given.of(X, y)
        rows = self._rows.find(given, self)
        if rows is None:
            raise error("bad_folds", _unknown_rows(self._rows.count, given.rows))
        if np.array_equal(rows, np.arange(self._rows.count)):
            return iter(self)
        return iter([_moved(fold, rows, self._rows.count) for fold in self])

    def __repr__(self) -> str:
        sizes = [
            say("{one} e {other}", one=len(training), other=len(validation))
            for training, validation in self[:_MOST_SHOWN]
        ]
        if len(self) > _MOST_SHOWN:
            sizes.append("...")
        return say(
            '<{count} folds com estrategia="{strategy}"; linhas de treino e de validação: {sizes}>',
            count=len(self),
            strategy=self.estrategia,
            sizes=", ".join(sizes),
        )


def _moved(fold: Fold, rows: np.ndarray, folded: int) -> Fold:
    """The fold in a table whose rows stood at `rows`. A bootstrap's row keeps its number of copies."""
    training, validation = (np.repeat(np.arange(len(rows)), np.bincount(side, minlength=folded)[rows]) for side in fold)
    if not len(training) or not len(validation):
        message = say(
            "Com as linhas que restam em X, um fold fica vazio. Chame folds() de novo, na tabela já filtrada."
        )
        raise error("bad_folds", message)
    return training, validation


def _unknown_rows(folded: int, given: int) -> str:
    if given != folded:
        return say(
            "Estes folds são de uma tabela de {folded} linhas, e não dá para saber quais delas são as {given} de X. "
            "Chame folds() de novo, na própria tabela de que saem X e y.",
            folded=folded,
            given=given,
        )
    return say(
        "X não parece estar na ordem da tabela de que são estes folds, e não dá para saber que linha é qual. Chame "
        "folds() de novo, na própria tabela de que saem X e y. Se a ordem é mesmo a dela, passe cv=list(folds)."
    )

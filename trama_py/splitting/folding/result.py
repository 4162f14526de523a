"""The result of `folds`: a list of positions, and a splitter that knows which rows they stand for."""

from collections.abc import Iterator

import numpy as np

from ...errors import error
from ...language import say, to_say
from ...mark.facts import Recipe
from ..designs.base import Fold
from .finding import CvInput, FoldedRows

_MOST_SHOWN = 10


class Folds(list[Fold]):
    """(training, validation) positions in the table that was folded.

    scikit-learn calls `split`, which finds the same rows in an X that was reordered or filtered since, or refuses it.
    `list(folds)` gives the bare positions.
    """

    # Folds that skops or an earlier release stored have no more than these, and act as bare positions.
    estrategia = Recipe.estrategia
    recipe = Recipe()
    bootstrap = False
    _rows: FoldedRows | None = None

    @classmethod
    def of(cls, built: list[Fold], recipe: Recipe, rows: FoldedRows, bootstrap: bool) -> "Folds":
        folds = cls(built)
        folds.estrategia, folds.recipe, folds.bootstrap, folds._rows = recipe.estrategia, recipe, bootstrap, rows
        return folds

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return len(self)

    def split(self, X: object, y: object = None, groups: object = None) -> Iterator[Fold]:
        """The folds as positions in `X`."""
        if self._rows is None:
            return iter(self)
        rows = self._rows.find(CvInput.of(X, y), self)
        if rows is None:
            message = to_say(
                "Não dá para saber quais linhas de X são as {count} destes folds. Chame folds() de novo, na própria "
                "tabela de que saem X e y. Se X tem essas mesmas linhas, na mesma ordem, passe cv=list(folds)."
            )
            raise error("bad_folds", say(message, count=self._rows.count))
        if np.array_equal(rows, np.arange(self._rows.count)):
            return iter(self)
        return iter([_moved(fold, rows, self._rows.count) for fold in self])

    def __repr__(self) -> str:
        sizes = [say("{one} e {other}", one=len(fitted), other=len(held_out)) for fitted, held_out in self]
        if len(sizes) > _MOST_SHOWN:
            sizes[_MOST_SHOWN:] = ["..."]
        text = to_say('<{count} folds com estrategia="{strategy}"; linhas de treino e de validação: {sizes}>')
        return say(text, count=len(self), strategy=self.estrategia, sizes=", ".join(sizes))


def _moved(fold: Fold, rows: np.ndarray, folded: int) -> Fold:
    """The fold in a table whose rows stood at `rows`. A bootstrap's row keeps its number of copies."""
    training, validation = (np.repeat(np.arange(len(rows)), np.bincount(side, minlength=folded)[rows]) for side in fold)
    if not len(training) or not len(validation):
        raise error("bad_folds", say("Com as linhas que restam em X, um fold fica vazio. Chame folds() de novo."))
    return training, validation

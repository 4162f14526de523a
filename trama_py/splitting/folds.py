"""`folds`, and the design that a table's folds follow."""

import math

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..arguments import whole
from ..errors import error, listed, warn
from ..guards.fitting import check_fit, check_folds
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..rows.duplicates import are_continuous
from ..rows.hashes import cell_hashes, row_hashes, with_labels
from ..rows.stream import Stream
from ..table.frames import AnyTable, Columns, Table, as_frame, check_complete
from .designs import asked_recipe, design_of
from .designs.at_random import AtRandom
from .designs.base import Design, Fold
from .target import response_name, target_of

_WRITE_RANDOM = 'passe estrategia="aleatoria"'


class Folds(list[Fold]):
    """(training, validation) positions, and the `estrategia` that made them."""

    def __init__(self, folds: list[Fold], estrategia: str) -> None:
        super().__init__(folds)
        self.estrategia = estrategia

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(training)} e {len(validation)}" for training, validation in self)
        return f'<{len(self)} folds com estrategia="{self.estrategia}"; linhas de treino e de validação: {sizes}>'


def folds(
    dados: AnyTable,
    resposta: str,
    folds: int = 5,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    tarefa: str = "auto",
    seed: int = 42,
) -> Folds:
    """R's folds, as (training, validation) positions that scikit-learn takes as `cv=`.

    By default they follow the strategy of the split that made the table.
    """
    count, stream = whole("folds", folds, 2), Stream(whole("seed", seed, 0))
    asked = asked_recipe(estrategia, ordem, grupo)
    frame = as_frame(dados)
    mark = check_fit(frame, "formar folds")
    columns = typed_columns(frame)
    response = response_name(columns, resposta)
    check_complete(response, columns[response])
    y, levels = target_of(response, columns[response], tarefa)
    design = fold_design(asked, frame, mark, columns)
    built = design.folds(y, bool(levels), count, stream)
    one_class_note(built, y, bool(levels))
    return Folds(built, design.recipe.estrategia)


def inherited_recipe(mark: Mark | None) -> Recipe:
    """That of the nearest split, among those that made the table, that holds out more than rows."""
    recipes = (split.recipe for split in reversed(mark.splits if mark else ()))
    return next((recipe for recipe in recipes if design_of(recipe).names_in(recipe)), Recipe())


def followed_recipe(mark: Mark | None, columns: Columns, for_random: str = _WRITE_RANDOM) -> Recipe:
    """The inherited recipe, for a table that must have its columns."""
    recipe = inherited_recipe(mark)
    if gone := [name for name in design_of(recipe).names_in(recipe) if name not in columns]:
        raise error(
            "unknown_column",
            f'A tabela vem de uma divisão com estrategia="{recipe.estrategia}", pela coluna {listed(gone)}, que já não '
            f"está nela. Mantenha essa coluna. Para o sorteio de linhas do R, que aqui pode vazar, {for_random}.",
        )
    return recipe


def fold_design(
    asked: Recipe | None, table: Table, mark: Mark | None, columns: Columns, for_random: str = _WRITE_RANDOM
) -> Design:
    """The design that the caller asked for, or else the one that the table inherits."""
    check_folds(table)
    recipe = asked or followed_recipe(mark, columns, for_random)
    if recipe == Recipe() and not asked and mark and mark.grown:
        return AtRandom(recipe, columns, _originals(columns, table.index))
    return design_of(recipe)(recipe, columns)


def _originals(columns: Columns, index: pd.Index) -> np.ndarray | None:
    """A hash that the copies of one row share, if any row has copies. Among few values, only labels tell a copy."""
    hashes = row_hashes(columns.values(), len(index))
    patterns = math.prod(len(pd.unique(cell_hashes(column))) for column in columns.values())
    if not rules.twins_are_rare(len(pd.unique(hashes)) / patterns) and not are_continuous(columns.values()):
        hashes = with_labels(hashes, index)
    return None if pd.Index(hashes).is_unique else hashes


def one_class_note(built: list[Fold], y: np.ndarray, classes: bool) -> str | None:
    count = sum(np.ptp(y[validation]) == 0 for _, validation in built) if classes else 0
    if not count:
        return None
    note = (
        f"{count} de {len(built)} folds validam com uma só classe, e sua métrica diz pouco. "
        'Use menos folds, ou estrategia="grupo_estratificado".'
    )
    warn(note)
    return note

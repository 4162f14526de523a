"""`folds`, and the design that a table's folds follow."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..arguments import whole
from ..errors import warn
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
from .designs.backtest import Backtest
from .designs.base import Design, Fold
from .designs.in_time import InTime
from .recipes import WRITE_RANDOM, check_not_in_index, followed_recipe, inherited_recipe, with_options
from .target import response_name, target_of
from .timeline import Length

__all__ = ["Folds", "fold_design", "folds", "inherited_recipe", "one_class_note"]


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
    grupo: str | Sequence[str] = "",
    tarefa: str = "auto",
    seed: int = 42,
    *,
    horizonte: Length | None = None,
    janela: Length | None = None,
    margem: Length | None = None,
) -> Folds:
    """R's folds, as (training, validation) positions that scikit-learn takes as `cv=`.

    By default they follow the design of the split that made the table, margin included. In time, they can validate
    on the last periods of length `horizonte`, and train on the `janela` before each instead of on all the past.
    """
    count, stream = whole("folds", folds, 2), Stream(whole("seed", seed, 0))
    asked = asked_recipe(estrategia, ordem, grupo)
    frame = as_frame(dados)
    mark = check_fit(frame, "formar folds")
    columns = typed_columns(frame)
    response = response_name(columns, resposta)
    check_complete(response, columns[response])
    y, levels = target_of(response, columns[response], tarefa)
    design = fold_design(asked, frame, mark, columns, horizonte=horizonte, janela=janela, margem=margem)
    if isinstance(design, InTime):
        design = Backtest(design, horizonte, janela)
    built = design.folds(y, bool(levels), count, stream)
    one_class_note(built, y, bool(levels))
    return Folds(built, design.recipe.estrategia)


def fold_design(
    asked: Recipe | None,
    table: Table,
    mark: Mark | None,
    columns: Columns,
    for_random: str = WRITE_RANDOM,
    **options: object,
) -> Design:
    """The design that the caller asked for, or else the one that the table inherits."""
    check_folds(table)
    recipe = with_options(followed_recipe(asked, mark, columns, for_random), **options)
    check_not_in_index(table, recipe, columns)
    if design_of(recipe) is AtRandom and not asked and mark and mark.grown:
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

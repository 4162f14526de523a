"""`folds`, and the design that a table's folds follow."""

import numpy as np

from ..arguments import whole
from ..errors import error, listed, warn
from ..guards.checks import check_fit
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..table.frames import AnyTable, Columns, as_frame, check_complete
from .designs import asked_recipe, design_of
from .designs.base import Design, Fold
from .target import response_name, target_of


def folds(
    dados: AnyTable,
    resposta: str,
    folds: int = 5,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    tarefa: str = "auto",
    seed: int = 42,
) -> list[Fold]:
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
    built = fold_design(asked, mark, columns).folds(y, bool(levels), count, stream)
    one_class_note(built, y, bool(levels))
    return built


def inherited_recipe(mark: Mark | None) -> Recipe:
    """That of the split that made the table."""
    return mark.split.recipe if mark else Recipe()


def fold_design(
    asked: Recipe | None, mark: Mark | None, columns: Columns, for_rs_folds: str = 'passe estrategia="aleatoria"'
) -> Design:
    """The design that the caller asked for, or else the one that the table inherits."""
    recipe = asked or inherited_recipe(mark)
    if not asked and (names := design_of(recipe).names_in(recipe)):
        origin = f'A tabela vem de uma divisão com estrategia="{recipe.estrategia}", pela coluna {listed(names)}'
        way_out = f"Para os folds aleatórios do R, que aqui podem vazar, {for_rs_folds}."
        if not columns.keys() >= set(names):
            raise error("unknown_column", f"{origin}, que já não está nela como era. Mantenha essa coluna. {way_out}")
        warn(f"{origin}, e os folds a seguem. {way_out}")
    return design_of(recipe)(recipe, columns)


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

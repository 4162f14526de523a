"""`marcar`: a mark for sides that the user's own rule chose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..errors import LeakError, error, listed, warn
from ..guards.fitting import check_split
from ..mark.access import typed_columns
from ..mark.carrier import current_mark, marked, origem
from ..mark.facts import Recipe
from ..mark.mark import ROLES, TEST, TRAIN, VALIDATION, Mark
from ..splitting.designs import design_of, several
from ..splitting.prepared import Draw, Prepared, rows_by_role
from ..splitting.recipes import check_not_in_index
from ..splitting.result import Sides, SplitResult
from ..table.frames import AnyTable, as_frame, columns_of, names_of
from .audit import auditar
from .sides import Pair, end_to_end


def marcar(
    treino: AnyTable,
    teste: AnyTable,
    validacao: AnyTable | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
) -> SplitResult:
    """Mark sides that were made any other way, if `auditar` finds no leak between them.

    With `ordem` or `grupo` they behave as that design's. Positions count in training, validation and test, end to end.
    """
    given = zip(ROLES, (treino, validacao, teste), strict=True)
    sides = {role: as_frame(side, role) for role, side in given if side is not None or role != VALIDATION}
    recipe = Recipe("grupo" if several(grupo) else "aleatoria", grupo=several(grupo), propria=True)
    if not is_blank(ordem):
        recipe = replace(recipe, estrategia="temporal", ordem=ordem)
    check_not_in_index(sides[TRAIN], recipe, typed_columns(sides[TRAIN]))
    for role in list(sides)[1:]:
        _check_columns(sides[TRAIN], sides[role], role)
        check_split(marked(sides[role], None))  # No transformer may have learnt from it.
    report = auditar(Sides(**sides), None, ordem, list(recipe.grupo) or "")
    if not report.ok:
        raise LeakError(f"Não é possível marcar estes lados. {' '.join(report.falhas)} Veja as linhas com auditar().")
    if recipe.ordem and recipe.grupo:
        warn("`grupo` foi conferido, mas a marca segue um só desenho: as guardas e os folds vão por `ordem`.")

    table = _end_to_end(sides)
    design = design_of(recipe)(recipe, table.columns)
    recipe = replace(design.recipe, proporcao=len(sides[TRAIN]) / len(table.frame))
    ends = np.cumsum([len(side) for side in sides.values()])
    draws = [Draw(np.arange(ends[n - 1]), np.arange(ends[n - 1], ends[n])) for n in range(len(sides) - 1, 0, -1)]
    joined, _ = table.sides(draws, recipe, design.unit)
    own = {role: marked(side.copy(), origem(joined[role])) for role, side in sides.items()}  # In their own dtypes.
    return SplitResult.of(own, rows_by_role(draws), len(table.frame), recipe, False, [])


def _check_columns(train: pd.DataFrame, side: pd.DataFrame, role: str) -> None:
    if not len(train) or not len(side):
        raise error("empty_data", f"`{role if len(train) else TRAIN}` não tem linhas. Confira a regra que o escolheu.")
    pair = Pair(train, side)
    if unlike := [name for name in dict.fromkeys(names_of(train) + names_of(side)) if name not in pair.test]:
        message = f"A(s) coluna(s) {listed(unlike)} faltam em `treino` ou em `{role}`, ou mudam de tipo."
        raise error("bad_columns", f"{message} Deixe todos os lados com as mesmas colunas, dos mesmos tipos.")


def _end_to_end(sides: dict[str, pd.DataFrame]) -> Prepared:
    parts = [typed_columns(side) for side in sides.values()]
    joined = {name: end_to_end(*(part[name] for part in parts)).values for name in parts[0]}
    frame = marked(pd.DataFrame(joined, copy=False), None)
    kinds = {name: column.kind for name, column in parts[0].items() if {p[name].kind for p in parts} == {column.kind}}
    return Prepared(frame, columns_of(frame, kinds=kinds), _parent(sides))


def _parent(sides: dict[str, pd.DataFrame]) -> Mark | None:
    """Sides that were all cut from one training side make an inner split, which still keeps the outer test out."""
    marks = [current_mark(side) for side in sides.values()]
    if not all(marks) or any(mark and (mark.stack or mark.papel == TEST) for mark in marks):
        return None
    return current_mark(pd.concat([side.iloc[:, :1] for side in sides.values()]))

"""A model that was fitted on part of the training side may predict another part only if the two keep the unit apart.

The rows alone decide, so it holds in any loop, library or process.
"""

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..errors import LeakError, TrainEvalError, listed, warn
from ..language import say
from ..mark.carrier import current_mark
from ..mark.following import trail_of
from ..mark.mark import Mark
from ..table.frames import Table
from .fitted_part import FittedPart, are_apart
from .memory import Memory
from .overlap import overlap_of


class FoldError(LeakError, TrainEvalError):
    """Scoring such a part is both a leak and a score on training rows."""


def allow_folds(table: Table, folds: list[tuple[np.ndarray, np.ndarray]]) -> None:
    """Let these folds of `table` pass, in any order of their rows: the user asked for them by name."""
    mark, trail = current_mark(table), trail_of(table)
    if not (mark and trail and (mark.unit or mark.grown)):
        return
    for training, validation in folds:
        held_out = trail.at(validation)
        if not (mark.unit and are_apart(mark.unit, trail.at(training), held_out)):
            held_out.allow()


def check_part(memory: Memory, table: Table, mark: Mark | None, allow_training: bool = False) -> bool:
    """Refuse another part of the fitted side that shares its unit, or its copies.

    `allow_training` only warns. Returns whether it did.
    """
    fault = fault_of_part(memory, table, mark)
    if fault:
        _refuse(fault, memory.mark, allow_training)
    return bool(fault)


def check_unnamed_rows(memory: Memory, rows: int, allow_training: bool) -> bool:
    """The same for an array of unknown rows, when it has as many as a leaking fold left out of the fit."""
    if not (memory.part and memory.mark and rows and rows == memory.part.leaking_rest):
        return False
    refuse_part(memory.mark, rows, allow_training)
    return True


def refuse_part(fitted: Mark, rows: int, allow_training: bool) -> None:
    _refuse(_not_apart(fitted, rows), fitted, allow_training)


def fault_of_part(memory: Memory, table: Table, mark: Mark | None) -> str:
    """Why a score of `table` would be optimistic, as a sentence; empty if it would not."""
    part, fitted, trail = memory.part, memory.mark, trail_of(table)
    if not (part and fitted and mark and trail and len(table)):
        return ""
    is_of_fitted_side = not mark.stack and mark.papel == fitted.papel and fitted.is_related_to(mark)
    if not is_of_fitted_side or trail.was_asked_for():
        return ""
    if fitted.unit is None:
        has_copies = mark.grown and _holds_copies(memory, part, table, trail.ids())
        return _not_apart(fitted, len(table)) if has_copies else ""
    shares_unit = trail.shares(fitted.unit, part.places)  # None if that is not known.
    if shares_unit is False or not _is_another_part(memory, part, table, mark, trail.ids()):
        return ""
    return _not_apart(fitted, len(table)) if shares_unit else _rows_unknown(fitted, len(table))


def _is_another_part(memory: Memory, part: FittedPart, table: Table, mark: Mark, ids: np.ndarray) -> bool:
    """A model may predict its own rows, alone or among others, and even with changed values, as explainers do."""
    if mark.grown and memory.has_grown and _splits_copies(part, ids):
        return True
    if part.holds(ids).any():
        return False
    outnumber_the_side = mark.side_size and memory.rows + len(table) > mark.side_size
    if mark.pristine and memory.is_pristine and outnumber_the_side:
        return False  # So some rows are in both.
    # The two tables may have been followed from different starts, and then only their values can tell.
    overlap = overlap_of(memory, table)
    return overlap is None or (overlap.is_mostly_new() and not overlap.holds_every_fitted_row())


def _splits_copies(part: FittedPart, ids: np.ndarray) -> bool:
    """Whether the table has copies of fitted rows beside new rows, as a fold of an oversampled table does."""
    copies = part.holds(ids)
    return bool(copies.any() and not copies.all() and not pd.Index(part.ids).isin(ids).all())


def _holds_copies(memory: Memory, part: FittedPart, table: Table, ids: np.ndarray) -> bool:
    if copies := int(part.holds(ids).sum()):
        return rules.copies_matter(copies, len(table)) and _splits_copies(part, ids)
    # Copies that were made out of the trail's sight show in the values, if those cannot coincide.
    overlap = overlap_of(memory, table) if memory.continuous else None
    if overlap is None or overlap.by_value.all() or overlap.holds_every_fitted_value():
        return False
    return rules.copies_matter(int(overlap.by_value.sum()), len(table))


def _not_apart(fitted: Mark, rows: int) -> str:
    if fitted.unit is None:
        return say("Entre estas {rows} linha(s) do treino há cópias de linhas que ajustaram o modelo.", rows=rows)
    return say(
        "A divisão foi por {names}, e estas {rows} linha(s) do treino não estão separadas assim das que ajustaram o "
        "modelo.",
        names=listed(fitted.unit.names),
        rows=rows,
    )


def _rows_unknown(fitted: Mark, rows: int) -> str:
    return say(
        "A divisão foi por {names}, e não dá para saber se estas {rows} linha(s) do treino estão separadas assim das "
        "que ajustaram o modelo. Mantenha essa coluna, na escala da divisão, ao salvar e em cada merge, e só depois "
        "escolha as colunas de X. Leia os lados com tr.ler.",
        names=listed(fitted.unit.names if fitted.unit else ()),
        rows=rows,
    )


def _refuse(fault: str, fitted: Mark | None, allow_training: bool) -> None:
    if allow_training:
        warn(note_on_part(fault))
        return
    response = fitted.split.recipe.resposta if fitted else ""
    way_out = say(
        'A medida sairia otimista. Separe as partes com cv=tr.folds(treino, "{response}") ou '
        "tr.tr_ml_split(treino, ...). Se não vai medir nada, preveja desmarcar(tabela).",
        response=response or "resposta",
    )
    raise FoldError(" ".join([say("Validação cruzada recusada."), fault, way_out]))


def note_on_part(fault: str) -> str:
    return " ".join([say("Avaliação otimista."), fault, say("Relate o desempenho no teste.")])

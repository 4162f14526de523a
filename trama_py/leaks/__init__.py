"""Leaks that were made before the split, proved by the exact trace that they leave in the table."""

from collections.abc import Callable, Iterable

import numpy as np

from ..table.frames import Columns
from ..table.kinds import CLASSES
from .encoding import target_encodings
from .imputation import fills_by_class
from .leak import Leak, leak_note
from .oversampling import synthetic_rows
from .table import SearchedTable
from .training_sides import is_a_training_side, note_training_side
from .windows import unshifted_windows

__all__ = ["PROOFS", "Leak", "find_leaks", "leak_note", "note_training_side"]

# A new proof is a file, a line here, and its note in leak.py.
PROOFS: dict[str, Callable[[SearchedTable], Iterable[Leak]]] = {
    "codificacao": target_encodings,
    "imputacao": fills_by_class,
    "sinteticas": synthetic_rows,
    "janela": unshifted_windows,
}

_FEWEST_ROWS = 12


def find_leaks(
    columns: Columns, response: str, order: str = "", groups: tuple[str, ...] = (), held_out: np.ndarray | None = None
) -> tuple[Leak, ...]:
    """What the table proves, with one leak of each kind at most.

    `held_out` is a mask, for sides that were already apart: a step that training alone accounts for is then no leak.
    """
    column = columns.get(response)
    if column is None or len(column) < _FEWEST_ROWS or column.kind not in {"number", *CLASSES}:
        return ()
    with np.errstate(all="ignore"):  # Columns may be empty, constant or huge.
        table = SearchedTable(columns, response, order, groups, held_out)
        if not table.names or not table.response_varies:
            return ()
        found = [list(proof(table)) for proof in PROOFS.values()]
    if any(found) and is_a_training_side(column):
        return ()
    return tuple(Leak.merged(leaks) for leaks in found if leaks)

"""A model that was fitted on part of the training side may predict another part only if the two keep the unit apart."""

from collections.abc import Iterable

import numpy as np

from ..mark.carrier import current_mark
from ..mark.following import trail_of
from ..mark.trail import Trail
from ..mark.units import Unit
from ..table.frames import Table

Fold = tuple[np.ndarray, np.ndarray]  # The positions to fit on, and to validate on.


def allow_folds(table: Table, folds: Iterable[Fold]) -> None:
    """Let these folds of `table` pass, in any order of their rows: the user asked for them by name."""
    mark, trail = current_mark(table), trail_of(table)
    if not (mark and trail and (mark.unit or mark.grown)):
        return
    for training, validation in folds:
        held_out = trail.at(validation)
        if not (mark.unit and _are_apart(mark.unit, trail.at(training), held_out)):
            trail.allowed.add(held_out.digest())


def _are_apart(unit: Unit, fitted: Trail, held_out: Trail) -> bool:
    ours, theirs = fitted.places(unit), held_out.places(unit)
    return ours is not None and theirs is not None and not unit.is_shared(ours, theirs)

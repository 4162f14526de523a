"""What a model remembers of the units that it was fitted on, when those were only part of a side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..mark.mark import Mark
from ..mark.trail import Trail
from ..mark.units import Unit


@dataclass(frozen=True, eq=False)
class FittedPart:
    ids: np.ndarray  # Of the fitted rows that are known.
    places: np.ndarray | None  # Their groups, instants or points. None if there is no unit, or it is not known.
    leaking_rest: int = 0  # The rows that the fit left out of their table, if they make a fold that leaks.

    @classmethod
    def of(cls, mark: Mark, trail: Trail, has_unnamed_rows: bool) -> "FittedPart | None":
        """None where no fold can leak. With `has_unnamed_rows`, only the response had the mark."""
        is_whole_side = mark.pristine and trail.rows == mark.side_size
        if is_whole_side or not (mark.unit or mark.grown):
            return None
        places = trail.places(mark.unit) if mark.unit else None
        return cls(trail.ids(), places, _leaking_rest(mark, trail) if has_unnamed_rows else 0)

    @classmethod
    def of_batches(cls, parts: Sequence["FittedPart | None"]) -> "FittedPart | None":
        present = [part for part in parts if part]
        if len(present) < len(parts):
            return None
        places = [part.places for part in present if part.places is not None]
        return cls(np.concatenate([part.ids for part in present]), np.concatenate(places) if places else None)

    def holds(self, ids: np.ndarray) -> np.ndarray:
        return pd.Index(ids).isin(self.ids)

    def condensed(self, unit: Unit | None) -> "FittedPart":
        if unit is None or self.places is None:
            return self
        return replace(self, places=unit.condensed(self.places))


def are_apart(unit: Unit, fitted: Trail, held_out: Trail) -> bool:
    """False too where the rows' units are not known."""
    return held_out.shares(unit, fitted.places(unit)) is False


def _leaking_rest(mark: Mark, trail: Trail) -> int:
    rest = trail.rest()
    other_sizes = {trail.rows, *(split.test_size for split in mark.splits)}
    if mark.unit is None or not rules.size_tells_a_fold(rest.rows, trail.rows, other_sizes):
        return 0
    if are_apart(mark.unit, trail, rest) or rest.was_asked_for():
        return 0
    return rest.rows

"""Which row of a side each row of a table is, and so which unit it is in, whatever became of the unit's columns.

The first operation on a marked table copies those columns into a roster. Each result then has a trail back to it.
A trail only notes its last step, and is worked out when a guard asks, so ordinary pandas does not pay for it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..rows.hashes import group_hashes, mix, with_labels
from ..table.column import Column
from ..table.frames import ArrayLike, Columns, Table, arrays_of, names_of
from .stored import decode, is_held_out_period
from .tracing import positions_in
from .units import Blocks, Period, Unit

UNKNOWN = -1  # The position of a row that came from nowhere that we know.
_MOST_STEPS = 8  # Each step that is not yet worked out keeps an array alive.


class Roster:
    """The rows of one table, as they first were. `columns` are the unit's, or none if those were already gone."""

    def __init__(self, columns: Columns, make_ids: Callable[[], np.ndarray], table: pd.DataFrame | None = None) -> None:
        self.columns = columns
        self.table = table  # All of a held-out period, to show how far into it a model that walks forward has gone.
        self._make_ids = make_ids
        self._places: tuple[np.ndarray, np.ndarray] | None = None

    @cached_property
    def ids(self) -> np.ndarray:
        """A hash for each row, which its copies share."""
        return self._make_ids()

    def places(self, unit: Unit) -> tuple[np.ndarray, np.ndarray]:
        """Each row's position among some places, and those. A group stands there once, which makes folds quick."""
        if self._places is None:
            places = unit.places(self.columns)
            if isinstance(unit, Period | Blocks):
                self._places = np.arange(len(places)), places
            else:
                self._places = pd.factorize(places)
        return self._places


class Found(NamedTuple):
    """Where a table's rows stand in a roster."""

    roster: Roster
    positions: np.ndarray
    before: np.ndarray | None = None  # Those of the table that the rows were last picked from.

    @property
    def known(self) -> np.ndarray:
        """The positions, without the unknown ones."""
        if self.positions.min(initial=0) == UNKNOWN:
            return self.positions[self.positions != UNKNOWN]
        return self.positions


class Trail:
    """The way back from a table's rows to a roster."""

    def __init__(
        self, rows: int, names: tuple[str, ...], allowed: set[int], find: Callable[[], Found], steps: int = 0
    ) -> None:
        self.rows = rows
        self.names = names  # The columns that it leads to.
        # The digest and the row count of each fold that was asked for by name. All tables of one side share it.
        self.allowed = allowed
        self.is_start = False  # Its table's rows are the roster itself.
        self._steps = steps  # How many are not yet worked out.
        self._find = find

    @classmethod
    def starting_at(cls, table: Table, text: str, names: tuple[str, ...]) -> "Trail":
        """The trail of a table that is marked `text`, and is its own roster."""
        values = {name: array.copy() for name, array in unit_arrays(table, names).items()}
        whole = pd.DataFrame(table) if values and is_held_out_period(text) else None  # No data is copied.
        trail = cls(len(table), tuple(values), set(), partial(_first_roster, values, table.index, text, whole))
        trail.is_start = True
        return trail

    @classmethod
    def end_to_end(cls, trails: Sequence["Trail | None"], sizes: Sequence[int]) -> "Trail":
        """That of a concat. At least one of its parts has a trail."""
        present = [trail for trail in trails if trail]
        first = present[0]
        all_know_the_unit = all(trail and trail.names == first.names for trail in trails)
        names = first.names if all_know_the_unit else ()
        steps = max(trail._next_step() for trail in present)
        return cls(sum(sizes), names, first.allowed, partial(_joined, trails, sizes), steps)

    def to(self, rows: int, pick: Callable[[], np.ndarray | slice]) -> "Trail":
        """The trail of `rows` of these rows. `pick` gives their positions, when they are needed."""
        return Trail(rows, self.names, self.allowed, partial(_picked, self, pick), self._next_step())

    def by_values(self, source: pd.DataFrame, result: pd.DataFrame, text: str) -> "Trail":
        """The trail of `result`, marked `text`, whose rows are sought among those of this trail's table, `source`."""

        def find() -> Found:
            positions = positions_in(result, source, origins=self.found().positions)
            if positions is None:
                return _first_roster({}, result.index, text)
            return _picked(self, lambda: positions)

        # The search may fail, so this trail promises no columns.
        return Trail(len(result), (), self.allowed, find, self._next_step())

    def at(self, positions: np.ndarray) -> "Trail":
        return self.to(len(positions), lambda: positions)

    def rest(self) -> "Trail":
        """That of the rows that were left behind when these were picked."""
        roster, positions, before = self.found()
        left = positions[:0] if before is None else before[~np.isin(before, positions)]
        return Trail(len(left), self.names, self.allowed, lambda: Found(roster, left))

    def found(self) -> Found:
        """Work the trail out, once. That lets go of the earlier steps."""
        found = self._find()
        self._find = lambda: found
        self._steps = 0
        return found

    def columns(self) -> Columns | None:
        """The unit's columns, if every row's values are known."""
        found = self.found()
        if not found.roster.columns or len(found.known) < self.rows:
            return None
        return {name: column.take(found.positions) for name, column in found.roster.columns.items()}

    def places(self, unit: Unit) -> np.ndarray | None:
        """The groups, instants or points that the known rows are at; None if no row is known."""
        found = self.found()
        known = found.known
        if not len(known) or tuple(found.roster.columns) != unit.names:
            return None
        codes, places = found.roster.places(unit)
        is_present = np.zeros(len(places), bool)
        is_present[codes.take(known)] = True
        return places[is_present]

    def shares(self, unit: Unit, fitted: np.ndarray | None) -> bool | None:
        """Whether a fit at those places holds what these rows should keep out of it. None if that is not known."""
        places = self.places(unit)
        if places is None or fitted is None:
            return None
        if isinstance(unit, Period) and unit.months and (columns := self.columns()):
            unit = unit.starting_with(columns)
        return unit.is_shared(fitted, places)

    def ids(self) -> np.ndarray:
        """Those of the rows that are known."""
        found = self.found()
        return found.roster.ids.take(found.known)

    def digest(self) -> int:
        """The same for the same rows, in any order."""
        return int(self.ids().sum())

    def allow(self) -> None:
        """Note that these rows are the validation of a fold that `folds` was asked for by name."""
        self.allowed.update([self.digest(), self.rows])  # A digest has 64 bits, and so is not taken for a count.

    def allows_a_fold_of(self, rows: int) -> bool:
        """Whether an allowed fold has so many rows, which is all that rows that look alike can show."""
        return rows in self.allowed

    def was_asked_for(self) -> bool:
        """Whether these very rows were allowed."""
        return bool(self.allowed) and self.digest() in self.allowed

    def _next_step(self) -> int:
        if self._steps >= _MOST_STEPS:
            self.found()
        return self._steps + 1

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the values of its own rows alone."""
        found = self.found()
        columns = {name: column.take(found.known) for name, column in found.roster.columns.items()}
        values = {name: (column.values, column.kind) for name, column in columns.items()}
        return restored, (values, self.ids(), found.positions != UNKNOWN, sorted(self.allowed))


def restored(
    values: dict[str, tuple[ArrayLike, str]], ids: np.ndarray, is_known: np.ndarray, allowed: list[int]
) -> Trail:
    """A trail from its pickle. Stored pickles name this function."""
    roster = Roster({name: Column(*stored) for name, stored in values.items()}, lambda: ids)
    found = Found(roster, _numbered(is_known))
    return Trail(len(is_known), tuple(values), set(allowed), lambda: found)


def has_unit(table: Table, names: tuple[str, ...]) -> bool:
    """Whether each of the named columns is in the table or in its index."""
    if not names:
        return False
    missing = set(names).difference(names_of(table))
    return not missing or missing.issubset(table.index.names)


def unit_arrays(table: Table, names: tuple[str, ...]) -> dict[str, ArrayLike]:
    """The named columns, from the table or else from its index. Empty if any is in neither."""
    if not has_unit(table, names):
        return {}
    arrays = arrays_of(table, set(names_of(table)).intersection(names))
    return {name: arrays[name] if name in arrays else table.index.get_level_values(name).array for name in names}


def _first_roster(
    values: dict[str, ArrayLike], labels: pd.Index, text: str, whole: pd.DataFrame | None = None
) -> Found:
    mark = decode(text)
    columns = {name: Column(array, mark.kinds.get(name)) for name, array in values.items()}
    if columns and mark.unit and not mark.unit.has_its_scale(columns, may_be_held_out=not mark.is_training):
        columns = {}

    def make_ids() -> np.ndarray:
        hashes = mix(group_hashes(columns.values(), len(labels)), np.arange(len(labels), dtype=np.uint64))
        return with_labels(hashes, labels)

    positions = np.arange(len(labels))
    if columns and isinstance(mark.unit, Period) and not mark.mixed:
        positions[pd.isna(mark.unit.places(columns))] = UNKNOWN  # Each had an instant at the split.
    return Found(Roster(columns, make_ids, whole), positions)


def _picked(source: Trail, pick: Callable[[], np.ndarray | slice]) -> Found:
    roster, positions, _ = source.found()
    picked = pick()
    if isinstance(picked, slice):
        return Found(roster, positions[picked], positions)
    taken = positions.take(picked)
    if picked.min(initial=0) == UNKNOWN:
        taken[picked == UNKNOWN] = UNKNOWN
    return Found(roster, taken, positions)


def _joined(trails: Sequence[Trail | None], sizes: Sequence[int]) -> Found:
    parts = [trail.found() if trail else None for trail in trails]
    rosters = list(dict.fromkeys(part.roster for part in parts if part))
    names = max((tuple(roster.columns) for roster in rosters), key=len)
    usable, positions = [], []
    for part, size in zip(parts, sizes, strict=True):
        if part and tuple(part.roster.columns) == names:
            usable.append(part)
            positions.append(part.positions)
        else:
            positions.append(np.full(size, UNKNOWN))
    joined = np.concatenate(positions)
    if len(rosters) == 1:
        return Found(rosters[0], joined)
    return Found(_one_roster(usable, names), _numbered(joined != UNKNOWN))


def _one_roster(parts: Sequence[Found], names: tuple[str, ...]) -> Roster:
    """That of the known rows of several rosters, end to end."""
    columns = {}
    for name in names:
        pieces = [part.roster.columns[name].take(part.known) for part in parts]
        columns[name] = Column(pd.concat([pd.Series(piece.values) for piece in pieces]).array, pieces[0].kind)
    return Roster(columns, lambda: np.concatenate([part.roster.ids.take(part.known) for part in parts]))


def _numbered(is_known: np.ndarray) -> np.ndarray:
    """The positions in a roster that holds the known rows alone."""
    return np.where(is_known, np.cumsum(is_known) - 1, UNKNOWN)

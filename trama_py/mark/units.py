"""What a design holds out beyond the test's own rows: its groups, its blocks, or all time from its start."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from ..errors import listed, reading_a_mark
from ..language import say, to_say
from ..rows.hashes import group_hashes
from ..rows.stable_ids import places_of
from ..table.column import Column
from ..table.frames import Columns
from ..table.kinds import NUMERIC
from .plane import Points, block_hashes, by_an_edge, near


@dataclass(frozen=True)
class Unit:
    stored_name: ClassVar[str]
    names: tuple[str, ...]  # The columns that place a row inside it or outside.
    packed: str = field(default="", repr=False)  # What grows with the test, and so has a line of its own.
    ends: tuple[float, ...] = ()  # Training's least and greatest value, in each of those columns that has an order.

    def covers(self, columns: Columns) -> np.ndarray:
        """Which rows fall inside."""
        raise NotImplementedError

    def explain(self) -> str:
        """A sentence on the rows that count as the test's."""
        return say("Toda linha dos grupos do teste, por {names}, conta como de teste.", names=listed(self.names))

    def places(self, columns: Columns) -> np.ndarray:
        """Each row's place, as `is_shared` compares them: here, the hash of its group."""
        return group_hashes((columns[name] for name in self.names), len(columns[self.names[0]]))

    def is_shared(self, fitted: np.ndarray, held_out: np.ndarray) -> bool:
        """Whether a fold with rows at these places fits on something that its validation should hold out."""
        return bool(pd.Index(fitted).isin(pd.unique(held_out)).any())

    def condensed(self, fitted: np.ndarray) -> np.ndarray:
        """As few of the fitted places as give the same answers in `is_shared`."""
        return pd.unique(fitted)

    def has_its_scale(self, columns: Columns, may_be_held_out: bool) -> bool:
        """Whether columns of unknown history can still place a row. Groups can, however they were recoded."""
        return True

    def _seems_unscaled(self, columns: Columns, may_be_held_out: bool) -> bool:
        ordered = [positions_on(columns[name]) for name in self.names]
        in_range = np.ones(len(columns[self.names[0]]), bool)
        for values, least, greatest in zip(ordered, self.ends[::2], self.ends[1::2], strict=True):
            if values is None:
                return False
            in_range &= (least <= values) & (values <= greatest)
        if in_range.all() or self.is_intact(columns):
            return True
        return may_be_held_out and bool((in_range | self.covers(columns)).all())

    def is_intact(self, columns: Columns) -> bool:
        """Whether training's values still stand in the columns. Once scaled or recoded, they place no row."""
        ordered = [values for name in self.names if (values := positions_on(columns[name])) is not None]
        if len(self.ends) != 2 * len(ordered):
            return False
        ranges = zip(ordered, self.ends[::2], self.ends[1::2], strict=True)
        return all(least in values and greatest in values for values, least, greatest in ranges)


@dataclass(frozen=True)
class Groups(Unit):
    stored_name = "grupos"  # `packed` has the hash of each test group.

    def covers(self, columns: Columns) -> np.ndarray:
        return pd.Index(self.places(columns)).isin(unpack(self.packed, "<u8"))


@dataclass(frozen=True)
class StableIds(Unit):
    """Every id whose hash falls in the test, whether or not the table had it."""

    stored_name = "ids"
    seed: int = 0
    start: float = 0  # The least hash of the test, from 0 to 1.

    def covers(self, columns: Columns) -> np.ndarray:
        return places_of((columns[name] for name in self.names), self.seed) >= self.start

    def holds_all_of(self, other: Unit | None) -> bool:
        """Whether this one holds out every id that `other` does."""
        if not isinstance(other, StableIds):
            return False
        return (other.names, other.seed) == (self.names, self.seed) and self.start <= other.start


@dataclass(frozen=True)
class Period(Unit):
    stored_name = "periodo"
    start: float = 0  # The test's first instant, as R's number.
    margin: float = 0
    inner_end: float | None = None  # Training's last instant without the validation side, which `ends` includes.
    months: int = 0  # Of a margin by the calendar, whose length changes with the start.

    def starting_with(self, columns: Columns) -> "Period":
        """The period that these rows would open, if they were held out."""
        instants = self.places(columns)
        first = int(np.argmax(instants == np.fmin.reduce(instants)))  # `argmin` would pick a missing one.
        start = np.asarray(instants[first]).item()
        if not self.months:
            return replace(self, start=start)
        return replace(self, start=start, margin=start - months_before(columns[self.names[0]], first, self.months))

    def is_intact(self, columns: Columns) -> bool:
        if self.inner_end is None:
            return super().is_intact(columns)
        return replace(self, ends=(self.ends[0], self.inner_end), inner_end=None).is_intact(columns)

    def covers(self, columns: Columns) -> np.ndarray:
        instants = positions_on(columns[self.names[0]])
        return np.zeros(len(columns[self.names[0]]), bool) if instants is None else self.reaches(instants)

    def places(self, columns: Columns) -> np.ndarray:
        return np.asarray(positions_on(columns[self.names[0]]))

    def is_shared(self, fitted: np.ndarray, held_out: np.ndarray) -> bool:
        start = np.asarray(np.fmin.reduce(held_out)).item()
        return bool(replace(self, start=start).reaches(self.condensed(fitted)).any())

    def condensed(self, fitted: np.ndarray) -> np.ndarray:
        return np.fmax.reduce(fitted, keepdims=True)

    def has_its_scale(self, columns: Columns, may_be_held_out: bool) -> bool:
        if self.margin:
            return self._seems_unscaled(columns, may_be_held_out)
        return positions_on(columns[self.names[0]]) is not None  # Any scale keeps the order.

    def reaches(self, instants: np.ndarray) -> np.ndarray:
        if not self.margin:
            return instants >= self.start
        # In doubles, 0.4 - 0.1 is more than 0.3.
        return instants >= self.start - self.margin - 2 * np.spacing(float(max(abs(self.start), self.margin)))

    def explain(self) -> str:
        message = to_say("Toda linha do período do teste ou da sua margem, por {names}, conta como de teste.")
        return say(message, names=listed(self.names))


@dataclass(frozen=True)
class Blocks(Unit):
    stored_name = "blocos"  # `packed` has the hash of each test block, then the test's points that have a margin.
    side: float = 1
    margin: float = 0

    def holding(self, hashes: np.ndarray, points: Points) -> "Blocks":
        """A point deep inside its block has its whole margin there too, and is not stored."""
        return replace(self, packed=f"{pack(hashes)}:{pack(self._by_an_edge(points))}")

    def covers(self, columns: Columns) -> np.ndarray:
        x, y = (columns[name] for name in self.names)
        if x.kind != "number" or y.kind != "number":
            return np.zeros(len(x), bool)
        points = points_of(x, y)
        hashes, _, edge_points = self.packed.partition(":")
        inside = pd.Index(block_hashes(points, self.side)).isin(unpack(hashes, "<u8"))
        if edge_points:
            rest = np.flatnonzero(~inside & np.isfinite(points))
            inside[rest] = near(points[rest], unpack(edge_points, "<c16"), self.margin)
        return inside

    def places(self, columns: Columns) -> np.ndarray:
        return points_of(*(columns[name] for name in self.names))

    def is_shared(self, fitted: np.ndarray, held_out: np.ndarray) -> bool:
        if super().is_shared(block_hashes(fitted, self.side), block_hashes(held_out, self.side)):
            return True
        return bool(near(self._by_an_edge(fitted), self._by_an_edge(held_out), self.margin).any())

    def condensed(self, fitted: np.ndarray) -> np.ndarray:
        one_a_block = fitted[~pd.Index(block_hashes(fitted, self.side)).duplicated()]
        return pd.unique(np.concatenate([one_a_block, self._by_an_edge(fitted)]))

    def has_its_scale(self, columns: Columns, may_be_held_out: bool) -> bool:
        return self._seems_unscaled(columns, may_be_held_out)

    def _by_an_edge(self, points: Points) -> Points:
        """Those whose margin may reach into another block."""
        if not self.margin:
            return points[:0]
        return points[by_an_edge(points, self.side, self.margin)]

    def explain(self) -> str:
        message = to_say("Toda linha dos blocos do teste ou da sua margem, por {names}, conta como de teste.")
        return say(message, names=listed(self.names))


UNIT_TYPES = {unit.stored_name: unit for unit in Unit.__subclasses__()}


def positions_on(column: Column) -> np.ndarray | None:
    """The values of a column that has an order, as R's numbers, or exactly where they are whole; else None."""
    if column.kind not in NUMERIC and not isinstance(column.values.dtype, pd.PeriodDtype):
        return None
    if column.kind in NUMERIC and (not len(column) or column.missing().any()):
        return column.numbers()
    return column.exact()


def months_before(column: Column, row: int, months: int, keep_month_end: bool = False) -> float:
    """The instant that many months before the row's, on the column's own clock and in its unit.

    With `keep_month_end`, a month before the 30th of June is the 31st of May.
    """
    time = column.values[row]
    try:
        earlier = time.tz_localize(None) - pd.DateOffset(months=months)
        if keep_month_end and time.is_month_end:
            earlier += pd.offsets.MonthEnd(0)
        earlier = earlier.tz_localize(time.tz, ambiguous=True, nonexistent="shift_forward")
    except (ValueError, OverflowError):  # It is before any date that pandas can hold.
        return -1e300
    return Column(pd.array([earlier]), column.kind).numbers().item()


def ends_of(columns: Iterable[Column], rows: np.ndarray) -> tuple[float, ...]:
    return ends_in(values.take(rows) for values in map(positions_on, columns) if values is not None)


def ends_in(ordered: Iterable[np.ndarray]) -> tuple[float, ...]:
    return tuple(np.asarray(end.reduce(values)).item() for values in ordered for end in (np.fmin, np.fmax))


def points_of(x: Column, y: Column) -> Points:
    return np.column_stack([x.numbers(), y.numbers()]).view(np.complex128).ravel()


def pack(values: np.ndarray) -> str:
    return base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes()).decode()


def unpack(packed: str, dtype: str) -> np.ndarray:
    with reading_a_mark():
        return np.frombuffer(base64.b64decode(packed), dtype)

"""The orders in which someone may have run a window over the table: as it stands, by time, and within each series."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..table.column import Column
from ..table.kinds import NUMERIC, TIMES
from .table import SearchedTable

_STRETCH = 3000
_FIRST_ROWS = 20_000  # A stretch is taken from among these, or from a fiftieth of a longer table.
_MOST_KEYS = 12
_FEWEST_IN_A_SERIES = 4


class Timeline(NamedTuple):
    """A stretch of rows in order. Unless it `is_dated`, it may as well run from the newest to the oldest."""

    rows: np.ndarray
    series: np.ndarray
    is_dated: bool = False
    by: tuple[str, ...] = ()  # The columns that name a series.


def as_it_stands(table: SearchedTable) -> Timeline:
    rows = np.arange(min(table.size, _STRETCH))
    return Timeline(rows, np.zeros_like(rows))


def rearranged(table: SearchedTable) -> Iterator[Timeline]:
    rows = np.arange(min(table.size, max(_FIRST_ROWS, table.size // 50)))
    clock = _clock(table)
    if clock is not None:
        rows = _earliest(table, clock, len(rows))
        yield Timeline(rows[:_STRETCH], np.zeros_like(rows[:_STRETCH]), is_dated=True)
    for names, codes in _series(table, rows):
        order = np.argsort(codes.astype(np.min_scalar_type(len(codes))), kind="stable")[:_STRETCH]
        yield Timeline(rows[order], codes[order], clock is not None, names)


def _clock(table: SearchedTable) -> Column | None:
    dates = [column for column in table.columns.values() if column.kind in TIMES]
    if table.order in table.columns and table.columns[table.order].kind in NUMERIC:
        return table.columns[table.order]
    return dates[0] if dates else None


def _earliest(table: SearchedTable, clock: Column, count: int) -> np.ndarray:
    """About `count` rows in time's order: the table's first, if they nearly are in it, or else the earliest."""
    rows = np.arange(count)
    times = clock.take(rows).numbers()
    if count < table.size and (np.diff(times) < 0).mean() > 0.25:
        ticks = clock.values.asi8 if clock.kind in TIMES else clock.numbers()
        last = np.sort(ticks[table.sample_rows])[len(table.sample_rows) * count // table.size]
        rows = np.flatnonzero(ticks <= last)[: 2 * count]
        times = clock.take(rows).numbers()
    return rows[np.argsort(times, kind="stable")]


def _series(table: SearchedTable, rows: np.ndarray) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Columns that may name a panel's series, alone and then two together, with each row's series."""
    found: dict[str, np.ndarray] = {}
    for name in _keys(table)[:_MOST_KEYS]:
        column = table.columns[name].take(rows)
        codes = pd.factorize(column.numbers() if column.kind in NUMERIC else column.encoded()[0])[0] + 1
        if 1 < codes.max() <= len(rows) / _FEWEST_IN_A_SERIES:
            found[name] = codes
            yield (name,), codes
    if len(found) >= 2:
        (first, one), (second, other) = list(found.items())[:2]
        yield (first, second), pd.factorize(one * len(rows) + other)[0]


def _keys(table: SearchedTable) -> list[str]:
    """The split's own groups, then texts, then whole numbers that repeat, those of most values first."""
    texts = [name for name, column in table.columns.items() if column.kind in ("text", "factor")]
    repeating = np.flatnonzero(table.repeats >= len(table.sample_rows) * (1 - 1 / _FEWEST_IN_A_SERIES))
    repeating = repeating[np.argsort(table.repeats[repeating], kind="stable")]
    numbers = [table.names[place] for place in repeating if table.is_whole[place]]
    names = dict.fromkeys([*table.groups, *texts, *numbers])
    return [name for name in names if name in table.columns and name not in (table.response, table.order)]

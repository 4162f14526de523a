"""Each table's trail, and what each kind of pandas operation makes of it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..table.frames import Columns, Table
from .stored import MARK, needs_following, unit_names
from .tracing import are_equal, has_same_rows, is_view, positions_by_label, positions_of_view
from .trail import Trail, has_unit, unit_arrays

TRAIL = "_tr_ml_trail"  # An attribute of the table: `attrs` is copied by every operation, and written to files.

# What pandas calls the operations whose rows keep their labels. Most selections give no name.
_KEEP_LABELS = {None, "take", "reindex", "align", "repeat", "concat", "inplace"}
# These may give other labels, or a summary of the rows, so only the values can tell.
_MAY_KEEP_VALUES = {"groupby", "explode"}


def unit_columns(table: Table) -> Columns | None:
    """The columns of the unit that the table's split holds out, row by row, with the values that they had then.

    They need not be in the table any longer. Empty if there is no such unit, and None if they cannot be known.
    """
    trail = trail_of(table)
    if trail is None or not (names := unit_names(table.attrs[MARK])):
        return {}
    columns = trail.columns()
    if columns is None or tuple(columns) != names:
        return Trail.starting_at(table, table.attrs[MARK], names).columns()
    return columns


def trail_of(table: object) -> Trail | None:
    """That of a marked table. Where the rows were lost track of, a new one starts from the table as it is."""
    if not isinstance(table, Table):
        return None
    own = vars(table)
    text, trail = own["_attrs"].get(MARK), own.get(TRAIL)
    if not isinstance(text, str):
        return None
    names = unit_names(text)
    if trail and trail.rows == len(table.index) and (trail.names == names or not has_unit(table, names)):
        return trail
    trail = Trail.starting_at(table, text, names)
    if hasattr(type(table), TRAIL):  # A plain frame would not tell us when its rows move.
        set_trail(table, trail)
    return trail


def set_trail(table: Table, trail: Trail | None) -> None:
    vars(table)[TRAIL] = trail


def pass_trail(source: Table, result: Table, positions: Sequence[int] | np.ndarray) -> None:
    """Note that `result` has the rows of `source` that stand at `positions`."""
    trail = trail_of(source)
    if trail is None:
        return
    dtype = np.int32 if trail.rows < 2**31 else np.intp
    kept: np.ndarray = np.array(positions, dtype)  # A copy, since the caller may change its own.

    def from_the_start() -> np.ndarray:
        counts_from_the_end = kept.min(initial=0) < 0
        return kept % trail.rows if counts_from_the_end else kept

    set_trail(result, trail.to(len(result), from_the_start))


def from_one(source: Table, result: Table, method: str | None) -> Trail | None:
    """The trail of a table that was made from one other."""
    labels, source_labels = result.index, source.index
    if labels.is_(source_labels):
        return trail_of(source)
    if method in _KEEP_LABELS and (trail := trail_of(source)):
        return trail.to(len(labels), partial(positions_by_label, labels, source_labels))
    if method == "groupby" and is_view(labels, source_labels) and (trail := trail_of(source)):
        return trail.to(len(labels), partial(positions_of_view, labels, source_labels))
    # A summary has other columns, and must not keep its source alive.
    if method in _MAY_KEEP_VALUES and result.shape[1:] == source.shape[1:]:
        return _by_values(source, result)
    return None


def _by_values(source: Table, result: Table) -> Trail | None:
    """The last resort, for a frame that lacks the unit's columns and so cannot start a trail of its own."""
    text = result.attrs.get(MARK)
    if not (isinstance(text, str) and result.ndim == source.ndim == 2):
        return None
    names = unit_names(text)
    if not names or has_unit(result, names):
        return None
    trail = trail_of(source)
    return trail.by_values(pd.DataFrame(source), pd.DataFrame(result), text) if trail else None


def from_several(inputs: Sequence[Table], result: Table, method: str | None) -> Trail | None:
    """The trail of a concat or a merge."""
    parts = [table for table in inputs if len(table)]
    first_marked = next((table for table in parts if MARK in table.attrs), None)
    if first_marked is None or MARK not in result.attrs:
        return None
    if method != "concat":
        return trail_of(first_marked) if has_same_rows(result, first_marked) else _by_values(first_marked, result)
    sizes = list(map(len, parts))
    if len(result) == sum(sizes):  # One below the other.
        return Trail.end_to_end(list(map(trail_of, parts)), sizes)
    return from_one(first_marked, result, method)


def sort_order(table: Table, method: str, args: tuple[Any, ...], options: Mapping[str, Any]) -> Callable[[], Any]:
    """What finds the positions that a sort gives, by sorting its keys again. Labels may repeat, or be renumbered."""
    labels = table.index
    options = {name: value for name, value in options.items() if name not in ("inplace", "ignore_index")}
    if method == "sort_index":
        return lambda: pd.Series(np.arange(len(labels)), labels).sort_index(**options).to_numpy()
    if isinstance(table, pd.Series):
        keys = [pd.Series(table)]
    else:
        by = args[0] if args else options.pop("by", [])
        keys = [_sort_key(pd.DataFrame(table), name) for name in (by if isinstance(by, list) else [by])]
    numbered: dict[Any, pd.Series] = {number: key.reset_index(drop=True).copy() for number, key in enumerate(keys)}
    rows = pd.RangeIndex(len(labels))
    return lambda: pd.DataFrame(numbered, rows).sort_values(list(numbered), **options).index.to_numpy()


def _sort_key(frame: pd.DataFrame, name: Any) -> pd.Series:
    if name in frame.columns:
        return frame[name]
    return frame.index.get_level_values(name).to_series()


def for_pickle(table: Table) -> Trail | None:
    """The trail, if it knows something that the unpickled table could not find in itself."""
    trail = vars(table).get(TRAIL)
    text = table.attrs.get(MARK, "")
    if trail is None or trail.rows != len(table) or not needs_following(text):
        return None
    if trail.is_start and not trail.allowed:
        first, now = trail.found().roster.columns, unit_arrays(table, unit_names(text))
        if first.keys() == now.keys() and all(are_equal(first[name].values, now[name]) for name in now):
            return None
    return trail

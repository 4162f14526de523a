"""Cells of text to typed columns, by readr's rules where they lose nothing, and typed columns to cells."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...parallel import run_all
from ...table.arrow import whole_array
from ...table.column import Column
from ...table.frames import TEXT_DTYPE
from ...table.kinds import NUMERIC, TIMES
from ..options import Options
from .decimal_marks import decimal_marks
from .matching import FIRST, holds, with_suffix
from .numbers import Numbers, Values, as_numbers
from .times import latest_year, parse_times

Reading = dict[str, str]  # How a column was read: what `parse_as` needs to read any of its rows the same way.

TEXT: Reading = {"como": "texto"}
_LATEST_IF_UNSAID = "2068"  # The last year of two digits in a side file that names none.
_TRUE, _FALSE = ["T", "t", "TRUE", "True", "true"], ["F", "f", "FALSE", "False", "false"]


def cleaned(cells: pa.Array, options: Options) -> pa.Array:
    """Without the spaces around them, and null where missing."""
    if options.trim and holds(cells, " \t"):
        padded, cells = cells, pc.utf8_trim(cells, " \t")
        if holds(cells, '"'):
            # After a space, the parser takes a cell's quotes for part of it.
            inside = pc.replace_substring(pc.utf8_trim(pc.utf8_slice_codeunits(cells, 1, -1), " \t"), '""', '"')
            cells = pc.if_else(pc.match_substring_regex(padded, r'^[ \t]+".*"[ \t]*$'), inside, cells)
    return without(cells, ["", "NA", *options.missing])


def without(cells: pa.Array, missing: Iterable[str]) -> pa.Array:
    """With nulls for the `missing` texts."""
    equal = {text: pc.equal(cells, pa.scalar(text, cells.type)) for text in missing}
    if not (found := {text: same for text, same in equal.items() if same.true_count}):
        return cells
    gone = reduce(pc.or_, found.values())
    if found.keys() != {""} or cells.offset:  # A null cell must have no bytes, since `holds` would see them.
        return cells.take(pa.array(np.arange(len(cells)), mask=gone.to_numpy(zero_copy_only=False)))
    return pa.Array.from_buffers(cells.type, len(cells), [pc.invert(gone).buffers()[1], *cells.buffers()[1:]])


def each_column(job: Callable[[str], Any], columns: Mapping[str, pa.Array]) -> dict[str, Any]:
    results = run_all([partial(job, name) for name in columns], sum(map(len, columns.values())))
    return dict(zip(columns, results, strict=True))


def guess_columns(
    cells: Mapping[str, pa.Array], options: Options, separator: str, notices: list[str]
) -> dict[str, tuple[Values, Reading]]:
    """Each `cleaned` column's values, and how they were read."""

    def as_decided(name: str) -> tuple[Values, Reading]:
        if name in marks:
            return numbers[name].read(marks[name]), {"como": "numero", "decimal": marks[name]}
        if name in options.text:
            return parse_as(cells[name], TEXT, options), TEXT
        if (logicals := _logicals(cells[name])) is not None:
            return logicals, {"como": "logico"}
        latest = latest_year() if options.dates else 0  # 01/02/03 is a date only if the user says so.
        if found := parse_times(name, cells[name] if options.trim else _trimmed(cells[name]), options.dates, latest):
            return found[0], {"como": "tempo", "datas": found[1], "ate": str(latest)}
        return parse_as(cells[name], TEXT, options), TEXT

    filled = [name for name, column in cells.items() if column.null_count < len(column)]
    candidates = {name: cells[name] for name in filled if name not in options.text}
    numbers = each_column(lambda name: Numbers.of(_with_zeros(cells[name], options)), candidates)
    marks = decimal_marks(numbers, options.decimal, separator, notices)
    return each_column(as_decided, cells)


def parse_as(cells: pa.Array, how: Mapping[str, str], options: Options) -> Values:
    """A ValueError if the cells do not fit."""
    if how["como"] == "numero" and "decimal" in how:
        return Numbers.of(_with_zeros(cells, options), mixed_percents=True).read(how["decimal"])
    if how["como"] == "numero":
        return as_numbers(cells)
    if how["como"] == "logico":
        if (logicals := _logicals(cells)) is None:
            raise ValueError
        return logicals
    if how["como"] == "tempo" and cells.null_count < len(cells):
        if found := parse_times("", _trimmed(cells), how.get("datas", ""), int(how.get("ate", _LATEST_IF_UNSAID))):
            return found[0]
        raise ValueError
    return TEXT_DTYPE.__from_arrow__(cells)


def _logicals(cells: pa.Array) -> Values | None:
    words = pa.array(_TRUE + _FALSE, cells.type)
    if any(pc.is_in(part, words).false_count > part.null_count for part in (cells[:FIRST], cells[FIRST:])):
        return None
    true = pc.is_in(cells, words[: len(_TRUE)]).to_numpy(zero_copy_only=False, writable=True)
    return pd.arrays.BooleanArray(true, cells.is_null().to_numpy(zero_copy_only=False)) if cells.null_count else true


def _trimmed(cells: pa.Array) -> pa.Array:
    """readr finds a date after spaces even when it keeps those of other cells."""
    return pc.utf8_ltrim(cells, " ") if holds(cells, " ") else cells


def _with_zeros(cells: pa.Array, options: Options) -> pa.Array:
    if not options.zeros:
        return cells
    return pc.if_else(pc.is_in(cells, pa.array(options.zeros, cells.type)), pa.scalar("0", cells.type), cells)


def as_cells(column: Column) -> tuple[pa.Array, Reading]:
    """The column as text that `parse_as` reads back exactly; null where missing."""
    values = column.values
    if isinstance(values, pd.Categorical):
        levels, how = as_cells(Column(values.categories.array))
        return levels.take(pa.array(values.codes, mask=values.codes < 0)), how
    if column.kind in TIMES:
        return _time_cells(column), {"como": "tempo"}
    if column.kind not in NUMERIC:
        return column.text(), {"como": "logico" if column.kind == "logical" else "texto"}
    if values.dtype == object:  # Decimals and very large integers keep all their digits.
        digits = [None if gone else str(value) for value, gone in zip(values, column.missing(), strict=True)]
        return pa.array(digits, pa.large_string()), {"como": "numero"}
    numbers = whole_array(pa.array(values if values.dtype.kind in "iu" else column.numbers(), from_pandas=True))
    text = numbers.cast(pa.large_string())
    return pc.replace_substring(text, "inf", "Inf") if holds(text, "i") else text, {"como": "numero"}


def _time_cells(column: Column) -> pa.Array:
    times = column.values if column.values.tz is None else column.values.tz_convert("UTC").tz_localize(None)
    array = pa.array(np.asarray(times), from_pandas=True)
    if column.kind == "date" and Column(times).kind == "date":
        return array.cast(pa.date32()).cast(pa.large_string())
    with suppress(pa.ArrowInvalid):
        array = array.cast(pa.timestamp("s"))  # Refused if it would drop a fraction.
    text = array.cast(pa.large_string())
    return text if column.values.tz is None else with_suffix(text, "Z")

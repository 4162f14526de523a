"""Cells of text to typed columns, by readr's rules where they lose nothing, and typed columns to cells."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..parallel import run_all
from ..table.arrow import joined, whole_array
from ..table.column import Column
from ..table.frames import TEXT_DTYPE
from ..table.kinds import NUMERIC, TIMES
from .numbers import Reading, all_match, decimal_marks, parse_numbers, warn_if_nearly_numbers
from .options import Options
from .times import parse_times

_TRUE, _FALSE = ["T", "t", "TRUE", "True", "true"], ["F", "f", "FALSE", "False", "false"]


def cleaned(cells: pa.Array) -> pa.Array:
    """Without the spaces around them, and null where empty or NA."""
    held = joined(cells)
    trimmed = pc.utf8_trim(cells, " \t") if b" " in held or b"\t" in held else cells
    if b'"' in held:
        # After a space, the parser takes a cell's quotes for part of it.
        inside = pc.replace_substring(pc.utf8_trim(pc.utf8_slice_codeunits(trimmed, 1, -1), " \t"), '""', '"')
        trimmed = pc.if_else(pc.match_substring_regex(cells, r'^[ \t]+".*"[ \t]*$'), inside, trimmed)
    return without(trimmed, ["", "NA"])


def without(cells: pa.Array, missing: list[str]) -> pa.Array:
    gone = reduce(pc.or_, (pc.equal(cells, text) for text in missing))
    if not gone.true_count:
        return cells
    return cells.take(pa.array(np.arange(len(cells)), mask=gone.to_numpy(zero_copy_only=False)))


def guess_columns(
    raw: Mapping[str, pa.Array], options: Options, texts: Collection[str] = ()
) -> tuple[dict[str, object], dict[str, dict[str, str]]]:
    """Each column's values, and how it was read: what `parse_as` needs to read any of its rows the same way.

    `texts` are the columns known to be text.
    """
    size = sum(map(len, raw.values()))

    def each(job: Callable[[str], object]) -> dict[str, Any]:
        return dict(zip(raw, run_all([partial(job, name) for name in raw], size), strict=True))

    cells = each(lambda name: cleaned(raw[name]))
    numbers = each(lambda name: Reading("", "") if name in texts else Reading.of(cells[name]))
    marks = decimal_marks(numbers, cells, options)
    guessed = each(lambda name: _guess(name, cells[name], marks.get(name, ""), options.dates, name in texts))
    readings = {name: how for name, (_, how) in guessed.items()}
    for name, how in readings.items():
        if how["como"] == "texto" and name not in texts:
            warn_if_nearly_numbers(name, cells[name])
    return {name: values for name, (values, _) in guessed.items()}, readings


def _guess(name: str, cells: pa.Array, mark: str, order: str, is_text: bool) -> tuple[object, dict[str, str]]:
    how = {"como": "texto"}
    if is_text:
        return parse_as(cells, how), how
    if all_match(cells, "|".join(_TRUE + _FALSE)):
        how = {"como": "logico"}
    elif mark:
        how = {"como": "numero", "decimal": mark}
    elif found := parse_times(name, cells, order):
        return found[0], {"como": "tempo", "datas": found[1]}
    return parse_as(cells, how), how


def parse_as(cells: pa.Array, how: Mapping[str, str]) -> Any:
    if how["como"] == "numero":
        return parse_numbers(cells, how.get("decimal", "."))
    if how["como"] == "logico":
        true = pc.is_in(cells, pa.array(_TRUE, cells.type)).to_numpy(zero_copy_only=False)
        missing = cells.is_null().to_numpy(zero_copy_only=False)
        return pd.arrays.BooleanArray(true, missing) if cells.null_count else true
    found = parse_times("", cells, how.get("datas", "")) if how["como"] == "tempo" else None
    return found[0] if found else TEXT_DTYPE.__from_arrow__(cells)


def as_cells(column: Column) -> tuple[pa.Array, dict[str, str]]:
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
    return pc.replace_substring(numbers.cast(pa.large_string()), "inf", "Inf"), {"como": "numero"}


def _time_cells(column: Column) -> pa.Array:
    times = column.values if column.values.tz is None else column.values.tz_convert("UTC").tz_localize(None)
    array = pa.array(np.asarray(times), from_pandas=True)
    if column.kind == "date" and Column(times).kind == "date":
        return array.cast(pa.date32()).cast(pa.large_string())
    with suppress(pa.ArrowInvalid):
        array = array.cast(pa.timestamp("s"))  # Refused if it would drop a fraction.
    text = array.cast(pa.large_string())
    return text if column.values.tz is None else pc.utf8_replace_slice(text, 99, 99, "Z")

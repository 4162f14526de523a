"""A place from 0 to 1 for each id, from the id and a seed alone. Stored marks rely on it, so it must never change."""

import math
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..table.column import Column
from ..table.printing import printed
from .fingerprints import text_hashes

HEX_DIGITS = 7  # Of the hash. It is as many as R's `strtoi` can read.
_BLOCK = 8192  # So few ids stay in the processor's cache, and are hashed three times as fast.


def places_of(columns: Iterable[Column], seed: int) -> np.ndarray:
    """For each row, the start of the XXH3 hash of "seed:id", as a fraction. Several columns make one id."""
    ids, *others = (_as_text(column).fill_null("NA") for column in columns)
    if others:
        ids = pc.binary_join_element_wise(ids, *others, pa.scalar(":", pa.large_string()))
    places = np.empty(len(ids))
    for start in range(0, len(ids), _BLOCK):
        keys = pc.binary_replace_slice(ids.slice(start, _BLOCK), 0, 0, f"{seed}:")  # The quickest way to a prefix.
        places[start : start + _BLOCK] = text_hashes(keys) >> np.uint64(64 - 4 * HEX_DIGITS)
    return places / 16**HEX_DIGITS


def _as_text(column: Column) -> pa.Array:
    """The same text for 7, 7.0 and "7". R's own would not do: it prints 100000 as 1e+05, unless it is an integer."""
    values = column.values
    if isinstance(values, pd.Categorical):
        return _as_text(Column(values.categories.array)).take(pa.array(values.codes, mask=values.codes < 0))
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        return _one_by_one(column)
    if column.kind != "number":
        return column.text()
    if values.dtype.kind in "iu":
        return pa.chunked_array([pa.array(values)]).combine_chunks().cast(pa.large_string())
    numbers = column.numbers()
    if ((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**63)).all():
        return pa.array(numbers.astype(np.int64)).cast(pa.large_string())
    return _one_by_one(column)


def _one_by_one(column: Column) -> pa.Array:
    cells = zip(column.values, column.missing(), strict=True)
    texts = np.array([None if is_missing else _text_of(value) for value, is_missing in cells], object)
    return Column(texts).text()


def _text_of(value: object) -> str:
    if not isinstance(value, float | np.floating | Decimal) or not math.isfinite(value):
        return printed(value)
    return str(int(value)) if value == int(value) else f"{float(value):.15g}"

"""The one place that knows which R type a Python column stands for."""

import datetime as dt
import enum
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..language import say, to_say
from .arrow import whole_array

# R's difftime units. Each is a kind of its own, since R fingerprints a duration in its unit.
DURATIONS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
TIMES = {"date", "datetime"}
WITH_UNIT = {*TIMES, *DURATIONS}
NUMERIC = {"number", *WITH_UNIT}
CLASSES = {"text", "factor", "logical"}
KINDS = {*NUMERIC, *CLASSES, "other"}
KIND_NAMES = {
    **dict.fromkeys(DURATIONS, to_say("duração")),
    "number": to_say("número"),
    "date": to_say("data"),
    "datetime": to_say("data-hora"),
    "text": to_say("texto"),
    "factor": to_say("fator"),
    "logical": to_say("lógico"),
    "other": to_say("um tipo que o R não tem"),
}
# By NumPy's letter for a dtype.
_KIND_OF_NUMBERS = {"b": "logical", "i": "number", "u": "number", "f": "number"}
_KIND_OF_TIMES = {"M": "datetime", "m": "secs"}


def kind_name(kind: str) -> str:
    """For a message, after "is": "a number", "text"."""
    return say(KIND_NAMES[kind])


def classify(values: Any) -> tuple[Any, str]:
    """The values in one of the few forms that `Column` reads, and their kind."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return values, "factor"
    if isinstance(dtype, pd.StringDtype):
        return (np.asarray(values) if dtype.storage == "python" else values), "text"
    if isinstance(dtype, pd.ArrowDtype):
        return _classify_arrow(values)
    if isinstance(dtype, pd.SparseDtype) or type(values) is pd.arrays.NumpyExtensionArray:
        return classify(np.asarray(values))
    if isinstance(dtype, pd.PeriodDtype) and values.freqstr == "D":
        return pd.array(values.asi8.view("M8[D]").astype("M8[s]")), "date"
    if dtype.kind in _KIND_OF_NUMBERS:
        return values, _KIND_OF_NUMBERS[dtype.kind]
    if dtype.kind in _KIND_OF_TIMES:
        return pd.array(values, copy=False), _KIND_OF_TIMES[dtype.kind]
    if isinstance(values, np.ndarray) and dtype.kind in "OU":
        return _classify_objects(values.astype(object, copy=False))
    return values, "other"


def _classify_arrow(values: Any) -> tuple[Any, str]:
    array = whole_array(pa.array(values))
    if pa.types.is_dictionary(array.type):
        return classify(pd.arrays.ArrowExtensionArray(array.dictionary_decode()))
    if pa.types.is_string(array.type) or pa.types.is_large_string(array.type) or array.type == pa.string_view():
        return pd.arrays.ArrowExtensionArray(array.cast(pa.large_string())), "text"
    if pa.types.is_date(array.type):
        return array.to_pandas(date_as_object=False).array, "date"
    if pa.types.is_timestamp(array.type) or pa.types.is_duration(array.type):
        return classify(array.to_pandas().array)
    if values.dtype.kind in _KIND_OF_NUMBERS and not pa.types.is_decimal(array.type):
        return values, _KIND_OF_NUMBERS[values.dtype.kind]
    return _classify_objects(np.fromiter(array.to_pylist(), object, len(array)))


def _classify_objects(values: np.ndarray) -> tuple[Any, str]:
    inferred = pd.api.types.infer_dtype(values)
    if inferred == "string":
        return values, "text"
    if inferred in ("floating", "integer"):
        with suppress(TypeError, ValueError, OverflowError):  # Missing or huge values take the long way.
            return values.astype(np.float64 if inferred == "floating" else np.int64), "number"
    missing = pd.isna(values)
    present = values[~missing]
    kinds = {_kind_of_type(held) for held in set(map(type, present))}
    if len(kinds) != 1:
        return values, "text"
    (kind,) = kinds
    if kind not in ("logical", "secs", *TIMES):
        return values, kind
    return _typed_array(np.where(missing, None, values), kind), kind  # type: ignore[call-overload]


def _typed_array(values: np.ndarray, kind: str) -> Any:
    """From Python's own booleans, durations, dates or times, with None where missing."""
    if kind == "logical":
        return pd.array(values, "boolean")
    if kind == "secs":
        return pd.to_timedelta(values).array
    if kind == "date":
        return pd.array(pa.array(values, pa.date32()).to_numpy(zero_copy_only=False).astype("M8[s]"))
    zones = {getattr(value, "tzinfo", None) for value in values if value is not None}
    try:
        times = pd.to_datetime(values, utc=True).array
    except pd.errors.OutOfBoundsDatetime:  # pandas 2 stops at the year 2262, and databases are full of 9999.
        times = pa.array(values, pa.timestamp("us", "UTC")).to_pandas().array
    return times.tz_convert(zones.pop() if len(zones) == 1 else "UTC")


def _kind_of_type(held: type) -> str:
    for kind, types in (
        ("logical", (bool, np.bool_)),
        ("text", (str, enum.Enum)),
        ("secs", (dt.timedelta, np.timedelta64)),
        ("number", (Real, Decimal)),
        ("datetime", (dt.datetime, np.datetime64)),
        ("date", (dt.date,)),
    ):
        if issubclass(held, types):
            return kind
    return "other"

"""A column's dtype as a manifest describes it, and back."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..mark.carrier import UNITS
from ..rows.hashes import cell_hashes
from ..table.column import Column
from ..table.frames import TEXT_DTYPE, columns_of
from ..table.kinds import DURATIONS, TIMES, WITH_UNIT
from .options import Options
from .text.cells import as_cells, parse_as


def describe(dtype: Any, kind: str) -> dict[str, Any]:
    described: dict[str, Any] = {"tipo": kind, "dtype": str(dtype)}
    if str(dtype) == "string":
        described["dtype"] = f"string[{dtype.storage}]"
    if isinstance(dtype, pd.DatetimeTZDtype) and type(dtype.tz).__module__.startswith("dateutil"):
        described["dtype"] = f"datetime64[{dtype.unit}, {_dateutil_name(dtype.tz)}]"  # pandas cannot read its own text.
    if isinstance(dtype, pd.CategoricalDtype):
        levels = Column(dtype.categories.array)
        cells, how = as_cells(levels)
        of = describe(dtype.categories.dtype, levels.kind)
        described |= {"niveis": cells.to_pylist(), "ordenado": bool(dtype.ordered), "de": {**of, **how}}
    return described


def _dateutil_name(zone: Any) -> str:
    if (offset := zone.utcoffset(None)) is not None:
        return str(dt.timezone(offset))
    return f"dateutil/{zone_name(zone)}"


def zone_name(zone: Any) -> str:
    """As R knows it. UTC for no zone, and for one that has no name."""
    with suppress(pa.ArrowException, TypeError, ValueError):
        if zone is not None and (name := pa.timestamp("s", zone).tz)[0].isalpha():
            return name
    return "UTC"


def is_as_written(column: Column, described: Mapping[str, Any]) -> bool:
    """Whether a column of a file that stores types still has the type in which the `described` one was written."""
    kind = described["tipo"]
    if kind == "other" or not len(column):
        return True
    if kind == "factor" and column.kind == "factor":
        same_order = bool(column.values.ordered) == described.get("ordenado", False)
        return same_order and _has_levels(column.values.categories, described)
    if kind in TIMES and column.kind in TIMES:
        if column.values.tz is None:
            return True
        return zone_name(column.values.tz) in ("UTC", _zone_of(described))
    return column.kind == kind


def _has_levels(categories: pd.Index, described: Mapping[str, Any]) -> bool:
    if "niveis" not in described or categories.empty:  # Parquet keeps no levels for a column with no values.
        return True
    printed = Column(_levels(described).array).text().unique().to_pylist()
    return Column(categories.array).text().to_pylist() in (printed, described["niveis"])


def _zone_of(described: Mapping[str, Any]) -> str:
    with suppress(TypeError, ValueError, NotImplementedError):
        dtype = pd.api.types.pandas_dtype(described["dtype"])
        return zone_name(getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None))
    return "UTC"


def _levels(described: Mapping[str, Any]) -> pd.Series:
    cells = pa.array(described["niveis"], pa.large_string())
    return as_described(pd.Series(parse_as(cells, described["de"], Options())), described["de"])


def as_described(series: pd.Series, described: Mapping[str, Any] | None) -> pd.Series:
    """The saved dtype where it fits the values; a column that was edited since stays as it was read."""
    if not described:
        return series
    kind = described["tipo"]
    if described["dtype"] != "object" and describe(series.dtype, kind) == described:  # As most columns are.
        return series
    with suppress(ValueError, TypeError, LookupError, ArithmeticError, NotImplementedError, pa.ArrowException):
        series = _as_kind(series, described)
        cast = _as_category(series, described) if described["dtype"] == "category" else _as_dtype(series, described)
        finer_time = series.dtype == "datetime64[ms]" and str(cast.dtype) in ("datetime64[us]", "datetime64[ns]")
        if kind == "factor" or cast.dtype == series.dtype or finer_time:
            return cast
        if np.array_equal(cell_hashes(Column(series.array, kind)), cell_hashes(Column(cast.array, kind))):
            return cast
    return series


def _as_kind(series: pd.Series, described: Mapping[str, Any]) -> pd.Series:
    """Undo what a format does to a type that it lacks."""
    column = Column(series.array, "datetime" if series.dtype.kind == "M" else None)
    kind = described.get("de", described)["tipo"]
    if column.kind == "number" and kind in DURATIONS:
        return pd.Series(ticks(column.numbers() * DURATIONS[kind], "m8"))
    if kind in TIMES and column.kind not in TIMES and column.missing().all():
        return pd.Series(np.full(len(series), "NaT", "M8[us]"))
    return series


def _as_category(series: pd.Series, described: Mapping[str, Any]) -> pd.Series:
    """A value finds its level by every digit, or else as R prints it."""
    levels = _levels(described)
    found = series.astype("category").cat.remove_unused_categories().cat
    used = Column(as_described(pd.Series(found.categories), described["de"]).array)
    exact = {name: position for position, name in enumerate(described["niveis"])}
    printed = {name: position for position, name in enumerate(Column(levels.array).text().to_pylist())}
    names = zip(as_cells(used)[0].to_pylist(), used.text().to_pylist(), strict=True)
    positions = [exact[full] if full in exact else printed[short] for full, short in names]
    codes = np.array([*positions, -1])[found.codes]
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels), described["ordenado"]))


def _as_dtype(series: pd.Series, described: Mapping[str, Any]) -> pd.Series:
    dtype, kind = described["dtype"], described["tipo"]
    if series.dtype.kind == "M":
        wanted = pd.api.types.pandas_dtype(dtype)
        if series.dt.tz is None and isinstance(wanted, np.dtype) and wanted.kind == "M":
            return series.astype(wanted)
        instants = series.dt.tz_localize("UTC") if series.dt.tz is None else series
        if dtype == "object":
            return (instants.dt.date if kind == "date" else series.astype(object)).where(series.notna(), None)
        series = instants.dt.tz_convert(getattr(getattr(wanted, "pyarrow_dtype", wanted), "tz", None))
    if dtype == "str":
        return series.astype(TEXT_DTYPE)  # In pandas 2, astype("str") would write out the missing values.
    return series.astype(object).where(series.notna(), None) if dtype == "object" else series.astype(dtype)


def keep_units(frame: pd.DataFrame, kinds: Mapping[str, str]) -> None:
    """Note the kinds that the dtypes alone would not give."""
    times = {name: kind for name, kind in kinds.items() if kind in WITH_UNIT}
    units = {name: kinds[name] for name, column in columns_of(frame, times).items() if column.kind != kinds[name]}
    if units:
        frame.attrs[UNITS] = units


def ticks(seconds: np.ndarray, kind: str) -> Any:
    """Seconds as times (`M8`) or durations (`m8`): in microseconds, or in nanoseconds if only those are exact."""
    missing = ~np.isfinite(seconds) | (np.abs(seconds) > 9e12)
    known = np.where(missing, 0, seconds)
    whole = np.floor(known)
    for unit, scale in (("us", 10**6), ("ns", 10**9)):
        counts = whole.astype(np.int64) * scale + np.rint((known - whole) * scale).astype(np.int64)
        result = pd.array(np.where(missing, np.iinfo(np.int64).min, counts).view(f"{kind}[{unit}]"))
        back = Column(result, "datetime" if kind == "M8" else "secs").numbers()
        if np.array_equal(back[~missing], known[~missing]) or np.abs(known).max() > 9e9:
            break
    return result

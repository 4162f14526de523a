"""The record that goes with a saved table: its mark, its dtypes, and enough of its content to know it again.

It is the side file of a CSV or xlsx, and sits inside a Parquet, Feather or RDS file.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..mark.carrier import LEARNT, UNITS, current_mark, typed_columns
from ..mark.mark import FORMAT, check_format, encode, reading_a_mark
from ..rows.hashes import cell_hashes, mix, row_hashes
from ..table.column import Column
from ..table.frames import TEXT_DTYPE, Columns, columns_of, names_of
from ..table.kinds import DURATIONS, KINDS, NUMERIC, TIMES, WITH_UNIT
from .cells import as_cells, parse_as

Record = dict[str, Any]

_SAMPLE = 128


def flattened(frame: pd.DataFrame) -> tuple[pd.DataFrame, Record]:
    """The frame as it is saved, and its record. An index that holds more than row numbers becomes columns."""
    flat = pd.DataFrame(frame).set_axis(names_of(frame), axis=1)
    index = frame.index
    levels = {}
    if index.nlevels > 1 or index.name is not None or (len(index) and index.dtype.kind not in "iu"):
        for position, name in enumerate(index.names):
            column = "indice" if name is None else str(name)
            while column in flat:
                column += "_"
            flat.insert(position, column, index.get_level_values(position).array)
            levels[column] = None if name is None else str(name)
    flat.attrs = frame.attrs
    columns = typed_columns(flat)
    mark = current_mark(frame)
    record = {
        "formato": FORMAT,
        "linhas": len(flat),
        "conteudo": _digest(columns, len(flat)),
        "colunas": {name: _describe(flat[name].dtype, column.kind) for name, column in columns.items()},
        "indice": levels,
        "aprendida": frame.attrs.get(LEARNT),
        "marca": mark and encode(mark),
    }
    return flat, record


def to_json(record: Record) -> str:
    return json.dumps(record, indent=1) + "\n"


def from_json(text: str | bytes) -> Record:
    with reading_a_mark():
        record = json.loads(text)
        check_format(record["formato"])
        shape = {"linhas": int, "conteudo": str, "colunas": dict, "indice": dict, "marca": str | None}
        if not all(isinstance(record[name], kind) for name, kind in shape.items()):
            raise TypeError
        if not KINDS.issuperset(column["tipo"] for column in record["colunas"].values()):
            raise ValueError
        return record


def restored(frame: pd.DataFrame, record: Record) -> tuple[pd.DataFrame, bool]:
    """The frame in the recorded dtypes, and whether its content is still the recorded one."""
    described = record["colunas"]
    frame = pd.DataFrame({name: _restore(frame[name], described.get(name)) for name in frame}, copy=False)
    kinds = {name: column["tipo"] for name, column in described.items() if name in frame}
    columns = columns_of(frame, kinds, kinds)
    same = len(kinds) == len(described) and _digest(columns, len(frame)) == record["conteudo"]
    keep_units(frame, {name: column.kind for name, column in columns.items()})
    if record.get("aprendida"):
        frame.attrs[LEARNT] = str(record["aprendida"])
    return frame, same


def with_index(frame: pd.DataFrame, record: Record) -> pd.DataFrame:
    levels = record["indice"]
    if levels and all(name in frame for name in levels):
        return frame.set_index(list(levels)).rename_axis(list(levels.values()))
    return frame


def keep_units(frame: pd.DataFrame, kinds: Mapping[str, str]) -> None:
    """Note the kinds that the dtypes alone would not give."""
    times = {name: kind for name, kind in kinds.items() if kind in WITH_UNIT}
    units = {name: kinds[name] for name, column in columns_of(frame, times).items() if column.kind != kinds[name]}
    if units:
        frame.attrs[UNITS] = units


def sample_of(frame: pd.DataFrame, record: Record) -> np.ndarray:
    """The smallest row keys, over numbers rounded so that a spreadsheet's 15 digits do not change them."""
    kinds = {name: column["tipo"] for name, column in sorted(record["colunas"].items())}
    keys = np.zeros(len(frame), np.uint64)
    for column in columns_of(frame, kinds, kinds).values():
        cells = cell_hashes(column)
        mix(keys, (cells + np.uint64(1 << 32)) >> np.uint64(33) if column.kind in NUMERIC else cells)
    ranked = np.sort(keys >> np.uint64(16)).astype(np.int64)
    return ranked[np.diff(ranked, prepend=-1) > 0][:_SAMPLE]


def resembles(frame: pd.DataFrame, record: Record) -> bool:
    """Whether one of the two tables is mostly rows of the other, as after sorting, deleting or adding rows."""
    if not all(name in frame for name in record["colunas"]):
        return False
    with reading_a_mark():
        samples = sample_of(frame, record), np.array(record["amostra"].split(), np.int64)
    top = min(sample[-1] if len(sample) == _SAMPLE else 1 << 48 for sample in samples)
    ours, theirs = (sample[sample <= top] for sample in samples)
    return len(np.intersect1d(ours, theirs)) > min(len(ours), len(theirs)) / 2


def durations(numbers: np.ndarray, unit: str) -> Any:
    return ticks(numbers * DURATIONS[unit], "m8")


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


def _digest(columns: Columns, rows: int) -> str:
    """Of the rows in their order, since a stack's mark goes by position."""
    keys = row_hashes((columns[name] for name in sorted(columns)), rows)
    return f"{mix(keys, np.arange(rows, dtype=np.uint64)).sum():016x}"


def _describe(dtype: Any, kind: str) -> dict[str, Any]:
    described: dict[str, Any] = {"tipo": kind, "dtype": str(dtype)}
    if str(dtype) == "string":
        described["dtype"] = f"string[{dtype.storage}]"
    if isinstance(dtype, pd.CategoricalDtype):
        levels = Column(dtype.categories.array)
        cells, how = as_cells(levels)
        of = _describe(dtype.categories.dtype, levels.kind)
        described |= {"niveis": cells.to_pylist(), "ordenado": bool(dtype.ordered), "de": {**of, **how}}
    return described


def _restore(series: pd.Series, described: Mapping[str, Any] | None) -> pd.Series:
    """The recorded dtype where it fits the values; a column that was edited since stays as it was read."""
    if described:
        with suppress(ValueError, TypeError, LookupError, ArithmeticError, NotImplementedError, pa.ArrowException):
            series = _as_kind(series, described)
            cast = _as_dtype(series, described)
            kind = described["tipo"]
            if kind == "factor" or cast.dtype == series.dtype:
                return cast
            before, after = (cell_hashes(Column(values.array, kind)) for values in (series, cast))
            if np.array_equal(before, after):
                return cast
    return series


def _as_kind(series: pd.Series, described: Mapping[str, Any]) -> pd.Series:
    """Undo what a format does to a type that it lacks."""
    column = Column(series.array)
    kind = described.get("de", described)["tipo"]
    if column.kind == "number" and kind in DURATIONS:
        return pd.Series(durations(column.numbers(), kind))
    if kind in TIMES and column.missing().all():
        return pd.Series(np.full(len(series), "NaT", "M8[us]"))
    return series


def _as_dtype(series: pd.Series, described: Mapping[str, Any]) -> pd.Series:
    dtype, kind = described["dtype"], described["tipo"]
    if dtype == "category":
        of = described["de"]
        levels = _restore(pd.Series(parse_as(pa.array(described["niveis"], pa.large_string()), of)), of)
        found = series.astype("category").cat
        names = Column(_restore(pd.Series(found.categories), of).array).text().to_pylist()
        positions = {name: position for position, name in enumerate(Column(levels.array).text().to_pylist())}
        codes = np.array([*map(positions.__getitem__, names), -1])[found.codes]
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels), described["ordenado"]))
    if isinstance(series.dtype, pd.DatetimeTZDtype) or series.dtype.kind == "M":
        wanted = pd.api.types.pandas_dtype(dtype)
        instants = series.dt.tz_localize("UTC") if series.dt.tz is None else series
        if dtype == "object":
            return (instants.dt.date if kind == "date" else series.astype(object)).where(series.notna(), None)
        series = instants.dt.tz_convert(getattr(getattr(wanted, "pyarrow_dtype", wanted), "tz", None))
    if dtype == "str":
        return series.astype(TEXT_DTYPE)  # In pandas 2, astype("str") would write out the missing values.
    return series.astype(object).where(series.notna(), None) if dtype == "object" else series.astype(dtype)

"""The one mapping between pandas and R: columns, tibbles, and the attribute `tr_ml_origem`."""

from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import TramaError, error, listed, reading_a_mark, shown, warn
from ...language import say
from ...mark.access import typed_columns
from ...mark.facts import SplitFacts, TestRows
from ...mark.mark import TEST, TRAIN, Mark
from ...table.arrow import joined
from ...table.column import Column
from ...table.frames import TEXT_DTYPE, Columns, check_distinct
from ...table.kinds import DURATIONS, NUMERIC
from ..dtypes import keep_units, ticks, zone_name
from ..labelled import unlabelled
from ..manifest import Manifest, keep_codes
from ..text.cells import as_cells
from .vectors import DOUBLE, INTEGER, LIST, LOGICAL, NA_INTEGER, TEXT, RVector, r_list, r_text

TIBBLE = ("tbl_df", "tbl", "data.frame")
_NA_REAL = 0x7FF00000000007A2
_NA_PAYLOAD = 1954
_QUIET_BIT = 1 << 51
_NO_COLUMNS = {"data.frame", "POSIXlt", "Interval"}  # The vector of lubridate's interval holds only its length.
_INEXACT = "inexact"  # The kind of times that stay numbers.


def to_tibble(columns: Columns, rows: int, **attributes: RVector) -> RVector:
    numbered = RVector(INTEGER, np.array([NA_INTEGER, -rows] if rows else []))  # R's short form of 1 to n.
    vectors = {name: to_vector(name, column) for name, column in columns.items()}
    return r_list(vectors, **{"row.names": numbered, "class": r_text(*TIBBLE), **attributes})


def to_vector(name: str, column: Column) -> RVector:
    if column.kind == "logical":
        return RVector(LOGICAL, column.logicals().fill_null(NA_INTEGER).to_numpy())
    if column.kind == "factor":
        factor = as_factor(column)
        levels = RVector(TEXT, _without_nul(name, factor.dictionary))
        codes = pc.add(factor.indices, 1).cast(pa.int32()).fill_null(NA_INTEGER).to_numpy()
        classes = r_text("ordered", "factor") if factor.type.ordered else r_text("factor")
        return RVector(INTEGER, codes, {"levels": levels, "class": classes})
    if column.kind not in NUMERIC:
        return RVector(TEXT, _without_nul(name, column.text()))
    numbers = column.numbers()
    missing = np.isnan(numbers)
    if column.values.dtype.kind in "iu" and (np.abs(numbers[~missing]) < 2**31).all():
        return RVector(INTEGER, np.where(missing, NA_INTEGER, numbers).astype(np.int32))
    bits = numbers.view(np.int64)
    # A NaN is pandas' missing value, so it becomes NA, unless the column came from R and tells the two apart.
    if not (bits[missing] & 0xFFFFFFFF == _NA_PAYLOAD).any():
        bits = np.where(missing, _NA_REAL, bits)
    return RVector(DOUBLE, bits.view(np.float64), time_attributes(column))


def time_attributes(column: Column) -> dict[str, RVector]:
    if column.kind in DURATIONS:
        return {"class": r_text("difftime"), "units": r_text(column.kind)}
    if column.kind == "datetime":
        return {"class": r_text("POSIXct", "POSIXt"), "tzone": r_text(zone_name(column.values.tz))}
    return {"class": r_text("Date")} if column.kind == "date" else {}


def as_factor(column: Column) -> pa.DictionaryArray:
    """With levels as R prints them, unused ones too."""
    if not isinstance(column.values, pd.Categorical):
        return column.text().dictionary_encode()
    levels = Column(column.values.categories.array).text().dictionary_encode()
    codes = levels.indices.take(pa.array(column.values.codes, mask=column.values.codes < 0))
    return pa.DictionaryArray.from_arrays(codes, levels.dictionary, ordered=bool(column.values.ordered))


def with_distinct_levels(columns: Columns, manifest: Manifest) -> Columns:
    """R prints 0.3 and 0.1 + 0.2 alike, which would merge two levels. Those of such a column keep every digit.

    In a marked side R would then find other fingerprints, so it gets them merged, and the `manifest` tells them apart.
    """
    distinct = dict(columns)
    for name, column in columns.items():
        if isinstance(column.values, pd.Categorical) and column.values.categories.dtype.kind == "f":
            levels = Column(column.values.categories.array)
            if len(levels.text().unique()) == len(levels):
                continue
            if manifest["marca"]:
                keep_codes(manifest, name, column.values.codes)
            else:
                distinct[name] = Column(column.values.rename_categories(as_cells(levels)[0].to_pylist()))
    return distinct


def _without_nul(name: str, texts: pa.Array) -> pa.Array:
    if b"\0" in joined(texts):
        message = say(
            "A coluna {name} tem um texto com o caractere nulo, que o R não aceita. Remova-o, ou use parquet.",
            name=shown(name),
        )
        raise error("bad_columns", message)
    return texts


def from_tibble(table: RVector) -> pd.DataFrame:
    if table.type != LIST or "data.frame" not in table.attribute("class"):
        message = say(
            "O RDS não guarda uma tabela. No R, salve um data.frame ou um tibble, com saveRDS(tabela, caminho)."
        )
        raise error("not_table", message)
    check_distinct(table.attribute("names"))
    found = {name: _from_vector(name, vector) for name, vector in table.items().items()}
    frame = pd.DataFrame({name: values for name, (values, _) in found.items()}, copy=False)
    for name, vector in table.items().items():
        # R's fingerprints are of the codes, so a side that R marked keeps them.
        if {"haven_labelled", "labelled"} & set(vector.attribute("class")) and "tr_ml_origem" not in table.attributes:
            frame[name] = _unlabelled(frame[name], vector.attributes)
    if row_names := table.attribute("row.names"):
        frame.index = pd.Index(row_names)
    if inexact := [name for name, (_, kind) in found.items() if kind == _INEXACT]:
        message = say(
            "Há tempos que o pandas não guarda com exatidão em {names}. Ficaram os números que o R guarda.",
            names=listed(inexact),
        )
        warn(message)
    keep_units(frame, {name: kind for name, (_, kind) in found.items()})
    return frame


def _unlabelled(codes: pd.Series, attributes: dict[str, RVector]) -> pd.Series:
    def values(name: str) -> list[Any]:
        return attributes[name].values.tolist() if name in attributes else []

    names = dict(zip(values("labels"), attributes.get("labels", r_list({})).attribute("names"), strict=False))
    missing = [(code, code) for code in values("na_values")]
    if "na_range" in attributes:
        missing.append(tuple(values("na_range")))
    return unlabelled(codes, {code: name for code, name in names.items() if pd.notna(code)}, missing)


def _from_vector(name: str, vector: RVector) -> tuple[Any, str]:
    """The values, and their kind if they are times."""
    classes = set(vector.attribute("class"))
    if _is_wide(vector) or classes & _NO_COLUMNS:
        raise _no_column(name)
    if vector.type == LIST:
        items = [list(_from_vector(name, item)[0]) if len(item.values) else [] for item in vector.values]
        return pd.Series(items, dtype=object), ""
    if vector.type == TEXT:
        return TEXT_DTYPE.__from_arrow__(vector.values), ""
    if vector.type not in (LOGICAL, INTEGER, DOUBLE):
        raise _no_column(name)
    if "Period" in classes:
        return _from_period(name, vector)
    values = vector.values.view(np.int64) if "integer64" in classes else vector.values
    missing = np.isnan(values) if values.dtype.kind == "f" else values == np.iinfo(values.dtype).min
    if "factor" in classes:
        return _from_factor(vector, missing), ""
    if classes & {"Date", "POSIXct", "difftime"}:
        return _times(name, np.where(missing, np.nan, values), vector)
    return _from_numbers(values, missing, are_logical=vector.type == LOGICAL), ""


def _from_factor(vector: RVector, missing: np.ndarray) -> pd.Categorical:
    level_codes, levels = pd.factorize(TEXT_DTYPE.__from_arrow__(vector.attributes["levels"].values))  # NA can be one.
    # R counts its levels from 1, which leaves 0 for the missing values.
    codes = np.append(-1, level_codes)[np.where(missing, 0, vector.values)]
    return pd.Categorical.from_codes(codes, pd.Index(list(levels)), "ordered" in vector.attribute("class"))


def _from_numbers(values: np.ndarray, missing: np.ndarray, are_logical: bool) -> Any:
    if are_logical:
        return pd.arrays.BooleanArray(values > 0, missing) if missing.any() else values > 0
    if values.dtype.kind == "i":
        values = values.astype(np.int64)
        return pd.arrays.IntegerArray(values, missing) if missing.any() else values
    # R's NA is a signalling NaN, of which NumPy would warn in every sum.
    bits = values.view(np.int64)
    return np.where(missing, bits | _QUIET_BIT, bits).view(np.float64)


def _no_column(name: str) -> TramaError:
    message = say(
        "A coluna {name} é de um tipo do R que não cabe numa coluna (matriz, tabela, complexo, intervalo, período de "
        "meses). Converta-a no R em colunas simples.",
        name=shown(name),
    )
    return error("bad_columns", message)


def _from_period(name: str, vector: RVector) -> tuple[Any, str]:
    """lubridate keeps only a period's seconds in the vector, and the rest in attributes. A month has no one length."""
    parts = {part: vector.attributes[part].values for part in ("year", "month", "day", "hour", "minute")}
    if np.nan_to_num(parts["year"]).any() or np.nan_to_num(parts["month"]).any():
        raise _no_column(name)
    seconds = vector.values + 60 * parts["minute"] + 3600 * parts["hour"] + 86400 * parts["day"]
    return ticks(seconds, "m8"), "secs"


def _is_wide(vector: RVector) -> bool:
    """A matrix of one column, as `scale()` leaves, is a column."""
    return "dim" in vector.attributes and vector.attributes["dim"].values[0] != len(vector.values)


def _times(name: str, numbers: np.ndarray, vector: RVector) -> tuple[object, str]:
    classes = vector.attribute("class")
    if "Date" in classes:
        times, kind = ticks(numbers * 86400, "M8"), "date"
    elif "POSIXct" in classes:
        times, kind = ticks(numbers, "M8").tz_localize("UTC"), "datetime"
        with suppress(LookupError, ValueError):  # No zone, or one that only R knows: the instants are the same.
            times = times.tz_convert(ZoneInfo(vector.attribute("tzone")[0]).key)
    else:
        (kind,) = vector.attribute("units")
        times = ticks(numbers * DURATIONS[kind], "m8")
    if np.array_equal(Column(times, kind).numbers(), numbers, equal_nan=True):
        return times, kind
    return numbers, _INEXACT


def to_attribute(mark: Mark) -> RVector:
    prints, n_test, n_train = mark.split.rows
    counts = {"n_teste": RVector(INTEGER, n_test), "n_treino": RVector(INTEGER, n_train)}
    fields = {"papel": r_text(mark.role_in_r), "divisao": r_text(mark.divisao), "colunas": r_text(*mark.colunas)}
    return r_list({**fields, "teste": r_list({"impressao": RVector(TEXT, _hexadecimal(prints)), **counts})})


def _hexadecimal(prints: np.ndarray) -> pa.Array:
    digits, ends = prints.astype(">u8").tobytes().hex().encode(), np.arange(len(prints) + 1, dtype=np.int64) * 16
    return pa.LargeStringArray.from_buffers(len(prints), pa.py_buffer(ends), pa.py_buffer(digits))


def from_attribute(attribute: RVector, frame: pd.DataFrame) -> Mark:
    """R's mark as it stands; what has happened to the table since is still to be judged."""
    with reading_a_mark():
        fields = attribute.items()
        test = fields["teste"].items()
        (role,), (id,), names = (fields[name].values.to_pylist() for name in ("papel", "divisao", "colunas"))
        prints = np.frombuffer(bytes.fromhex(joined(test["impressao"].values).decode()), ">u8").astype(np.uint64)
        rows = TestRows(prints, *(test[name].values.astype(np.int64) for name in ("n_teste", "n_treino")))
        if role not in (TRAIN, TEST) or {len(part) for part in rows} != {len(test["impressao"].values)}:
            raise ValueError
        columns = typed_columns(frame)
        kinds = {name: columns[name].kind if name in columns else "other" for name in names}
        return Mark(role, (SplitFacts.of(rows, kinds, str(id)),))

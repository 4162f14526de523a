"""SPSS, Stata and SAS files, read with pyreadstat."""

import datetime as dt
import io
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import from_extra
from ..language import say
from ..table.frames import from_arrow
from .columnar.reading import as_r_has_them
from .dtypes import ticks
from .labelled import unlabelled
from .limits import check_growth, check_rows
from .options import Options
from .storage import StoredFile, parsing, read_bytes

READERS = {"sav": "sav", "zsav": "sav", "por": "por", "dta": "dta", "sas7bdat": "sas7bdat", "xpt": "xport"}
_MOST_RATIO = 1000


def read_statistical(file: StoredFile, options: Options) -> tuple[pd.DataFrame, None]:
    kind = READERS[file.path.suffix.lower()[1:]]
    read = partial(_read, kind, file.data, options.encoding)
    failure = say(
        "O arquivo está cortado ou corrompido, ou não é do SPSS, do Stata ou do SAS, ou os seus textos pedem outra "
        "`codificacao`."
    )
    with parsing(failure):
        _, about = read(metadataonly=True)
        rows = about.number_rows or 0
        check_rows(rows)
        check_growth(8 * rows * len(about.column_names), len(file.data), _MOST_RATIO)
        frame, about = _table(read, is_stata=kind == "dta")
        missing = read(metadataonly=True, user_missing=True)[1].missing_ranges if kind == "sav" else {}
        for name, labels in _value_labels(file, about, options).items():
            if frame[name].dtype.kind not in "Mm":
                ranges = [(span["lo"], span["hi"]) for span in missing.get(name, ())]
                frame[name] = unlabelled(frame[name], _of_real_values(labels, _is_text(about, name)), ranges)
    return frame, None


def _table(read: Callable[..., tuple[dict[str, list], Any]], is_stata: bool) -> tuple[pd.DataFrame, Any]:
    """The codes, with declared missing ones as missing; and what pyreadstat knows about the file."""
    # pyreadstat knows only the plainest of Stata's formats of time.
    columns, about = read(disable_datetime_conversion=is_stata)
    arrays = {name: _to_arrow(values, _is_text(about, name)) for name, values in columns.items()}
    if is_stata:
        arrays = {name: _from_stata(array, about.original_variable_types[name]) for name, array in arrays.items()}
    # It also wraps a duration at 24 hours, so the seconds are read again.
    if clocks := [name for name, array in arrays.items() if pa.types.is_time(array.type)]:
        seconds, _ = read(usecols=clocks, disable_datetime_conversion=True)
        arrays |= {name: pa.array(ticks(np.array(seconds[name], float), "m8")) for name in clocks}
    return from_arrow(as_r_has_them(pa.table(arrays), zoned=True)), about


def _is_text(about: Any, name: str) -> bool:
    return about.readstat_variable_types.get(name) == "string"


def _of_real_values(labels: dict[Any, str], is_text: bool) -> dict[Any, str]:
    """Stata and SAS also label their missing codes, .a to .z."""
    return {code: label for code, label in labels.items() if isinstance(code, str) == is_text and pd.notna(code)}


def _read(kind: str, data: bytes, encoding: str, **more: object) -> tuple[dict[str, list], Any]:
    pyreadstat = from_extra("stats", "pyreadstat")
    if encoding and kind != "por":
        more["encoding"] = encoding
    return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(data), output_format="dict", **more)


def _value_labels(file: StoredFile, about: Any, options: Options) -> dict[str, dict[Any, str]]:
    """SAS keeps the names of codes in a catalog, a file of their own."""
    if file.path.suffix.lower() == ".sas7bdat":
        catalogs = [file.path.with_suffix(".sas7bcat"), file.path.with_name("formats.sas7bcat")]
        if catalog := next(filter(os.path.exists, catalogs), None):
            formats = _read("sas7bcat", read_bytes(catalog), options.encoding)[1].value_labels
            return {name: formats.get(used, {}) for name, used in about.variable_to_label.items()}
    return about.variable_value_labels


def _from_stata(array: pa.Array, format: str | None) -> pa.Array:
    """As in haven, a format that begins with %td counts days since 1960, and %tc milliseconds."""
    found = re.match(r"%-?(td|d|tc|tC)", format or "")
    if not found or pa.types.is_string(array.type):
        return array
    per_unit = 86_400_000 if found[1].endswith("d") else 1
    milliseconds = np.array(array.to_pylist(), float) * per_unit
    times = pa.array(np.datetime64("1960-01-01", "us") + np.rint(milliseconds).astype("m8[ms]"), from_pandas=True)
    return times.cast(pa.date32(), safe=False) if found[1].endswith("d") else times


def _to_arrow(values: list[float | str | dt.date | dt.time | None], text: bool) -> pa.Array:
    array = pa.array(values, from_pandas=True)
    return array.cast(pa.string() if text else pa.float64()) if pa.types.is_null(array.type) else array

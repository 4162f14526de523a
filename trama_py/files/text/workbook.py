"""A sheet of an xlsx, xls or ods file, read with calamine."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...language import say
from ...table.column import Column
from ..limits import check_size
from ..options import Options, chosen_table
from ..storage import parsing
from .cells import TEXT, Reading, parse_as
from .numbers import Values, as_numbers
from .workbook_size import check_xls, check_zipped

_HOW = {float: "numero", int: "numero", dt.date: "data", dt.datetime: "data", dt.time: "hora", dt.timedelta: "hora"}
_NOT_COMPUTED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_ODS_DURATION = re.compile(r"-?PT\d+H\d+M[\d.]+S")  # calamine leaves one of a day or more as it is stored.


def read_values(data: bytes, options: Options) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The sheet's cells from A1, with "" for an empty one; and the places of those that only seem to be empty."""
    with parsing(say("O arquivo está cortado ou corrompido, ou não é uma planilha xlsx, xls ou ods sem senha.")):
        if data.startswith(b"PK"):
            members, data = _repacked(data)
            may_be_merged = any(b"mergeCell " in xml for xml in members.values())  # Finding them takes time.
        else:
            check_xls(data)
            members, may_be_merged = {}, True
        sheet = _sheet(data, options, may_be_merged)
        values = np.array(sheet.to_python(skip_empty_area=False), object, ndmin=2)
        if "content.xml" in members:
            _mend_ods_durations(values)
        merged = sheet.merged_cell_ranges if may_be_merged else None
        hidden = [last for _, last in merged or ()]
        return values[: options.last_line], [*hidden, *_never_computed(members)]


def _mend_ods_durations(values: np.ndarray) -> None:
    for place, value in np.ndenumerate(values):
        if isinstance(value, str) and _ODS_DURATION.fullmatch(value):
            values[place] = pd.Timedelta(value).to_pytimedelta()


def _never_computed(members: dict[str, bytes]) -> Iterator[tuple[int, int]]:
    """The places of an xlsx's formulas that have no stored result."""
    for xml in members.values():
        if b"<f" in xml and b"<sheetData" in xml:
            from openpyxl.utils import coordinate_to_tuple

            for name in _NOT_COMPUTED.findall(xml):
                row, column = coordinate_to_tuple(name.decode())
                yield row - 1, column - 1


def _repacked(data: bytes) -> tuple[dict[str, bytes], bytes]:
    """A zip's members, and a plain zip of them: calamine refuses some that Excel opens, for a time in a header."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(file := io.BytesIO(), "w") as plain:
        check_size(sum(member.file_size for member in archive.infolist()), len(data))
        members = {name: archive.read(name) for name in archive.namelist()}
        check_zipped(members, len(data))
        for name, content in members.items():
            plain.writestr(name, content)
    return members, file.getvalue()


def _sheet(data: bytes, options: Options, merged: bool) -> Any:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if options.sheet:
        return book.get_sheet_by_name(chosen_table(options.sheet, book.sheet_names), load_merged_cells=merged)
    usual = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == usual]
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merged) for name in names}
    return sheets[chosen_table("", [name for name in names if sheets[name].height] or names[:1])]


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").removesuffix(".")
        return f"-{clock}" if value.days < 0 else clock
    return str(value).upper() if isinstance(value, bool) else str(value)


def texts(values: np.ndarray) -> pa.Array:
    if set(map(type, values)) == {float} and np.abs(values.astype(float)).max() < 1e10:  # Arrow would write 1e+10.
        return pa.array(values.astype(float)).cast(pa.large_string())
    return pa.array([value if type(value) is str else cell_text(value) for value in values], pa.large_string())


class SheetColumn:
    """A column's cells that the sheet holds as numbers, dates or durations, apart from those `typed_in` as text."""

    def __init__(self, values: np.ndarray, cells: pa.Array, options: Options) -> None:
        self._held = np.fromiter(map(_HOW.__contains__, map(type, values)), bool, len(values))
        self._held &= cells.is_valid().to_numpy(zero_copy_only=False)
        if options.zeros:
            self._held &= ~np.isin(cells.to_numpy(zero_copy_only=False), options.zeros)
        self._values, self._cells = values[self._held], cells
        self._hows = {_HOW[kind] for kind in set(map(type, self._values))}
        self.typed_in = cells.take(pa.array(np.arange(len(cells)), mask=self._held)) if self._hows else cells
        self._some_typed = self.typed_in.null_count < len(cells)
        self.has_typed_numbers = self._hows == {"numero"} and self._some_typed

    def with_typed_in(self, typed: Values, how: Reading) -> tuple[Values, Reading]:
        """The whole column, given what was made of the cells typed in. It is text unless all are of one kind."""
        if not self._hows:
            return typed, how
        typed_how = {"M": "data", "m": "hora"}.get(typed.dtype.kind, how["como"])
        if len(self._hows) > 1 or (self._some_typed and typed_how not in self._hows):
            return parse_as(self._cells, TEXT, Options()), TEXT
        if self._hows == {"numero"}:
            return self._numbers(typed), {"como": "numero"}
        unit = "M8[us]" if self._hows == {"data"} else "m8[us]"
        times = pd.Series(typed).to_numpy(unit, copy=True) if self._some_typed else np.full(len(typed), "NaT", unit)
        times[self._held] = pd.Series(map(_duration_if_clock, self._values), dtype=unit)
        # readxl has every date as a time in UTC.
        return pd.DatetimeIndex(times, tz="UTC").array if self._hows == {"data"} else pd.array(times), {"como": "tempo"}

    def _numbers(self, typed: Values) -> Values:
        numbers = np.array(Column(typed, "number").numbers()) if self._some_typed else np.full(len(typed), np.nan)
        # Whole numbers too long for a double were typed in as text so that no digit is lost.
        has_long_integers = typed.dtype.kind != "f" and (np.abs(numbers) >= 2**53).any()
        if has_long_integers and not (self._values % 1).any():
            digits = np.array(pd.Series(typed).astype(object))
            digits[self._held] = list(map(int, self._values))
            return as_numbers(pa.array([None if pd.isna(n) else str(n) for n in digits], pa.large_string()))
        numbers[self._held] = self._values
        return _as_integers_if_whole(numbers)


def _as_integers_if_whole(numbers: np.ndarray) -> Values:
    known = numbers[~np.isnan(numbers)]
    has_negative_zero = np.signbit(known[known == 0]).any()
    if np.abs(known).max() > 2**53 or (known % 1).any() or has_negative_zero:
        return numbers
    return numbers.astype(np.int64) if len(known) == len(numbers) else pd.array(numbers, "Int64")


def _duration_if_clock(value: object) -> object:
    return dt.datetime.combine(dt.date.min, value) - dt.datetime.min if isinstance(value, dt.time) else value

"""A sheet of an xlsx, xls or ods file, read with calamine."""

import datetime as dt
import io
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import error, listed, shown
from ...table.column import Column
from ..options import Options, how_to_pass
from ..storage import parsing
from .cells import Reading, parse_as
from .numbers import Values, as_numbers
from .workbook_size import check_workbook

_HOW = {float: "numero", int: "numero", dt.date: "data", dt.datetime: "data", dt.time: "hora", dt.timedelta: "hora"}


def read_values(data: memoryview, options: Options) -> np.ndarray:
    """The sheet's cells from A1, as objects. An empty one is an empty text."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with parsing("uma planilha xlsx, xls ou ods sem senha"):
        check_workbook(bytes(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        if options.sheet:
            sheet = load(chosen(options.sheet, book.sheet_names))
        else:
            usual = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
            sheets = [load(s.name) for s in book.sheets_metadata if (s.typ, s.visible) == usual]
            names = [sheet.name for sheet in sheets if sheet.height]
            if len(names) > 1:
                message = f"O arquivo tem várias planilhas com dados: {listed(names)}."
                raise error("ambiguous_file", f"{message} {how_to_pass('planilha', *names[:3])}")
            sheet = max(sheets, key=lambda sheet: sheet.height)
        return np.array(sheet.to_python(skip_empty_area=False), object, ndmin=2)


def chosen(wanted: str, names: list[str]) -> str:
    """By name, or by number from 1, as in readxl."""
    known = {str(number): name for number, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted not in known:
        raise error("bad_option", f"`planilha` pede {shown(wanted)}, que não existe. Há: {listed(names)}.")
    return known[wanted]


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").removesuffix(".")
        return "-" * (value.days < 0) + clock
    return str(value).upper() if isinstance(value, bool) else str(value)


def texts(values: np.ndarray) -> pa.Array:
    if (
        set(map(type, values)) == {float} and np.abs(numbers := values.astype(float)).max() < 1e10
    ):  # Past that, Arrow writes 1e+10.
        return pa.array(numbers).cast(pa.large_string())
    return pa.array([value if type(value) is str else cell_text(value) for value in values], pa.large_string())


class Held:
    """A column's cells that the sheet holds as numbers, dates or durations, apart from those `typed_in` as text."""

    def __init__(self, values: np.ndarray, cells: pa.Array, options: Options) -> None:
        types = list(map(type, values))
        self._held = np.fromiter(map(_HOW.__contains__, types), bool, len(types)) & cells.is_valid().to_numpy(
            zero_copy_only=False
        )
        if options.zeros:
            self._held &= ~np.isin(cells.to_numpy(zero_copy_only=False), options.zeros)
        self._values, self._cells = values[self._held], cells
        self._hows = {_HOW[kind] for kind in set(map(type, self._values))}
        self.typed_in = cells.take(pa.array(np.arange(len(cells)), mask=self._held)) if self._hows else cells
        self.is_mixed = self._hows == {"numero"} and self.typed_in.null_count < len(cells)

    def with_typed_in(self, values: Values, how: Reading) -> tuple[Values, Reading]:
        """The whole column, given what was made of the cells typed in. It is text unless all are of one kind."""
        if not self._hows:
            return values, how
        some = self.typed_in.null_count < len(self._cells)
        hows = self._hows | ({{"M": "data", "m": "hora"}.get(values.dtype.kind, how["como"])} if some else set())
        if hows == {"numero"}:
            numbers = np.array(Column(values, "number").numbers()) if some else np.full(len(self._cells), np.nan)
            if values.dtype.kind != "f" and (np.abs(numbers) >= 2**53).any() and not (self._values % 1).any():
                digits = np.array(
                    pd.Series(values).astype(object)
                )  # They were typed in as text so that no digit is lost.
                digits[self._held] = list(map(int, self._values))
                return as_numbers(pa.array([None if pd.isna(n) else str(n) for n in digits], pa.large_string())), how
            numbers[self._held] = self._values
            return _whole_if_possible(numbers), {"como": "numero"}
        if hows not in ({"data"}, {"hora"}):
            return parse_as(self._cells, {"como": "texto"}), {"como": "texto"}
        unit = "M8[us]" if hows == {"data"} else "m8[us]"
        times = pd.Series(values).to_numpy(unit, copy=True) if some else np.full(len(self._cells), "NaT", unit)
        held = [_since_midnight(value) if type(value) is dt.time else value for value in self._values]
        times[self._held] = pd.Series(held, dtype=unit)
        # readxl has every date as a time in UTC.
        return pd.DatetimeIndex(times, tz="UTC").array if hows == {"data"} else pd.array(times), {"como": "tempo"}


def _since_midnight(time: dt.time) -> dt.timedelta:
    return dt.datetime.combine(dt.date.min, time) - dt.datetime.min


def _whole_if_possible(numbers: np.ndarray) -> Values:
    known = numbers[~np.isnan(numbers)]
    if np.abs(known).max() > 2**53 or (known % 1).any() or np.signbit(known[known == 0]).any():
        return numbers
    return numbers.astype(np.int64) if len(known) == len(numbers) else pd.array(numbers, "Int64")

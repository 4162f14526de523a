"""xlsx: read with calamine, written with openpyxl."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..display.progress import progress
from ..errors import error, listed, shown
from ..table.column import Column
from ..table.kinds import TIMES
from .options import Options, how_to_pass
from .storage import check_size, parsing

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
_MOST_CELLS = 100_000_000
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
# What XML cannot hold, what would be taken for Excel's way of writing that, and spaces that a reader trims.
_ESCAPED = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)|\\s(?=\\s*$)")


def read_rows(data: bytes, options: Options) -> Sequence[Sequence[object]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with parsing("uma planilha xlsx"):
        _check_limits(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        if options.sheet != "":
            sheet = load(_sheet_name(options.sheet, book.sheet_names))
        else:
            usual = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
            sheets = [load(s.name) for s in book.sheets_metadata if (s.typ, s.visible) == usual]
            filled = [sheet for sheet in sheets if sheet.height]
            if len(filled) > 1:
                names = [sheet.name for sheet in filled]
                message = f"O arquivo tem várias planilhas com dados: {listed(names)}."
                raise error("ambiguous_file", f"{message} {how_to_pass('planilha', *names[:3])}")
            sheet = (filled or sheets)[0]
        return sheet.to_python(skip_empty_area=False)


def _check_limits(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), len(data))
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = _DIMENSION.search(member.read(4096))
            # One stray cell far away makes the reader allocate the whole rectangle.
            if corner and sum((c - 64) * 26**p for p, c in enumerate(corner[1][::-1])) * int(corner[2]) > _MOST_CELLS:
                raise error(
                    "too_large",
                    f"A planilha vai até a célula {(corner[1] + corner[2]).decode()}, e o limite é de {_MOST_CELLS} "
                    "células. Apague as que sobram ou salve a tabela como CSV.",
                )


def _sheet_name(wanted: str, names: list[str]) -> str:
    """By name, or by number from 1, as in readxl."""
    known = {str(number): name for number, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted not in known:
        raise error("bad_option", f"`planilha` pede {shown(wanted)}, que não existe. Há: {listed(names)}.")
    return known[wanted]


def native_column(values: Sequence[object]) -> object:
    """A column whose cells Excel holds all as numbers, or all as dates; None for any other."""
    cells = [None if value in ("", "NA") else value for value in values]
    held = set(map(type, cells)) - {type(None)}
    if held and held <= {float, int}:
        numbers = np.array(cells, float)
        known = numbers[~np.isnan(numbers)]
        if (known % 1).any() or np.abs(known).max() > 2**53 or np.signbit(known[known == 0]).any():
            return numbers
        return numbers.astype(np.int64) if len(known) == len(numbers) else pd.array(numbers, "Int64")
    if held and held <= {dt.date, dt.datetime}:
        return pd.array(np.array(cells, "M8[us]")).tz_localize("UTC")  # As readxl has them.
    return None


def cell_text(value: object, decimal: str = ".") -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal or ".")
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).upper() if isinstance(value, bool) else str(value)


def check_fits(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise error(
            "too_large",
            f"A tabela tem {rows} linhas e {columns} colunas; no Excel cabem {MOST_ROWS} linhas abaixo do cabeçalho e "
            f"{MOST_COLUMNS} colunas. Use csv ou parquet.",
        )


def write_sheet(columns: dict[str, Column], cells: dict[str, pa.Array]) -> bytes:
    """`cells` is each column's exact text, which is written wherever Excel's own types would change a value."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    for name, text in cells.items():
        if (pc.max(pc.utf8_length(text)).as_py() or 0) > MOST_CHARACTERS:
            message = f"A coluna {shown(name)} tem um texto com mais de {MOST_CHARACTERS} caracteres,"
            raise error("too_large", f"{message} o limite do Excel. Use csv ou parquet.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("dados")

    def written(text: str, kind: str) -> object:
        if text == "":
            return None
        if kind == "d":
            return dt.date.fromisoformat(text) if len(text) == 10 else dt.datetime.fromisoformat(text.removesuffix("Z"))
        if kind == "b":
            return text == "TRUE"
        cell = WriteOnlyCell(sheet)
        # Left to itself, openpyxl rounds a number to 16 digits, and takes "=1+1" for a formula.
        cell._value = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text) if kind == "s" else text
        cell.data_type = kind
        return cell

    sheet.append([written(name, "s") for name in cells])
    typed = [zip(text.to_pylist(), _cell_kinds(columns[name]), strict=True) for name, text in cells.items()]
    with progress("Gravando a planilha", len(next(iter(cells.values())))) as bar:
        for row in zip(*typed, strict=True):
            sheet.append([written(*cell) for cell in row])
            bar.update()
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _cell_kinds(column: Column) -> list[str]:
    """For each cell, openpyxl's letter for the type in which Excel holds it exactly."""
    if column.kind in TIMES:
        seconds = Column(column.values, "datetime").numbers()
        # Excel's calendar is wrong before March 1900, and its clock is not exact below a second.
        return np.where((seconds >= -2203891200) & (seconds == np.floor(seconds)), "d", "s").tolist()
    if column.kind in ("text", "factor", "other", "logical"):
        return ["b" if column.kind == "logical" else "s"] * len(column)
    exact_below = np.inf if column.values.dtype.kind in "fm" else 2**53
    return np.where(np.abs(column.numbers()) < exact_below, "n", "s").tolist()

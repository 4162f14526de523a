"""An xlsx, written with openpyxl so that no value changes."""

import datetime as dt
import io
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...display.progress import progress
from ...errors import error, shown
from ...language import say
from ...table.column import Column
from ...table.kinds import TIMES
from .grid import Grid

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
# What XML cannot hold, what would be taken for Excel's way of writing that, and spaces that a reader trims.
_ESCAPED = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)|\\s(?=\\s*$)")


def check_fits(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        message = say("No Excel cabem 1048575 linhas abaixo do cabeçalho e 16384 colunas. Use csv ou parquet.")
        raise error("too_large", message)


def write_xlsx(columns: dict[str, Column], grid: Grid) -> bytes:
    """`grid` has each column's exact text, which is written wherever Excel's own types would change a value."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    cells = dict(zip(grid.header, grid.cells, strict=True))
    for name, text in cells.items():
        if (pc.max(pc.utf8_length(text)).as_py() or 0) > MOST_CHARACTERS:
            message = say("A coluna {name} passa dos 32767 caracteres de uma célula. Use csv.", name=shown(name))
            raise error("too_large", message)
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
    typed = [zip(text.to_pylist(), _cell_kinds(columns[name], text), strict=True) for name, text in cells.items()]
    try:
        with progress(say("Gravando a planilha"), len(next(iter(cells.values())))) as bar:
            for row in zip(*typed, strict=True):
                sheet.append([written(*cell) for cell in row])
                bar.update()
        book.save(file := io.BytesIO())
    except BaseException:
        # Otherwise its temporary file stays on a disk that may be full, and closing it later prints a traceback.
        for finish in (sheet._rows.close, sheet._writer.close, sheet._writer.cleanup):
            with suppress(Exception):
                finish()
        raise
    return file.getvalue()


def _cell_kinds(column: Column, text: pa.Array) -> list[str]:
    """For each cell, openpyxl's letter for the type in which Excel holds it exactly."""
    if column.kind in TIMES:
        # Excel's calendar is wrong before March 1900, and its clock is not exact below a second.
        exact = pc.and_not(pc.greater_equal(text, "1900-03"), pc.match_substring_regex(text, r"\.0*[1-9]"))
        return pc.if_else(exact, "d", "s").to_pylist()
    if column.kind in ("text", "factor", "other", "logical"):
        return ["b" if column.kind == "logical" else "s"] * len(column)
    exact_below = np.inf if column.values.dtype.kind in "fm" else 2**53
    return np.where(np.abs(column.numbers()) < exact_below, "n", "s").tolist()

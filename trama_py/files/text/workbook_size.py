"""How much memory a sheet would take, told beforehand: calamine aborts the process when there is not enough."""

import io
import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import error
from ...language import say
from ..limits import ANY_RATIO_BYTES, check_size, room

_CELL_BYTES = 32  # The reader allocates the whole rectangle, from A1 to the farthest value.
_REFERENCE = rb""" r=["']([A-Z]*)(\d+)["'][^>]*(?<!/)>(?=\s*<(?:\w+:)?(?:v|is|f|c)>|\s*<(?:\w+:)?c (?![^>]*r=))"""
_SHARED = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")


def check_zipped(members: dict[str, bytes], stored: int) -> None:
    """An xlsx or an ods."""
    if "content.xml" in members:
        return _check_ods(members["content.xml"], stored)
    shared = b"".join(xml for name, xml in members.items() if name.lower().endswith("sharedstrings.xml"))
    sizes, text = list(map(len, re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", shared))), 0
    for sheet in (xml for name, xml in members.items() if re.search(r"worksheets/[^/]+\.xml$", name)):
        _check_rectangle(sheet, stored)
        if max(sizes) * len(sheet) // 20 > ANY_RATIO_BYTES:  # Each cell gets its own copy of a shared text.
            text += sum(sizes[int(number)] * count for number, count in Counter(_SHARED.findall(sheet)).items())
    return check_size(text, stored)


def check_xls(data: bytes) -> None:
    """xlrd keeps only the cells that are there, and each text once. calamine expands every sheet at once."""
    import xlrd

    book = xlrd.open_workbook(
        None, io.StringIO(), file_contents=data, ragged_rows=True, ignore_workbook_corruption=True
    )
    rows = [sheet.row_values(row) for sheet in book for row in range(sheet.nrows)]
    _check_cells(len(rows), max(map(len, rows), default=0), len(data))
    check_size(sum(len(cell) for row in rows for cell in row if isinstance(cell, str)), len(data))


def _check_rectangle(sheet: bytes, stored: int) -> None:
    xml = pa.array([sheet], pa.large_binary())
    for letters, digits in ((1, 5), (2, 4), (1, 7), (2, 5), (2, 6)):  # The length of their names settles most sheets.
        if 27**letters * min(10**digits, 1 << 21) * _CELL_BYTES <= room(stored):
            longer = rf""" r=["']([A-Z]{{{letters + 1}}}|[A-Z]*([0-9]{{{digits + 1}}}|[2-9][0-9]{{6}}))"""
            if not pc.match_substring_regex(xml, longer)[0].as_py():
                return
    names, rows = set(), 0
    for found in re.finditer(_REFERENCE, sheet):
        names.add(found[1])
        rows = max(rows, int(found[2]))
    column = max(names, key=lambda name: (len(name), name), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
    _check_cells(rows, columns, stored)


def _check_ods(content: bytes, stored: int) -> None:
    """An ods writes a run of equal cells, or of equal rows, once."""
    text = 0
    for table in content.split(b"<table:table "):
        rows = last_row = last_column = 0
        for row in table.split(b"<table:table-row")[1:]:
            head, *cells = re.split(rb"<table:(?:covered-)?table-cell", row)
            times, columns = _repeats(head, b"rows"), 0
            rows += times
            for cell in cells:
                columns += (run := _repeats(cell, b"columns"))
                if b"value-type" in cell:
                    last_row, last_column = rows, max(last_column, columns)
                    text += times * run * (len(cell) - cell.find(b">"))
        _check_cells(last_row, last_column, stored)
    check_size(text, stored)


def _repeats(element: bytes, of: bytes) -> int:
    found = re.search(rb'number-%s-repeated="(\d+)' % of, element) if b"-repeated" in element else None
    return int(found[1]) if found else 1


def _check_cells(rows: int, columns: int, stored: int) -> None:
    if rows * columns > (most := room(stored) // _CELL_BYTES):
        size = say("A planilha vai até a linha {rows} e a coluna {columns}.", rows=rows, columns=columns)
        limit = say("O limite, neste arquivo, é de {most} células. Apague as que sobram ou use CSV.", most=most)
        raise error("too_large", f"{size} {limit}")

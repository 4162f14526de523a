"""How much memory a sheet would take, told from its XML: calamine aborts the process when there is not enough."""

import io
import re
import zipfile
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import error
from ..limits import ANY_RATIO_BYTES, check_size, room

_CELL_BYTES = 32  # The reader allocates the whole rectangle, from A1 to the farthest value.
_REFERENCE = rb""" r=["']([A-Z]*)(\d+)["'][^>]*(?<!/)>(?=\s*<(?:\w+:)?(?:v|is|f|c)>|\s*<(?:\w+:)?c (?![^>]*r=))"""
_SHARED = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")


def check_workbook(data: bytes) -> None:
    if not data.startswith(b"PK"):
        return None  # An xls ends at 65,536 rows and 256 columns.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), len(data))
        names = archive.namelist()
        if "content.xml" in names:
            return _check_ods(archive.read("content.xml"), len(data))
        shared = b"".join(archive.read(name) for name in names if name.lower().endswith("sharedstrings.xml"))
        sizes, text = list(map(len, re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", shared))), 0
        for sheet in (archive.read(name) for name in names if re.search(r"worksheets/[^/]+\.xml$", name)):
            _check_rectangle(sheet, len(data))
            if max(sizes) * len(sheet) // 20 > ANY_RATIO_BYTES:  # Each cell gets its own copy of a shared text.
                text += sum(sizes[int(number)] * count for number, count in Counter(_SHARED.findall(sheet)).items())
        return check_size(text, len(data))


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
    _check_cells(rows, columns, f"a célula {column.decode()}{rows}", stored)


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
        _check_cells(last_row, last_column, f"a linha {last_row} e a coluna {last_column}", stored)
    check_size(text, stored)


def _repeats(element: bytes, of: bytes) -> int:
    found = re.search(rb'number-%s-repeated="(\d+)' % of, element) if b"-repeated" in element else None
    return int(found[1]) if found else 1


def _check_cells(rows: int, columns: int, corner: str, stored: int) -> None:
    if rows * columns > (most := room(stored) // _CELL_BYTES):
        message = f"A planilha vai até {corner}, e o limite, para um arquivo deste tamanho, é de {most} células."
        raise error("too_large", f"{message} Apague as que sobram ou salve a tabela como CSV.")

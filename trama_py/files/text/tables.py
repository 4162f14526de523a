"""The table in a text file or a sheet: found and cut out, with notices of whatever was left out or doubted."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa

from ...errors import error, listed, shown
from ...language import say, say_count
from ..options import Options, how_to_pass
from . import delimited, footer, notices, workbook
from .encoding import as_utf8
from .grid import Grid
from .header import Header, column_names, find_header
from .layout import LOOKED_AT, ROWS_JUDGED, Body, Cells, Row
from .separator import about_alignment, check_separator, sniff, unaligned

_MOST_BLANK_CELLS = 1 << 24  # Past this, and past the file's size, blank lines are skipped and not kept as rows.


@dataclass
class Found:
    grid: Grid
    rows: np.ndarray  # The positions of the data among all the cells below the header.
    columns: list[int]
    notices: list[str]
    titles: int
    header_in_doubt: bool  # The first rows may be more of it.
    held: Sequence[np.ndarray] = ()  # A sheet's columns as it holds them.


def in_text(data: bytes, options: Options) -> Found:
    content, grid, lines = _opened(data, options)
    if options.separator == " ":
        content = unaligned(content, options.first_line)
    rows = delimited.first_rows(content, grid.separator, options.first_line)
    header = find_header(rows, options.header, _may_have_row_names(content, grid.separator))
    if not options.separator:
        check_separator(header, rows, grid.separator)
    above = rows[header.end - 1].last_line if header.end else 0
    usual = Body(rows[header.end :]).usual_width
    mostly_empty = lines * usual > max(len(content), _MOST_BLANK_CELLS)
    cells = delimited.parse(content, above, header.cells, usual, grid.separator, mostly_empty)
    found = _cut_out(grid, header, rows, cells, options)
    if not options.separator:
        found.notices += about_alignment(header, rows)
    return found


def _may_have_row_names(content: memoryview, separator: str) -> bool:
    """Under commas, a cell too many in each row is far more often a decimal comma, unless R has quoted it."""
    first_lines = bytes(content[:4096]).splitlines()[:2]
    return separator != "," or all(line.startswith(b'"') for line in first_lines)


def as_written(data: bytes, options: Options) -> Grid:
    """Of a file that we wrote: the first row is the header and every other is data, however blank."""
    content, grid, _ = _opened(data, options)
    header = next(delimited.rows_in(content, grid.separator), Row([]))
    cells = delimited.parse(content, header.last_line, header.raw, len(header), grid.separator, len(header) > 1)
    if cells.ragged:
        raise ValueError
    return replace(grid, header=header.raw, cells=cells.columns)


def in_sheet(data: bytes, options: Options) -> Found:
    values, hidden = workbook.read_values(data, options)
    has_value = values != ""
    used = np.flatnonzero(has_value.any(axis=0))
    lines = np.flatnonzero(has_value.any(axis=1)) + 1
    lines = lines[lines >= options.first_line].tolist()
    texts = (Row(list(map(workbook.cell_text, values[line - 1, used])), line, line) for line in lines)
    rows = list(islice((row for row in texts if row.filled), LOOKED_AT))
    header = find_header(rows, options.header)
    above = rows[header.end - 1].line if header.end else 0
    cells = Cells([workbook.texts(values[above:, column]) for column in used], range(above + 1, len(values) + 2))
    found = _cut_out(Grid([], []), header, rows, cells, options)
    found.held = [values[above:, used[column]][found.rows] for column in found.columns]
    if hidden:
        found.notices += _about_hidden(hidden, has_value, set((found.rows + above).tolist()))
    return found


def _about_hidden(hidden: list[tuple[int, int]], has_value: np.ndarray, data_rows: set[int]) -> Iterator[str]:
    # A slice, since the place may lie past the last column with a value.
    lines = {row + 1 for row, column in hidden if row in data_rows and not has_value[row, column : column + 1].any()}
    if lines:
        yield say(
            "Há células mescladas, ou fórmulas nunca calculadas, que ficaram ausentes, nas linhas {lines}. Preencha as "
            "mescladas com tabela.ffill(). Para calcular as fórmulas, abra a planilha e salve-a.",
            lines=listed(sorted(lines)),
        )


def _opened(data: bytes, options: Options) -> tuple[memoryview, Grid, int]:
    """The text in UTF-8, an empty grid with its dialect, and about how many lines it has."""
    lines = delimited.lines_within_limit(memoryview(data))
    content, encoding = as_utf8(data, options.encoding)
    has_bom = content[:3] == codecs.BOM_UTF8
    if has_bom:
        content = content[3:]
    if options.last_line:
        content = content[: delimited.line_start(content, options.last_line)]
    separator = options.separator or sniff(content[delimited.line_start(content, options.first_line - 1) :])
    first_line = content[: delimited.line_start(content, 1)]
    newline = "\r\n" if first_line[-2:] == b"\r\n" else "\n"
    return content, Grid([], [], separator, encoding, has_bom, newline), lines


def _cut_out(grid: Grid, header: Header, first_rows: list[Row], cells: Cells, options: Options) -> Found:
    top, below = Row(header.cells), first_rows[header.end :]
    body = Body([row for row in below[: 2 * ROWS_JUDGED] if row.cells != top.cells] or below)
    rows, no_data = footer.filled_rows(cells), list[Row]()
    if options.header is None or not options.last_line:  # With both, every row between them is data.
        rows, no_data = footer.data_rows(top, body, cells, rows, to_end=bool(options.last_line))
    _check_none_is_ragged(body, cells, rows, grid.separator)
    doubtful_end = [] if options.last_line else footer.doubtful_end(body, cells, rows)
    said = list(notices.about_edges([*header.above, *header.extra, *no_data], doubtful_end))
    header_in_doubt = False
    if options.header is None:
        on_header, header_in_doubt = notices.about_header(header, first_rows)
        said += on_header
    columns = [_taken(column, rows) for column in cells.columns]
    kept = [n for n, name in enumerate(header.cells) if name.strip() or footer.equal(columns[n], "").false_count]
    names = [header.cells[n] for n in kept]
    if options.header == 0:
        names = column_names(names, trim=True)
    grid = replace(grid, header=names, cells=[columns[n] for n in kept])
    return Found(grid, rows, kept, said, len(header.above), header_in_doubt)


def _taken(column: pa.Array, rows: np.ndarray) -> pa.Array:
    """With no copy, when the rows are the first ones."""
    is_unbroken = len(rows) > 0 and rows[-1] == len(rows) - 1
    return column[: len(rows)] if is_unbroken else column.take(rows)


def _check_none_is_ragged(body: Body, cells: Cells, rows: np.ndarray, separator: str) -> None:
    if not cells.ragged:
        return
    ragged = rows[np.isin(rows, list(cells.ragged))]
    if not len(ragged):
        return
    row, above = cells.ragged[ragged[0]], rows[rows < ragged[0]]
    message = say_count(
        "A linha {line} ({row}) tem {count} célula, e a tabela tem {width}. Corrija-a.",
        "A linha {line} ({row}) tem {count} células, e a tabela tem {width}. Corrija-a.",
        len(row),
        line=row.line,
        row=shown(separator.join(row.raw)),
        width=len(cells.columns),
    )
    parts = [message]
    if len(above):
        last = above[len(above) - len(footer.doubtful_end(body, cells, above)) - 1]
        parts += [say("A tabela pode ter acabado antes."), how_to_pass("ultima_linha", cells.lines[last + 1] - 1)]
    parts.append(say("Se ela começa em outra linha, informe `cabecalho`; se o separador é outro, `separador`."))
    raise error("bad_file", " ".join(parts))

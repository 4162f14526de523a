"""The table in a text file or a sheet: found, cut out and typed, with notices of whatever was left out or doubted."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import TramaError, error, shown
from ..options import Options, how_to_pass
from . import delimited, workbook
from .cells import Reading, cleaned, each_column, guess_columns
from .doubts import nearly_numbers
from .encoding import as_utf8
from .footer import select
from .grid import Grid
from .header import WAY_OUT, Header, column_names, find_header
from .layout import LOOKED_AT, Body, Row, usual_width

_ROWS_NAMED = 12


@dataclass
class Found:
    grid: Grid
    notices: list[str] = field(default_factory=list)
    titles: int = 0
    held: Sequence[np.ndarray] = ()  # A sheet's columns as it holds them: numbers, dates and texts.


def in_text(data: memoryview, options: Options) -> Found:
    content, grid, lines = _opened(data, options)
    rows, ends = delimited.first_rows(content, grid.separator, options.header or 1)
    # Under commas, a cell too many in each row is far more often a decimal comma than a row's name.
    row_names = grid.separator != "," or all(line[:1] == b'"' for line in bytes(content[:4096]).splitlines()[:2])
    header = find_header(rows, options.header, row_names)
    if not options.separator:
        _check_separator(header, rows, grid.separator)
    above, usual = ends[header.end - 1], usual_width(rows[header.end :])
    mostly_empty = lines * usual > max(len(content), 1 << 24)
    cells, ragged = delimited.parse(content, above, header.cells, usual, grid.separator, mostly_empty)
    found, kept, _ = _cut_out(replace(grid, header=header.cells, cells=cells), header, above + 1, ragged)
    if left := np.intersect1d(list(ragged), kept, assume_unique=True).tolist() if ragged else []:
        raise _ragged(ragged[left[0]], len(header.cells), grid.separator)
    return found


def as_written(data: memoryview, options: Options) -> Grid:
    """Of a file that we wrote: the first row is the header and every other is data, however blank."""
    content, grid, _ = _opened(data, options)
    header, above = delimited.first_row(content, grid.separator)
    cells, ragged = delimited.parse(content, above, header, len(header), grid.separator, len(header) > 1)
    if ragged:
        raise _ragged(ragged[min(ragged)], len(header), grid.separator)
    return replace(grid, header=header, cells=cells)


def in_sheet(data: memoryview, options: Options) -> Found:
    values = workbook.read_values(data, options)
    has_value = values != ""
    filled, values = np.flatnonzero(has_value.any(axis=1)), values[:, has_value.any(axis=0)]
    from_header = filled[filled >= options.header - 1].tolist()
    texts = (Row(at + 1, list(map(workbook.cell_text, values[at]))) for at in from_header)
    rows = list(islice((row for row in texts if row.filled), LOOKED_AT))
    header = find_header(rows, options.header)
    above = rows[header.end - 1].line
    cells = [workbook.texts(column) for column in values[above:].T]
    found, kept, columns = _cut_out(Grid(header.cells, cells), header, above + 1, {})
    found.held = [values[above:, column][kept] for column in columns]
    return found


def typed(found: Found, options: Options, texts: Collection[str] = ()) -> tuple[pd.DataFrame, dict[str, Reading]]:
    """The table, and how each column was read. `texts` are the columns known to be text."""
    names, repaired = column_names(found.grid.header, options.trim)
    raw = dict(zip(names, found.grid.cells, strict=True))
    cells = each_column(lambda name: cleaned(raw[name], options), raw)
    # A cell that a sheet holds as a number or a date is never read again as text.
    held = {
        name: workbook.Held(column, cells[name], options)
        for name, column in zip(names, found.held, strict=False)
        if name not in texts
    }
    typed_in = cells | {name: column.typed_in for name, column in held.items()}
    commas_likely = found.grid.separator == ";" or any(column.is_mixed for column in held.values())
    guessed = guess_columns(typed_in, options, texts, commas_likely)
    guessed |= {name: column.with_typed_in(*guessed[name]) for name, column in held.items()}
    still_text = [name for name, (_, how) in guessed.items() if how["como"] == "texto" and name not in texts]
    found.notices += filter(None, [repaired, *(nearly_numbers(name, cells[name]) for name in still_text)])
    frame = pd.DataFrame({name: values for name, (values, _) in guessed.items()}, copy=False)
    return frame, {name: how for name, (_, how) in guessed.items()}


def _opened(data: memoryview, options: Options) -> tuple[memoryview, Grid, int]:
    content, encoding, bom = as_utf8(data, options.encoding)
    lines = delimited.lines_within_limit(content)
    start = delimited.line_start(content, options.header - 1) if options.header > 1 else 0
    separator = options.separator or delimited.sniff(bytes(content[start : start + (1 << 17)]))
    newline = "\r\n" if content[: delimited.line_start(content, 1)][-2:] == b"\r\n" else "\n"
    return content, Grid([], [], separator, encoding, bom, newline), lines


def _cut_out(
    grid: Grid, header: Header, first_line: int, ragged: Mapping[int, Row]
) -> tuple[Found, np.ndarray, list[int]]:
    chosen = select(header.cells, grid.cells, first_line, ragged)
    rows, columns = chosen.rows, chosen.columns
    cells: list[pa.Array] = [grid.cells[n] for n in columns]
    unbroken = len(rows) and rows[-1] == len(rows) - 1
    cells = [column[: len(rows)] if unbroken else column.take(rows) for column in cells]
    notices = [_left_out(header.above + header.extra + chosen.left_out), header.doubt, *chosen.doubts]
    grid = replace(grid, header=[grid.header[n] for n in columns], cells=cells)
    return Found(grid, list(filter(None, notices)), len(header.above)), rows, columns


def _left_out(rows: list[Row]) -> str:
    if not rows:
        return ""
    named = rows if len(rows) <= _ROWS_NAMED else rows[: _ROWS_NAMED // 2] + rows[-_ROWS_NAMED // 2 :]
    lines = "; ".join(f"linha {row.line}, {shown(str(row))}" for row in named)
    rest = f"; e mais {len(rows) - len(named)}" * (len(rows) > len(named))
    return (
        f"Ficaram de fora {len(rows)} linha(s) de título, cabeçalho, total ou nota: {lines}{rest}. "
        "Se o cabeçalho é outro, informe a sua linha em `cabecalho` (na linha de comando, --cabecalho)."
    )


def _check_separator(header: Header, rows: list[Row], separator: str) -> None:
    """A wrong separator makes the real header pass for a title, or for the name of a single column."""
    others = [other for other in [*delimited.SEPARATORS, "|"] if other != separator]
    unsplit = any(other in name for name in header.cells for other in others)
    doubtful = unsplit and len(header.cells) == 1
    if header.above and all(len(row) == 1 for row in header.above) and len(header.cells) > 1:
        # One column, some of whose rows were cut at a decimal comma or in the middle of a sentence.
        below, titles = rows[header.end :], [str(row) for row in header.above]
        numbers = all(re.fullmatch(r"\s*[-+]?[\d.,]+\s*", cell) for cell in header.cells)
        prose = header.cells[0][:1] != " " == header.cells[1][:1] and rows[header.end - 1].line == len(titles) + 1
        few = len(set(titles)) < len(titles) or len(titles) > max(len(below), 2)
        doubtful = (separator == "," and (unsplit or numbers or bool(header.doubt))) or (
            (few or prose) and not Body(below).typed
        )
    if doubtful:
        raise error(
            "ambiguous_file",
            f"Não ficou claro o que separa as colunas: com {separator!r}, o cabeçalho seria {shown(header.cells)}. "
            f"{how_to_pass('separador', ';', ',', 'tab')} Se o cabeçalho é esse mesmo, informe `cabecalho`.",
        )


def _ragged(row: Row, width: int, separator: str) -> TramaError:
    return error(
        "bad_file",
        f"A linha {row.line} ({shown(separator.join(row.raw))}) tem {len(row)} célula(s), e o cabeçalho tem {width}. "
        f"Corrija-a ou, se não é de dados, apague-a. Se a tabela começa em outra linha: {WAY_OUT} Se o separador não "
        f"é {separator!r}: {how_to_pass('separador', ';', ',', 'tab')}",
    )

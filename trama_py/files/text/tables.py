"""The table in a text file or a sheet: found, cut out and typed, with notices of whatever was left out or doubted."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from ...errors import error, listed, shown
from ...language import say
from ..options import Options, how_to_pass
from . import delimited, footer, notices, workbook
from .cells import Reading, cleaned, each_column, guess_columns
from .encoding import as_utf8
from .grid import Grid
from .header import Header, column_names, find_header
from .layout import LOOKED_AT, ROWS_JUDGED, Body, Cells, Row

_ALIGNED = re.compile(r"(\S+ +)?([-\d.]+ +){2,}\S")  # Numbers with spaces between them.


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
        content = delimited.unaligned(content, options.header or 1)
    rows = delimited.first_rows(content, grid.separator, options.header or 1)
    # Under commas, a cell too many in each row is far more often a decimal comma than a row's name.
    row_names = grid.separator != "," or all(line[:1] == b'"' for line in bytes(content[:4096]).splitlines()[:2])
    header = find_header(rows, options.header, row_names)
    if not options.separator:
        _check_separator(header, rows, grid.separator)
    above = rows[header.end - 1].last_line if header.end else 0
    usual = Body(rows[header.end :]).usual_width
    mostly_empty = lines * usual > max(len(content), 1 << 24)
    cells = delimited.parse(content, above, header.cells, usual, grid.separator, mostly_empty)
    found = _cut_out(grid, header, rows, cells, options)
    judged = rows[header.end :][:ROWS_JUDGED] or rows
    if len(header.cells) <= 2 and not options.separator and all(_ALIGNED.match(row.first) for row in judged):
        message = say("As colunas parecem separadas por espaços: {rows}.", rows=notices.quoted(rows[:1]))
        found.notices.append(f"{message} {how_to_pass('separador', ' ')}")
    return found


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
    lines = [line for line in (np.flatnonzero(has_value.any(axis=1)) + 1).tolist() if line >= (options.header or 1)]
    texts = (Row(list(map(workbook.cell_text, values[line - 1, used])), line, line) for line in lines)
    rows = list(islice((row for row in texts if row.filled), LOOKED_AT))
    header = find_header(rows, options.header)
    above = rows[header.end - 1].line if header.end else 0
    cells = Cells([workbook.texts(values[above:, column]) for column in used], range(above + 1, len(values) + 2))
    found = _cut_out(Grid([], []), header, rows, cells, options)
    found.held = [values[above:, used[column]][found.rows] for column in found.columns]
    kept = set((found.rows + above).tolist()) if hidden else set()
    if gaps := [row + 1 for row, column in hidden if row in kept and not has_value[row, column:][:1].any()]:
        message = say(
            "Há células mescladas, ou fórmulas nunca calculadas, que ficaram ausentes, nas linhas {lines}. Preencha as "
            "mescladas com tabela.ffill(). Para calcular as fórmulas, abra a planilha e salve-a.",
            lines=listed(sorted(set(gaps))),
        )
        found.notices.append(message)
    return found


def typed(found: Found, options: Options) -> tuple[pd.DataFrame, dict[str, Reading]]:
    """The table, and how each column was read."""
    names = column_names(found.grid.header, options.trim)
    if repeated := [new for old, new in zip(found.grid.header, names, strict=True) if old.strip() and new not in old]:
        found.notices.append(say("O cabeçalho repete nomes, que ficaram como {names}.", names=listed(repeated)))
    raw = dict(zip(names, found.grid.cells, strict=True))
    cells = each_column(lambda name: cleaned(raw[name], options), raw)
    # A cell that a sheet holds as a number or a date is never read again as text.
    in_sheet = {
        name: workbook.SheetColumn(column, cells[name], options)
        for name, column in zip(names, found.held, strict=False)
        if name not in options.text
    }
    typed_in = cells | {name: column.typed_in for name, column in in_sheet.items()}
    # A number that the sheet took for text is likely to have another decimal mark, as in a file of semicolons.
    separator = ";" if any(column.has_typed_numbers for column in in_sheet.values()) else found.grid.separator
    guessed = guess_columns(typed_in, options, separator, found.notices)
    guessed |= {name: column.with_typed_in(*guessed[name]) for name, column in in_sheet.items()}
    frame = pd.DataFrame({name: values for name, (values, _) in guessed.items()}, copy=False)
    readings = {name: how for name, (_, how) in guessed.items()}
    if not found.header_in_doubt:  # Otherwise those rows are the cause of any odd column.
        hows = {name: how["como"] for name, how in readings.items() if name not in options.text}
        found.notices += notices.about_texts({name: cells[name] for name in hows if hows[name] == "texto"})
        found.notices += notices.about_values(typed_in, {name: guessed[name][0] for name in hows}, hows)
    return frame, readings


def _opened(data: bytes, options: Options) -> tuple[memoryview, Grid, int]:
    lines = delimited.lines_within_limit(memoryview(data))
    content, encoding = as_utf8(data, options.encoding)
    if bom := content[:3] == codecs.BOM_UTF8:
        content = content[3:]
    if options.last_line:
        content = content[: delimited.line_start(content, options.last_line)]
    from_header = content[delimited.line_start(content, (options.header or 1) - 1) :]
    newline = "\r\n" if content[: delimited.line_start(content, 1)][-2:] == b"\r\n" else "\n"
    return content, Grid([], [], options.separator or delimited.sniff(from_header), encoding, bom, newline), lines


def _cut_out(grid: Grid, header: Header, first_rows: list[Row], cells: Cells, options: Options) -> Found:
    top, below = Row(header.cells), first_rows[header.end :]
    body = Body([row for row in below[: 2 * ROWS_JUDGED] if row.cells != top.cells] or below)
    rows, no_data = footer.filled_rows(cells), list[Row]()
    if options.header is None or not options.last_line:
        rows, no_data = footer.data_rows(top, body, cells, rows, to_end=bool(options.last_line))
    if cells.ragged and len(ragged := np.intersect1d(list(cells.ragged), rows, assume_unique=True)):
        _refuse_ragged(body, cells, rows[rows < ragged[0]], cells.ragged[ragged[0]], grid.separator)
    on_header, header_in_doubt = notices.about_header(header, first_rows) if options.header is None else ([], False)
    last = [] if options.last_line else footer.doubtful_end(body, cells, rows)
    said = [*notices.about_edges([*header.above, *header.extra, *no_data], last), *on_header]
    is_unbroken = len(rows) > 0 and rows[-1] == len(rows) - 1
    taken = [column[: len(rows)] if is_unbroken else column.take(rows) for column in cells.columns]
    kept = [n for n, name in enumerate(header.cells) if name.strip() or footer.equal(taken[n], "").false_count]
    names = column_names([""] * len(kept), True) if options.header == 0 else [header.cells[n] for n in kept]
    grid = replace(grid, header=names, cells=[taken[n] for n in kept])
    return Found(grid, rows, kept, said, len(header.above), header_in_doubt)


def _is_one_column_cut_up(header: Header, rows: list[Row], separator: str, has_other_separator: bool) -> bool:
    """Whether the "titles" are really one column, and the "names" a row of it that was cut at a comma."""
    has_titles = 0 < len(header.above) < header.end
    if not has_titles or len(header.cells) <= 1 or any(len(row) != 1 for row in header.above):
        return False
    names, below = rows[header.end - 1], rows[header.end :]
    is_no_row_of_names = "text" not in names.types or Body(below).takes_for_data(names)
    if separator == "," and (has_other_separator or is_no_row_of_names):
        return True  # A number, cut at its decimal comma.
    if Body(below).typed:
        return False
    titles_repeat = len(set(map(str, header.above))) < len(header.above)
    cut_sentence = names.is_cut_sentence and names.line == len(header.above) + 1
    return len(header.above) > len(below) or titles_repeat or cut_sentence


def _check_separator(header: Header, rows: list[Row], separator: str) -> None:
    """A wrong separator makes the real header pass for a title, or for the name of a single column."""
    others = [other for other in [*delimited.SEPARATORS, "|"] if other != separator]
    unsplit = any(other in name for name in header.cells for other in others)
    is_one_unsplit_name = unsplit and len(header.cells) == 1
    if is_one_unsplit_name or _is_one_column_cut_up(header, rows, separator, unsplit):
        found = {"separator": separator, "names": shown(header.cells)}
        message = say("Não ficou claro o que separa as colunas: com {separator!r}, os nomes seriam {names}.", **found)
        one_column = say("Para uma só coluna, use um que não aparece no arquivo. Ou informe `cabecalho`.")
        raise error("ambiguous_file", f"{message} {how_to_pass('separador', ';', ',', '|', 'tab')} {one_column}")


def _refuse_ragged(body: Body, cells: Cells, above: np.ndarray, row: Row, separator: str) -> None:
    found = {"line": row.line, "row": shown(separator.join(row.raw)), "count": len(row), "width": len(cells.columns)}
    parts = [say("A linha {line} ({row}) tem {count} célula(s), e a tabela tem {width}. Corrija-a.", **found)]
    if len(above):
        last = above[len(above) - len(footer.doubtful_end(body, cells, above)) - 1]
        parts += [say("A tabela pode ter acabado antes."), how_to_pass("ultima_linha", cells.lines[last + 1] - 1)]
    parts.append(say("Se ela começa em outra linha, informe `cabecalho`; se o separador é outro, `separador`."))
    raise error("bad_file", " ".join(parts))

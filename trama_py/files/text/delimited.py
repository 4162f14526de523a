"""CSV and TSV: UTF-8 bytes to cells of text."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, module_from_spec
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...errors import error
from ...language import say
from ...table.arrow import bytes_of, whole_array
from .. import limits
from .layout import LOOKED_AT, Cells, Row
from .matching import BLOCK, holds, occur

_SAMPLED_BYTES, _TAIL_BYTES = 20_000, 1 << 16
_LINE_END = re.compile(rb"\r\n?|\n")


def rows_in(content: memoryview, separator: str, above: int = 0) -> Iterator[Row]:
    """The rows below line `above`."""
    reader, line = _reader(content[line_start(content, above) :], separator), above + 1
    for cells in reader:
        yield Row(cells, line, above + reader.line_num)
        line = above + reader.line_num + 1


def first_rows(content: memoryview, separator: str, from_line: int) -> list[Row]:
    """The first rows that are not blank."""
    rows = islice(rows_in(content, separator, from_line - 1), limits.MOST_BLANK_LINES)
    return list(islice((row for row in rows if row.filled), LOOKED_AT))


def line_start(content: bytes | memoryview, lines_before: int) -> int:
    if not lines_before:
        return 0
    found = next(islice(_LINE_END.finditer(content), lines_before - 1, None), None)
    return found.end() if found else len(content)


def lines_within_limit(content: memoryview) -> int:
    """About how many there are. A sample spares most long files the count."""
    if len(content) > 100 * _SAMPLED_BYTES:
        sample = np.asarray(content)[np.random.default_rng(0).integers(len(content), size=_SAMPLED_BYTES)]
        if (lines := _count_lines(sample.data) * len(content) // len(sample)) < limits.MOST_ROWS / 2:
            return lines
    lines = _count_lines(content)
    limits.check_rows(lines - 1)
    return lines


def _count_lines(content: memoryview) -> int:
    return max(_count(content, "\n"), _count(content, "\r") if occur(content, "\r") else 0)


def _count(content: memoryview, character: str) -> int:
    view = np.asarray(content)  # Several times quicker than bytes.count.
    return int(sum(np.count_nonzero(view[at : at + BLOCK] == ord(character)) for at in range(0, len(view), BLOCK)))


def parse(content: memoryview, above: int, header: list[str], usual: int, separator: str, skip_empty: bool) -> Cells:
    """The cells below line `above`. Most rows have `usual` cells, of which only blank ones may be past the header."""
    body, width = content[line_start(content, above) :], len(header)
    named = max((n for n, name in enumerate(header, 1) if name.strip()), default=width)
    quoted = occur(body, '"')
    columns, done, ragged = [pa.array([], pa.large_string())] * width, 0, {}
    if usual >= named:
        for end in _ends_to_try(body):
            if found := _with_arrow(body[:end], usual, width, separator, skip_empty, quoted):
                columns, done = found, end
                break
    if done < len(body):
        reader = _reader(body[done:], separator)
        blocks, odd = _row_by_row(reader, above + _count_lines(body[:done]), named, width, skip_empty)
        ragged = {len(columns[0]) + position: row for position, row in odd.items()}
        columns = [pa.concat_arrays(parts) for parts in zip(columns, *blocks, strict=True)]
    if quoted and _hold_line_ends(columns, ragged.values()):
        return Cells(columns, _lines_of_rows(body, separator, above, skip_empty), ragged)
    return Cells(columns, range(above + 1, above + len(columns[0]) + 2), ragged)


def _ends_to_try(body: memoryview) -> Iterator[int]:
    """Arrow takes only rows of one width. Notes are at the end, so only that, or else everything, is read slowly."""
    yield len(body)
    tail = body[-_TAIL_BYTES:]
    before_notes = len(body) - len(tail) + line_start(tail, 1)
    inside_quotes = _count(body[:before_notes], '"') % 2 == 1
    if not inside_quotes:
        yield before_notes


def _hold_line_ends(columns: list[pa.Array], ragged: Iterable[Row]) -> bool:
    ragged_text = pa.array(["".join(row.raw) for row in ragged], pa.large_string())
    return any(holds(column, "\r\n") for column in [ragged_text, *columns])


def _with_arrow(
    body: memoryview, usual: int, width: int, separator: str, skip_empty: bool, quoted: bool
) -> list[pa.Array]:
    """`width` columns, or none if some row does not fit."""
    names = [str(number) for number in range(usual)]
    quoting = {"quote_char": '"' if quoted else False, "newlines_in_values": quoted}
    try:
        columns = pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(1 << 20, len(body) // 32)),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=skip_empty, **quoting),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        return []
    for position in range(usual):  # In place, so that each column's pieces are freed before the next is joined.
        columns[position] = whole_array(columns[position])
    if any((bytes_of(column)[0] > ord(" ")).any() for column in columns[width:]):
        return []
    blank = pa.scalar("", pa.large_string())
    return columns[:width] + [pa.repeat(blank, len(columns[0])) for _ in range(usual, width)]


def _row_by_row(reader: Any, above: int, named: int, width: int, skip_empty: bool) -> tuple[list, dict[int, Row]]:
    """Blocks of columns, and the ragged rows. A row may lack the columns past the `named` ones."""
    blocks, flat, ragged, position, line = [], [], {}, 0, above + 1
    for cells in reader:
        if len(cells) != width and _is_ragged(cells, named, width):
            ragged[position] = Row(cells, line, above + reader.line_num, ragged=True)
            cells = [""]
        if cells or not skip_empty:
            flat += cells if len(cells) == width else (cells + [""] * width)[:width]
            position += 1
        line = above + reader.line_num + 1
        if len(flat) > 1 << 18:
            blocks.append(pa.array(flat, pa.large_string()))
            flat = []
        if len(ragged) > LOOKED_AT:  # More than notes can be.
            break
    blocks.append(pa.array(flat, pa.large_string()))
    return [[block.take(np.arange(n, len(block), width)) for n in range(width)] for block in blocks], ragged


def _is_ragged(cells: list[str], named: int, width: int) -> bool:
    """A row may be blank, and may have blanks past the last column."""
    must_be_blank = cells if len(cells) < named else cells[width:]
    return any(map(str.strip, must_be_blank))


def _lines_of_rows(body: memoryview, separator: str, above: int, skip_empty: bool) -> list[int]:
    """Where each row begins, when cells hold line ends. One may come of an unclosed quote, which swallows rows."""
    reader, lines = _reader(body, separator, strict=True), [above + 1]
    try:
        for cells in reader:
            if skip_empty and not cells:
                lines.pop()
            lines.append(above + reader.line_num + 1)
    except _own_csv().Error:
        message = say('Na linha {line} há aspas que não fecham. Feche-as, ou dobre ("") as do texto.', line=lines[-1])
        raise error("bad_file", message) from None
    return lines


def _reader(content: memoryview, separator: str, strict: bool = False) -> Any:
    lines = io.TextIOWrapper(pa.BufferReader(content), "utf-8", newline="")
    return _own_csv().reader(lines, delimiter=separator, strict=strict)


@cache
def _own_csv() -> Any:
    """A copy of Python's csv parser, so that lifting its limit on a cell's size changes nobody else's."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module

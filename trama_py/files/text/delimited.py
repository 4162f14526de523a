"""CSV and TSV: bytes to cells of text."""

import csv
import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...errors import error
from ...parallel import run_all
from ...table.arrow import bytes_of, whole_array
from .. import limits
from .layout import LOOKED_AT, Row
from .matching import BLOCK, holds, occur

SEPARATORS = [";", ",", "\t"]
_SNIFFED_BYTES, _SAMPLED_BYTES, _TAIL_BYTES = 4096, 20_000, 1 << 16
_LINE_END = re.compile(rb"\r\n?|\n")
_WITH_A_NUMBER = re.compile(r'[;,\t]"?-?\d[\d.,]*"?([;,\t].*|\r?$)', re.MULTILINE)
_R_HEADER = re.compile(r'"[^"]*"( "[^"]*")+\r?\n')  # write.table's, with its default separator.
_field_limit = threading.Lock()


def sniff(content: bytes) -> str:
    # Its time grows with the sample, so that ends with a line soon after a few thousand bytes, or after 20 lines.
    end = min(line_start(content, max(20, content.count(b"\n", 0, _SNIFFED_BYTES))), 16 * _SNIFFED_BYTES)
    sample = content[:end].decode(errors="ignore")
    if _R_HEADER.match(sample):
        return " "
    if not any(other in sample for other in SEPARATORS if other != ","):
        return ","
    from clevercsv import Sniffer

    numeric = list(_WITH_A_NUMBER.finditer(sample))
    # The commas of long notes must not outvote a short table.
    dialect = Sniffer().sniff(sample[: numeric[-1].end()] if len(numeric) > 1 else sample, delimiters=SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def first_rows(content: memoryview, separator: str, from_line: int = 1) -> tuple[list[Row], list[int]]:
    """The first rows that are not blank, and the line on which each ends."""
    rows, ends, line = [], [], 1
    with _reader(content, separator) as reader:
        for cells in islice(reader, from_line + limits.MOST_BLANK_LINES):
            if reader.line_num >= from_line and any(map(str.strip, cells)):
                rows.append(Row(line, cells))
                ends.append(reader.line_num)
                if len(rows) == LOOKED_AT:
                    break
            line = reader.line_num + 1
    return rows, ends


def first_row(content: memoryview, separator: str) -> tuple[list[str], int]:
    with _reader(content, separator) as reader:
        return next(reader), reader.line_num


def line_start(content: bytes | memoryview, lines_before: int) -> int:
    found = next(islice(_LINE_END.finditer(content), lines_before - 1, None), None)
    return found.end() if found else len(content)


def count_lines(content: memoryview) -> int:
    return max(_count(content, "\n"), _count(content, "\r") if occur(content, "\r") else 0)


def lines_within_limit(content: memoryview) -> int:
    """About how many there are. A sample spares most long files the count."""
    if len(content) > 100 * _SAMPLED_BYTES:
        sample = np.asarray(content)[np.random.default_rng(0).integers(len(content), size=_SAMPLED_BYTES)]
        if (lines := count_lines(sample.data) * len(content) // len(sample)) < limits.MOST_ROWS / 2:
            return lines
    limits.check_rows((lines := count_lines(content)) - 1)
    return lines


def _count(content: memoryview, character: str) -> int:
    view = np.asarray(content)  # Several times quicker than bytes.count.
    return int(sum(np.count_nonzero(view[at : at + BLOCK] == ord(character)) for at in range(0, len(view), BLOCK)))


def parse(
    content: memoryview, above: int, header: list[str], usual: int, separator: str, skip_empty: bool
) -> tuple[list[pa.Array], dict[int, Row]]:
    """The columns below line `above`, and by position the rows that do not fit the header, which are blank in them.

    `usual` is the width of most rows, which may differ from the header's by blank cells at the end.
    """
    start, width = line_start(content, above), len(header)
    quoted = occur(content[start:], '"')
    least = max((n for n, name in enumerate(header, 1) if name.strip()), default=width)
    # Arrow takes only rows of one width. Notes are at the end, so only that, or else everything, is read slowly.
    before_notes = _line_before(content, len(content) - _TAIL_BYTES)
    cells, stop = [pa.array([], pa.large_string())] * width, start
    for end in (len(content), before_notes):
        if end > start and usual >= least and (end == len(content) or _count(content[start:end], '"') % 2 == 0):
            found = _quickly(pa.py_buffer(content[start:end]), usual, separator, skip_empty, quoted)
            if found and not any((bytes_of(column)[0] > ord(" ")).any() for column in found[width:]):
                blanks = [pa.repeat(pa.scalar("", found[0].type), len(found[0])) for _ in range(usual, width)]
                cells, stop = found[:width] + blanks, end
                break
    ragged: dict[int, Row] = {}
    if stop < len(content):
        blocks, odd = _slowly(content[stop:], count_lines(content[:stop]), separator, range(least, width), skip_empty)
        ragged = {len(cells[0]) + position: row for position, row in odd.items()}
        cells = [pa.concat_arrays(parts) for parts in zip(cells, *blocks, strict=True)]
    if quoted:
        broken = any(re.search("[\r\n]", "".join(row.raw)) for row in ragged.values())
        if broken or any(holds(column, "\r\n") for column in cells):
            _check_quotes(content[start:], separator, above)  # An unclosed quote would swallow rows.
    return cells, ragged


def _line_before(content: memoryview, end: int) -> int:
    """Where the line that holds this position begins."""
    for stop in range(end, 0, -BLOCK):
        start = max(stop - BLOCK, 0)
        if found := bytes(content[start:stop]).rfind(b"\n") + 1:
            return start + found
    return 0


def _quickly(body: pa.Buffer, width: int, separator: str, skip_empty: bool, quoted: bool) -> list[pa.Array]:
    names = [str(number) for number in range(width)]
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 20),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quoted and '"', newlines_in_values=quoted, ignore_empty_lines=skip_empty
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
        columns, cells = table.columns, len(table) * width
        del table  # Each column's pieces are then freed as it is joined, and the next reuses their memory.
        return run_all([partial(_join, columns, n) for n in range(width)], cells)
    return []


def _join(columns: list[pa.ChunkedArray], position: int) -> pa.Array:
    columns[position] = whole_array(columns[position])
    return columns[position]


def _slowly(
    body: memoryview, above: int, separator: str, unnamed: range, skip_empty: bool
) -> tuple[list[list[pa.Array]], dict[int, Row]]:
    """Blocks of columns, and the ragged rows. A row may lack the `unnamed` last columns."""
    blocks, flat, ragged, position, line, least, width = [], [], {}, 0, above + 1, unnamed.start, unnamed.stop
    with _reader(body, separator) as reader:
        for row in reader:
            if len(row) != width and any(map(str.strip, row if len(row) < least else row[width:])):
                ragged[position], row = Row(line, row, ragged=True), [""]
            if row or not skip_empty:
                flat += row if len(row) == width else (row + [""] * width)[:width]
                position += 1
            line = above + reader.line_num + 1
            if len(flat) > 1 << 18:
                blocks.append(pa.array(flat, pa.large_string()))
                flat = []
            if len(ragged) > LOOKED_AT:  # More than notes can be.
                break
    blocks.append(pa.array(flat, pa.large_string()))
    return [[block.take(np.arange(n, len(block), width)) for n in range(width)] for block in blocks], ragged


def _check_quotes(body: memoryview, separator: str, above: int) -> None:
    with _reader(body, separator, strict=True) as reader:
        ended = 0
        try:
            for _ in reader:
                ended = reader.line_num
        except csv.Error:
            message = f"Na linha {above + ended + 1} há aspas que não fecham."
            raise error("bad_file", f'{message} Feche-as, ou dobre ("") as que fazem parte do texto.') from None


@contextmanager
def _reader(content: memoryview, separator: str, strict: bool = False) -> Iterator[Any]:
    lines = io.TextIOWrapper(pa.BufferReader(content), "utf-8", newline="")
    with _field_limit:  # It is the whole process's.
        limit = csv.field_size_limit(2**31 - 1)
        try:
            yield csv.reader(lines, delimiter=separator, strict=strict)
        finally:
            csv.field_size_limit(limit)

"""CSV and TSV: bytes to cells of text, and back."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import TramaError, error, shown
from ..parallel import run_all
from ..table.arrow import joined, whole_array
from .layout import find_header
from .options import Options, how_to_pass
from .storage import check_rows

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # In order of preference: bytes are not valid UTF-8 by chance.
_SEPARATORS = [";", ",", "\t"]
_SNIFFED_BYTES = 4096
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")


@dataclass(frozen=True)
class Grid:
    """A text file's cells as they stand in it, and how it was written."""

    header: list[str]
    cells: list[pa.Array]
    separator: str
    encoding: str = "utf-8"
    bom: bool = False
    newline: str = "\n"
    titles: int = 0

    def take(self, rows: np.ndarray) -> "Grid":
        return replace(self, cells=[column.take(rows) for column in self.cells])


def read_grid(data: bytes, options: Options, literal: bool = False) -> Grid:
    """With `literal`, the first row is the header and every other is data, however blank."""
    text, encoding, bom = _decode(data, options.encoding)
    content = text.encode()
    check_rows(content.count(b"\n") - 1)
    separator = options.separator or _sniff(content)
    with _rows(content, separator) as rows:
        position, titles = (0, 0) if literal else find_header(rows)
    with _rows(content, separator) as rows:
        header = next(row for number, row in enumerate(rows) if number == position)
        start = _line_start(content, rows.line_num)
    if not options.separator:
        _check_header(header, titles, separator)
    cells = _parse(content, start, len(header), separator, literal)
    if b'"' in content and any(b"\n" in held or b"\r" in held for held in map(joined, cells)):
        _check_rows(content, separator, start, len(header))  # An unclosed quote would swallow rows.
    newline = "\r\n" if content[start - 2 : start] == b"\r\n" else "\n"
    grid = Grid(header, cells, separator, encoding, bom, newline, titles)
    return grid if literal else _without_blanks(grid)


def write_grid(grid: Grid) -> bytes:
    header = [pa.array([name], pa.large_string()) for name in grid.header]
    content = _lines(header, grid) + _lines(grid.cells, grid)
    if grid.bom:
        content = codecs.BOM_UTF8 + content
    return content if grid.encoding == "utf-8" else content.decode().encode(grid.encoding)


def _decode(data: bytes, encoding: str) -> tuple[str, str, bool]:
    """The text, an encoding that writes it back the same way, and whether it began with a BOM."""
    guessed = not encoding
    if guessed:
        from charset_normalizer import from_bytes

        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
        fitting = {name for match in matches for name in match.could_be_from_charset}
        encoding = next((name for name in _ENCODINGS if name in fitting), "utf_8")
    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    if encoding == "utf-16":
        encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    with suppress(UnicodeError):
        text = data.decode(encoding)
        if not (guessed and "\0" in text):
            return text.removeprefix("\ufeff"), encoding, text.startswith("\ufeff")
    way_out = how_to_pass("codificacao", "utf-8", "cp1252", "utf-16-le")
    raise error("bad_file", f"O arquivo tem bytes nulos, ou que não são texto em {encoding}. É mesmo um CSV? {way_out}")


def _sniff(content: bytes) -> str:
    from clevercsv import Sniffer

    # Its time grows with the sample, so that ends with a line soon after a few thousand bytes, or after 20 lines.
    end = min(_line_start(content, max(20, content.count(b"\n", 0, _SNIFFED_BYTES))), 16 * _SNIFFED_BYTES)
    dialect = Sniffer().sniff(content[:end].decode(errors="ignore"), delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


@contextmanager
def _rows(content: bytes, separator: str, strict: bool = False) -> Iterator[Any]:
    limit = csv.field_size_limit(2**31 - 1)
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    try:
        yield csv.reader(lines, delimiter=separator, strict=strict)
    finally:
        csv.field_size_limit(limit)


def _line_start(content: bytes, lines_before: int) -> int:
    breaks = re.finditer(rb"\r\n?|\n", content)
    return next((found.end() for number, found in enumerate(breaks, 1) if number == lines_before), len(content))


def _check_header(header: list[str], titles: int, separator: str) -> None:
    """A wrong separator makes the real header pass for a title, or for the name of a single column."""
    unsplit = any(other in name for name in header for other in [*_SEPARATORS, "|"] if other != separator)
    if titles and separator == ",":
        doubtful = unsplit or all(map(_NUMBER.fullmatch, header))  # A row that was cut at its decimal commas.
    else:
        doubtful = unsplit and len(header) == 1
    if doubtful:
        raise error(
            "ambiguous_file",
            f"Não ficou claro o que separa as colunas: com {separator!r}, o cabeçalho seria {shown(header)}. "
            + how_to_pass("separador", ";", ",", "tab"),
        )


def _parse(content: bytes, start: int, width: int, separator: str, literal: bool) -> list[pa.Array]:
    if start == len(content):
        return [pa.array([], pa.large_string())] * width
    names = [str(number) for number in range(width)]

    def read(**patient: object) -> list[pa.Array]:
        block = 1 << (28 if patient else 22)
        lines = {"newlines_in_values": True, "ignore_empty_lines": not literal, **patient}
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content)[start:],
            pyarrow.csv.ReadOptions(use_threads=not patient, block_size=block, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, **lines),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        return [whole_array(column) for column in table.columns]

    with suppress(pa.ArrowInvalid):
        return read()
    # A blank line of another width, or a very long row, needs a handler in Python and one large block.
    try:
        return read(invalid_row_handler=lambda row: "error" if row.text.replace(separator, "").strip() else "skip")
    except pa.ArrowInvalid as cause:
        _check_rows(content, separator, start, width)
        raise error("bad_file", f"O arquivo não pôde ser lido como CSV ({cause}). Salve-o de novo.") from cause


def _check_rows(content: bytes, separator: str, start: int, width: int) -> None:
    """Find the line at fault, slowly."""
    above = len(content[:start].splitlines())
    with _rows(content[start:], separator, strict=True) as rows:
        line = above + 1
        try:
            for row in rows:
                if len(row) != width and "".join(row).strip():
                    raise _ragged(line, row, width, separator)
                line = above + rows.line_num + 1
        except csv.Error:
            message = f'Na linha {line} há aspas que não fecham. Feche-as, ou dobre ("") as que fazem parte do texto.'
            raise error("bad_file", message) from None


def _ragged(line: int, row: list[str], width: int, separator: str) -> TramaError:
    return error(
        "bad_file",
        f"A linha {line} ({shown(separator.join(row))}) tem {len(row)} célula(s), e o cabeçalho tem {width}. Corrija-a "
        f"ou, se é um rodapé, apague-a. Se o separador não é {separator!r}: "
        f"{how_to_pass('separador', ';', ',', 'tab')}",
    )


def _without_blanks(grid: Grid) -> Grid:
    """Without blank rows, and blank columns that have no name."""

    def blank(column: pa.Array) -> pa.Array:
        return pc.equal(pc.utf8_trim_whitespace(column), "")

    kept = [n for n, name in enumerate(grid.header) if name.strip() or blank(grid.cells[n]).false_count]
    grid = replace(grid, header=[grid.header[n] for n in kept], cells=[grid.cells[n] for n in kept])
    blank_rows = pc.indices_nonzero(blank(grid.cells[0]))
    for column in grid.cells[1:]:
        blank_rows = blank_rows.filter(blank(column.take(blank_rows)))
    return grid.take(np.delete(np.arange(len(grid.cells[0])), blank_rows.to_numpy())) if len(blank_rows) else grid


def _lines(cells: list[pa.Array], grid: Grid) -> bytes:
    def text(value: str) -> pa.Scalar:
        return pa.scalar(value, pa.large_string())

    def quoted(column: pa.Array) -> pa.Array:
        # The other separators too, so that no reader takes one of them for this file's.
        special = {'"', "\n", "\r", grid.separator, ";", "\t"}
        content = joined(column)
        if len(cells) > 1 and not any(character.encode() in content for character in special):
            return column
        pattern = "|".join(f"\\x{ord(character):02x}" for character in special) + ("|^$|," if len(cells) == 1 else "")
        escaped = pc.binary_join_element_wise(text('"'), pc.replace_substring(column, '"', '""'), text('"'), text(""))
        return pc.if_else(pc.match_substring_regex(column, pattern), escaped, column)

    *leading, last = run_all([partial(quoted, column) for column in cells], len(cells) * len(cells[0]))
    ended = pc.binary_join_element_wise(last, text(grid.newline), text(""))
    return joined(pc.binary_join_element_wise(*leading, ended, text(grid.separator)))

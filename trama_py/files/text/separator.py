"""What separates a text file's columns, and the signs that it was taken wrongly."""

import re
from collections.abc import Iterator

from ...errors import error, shown
from ...language import say
from ..options import how_to_pass
from .delimited import first_rows, line_start
from .header import Header
from .layout import ROWS_JUDGED, Body, Row
from .notices import quoted

_SEPARATORS = [";", ",", "\t"]
_SNIFFED_BYTES, _SNIFFED_LINES = 4096, 20
_WITH_A_NUMBER = re.compile(r'[;,\t]"?-?\d[\d.,]*"?([;,\t].*|\r?$)', re.MULTILINE)
_R_HEADER = re.compile(r'"[^"]*"( "[^"]*")+\r?\n')  # write.table's, with its default separator.
_SPARE_BLANKS = re.compile(rb'("[^"]*")|^[ \t]+|[ \t]+(?=\r?$)|([ \t])[ \t]*', re.MULTILINE)
_ALIGNED = re.compile(r"(\S+ +)?([-\d.]+ +){2,}\S")  # Numbers with spaces between them.


def sniff(content: memoryview) -> str:
    sample = _sample_of(content)
    if _R_HEADER.match(sample):
        return " "
    if ";" not in sample and "\t" not in sample:
        return ","
    from clevercsv import Sniffer

    numeric = list(_WITH_A_NUMBER.finditer(sample))
    if len(numeric) > 1:  # The commas of long notes must not outvote a short table.
        sample = sample[: numeric[-1].end()]
    dialect = Sniffer().sniff(sample, delimiters=_SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _sample_of(content: memoryview) -> str:
    """A few whole lines, since clevercsv's time grows with their length."""
    start = bytes(content[: 16 * _SNIFFED_BYTES]).replace(b"\0", b"")  # clevercsv takes no null.
    lines = max(_SNIFFED_LINES, start.count(b"\n", 0, _SNIFFED_BYTES))
    return start[: line_start(start, lines)].decode(errors="ignore")


def unaligned(content: memoryview, from_line: int) -> memoryview:
    """With one space for each run of blanks, as R's read.table has them, unless the runs are empty cells."""
    if len({len(row.filled) for row in first_rows(content, " ", from_line)[1:ROWS_JUDGED]}) > 1:
        return content
    return memoryview(_SPARE_BLANKS.sub(lambda found: b" " if found[2] else found[1] or b"", content))


def about_alignment(header: Header, rows: list[Row]) -> Iterator[str]:
    judged = rows[header.end :][:ROWS_JUDGED] or rows
    if len(header.cells) <= 2 and all(_ALIGNED.match(row.first) for row in judged):
        message = say("As colunas parecem separadas por espaços: {rows}.", rows=quoted(rows[:1]))
        yield f"{message} {how_to_pass('separador', ' ')}"


def check_separator(header: Header, rows: list[Row], separator: str) -> None:
    """A wrong separator makes the real header pass for a title, or for the name of a single column."""
    others = [other for other in [*_SEPARATORS, "|"] if other != separator]
    unsplit = any(other in name for name in header.cells for other in others)
    is_one_unsplit_name = unsplit and len(header.cells) == 1
    if is_one_unsplit_name or _is_one_column_cut_up(header, rows, separator, unsplit):
        found = {"separator": separator, "names": shown(header.cells)}
        message = say("Não ficou claro o que separa as colunas: com {separator!r}, os nomes seriam {names}.", **found)
        one_column = say("Para uma só coluna, use um que não aparece no arquivo. Ou informe `cabecalho`.")
        raise error("ambiguous_file", f"{message} {how_to_pass('separador', ';', ',', '|', 'tab')} {one_column}")


def _is_one_column_cut_up(header: Header, rows: list[Row], separator: str, has_other_separator: bool) -> bool:
    """Whether the "titles" are really one column, and the "names" a row of it that was cut at a comma."""
    titles = header.above
    if not titles or len(titles) >= header.end or len(header.cells) <= 1:
        return False
    if any(len(title) != 1 for title in titles):
        return False
    names, below = rows[header.end - 1], rows[header.end :]
    is_no_row_of_names = "text" not in names.types or Body(below).takes_for_data(names)
    if separator == "," and (has_other_separator or is_no_row_of_names):
        return True  # A number, cut at its decimal comma.
    if Body(below).typed:
        return False
    titles_repeat = len(set(map(str, titles))) < len(titles)
    cut_sentence = names.is_cut_sentence and names.line == len(titles) + 1
    return len(titles) > len(below) or titles_repeat or cut_sentence

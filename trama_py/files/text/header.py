"""Which row of a sheet or a text file names the columns, and which stand above the table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from ...errors import error
from ...language import say
from ..options import how_to_pass
from .layout import LOOKED_AT, Body, Row

_UNIT = re.compile(r"[(\[].*[)\]]|[^\W\d]{1,3}\d?|[^\d<>]*[/%°$²³]\D*\d?")
_PAIR = 2  # The cells of a key-and-value line.
_TITLES_SOUGHT = LOOKED_AT // 2  # The rest of the first rows is left to judge a header by.


@dataclass
class Header:
    cells: list[str]
    end: int  # The position of the first row below it.
    above: Sequence[Row] = ()  # Left out, if nobody said where the header is.
    extra: list[Row] = field(default_factory=list)  # Further rows of names or of units.


def find_header(rows: Sequence[Row], line: int | None, row_names: bool = False) -> Header:
    """Among the first rows that are not blank. With `row_names`, it may lack the first name, as R's write.table's."""
    if line and (not rows or rows[0].line != line):
        message = say("`cabecalho` pede a linha {line}, que está em branco ou não existe.", line=line)
        raise error("bad_param", f"{message} {how_to_pass('cabecalho', *[row.line for row in rows[:1]], 0)}")
    if not rows:
        raise error("bad_file", say("O arquivo não tem nenhuma célula preenchida. Salve a tabela de novo."))
    if line == 0:
        width = Body(rows).usual_width
        titles = list(takewhile(lambda row: len(row) == 1 and width > 1, rows))
        return Header([""] * width, len(titles), titles)
    if line:
        return Header(_with_row_names(rows, 0, row_names), 1)
    at = _above_data(rows, _past_titles(rows), row_names)
    header = Header(_with_row_names(rows, at, row_names), at + 1, rows[:at])
    _add_further_rows(header, rows)
    return header


def column_names(cells: Sequence[str], trim: bool) -> list[str]:
    """Blank and repeated names get their position, as in readr and readxl."""
    names = [cell.strip() if trim else cell for cell in cells]
    while len(set(names)) < len(names) or "" in names:
        counts = Counter(names)
        names = [name if name and counts[name] == 1 else f"{name}...{n}" for n, name in enumerate(names, 1)]
    return names


def _past_titles_of_one_column(rows: Sequence[Row]) -> int:
    """There, only a blank line can show a title."""
    rows_of_words = len(list(takewhile(lambda row: "text" in row.types, rows[:5])))
    for at in range(1, min(rows_of_words, len(rows) - 1)):
        if _follows_gap(rows, at) and Body(rows[at + 1 :]).takes_for_names(rows[at]):
            return at
    return 0


def _past_titles(rows: Sequence[Row]) -> int:
    """The first row that is no title, comment or key-and-value line."""
    for at, row in enumerate(rows[:_TITLES_SOUGHT]):
        if len(row.filled) > 1 and not _is_remark(row):
            return _past_pairs(rows, at)
    return _past_titles_of_one_column(rows)


def _past_pairs(rows: Sequence[Row], at: int) -> int:
    """Lines of two cells, from `at` on, are no header if a wider row of names follows them."""
    pairs = list(takewhile(lambda row: len(row.filled) <= _PAIR, rows[at:_TITLES_SOUGHT]))
    wide = at + len(pairs)
    if not pairs or wide == len(rows[:_TITLES_SOUGHT]):
        return at
    if any(pair.filled[-1] >= rows[wide].filled[-1] for pair in pairs):  # They are rows with gaps.
        return at
    body = Body(rows[wide + 1 :])
    set_apart = _follows_gap(rows, wide) and not body.takes_for_data(rows[wide])
    if not body.takes_for_names(rows[wide]) and not set_apart:
        return at
    _check_is_no_table(pairs, rows[wide])
    return wide


def _check_is_no_table(pairs: Sequence[Row], next_header: Row) -> None:
    body = Body(pairs[1:])
    has_rows_of_data = len(body.rows) > 1 and all(map(body.takes_for_data, body.rows))
    if has_rows_of_data and body.takes_for_names(pairs[0]):
        lines = {"first": pairs[0].line, "end": pairs[-1].last_line, "second": next_header.line}
        message = say("Há mais de uma tabela: uma vai da linha {first} à {end}, e outra começa na {second}.", **lines)
        ways_out = how_to_pass("ultima_linha", lines["end"]), how_to_pass("cabecalho", lines["second"])
        raise error("ambiguous_file", " ".join([message, *ways_out]))


def _is_remark(row: Row) -> bool:
    if row.first.startswith("# "):
        return True
    if row.is_labelled_note and ":" in row.first:
        return True
    is_key_and_value = len(row.filled) == _PAIR and row.first.endswith(":")
    return is_key_and_value and not row[row.filled[1]].endswith(":")


def _follows_gap(rows: Sequence[Row], at: int) -> bool:
    """Whether a blank line stands above this row, in a file that has not one above every row."""
    gaps = [below.line - above.last_line for above, below in pairwise(rows)]
    return gaps[at - 1] > min(gaps)


def _above_data(rows: Sequence[Row], at: int, row_names: bool) -> int:
    """The header's position. The row `at` is the first that is no title, but what passed for one may be the header."""
    if at == 0 or _follows_gap(rows, at):
        return at
    row, upper, body = rows[at], rows[at - 1], Body(rows[at + 1 :] or rows[at:])
    only_an_index_has_no_name = len(upper) == len(row) and upper.filled == [len(row) - 1]
    if only_an_index_has_no_name:
        return at - 1
    # As "# name,city" does, above text that could all be data.
    if at == 1 and not body.typed and _names_each_cell(upper, row):
        return 0
    if not body.takes_for_data(row):
        return at
    if row_names and len(upper) == len(row) - 1:
        return at - 1
    return _top_of_block(rows, at)


def _names_each_cell(upper: Row, row: Row) -> bool:
    is_prose = upper.is_cut_sentence or upper.first.endswith(":")
    return len(upper.filled) == len(row) and not is_prose


def _top_of_block(rows: Sequence[Row], at: int) -> int:
    """The first of the rows of this one's width that stand right above it."""
    while at > 0 and len(rows[at - 1]) == len(rows[at]) and not _follows_gap(rows, at):
        at -= 1
    return at


def _with_row_names(rows: Sequence[Row], at: int, allowed: bool) -> list[str]:
    names, body = rows[at].raw, Body(rows[at + 1 :])
    one_short = body.usual_width == len(names) + 1 and any(row.filled[-1] >= len(names) for row in body.rows)
    distinct = len({row[0] for row in body.rows} - {""}) == len(body.rows)
    return ["", *names] if allowed and one_short and distinct else names


def _add_further_rows(header: Header, rows: Sequence[Row]) -> None:
    """Rows of better names, or of units, below the header are part of it."""
    while header.end + 1 < len(rows):
        upper, row, body = Row(header.cells), rows[header.end], Body(rows[header.end + 1 :])
        if len(row) == 1 or not body.takes_for_names(row) or body.takes_for_data(row):
            return
        if _has_better_names(row, upper, body):
            header.cells = _stacked(upper, row)
            header.extra.append(rows[header.end - 1])
        elif _are_units(row, body):
            header.extra.append(row)
        else:
            return
        header.end += 1


def _has_better_names(row: Row, upper: Row, body: Body) -> bool:
    repeats_first_name = bool(row[0]) and row[0] == upper[0]
    names_more = any(row[position] and not upper[position] for position in body.typed if position > 0)
    under_cut_title = len(upper) == _PAIR and upper.is_cut_sentence and not row.is_cut_sentence  # "Vendas, 2024".
    return repeats_first_name or names_more or under_cut_title


def _are_units(row: Row, body: Body) -> bool:
    """Words alone, over columns that have no other words. Plain ones, such as "refused", may be answers."""
    has_a_unit = False
    for position in row.filled:
        if position >= len(row.types):  # Past the columns that are judged.
            break
        if position not in body.typed or body.has_text_at(position):
            return False
        if row.type_at(position) == "none":
            continue
        if _UNIT.fullmatch(row[position]):
            has_a_unit = True
        elif re.match(r"\W*\d", row[position]):  # A value, such as "<5".
            return False
    return has_a_unit


def _stacked(upper: Row, lower: Row) -> list[str]:
    """The lower row's names, after the upper's where they repeat."""
    counts = Counter(lower.cells)
    names, group = [], ""
    for position, name in enumerate(lower.cells):
        group = upper[position] or group  # A merged cell spans the blanks after it.
        if name and counts[name] > 1:
            names.append(f"{group} {name}".strip())
        else:
            names.append(lower.raw[position] or upper[position])
    return names

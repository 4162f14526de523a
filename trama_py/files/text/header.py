"""Which row of a sheet or a text file names the columns, and which stand above the table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

import pandas as pd

from ...errors import error
from ...language import say
from ..options import how_to_pass
from .layout import LOOKED_AT, Body, Row

_UNIT = re.compile(r"[(\[].*[)\]]|[^\W\d]{1,3}\d?|[^\d<>]*[/%°$²³]\D*\d?")
_PAIR = 2  # The cells of a key-and-value line.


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
    while _took_extra_row(header, rows):
        header.end += 1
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
    head = rows[: LOOKED_AT // 2]
    at = next((at for at, row in enumerate(head) if len(row.filled) > 1 and not _is_remark(row)), None)
    if at is None:
        return _past_titles_of_one_column(rows)
    # Lines of two cells are no header if a wider row of names follows them.
    wide = next((wide for wide in range(at, len(head)) if len(rows[wide].filled) > _PAIR), at)
    if wide == at or any(row.filled[-1] >= rows[wide].filled[-1] for row in rows[at:wide]):
        return at
    body, between = Body(rows[wide + 1 :]), Body(rows[at + 1 : wide])
    set_apart = _follows_gap(rows, wide) and not body.takes_for_data(rows[wide])
    if not (body.takes_for_names(rows[wide]) or set_apart):
        return at
    has_rows_of_data = len(between.rows) > 1 and all(map(between.takes_for_data, between.rows))
    if has_rows_of_data and between.takes_for_names(rows[at]):
        lines = {"first": rows[at].line, "end": rows[wide - 1].last_line, "second": rows[wide].line}
        message = say("Há mais de uma tabela: uma vai da linha {first} à {end}, e outra começa na {second}.", **lines)
        ways_out = how_to_pass("ultima_linha", lines["end"]), how_to_pass("cabecalho", lines["second"])
        raise error("ambiguous_file", " ".join([message, *ways_out]))
    return wide


def _is_remark(row: Row) -> bool:
    pair = len(row.filled) == _PAIR and row.first.endswith(":") and not row[row.filled[1]].endswith(":")
    return pair or row.first.startswith("# ") or (row.is_labelled_note and ":" in row.first)


def _follows_gap(rows: Sequence[Row], at: int) -> bool:
    """Whether a blank line stands above this row, in a file that has not one above every row."""
    gaps = [below.line - above.last_line for above, below in pairwise(rows)]
    return gaps[at - 1] > min(gaps)


def _above_data(rows: Sequence[Row], at: int, row_names: bool) -> int:
    """What passed for a title is a header that lacks names, if the row below it is data."""
    if not at or _follows_gap(rows, at):
        return at
    row, upper, body = rows[at], rows[at - 1], Body(rows[at + 1 :] or rows[at:])
    if len(upper) == len(row) and upper.filled == [len(row) - 1]:  # Only an index has no name.
        return at - 1
    names_all = len(upper.filled) == len(row) and not upper.is_cut_sentence and not upper.first.endswith(":")
    if at == 1 and names_all and not body.typed:  # As "# name,city" does, above text that could all be data.
        return 0
    if not body.takes_for_data(row):
        return at
    if row_names and len(upper) == len(row) - 1:
        return at - 1
    while at and len(rows[at - 1]) == len(row) and not _follows_gap(rows, at):
        at -= 1
    return at


def _with_row_names(rows: Sequence[Row], at: int, allowed: bool) -> list[str]:
    names, body = rows[at].raw, Body(rows[at + 1 :])
    one_short = body.usual_width == len(names) + 1 and any(row.filled[-1] >= len(names) for row in body.rows)
    distinct = len({row[0] for row in body.rows} - {""}) == len(body.rows)
    return ["", *names] if allowed and one_short and distinct else names


def _took_extra_row(header: Header, rows: Sequence[Row]) -> bool:
    """Whether the next row is part of the header, which then takes from it any better names."""
    if header.end + 1 >= len(rows):
        return False
    upper, row, body = Row(header.cells), rows[header.end], Body(rows[header.end + 1 :])
    if len(row) == 1 or not body.takes_for_names(row) or body.takes_for_data(row):
        return False
    repeats_first_name = bool(row[0]) and row[0] == upper[0]
    names_more = any(row[position] and not upper[position] for position in body.typed if position)
    under_cut_title = len(upper) == _PAIR and upper.is_cut_sentence and not row.is_cut_sentence  # "Vendas, 2024".
    if repeats_first_name or names_more or under_cut_title:
        header.cells = _stacked(upper, row)
        header.extra.append(rows[header.end - 1])
        return True
    if is_units := _are_units(row, body):
        header.extra.append(row)
    return is_units


def _are_units(row: Row, body: Body) -> bool:
    """Words alone, over columns that have no other words. Plain ones, such as "refused", may be answers."""
    judged = [position for position in row.filled if position < len(row.types)]
    if any(at not in body.typed or other.type_at(at) == "text" for other in body.rows for at in judged):
        return False
    cells = [row[position] for position in judged if row.type_at(position) != "none"]
    units = list(filter(_UNIT.fullmatch, cells))
    return bool(units) and not any(re.match(r"\W*\d", cell) for cell in cells if cell not in units)


def _stacked(upper: Row, lower: Row) -> list[str]:
    """The lower row's names, after the upper's where they repeat. A merged cell spans the blanks after it."""
    groups = pd.Series([upper[position] or None for position in range(len(lower))], dtype="string").ffill().fillna("")
    counts = Counter(lower.cells)
    return [
        f"{groups[position]} {name}".strip() if name and counts[name] > 1 else lower.raw[position] or upper[position]
        for position, name in enumerate(lower.cells)
    ]

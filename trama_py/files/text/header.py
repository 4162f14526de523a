"""Which row of a sheet or a text file names the columns, and which stand above the table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, takewhile

from ...errors import error, listed, shown
from .layout import LOOKED_AT, Body, Row, usual_width

WAY_OUT = "Informe em `cabecalho` a linha dos nomes das colunas (na linha de comando, --cabecalho)."
_UNIT = re.compile(r"[(\[].*[)\]]|\D{1,3}\d?|[^\d<>]*[/%°$²³]\D*\d?")
_PAIR = 2  # The cells of a key-and-value line.


@dataclass
class Header:
    cells: list[str]
    end: int  # The position of the first row below it.
    above: list[Row] = field(default_factory=list)  # Left out, if nobody said where the header is.
    extra: list[Row] = field(default_factory=list)  # Further rows of names or of units.
    doubt: str = ""


def find_header(rows: Sequence[Row], line: int, row_names: bool = False) -> Header:
    """Among the first rows that are not blank. With `row_names`, it may lack the first name, as R's write.table's."""
    if line:
        at = next((at for at, row in enumerate(rows) if row.line == line), None)
        if at is None:
            raise error("bad_param", f"`cabecalho` pede a linha {line}, que está em branco ou não existe. {WAY_OUT}")
        return Header(_with_row_names(rows, at, row_names), at + 1)
    if not rows:
        raise error("bad_file", "O arquivo não tem nenhuma célula preenchida. Salve a tabela de novo.")
    at = _above_data(rows, _past_preamble(rows), row_names)
    header = Header(_with_row_names(rows, at, row_names), at + 1, list(rows[:at]))
    while _took_extra_row(header, rows):
        header.end += 1
    if later := _past_prose(rows, at, header.end):
        return Header(rows[later].raw, later + 1, list(rows[:later]))
    if len(header.cells) == len(rows[at]) and not header.extra:
        body = Body(rows[at + 1 :])
        if body.typed and body.votes(rows[at]) == (len(body.typed), 0):
            header.doubt = f"A linha {rows[at].line} ({shown(str(rows[at]))}) virou o cabeçalho, mas parece de dados."
            header.doubt += f" Se o arquivo não tem cabeçalho, acrescente um. {WAY_OUT}"
    return header


def column_names(cells: Sequence[str], trim: bool = True) -> tuple[list[str], str]:
    """Blank and repeated names get their position, as in readr and readxl. With a notice, if any was repeated."""
    names = [cell.strip() if trim else cell for cell in cells]
    counts, repaired = Counter(names), names
    while len(set(repaired)) < len(names) or "" in repaired:
        repaired = [name if name and counts[name] == 1 else f"{name}...{n}" for n, name in enumerate(repaired, 1)]
        counts = Counter(repaired)
    changed = [new for old, new in zip(names, repaired, strict=True) if old and old != new]
    return repaired, f"O cabeçalho repete nomes, e essas colunas ficaram como {listed(changed)}." if changed else ""


def _past_preamble(rows: Sequence[Row]) -> int:
    """The first row that is no title, comment or key-and-value line."""
    head = rows[: LOOKED_AT // 2]
    at = next((at for at, row in enumerate(head) if len(row.filled) > 1 and not _is_remark(row)), None)
    if at is None:  # One column, whose title only a blank line can show.
        words = len(list(takewhile(lambda row: "text" in row.types, rows[:5])))
        gaps = (at for at in range(1, min(words, len(rows) - 1)) if _is_apart(rows, at - 1))
        return next((at for at in gaps if Body(rows[at + 1 :]).takes_for_names(rows[at])), 0)
    # Lines of two cells are no header if a wider row of names follows them.
    wide = next((wide for wide in range(at, len(head)) if len(rows[wide].filled) > _PAIR), at)
    if rows[wide].span <= max(row.span for row in rows[at:wide] or [rows[wide]]):
        return at
    body = Body(rows[wide + 1 :])
    set_apart = _is_apart(rows, wide - 1) and not body.takes_for_data(rows[wide])
    if not (body.takes_for_names(rows[wide]) or set_apart):
        return at
    between = Body(rows[at + 1 : wide])
    if len(between.rows) > 1 and between.takes_for_names(rows[at]) and all(map(between.takes_for_data, between.rows)):
        message = f"Há mais de uma tabela: uma parece começar na linha {rows[at].line}, e outra na {rows[wide].line}."
        raise error("ambiguous_file", f"{message} {WAY_OUT}")
    return wide


def _past_prose(rows: Sequence[Row], at: int, end: int) -> int:
    """Words scattered over cells are no header, if a fuller row of names follows them before any number does."""
    for later in range(at + 1, min(len(rows) - 1, at + 10)):
        if {"number", "time"} & set(rows[later].types):
            break
        fuller = all(len(row.filled) < len(rows[later].filled) for row in rows[at:later])
        if fuller and later > end and Body(rows[later + 1 :]).takes_for_names(rows[later]):
            return later
    return 0


def _is_remark(row: Row) -> bool:
    pair = len(row.filled) == _PAIR and row.first.endswith(":") and not row[row.filled[1]].endswith(":")
    return pair or row.first.startswith("# ") or (row.is_labelled_note and ":" in row.first)


def _is_apart(rows: Sequence[Row], at: int) -> bool:
    """Whether a blank line follows this row, in a file that has not one after every row."""
    return rows[at + 1].line - rows[at].line > min(b.line - a.line for a, b in pairwise(rows))


def _above_data(rows: Sequence[Row], at: int, row_names: bool) -> int:
    """What passed for a title is a header that lacks names, if the row below it is data."""
    if not at or _is_apart(rows, at - 1):
        return at
    row, upper = rows[at], rows[at - 1]
    if len(upper) == len(row) and upper.filled == [len(row) - 1]:  # Only an index has no name.
        return at - 1
    body = Body(rows[at + 1 :] or [row])
    if at == 1 and not body.typed and _names_every_column(upper, row):  # In a table of text, any row could be data.
        return 0
    if not body.takes_for_data(row):
        return at
    if row_names and len(upper) == len(row) - 1:
        return at - 1
    while at and len(rows[at - 1]) == len(row) and not _is_apart(rows, at - 1):
        at -= 1
    return at


def _names_every_column(upper: Row, row: Row) -> bool:
    """As "# name,city" does. A sentence that was cut at its commas does not, nor does a key and its value."""
    cut = any(cell.startswith(" ") for cell in upper.raw[1:])
    return len(upper.filled) == len(row) > 1 and not cut and not upper.first.endswith(":")


def _with_row_names(rows: Sequence[Row], at: int, allowed: bool) -> list[str]:
    below = Body(rows[at + 1 :]).rows
    one_short = usual_width(below) == len(rows[at]) + 1 and any(row.span > len(rows[at]) for row in below)
    distinct = len({row[0] for row in below} - {""}) == len(below)
    return [""] * (allowed and one_short and distinct) + rows[at].raw


def _took_extra_row(header: Header, rows: Sequence[Row]) -> bool:
    """Whether the next row is part of the header, which then takes from it any better names."""
    if header.end + 1 >= len(rows):
        return False
    upper, row, body = Row(0, header.cells), rows[header.end], Body(rows[header.end + 1 :])
    if len(row) == 1 or not body.takes_for_names(row):
        return False
    stub = bool(row[0]) and row[0] == upper[0]
    names_more = any(row[position] and not upper[position] for position in body.typed if position)
    # A title that was cut at its comma, as in "Vendas, 2024".
    cut = len(upper) == _PAIR == len(set(row.cells) - {""}) and upper.raw[1][:1] == " " != row.raw[1][:1]
    # Text down a column of numbers is a row of data, unless it stands there alone.
    others = {other.type_at(position) for other in body.rows for position in body.typed if row[position]}
    if stub or names_more or (cut and "text" not in others):
        header.cells = _stacked(upper, row)
        header.extra.append(rows[header.end - 1])
    elif "text" not in others and _are_units(row, body):
        header.extra.append(row)
    else:
        return False
    return True


def _are_units(row: Row, body: Body) -> bool:
    cells = [row[position] for position in row.filled if row.type_at(position) != "none"]
    if any(position not in body.typed for position in row.filled if position < len(row.types)):
        return False
    words = len(set(cells)) > 1 and not any(re.search(r"^\W*\d", cell) for cell in cells)
    # Plain words alone, such as "refused" and "unknown", may be answers.
    return (any if words else all)(map(_UNIT.fullmatch, cells))


def _or_last(last: str, cell: str) -> str:
    return cell or last


def _stacked(upper: Row, lower: Row) -> list[str]:
    """The lower row's names, after the upper's where they repeat. A merged cell spans the blanks after it."""
    groups = list(accumulate([upper[position] for position in range(len(lower))], _or_last))
    counts = Counter(lower.cells)
    return [
        f"{groups[position]} {name}".strip() if name and counts[name] > 1 else lower.raw[position] or upper[position]
        for position, name in enumerate(lower.cells)
    ]

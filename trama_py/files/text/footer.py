"""Which rows below a header are no data: blank ones, the header again, a true total, and notes."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table.arrow import bytes_of
from .layout import LOOKED_AT, ROWS_JUDGED, Body, Cells, Row
from .matching import matching
from .numbers import MARKER, Numbers

_TOTAL = re.compile(r"(grand )?(total|totais|soma|sum)\b.*", re.IGNORECASE)
_SUMMARY = re.compile(r"(?i)\b(total|totais|soma|sum|m[ée]dia|mean|average|mediana?|m[íi]nim(o|um)|m[áa]xim(o|um))\b")
_HEADINGS = ("fonte", "fontes", "notas", "legenda", "notes")
_SENTENCE = 3  # Words.
_ROUNDING = 1e-3  # The share by which a total may differ from the sum of its rounded parts.


def filled_rows(cells: Cells) -> np.ndarray:
    blank = np.setdiff1d(_rows_equal_to(cells, [""] * len(cells.columns)), list(cells.ragged)).astype(int)
    rows = np.arange(len(cells.columns[0]))
    return np.delete(rows, blank) if len(blank) else rows


def data_rows(header: Row, body: Body, cells: Cells, rows: np.ndarray, to_end: bool) -> tuple[np.ndarray, list[Row]]:
    """The positions of the data among `rows`, and the rows that are left out. If `to_end`, the last row is data."""
    again = _header_again(header, body, cells)
    left_out = list(map(cells.row_at, again))
    if left_out:
        rows = np.setdiff1d(rows, again, assume_unique=True)
    if not to_end and (notes := _notes(body, cells, rows)):
        rows = rows[: -len(notes)]
        left_out += notes
    if len(rows) < 3:
        return rows, left_out
    for at in [0] if to_end else [-1, 0]:
        row = cells.row_at(rows[at])
        is_called_total = _TOTAL.fullmatch(row.first) and len(_words(row)) == 1
        if is_called_total and _is_sum(row, cells, np.delete(rows, at)):
            return np.delete(rows, at), [*left_out, row]
    return rows, left_out


def doubtful_end(body: Body, cells: Cells, rows: np.ndarray) -> list[Row]:
    """The last of the data, if they look like totals or notes. They fit the table, so they stay."""

    def is_summary(row: Row) -> bool:
        if len(_words(row)) == 1 and _SUMMARY.search(row.first):
            return equal(cells.columns[row.filled[0]], row.first).true_count <= 2  # Otherwise it is a class.
        lacks_its_name = not row[0] and all(other[0] for other in body.rows)
        return lacks_its_name and not _words(row) and _is_sum(row, cells, rows[:-1])

    if len(rows) < 3:
        return []
    body = Body(row for row in body.rows if row.line < cells.lines[rows[-1]])  # The last row is no judge of itself.
    loose = _after_full_rows(body, cells, rows)
    for at, row in enumerate(loose):
        if _has_label(row, body) and not any(_is_data(other, body) for other in loose[at:]):
            return loose[at:]
    return _last_rows_that(is_summary, cells, rows[1:][-ROWS_JUDGED:])


def equal(column: pa.Array, text: str) -> pa.Array:
    data = bytes_of(column)[0]
    may_have_blanks = data.min(initial=255) <= ord(" ") or data.max(initial=0) > 127
    return pc.equal(pc.utf8_trim_whitespace(column) if may_have_blanks else column, text)


def _rows_equal_to(cells: Cells, row: Sequence[str]) -> np.ndarray:
    # The shortest column is the quickest to search.
    (column, text), *others = sorted(zip(cells.columns, row, strict=True), key=lambda pair: pair[0].nbytes)
    found = np.flatnonzero(equal(column, text).to_numpy(zero_copy_only=False))
    for column, text in others:
        if len(found):
            found = found[equal(column.take(found), text).to_numpy(zero_copy_only=False)]
    return found


def _header_again(header: Row, body: Body, cells: Cells) -> np.ndarray:
    """The positions of the rows that repeat the header."""
    none = np.arange(0)
    if not header.filled:
        return none
    found = _rows_equal_to(cells, header.cells)
    if not len(found) or body.takes_for_names(header):
        return found
    # In a table of text, such a row could be data if its cells are letters, or stand in other rows too.
    if len(header.filled) == 1 or "number" in header.types:
        return none
    for position in header.filled:
        name = header[position]
        if len(name) == 1 or equal(cells.columns[position], name).true_count > len(found):
            return none
    return found


def _after_full_rows(body: Body, cells: Cells, rows: np.ndarray) -> list[Row]:
    """The last rows, as far up as one that is plainly a full row of data."""

    def is_loose(row: Row) -> bool:
        if row.ragged or not _is_data(row, body):
            return True
        alike, unlike = body.votes(row)
        if unlike >= max(alike, 1):
            return True
        return len(row.filled) < 3 and all(len(row.filled) < len(other.filled) for other in body.rows)

    return _last_rows_that(is_loose, cells, rows[-LOOKED_AT:])


def _last_rows_that(fit: Callable[[Row], bool], cells: Cells, rows: np.ndarray) -> list[Row]:
    from_the_end = map(cells.row_at, rows[::-1])
    return list(takewhile(fit, from_the_end))[::-1]


def _notes(body: Body, cells: Cells, rows: np.ndarray) -> list[Row]:
    """The last rows, from one that is surely a note. Below a label, a legend may well explain the sign 0."""
    loose = _after_full_rows(body, cells, rows)
    for at, row in enumerate(loose):
        position = len(rows) - len(loose) + at
        if position == 0 and not row.ragged:  # A table has at least one row.
            continue
        usual_step = np.diff(rows[:ROWS_JUDGED], prepend=-1).min()  # Some files have a blank line after every row.
        after_gap = rows[position] - rows[position - 1] > usual_step
        set_apart = after_gap or bool(_TOTAL.fullmatch(cells.row_at(rows[position - 1]).first))
        below = loose[at : at + 2] if _has_label(row, body) else loose[at:]
        if _begins_notes(row, body, set_apart) and not any(_is_data(other, body) for other in below):
            return loose[at:]
    return []


def _begins_notes(row: Row, body: Body, set_apart: bool) -> bool:
    """Whether the row is surely no short row of data, nor one that was cut."""
    off_shape = row.ragged or set_apart
    _, words_among_values = body.votes(row)
    misplaced = words_among_values > 0 and (set_apart or _is_leftmost(row, body))
    if _has_label(row, body):
        return off_shape or misplaced or not _are_sentences(body)
    only_signs = not re.search(r"[\w\"'-]", str(row))  # Such as the "&" that ends TabNet's files.
    if row.ragged and only_signs:
        return True
    if off_shape and str(row).lower() in _HEADINGS:
        return True
    if len(row.filled) != 1:
        return False
    words = len(row.first.split())
    if misplaced:
        return words >= _SENTENCE
    return set_apart and words > _SENTENCE


def _are_sentences(body: Body) -> bool:
    sentences = [row for row in body.rows if len(row.first.split()) >= _SENTENCE]
    return len(sentences) > len(body.rows) / 2


def _has_label(row: Row, body: Body) -> bool:
    """In any column but the first, or under full rows that begin so too, "Obs: ..." is a cell."""
    if not row.is_labelled_note:
        return False
    if row.ragged:
        return True
    alike = [other for other in body.rows if other.is_labelled_note and len(other.filled) > 1]
    return _is_leftmost(row, body) and len(alike) <= len(body.rows) / 2


def _is_leftmost(row: Row, body: Body) -> bool:
    return all(row.filled[0] <= other.filled[0] for other in body.rows)


def _is_data(row: Row, body: Body) -> bool:
    if row.is_labelled_note and (row.ragged or row.is_cut_sentence):
        return False
    alike, unlike = body.votes(row)
    if alike:
        return True
    if row.ragged:
        return False
    if len(row.filled) == 1:  # Only in a table of one column of text.
        return len(row) == 1 and not body.typed
    if unlike or row.first.endswith(":"):
        return False
    return any(len(row.filled) > len(other.filled) / 2 for other in body.rows)


def _words(row: Row) -> set[str]:
    return {row[position] for position in row.filled if row.type_at(position) not in ("number", "none")}


def _is_sum(row: Row, cells: Cells, others: np.ndarray) -> bool:
    """Whether each of its numbers is the sum of the `others`, under either decimal mark. Zeros prove nothing."""
    if row.ragged:
        return False
    proven = False
    for position in row.filled:
        if row.type_at(position) != "number":
            continue
        column = pc.utf8_trim_whitespace(cells.columns[position].take(others))
        column = column.filter(pc.invert(matching(column, f"|{MARKER}")))
        numbers = Numbers.of(pa.concat_arrays([pa.array([row[position]], column.type), column]))
        readings = [np.asarray(numbers.read(mark), float) for mark in numbers.marks]
        if not any(math.isclose(values[0], values[1:].sum(), rel_tol=_ROUNDING) for values in readings):
            return False
        proven = proven or bool(readings[0].any())
    return proven

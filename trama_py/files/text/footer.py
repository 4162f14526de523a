"""Which rows below a header are no data: blank ones, the header again, a true total, and notes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import shown
from .layout import LOOKED_AT, Body, Row
from .matching import holds
from .numbers import MARKER, Numbers

_TOTAL = re.compile(r"(grand )?(total|totais|soma|sum)\b.*", re.IGNORECASE)
_SENTENCE = 4  # Words.


@dataclass
class Selection:
    rows: np.ndarray
    columns: list[int]  # All but the blank ones that have no name.
    left_out: list[Row]
    doubts: list[str]


def select(header: Sequence[str], cells: list[pa.Array], first_line: int, ragged: Mapping[int, Row]) -> Selection:
    """The data among `cells`. `ragged` has, by position, the rows that did not have the header's width."""

    def rows_at(positions: np.ndarray) -> list[Row]:
        indices = pa.array(positions)
        taken = zip(*(column.take(indices).to_pylist() for column in cells), strict=True)
        return [ragged.get(at) or Row(first_line + at, row) for at, row in zip(positions.tolist(), taken, strict=True)]

    blank = np.setdiff1d(_rows_equal_to(cells, [""] * len(cells)), list(ragged)).astype(int)
    kept = np.delete(np.arange(len(cells[0])), blank) if len(blank) else np.arange(len(cells[0]))
    body, left_out, doubts = Body(rows_at(kept[:20])), [], []
    if len(again := _header_again(Row(0, header), cells, body)):
        kept, left_out = np.setdiff1d(kept, again, assume_unique=True), rows_at(again)
        body = Body(rows_at(kept[:20]))
    tail = rows_at(kept[-1:])
    if tail and not _is_full(tail[0], body):
        tail = rows_at(kept[-LOOKED_AT:])
    above, end = len(kept) - len(tail), _end_of_data(tail, body)
    data, total = kept[: above + end], None
    for at in (-1, 0) if len(data) > 1 else ():
        (row,) = rows_at(data[[at]])
        verdict = _total(row, cells, np.delete(data, at)) if not row.ragged and _may_be_total(row, body) else None
        if verdict:
            total, left_out = data[at], [*left_out, row]
            break
        if verdict is not None or (at and _follows_subtotals(row, cells, data[:-1])):
            doubts.append(f"A linha {row.line} ({shown(str(row))}) ficou entre os dados. Se é um total, apague-a.")
    if end < len(tail) and (len(data) or tail[0].ragged):
        apart = np.diff(kept, prepend=-1)[above:] > np.diff(kept[:20], prepend=-1).min()
        apart |= total is not None and total == data[-1]
        start = next((at for at in range(end, len(tail)) if _begins_notes(tail[at], body, apart[at])), len(tail))
        last = tail[-1]
        if start == len(tail) - 1 and str(last).isalpha() and not (last.ragged or apart[-1]):
            start += 1  # "Fonte" heads no note here, and may be a name.
        kept, left_out = kept[: above + start], left_out + tail[start:]
    kept = kept if total is None else kept[kept != total]
    named = [n for n, name in enumerate(header) if name.strip() or _equal(cells[n].take(kept), "").false_count]
    return Selection(kept, named, sorted(left_out, key=lambda row: row.line), doubts)


def _equal(column: pa.Array, text: str) -> pa.Array:
    return pc.equal(pc.utf8_trim_whitespace(column) if holds(column, " \t\r\n\xa0") else column, text)


def _rows_equal_to(cells: list[pa.Array], row: Sequence[str]) -> np.ndarray:
    first, *others = sorted(range(len(cells)), key=lambda n: cells[n].nbytes)  # The shortest is the quickest to search.
    found = np.flatnonzero(_equal(cells[first], row[first]).to_numpy(zero_copy_only=False))
    for n in others:
        if len(found):
            found = found[_equal(cells[n].take(found), row[n]).to_numpy(zero_copy_only=False)]
    return found


def _header_again(header: Row, cells: list[pa.Array], body: Body) -> np.ndarray:
    """In a table of text, such a row could be data if its cells are letters, or stand in other rows too."""
    found = _rows_equal_to(cells, header.cells)
    if not len(found) or Body(row for row in body.rows if row.cells != header.cells).takes_for_names(header):
        return found
    alone = all(len(header[n]) > 1 and _equal(cells[n], header[n]).true_count == len(found) for n in header.filled)
    return found if alone and len(header.filled) > 1 and "number" not in header.types else found[:0]


def _end_of_data(tail: list[Row], body: Body) -> int:
    """Below a labelled note, only a full row is data: a legend may well explain the sign 0."""
    end = len(tail)
    for at in reversed(range(len(tail))):
        if _is_full(tail[at], body):
            break
        if _has_label(tail[at], body) and not any(_is_data(row, body) for row in tail[at : at + 2]):
            end = at
    while end and not _is_data(tail[end - 1], body):
        end -= 1
    return end


def _has_label(row: Row, body: Body) -> bool:
    """In any column but the first, or under full rows that begin so too, "Obs: ..." is a cell."""
    usual = sum(other.is_labelled_note and len(other.filled) > 1 for other in body.rows) > len(body.rows) / 2
    return row.is_labelled_note and (row.ragged or (_is_leftmost(row, body) and not usual))


def _is_leftmost(row: Row, body: Body) -> bool:
    return all(row.filled[0] <= other.filled[0] for other in body.rows)


def _is_full(row: Row, body: Body) -> bool:
    alike, unlike = body.votes(row)
    filled = len(row.filled) >= min(3, *(len(other.filled) for other in body.rows))
    return filled and not row.ragged and (alike > unlike or not unlike) and _is_data(row, body)


def _is_data(row: Row, body: Body) -> bool:
    alike, unlike = body.votes(row)
    if row.is_labelled_note and (row.ragged or any(cell.startswith(" ") for cell in row.raw[1:])):
        return False  # A sentence that was cut at its commas.
    if row.ragged or len(row.filled) == 1:
        return alike > 0 or (len(row) == 1 and not body.typed and not row.ragged)
    sparse = 2 * len(row.filled) <= min(len(other.filled) for other in body.rows)
    return alike > 0 or not (unlike or sparse or row.first.endswith(":"))


def _begins_notes(row: Row, body: Body, apart: bool) -> bool:
    """Whether a row without data is surely no short row, nor one that was cut. `apart` is after a gap or a total."""
    if _has_label(row, body) or (row.ragged and not re.search(r"[\w\"'-]", str(row))):
        return True
    words, misplaced = len(row.first.split()), body.votes(row)[1] > 0 and (apart or _is_leftmost(row, body))
    return len(row.filled) == 1 and (apart and words >= _SENTENCE or misplaced and words > 2 - apart)


def _may_be_total(row: Row, body: Body) -> bool:
    """It says so, or lacks the name that other rows have, and holds only numbers."""
    texts = [row[position] for position in row.filled if row.type_at(position) in ("text", "time", "logical")]
    if not texts:
        return not row[0] and all(other[0] or other.line == row.line for other in body.rows) and len(body.rows) > 2
    return bool(_TOTAL.fullmatch(row.first)) and all(map(_TOTAL.fullmatch, texts))


def _follows_subtotals(row: Row, cells: list[pa.Array], others: np.ndarray) -> bool:
    """Whether it is the sum of the last group of rows, or of all rows but the subtotals."""
    if row.ragged or not _TOTAL.fullmatch(row.first):
        return False
    names = cells[row.filled[0]].take(others)
    alike = pc.match_substring_regex(names, rf"^\s*(sub-?)?{_TOTAL.pattern}", ignore_case=True)
    subtotals = np.flatnonzero(alike.to_numpy(zero_copy_only=False))
    summed = (np.delete(others, subtotals), others[subtotals[-1] + 1 :]) if len(subtotals) else ()
    return any(_total(row, cells, part) is not None for part in summed if len(part) > 1)


def _total(row: Row, cells: list[pa.Array], others: np.ndarray) -> bool | None:
    """True if each of its numbers is the sum of the `others`, False if that is in doubt, and None if none is."""
    sums = []
    for position in (position for position in row.filled if row.type_at(position) == "number"):
        column = pc.utf8_trim_whitespace(cells[position].take(others))
        column = column.filter(pc.invert(pc.match_substring_regex(column, f"^(|{MARKER})$")))
        numbers = Numbers.of(pa.concat_arrays([pa.array([row[position]], column.type), column]))
        readings = [np.asarray(numbers.read(mark), float) for mark in numbers.marks]
        if not readings or any(values.any() for values in readings):  # Zeros prove nothing.
            sums.append(any(_is_sum(values[0], values[1:]) for values in readings))
    return (all(sums) and len(others) > 1 and bool(_TOTAL.fullmatch(row.first))) if any(sums) else None


def _is_sum(total: float, parts: np.ndarray) -> bool:
    """Parts with decimals may each have been rounded."""
    places = next((places for places in range(10) if np.array_equal(parts, parts.round(places))), 10)
    rounding = min(len(parts) / 2 / 10**places, abs(total) / 1000) if places else 0
    return bool(abs(parts.sum() - total) <= rounding + abs(total) * 1e-14)

"""Numbers written as text: with either decimal mark, and as a spreadsheet formats them."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...table.arrow import bytes_of
from .matching import FIRST, all_match, holds, with_suffix

Values = np.ndarray | pd.api.extensions.ExtensionArray

_OTHER = {".": ",", ",": "."}
_WHOLE = "(0|[1-9][0-9]*)"  # A leading zero makes a code, not a number.
_SPACES, _MINUSES, _CURRENCIES = " \xa0\u202f\u2009", "-−–‐", ("R$", "US$", "$", "€", "£", "¥")
_GAP, _MINUS, _CURRENCY = f"[{_SPACES}]*", f"[{_MINUSES}]", f"(?:{'|'.join(map(re.escape, _CURRENCIES))})"
_DIGITS = f"(?:[1-9][0-9]{{0,2}}(?:[{_SPACES}'’][0-9]{{3}})+(?:[.,][0-9]+)?|[.,]?[0-9][0-9.,]*)"
_AMOUNT = f"(?:(?:{_CURRENCY}{_GAP})?{_DIGITS}|{_DIGITS}{_GAP}(?:%|{_CURRENCY}))"
_ACCOUNTED_ZERO = f"{_CURRENCY}{_GAP}-"
NUMBER_LIKE = (
    rf"(?:[{_MINUSES}+]{_GAP})?{_AMOUNT}|[{_MINUSES}+]?(?:{_DIGITS}[eE][{_MINUSES}+]?[0-9]+|[Ii]nf)|\({_AMOUNT}\)"
    rf"|{_CURRENCY}{_GAP}(?:{_MINUS}{_GAP}{_DIGITS}|\({_DIGITS}\))|{_ACCOUNTED_ZERO}"
    rf"|(?:{_CURRENCY}{_GAP})?[0-9.,]*[.,][0-9]+-"
)
# What people and programs write in place of a number.
MARKER = r"[-−–—.…?*_/]+|(?i:x|n[./]?[adi]\.?|s/[id]|null|none|nan|#[a-zú/0]+[!?]?)"


def _pattern(mark: str) -> str:
    plain = rf"({_WHOLE}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}([{_OTHER[mark]}][0-9]{{3}})+([{mark}][0-9]*)?"
    return rf"[-+]?({plain}|{grouped}|[Ii]nf|NaN|nan)"


PLAIN = f"{_pattern('.')}|{_pattern(',')}"


@dataclass
class Numbers:
    """How a column can be read as numbers."""

    cells: pa.Array  # Without their formatting.
    marks: str = ""  # The decimal marks under which every cell is a number.
    shown: str = ""  # The marks that stand in it.
    percent: pa.Array | None = None
    values: Values | None = None  # If they are already read, with the `shown` mark as the decimal one.

    @classmethod
    def of(cls, cells: pa.Array, mixed_percents: bool = False) -> Self:
        plain = cls._without_formats(cells)
        if plain.marks or plain.shown:
            return plain
        if not all_match(cells, f"{NUMBER_LIKE}|NaN|nan") or _mixes_currencies(cells):
            return plain
        if all_match(cells, r"\([0-9]+\)"):  # (1) and (2) are names, not negative amounts.
            return plain
        if not holds(cells, "%"):
            return cls._without_formats(_unformatted(cells))
        if not mixed_percents and not all_match(cells, ".*%|[0.,]+|NaN|nan"):  # As 51% beside 62.
            return plain
        return replace(cls._without_formats(_unformatted(cells)), percent=pc.match_substring(cells, "%"))

    @classmethod
    def _without_formats(cls, cells: pa.Array) -> Self:
        if not all_match(cells[:FIRST], PLAIN):
            return cls(cells)
        shown = "".join(mark for mark in ".," if holds(cells, mark))
        has_thousands = len(shown) == 2  # Which Arrow does not read.
        values = None if has_thousands else _without_a_pattern(cells, shown or ".")
        if not shown:  # Whole numbers read alike under both marks.
            fits = values is not None or all_match(cells, PLAIN)
            return cls(cells, ".,", values=values) if fits else cls(cells)
        proven = shown if values is not None else ""
        marks = "".join(mark for mark in ".," if mark == proven or all_match(cells, _pattern(mark)))
        if not marks and not all_match(cells, PLAIN):
            return cls(cells)
        return cls(cells, marks, shown, values=values)

    def read(self, mark: str) -> Values:
        if mark not in self.marks:
            raise ValueError
        if self.values is not None and self.percent is None and self.shown in ("", mark):
            return self.values
        cells = pc.replace_substring(pc.replace_substring(self.cells, _OTHER[mark], ""), ",", ".")
        if self.percent is not None:  # Dividing would round twice.
            cells = pc.if_else(self.percent, with_suffix(cells, "e-2"), cells)
        return as_numbers(pc.utf8_ltrim(cells, "+"))


def as_numbers(cells: pa.Array) -> Values:
    """Of plain digits with a decimal point: whole numbers exactly, at any size; others as the nearest double."""
    if not holds(cells, ".eEnN") and not (holds(cells, "-") and pc.equal(cells, "-0").true_count):  # -0 is a double.
        with suppress(pa.ArrowInvalid):
            whole = cells.cast(pa.int64())
            if whole.null_count:
                return whole.to_pandas(types_mapper=lambda _: pd.Int64Dtype()).array
            return whole.to_numpy(zero_copy_only=False, writable=True)
        if all_match(cells, "-?[0-9]{1,301}"):
            return np.array([None if cell is None else int(cell) for cell in cells.to_pylist()], dtype=object)
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _mixes_currencies(cells: pa.Array) -> bool:
    signs = [sign for sign in _CURRENCIES if sign != "$" and pc.match_substring(cells, sign).true_count]
    return len(signs) > 1 or (holds(cells, "$") and holds(cells, "€£¥"))


def _has_a_spare_start(data: np.ndarray, bounds: np.ndarray, mark: str) -> bool:
    """Whether any cell begins as "+5", "007" or "-07" do. `bounds` are where the cells begin and end in `data`."""

    def byte_at(place: int) -> np.ndarray:
        """Of each cell. One that is too short shows a neighbour's."""
        return data[min(place, len(data) - 1) :].take(bounds[:-1], mode="clip")

    def has_spare_zero(place: int, is_zero: np.ndarray, following: np.ndarray) -> bool:
        rows = np.flatnonzero(is_zero & (following != ord(mark)))
        lengths = bounds[rows + 1] - bounds[rows]
        return bool((lengths > place + 1).any())

    first, second, third = byte_at(0), byte_at(1), byte_at(2)
    if (first == ord("+")).any() or has_spare_zero(0, first == ord("0"), second):
        return True
    return has_spare_zero(1, (first == ord("-")) & (second == ord("0")), third)


def _without_a_pattern(cells: pa.Array, mark: str) -> Values | None:
    """Most columns need none: what Arrow takes for a finite number is one, unless it begins with a spare 0 or +."""
    if not all_match(cells[:FIRST], _pattern(mark)) or cells.null_count == len(cells):
        return None
    data, bounds = bytes_of(cells)
    if _has_a_spare_start(data, bounds, mark):
        return None
    if mark == ",":
        pointed, valid = pa.py_buffer(data.tobytes().replace(b",", b".")), cells.is_valid().buffers()[1]
        cells = pa.LargeStringArray.from_buffers(len(cells), pa.py_buffer(bounds), pointed, valid)
    with suppress(pa.ArrowInvalid):
        values = as_numbers(cells)
        if values.dtype.kind != "f" or np.count_nonzero(np.isfinite(values)) + cells.null_count == len(cells):
            return values
    return None


def _unformatted(cells: pa.Array) -> pa.Array:
    negative = pc.match_substring_regex(cells, f"^[^0-9]*[{_MINUSES}(].*[0-9]|[0-9]-$")
    bare = pc.utf8_trim(cells, f"{_SPACES}{_MINUSES}+()%{''.join(_CURRENCIES)}")
    for old, new in (*((space, "") for space in f"{_SPACES}'’"), ("−", "-")):
        bare = pc.replace_substring(bare, old, new) if holds(bare, old) else bare
    bare = pc.utf8_lpad(bare, 1, "0")
    return pc.if_else(negative, pc.utf8_replace_slice(bare, 0, 0, "-"), bare)

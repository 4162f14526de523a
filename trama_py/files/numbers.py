"""Numbers written as text, with either decimal mark."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import error, shown, warn
from ..table.arrow import joined
from .options import Options, how_to_pass

_OTHER = {".": ",", ",": "."}
_WHOLE = "(0|[1-9][0-9]*)"  # A leading zero makes a code, not a number.


def _pattern(mark: str) -> str:
    plain = rf"({_WHOLE}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}([{_OTHER[mark]}][0-9]{{3}})+([{mark}][0-9]*)?"
    return rf"[-+]?({plain}|{grouped}|[Ii]nf|NaN|nan)"


def all_match(cells: pa.Array, pattern: str) -> bool:
    """Whether every cell that is not missing matches. The first rows settle most columns."""
    return not any(pc.match_substring_regex(part, f"^({pattern})$").false_count for part in (cells[:64], cells[64:]))


class Reading(NamedTuple):
    """How a column can be read as numbers."""

    marks: str  # The decimal marks under which every cell is a number.
    shown: str  # The marks that stand in it.

    @classmethod
    def of(cls, cells: pa.Array) -> "Reading":
        held = joined(cells)
        shown = "".join(mark for mark in ".," if mark.encode() in held)
        if not shown:
            return cls(".," if all_match(cells, _pattern(".")) else "", "")
        fitting = "".join(mark for mark in ".," if all_match(cells, _pattern(mark)))
        mixed = not fitting and all_match(cells, f"{_pattern('.')}|{_pattern(',')}")
        return cls(fitting, shown if fitting or mixed else "")

    @property
    def proven(self) -> str:
        """The decimal mark that this column uses beyond doubt, if any."""
        return self.marks if len(self.marks) == 1 and self.marks in self.shown else ""


def decimal_marks(readings: Mapping[str, Reading], cells: Mapping[str, pa.Array], options: Options) -> dict[str, str]:
    """The decimal mark of each column that holds numbers."""
    if options.decimal:
        return {name: options.decimal for name, reading in readings.items() if options.decimal in reading.marks}
    proven = {reading.proven for reading in readings.values()} - {""}
    if not proven and options.separator == ";":
        proven = {reading.marks for reading in readings.values() if len(reading.marks) == 1}  # As in 1.234.567.
    marks = {}
    for name, reading in readings.items():
        # Alone, 1.234 is what readr takes it for, unless the separator speaks of decimal commas.
        usual = {"."} if options.separator != ";" and reading.shown != "," else set(".,")
        fitting = {reading.proven} if reading.proven else set(reading.marks) & (proven or usual)
        if reading.shown and (len(fitting) > 1 or not reading.marks):
            marked = cells[name].filter(pc.match_substring_regex(cells[name], "[.,]"))
            raise error(
                "ambiguous_file",
                f"Na coluna {shown(name)}, não dá para saber qual é a marca decimal de números como "
                f"{shown(marked[0].as_py())}. {how_to_pass('decimal', ',', '.')}",
            )
        if fitting:
            marks[name] = max(fitting)
    return marks


def warn_if_nearly_numbers(name: str, cells: pa.Array) -> None:
    """A column stays text, as in readr, if one cell is "n/a" or all say "R$". That changes the split, so say it."""
    number = f"^({_pattern('.')}|{_pattern(',')})$"
    sample = cells[:1000].drop_null()
    bare = pc.replace_substring_regex(sample, r"^(R?\$|€|[(−])|[-)%]$|[ \x{a0}\x{202f}]", "")
    if len(sample) < 10 or pc.match_substring_regex(bare, number).true_count < 0.9 * len(sample):
        return
    others = cells.filter(pc.invert(pc.match_substring_regex(cells, f"{number}|^[0-9]+$")))  # 007 is meant as text.
    if len(others):
        warn(
            f"A coluna {shown(name)} parece numérica, mas ficou como texto por causa de {len(others)} célula(s), como "
            f"{shown(others[0].as_py())}. Se são números, deixe nelas só o número, ou nada para um valor ausente."
        )


def parse_numbers(cells: pa.Array, mark: str) -> object:
    """Whole numbers exactly, at any size; others as the nearest double."""
    held = joined(cells)
    for old, new in ((_OTHER[mark], ""), (",", "."), ("+", "")):
        if old.encode() in held:
            cells = pc.replace_substring(cells, old, new)
    if not all_match(cells, "0|-?[1-9][0-9]{0,300}"):
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    try:
        whole = cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return np.array([cell and int(cell) for cell in cells.to_pylist()], dtype=object)
    if whole.null_count:
        return whole.to_pandas(types_mapper=lambda _: pd.Int64Dtype()).array
    return whole.to_numpy(zero_copy_only=False, writable=True)

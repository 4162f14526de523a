"""What a column alone does not settle about its numbers: the decimal mark, and cells that are not quite numbers."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import error, listed, shown
from ..options import how_to_pass
from .matching import matching
from .numbers import MARKER, NUMBER_LIKE, PLAIN, Numbers

_BARE = "[0-9.,]+"
_WORDED = re.compile(r"[^\W\d]+[\d ]|[^\W\d]{5}").match
_SAMPLE = 1000


def decimal_marks(columns: Mapping[str, Numbers], given: str, commas_likely: bool) -> dict[str, str]:
    """The decimal mark of each column that holds numbers. Where a column does not show it, the file does."""
    if given:
        return {name: given for name, column in columns.items() if given in column.marks}
    proven = {column.proven for column in columns.values()} - {""}
    if not proven and any(_shows_a_comma(column.cells) for column in columns.values() if not column.marks):
        proven = {","}
    if not proven and commas_likely:
        proven = {column.marks for column in columns.values() if len(column.marks) == 1}  # As in 1.234.567.
    marks = {}
    for name, column in columns.items():
        # Alone, 1.234 is what readr takes it for, unless the file speaks of decimal commas.
        usual = {"."} if not commas_likely and column.shown != "," else set(".,")
        fitting = {column.proven} if column.proven else set(column.marks) & (proven or usual)
        if column.shown and (len(fitting) > 1 or not column.marks):
            marked = column.cells.filter(pc.match_substring_regex(column.cells, "[.,]"))
            raise error(
                "ambiguous_file",
                f"Na coluna {shown(name)}, não dá para saber qual é a marca decimal de números como "
                f"{shown(marked[0].as_py())}. {how_to_pass('decimal', ',', '.')}",
            )
        if fitting:
            marks[name] = max(fitting)
    return marks


def _shows_a_comma(cells: pa.Array) -> bool:
    """A column that stays text, for a unit or a sign in place of a number, may still show a decimal comma."""
    filled = [cell for cell in cells[:64].to_pylist() if cell and not re.fullmatch(MARKER, cell)]
    numbers = [re.fullmatch(r"[^\w,]{0,3}[\d.]+(,\d\d?)? ?[^\d,]{0,4}", cell) for cell in filled]
    return all(numbers) and any(number and number[1] for number in numbers)


def nearly_numbers(name: str, cells: pa.Array) -> str:
    """A column stays text, as in readr, if one cell is "-" or "n/a". That changes the split, so it gets a notice."""
    sample = [cell.strip() for cell in (cells.drop_null() if cells.null_count else cells)[:_SAMPLE].to_pylist()]
    if len(worded := list(filter(_WORDED, sample))) > len(sample) / 10 and len(set(worded)) > 5:
        return ""  # Most columns of text end here.
    numbers = {cell for cell in set(sample) if _is_number(cell)}
    words = {cell for cell in set(sample) - numbers if not re.fullmatch(MARKER, cell)}
    mostly = len(sample) >= 10 and sum(cell in numbers for cell in sample) >= 0.9 * len(sample)
    if words and not (mostly or (len(words) <= 2 and len(numbers) >= 5)):
        return ""
    cells = pc.utf8_trim(cells, " \t")
    is_number = pc.or_(matching(cells, PLAIN), pc.and_not(matching(cells, NUMBER_LIKE), matching(cells, _BARE)))
    others = cells.filter(pc.invert(is_number))
    if not len(others):  # Amounts in two currencies.
        others = cells.filter(pc.match_substring_regex(cells, "[$€£¥]"))
    if not (is_number.true_count and len(others)) or matching(others, "0[0-9]+").true_count:  # 007 is meant as text.
        return ""
    return (
        f"A coluna {shown(name)} parece numérica, mas ficou como texto por causa de {len(others)} célula(s), como "
        f"{listed(others.unique()[:4].to_pylist())}. Informe em `ausentes` os textos que marcam um valor ausente, e em "
        "`zeros` os que valem zero (na linha de comando, --ausentes e --zeros), ou corrija as células."
    )


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(PLAIN if re.fullmatch(_BARE, cell) else NUMBER_LIKE, cell))

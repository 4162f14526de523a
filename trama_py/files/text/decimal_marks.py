"""Whether 1.234 is a thousand or about one, where its own column does not show it."""

from collections.abc import Iterator, Mapping

import pyarrow.compute as pc

from ...errors import error, listed, shown
from ...language import say
from ..options import as_text_instead, how_to_pass
from .numbers import Numbers


def decimal_marks(columns: Mapping[str, Numbers], given: str, separator: str, notices: list[str]) -> dict[str, str]:
    """The decimal mark of each column that holds numbers. A choice that may be wrong adds to the `notices`."""
    numeric = {name: column for name, column in columns.items() if column.marks or column.shown}
    if given:
        return {name: given for name, column in numeric.items() if given in column.marks}
    proven = {column.marks for column in numeric.values() if _proves_its_mark(column, separator)}
    marks = {}
    for name, column in numeric.items():
        if mark := _mark_of(name, column, proven, separator):
            marks[name] = mark
    notices += _about_doubts(columns, marks)
    return marks


def _proves_its_mark(column: Numbers, separator: str) -> bool:
    if len(column.marks) != 1:
        return False
    # Only between semicolons does 1.234.567 prove a decimal comma: elsewhere it may be a code.
    return column.marks in column.shown or separator == ";"


def _about_doubts(columns: Mapping[str, Numbers], marks: Mapping[str, str]) -> Iterator[str]:
    """Of the columns such as 1.234, which fit both marks."""
    in_doubt = [name for name in marks if len(columns[name].marks) > 1 and columns[name].shown]
    commas = [name for name in marks if marks[name] == ","]
    if thousands := [name for name in in_doubt if marks[name] != columns[name].shown]:
        message = say("Em {names}, a marca foi lida como de milhar, só por outra coluna.", names=listed(thousands))
        yield f"{message} {how_to_pass('decimal', ',', '.')} {as_text_instead(thousands)}"
    if commas and (points := [name for name in in_doubt if marks[name] == columns[name].shown == "."]):
        names = {"one": listed(points), "other": listed(commas)}
        message = say("A marca decimal foi o ponto em {one}, e a vírgula em {other}.", **names)
        yield f"{message} {how_to_pass('decimal', ',', '.')} {as_text_instead(commas)}"


def _mark_of(name: str, column: Numbers, proven: set[str], separator: str) -> str:
    """Empty if the column stays text. `proven` are the marks that the file's columns use beyond doubt."""
    if not column.shown:
        return "."
    if column.shown == "." and _points_are_decimal(proven, separator):
        if "." in column.marks:
            return "."
        if column.marks == "," and "," not in proven:  # As 1.234.567, which may be a code.
            return ""
    if len(column.marks) == 1:
        return column.marks
    if column.marks and len(proven) == 1:
        return next(iter(proven))
    cell = column.cells.filter(pc.match_substring_regex(column.cells, "[.,]"))[0].as_py()
    message = say("Na coluna {name}, não se sabe a marca decimal de {cell!r}.", name=shown(name), cell=cell)
    raise error("ambiguous_file", f"{message} {how_to_pass('decimal', ',', '.')} {as_text_instead([name])}")


def _points_are_decimal(proven: set[str], separator: str) -> bool:
    """As readr takes them to be, unless the file shows otherwise."""
    if separator == ",":  # Another column's "2,3" may be a list, and decides nothing.
        return True
    return separator != ";" and not proven

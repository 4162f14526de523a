"""Whether 1.234 is a thousand or about one, where its own column does not show it."""

from collections.abc import Mapping

import pyarrow.compute as pc

from ...errors import error, listed, shown
from ...language import say
from ..options import as_text_instead, how_to_pass
from .numbers import Numbers


def decimal_marks(columns: Mapping[str, Numbers], given: str, separator: str, notices: list[str]) -> dict[str, str]:
    """The decimal mark of each column that holds numbers. A choice that may be wrong adds to the `notices`."""
    if given:
        return {name: given for name, column in columns.items() if given in column.marks}
    # Only between semicolons does 1.234.567 prove a decimal comma: elsewhere it may be a code.
    sure = [column for column in columns.values() if len(column.marks) == 1]
    proven = {column.marks for column in sure if column.marks in column.shown or separator == ";"}
    marks, thousands, points = {}, [], []
    for name, column in columns.items():
        only_points = column.shown == "." and (separator == "," or (separator != ";" and not proven))
        if len(column.marks) == 1 and only_points and column.marks == "," and "," not in proven:
            continue
        if len(column.marks) == 1 or (column.marks and not column.shown):
            marks[name] = column.marks[0]
        elif column.marks and only_points:  # As readr has it. Between commas, another column's "2,3" may be a list.
            marks[name] = "."
            points.append(name)
        elif column.marks and len(proven) == 1:
            (marks[name],) = proven
            if marks[name] != column.shown:
                thousands.append(name)
        elif column.shown:
            cell = column.cells.filter(pc.match_substring_regex(column.cells, "[.,]"))[0].as_py()
            message = say("Na coluna {name}, não se sabe a marca decimal de {cell!r}.", name=shown(name), cell=cell)
            raise error("ambiguous_file", f"{message} {how_to_pass('decimal', ',', '.')} {as_text_instead([name])}")
    if thousands:
        message = say("Em {names}, a marca foi lida como de milhar, só por outra coluna.", names=listed(thousands))
        notices.append(f"{message} {how_to_pass('decimal', ',', '.')} {as_text_instead(thousands)}")
    if points and (commas := [name for name, mark in marks.items() if mark == ","]):
        message = say(
            "A marca decimal foi o ponto em {one}, e a vírgula em {other}.", one=listed(points), other=listed(commas)
        )
        notices.append(f"{message} {how_to_pass('decimal', ',', '.')} {as_text_instead(commas)}")
    return marks

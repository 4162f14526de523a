"""Columns that put rows in order: calendars, counters of time, and row numbers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...leaks.leak import quoted
from ...table.column import Column
from ...table.kinds import TIMES
from .column_names import names_a_cycle, names_a_row, names_a_time, names_a_unit
from .sample import Variable, numbers_of

_YEAR_FIRST = r"^([12]\d{3}[-/ ]?(?:[-/]\d\d|[QTMW]\d).*)$"
_YEAR_LAST = r"^(\d\d?)[/.-](\d\d?)[/.-]([12]\d{3})(.*)$"


def is_time(name: str, variable: Variable) -> bool:
    return variable.count > 1 and (is_calendar(name, variable) or _is_a_clock(name, variable))


def is_calendar(name: str, variable: Variable) -> bool:
    """Whether it holds dates: as such, as texts, or as numbers like 2024, 2024.25 and 20240131."""
    column = variable.column
    if column.kind in TIMES or isinstance(column.values.dtype, pd.PeriodDtype):
        return True
    if variable.count < 4:
        return False
    if variable.numbers is None:
        texts = column.take(np.flatnonzero(variable.present)[:20]).text()
        return bool(pc.all(pc.match_substring_regex(texts, f"{_YEAR_FIRST}|{_YEAR_LAST}")).as_py())
    is_an_id = names_a_row(name) or names_a_unit(name)
    return column.kind == "number" and not is_an_id and _are_years_or_dates(name, variable)


def _are_years_or_dates(name: str, variable: Variable) -> bool:
    values = variable.values
    if values[0] >= 1600 and values[-1] <= 2100:
        return names_a_time(name) or _are_evenly_spaced(values)
    if variable.is_whole and values[0] >= 1900_01_01 and values[-1] <= 2100_12_31:
        months, days = values // 100 % 100, values % 100
        return bool(months.max() <= 12 and days.max() <= 31)
    return False


def names_periods(variable: Variable) -> bool:
    """Whether it holds texts with a year, such as "fev/1987", which only the table's order puts in sequence."""
    if variable.numbers is not None or variable.count < 12:
        return False
    texts = variable.column.take(variable.present).text()[:50]
    return bool(pc.all(pc.match_substring_regex(texts, r"^\D{0,12}(19|20)\d\d\D{0,12}$")).as_py())


def _are_evenly_spaced(values: np.ndarray) -> bool:
    """Whether the usual step is the least one. Rows that went to the test leave longer ones."""
    steps = np.diff(values)
    return bool(np.median(steps) < 1.1 * steps.min())


def _is_a_clock(name: str, variable: Variable) -> bool:
    """Whether a number named as a time behaves as the table's own, and not as each row's age or duration."""
    if variable.numbers is None or variable.count < 4 or not names_a_time(name):
        return False
    return in_table_order(variable) or _is_dense(variable) or _is_uniform(variable)


def _is_uniform(variable: Variable) -> bool:
    """Whether many values fill their range evenly, as instants do and durations do not."""
    values = variable.values
    if len(values) != variable.count or variable.count < 50:
        return False
    share_of_rows = np.cumsum(variable.sizes) / variable.sizes.sum()
    share_of_range = (values - values[0]) / np.ptp(values)
    return bool(np.abs(share_of_rows - share_of_range).max() < 0.06)


def in_table_order(variable: Variable) -> bool:
    return steps_against(variable.codes[variable.present]) <= variable.count // 40


def wraps(name: str, columns: Mapping[str, Variable]) -> bool:
    """Whether a clock starts again, as hours and months do, and so cannot order the table. A panel's clock can."""
    variable = columns[name]
    if is_calendar(name, variable) or steps_against(variable.codes[variable.present]) == 0:
        return False
    if names_a_cycle(name):
        return True
    others = [other for key, other in columns.items() if key != name and names_a_time(key) and other.count > 1]
    has_a_coarser_clock = any(steps_against(other.codes) == 0 for other in others)
    return is_sorted(variable.codes) and (has_a_coarser_clock or variable.count > 0.9 * len(variable.codes))


def is_sorted(codes: np.ndarray) -> bool:
    """Whether the values come in runs, or nearly always move one way."""
    return steps_against(codes) < 0.1 * (len(codes) - 1)


def steps_against(codes: np.ndarray) -> int:
    """How many steps from one row to the next go against the usual direction."""
    steps = np.diff(codes)
    return int(min((steps < 0).sum(), (steps > 0).sum()))


def _is_dense(variable: Variable) -> bool:
    """Whether no number repeats, though they are so close that a measure's would."""
    if not variable.is_whole or len(variable.values) < len(variable.codes):
        return False
    return bool(variable.count / np.diff(variable.values).mean() >= 12)


def row_number(name: str, variable: Variable) -> np.ndarray | None:
    """Each row's place in the order of a column that numbers the rows, or None if this one does not."""
    if variable.count < 0.98 * len(variable.codes):
        return None
    if variable.numbers is not None:
        counts = variable.is_whole and (names_a_row(name) or in_table_order(variable) or _is_dense(variable))
        return variable.codes if counts else None
    texts = variable.column.text().fill_null("")
    if not pc.all(pc.match_substring_regex(texts[:20], r"^\D*\d[\d./-]*$")).as_py():
        return None
    # So that "A9" comes before "A10".
    parts = {"stem": pc.utf8_rtrim(texts, "0123456789"), "length": pc.utf8_length(texts), "text": texts}
    return np.argsort(pc.sort_indices(pa.table(parts), [(part, "ascending") for part in parts]).to_numpy())


def instants(train: Column, test: Column) -> tuple[np.ndarray, np.ndarray]:
    """Both sides of a calendar or a clock as numbers in time's order, NaN where missing."""
    first, second = numbers_of(train), numbers_of(test)
    if first is not None and second is not None:
        return first, second
    found = pa.concat_arrays([train.text(), test.text()]).dictionary_encode()
    texts = found.dictionary
    if pc.any(pc.match_substring_regex(texts[:20], _YEAR_LAST)).as_py():
        texts = pc.replace_substring_regex(texts, r"\b(\d)\b", r"0\1")
        texts = pc.replace_substring_regex(texts, _YEAR_LAST, r"\3\1\2\4" if _month_first(texts) else r"\3\2\1\4")
    places = pc.rank(texts, tiebreaker="dense").take(found.indices).to_numpy(zero_copy_only=False).astype(float)
    return places[: len(train)], places[len(train) :]


def _month_first(texts: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, r"^\d\d?[/.-](1[3-9]|[23]\d)")).as_py())


def as_instants(name: str, column: Column) -> str:
    """The code that turns a calendar of texts into something that a split can order."""
    texts, own = column.text(), f"dados[{quoted(name)}]"
    if pc.any(pc.match_substring_regex(texts, _YEAR_LAST)).as_py():
        return f'{own} = pd.to_datetime({own}.astype("string"), format="mixed", dayfirst={not _month_first(texts)})'
    if pc.all(pc.match_substring_regex(texts, r"^\d{4}-\d\d-\d\d$")).as_py():
        return f'{own} = pd.to_datetime({own}.astype("string"))'
    return f'{own} = {own}.astype("string").rank(method="dense")'  # Such as "2024 Q1", which sorts as it is.

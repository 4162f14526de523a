"""Cuts and lengths of time as users write them, read in the unit of the column that they apply to."""

import datetime as dt
import math
import re
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import error, shown
from ..language import say
from ..table.column import Column
from ..table.kinds import DURATIONS, TIMES, kind_name

Length = str | float | dt.timedelta | np.timedelta64 | pd.offsets.BaseOffset
Cut = str | float | dt.date | np.datetime64 | pd.Period

_SECONDS = {"date": 86400, "datetime": 1, **DURATIONS}  # In one unit of each kind.
_OLD_UNITS = re.compile(r"^([\d. ]+)([dwHS])$")
_SHORTEST, _LONGEST = 1e-6, 9e9  # The seconds that a duration's text can hold.
_MONTHS_TEXT = re.compile(r"\s*(\d{1,9})\s*(mo|y)\s*")
_MINUTES_OR_MONTHS = re.compile(r"\d\s*[mM]\s*$")
_MONTHS_IN = {"mo": 1, "y": 12, "M": 1, "Q": 3, "Y": 12}  # Our two suffixes, and the letters of pandas' frequencies.
_ANCHORED = ("MS", "ME", "QS", "QE", "YS", "YE")  # As pd.offsets.MonthEnd(3) is.
_SUFFIXES = {"D": 86400, "h": 3600, "min": 60}


class Reading(NamedTuple):
    written: str | float  # As the mark stores it and the summary shows it. It reads back the same.
    value: float  # In the column's unit.
    months: int = 0  # In place of a value, for a length that goes by the calendar.


def length_of(argument: str, given: object, name: str, column: Column) -> Reading:
    """A duration, some months, or a number in the column's unit: days for dates, seconds for times."""
    if (months := _months(given)) and months > 0:
        return _in_months(months, argument, name, column)
    unit = _SECONDS.get(column.kind)
    number = as_number(given)
    if number is not None and number >= 0:
        if unit is not None and _SHORTEST < number * unit < _LONGEST:
            return Reading(_duration_text(number * unit), number)
        return Reading(number, number)
    seconds = _seconds(given) if number is None else None
    if unit is not None and seconds is not None and seconds >= 0:
        return Reading(_duration_text(seconds), seconds / unit)

    values = {"argument": argument, "given": shown(given), "name": shown(name)}
    if unit is not None:
        message = say(
            '`{argument}` deve ser uma duração ("30D", "6h", "3min"), meses ou anos inteiros ("3mo", "1y", '
            "pd.DateOffset(months=3)), ou um número não negativo, na unidade da coluna, mas veio {given}.",
            **values,
        )
    elif seconds is not None:
        message = say(
            "`{argument}` veio como duração, {given}, mas a coluna {name} não é de datas. Passe um número, na unidade "
            "da coluna, ou converta-a com pandas.to_datetime.",
            **values,
        )
    else:
        message = say("`{argument}` deve ser um número não negativo, na unidade da coluna, mas veio {given}.", **values)
    raise error("bad_param", message)


def _months(given: object) -> int | None:
    """None for anything but whole months and years."""
    if isinstance(given, str):
        found = _MONTHS_TEXT.fullmatch(given)
        return int(found[1]) * _MONTHS_IN[found[2]] if found else None
    if type(given) is pd.DateOffset:
        parts = given.kwds
        if not parts or not parts.keys() <= {"years", "months"}:
            return None
        months = given.n * (12 * parts.get("years", 0) + parts.get("months", 0))
        return int(months) if months % 1 == 0 else None
    if isinstance(given, pd.offsets.BaseOffset) and given.freqstr.lstrip("0123456789").startswith(_ANCHORED):
        return given.n * _MONTHS_IN[given.rule_code[0]]
    return None


def _in_months(months: int, argument: str, name: str, column: Column) -> Reading:
    if column.kind in TIMES:
        return Reading(f"{months}mo", 0, months)
    if isinstance(column.values.dtype, pd.PeriodDtype):
        months_a_period = _MONTHS_IN.get(column.values.freqstr[0])
        if months_a_period and months % months_a_period == 0:
            return Reading(months // months_a_period, months // months_a_period)
    message = say(
        "`{argument}` veio em meses, que a coluna {name} não conta. Passe um número, na unidade da coluna.",
        argument=argument,
        name=shown(name),
    )
    raise error("bad_param", message)


def cut_of(given: object, name: str, column: Column) -> Reading:
    dtype = column.values.dtype
    if isinstance(dtype, pd.PeriodDtype):
        period = _in_zone(_timestamp(given, name), name, None).to_period(column.values.freq)
        return Reading(period.start_time.isoformat().removesuffix("T00:00:00"), period.ordinal)
    if column.kind in TIMES:
        time = _in_zone(_timestamp(given, name), name, getattr(dtype, "tz", None))
        value = Column(pd.array([time]), column.kind).numbers().item()
        return Reading(time.isoformat().removesuffix("T00:00:00"), value)
    if (number := as_number(given)) is not None:
        return Reading(number, number)
    if column.kind in DURATIONS and (seconds := _seconds(given)) is not None:
        return Reading(_duration_text(seconds), seconds / DURATIONS[column.kind])
    message = say(
        "A coluna {name} é {kind}, e `corte` veio como {given}. Passe um número, ou converta a coluna com "
        "pandas.to_datetime.",
        name=shown(name),
        kind=kind_name(column.kind),
        given=shown(given),
    )
    raise error("bad_param", message)


def as_number(given: Any) -> float | None:
    """A finite number, which the command line gives as text. Whole ones stay exact."""
    may_be_a_number = isinstance(given, str | Real | Decimal) and not isinstance(given, bool | np.timedelta64)
    if not may_be_a_number:
        return None
    is_written_whole = given.isdecimal() if isinstance(given, str) else isinstance(given, Integral)
    try:
        number = float(given.replace(",", ".") if isinstance(given, str) else given)
        if is_written_whole and abs(number) <= 2**64:  # NumPy has no larger integer.
            return int(given)
    except (ValueError, OverflowError):
        return None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _seconds(given: Any) -> float | None:
    """None for anything but a duration of a fixed length."""
    if isinstance(given, str) and _MINUTES_OR_MONTHS.search(given):  # pandas would read "3m" as minutes.
        return None
    with suppress(ValueError, OverflowError):
        duration = _duration(given)
        if pd.notna(duration):
            return duration / pd.Timedelta(seconds=1)
    return None


def _duration(given: Any) -> Any:
    if isinstance(given, str):  # pandas would read "1,5D" as 15 days, and warn of "14d".
        return pd.Timedelta(_OLD_UNITS.sub(lambda found: found[1] + found[2].swapcase(), given.replace(",", ".")))
    if isinstance(given, dt.timedelta | np.timedelta64 | pd.offsets.Tick):
        return pd.Timedelta(given)
    if isinstance(given, pd.offsets.Day):
        return pd.Timedelta(days=given.n)
    if isinstance(given, pd.offsets.Week):
        return pd.Timedelta(weeks=given.n)
    if type(given) is pd.DateOffset:  # With no keyword, it counts days. Timedelta refuses months and years.
        one_step = pd.Timedelta(**given.kwds) if given.kwds else pd.Timedelta(days=1)
        return given.n * one_step
    return None


def _duration_text(seconds: float) -> str | float:
    """In the largest unit that it is a whole number of."""
    if not seconds:
        return 0
    for suffix, size in _SUFFIXES.items():
        if seconds % size == 0:
            return f"{int(seconds // size)}{suffix}"
    return f"{np.format_float_positional(float(seconds), 9, trim='-')}s"


def _timestamp(given: object, name: str) -> pd.Timestamp:
    """A text must have the year first: 01/02/2024 is one day in Brazil and another in pandas."""
    time: Any = given.start_time if isinstance(given, pd.Period) else None
    with suppress(ValueError, OverflowError):
        if isinstance(given, str) and given.strip()[:4].isdecimal():
            time = pd.Timestamp(given.strip())
        elif isinstance(given, dt.date | np.datetime64):
            time = pd.Timestamp(given)
    if pd.isna(time):
        message = say(
            'Para a coluna {name}, de datas, `corte` deve ser uma data, ou um texto com o ano primeiro ("2016-01-31"), '
            "mas veio {given}.",
            name=shown(name),
            given=shown(given),
        )
        raise error("bad_param", message)
    return time


def _in_zone(time: pd.Timestamp, name: str, zone: dt.tzinfo | None) -> pd.Timestamp:
    """A cut with no zone is on the column's own clock."""
    if time.tz is None:
        return time.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
    if zone is None:
        message = say(
            "Para a coluna {name}, de datas, `corte` tem fuso horário, e a coluna não. Passe o corte sem fuso.",
            name=shown(name),
        )
        raise error("bad_param", message)
    return time.tz_convert(zone)

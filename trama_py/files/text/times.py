"""Dates and times written as text."""

import datetime as dt
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from ...errors import error, shown
from ...language import say
from ..options import how_to_pass
from .matching import FIRST, all_match

_ZONE = r"(?P<zone>Z|[-+]\d\d(?::?\d\d)?)?"
_CLOCK = rf"(?:[T ](?P<H>\d\d?)(?::?(?P<M>\d\d)(?::?(?P<S>\d\d(?:\.\d{{1,9}})?))?)?{_ZONE})?"
_ISO = rf"(?P<y>\d{{4}})-(?P<m>\d\d)-(?P<d>\d\d){_CLOCK}"
_OTHER_YEAR_FIRST = (
    r"(?P<y>\d{4})/(?P<m>\d\d)/(?P<d>\d\d)",
    rf"(?P<y>\d{{4}})(?P<m>\d\d)(?P<d>\d\d)T(?P<H>\d\d)(?P<M>\d\d)(?P<S>\d\d){_ZONE}",
)
_TIME_OF_DAY = r"(?P<H>\d\d?):(?P<M>[0-5]\d)(?::(?P<S>[0-5]\d(?:\.\d+)?))?(?: ?(?P<half>[AaPp])[Mm])?"
_MONTHS = (
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro "
    "january february march april may june july august september october november december"
)
_MONTH_NUMBERS = {name[:size]: f"{n % 12 + 1:02}" for n, name in enumerate(_MONTHS.split()) for size in (3, 9)}
_MONTH_NUMBERS |= {"marco": "03", "sept": "09"} | {number: number for number in _MONTH_NUMBERS.values()}
_MONTH, _BETWEEN = r"(?P<m>[a-zç]{3,9})\.?", r"(?:[-/. ]| de |, )"
_WEEKDAY, _YEAR = r"(?:[a-zçá-]{3,13}\.?, )?", r"(?P<y>\d{4}|\d\d)(?:,?(?P<clock> \d\d?:[\d:.]+))?"
_WITH_A_KNOWN_MONTH = [
    re.compile(rf"{_WEEKDAY}(?P<d>\d\d?)(?:º|st|nd|rd|th)?{_BETWEEN}?{_MONTH}{_BETWEEN}?{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH}{_BETWEEN}(?P<d>\d\d?)(?:st|nd|rd|th)?{_BETWEEN}{_YEAR}"),
    re.compile(rf"(?P<y>\d{{4}}){_BETWEEN}{_MONTH}{_BETWEEN}(?P<d>\d\d?)"),
    re.compile(rf"{_MONTH}(?:/|{_BETWEEN}(?=\d{{4}}))(?P<y>\d{{4}}|\d\d)"),  # Jan-24 may be a day.
    re.compile(r"(?P<m>\d\d)[-/](?P<y>(19|20)\d\d)"),  # 1/2021 may be a semester.
]
_YEAR_LAST = {
    "dma": rf"(?P<d>\d\d?)[-/.](?P<m>\d\d?)[-/.](?P<y>\d{{4}}|\d\d){_CLOCK}",
    "mda": rf"(?P<m>\d\d?)[-/.](?P<d>\d\d?)[-/.](?P<y>\d{{4}}|\d\d){_CLOCK}",
}


def latest_year() -> int:
    """That a year of two digits may stand for."""
    return dt.date.today().year + 10


def parse_times(name: str, cells: pa.Array, order: str, latest: int) -> tuple[ExtensionArray, str] | None:
    """Times and the order of day and month that was used. None if the cells are no times, or fit both orders."""
    fitting = readings_as_times(cells, latest)
    if "" in fitting:
        return fitting[""], order
    if order and fitting and order not in fitting:
        message = say("As datas da coluna {name} não cabem na ordem {order!r}.", name=shown(name), order=order)
        raise error("ambiguous_file", f"{message} {how_to_pass('datas', *fitting)}")
    if len(fitting) == 1:
        (order,) = fitting
    return (fitting[order], order) if order in fitting else None


def readings_as_times(cells: pa.Array, latest: int) -> dict[str, ExtensionArray]:
    """Dates, date-times in UTC or times of day, under each order that fits, or under "" if they need none.

    Years of two digits go up to `latest`. If that is 0, cells that have them are no dates.
    """
    filled = cells.drop_null() if cells.null_count else cells
    if not len(filled):
        return {}
    shows_its_month = bool(_with_month_in_place(filled[0].as_py(), latest))
    if not shows_its_month and not all_match(cells[:FIRST], r"\d[-+\d/.:TZ APMapm]+"):
        return {}
    encoded = cells.dictionary_encode()  # Dates repeat, so each is read once.
    distinct = encoded.dictionary
    if shows_its_month:
        distinct = pa.array([_with_month_in_place(cell, latest) for cell in distinct.to_pylist()], cells.type)
    rows = encoded.indices.fill_null(-1).to_numpy()
    readings = _under_each_order(distinct, latest)
    return {order: times.take(rows, allow_fill=True) for order, times in readings.items() if times is not None}


def _under_each_order(cells: pa.Array, latest: int) -> dict[str, ExtensionArray | None]:
    if all_match(cells, _TIME_OF_DAY):
        return {"": _times_of_day(cells)}
    if all_match(cells, _YEAR_LAST["dma"]):
        return {order: _parse(cells, pattern, latest) for order, pattern in _YEAR_LAST.items()}
    for pattern in (_ISO, *_OTHER_YEAR_FIRST):
        if all_match(cells, pattern):
            return {"": _parse(cells, pattern, latest)}
    return {}


def _full_year(digits: str, latest: int) -> str:
    if len(digits) == 4:
        return digits
    return str(latest - (latest - int(digits)) % 100) if latest else "?"


def _with_month_in_place(cell: str, latest: int) -> str:
    """As an ISO date, or empty if it does not show which part is its month. A month alone is its first day."""
    for pattern in _WITH_A_KNOWN_MONTH:
        if (found := pattern.fullmatch(cell.lower())) and (month := _MONTH_NUMBERS.get(found["m"])):
            parts = found.groupdict("")
            return f"{_full_year(parts['y'], latest)}-{month}-{parts.get('d', '1'):0>2}{parts.get('clock', '')}"
    return ""


def _parse(cells: pa.Array, pattern: str, latest: int) -> ExtensionArray | None:
    parts = pc.extract_regex(cells.cast(pa.string()), f"^{pattern}$")
    fields = {field.name: parts.field(field.name) for field in parts.type}

    def padded(name: str) -> pa.Array:
        return pc.utf8_lpad(fields[name], 2, "0")

    years = fields["y"].dictionary_encode()
    year = pa.array([_full_year(digits, latest) for digits in years.dictionary.to_pylist()]).take(years.indices)
    day = pc.binary_join_element_wise(year, padded("m"), padded("d"), "-")
    try:
        if "H" not in fields or not pc.max(pc.binary_length(fields["H"])).as_py():
            return day.cast(pa.timestamp("us")).to_pandas().array
        clock = pc.binary_join_element_wise(padded("H"), padded("M"), padded("S"), ":")
        zone = pc.if_else(pc.equal(fields["zone"], ""), "Z", fields["zone"])
        unit = "ns" if pc.max(pc.binary_length(fields["S"])).as_py() > len("00.000000") else "us"
        return pc.binary_join_element_wise(day, "T", clock, zone, "").cast(pa.timestamp(unit, "UTC")).to_pandas().array
    except pa.ArrowInvalid:
        return None  # Such as 31 February: the column stays text, and no cell is lost.


def _times_of_day(cells: pa.Array) -> ExtensionArray:
    parts = pc.extract_regex(cells, f"^{_TIME_OF_DAY}$")
    hours, minutes, seconds = (pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.float64()).to_numpy() for name in "HMS")
    half = pc.utf8_lower(parts.field("half")).to_numpy(zero_copy_only=False)
    hours = np.select([half == "a", half == "p"], [hours % 12, hours % 12 + 12], hours)
    return pd.array(np.rint((hours * 3600 + minutes * 60 + seconds) * 1e6).astype("m8[us]"))

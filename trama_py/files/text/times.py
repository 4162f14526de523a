"""Dates and times written as text."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from ...errors import error, shown
from ..options import how_to_pass
from .matching import all_match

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
_MONTH_NUMBERS |= {"marco": "03", "sept": "09"}
_MONTH, _BETWEEN = r"(?P<m>[a-zç]{3,9})\.?", r"(?:[-/. ]| de |, )"
_WEEKDAY, _YEAR = r"(?:[a-zçá-]{3,13}\.?, )?", r"(?P<y>\d{4}|\d\d)(?:,?(?P<clock> \d\d?:[\d:.]+))?"
_WITH_MONTH_NAME = [
    re.compile(rf"{_WEEKDAY}(?P<d>\d\d?)(?:º|st|nd|rd|th)?{_BETWEEN}?{_MONTH}{_BETWEEN}?{_YEAR}"),
    re.compile(rf"{_WEEKDAY}{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}"),
    re.compile(rf"(?P<y>\d{{4}}){_BETWEEN}{_MONTH}{_BETWEEN}(?P<d>\d\d?)"),
    re.compile(rf"{_MONTH}(?:/|{_BETWEEN}(?=\d{{4}}))(?P<y>\d{{4}}|\d\d)"),  # Jan-24 may be a day.
]


def parse_times(name: str, cells: pa.Array, order: str) -> tuple[ExtensionArray, str] | None:
    """Dates, date-times in UTC or times of day, and the order of day and month that was used.

    None if the cells are none of these, or fit both orders.
    """
    year = r"\d{4}|\d\d" if order else r"\d{4}"  # 01/02/03 is a date only if the user says so.
    year_last = {
        name: rf"(?P<{first}>\d\d?)[-/.](?P<{second}>\d\d?)[-/.](?P<y>{year}){_CLOCK}"
        for name, (first, second) in {"dma": ("d", "m"), "mda": ("m", "d")}.items()
    }
    first = cells.drop_null()[:1].to_pylist()
    named = bool(first and _without_month_name(first[0]))
    if not first or not (named or all_match(cells[:64], r"\d[-+\d/.:TZ APMapm]+")):
        return None
    encoded = cells.dictionary_encode()
    distinct = encoded.dictionary
    if named:
        distinct = pa.array([_without_month_name(cell) or "?" for cell in distinct.to_pylist()], cells.type)
    if all_match(distinct, _TIME_OF_DAY):
        found: ExtensionArray | None = _times_of_day(distinct)
    elif all_match(distinct, year_last["dma"]):
        fitting = {way: times for way, pattern in year_last.items() if (times := _parse(distinct, pattern)) is not None}
        if order and fitting and order not in fitting:
            message = f"As datas da coluna {shown(name)} não cabem na ordem {order!r}. {how_to_pass('datas', *fitting)}"
            raise error("ambiguous_file", message)
        order = next(iter(fitting)) if len(fitting) == 1 else order
        found = fitting.get(order)
    else:
        found = next((_parse(distinct, p) for p in (_ISO, *_OTHER_YEAR_FIRST) if all_match(distinct, p)), None)
    if found is None:
        return None
    return found.take(encoded.indices.fill_null(-1).to_numpy(), allow_fill=True), order


def _without_month_name(cell: str) -> str:
    """As an ISO date, or empty if it is no date with a month's name. A month alone is its first day."""
    for pattern in _WITH_MONTH_NAME:
        if (found := pattern.fullmatch(cell.lower())) and (month := _MONTH_NUMBERS.get(found["m"])):
            parts = found.groupdict("")
            century = "" if len(parts["y"]) == 4 else "20" if parts["y"] < "69" else "19"
            return f"{century}{parts['y']}-{month}-{parts.get('d', '1'):0>2}{parts.get('clock', '')}"
    return ""


def _parse(cells: pa.Array, pattern: str) -> ExtensionArray | None:
    parts = pc.extract_regex(cells.cast(pa.string()), f"^{pattern}$")
    fields = {field.name: parts.field(field.name) for field in parts.type}

    def padded(name: str) -> pa.Array:
        return pc.utf8_lpad(fields[name], 2, "0")

    century = pc.if_else(pc.less(fields["y"], "69"), "20", "19")
    missing_century = pc.if_else(pc.equal(pc.binary_length(fields["y"]), 2), century, "")
    year = pc.binary_join_element_wise(missing_century, fields["y"], "")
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
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    return pd.array(np.rint((hours * 3600 + minutes * 60 + seconds) * 1e6).astype("m8[us]"))

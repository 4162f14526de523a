"""Numbers and names as they stand in a sentence."""

from collections.abc import Iterable
from decimal import Decimal

from ...display.report import printable
from ...language import local_number, say

_MOST_NAMES = 4


def as_decimal(value: float) -> str:
    """With all its digits, and no exponent."""
    return local_number(Decimal(str(value)).normalize(), ",f")


def as_percent(share: float) -> str:
    return f"{as_decimal(round(100 * share, 1))}%"


def enumeration(items: Iterable[str]) -> str:
    """As in "a, b e c"."""
    *first, last = items
    return say("{first} e {last}", first=", ".join(first), last=last) if first else last


def quoted(*names: str) -> str:
    return enumeration(f"“{printable(name)}”" for name in names)


def in_a_title(names: tuple[str, ...]) -> str:
    if len(names) > _MOST_NAMES:
        return say("{count} colunas", count=len(names))
    return enumeration(names)

"""Single values as text: as R prints them, or in a stable form of our own where R has no such type."""

import enum
import math
from collections.abc import Mapping, Set
from decimal import Decimal

import numpy as np


def printed_number(value: float) -> str:
    """R's `as.character`: 15 significant digits, in fixed notation unless scientific is shorter."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.14e}".split("e")
    digits = len(mantissa.rstrip("0").partition(".")[2])
    scientific = f"{value:.{digits}e}"
    fixed = f"{value:.{max(0, digits - int(exponent))}f}"
    return fixed if len(fixed) <= len(scientific) else scientific


def printed(value: object) -> str:
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating | Decimal):
        return printed_number(float(value))
    if isinstance(value, np.ndarray):
        return printed(value.tolist())
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_member, value)) + "]"
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(map(_member, value))) + "}"
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{_member(k)}: {_member(v)}" for k, v in value.items())) + "}"
    if type(value).__str__ is object.__str__ and type(value).__repr__ is object.__repr__:
        # The default text holds a memory address, which changes from run to run.
        return type(value).__qualname__ + printed(getattr(value, "__dict__", {}))
    return str(value)


def _member(value: object) -> str:
    return repr(str(value)) if isinstance(value, str) else printed(value)

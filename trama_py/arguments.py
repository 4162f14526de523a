"""Checks of single arguments. Each returns the clean value or raises an error that names the argument."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from numbers import Real

import numpy as np

from .errors import error, listed, shown

LARGEST_INTEGER = 2147483647


def number(name: str, value: object, fits: Callable[[float], bool], wanted: str) -> float:
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # As 10**400 does.
            if math.isfinite(checked := float(value)) and fits(checked):
                return checked
    raise error("bad_param", f"`{name}` deve ser {wanted}, mas veio {shown(value)}.")


def whole(name: str, value: object, least: int, most: int = LARGEST_INTEGER) -> int:
    wanted = f"um número inteiro de {least} a {most}"
    return int(number(name, value, lambda v: least <= v <= most and v == math.floor(v), wanted))


def share(name: str, value: object) -> float:
    return number(name, value, lambda v: 0 < v < 1, "um número maior que 0 e menor que 1 (0.75 para 75%)")


def flag(name: str, value: object, cause: str = "bad_param", family: str = "ml") -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise error(cause, f"`{name}` deve ser True ou False, mas veio {shown(value)}.", family)


def exact_choice(name: str, value: object, options: Collection[str], family: str = "ml") -> str:
    if isinstance(value, str) and value in options:
        return value
    raise error("bad_option", f"`{name}` não aceita {shown(value)}. Use uma destas: {listed(options, 20)}.", family)


def choice(name: str, value: object, options: Collection[str]) -> str:
    """One of `options`, whatever its case and outer spaces."""
    if not isinstance(value, str):
        raise error("bad_param", f"`{name}` deve ser um texto ({listed(options)}), mas veio {shown(value)}.")
    return exact_choice(name, value.strip().lower(), options)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())

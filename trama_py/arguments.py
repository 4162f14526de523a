"""Checks of single arguments. Each returns the clean value or raises an error that names the argument."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from numbers import Real

import numpy as np

from .errors import error, listed, shown
from .language import say, to_say

LARGEST_INTEGER = 2147483647


def checked_number(name: str, value: object, fits: Callable[[float], bool], refusal: str, **values: object) -> float:
    """`refusal` is a whole sentence from `to_say`, with the placeholders `name`, `value` and any of `values`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # As 10**400 does.
            if math.isfinite(checked := float(value)) and fits(checked):
                return checked
    raise error("bad_param", say(refusal, name=name, value=shown(value), **values))


def whole(name: str, value: object, least: int, most: int = LARGEST_INTEGER) -> int:
    def fits(number: float) -> bool:
        return least <= number <= most and number.is_integer()

    refusal = to_say("`{name}` deve ser um número inteiro de {least} a {most}, mas veio {value}.")
    return int(checked_number(name, value, fits, refusal, least=least, most=most))


def positive(name: str, value: object) -> float:
    refusal = to_say("`{name}` deve ser um número maior que 0, mas veio {value}.")
    return checked_number(name, value, lambda number: number > 0, refusal)


def not_negative(name: str, value: object) -> float:
    refusal = to_say("`{name}` deve ser um número a partir de 0, mas veio {value}.")
    return checked_number(name, value, lambda number: number >= 0, refusal)


def share(name: str, value: object) -> float:
    refusal = to_say("`{name}` deve ser um número maior que 0 e menor que 1 (0.75 para 75%), mas veio {value}.")
    return checked_number(name, value, lambda number: 0 < number < 1, refusal)


def flag(name: str, value: object, cause: str = "bad_param", family: str = "ml") -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise error(cause, say("`{name}` deve ser True ou False, mas veio {value}.", name=name, value=shown(value)), family)


def exact_choice(name: str, value: object, options: Collection[str], family: str = "ml") -> str:
    if isinstance(value, str) and value in options:
        return value
    message = to_say("`{name}` não aceita {value}. Use uma destas: {options}.")
    raise error("bad_option", say(message, name=name, value=shown(value), options=listed(options, 20)), family)


def choice(name: str, value: object, options: Collection[str]) -> str:
    """One of `options`, whatever its case and outer spaces."""
    if not isinstance(value, str):
        message = to_say("`{name}` deve ser um texto ({options}), mas veio {value}.")
        raise error("bad_param", say(message, name=name, options=listed(options), value=shown(value)))
    return exact_choice(name, value.strip().lower(), options)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())

"""What was asked of a package, and the ways in which all of them make resamples of their draws."""

from dataclasses import dataclass

import numpy as np

from ...errors import LeakError, error
from ...language import say, to_say
from ...table.column import Column
from ..designs.base import Design, Fold
from ..r_rules import rows_by_class


@dataclass(frozen=True)
class Plan:
    pacote: str
    design: Design
    response: Column  # A factor with no unused level, or numbers.
    count: int
    repeats: int
    bootstrap: bool
    stratify: bool


def check_rows_are_free(plan: Plan) -> None:
    """A package that draws single rows would part the rows that the design keeps together."""
    if plan.design.names or plan.design.clusters() is not None:
        message = to_say(
            'Os folds de pacote="{package}" sorteiam linhas avulsas, e separariam um grupo, um período ou as cópias de '
            'uma linha. Tire `pacote`, ou, para os folds do R mesmo assim, passe estrategia="aleatoria".'
        )
        raise LeakError(say(message, package=plan.pacote))


def rows_of_each(strata: np.ndarray) -> list[np.ndarray]:
    """For each stratum that has any, its rows in table order."""
    sizes = np.bincount(strata)
    return np.split(rows_by_class(strata, len(sizes)), np.cumsum(sizes[sizes > 0])[:-1])


def dealt(strata: list[np.ndarray], deals: list[np.ndarray], count: int) -> list[Fold]:
    """`deals` has a fold's number for each row of each stratum. A number that no row got makes no fold."""
    fold_of = np.empty(sum(map(len, strata)), np.min_scalar_type(count))
    for rows, deal in zip(strata, deals, strict=True):
        fold_of[rows] = deal
    validations = rows_of_each(fold_of)
    if len(validations) < 2:
        raise error("bad_folds", say("Todas as linhas caíram num só fold. Use mais linhas, ou menos classes."))
    return [(np.flatnonzero(fold_of != fold_of[rows[0]]), rows) for rows in validations]


def out_of_bag(drawn: np.ndarray, rows: int) -> Fold:
    """A bootstrap's resample fits on the drawn rows, and validates on the others."""
    is_left = np.ones(rows, bool)
    is_left[drawn] = False
    if not is_left.any():
        message = say("Uma reamostra do bootstrap sorteou todas as linhas, e não sobrou validação. Tire `bootstrap`.")
        raise error("bad_folds", message)
    return drawn, np.flatnonzero(is_left)

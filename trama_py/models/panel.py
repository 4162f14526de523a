"""A split in time is told of no subjects, yet a panel has them: the same firms or patients, instant after instant."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..rows.hashes import sampled_rows
from ..table.frames import Columns
from .engines.linear import Linear
from .predictors import is_named_as_identifier
from .problem import Problem
from .scoring.units import ranks_of, runs_of

_SAMPLED_ROWS = 20_000  # Enough to meet some subject twice, in a panel of millions of rows.
_FEWEST_MEETINGS = 10
_FEWEST_SUBJECTS = 5  # A column with fewer values is more likely a category, such as `cod_sexo`.
_FEWEST_ROWS = 1.5  # To a subject, on average.
_PERIODS = 5
_LEAST_EVIDENCE = 2  # In standard errors.
_LASTING_SHARE = 0.25  # Of a predictor's variance.


class Subjects(NamedTuple):
    name: str
    of_row: np.ndarray  # Numbered from 0.

    @property
    def how_many(self) -> int:
        return int(self.of_row.max()) + 1

    def subset(self, rows: np.ndarray) -> "Subjects":
        return Subjects(self.name, pd.factorize(self.of_row[rows])[0])


def panel_subjects(columns: Columns, instants: np.ndarray, fit: Linear, problem: Problem) -> Subjects | None:
    """The column that tells the subjects: by its name, by having one row an instant, or by what the fit leaves."""
    candidates = _recurring(columns, len(instants))
    if not candidates:
        return None
    many_valued = [found for found in candidates if found.how_many >= _FEWEST_SUBJECTS]
    ranks = ranks_of(instants)
    evident = [found for found in many_valued if is_named_as_identifier(found.name)]
    if not evident:
        evident = [found for found in candidates if _has_one_row_an_instant(found.of_row, ranks)]
    if evident:  # A subject's own measure, such as its height, passes too, but has fewer values.
        return max(evident, key=lambda found: found.how_many)
    return _by_residuals(many_valued, runs_of(ranks, _PERIODS), fit, problem)


def _recurring(columns: Columns, rows: int) -> list[Subjects]:
    sampled = sampled_rows(rows, _SAMPLED_ROWS)
    candidates = [
        Subjects(name, pd.factorize(column.values, use_na_sentinel=False)[0])
        for name, column in columns.items()
        if column.kind != "other" and not pd.Index(column.take(sampled).values).is_unique
    ]
    return [found for found in candidates if 1 < found.how_many <= rows / _FEWEST_ROWS]


def _has_one_row_an_instant(subjects: np.ndarray, ranks: np.ndarray) -> bool:
    """Whether two rows hardly ever share both a value and an instant, where by chance many would."""
    rows = len(subjects)
    by_chance = _pairs(subjects) * _pairs(ranks) / (rows * (rows - 1) / 2)
    if by_chance < _FEWEST_MEETINGS:
        return False
    both = pd.factorize(subjects * (ranks.max() + 1) + ranks)[0]
    return _pairs(both) <= 0.05 * by_chance


def _pairs(codes: np.ndarray) -> float:
    """How many pairs of rows share a code."""
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _by_residuals(candidates: list[Subjects], periods: np.ndarray, fit: Linear, problem: Problem) -> Subjects | None:
    """Errors by time alone are too small if a subject keeps both its residual and a predictor from period to period."""
    weights, residuals = fit.working_values(problem.x, problem.y)
    best, most_evidence = None, float(_LEAST_EVIDENCE)
    for found in candidates:
        totals = _totals(weights * residuals, found, periods)
        by_chance = np.sqrt(_across_periods(totals**2))
        if not by_chance:
            continue
        evidence = _across_periods(totals) / by_chance
        if evidence > most_evidence and any(_lasts(predictor, found, periods) for predictor in problem.x):
            best, most_evidence = found, evidence
    return best


def _lasts(predictor: np.ndarray, subjects: Subjects, periods: np.ndarray) -> bool:
    """Whether it is much alike in one subject's rows of different periods."""
    products = _across_periods(_totals(predictor - predictor.mean(), subjects, periods))
    pairs = _across_periods(_totals(np.ones(len(periods)), subjects, periods))
    return bool(np.ptp(predictor) and products / pairs > _LASTING_SHARE * predictor.var())


def _totals(values: np.ndarray, subjects: Subjects, periods: np.ndarray) -> np.ndarray:
    """A row for each subject, and a column for each period."""
    cells = subjects.of_row * _PERIODS + periods
    return np.bincount(cells, values, subjects.how_many * _PERIODS).reshape(-1, _PERIODS)


def _across_periods(totals: np.ndarray) -> float:
    """The sum of the products of each subject's totals, over every two different periods."""
    return float(np.triu(totals.T @ totals, 1).sum())

"""`grupo`: a column of individuals, batches or areas that stand on both sides and tell the response."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...errors import shown
from ...table.column import Column
from .axes import calendar
from .finding import Finding, share
from .hints import names_a_time, names_a_unit
from .sample import Sample, Variable, some_rows
from .statistics import Effect, within_levels

_FEWEST, _MANY = 5, 20  # Levels. Between the two, a column is an ordinary predictor unless it is laid out as a unit.
_LEAST_SIZE = 0.05
_LEAST_Z, _LEAST_Z_WITHOUT_SIGNS = 2.75, 4.0
_MOST_FINDINGS = 2


class Candidate(NamedTuple):
    signs: int
    z: float
    size: float
    name: str


def group_findings(sample: Sample, axes: list[str]) -> Iterator[Finding]:
    """The first group found becomes the sample's unit, so that what merely follows from it is not reported too."""
    case = sample.case
    names = [name for name, v in sample.predictors.items() if name not in case.design and _could_be_ids(name, v)]
    if axes:
        names = [name for name in names if names_a_unit(name) or not _is_a_period(sample, name, axes[0])]
    for _ in range(_MOST_FINDINGS):
        candidates = sorted(filter(None, (_candidate(sample, name) for name in names)), reverse=True)
        found = next(((c, finding) for c in candidates if (finding := _on_both_sides(sample, c))), None)
        if not found:
            return
        best, finding = found
        yield finding
        names = [candidate.name for candidate in candidates if candidate != best]
        if sample.units is None:
            variable = sample.predictors[best.name]
            sample.units = np.where(variable.present, variable.codes, variable.count + np.arange(len(sample)))


def _could_be_ids(name: str, variable: Variable) -> bool:
    rows = variable.sizes.sum()
    if variable.count < _FEWEST or rows - variable.count < 8 or variable.sizes.max() > rows / 2:
        return False
    return (variable.numbers is None or variable.is_whole) and not names_a_time(name) and not calendar(name, variable)


def _is_a_period(sample: Sample, name: str, axis: str) -> bool:
    """Such as "março de 2024": its levels follow one another in time, which is for `tempo` to judge."""
    times = sample.predictors[axis]
    codes = sample.predictors[name].codes[np.argsort(times.codes, kind="stable")]
    return bool(times.count > 2 * codes.max() and (codes[1:] == codes[:-1]).mean() > 0.8)


def _candidate(sample: Sample, name: str) -> Candidate | None:
    variable = sample.predictors[name]
    if sample.response.numbers is None and variable.count < 2 * sample.response.count and not names_a_unit(name):
        return None  # Too few to be individuals of those classes.
    rows = sample.independent(variable.codes, variable.present)
    codes, looks = variable.codes[rows], [sample.scores[rows], sample.adjusted(variable.codes)[rows]]

    def effect(least_z: float, beyond_trend: bool = False) -> Effect | None:
        effects = (within_levels(scores, codes, beyond_trend) for scores in looks)
        return next((e for e in effects if e.size >= _LEAST_SIZE and e.z >= least_z), None)

    if not (found := effect(_LEAST_Z)):
        return None
    named, is_text = names_a_unit(name), variable.numbers is None
    if sample.units is not None and not named and _is_an_occasion(variable, sample.units):
        return None
    others = [v for v in sample.predictors.values() if v is not variable]
    signs = [
        named,
        variable.in_runs,
        any(_crossed(variable.codes, v.codes) for v in others if v.count > 1),
        any(_describes(v, variable) for v in others),
        _numbered(variable),
    ]
    score = sum(signs) + named + is_text
    if not (named or sum(signs) >= 2 or variable.count >= _MANY or variable.in_runs and not is_text):
        return None
    if score < 3:
        found = effect(_LEAST_Z if score == 2 else _LEAST_Z_WITHOUT_SIGNS, beyond_trend=not is_text)
    return found and Candidate(score, found.z, found.size, name)


def _is_an_occasion(variable: Variable, units: np.ndarray) -> bool:
    """Such as the visit or the treatment, which every individual has."""
    levels = len(pd.unique(units))
    pairs = len(pd.unique(units.astype(np.int64) * (variable.count + 1) + variable.codes))
    return pairs > 1.5 * levels and variable.count <= max(levels, _MANY)


def _equal_pairs(codes: np.ndarray) -> float:
    sizes = np.bincount(pd.factorize(codes)[0])
    return float(sizes @ (sizes - 1)) / 2


def _crossed(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two columns hardly ever repeat a combination, as individual and visit do, though chance would."""
    by_chance = _equal_pairs(one) * _equal_pairs(other) / (len(one) * (len(one) - 1) / 2)
    return by_chance >= 4 and _equal_pairs(one * (len(one) + 1) + other) <= by_chance / 10


def _describes(trait: Variable, variable: Variable) -> bool:
    """Whether `trait` is fixed within each level, as a patient's sex is, without being computed from it."""
    if trait.count < 2 or trait.sizes.max() > 0.9 * trait.sizes.sum():
        return False
    codes, traits = variable.codes[variable.present], trait.codes[variable.present]
    of_level = np.empty(variable.count, np.intp)
    of_level[codes] = traits
    if (of_level[codes] != traits).any():
        return False
    steps = np.diff(of_level)
    if variable.numbers is None or trait.numbers is None:
        return trait.count < variable.count
    return bool((steps > 0).any() and (steps < 0).any())


def _numbered(variable: Variable) -> bool:
    """Whether the levels are a stem and a number ("P01"), or whole numbers with about as many rows each."""
    if variable.numbers is not None:
        return bool(variable.sizes.var() < 0.6 * variable.sizes.mean() and variable.sizes.mean() >= 1.5)
    texts = variable.column.take(np.flatnonzero(variable.present)[:200]).text()
    return bool(pc.all(pc.match_substring_regex(texts, r"^\D*\d+$")).as_py())


def _on_both_sides(sample: Sample, candidate: Candidate) -> Finding | None:
    case, name = sample.case, candidate.name
    test = case.test[name].take(some_rows(len(case.test[name])))
    repeated = float(seen_in(case.train[name], test).mean())
    if repeated < 0.1:
        return None
    whole = len(test) == len(case.test[name])
    message = (
        f"{shown(name)} parece indicar indivíduos, lotes ou áreas: {'' if whole else 'cerca de '}{share(repeated)} das "
        f"linhas do teste são de um que está no treino, onde a coluna explica {share(candidate.size)} da variação de "
        f"{shown(case.response)}. Para medir o modelo em outros, use {case.call(estrategia='grupo', grupo=name)}."
    )
    return Finding("grupo", (name,), message, candidate.size)


def seen_in(train: Column, test: Column) -> np.ndarray:
    """Which of the test's values are in training. A missing one is not."""
    present = ~test.missing()
    if train.kind == test.kind == "number":
        if train.values.dtype.kind in "iu" and test.values.dtype.kind in "iu":
            return np.asarray(pd.Series(test.values).isin(train.values), bool) & present
        return pd.Index(test.numbers()).isin(train.numbers()) & present
    wanted, known = test.text(), train.text()
    known = known.filter(pc.is_in(known, wanted))  # The set to look in stays small.
    return pc.is_in(wanted, known).to_numpy(zero_copy_only=False) & present

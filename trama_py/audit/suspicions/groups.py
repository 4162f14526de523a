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
from .layout import signs_of_ids
from .sample import Sample, Variable, some_rows
from .statistics import Effect, best_by_chance, within_levels

_FEWEST, _MANY = 5, 20  # Levels. Between the two, a column is an ordinary predictor unless it is laid out as a unit.
_LEAST_SIZE = 0.05
_LEAST_Z = (4.0, 4.0, 3.0, 2.75, 2.4)  # By the score of signs: the more a column looks like ids, the less it must show.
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
        candidates = sorted(filter(None, (_candidate(sample, name, len(names)) for name in names)), reverse=True)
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
    if variable.count < _FEWEST or rows - variable.count < 5 or variable.sizes.max() > rows / 2:
        return False
    return (variable.numbers is None or variable.is_whole) and not names_a_time(name) and not calendar(name, variable)


def _is_a_period(sample: Sample, name: str, axis: str) -> bool:
    """Such as "março de 2024": its levels follow one another in time, which is for `tempo` to judge."""
    times = sample.predictors[axis]
    codes = sample.predictors[name].codes[np.argsort(times.codes, kind="stable")]
    return bool(times.count > 2 * codes.max() and (codes[1:] == codes[:-1]).mean() > 0.8)


def _candidate(sample: Sample, name: str, rivals: int) -> Candidate | None:
    variable, named = sample.predictors[name], names_a_unit(name)
    if not named and _is_a_predictor(sample, variable):
        return None
    rows = sample.independent(variable.codes, variable.present)
    codes, looks = variable.codes[rows], [sample.scores[rows], sample.adjusted(variable.codes)[rows]]
    margin = max(np.log10(max(len(rows), 1) / 50), 0) / 2  # A long table can afford to be surer.
    margin += 0 if named else max(best_by_chance(rivals) - 1, 0)
    margin += sample.units is not None  # Whatever is fixed within a unit borrows the unit's signs.

    def effect(least_z: float, beyond_trend: bool = False) -> Effect | None:
        effects = (within_levels(scores, codes, beyond_trend) for scores in looks)
        return next((e for e in effects if e.size >= _LEAST_SIZE and e.z >= least_z + margin), None)

    if not effect(min(_LEAST_Z)):
        return None
    is_text, signs = variable.numbers is None, signs_of_ids(variable, sample.predictors.values())
    if not (named or signs >= 2 or variable.count >= _MANY or (variable.in_runs and not is_text)):
        return None
    score = signs + 2 * named + is_text
    found = effect(_LEAST_Z[min(score, len(_LEAST_Z) - 1)], beyond_trend=score < 3 and not is_text)
    return found and Candidate(score, found.z, found.size, name)


def _is_a_predictor(sample: Sample, variable: Variable) -> bool:
    """Whether it has too few levels to be individuals of the response's classes, or beside the individuals known."""
    if sample.response.numbers is None and variable.count < 2 * sample.response.count:
        return True
    if sample.units is None:
        return False
    units = len(pd.unique(sample.units))
    pairs = len(pd.unique(sample.units.astype(np.int64) * (variable.count + 1) + variable.codes))
    is_an_occasion = pairs > 1.5 * units and variable.count <= units  # Such as the visit, which every patient has.
    return variable.count < _MANY or is_an_occasion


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

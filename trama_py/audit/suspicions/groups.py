"""`grupo`: a column of individuals, batches or areas that stand on both sides and tell the response."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import shown
from ...language import say, to_say
from .axes import is_calendar
from .column_names import names_a_time, names_a_unit
from .finding import AuditedSplit, Finding
from .layout import signs_of_ids
from .sample import Sample, Variable, seen_in, some_rows
from .search import Check, Search
from .statistics import Effect, best_by_chance, within_levels

# Between these numbers of levels, a column is an ordinary predictor unless it is laid out as a unit.
_FEWEST_LEVELS = 5
_MANY_LEVELS = 20
_LEAST_SIZE = 0.05
# By the score of signs: the more a column looks like ids, the less it must show.
_LEAST_Z = (4.0, 4.0, 3.0, 2.75, 2.4, 2.4, 2.0)
_LEAST_ON_BOTH_SIDES = 0.1
_MOST_FINDINGS = 2


class Candidate(NamedTuple):
    signs: int
    z: float
    size: float
    name: str


def group_findings(search: Search) -> Iterator[Finding]:
    """The first group found becomes the sample's unit, so that what merely follows from it is not reported too."""
    sample = search.sample
    names = [name for name in sample.predictors if _could_be_ids(search, name)]
    for _ in range(_MOST_FINDINGS):
        candidates = sorted(filter(None, (_candidate(sample, name, len(names)) for name in names)), reverse=True)
        findings = (_on_both_sides(search.split, candidate) for candidate in candidates)
        finding = next(filter(None, findings), None)
        if finding is None:
            return
        yield finding
        (best,) = finding.colunas
        names = [candidate.name for candidate in candidates if candidate.name != best]
        if sample.units is None:
            variable = sample.predictors[best]
            sample.units = np.where(variable.present, variable.codes, variable.count + np.arange(len(sample)))


def _could_be_ids(search: Search, name: str) -> bool:
    variable = search.sample.predictors[name]
    rows = variable.sizes.sum()
    if name in search.split.design or variable.count < _FEWEST_LEVELS:
        return False
    hardly_repeats = rows - variable.count < 5
    if hardly_repeats or variable.sizes.max() > rows / 2:
        return False
    if variable.numbers is not None and not variable.is_whole:
        return False
    if names_a_time(name) or is_calendar(name, variable):
        return False
    return names_a_unit(name) or not _is_a_period(search, variable)


def _is_a_period(search: Search, variable: Variable) -> bool:
    """Such as "março de 2024": its levels follow one another in time, which is for `tempo` to judge."""
    if not search.time_axes:
        return False
    times = search.sample.predictors[search.time_axes[0]]
    codes = variable.codes[np.argsort(times.codes, kind="stable")]
    return bool(times.count > 2 * codes.max() and (codes[1:] == codes[:-1]).mean() > 0.8)


def _candidate(sample: Sample, name: str, rivals: int) -> Candidate | None:
    variable, is_named = sample.predictors[name], names_a_unit(name)
    if not is_named and _is_a_predictor(sample, variable):
        return None
    rows = sample.independent(variable.codes, variable.present)
    views = [sample.scores[rows], sample.adjusted(variable.codes)[rows]]
    margin = _margin(sample, len(rows), is_named, rivals)

    def first_effect(least_z: float, beyond_trend: bool = False) -> Effect | None:
        effects = (within_levels(scores, variable.codes[rows], beyond_trend) for scores in views)
        return next((effect for effect in effects if effect.reaches(Effect(_LEAST_SIZE, least_z + margin))), None)

    if not first_effect(min(_LEAST_Z)):
        return None
    is_text, signs = variable.numbers is None, signs_of_ids(variable, sample.predictors.values())
    counts_in_runs = variable.in_runs and not is_text
    looks_like_ids = is_named or signs >= 2 or variable.count >= _MANY_LEVELS or counts_in_runs
    if not looks_like_ids:
        return None
    if is_named:
        signs += 2
    if is_text:
        signs += 1
    may_be_a_measure = signs < 3 and not is_text
    effect = first_effect(_LEAST_Z[min(signs, len(_LEAST_Z) - 1)], beyond_trend=may_be_a_measure)
    return Candidate(signs, effect.z, effect.size, name) if effect else None


def _margin(sample: Sample, rows: int, is_named: bool, rivals: int) -> float:
    """How much the bar against chance rises."""
    margin = max(np.log10(max(rows, 1) / 50), 0) / 2  # A long table can afford to be surer.
    if not is_named:
        margin += max(best_by_chance(rivals) - 1, 0)  # Among many columns, one will look good by luck.
    if sample.units is not None:
        margin += 1  # Whatever is fixed within a unit borrows the unit's signs.
    return margin


def _is_a_predictor(sample: Sample, variable: Variable) -> bool:
    """Whether it has too few levels to be individuals of the response's classes, or beside the individuals known."""
    if sample.response.numbers is None and variable.count < 2 * sample.response.count:
        return True
    if sample.units is None:
        return False
    units = len(pd.unique(sample.units))
    pairs = len(pd.unique(sample.units.astype(np.int64) * (variable.count + 1) + variable.codes))
    is_an_occasion = pairs > 1.5 * units and variable.count <= units  # Such as the visit, which every patient has.
    return variable.count < _MANY_LEVELS or is_an_occasion


def _on_both_sides(split: AuditedSplit, candidate: Candidate) -> Finding | None:
    name = candidate.name
    test = split.test[name].take(some_rows(len(split.test[name])))
    repeated = float(seen_in(split.train[name], test).mean())
    if repeated < _LEAST_ON_BOTH_SIDES:
        return None
    evidence = say(
        "{column} parece indicar indivíduos, lotes ou áreas: {repeated:.0%} das linhas do teste são de um que está no "
        "treino, onde a coluna explica {size:.0%} da variação de {response}.",
        column=shown(name),
        repeated=repeated,
        size=candidate.size,
        response=shown(split.response),
    )
    call = split.call(estrategia="grupo", grupo=name)
    if split.order:
        advice = say(
            "Esta divisão mede o futuro desses mesmos. Só se a pergunta for sobre outros, use {call}.", call=call
        )
    else:
        advice = say("Para medir o modelo em outros, use {call}.", call=call)
    return Finding("grupo", (name,), f"{evidence} {advice}", candidate.size)


CHECK = Check("grupo", group_findings, to_say("{share:.0%} da variação da resposta"))

"""`resposta`: one predictor, or merely whether it is missing, all but gives the response away."""

from collections.abc import Iterator

import numpy as np

from ...errors import shown
from ...language import say, to_say
from .finding import Finding, without
from .sample import Sample, Variable
from .search import Check, Search
from .statistics import between_pairs

# The most of the response's variation that a giveaway leaves.
_NUMBER_LEFT = 0.02
_CLASSES_LEFT = 0.15
_FEW = 12  # Mismatches. In a small table, an honest predictor can be this lucky.
_FEW_VALUES = 10


def giveaway_findings(search: Search) -> Iterator[Finding]:
    sample, explained = search.sample, search.explained()
    for name in sample.predictors:
        if name in explained:
            continue
        if found := _by_absence(sample, name) or _by_value(sample, name):
            size, evidence = found
            advice = say("Se isso só se sabe depois da resposta, tire a coluna, com {code}.", code=without(name))
            yield Finding("resposta", (name,), f"{evidence} {advice}", size)


def _has_classes(response: Variable) -> bool:
    return response.numbers is None or response.count <= _FEW_VALUES


def _nearly_none(mismatches: float, by_chance: float, unavoidable: int = 0) -> bool:
    if by_chance < _FEW:
        return False
    return mismatches <= unavoidable or mismatches + _FEW <= _CLASSES_LEFT * by_chance


def _by_value(sample: Sample, name: str) -> tuple[float, str] | None:
    size = _likeness_of_nearest(sample, sample.predictors[name])
    if not size:
        return None
    evidence = say(
        "No treino, {column} sozinha explica {size:.0%} da variação de {response}.",
        column=shown(name),
        size=size,
        response=shown(sample.split.response),
    )
    return size, evidence


def _likeness_of_nearest(sample: Sample, variable: Variable) -> float:
    """How alike the response is in rows of equal or nearest value, if that is nearly wholly; or else 0."""
    first, second = sample.neighbours(variable.codes, np.ones(len(sample), bool))
    if variable.numbers is None:
        same = variable.codes[first] == variable.codes[second]
        if same.sum() < len(first) / 2:
            return 0
        first, second = first[same], second[same]
    response = sample.response
    if not _has_classes(response):
        size = between_pairs(sample.scores, first, second).size
        return size if len(first) >= _FEW and size >= 1 - _NUMBER_LEFT else 0
    by_chance = len(first) * (1 - ((response.sizes / len(sample)) ** 2).sum())
    mismatches = int((response.codes[first] != response.codes[second]).sum())
    # Along a number, even a perfect predictor has a mismatch where one class ends and the next begins.
    borders = 0 if variable.numbers is None else response.count - 1
    if not _nearly_none(mismatches, by_chance, min(borders, int(by_chance / 10))):
        return 0
    return 1 - max(mismatches - borders, 0) / by_chance


def _by_absence(sample: Sample, name: str) -> tuple[float, str] | None:
    """A class that the rows with a gap are, or are not."""
    variable, response, rows = sample.predictors[name], sample.response, len(sample)
    if variable.present.all() or not _has_classes(response):
        return None
    gaps = np.bincount(response.codes[~variable.present], minlength=response.count)
    misses_if_gap_is_class = (gaps.sum() - gaps) + (response.sizes - gaps)
    misses = np.minimum(misses_if_gap_is_class, rows - misses_if_gap_is_class)
    by_chance = np.maximum(response.sizes * (rows - response.sizes) / rows, 1)
    level = int(np.argmin((misses + 1) / by_chance))
    if not _nearly_none(2 * misses[level], 2 * by_chance[level]):
        return None
    evidence = say(
        "No treino, saber se {column} está ausente basta para dizer se {response} é {level}, com {misses} erro(s) em "
        "{rows} linhas.",
        column=shown(name),
        response=shown(sample.split.response),
        level=shown(response.name_of(level)),
        misses=misses[level],
        rows=rows,
    )
    return float(1 - misses[level] / by_chance[level]), evidence


CHECK = Check("resposta", giveaway_findings, to_say("{share:.0%} da variação da resposta"))

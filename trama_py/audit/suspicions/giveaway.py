"""`resposta`: one predictor, or merely whether it is missing, all but gives the response away."""

from collections.abc import Collection, Iterator

import numpy as np

from ...errors import shown
from .finding import Finding, share, without
from .sample import Sample, Variable
from .statistics import between_pairs

_NUMBER_LEFT, _CLASSES_LEFT = 0.02, 0.15  # The most of the response's variation that a giveaway leaves.
_FEW = 12  # Mismatches. In a small table, an honest predictor can be this lucky.
_FEW_VALUES = 10


def giveaway_findings(sample: Sample, explained: Collection[str]) -> Iterator[Finding]:
    response = shown(sample.case.response)
    for name, variable in sample.predictors.items():
        if name in explained:
            continue
        way_out = f"Se isso só se sabe depois da resposta, tire a coluna, com {without(name)}."
        if found := _by_absence(sample, variable):
            size, level, misses = found
            message = (
                f"No treino, saber se {shown(name)} está ausente basta para dizer se {response} é {shown(level)}, com "
                f"{misses} erro(s) em {len(sample)} linhas."
            )
            yield Finding("resposta", (name,), f"{message} {way_out}", size)
        elif size := _by_value(sample, variable):
            message = f"No treino, {shown(name)} sozinha explica {share(size)} da variação de {response}."
            yield Finding("resposta", (name,), f"{message} {way_out}", size)


def _has_classes(response: Variable) -> bool:
    return response.numbers is None or response.count <= _FEW_VALUES


def _nearly_none(mismatches: float, by_chance: float, unavoidable: int = 0) -> bool:
    return by_chance >= _FEW and (mismatches <= unavoidable or mismatches + _FEW <= _CLASSES_LEFT * by_chance)


def _by_value(sample: Sample, variable: Variable) -> float:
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
    borders = 0 if variable.numbers is None else response.count - 1
    if not _nearly_none(mismatches, by_chance, min(borders, int(by_chance / 10))):
        return 0
    return 1 - max(mismatches - borders, 0) / by_chance


def _by_absence(sample: Sample, variable: Variable) -> tuple[float, str, int] | None:
    """A class that the missing rows are, or are not: the share explained, its name, and the exceptions."""
    response, rows = sample.response, len(sample)
    if variable.present.all() or not _has_classes(response):
        return None
    gaps = np.bincount(response.codes[~variable.present], minlength=response.count)
    misses = gaps.sum() + response.sizes - 2 * gaps
    misses = np.minimum(misses, rows - misses)
    by_chance = np.maximum(response.sizes * (rows - response.sizes) / rows, 1)
    level = int(np.argmin((misses + 1) / by_chance))
    if not _nearly_none(2 * misses[level], 2 * by_chance[level]):
        return None
    name = response.column.take(np.flatnonzero(response.codes == level)[:1]).text()[0].as_py()
    return float(1 - misses[level] / by_chance[level]), name, int(misses[level])

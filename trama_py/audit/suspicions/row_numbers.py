"""`numero_da_linha`: a row number tells the response. If the table wanders as a series does, it is `tempo`."""

from collections.abc import Iterator

import numpy as np

from ...errors import shown
from ...language import say, to_say
from .axes import instants, is_sorted, row_number
from .column_names import names_a_row
from .finding import AuditedSplit, Finding, strongest, without
from .sample import Sample
from .search import Check, Search
from .statistics import Effect, between_pairs, level_means
from .time import LEAST_MIXED

_LEAST = Effect(0.2, 3.5)
_LEAST_WITH_NO_CLOCK = Effect(0.5, 3.0)


def row_findings(search: Search) -> Iterator[Finding]:
    split, sample, explained = search.split, search.sample, search.design_and_time()
    may_be_time = not search.found and not split.design  # Nothing else accounts for a likeness between neighbours.
    for name, variable in sample.predictors.items():
        places = None if name in explained else row_number(name, variable)
        if places is None:
            continue
        effect = sample.alike(places, variable.present, sample.scores)
        if not effect.reaches(_LEAST):
            continue
        may_count_time = may_be_time and variable.numbers is not None and not names_a_row(name)
        if not (may_count_time and _as_a_series(sample, places)):
            yield _sorted_file(split, name, effect)
            continue
        may_be_time = False
        train, test = instants(split.train[name], split.test[name])
        if (test < np.nanmax(train)).mean() >= LEAST_MIXED:
            yield _counter_of_time(split, name, effect)
    if may_be_time and split.interleaved and _only_measures(sample):
        series = _as_a_series(sample, np.arange(len(sample)))
        if series:
            yield _series_with_no_clock(split, series)


def _as_a_series(sample: Sample, places: np.ndarray) -> Effect | None:
    """The likeness of neighbours, if the table wanders as a series does: no sorting of it gives that."""
    if sample.units is not None or sample.response.numbers is None:
        return None
    pairs = sample.neighbours(places, np.ones(len(sample), bool))
    effect = between_pairs(sample.scores, *pairs)
    if not effect.reaches(_LEAST_WITH_NO_CLOCK):
        return None
    trend = np.linalg.qr(np.vander(places / len(places), 3))[0]

    def wandering(scores: np.ndarray) -> Effect:
        return between_pairs(scores - trend @ (trend.T @ scores), *pairs)

    measures = [v.numbers for v in sample.predictors.values() if v.numbers is not None and v.count > len(sample) / 3]
    sizes = [wandering(values[:, None] / np.ptp(values)).size for values in measures if np.isfinite(values).all()]
    if len(sizes) >= 3 and np.median(sizes) >= _LEAST_WITH_NO_CLOCK.size:
        return effect
    if is_sorted(sample.response.codes[np.argsort(places)]):
        return None
    left = sample.scores
    for variable in sample.strongest:
        if variable.count <= len(sample) / 5:  # The table may be sorted by it.
            left = left - level_means(left, variable.codes)[variable.codes]
    return effect if wandering(left).reaches(_LEAST_WITH_NO_CLOCK) else None


def _only_measures(sample: Sample) -> bool:
    """Whether no column could be what the table was arranged by."""
    for variable in sample.predictors.values():
        has_few_levels = 2 < variable.count < len(sample) / 3
        if variable.numbers is None or (has_few_levels and variable.in_runs):
            return False
    return True


def _sorted_file(split: AuditedSplit, name: str, effect: Effect) -> Finding:
    message = say(
        "{column} parece só numerar as linhas, mas, no treino, linhas vizinhas em {column} têm {response} parecido "
        "(correlação de {size:.0%}), como num arquivo ordenado. Tire-a dos preditores, com {code}.",
        column=shown(name),
        response=shown(split.response),
        size=effect.size,
        code=without(name),
    )
    return Finding("numero_da_linha", (name,), message, effect.size)


def _counter_of_time(split: AuditedSplit, name: str, effect: Effect) -> Finding:
    message = say(
        "No treino, linhas vizinhas em {column} têm {response} parecido (correlação de {size:.0%}), como numa série. "
        "Se a coluna conta o tempo, use {call}.",
        column=shown(name),
        response=shown(split.response),
        size=effect.size,
        call=split.call(estrategia="temporal", ordem=name),
    )
    return Finding("tempo", (name,), message, effect.size)


def _series_with_no_clock(split: AuditedSplit, effect: Effect) -> Finding:
    message = say(
        "No treino, linhas seguidas têm {response} parecido (correlação de {size:.0%}), como numa série. Se a tabela "
        'está na ordem do tempo, numere-a, com dados["t"] = range(len(dados)), e use {call}.',
        response=shown(split.response),
        size=effect.size,
        call=split.call(estrategia="temporal", ordem="t"),
    )
    return Finding("tempo", (), message, effect.size)


CHECK = Check(
    "numero_da_linha",
    lambda search: strongest(row_findings(search)),
    to_say("{share:.0%} de correlação entre vizinhos"),
)

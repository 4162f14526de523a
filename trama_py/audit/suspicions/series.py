"""`tempo` with no column for time: in the table's own order, the response wanders as a series does."""

from collections.abc import Iterator

import numpy as np

from ...errors import shown
from ...language import say
from .axes import names_periods, row_number, steps_against
from .column_names import names_a_row
from .finding import Finding
from .sample import Sample, Variable, sample_size
from .search import Check, Search
from .statistics import Effect, between_pairs, level_means
from .time import CHECK as TIME, LEAST_MIXED, numbering_advice

_LEAST = Effect(0.25, 3.0)
_LEAST_AMONG_BLOCKS = Effect(0.45, 3.0)


def series_findings(search: Search) -> Iterator[Finding]:
    split = search.split
    if search.found or split.design:
        return
    for name, variable in search.sample.predictors.items():
        if variable.numbers is None or names_a_row(name) or row_number(name, variable) is None:
            continue
        if effect := _likeness(search, split.train[name].numbers(), split.test[name].numbers()):
            advice = say("Se {column} conta o tempo, use {call}.", column=shown(name), call=split.by_time(name))
            yield Finding("tempo", (name,), f"{_evidence(search, effect)} {advice}", effect.size)
            return
    if split.places and (effect := _likeness(search, *split.places)):
        yield Finding("tempo", (), f"{_evidence(search, effect)} {numbering_advice(split)}", effect.size)


def _evidence(search: Search, effect: Effect) -> str:
    return say(
        "No treino, linhas seguidas têm {response} parecido (correlação de {size:.0%}), como numa série.",
        response=shown(search.split.response),
        size=effect.size,
    )


def _likeness(search: Search, train: np.ndarray, test: np.ndarray) -> Effect | None:
    """The likeness of neighbours, given each side's places, if the sides are mixed and no sorting explains it."""
    if (test < np.nanmax(train)).mean() < LEAST_MIXED:
        return None
    # An unbroken stretch, since a sample would thin the neighbours out.
    sample = Sample(search.split, np.argsort(train, kind="stable")[: sample_size(len(train))])
    response = sample.response
    if len(sample) < 12 or response.numbers is None or response.count < 5:
        return None
    predictors = sample.predictors.values()
    least = _LEAST_AMONG_BLOCKS if any(map(_has_blocks, predictors)) else _LEAST
    effect = _of_neighbours(sample.scores)
    if not effect.reaches(least) or response.sizes.max() > len(sample) / 2:
        return None
    if any(map(names_periods, predictors)):
        return effect
    if _is_sorted_in_blocks(response):
        return None
    views = _views(sample, response.numbers)
    wanders = any(_of_neighbours(_unexplained(sample, scores)).reaches(least) for scores in views)
    return effect if wanders else None


def _views(sample: Sample, numbers: np.ndarray) -> list[np.ndarray]:
    """The response's ranks; and its values, since under a steady growth ranks keep nothing of the swings."""
    measures = [variable for variable in sample.predictors.values() if not variable.is_whole]
    if any(steps_against(measure.codes) == 0 for measure in measures):
        return [sample.scores]  # Values would mislead in a table that is sorted by a measure.
    return [sample.scores, numbers[:, None]]


def _has_blocks(variable: Variable) -> bool:
    """Whether the table may be arranged by it: it repeats its values, in runs or in order."""
    if not 1 < variable.count <= len(variable.codes) / 2:
        return False
    return (np.diff(variable.codes) == 0).mean() > 0.6 or _is_sorted_in_blocks(variable)


def _of_neighbours(scores: np.ndarray) -> Effect:
    rows = np.arange(len(scores))
    return between_pairs(scores / scores.std(), rows[:-1], rows[1:])


def _is_sorted_in_blocks(variable: Variable) -> bool:
    """Whether it only turns back in a few long jumps. A series that grows also has small dips."""
    steps = np.diff(variable.ranks)
    if np.sign(steps).sum() < 0:
        steps = -steps
    has_dips = ((steps < 0) & (steps > -0.1)).any()
    return bool((steps < 0).mean() < 0.1 and not has_dips)


def _unexplained(sample: Sample, scores: np.ndarray) -> np.ndarray:
    """The scores less the means of the blocks that the table may be arranged in, and less a smooth trend."""
    for variable in sample.predictors.values():
        is_strong = variable.count <= len(sample) / 5 and variable in sample.strongest
        if is_strong or _has_blocks(variable):
            scores = scores - level_means(scores, variable.codes)[variable.codes]
    trend = np.linalg.qr(np.vander(np.linspace(0, 1, len(sample)), 3))[0]
    return scores - trend @ (trend.T @ scores)


CHECK = Check("tempo", series_findings, TIME.strength)

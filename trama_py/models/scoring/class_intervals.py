"""The metrics of predicted classes, with their limits."""

from collections.abc import Sequence

import numpy as np

from .estimate import Estimate
from .jackknife import Level, Limits, Spread, share_limits
from .metrics import ClassScores, Measure, range_of
from .units import Units

_MOST_TOTALS = 1_000_000  # Units times levels. Past it, units are pooled.
_FEWEST_POOLS = 50
_RAREST_LEVELS = 20
_PLAIN_SHARES = {"accuracy", "weighted_recall", "specificity", "precision", "recall"}


def class_estimates(
    real: np.ndarray, predicted: np.ndarray, levels: int, measures: Sequence[Measure], units: Units, confidence: float
) -> list[Estimate]:
    """The jackknife's limits, widened to as far as each measure moves with the recalls of the rarest classes."""
    whole = ClassScores.of(real, predicted, levels)
    values = whole.values(measures)
    is_hit, is_commonest_answer = real == predicted, predicted == whole.flagged.argmax()
    units = units.with_classes(real).with_memory_of(is_hit, is_commonest_answer)
    if units.lack:
        return [Estimate(value, units=units) for value in values]

    observed = np.flatnonzero(whole.support)
    rarest = observed[np.argsort(whole.support[observed], kind="stable")][:_RAREST_LEVELS]
    wanted = [*measures, *(("recall", level) for level in rarest.tolist())]
    each, copies = _unit_scores(real, predicted, levels, units)
    left_out = ClassScores(whole.support - each.support, whole.flagged - each.flagged, whole.hits - each.hits)
    left_out_values = left_out.values(wanted)
    counts = _counts_behind(whole if units.are_rows else each, wanted)
    spread = Spread.of(left_out_values, copies)
    low, high = _by_jackknife(whole, wanted, spread, counts, units.level(confidence), units.are_rows)

    asked = len(measures)  # The rarest classes' recalls come after these.
    down, up = _moved_by_recalls(whole, measures, rarest, (low[asked:], high[asked:]))
    low, high = np.minimum(low[:asked], values - down), np.maximum(high[:asked], values + up)
    low, high = np.maximum(low, _floors(measures)), np.minimum(high, 1)
    return [Estimate(values[n], low[n], high[n], units, left_out_values[:, n], counts[n]) for n in range(asked)]


def _floors(measures: Sequence[Measure]) -> np.ndarray:
    return np.array([range_of(metric)[0] for metric, _ in measures], float)


def _are_plain(measures: Sequence[Measure]) -> list[bool]:
    """Whether each is one count of rows over another."""
    return [metric in _PLAIN_SHARES for metric, _ in measures]


def _by_jackknife(
    whole: ClassScores, measures: Sequence[Measure], spread: Spread, counts: np.ndarray, level: Level, are_rows: bool
) -> Limits:
    if are_rows:  # A count of independent rows has no spread to estimate. With no margin it gets Wilson's own limits.
        margin = np.where(_are_plain(measures), 0, level.normal_quantile * spread.error)
    else:
        margin = spread.margin(level)
    floor = _floors(measures)
    span = 1 - floor
    low, high = share_limits((whole.values(measures) - floor) / span, margin / span, counts, level)
    return floor + low * span, floor + high * span


def _moved_by_recalls(whole: ClassScores, measures: Sequence[Measure], levels: np.ndarray, recalls: Limits) -> Limits:
    """How far down and up each measure goes as the recall of each of `levels` goes to its limits.

    The jackknife sees no doubt in a rare class whose few rows were all hit, or all missed. For balanced accuracy this
    is MOVER, the method of variance estimates recovery.
    """
    is_own = levels[:, None] == np.arange(len(whole.support))
    # A row that is no longer hit goes to the other levels, by their size.
    others = np.where(is_own, 0, whole.support)
    others = others / np.maximum(others.sum(axis=1, keepdims=True), 1)
    support = np.broadcast_to(whole.support, is_own.shape)
    moves = []
    for recall in recalls:
        gained = (recall * whole.support[levels] - whole.hits[levels])[:, None]
        hits = whole.hits + np.where(is_own, gained, 0)
        flagged = np.maximum(whole.flagged + np.where(is_own, gained, -gained * others), hits)
        moves.append(np.nan_to_num(ClassScores(support, flagged, hits).values(measures) - whole.values(measures)))
    down = np.linalg.norm(np.min(moves, axis=0).clip(max=0), axis=0)
    up = np.linalg.norm(np.max(moves, axis=0).clip(min=0), axis=0)
    return np.where(_are_plain(measures), 0, down), np.where(_are_plain(measures), 0, up)


def _unit_scores(
    real: np.ndarray, predicted: np.ndarray, levels: int, units: Units
) -> tuple[ClassScores, np.ndarray | None]:
    """Each unit's counts, and how many units it stands for.

    Independent rows in one cell of the confusion matrix are alike, so one stands for them all.
    """
    most, copies = max(_FEWEST_POOLS, _MOST_TOTALS // levels), None
    if units.of_row is None:
        cells, sizes = np.unique(real * levels + predicted, return_counts=True)
        if len(cells) <= most:
            copies = sizes
        else:
            cells = cells.repeat(sizes)  # In this order, the pools do not depend on that of the rows.
        real, predicted = np.divmod(cells, levels)
    numbers = units.pooled(len(real), most).numbers(len(real))
    count = int(numbers.max()) + 1
    flat = ClassScores.of(numbers * levels + real, numbers * levels + predicted, count * levels)
    support, flagged, hits = (part.reshape(count, levels) for part in (flat.support, flat.flagged, flat.hits))
    return ClassScores(support, flagged, hits), copies


def _counts_behind(scores: ClassScores, measures: Sequence[Measure]) -> np.ndarray:
    """How many observations each measure rests on: rows for the totals of a table, units for those of each unit."""

    def counted(totals: np.ndarray) -> np.ndarray:
        return totals if totals.ndim == 1 else np.count_nonzero(totals, axis=0)

    support = counted(scores.support)
    by_level = {
        "recall": support,
        "precision": counted(scores.flagged),
        "specificity": counted(scores.rows - scores.support),
        "f1": counted(scores.support + scores.flagged - scores.hits),
    }
    in_all = counted(scores.rows)[0]
    observed = support[support > 0]
    # An average that weighs the classes alike is only as sure as their harmonic mean allows.
    in_an_even_average = min(len(observed) ** 2 / (1 / observed).sum(), in_all)

    def behind(metric: str, level: int | None) -> float:
        if level is not None:
            return by_level[metric][level]
        return in_all if metric.startswith(("accuracy", "weighted")) else in_an_even_average

    return np.array([behind(metric, level) for metric, level in measures])

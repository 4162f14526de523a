"""The metrics' confidence limits, on plain arrays. `units` numbers each row's unit from 0; None means rows alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .jackknife import FEWEST_FOR_A_SPREAD, Limits, Spread, positive_limits, share_limits, student_quantile
from .metrics import ClassScores, Measure, error_terms, number_scores, ratio
from .ranking import AucInterval, Ranking
from .units import Units

_MOST_TOTALS = 1_000_000  # Units times levels. Past it, units are pooled.
_FEWEST_POOLS = 50
_PLAIN_SHARES = {"accuracy", "weighted_recall", "specificity", "precision", "recall"}


def number_limits(real: np.ndarray, predicted: np.ndarray, units: np.ndarray | None, confidence: float) -> Limits:
    """For mae, rmse and r2."""
    terms = error_terms(real, predicted)
    totals = np.column_stack(terms if units is None else [np.bincount(units, term) for term in terms])

    def losses(sums: np.ndarray) -> np.ndarray:
        scores = number_scores(sums)
        return np.stack([scores["mae"], scores["rmse"], 1 - scores["r2"]], axis=-1)

    whole = totals.sum(axis=0)
    with np.errstate(invalid="ignore"):
        spread = Spread.of(losses(whole - totals))
    low, high = positive_limits(losses(whole), spread.margin(confidence))
    return np.r_[low[:2], 1 - high[2]], np.r_[high[:2], 1 - low[2]]


def class_limits(
    real: np.ndarray,
    predicted: np.ndarray,
    levels: int,
    measures: Sequence[Measure],
    units: np.ndarray | None,
    confidence: float,
) -> Limits:
    whole = ClassScores.of(real, predicted, levels)
    each, copies = _unit_scores(real, predicted, levels, units)
    rest = ClassScores(whole.support - each.support, whole.flagged - each.flagged, whole.hits - each.hits)
    # Kappa runs from -1.
    floor = np.array([-1.0 if metric == "kappa" else 0 for metric, _ in measures])
    shares, left_out = ((scores.values(measures) - floor) / (1 - floor) for scores in (whole, rest))
    spread = Spread.of(left_out, copies)
    margin = spread.margin(confidence)
    if units is None:  # A count of independent rows has no spread to estimate: it gets Wilson's own limits.
        normal = student_quantile((1 + confidence) / 2, np.array(np.inf))
        margin = np.where([metric in _PLAIN_SHARES for metric, _ in measures], 0, normal * spread.error)
        counts = _counts_behind(whole, measures)
    else:
        counts = _counts_behind(each, measures)
    low, high = share_limits(shares, margin, counts, confidence)
    return floor + low * (1 - floor), floor + high * (1 - floor)


def _unit_scores(
    real: np.ndarray, predicted: np.ndarray, levels: int, units: np.ndarray | None
) -> tuple[ClassScores, np.ndarray | None]:
    """Each unit's counts. Independent rows that fall in one cell of the confusion matrix are copies of one unit."""
    most, copies = max(_FEWEST_POOLS, _MOST_TOTALS // levels), None
    if units is None:
        cells, sizes = np.unique(real * levels + predicted, return_counts=True)
        if len(cells) <= most:
            copies = sizes
        real, predicted = np.divmod(cells if len(cells) <= most else cells.repeat(sizes), levels)
        units = np.arange(len(real))
    count = int(units.max()) + 1
    if count > most:  # Pools of independent units are independent too.
        units, count = np.random.RandomState(0).permutation(count)[units] % most, most
    flat = ClassScores.of(units * levels + real, units * levels + predicted, count * levels)
    return ClassScores(*(part.reshape(count, levels) for part in (flat.support, flat.flagged, flat.hits))), copies


def _counts_behind(scores: ClassScores, measures: Sequence[Measure]) -> np.ndarray:
    """How many observations each measure rests on: rows for the totals of a table, units for those of each unit."""

    def counted(totals: np.ndarray) -> np.ndarray:
        return totals if totals.ndim == 1 else (totals > 0).sum(axis=0)

    support = counted(scores.support)
    support = support[support > 0]
    evenly, by_size = len(support) ** 2 / (1 / support).sum(), counted(scores.rows)[0]
    names = {name for name, level in measures if level is not None}
    by_level = {name: counted(scores.fraction(name)[1] - (name == "f1") * scores.hits) for name in names}
    overall = {
        name: by_size if name.startswith(("accuracy", "weighted")) else min(evenly, by_size) for name, _ in measures
    }
    return np.array([overall[name] if level is None else by_level[name][level] for name, level in measures])


def auc_interval(
    ranking: Ranking, scores: np.ndarray, is_positive: np.ndarray, units: Units, confidence: float
) -> AucInterval:
    if units.lack:
        return AucInterval(note=units.lack)
    if units.of_row is None:
        units = replace(units, of_row=np.arange(len(scores)))
    confidence = units.nominal(confidence)
    fewest = min(np.count_nonzero(np.bincount(units.of_row[side])) for side in (is_positive, ~is_positive))
    if fewest < FEWEST_FOR_A_SPREAD:
        return AucInterval(
            note=f"IC indisponível: uma das classes só aparece em {fewest} de {units.title}, e são precisos "
            f"{FEWEST_FOR_A_SPREAD}. Use um teste maior."
        )
    spread = _auc_spread(scores, is_positive, units.of_row)
    if spread.error < 1e-12:
        return AucInterval(0, note="IC degenerado: o erro-padrão é zero. Use um teste maior.")
    low, high = share_limits(np.array(ranking.auc()), spread.margin(confidence), np.array(fewest), confidence)
    return AucInterval(float(spread.error), float(low), float(high))


def _auc_spread(scores: np.ndarray, is_positive: np.ndarray, units: np.ndarray) -> Spread:
    """Without a unit, the pairs that are left are all of them, less those that hold a row of it."""
    count = int(units.max()) + 1
    ranks = np.unique(scores, return_inverse=True)[1]
    ordered = _pairs_in_order(ranks, is_positive)
    positives, negatives = (np.bincount(units[side], minlength=count) for side in (is_positive, ~is_positive))
    # Ranked unit by unit, a positive row is also above the negatives of all the units before its own.
    by_unit = _pairs_in_order(np.unique(units * len(ranks) + ranks, return_inverse=True)[1], is_positive)
    within = np.bincount(units, by_unit * is_positive) - positives * (negatives.cumsum() - negatives)
    left = ordered[is_positive].sum() - np.bincount(units, ordered) + within
    return Spread.of(ratio(left, (positives.sum() - positives) * (negatives.sum() - negatives)))


def _pairs_in_order(ranks: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    """For each row, the rows of the other class that it is in the right order with, ties counting half."""
    positives, negatives = (np.bincount(ranks, side) for side in (is_positive, ~is_positive))
    below, above = negatives.cumsum() - negatives / 2, positives.sum() - positives.cumsum() + positives / 2
    return np.where(is_positive, below[ranks], above[ranks])

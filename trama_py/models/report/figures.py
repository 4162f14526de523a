"""The report's metrics, for each model."""

import math
from dataclasses import replace

import numpy as np

from ..scoring.auc_intervals import auc_estimate
from ..scoring.class_intervals import class_estimates
from ..scoring.estimate import Estimate
from ..scoring.jackknife import Spread, share_limits
from ..scoring.metrics import Measure, ratio
from ..scoring.number_intervals import loss_estimate, number_estimates
from ..scoring.units import Units
from .answers import REFERENCE, Answers
from .calibration import LEAST_PROBABILITY, calibration_line

Figures = dict[str, Estimate]  # By metric.

SHARES_OF_TWO: dict[str, Measure] = {
    "sensitivity": ("recall", 1),
    "specificity": ("recall", 0),
    "ppv": ("precision", 1),
    "npv": ("precision", 0),
}
_SET_BY_ANY_CONSTANT = ("roc_auc", "sensitivity", "specificity")


def figures_by_model(
    real: np.ndarray, answers: dict[str, Answers], levels: int, positive: int | None, units: Units, confidence: float
) -> dict[str, Figures]:
    """`levels` is 0 for a number. The units must be numbered, so that every model leaves out the same ones."""
    if not levels:
        return {name: number_estimates(real, own.predicted, units, confidence) for name, own in answers.items()}
    by_model: dict[str, Figures] = {}
    for name, own in answers.items():
        if name == REFERENCE:  # It comes last. Its one answer cannot show a drift that a model's answers do.
            units = next(iter(by_model.values()))["accuracy"].units
        by_model[name] = _class_figures(real, own, levels, positive, units, confidence)
    return by_model


def _class_figures(
    real: np.ndarray, answers: Answers, levels: int, positive: int | None, units: Units, confidence: float
) -> Figures:
    figures = {}
    units = units.with_classes(real)
    if answers.shares is not None:
        for level in range(1, levels):
            units = units.with_memory_of((real == level) - answers.shares[level])
            if (drifting := units.with_memory_of(answers.shares[level])).lack:
                units = drifting  # Probabilities show a drift that the classes hide. Short of one, they widen nothing.
        figures["roc_auc"] = _auc(real, answers.shares, positive, units, confidence)
        figures |= _probability_losses(real, answers.shares, units, confidence)
    [figures["accuracy"]] = class_estimates(real, answers.predicted, levels, [("accuracy", None)], units, confidence)
    if positive is None:
        return figures
    is_positive, is_flagged = real == positive, answers.predicted == positive
    measures = list(SHARES_OF_TWO.values())
    shares = class_estimates(is_positive.astype(int), is_flagged.astype(int), 2, measures, units, confidence)
    figures |= dict(zip(SHARES_OF_TWO, shares, strict=True))
    if answers.shares is not None:
        figures |= calibration_line(is_positive, answers.shares[positive], units, confidence)
    return figures


def within_reach_of_a_constant(reference: Figures) -> Figures:
    """In any test, one answer for all rows has an AUC of 0.5, a sensitivity of 0 or 1, and an r2 of 0 at most."""
    if "r2" in reference:
        return reference | {"r2": replace(reference["r2"], high=float(np.minimum(reference["r2"].high, 0)))}
    fixed = [metric for metric in _SET_BY_ANY_CONSTANT if metric in reference]
    return reference | {metric: replace(reference[metric], low=math.nan, high=math.nan) for metric in fixed}


def _auc(real: np.ndarray, shares: np.ndarray, positive: int | None, units: Units, confidence: float) -> Estimate:
    present = np.flatnonzero(np.bincount(real)).tolist()
    ranked = present if positive is None else [positive]
    if len(present) < 2 or ranked[0] not in present:
        return Estimate(math.nan)
    return auc_estimate(real, {level: shares[level] for level in ranked}, units, confidence)


def _probability_losses(real: np.ndarray, shares: np.ndarray, units: Units, confidence: float) -> Figures:
    """As scikit-learn has them. Both are made mostly of a few confident mistakes, and a test may hold none."""
    of_true_class = shares[real, np.arange(len(real))]
    half_squares = ((shares**2).sum(axis=0) - 2 * of_true_class + 1).clip(0, 2) / 2
    units = units.with_memory_of(half_squares)
    return {
        "brier": _brier(half_squares, 1 if len(shares) == 2 else 2, units, confidence),
        "log_loss": _log_loss(of_true_class, shares, units, confidence),
    }


def _brier(half_squares: np.ndarray, most: int, units: Units, confidence: float) -> Estimate:
    """It runs to `most`: 1 for two classes, and 2 for more."""
    mean, rows = float(half_squares.mean()), len(half_squares)
    if units.lack:
        return Estimate(most * mean, units=units)
    level, left_out = units.level(confidence), _mean_without_each(half_squares, units)
    observations = units.count_with(np.ones(rows, bool))
    low, high = share_limits(np.array(mean), Spread.of(left_out).margin(level), np.array(observations), level)
    with_unseen_mistakes = (mean * rows + level.unseen) / (rows + level.unseen)
    highest = min(max(float(high), with_unseen_mistakes) + units.hidden_by_calm(mean), 1)
    return Estimate(most * mean, most * float(low), most * highest, units, most * left_out)


def _log_loss(of_true_class: np.ndarray, shares: np.ndarray, units: Units, confidence: float) -> Estimate:
    """A mistake that was not seen costs as much as this model is confident."""
    surprises = _surprise(of_true_class)
    mean = float(surprises.mean())
    if units.lack:
        return Estimate(mean, units=units)
    of_another_class = (1 - shares.max(axis=0)) / max(len(shares) - 1, 1)
    extra_cost = max(float(_surprise(of_another_class).mean()) - mean, 0)
    mistakes = units.level(confidence).unseen * units.share_that_errs_together(len(surprises))
    unseen_rise = extra_cost * mistakes / (1 + mistakes)
    return loss_estimate(mean, _mean_without_each(surprises, units), unseen_rise, units, confidence)


def _surprise(probability: np.ndarray) -> np.ndarray:
    return -np.log(probability.clip(LEAST_PROBABILITY, 1))


def _mean_without_each(values: np.ndarray, units: Units) -> np.ndarray:
    return ratio(values.sum() - units.totals(values), len(values) - units.totals(np.ones(len(values))))

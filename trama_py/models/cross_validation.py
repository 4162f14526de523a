"""The folds that a model is cross-validated on, and what it predicts in each."""

from collections.abc import Sequence

from ..errors import error
from ..language import say
from ..rows.stream import Stream
from ..splitting.designs.base import Design, Fold
from .engines.run import Fit, Predictions
from .sample import Sample
from .settings import Settings

_FOLDS_IN_R = 5


def own_folds(design: Design, sample: Sample, seed: int) -> list[Fold]:
    """Those of `validacao="cruzada"`: five, or as many as the rows allow."""
    classes = bool(sample.levels)
    most, limit = design.most_folds(sample.y, classes)
    if most < 2:
        message = say(
            "A validação cruzada pede 2 folds, e o máximo aqui é {most} ({limit}). Avalie numa tabela de teste.",
            most=most,
            limit=limit,
        )
        raise error("not_applicable", message, "models")
    return design.folds(sample.y, classes, min(_FOLDS_IN_R, most), Stream(seed))


def fold_predictions(sample: Sample, settings: Settings, folds: Sequence[Fold]) -> list[Predictions]:
    """For each fold's validation rows, by a model that was fitted on its training rows."""
    predictions = []
    for training, validation in folds:
        fit = Fit.of(sample.subset(training), settings)
        predictions.append(fit.predict_among(sample.table.take(validation), sample.levels))
    return predictions

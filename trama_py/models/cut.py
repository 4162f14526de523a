"""`corte`: the probability from which a model of two classes predicts the second."""

import numpy as np

from ..errors import TramaError, error
from ..language import say
from ..rows.stream import Stream
from ..splitting.designs.base import Fold
from .sample import Sample
from .scoring.ranking import Ranking
from .settings import Settings

_FOLDS = 5


def check_cut(sample: Sample, settings: Settings) -> None:
    """A cut that could not be obeyed is refused before anything is fitted."""
    if not settings.has_cut:
        return
    if len(sample.levels or ()) != 2:
        message = say('`corte` pede duas classes. Tire-o, ou, se os números são classes, passe tarefa="classificacao".')
        raise error("bad_param", message)
    if settings.is_estimator and not hasattr(settings.modelo, "predict_proba"):
        message = say("O estimador não dá probabilidades. Tire `corte`, ou ponha-o num CalibratedClassifierCV.")
        raise error("bad_param", message)


def folds_for_cut(sample: Sample, settings: Settings) -> list[Fold]:
    """The folds of `validacao="cruzada"`, but for those that have one class alone to learn from."""
    if settings.has_fixed_folds:
        message = say('corte="youden" refaz o ajuste em cada fold. Passe um número, ou um estimador sem `cv` fixo.')
        raise error("bad_param", message)
    design = sample.own_design
    if isinstance(design, TramaError):
        raise design
    folds: list[Fold] = []
    if design is not None:
        most, _ = design.most_folds(sample.y, True)
        if most >= 2:
            folds = design.folds(sample.y, True, min(_FOLDS, most), Stream(settings.seed))
    folds = [(training, validation) for training, validation in folds if np.ptp(sample.y[training]) > 0]
    validated_classes = {level for _, validation in folds for level in np.unique(sample.y[validation])}
    if len(validated_classes) < 2:
        message = say('corte="youden" pede folds com as duas classes, e estas linhas não os dão. Passe um número.')
        raise error("bad_folds", message)
    return folds


def youden_cut(scores: np.ndarray, is_second: np.ndarray) -> float:
    """Where sensitivity plus specificity is greatest. It lies halfway between two scores, as new ones will differ."""
    ranking = Ranking(scores, is_second)
    gains = ranking.true / ranking.positives - ranking.false / ranking.negatives
    best = int(gains.argmax())
    if gains[best] <= 0:
        return float(is_second.mean())  # No cut beats chance. This is the best one for true probabilities.
    return float(ranking.thresholds[best : best + 2].mean())

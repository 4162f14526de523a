"""trama's own folds, which each design makes, with repeats; and a bootstrap of the design's unit."""

import numpy as np
import pandas as pd

from ...errors import error
from ...language import say
from ...rows.stream import Stream
from ..designs.base import Fold
from .plan import Plan, out_of_bag, rows_of_each


def resamples(plan: Plan, stream: Stream) -> list[Fold]:
    recipe = plan.design.recipe
    if not plan.design.draws_at_random and (plan.bootstrap or plan.repeats > 1):
        message = say("Estes folds não são sorteados. Tire `repeticoes` e `bootstrap`, e use mais folds.")
        raise error("bad_option", message)
    if recipe.estrategia == "grupo_estratificado" and not plan.stratify:
        raise error("bad_option", say('Para folds por grupo sem estratos, passe estrategia="grupo" e `grupo`.'))
    has_classes = isinstance(plan.response.values, pd.Categorical)
    y = plan.response.values.codes.astype(np.intp) if has_classes else plan.response.numbers()
    by_class = has_classes and plan.stratify
    if plan.bootstrap:
        return _bootstraps(plan, y if by_class else np.zeros(len(y), np.int8), stream)
    return [fold for _ in range(plan.repeats) for fold in plan.design.folds(y, by_class, plan.count, stream)]


def _bootstraps(plan: Plan, classes: np.ndarray, stream: Stream) -> list[Fold]:
    """Whole clusters are drawn where the design has them, and else rows, class by class."""
    rows = np.arange(len(classes))
    clusters = plan.design.clusters()
    if plan.design.recipe.margem or (plan.design.names and clusters is None):
        raise error("bad_option", say("O bootstrap não guarda a margem entre treino e validação. Tire `bootstrap`."))
    if clusters is None:
        clusters, strata = rows, rows_of_each(classes)
    else:
        strata = [np.arange(clusters.max() + 1)]
    folds = []
    for _ in range(plan.count):
        drawn = np.concatenate([members[stream.indices(len(members), len(members))] for members in strata])
        copies = np.bincount(drawn, minlength=len(drawn))
        folds.append(out_of_bag(np.repeat(rows, copies[clusters]), len(rows)))
    return folds

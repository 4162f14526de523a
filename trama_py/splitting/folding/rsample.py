"""rsample's `vfold_cv`, `group_vfold_cv` and `bootstraps`."""

import numpy as np

from ...errors import error
from ...language import say
from ...rows.stream import Stream
from ..designs.base import Fold, check_fold_count
from ..designs.packages.rsample import rsample_strata
from ..r_rules import deal
from .plan import Plan, check_rows_are_free, dealt, out_of_bag, rows_of_each


def resamples(plan: Plan, stream: Stream) -> list[Fold]:
    if plan.design.recipe.estrategia in ("grupo", "estavel"):  # The folds of both are whole groups, at random.
        return _group_vfold_cv(plan, stream)
    check_rows_are_free(plan)
    if plan.bootstrap:
        return _bootstraps(plan, stream)
    check_fold_count(plan.count, len(plan.response), say("as linhas"))
    folds = []
    for _ in range(plan.repeats):
        strata = _strata(plan, stream)
        folds += dealt(strata, [deal(len(rows), plan.count, stream) for rows in strata], plan.count)
    return folds


def _strata(plan: Plan, stream: Stream) -> list[np.ndarray]:
    if plan.stratify:
        return rows_of_each(rsample_strata(plan.response, stream))
    return [np.arange(len(plan.response))]


def _bootstraps(plan: Plan, stream: Stream) -> list[Fold]:
    """Each stratum makes all its resamples before the next."""
    drawn = [
        rows[stream.indices(len(rows), plan.count * len(rows))].reshape(plan.count, -1)
        for rows in _strata(plan, stream)
    ]
    if plan.stratify:  # Only then does rsample sort the rows that each stratum drew.
        drawn = [np.sort(rows) for rows in drawn]
    return [out_of_bag(rows, len(plan.response)) for rows in np.hstack(drawn)]


def _group_vfold_cv(plan: Plan, stream: Stream) -> list[Fold]:
    if plan.bootstrap:
        raise error("bad_option", say("O bootstrap por grupo do rsample não é reproduzido aqui. Tire `pacote`."))
    groups = plan.design.clusters()
    assert groups is not None
    count = int(groups.max()) + 1
    check_fold_count(plan.count, count, say("os grupos"))
    folds = []
    for _ in range(plan.repeats):
        folds += dealt([np.arange(len(groups))], [deal(count, plan.count, stream)[groups]], plan.count)
    return folds

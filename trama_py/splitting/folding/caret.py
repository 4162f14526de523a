"""caret's `createFolds`, `createMultiFolds` and `createResample`, and the resamples that `train` makes with them."""

import numpy as np

from ...arguments import LARGEST_INTEGER
from ...errors import error
from ...language import say
from ...rows.stream import Stream
from ..designs.base import Fold, check_fold_count
from ..designs.packages.base import in_text_order
from ..strata import bins_of, quantiles
from .plan import Plan, check_rows_are_free, dealt, out_of_bag, rows_of_each


def resamples(plan: Plan, stream: Stream) -> list[Fold]:
    _check(plan)
    rows = len(plan.response)
    if plan.bootstrap:
        return [out_of_bag(np.sort(stream.indices(rows, rows)), rows) for _ in range(plan.count)]
    if plan.count == rows:  # Each row is a fold, with no draw.
        return dealt([np.arange(rows)], [np.arange(rows)], rows) * plan.repeats
    if plan.response.kind == "number":
        strata = rows_of_each(_bins(plan.response.numbers(), plan.count))
    else:
        strata = rows_of_each(in_text_order(plan.response))
    folds = []
    for _ in range(plan.repeats):
        folds += dealt(strata, [_deal(len(stratum), plan.count, stream) for stratum in strata], plan.count)
    return folds


def resamples_of_train(plan: Plan, stream: Stream) -> list[Fold]:
    """`train` draws a seed for its resamples. What it draws afterwards depends on its grid."""
    _check(plan)
    seed = stream.index(LARGEST_INTEGER) + 1
    stream.lost_track_of_r = True
    return resamples(plan, Stream(seed, stream.rounding))


def _check(plan: Plan) -> None:
    check_rows_are_free(plan)
    if plan.bootstrap:
        return
    if not plan.stratify:
        raise error("bad_option", say("Os folds do caret são sempre estratificados. Tire `estratificar`, ou `pacote`."))
    check_fold_count(plan.count, len(plan.response), say("as linhas"))


def _deal(rows: int, count: int, stream: Stream) -> np.ndarray:
    """Whole rounds of the folds' numbers and a drawn rest, shuffled."""
    rounds, rest = divmod(rows, count)
    one_round = np.arange(count, dtype=np.min_scalar_type(count))
    numbers = np.concatenate([np.tile(one_round, rounds), one_round[stream.sample(count, rest)]])
    if rounds == 0:  # These are already in drawn order.
        return numbers
    return numbers.take(stream.sample(rows, rows))


def _bins(values: np.ndarray, count: int) -> np.ndarray:
    """Each row's bin, numbered as R sorts the bins' labels: "(10,25]", "(5,10]", and the lowest, "[1,5]", last."""
    edges = np.unique(quantiles(values, min(5, max(2, len(values) // count)) - 1))
    bins = bins_of(values, edges[1:-1])
    for digits in range(3, 13):
        written = [f"{edge + 0.0:.{digits}g},".replace("inf", "Inf") for edge in edges]  # Adding 0 turns -0 into 0.
        if len(set(written)) == len(edges):
            order = [*sorted(range(1, len(edges) - 1), key=written.__getitem__), 0]
            return np.argsort(order).astype(np.int8)[bins]
    return bins  # R numbers the bins whose edges it cannot write apart.

"""`provas`: the leaks that were made before the split, sought in the sides put together again."""

import numpy as np
import pandas as pd

from ..leaks import Leak, find_leaks
from ..leaks.leak import restored
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..mark.mark import TRAIN
from .sides import Pair, end_to_end


def is_inner(test: pd.DataFrame) -> bool:
    """Whether the sides were cut from a training side, on which any step is honest."""
    mark = origem(test)
    return mark is not None and (mark.papel == TRAIN or len(mark.tested) > 1)


def places_in_table(*sides: pd.DataFrame) -> list[np.ndarray]:
    """Where each side's rows stood before the split, if the index still shows it; or else nothing."""
    labels = [side.index for side in sides]
    if labels[0].dtype.kind not in "iuM" or any(index.dtype != labels[0].dtype for index in labels):
        return []
    joined = labels[0].append(labels[1:])
    if joined.hasnans:
        return []
    order = joined.argsort(kind="stable")
    ordered = joined.take(order)
    if (ordered[1:] == ordered[:-1]).any():
        return []
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return np.split(places, np.cumsum([len(side) for side in sides[:-1]]))


def earlier_leaks(pair: Pair, validation: pd.DataFrame | None, recipe: Recipe) -> tuple[Leak, ...]:
    """Those that the sides prove, and those that the mark kept from the split, which had every row in its order."""
    train, test = pair.frames
    can_be_sought = recipe.resposta in pair.test and not is_inner(test)
    found = _in_sides(pair, validation, recipe) if can_be_sought else ()
    mark = origem(test) or origem(train)
    kept = restored((leak for split in mark.splits for leak in split.leaks), pair.test) if mark else []
    return (*found, *(leak for leak in kept if leak.tipo not in {own.tipo for own in found}))


def _in_sides(pair: Pair, validation: pd.DataFrame | None, recipe: Recipe) -> tuple[Leak, ...]:
    frames, sides = list(pair.frames), [pair.train, pair.test]
    if validation is not None:
        frames.append(validation)
        sides.append(Pair(frames[0], validation).test)
    names = [name for name in pair.test if name in sides[-1]]
    columns = {name: end_to_end(*(side[name] for side in sides)) for name in names}
    held_out = np.arange(sum(map(len, frames))) >= len(frames[0])
    if places := places_in_table(*frames):
        order = np.empty(len(held_out), np.intp)
        order[np.concatenate(places)] = np.arange(len(order))
        columns, held_out = {name: column.take(order) for name, column in columns.items()}, held_out[order]
    return find_leaks(columns, recipe.resposta, recipe.ordem, recipe.grupo, held_out)

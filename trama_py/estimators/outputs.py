"""What a protected step hands on with its output: the mark, each row's unit, and what it learnt from those rows."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import issparse

from ..mark.access import marked
from ..mark.arrays import hashes_of, remember_array
from ..mark.carrier import MARK, REMARKS, SUPERVISED, current_mark
from ..mark.following import set_trail, trail_of
from ..mark.mark import Mark
from ..mark.stored import encode, needs_following
from ..mark.tracing import positions_by_hash
from ..mark.trail import Trail
from ..table.frames import Table
from . import steps
from .array_fit import stand_in
from .tables import row_count


def transformed_like(result: object, X: object, remarks: Mapping[str, str]) -> object:
    """A transformer's output, which has the rows of X."""
    source = stand_in(X)
    return _handed_on(result, current_mark(source), trail_of(source), {**_remarks_of(source), **remarks})


def resampled_like(results: tuple[object, ...], X: object, remarks: Mapping[str, str], sampler: object) -> object:
    """A sampler's X and y, which have some rows of X, and perhaps new ones."""
    source = stand_in(X)
    mark, trail = current_mark(source), trail_of(source)
    if mark and steps.added_rows(sampler):
        mark = mark.multiplied()
    if trail:
        drawn = getattr(sampler, "sample_indices_", None)
        trail = trail.at(positions_by_hash(hashes_of(results[0]), hashes_of(X)) if drawn is None else drawn)
    return tuple(_handed_on(result, mark, trail, {**_remarks_of(source), **remarks}) for result in results)


def _remarks_of(source: Table | None) -> dict[str, str]:
    return {} if source is None else {name: source.attrs[name] for name in REMARKS if name in source.attrs}


def _handed_on(result: object, mark: Mark | None, trail: Trail | None, remarks: dict[str, str]) -> object:
    if isinstance(result, np.ndarray) or issparse(result):
        text = encode(mark)
        if trail and trail.rows == row_count(result) and needs_following(text):
            remember_array(result, remarks | {MARK: text}, trail)
        else:
            remember_array(result, remarks if SUPERVISED in remarks else {}, None)
    elif isinstance(result, Table) and (mark or remarks):
        result = marked(result, mark)
        result.attrs.update(remarks)
        set_trail(result, trail)
    return result

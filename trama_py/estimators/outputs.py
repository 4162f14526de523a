"""What a protected step hands on with its output: the mark, each row's unit, and what it learnt from those rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..mark.access import marked
from ..mark.arrays import hashes_of, remember_array
from ..mark.carrier import MARK, REMARKS, SUPERVISED, current_mark
from ..mark.following import set_trail, trail_of
from ..mark.stored import encode, needs_following
from ..mark.tracing import positions_by_hash
from ..table.frames import Table
from . import steps
from .array_fit import stand_in
from .tables import row_count


def transformed_like(result: object, X: object, remarks: Mapping[str, str]) -> object:
    """A transformer's output, which has the rows of X."""
    return _handed_on(result, stand_in(X), remarks, None, grown=False)


def resampled_like(results: tuple[object, ...], X: object, remarks: Mapping[str, str], sampler: object) -> object:
    """A sampler's X and y, which have some rows of X, and perhaps new ones."""
    source = stand_in(X)
    positions = getattr(sampler, "sample_indices_", None)
    if positions is None:
        positions = positions_by_hash(hashes_of(results[0]), hashes_of(X))
    return tuple(_handed_on(result, source, remarks, positions, steps.added_rows(sampler)) for result in results)


def _handed_on(
    result: object, source: Table | None, remarks: Mapping[str, str], rows: np.ndarray | None, grown: bool
) -> object:
    """`rows` are the result's positions in the source, if it does not have them all in place."""
    attrs = {} if source is None else {name: source.attrs[name] for name in REMARKS if name in source.attrs}
    attrs.update(remarks)
    mark, trail = current_mark(source), trail_of(source)
    if mark and grown:
        mark = mark.multiplied()
    if trail and rows is not None:
        trail = trail.at(rows)
    if isinstance(result, pd.DataFrame | pd.Series) and (mark or attrs):
        result = marked(result, mark)
        result.attrs.update(attrs)
        set_trail(result, trail)
    elif isinstance(result, np.ndarray) or issparse(result):
        text = encode(mark)
        if trail and trail.rows == row_count(result) and needs_following(text):
            remember_array(result, attrs | {MARK: text}, trail)
        else:
            remember_array(result, attrs if SUPERVISED in attrs else {}, None)
    return result

"""What a protected step hands on with its output: the mark, and what it learnt from those rows."""

from collections.abc import Mapping
from weakref import finalize

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..guards.fitting import check_folds
from ..mark.carrier import REMARKS, SUPERVISED, current_mark, marked
from ..table.frames import Table

# An array has no `attrs`, and is a transformer's usual output. So it is known by its id, while it lives.
_supervised_arrays: dict[int, str] = {}


def marked_like(result: object, source: object, remarks: Mapping[str, str], grown: bool = False) -> object:
    if isinstance(result, tuple):
        return tuple(marked_like(part, source, remarks, grown) for part in result)
    said, mark = {**_remarks_on(source), **remarks}, current_mark(source)
    if isinstance(result, Table) and (mark or said):
        result = marked(result, mark.multiplied() if mark and grown else mark)
        result.attrs.update(said)
    elif SUPERVISED in said and (isinstance(result, np.ndarray) or issparse(result)) and result is not source:
        _supervised_arrays[id(result)] = said[SUPERVISED]
        finalize(result, _supervised_arrays.pop, id(result), None)
    return result


def check_unsupervised(X: object) -> None:
    """`check_folds`, for an array too."""
    if SUPERVISED in (remarks := _remarks_on(X)):
        holder = pd.DataFrame()
        holder.attrs.update(remarks)
        check_folds(holder)


def _remarks_on(X: object) -> dict[str, str]:
    if isinstance(X, Table):
        return {remark: X.attrs[remark] for remark in REMARKS if remark in X.attrs}
    return {SUPERVISED: _supervised_arrays[id(X)]} if id(X) in _supervised_arrays else {}

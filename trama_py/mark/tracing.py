"""Where a table's rows stood in the table that it was made from, when pandas does not say."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..rows.hashes import cell_hashes, row_hashes, with_labels
from ..table.column import Column
from ..table.frames import ArrayLike, Table, arrays_of, columns_of, names_of

_SAMPLE = 300


def positions_in(result: Table, source: Table, origins: np.ndarray | None = None) -> np.ndarray | None:
    """Where each row of `result` stood in `source`, judged by its values. None if any row cannot be placed.

    Identical rows of the source stand for each other. With `origins`, only if they are copies of the same row.
    """
    for guess in _guesses(result.index, source.index):
        if _holds_rows(result, source, guess):
            return guess
    if len(source) > 100 * len(result) + 1000:
        return None  # A loop over many small groups must not read the whole source each time.
    if result.ndim != source.ndim:
        return None
    shared = sorted(set(names_of(result)) & set(names_of(source)))
    if not shared:
        return None
    hashes, source_hashes = (row_hashes(columns_of(table, shared).values(), len(table)) for table in (result, source))
    if origins is not None:
        is_copy = pd.DataFrame({"values": source_hashes, "origin": origins}).duplicated()
        originals = np.flatnonzero(~is_copy)
        positions = positions_by_hash(hashes, source_hashes[originals])
        return None if (positions < 0).any() else originals[positions]
    labelled = paired(with_labels(hashes, result.index), with_labels(source_hashes, source.index))
    return paired(hashes, source_hashes) if labelled is None else labelled


def positions_by_label(labels: pd.Index, source: pd.Index) -> np.ndarray:
    """Where rows that kept their labels stood. It is -1 for those that the labels cannot tell."""
    if labels.equals(source):
        return np.arange(len(labels))
    if labels.nlevels != source.nlevels:
        return np.full(len(labels), -1)
    if source.is_unique:
        return source.get_indexer(labels)
    # `drop` and `loc` treat all the rows of one label alike.
    for guess in (np.flatnonzero(source.isin(labels)), source.get_indexer_for(labels.unique())):
        if source[guess].equals(labels):
            return guess
    return np.full(len(labels), -1)


def is_view(labels: pd.Index, source: pd.Index) -> bool:
    """Whether whole-number labels lie in the source's own memory, as those of each group in a loop do."""
    if type(labels) is not pd.Index or type(source) is not pd.Index or source.dtype != np.int64:
        return False
    return np.may_share_memory(labels.values, source.values)


def positions_of_view(labels: pd.Index, source: pd.Index) -> np.ndarray:
    """Where such a view stands in the source. That is exact even if the labels repeat."""
    own, whole = labels.to_numpy(), source.to_numpy()
    offsets = own.ctypes.data - whole.ctypes.data + np.arange(len(own)) * own.strides[0]
    return offsets // whole.strides[0]


def positions_by_hash(hashes: np.ndarray, source: np.ndarray) -> np.ndarray:
    """Where each hash stands in `source`. It is -1 for one that is not there, or is there more than once."""
    alone = np.flatnonzero(~pd.Index(source).duplicated(keep=False))
    found = pd.Index(source[alone]).get_indexer(pd.Index(hashes))
    return np.append(alone, -1)[found]  # What is not found is -1, and so takes the last.


def has_same_rows(result: Table, source: Table) -> bool:
    """Whether a merge left the source's rows as they stood, going by a sample that is spread over all of them."""
    if len(result) != len(source):
        return False
    sample = np.arange(0, len(source), len(source) // _SAMPLE + 1)
    ours, theirs = arrays_of(result), arrays_of(source)
    shared = ours.keys() & theirs.keys()
    return bool(shared) and all(are_equal(ours[name].take(sample), theirs[name].take(sample)) for name in shared)


def _holds_rows(result: Table, source: Table, positions: np.ndarray) -> bool:
    """Whether the columns that both have are, in `result`, the source's at these positions."""
    ours, theirs = arrays_of(result), arrays_of(source)
    shared = ours.keys() & theirs.keys() if result.ndim == source.ndim else ()
    return bool(shared) and all(are_equal(ours[name], theirs[name].take(positions)) for name in shared)


def are_equal(ours: ArrayLike, theirs: ArrayLike) -> bool:
    has_same_dtype = ours.dtype == theirs.dtype
    if has_same_dtype and isinstance(ours, np.ndarray) and ours.dtype != object:
        return ours.tobytes() == np.asarray(theirs).tobytes()
    if has_same_dtype and isinstance(ours, ExtensionArray):
        return ours.equals(theirs)  # type: ignore[attr-defined]
    return np.array_equal(cell_hashes(Column(ours)), cell_hashes(Column(theirs)))


def _guesses(labels: pd.Index, source: pd.Index) -> Iterator[np.ndarray]:
    if labels.nlevels == source.nlevels and source.is_unique:
        found = source.get_indexer(labels)
        if (found >= 0).all():
            yield found
    elif len(labels) <= len(source):
        for start in (0, len(source) - len(labels)):
            if labels.equals(source[start : start + len(labels)]):
                yield np.arange(start, start + len(labels))


def paired(hashes: np.ndarray, source: np.ndarray) -> np.ndarray | None:
    """Pair rows by hash. Identical rows are interchangeable, so they are paired in order and in proportion."""
    order, source_order = np.argsort(hashes, kind="stable"), np.argsort(source, kind="stable")
    sought, ranked = hashes[order], source[source_order]
    first = np.searchsorted(ranked, sought)
    copies = np.searchsorted(ranked, sought, "right") - first
    if not copies.all():
        return None
    own_first = np.searchsorted(sought, sought)
    own_copies = np.searchsorted(sought, sought, "right") - own_first
    turn = np.arange(len(hashes)) - own_first  # 0 for a row's first copy, 1 for its second.
    positions = np.empty(len(hashes), np.intp)
    positions[order] = source_order[first + turn * copies // own_copies]
    return positions

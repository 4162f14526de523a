"""What each kind of pandas operation makes of the marks of its inputs. Ordinary ones never parse a mark."""

from typing import Any

import numpy as np
import pandas as pd

from ..table.frames import Table
from . import stacks
from .mark import TEST, Mark
from .stored import decode, encode, is_stack

# These leave the row labels as they were even when they move the rows.
_MAY_REORDER = {"sort_values", "sort_index", "inplace", "groupby"}


def inherited(result: Table, source: Table, text: str, method: str | None) -> str:
    """The mark of a table that was made from one other, marked `text`."""
    labels, source_labels = result.index, source.index
    if is_stack(text):
        if method not in _MAY_REORDER and labels.equals(source_labels):
            return text
        return encode(stacks.followed(result, source, decode(text)))
    if len(labels) > len(source_labels) and result.ndim == source.ndim and method != "transpose":
        return encode(decode(text).multiplied())
    return text


def spans_columns(result: pd.Series, source: Table, text: str) -> bool:
    """Whether the result has a value for each column, not for each row, as every statistic of a table has."""
    labels = result.index
    if isinstance(source, pd.Series) or not len(labels):
        return False
    if labels.equals(source.index):  # One column, unless the table was turned on its side.
        return labels.dtype.kind == "O" and all(label in decode(text).split.kinds for label in labels)
    return labels.equals(source.columns) or all(label in source.columns for label in labels)


def taken(text: str, rows: int, positions: np.ndarray) -> str:
    """The mark of the rows at `positions` of a table of `rows` rows."""
    is_ascending = (positions[1:] > positions[:-1]).all()
    has_copies = not is_ascending and np.bincount(positions % rows).max() > 1
    if not (has_copies or is_stack(text)):
        return text
    mark = decode(text).multiplied() if has_copies else decode(text)
    return encode(stacks.taken(mark, rows, positions) if mark.stack else mark)


def filled(result: Table, before: pd.Index, mark: Mark, other: object, other_mark: Mark | None) -> Mark | None:
    """The mark of a table that had the labels `before`, and was given cells, and perhaps rows, by another."""
    has_test_rows = any(found.stack or found.papel == TEST for found in (mark, other_mark) if found)
    has_grown = len(result) > len(before)
    if not (has_grown and has_test_rows and isinstance(other, Table) and other.ndim == result.ndim):
        return stacks.with_rows_from_outside(result, mark.multiplied(), before)  # Cells can copy a row.
    # It is a stack of the two, in which the table's own row stays where both have a label.
    labels = before.append(other.index)
    both = stacks.stacked(pd.DataFrame(index=labels), [(pd.DataFrame(index=before), mark), (other, other_mark)])
    if both is None:
        return None
    if not both.stack:
        return both.met_outsiders()
    if not (before.is_unique and other.index.is_unique):
        return both.as_stack()
    first = np.flatnonzero(~labels.duplicated())
    return stacks.taken(both, len(labels), first[labels[first].get_indexer(result.index)])


def inputs_of(operation: Any) -> list[Table]:
    """The inputs of a concat or a merge, as pandas 3 and pandas 2 show them."""
    if hasattr(operation, "left"):
        return [operation.left, operation.right]
    return list(getattr(operation, "input_objs", None) or getattr(operation, "objs", ()))


def combined(result: Table, parts: stacks.Parts, method: str | None) -> Mark | None:
    """The mark of a concat or a merge."""
    with_rows = [(table, mark) for table, mark in parts if len(table)]
    if not with_rows:
        return parts[0][1]
    if not any(mark for _, mark in with_rows):
        return None
    if method == "concat":
        return _concatenated(result, parts, with_rows)
    left, _ = parts[0]
    if method == "merge" and result.axes[1].equals(left.axes[-1]) and (union := stacks.union(result, parts)):
        return union
    return stacks.side_by_side(result, parts)


def _concatenated(result: Table, parts: stacks.Parts, with_rows: stacks.Parts) -> Mark | None:
    if len(result) == sum(len(table) for table, _ in parts):  # One below the other.
        return with_rows[0][1] if len(with_rows) == 1 else stacks.stacked(result, with_rows)
    if all(result.index.equals(table.index) for table, _ in parts):  # New columns for the same rows bring no row in.
        return stacks.side_by_side(result, [(table, mark) for table, mark in parts if mark])
    return stacks.side_by_side(result, parts)

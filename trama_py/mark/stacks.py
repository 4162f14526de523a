"""What stacking, joining and filtering do to a mark.

A stack remembers the role of each of its rows, so it stays a stack whatever happens to its columns, and
stops being one exactly when a filter leaves rows of one side.
"""

import base64
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from ..errors import reading_a_mark
from ..rows.hashes import row_hashes
from ..table.frames import Table, columns_of
from .mark import TEST, TRAIN, VALIDATION, Mark
from .matching import all_test_rows, beyond_counts, has_columns, in_unit, prints_under
from .tracing import positions_in

TRAIN_ROW, TEST_ROW, OTHER_ROW = range(3)  # A validation row may be fitted, so it counts as a training row.

Parts = Sequence[tuple[Table, Mark | None]]


def stacked(table: Table, parts: Parts) -> Mark | None:
    """The mark of `table`, made of the parts laid one below the other. At least one is marked, and none is empty."""
    first = next(mark for _, mark in parts if mark)
    marks = [mark or _recognised(part, first) for part, mark in parts]
    root = first.splits[0].identity
    related = [mark is not None and mark.splits[0].identity == root for mark in marks]
    depth = _shared_depth([mark for mark, own in zip(marks, related, strict=True) if mark and own])
    sizes = [len(part) for part, _ in parts]
    result = _joint_history(Mark(TRAIN if len(first.splits) > depth else first.papel, first.splits[:depth]), marks)
    roles = [
        np.full(size, TRAIN_ROW, np.int8) if mark and own and len(mark.splits) > depth else row_roles(mark, size)
        for mark, own, size in zip(marks, related, sizes, strict=True)
    ]
    known = [part for part in roles if part is not None]
    if len(known) < len(roles):
        return result.as_stack()
    every_role = np.concatenate(known)

    def repeats_labels() -> bool:
        return not parts[0][0].index.append([part.index for part, _ in parts[1:]]).is_unique

    # A test that a merge had already grown may be cut up and put together again.
    regrouped = result.grown and all(mark.grown for mark in marks if mark) and not repeats_labels()
    if len(table) > (result.side_size or len(table)) or (TEST_ROW not in every_role and repeats_labels()):
        result = result.multiplied()
    own_training = np.repeat(related, sizes) & (every_role == TRAIN_ROW)
    result = _with_outsiders(table, result, every_role, own_training) if result.mixed else result
    return _settled(result, every_role, repeats_test=not result.pooled and not regrouped)


def union(result: Table, parts: Parts) -> Mark | None:
    """The mark of a merge that added rows of the same split but no column; None for any other merge."""
    (left, own), (_, other) = parts
    roles = row_roles(own, len(left))
    if not (own and other) or roles is None or other.stack or own.splits[0] != other.splits[0]:
        return None
    added = TEST_ROW if other.papel == TEST else TRAIN_ROW
    if len(result) <= len(left) or (roles == added).all():
        return None
    found, known = (pd.Index(row_hashes(columns_of(table).values(), len(table))) for table in (result, left))
    first = ~known.duplicated()
    roles = np.append(roles[first], added)[known[first].get_indexer(found)]
    return _settled((own if own.stack or own.papel == TEST else other).met_outsiders(), roles, repeats_test=False)


def with_rows_from_outside(table: Table, mark: Mark, before: pd.Index) -> Mark:
    """The mark of a side that was given rows or cells in a way that pandas does not itemise."""
    if len(table) <= len(before):
        return mark.met_outsiders()
    mark = mark.met_outsiders().multiplied()
    if mark.stack:
        roles, added = row_roles(mark, len(before)), np.full(len(table) - len(before), OTHER_ROW)
        appended = roles is not None and table.index[: len(before)].equals(before)
        return mark.as_stack(_pack(np.r_[roles, added]) if appended else "")
    if mark.papel == TEST:
        return mark
    if mark.papel == TRAIN and any(in_unit(table, split).any() for split in mark.splits if split.is_validation):
        mark = mark.met_validation_unit()
    held_out = np.logical_or.reduce([in_unit(table, split) for split in mark.tested])
    return mark.as_stack(_pack(np.where(held_out, TEST_ROW, TRAIN_ROW))) if held_out.any() else mark


def side_by_side(result: Table, parts: Parts) -> Mark | None:
    """The mark of a merge or a join: a stack's, else the outermost test's, else the first."""
    table, mark = max(
        ((table, mark) for table, mark in parts if mark),
        key=lambda part: (part[1].stack, part[1].papel == TEST and 1 / len(part[1].splits)),
    )
    if mark.stack:
        return followed(result, table, mark.multiplied() if len(result) > len(table) else mark)
    if any(other != mark for _, other in parts):
        return with_rows_from_outside(result, mark, table.index)
    return mark.multiplied() if len(result) > len(table) else mark


def followed(result: Table, source: Table, mark: Mark) -> Mark | None:
    """The mark of rows that came from a stack, in a way that pandas does not tell us."""
    return taken(mark, len(source), positions_in(result, source) if mark.row_roles else None)


def taken(mark: Mark, rows: int, positions: np.ndarray | None) -> Mark | None:
    """The mark of the rows at `positions` of a stack of `rows` rows."""
    roles = row_roles(mark, rows)
    if roles is None or positions is None:
        return mark.as_stack()
    repeats_test = len(positions) > mark.split.test_size and bool((roles == TEST_ROW).all())
    return _settled(mark, roles[positions], repeats_test)


def by_counts(table: Table, mark: Mark) -> Mark:
    """The mark of a table whose history is unknown, where R's counts decide whether it is a stack."""
    split = mark.tested[-1]
    if not has_columns(table, split):
        return mark.as_stack() if mark.stack else mark.met_outsiders()
    prints = prints_under(table, split)
    if mark.papel == TEST:
        known, beyond = beyond_counts(prints, split, split.rows.n_test)
        # Scaling or imputing the test leaves its size, or none of its rows, as it was.
        rewritten = len(table) == split.test_size or (len(table) < split.test_size and not known.any())
        roles = np.where(rewritten | known & ~beyond, TEST_ROW, OTHER_ROW)
    else:
        roles = np.where(beyond_counts(prints, split, split.rows.n_train)[1], TEST_ROW, TRAIN_ROW)
    if (roles == (TEST_ROW if mark.papel == TEST else TRAIN_ROW)).all():
        return mark.as_side(mark.papel).met_outsiders()
    return mark.as_stack(_pack(roles))


def row_roles(mark: Mark | None, rows: int) -> np.ndarray | None:
    """Each row's role, or None for a stack whose rows were lost track of."""
    if mark is None or not mark.stack:
        return np.full(rows, OTHER_ROW if mark is None else TEST_ROW if mark.papel == TEST else TRAIN_ROW, np.int8)
    return _unpack(mark.row_roles, rows) if mark.row_roles else None


def _joint_history(result: Mark, marks: Sequence[Mark | None]) -> Mark:
    marked = [mark for mark in marks if mark]
    spent = {mark.splits[-1].identity for mark in marked if mark.papel != result.papel}
    own = {split.identity for mark in marked if mark.splits[0] == result.splits[0] for split in mark.splits}
    pooled = set().union(*(mark.identities for mark in marked)) - spent
    # The training side of an inner split, beside the rest of its parent's, is no longer that split's.
    result = result.pooled_with(pooled - own if result.papel == TRAIN else pooled)
    for happened, transition in (
        (any(mark.grown for mark in marked), Mark.multiplied),
        (any(mark is None or mark.mixed for mark in marks), Mark.met_outsiders),
        (any(mark.met_validation for mark in marked), Mark.met_validation_unit),
    ):
        result = transition(result) if happened else result
    return result.predicted(True) if all(mark and mark.unseen for mark in marks) else result


def _with_outsiders(table: Table, mark: Mark, roles: np.ndarray, own_training: np.ndarray) -> Mark:
    """A row from outside that falls in the held-out unit counts as a test row. `roles` is changed in place."""
    outsiders = np.flatnonzero(~own_training & (roles != TEST_ROW))
    for split in mark.splits if own_training.any() and len(outsiders) else ():
        inside = in_unit(table, split, outsiders)
        # No training row falls there, unless the column was scaled or recoded and no longer tells.
        if inside.any() and not in_unit(table, split, np.flatnonzero(own_training)).any():
            if split.is_validation:
                mark = mark.met_validation_unit()
            else:
                roles[inside] = TEST_ROW
    return mark


def _shared_depth(marks: Sequence[Mark]) -> int:
    """How many splits the marks have in common. The two sides of an inner split are the parent's training side."""
    depth = 1
    while all(len(m.splits) > depth and m.splits[depth].identity == marks[0].splits[depth].identity for m in marks):
        depth += 1
    roles = {TRAIN if len(mark.splits) > depth else mark.papel for mark in marks}
    return depth - (depth > 1 and len(roles) > 1)


def _settled(mark: Mark, roles: np.ndarray, repeats_test: bool) -> Mark | None:
    """The mark for rows of these roles. If `repeats_test`, more rows than the test has make a stack."""
    train, test, other = (np.count_nonzero(roles == role) for role in (TRAIN_ROW, TEST_ROW, OTHER_ROW))
    if test and (train or other or (repeats_test and test > mark.split.test_size)):
        return mark.as_stack(_pack(roles))
    if other and not train:
        return None
    return mark.as_side(TEST if test else TRAIN if train and mark.papel == TEST else mark.papel)


def _recognised(table: Table, beside: Mark) -> Mark | None:
    """A mark for unmarked rows that were all held out by `beside`'s split, or by a parent."""
    for depth, split in enumerate(beside.splits, 1):
        # One row settles most tables, and costs next to nothing.
        if has_columns(table, split) and prints_under(table, split, slice(1))[0] in split.rows.prints:
            strict = beside.papel == TRAIN or depth < len(beside.splits)
            if all_test_rows(np.sort(prints_under(table, split)), split, strict):
                return Mark(VALIDATION if split.is_validation else TEST, beside.splits[:depth]).met_outsiders()
    return None


def _pack(roles: np.ndarray) -> str:
    bits = np.packbits([roles == TEST_ROW, roles == OTHER_ROW])
    return f"{len(roles)}:{base64.b64encode(zlib.compress(bits.tobytes(), 1)).decode()}"


@lru_cache(maxsize=2)
def _unpack(packed: str, rows: int) -> np.ndarray | None:
    count, _, text = packed.partition(":")
    if count != str(rows):
        return None
    with reading_a_mark():
        bits = np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), rows + 1), np.uint8)
        test, other = np.unpackbits(bits)[: 2 * rows].reshape(2, rows)
        return (test * TEST_ROW + other * OTHER_ROW).astype(np.int8)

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
    sizes = [len(part) for part, _ in parts]
    result = _joint_history(_shared_side(first, marks), marks)
    roles = _stacked_roles(result, marks, sizes)
    if roles is None:
        return result.as_stack()

    has_outgrown_its_side = len(table) > (result.side_size or len(table))
    if has_outgrown_its_side or (TEST_ROW not in roles and _repeats_labels(parts)):
        result = result.multiplied()
    if result.mixed:
        is_own = np.repeat([_is_of_same_table(mark, first) for mark in marks], sizes)
        result = _with_outsiders(table, result, roles, own_training=is_own & (roles == TRAIN_ROW))
    # A test that a merge had already grown may be cut up and put together again.
    is_regrouped = all(mark.grown for mark in marks if mark) and not _repeats_labels(parts)
    return _settled(result, roles, repeats_test=not result.pooled and not is_regrouped)


def _is_of_same_table(mark: Mark | None, other: Mark) -> bool:
    """Whether both come of the same outermost split."""
    return mark is not None and mark.splits[0].identity == other.splits[0].identity


def _shared_side(first: Mark, marks: Sequence[Mark | None]) -> Mark:
    """The splits that the marks have in common. The two sides of an inner split are the parent's training side."""
    own = [mark for mark in marks if mark and _is_of_same_table(mark, first)]
    depth = min(len(mark.splits) for mark in own)
    while len({_identities(mark)[:depth] for mark in own}) > 1:
        depth -= 1
    if depth > 1 and len({_role_at(depth, mark) for mark in own}) > 1:
        depth -= 1
    return Mark(_role_at(depth, first), first.splits[:depth])


def _identities(mark: Mark) -> tuple[str, ...]:
    return tuple(split.identity for split in mark.splits)


def _role_at(depth: int, mark: Mark) -> str:
    return TRAIN if len(mark.splits) > depth else mark.papel


def _stacked_roles(result: Mark, marks: Sequence[Mark | None], sizes: Sequence[int]) -> np.ndarray | None:
    """Each row's role in `result`; None if a part is a stack whose rows were lost track of."""
    by_part = []
    for mark, size in zip(marks, sizes, strict=True):
        is_inner_side = mark and _is_of_same_table(mark, result) and len(mark.splits) > len(result.splits)
        roles = np.full(size, TRAIN_ROW, np.int8) if is_inner_side else row_roles(mark, size)
        if roles is None:
            return None
        by_part.append(roles)
    return np.concatenate(by_part)


def _repeats_labels(parts: Parts) -> bool:
    first, *others = (part.index for part, _ in parts)
    return not first.append(others).is_unique


def union(result: Table, parts: Parts) -> Mark | None:
    """The mark of a merge that added rows of the same split but no column; None for any other merge."""
    (left, own), (_, other) = parts
    roles = row_roles(own, len(left))
    if not (own and other) or roles is None or other.stack or own.splits[0] != other.splits[0]:
        return None
    added_role = TEST_ROW if other.papel == TEST else TRAIN_ROW
    if len(result) <= len(left) or (roles == added_role).all():
        return None
    found, known = (pd.Index(row_hashes(columns_of(table).values(), len(table))) for table in (result, left))
    is_first = ~known.duplicated()
    positions = known[is_first].get_indexer(found)
    roles = np.where(positions < 0, added_role, roles[is_first][positions])
    leading = own if own.stack or own.papel == TEST else other
    return _settled(leading.met_outsiders(), roles, repeats_test=False)


def with_rows_from_outside(table: Table, mark: Mark, before: pd.Index) -> Mark:
    """The mark of a side that was given rows or cells in a way that pandas does not itemise."""
    if len(table) <= len(before):
        return mark.met_outsiders()
    mark = mark.met_outsiders().multiplied()
    if mark.stack:
        roles = row_roles(mark, len(before))
        if roles is None or not table.index[: len(before)].equals(before):
            return mark.as_stack()
        return mark.as_stack(_pack(np.append(roles, np.full(len(table) - len(before), OTHER_ROW))))
    if mark.papel == TEST:
        return mark
    if mark.papel == TRAIN and any(in_unit(table, split).any() for split in mark.splits if split.is_validation):
        mark = mark.met_validation_unit()
    held_out = np.logical_or.reduce([in_unit(table, split) for split in mark.tested])
    return mark.as_stack(_pack(np.where(held_out, TEST_ROW, TRAIN_ROW))) if held_out.any() else mark


def side_by_side(result: Table, parts: Parts) -> Mark | None:
    """The mark of a merge or a join: a stack's, else the outermost test's, else the first."""
    table, mark = max(((table, mark) for table, mark in parts if mark), key=lambda part: _precedence(part[1]))
    if mark.stack:
        return followed(result, table, mark.multiplied() if len(result) > len(table) else mark)
    if any(other != mark for _, other in parts):
        return with_rows_from_outside(result, mark, table.index)
    return mark.multiplied() if len(result) > len(table) else mark


def _precedence(mark: Mark) -> tuple[bool, bool, int]:
    """A stack comes before a test, and an outer test before an inner one."""
    is_test = mark.papel == TEST
    return mark.stack, is_test, -len(mark.splits) if is_test else 0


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
        is_rewritten = len(table) == split.test_size or (len(table) < split.test_size and not known.any())
        roles = np.where(is_rewritten | (known & ~beyond), TEST_ROW, OTHER_ROW)
    else:
        _, beyond = beyond_counts(prints, split, split.rows.n_train)
        roles = np.where(beyond, TEST_ROW, TRAIN_ROW)
    if (roles == _role_of_side(mark)).all():
        return mark.as_side(mark.papel).met_outsiders()
    return mark.as_stack(_pack(roles))


def row_roles(mark: Mark | None, rows: int) -> np.ndarray | None:
    """Each row's role, or None for a stack whose rows were lost track of."""
    if mark is None:
        return np.full(rows, OTHER_ROW, np.int8)
    if not mark.stack:
        return np.full(rows, _role_of_side(mark), np.int8)
    return _unpack(mark.row_roles, rows) if mark.row_roles else None


def _role_of_side(mark: Mark) -> int:
    return TEST_ROW if mark.papel == TEST else TRAIN_ROW


def _joint_history(result: Mark, marks: Sequence[Mark | None]) -> Mark:
    """`result`, with all that had happened to any of its parts."""
    marked = [mark for mark in marks if mark]
    has_unmarked = len(marked) < len(marks)
    result = result.pooled_with(_other_splits(result, marked))
    if any(mark.grown for mark in marked):
        result = result.multiplied()
    if has_unmarked or any(mark.mixed for mark in marked):
        result = result.met_outsiders()
    if any(mark.met_validation for mark in marked):
        result = result.met_validation_unit()
    if not has_unmarked and all(mark.unseen for mark in marked):
        result = result.predicted(True)
    return result


def _other_splits(result: Mark, marks: Sequence[Mark]) -> set[str]:
    """The identities of the splits that gave the result a side of its own role."""
    identities = {identity for mark in marks for identity in mark.identities}
    identities -= {mark.splits[-1].identity for mark in marks if mark.papel != result.papel}
    if result.papel == TRAIN:  # An inner training side, beside the rest of its parent's, is no longer that split's.
        identities -= {split.identity for mark in marks if mark.splits[0] == result.splits[0] for split in mark.splits}
    return identities


def _with_outsiders(table: Table, mark: Mark, roles: np.ndarray, own_training: np.ndarray) -> Mark:
    """A row from outside that falls in the held-out unit counts as a test row. `roles` is changed in place."""
    outsiders = np.flatnonzero(~own_training & (roles != TEST_ROW))
    if not own_training.any() or not len(outsiders):
        return mark
    for split in mark.splits:
        inside = in_unit(table, split, outsiders)
        # No training row falls there, unless the column was scaled or recoded and no longer tells.
        if inside.any() and not in_unit(table, split, np.flatnonzero(own_training)).any():
            if split.is_validation:
                mark = mark.met_validation_unit()
            else:
                roles[inside] = TEST_ROW
    return mark


def _settled(mark: Mark, roles: np.ndarray, repeats_test: bool) -> Mark | None:
    """The mark for rows of these roles. If `repeats_test`, more rows than the test has make a stack."""
    has_training, has_others = TRAIN_ROW in roles, OTHER_ROW in roles
    if test_rows := np.count_nonzero(roles == TEST_ROW):
        is_repeated = repeats_test and test_rows > mark.split.test_size
        return mark.as_stack(_pack(roles)) if has_training or has_others or is_repeated else mark.as_side(TEST)
    if has_training:
        return mark.as_side(TRAIN if mark.papel == TEST else mark.papel)
    return None if has_others else mark.as_side(mark.papel)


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
        is_test, is_other = np.unpackbits(bits)[: 2 * rows].reshape(2, rows).view(bool)
        return np.select([is_test, is_other], np.array([TEST_ROW, OTHER_ROW], np.int8), np.int8(TRAIN_ROW))

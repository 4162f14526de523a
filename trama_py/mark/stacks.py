"""What stacking, joining and filtering do to a mark.

A stack remembers the role of each of its rows, so it stays a stack whatever happens to its columns, and
stops being one exactly when a filter leaves rows of one side.
"""

import base64
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..errors import reading_a_mark
from ..table.frames import Table
from .mark import TEST, TRAIN, VALIDATION, Mark
from .matching import all_test_rows, beyond_counts, has_columns, prints_under
from .tracing import positions_in

TRAIN_ROW, TEST_ROW, OTHER_ROW = range(3)  # A validation row may be fitted, so it counts as a training row.

Parts = Sequence[tuple[Table, Mark | None]]


def stacked(parts: Parts) -> Mark | None:
    """The mark of tables laid one below the other. At least one is marked, and none is empty."""
    first = next(mark for _, mark in parts if mark)
    marks = [mark or _recognised(table, first) for table, mark in parts]
    marked = [mark for mark in marks if mark]
    root = first.splits[0].identity
    depth = _shared_depth([mark for mark in marked if mark.splits[0].identity == root])

    def is_inner(mark: Mark) -> bool:
        return len(mark.splits) > depth and mark.splits[0].identity == root

    result = Mark(TRAIN if is_inner(first) else first.papel, first.splits[:depth])
    spent = {mark.splits[-1].identity for mark in marked if mark.papel != result.papel}
    result = result.pooled_with(set().union(*(mark.identities for mark in marked)) - spent)
    result = result.predicted(all(mark and mark.unseen for mark in marks))
    rows = sum(len(table) for table, _ in parts)
    if rows > (result.side_size or rows) or any(mark.grown for mark in marked):
        result = result.multiplied()
    if any(mark is None or mark.mixed for mark in marks):
        result = result.met_outsiders()
    roles = [
        np.full(len(table), TRAIN_ROW, np.int8) if mark and is_inner(mark) else row_roles(mark, len(table))
        for (table, _), mark in zip(parts, marks, strict=True)
    ]
    known = [part for part in roles if part is not None]
    if len(known) < len(roles):
        return result.as_stack()
    # A test that a merge had already grown may be cut up and put together again.
    labels = (table.index for table, _ in parts)
    regrouped = all(mark.grown for mark in marked) and next(labels).append(list(labels)).is_unique
    return _settled(result, np.concatenate(known), repeats_test=not result.pooled and not regrouped)


def side_by_side(result: Table, parts: Parts) -> Mark | None:
    """The mark of a merge or a join: a stack's, else the outermost test's, else the first."""
    table, mark = max(
        ((table, mark) for table, mark in parts if mark),
        key=lambda part: (part[1].stack, part[1].papel == TEST and 1 / len(part[1].splits)),
    )
    if any(other != mark for _, other in parts):
        mark = mark.met_outsiders()
    if len(result) > len(table):
        mark = mark.multiplied()
    return followed(result, table, mark) if mark.stack else mark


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

"""What stacking, joining and filtering do to a mark.

A stack remembers the role of each of its rows, so it stays a stack whatever happens to its columns, and
stops being one exactly when a filter leaves rows of one side.
"""

import base64
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from ..rows.hashes import row_hashes, with_labels
from ..table.frames import Table, columns_of, names_of
from .mark import TEST, TRAIN, Mark, reading_a_mark
from .matching import all_test_rows, beyond_counts, has_columns, prints_under

TRAIN_ROW, TEST_ROW, OTHER_ROW = range(3)


def stacked(parts: Sequence[tuple[Table, Mark | None]]) -> Mark | None:
    """The mark of tables laid one below the other. At least one is marked, and none is empty."""
    first = next(mark for _, mark in parts if mark)
    marks = [mark or _recognised(table, first) for table, mark in parts]
    marked = [mark for mark in marks if mark]
    related = [mark for mark in marked if mark.splits[0].key == first.splits[0].key]
    depth = 1
    while all(len(m.splits) > depth and m.splits[depth].key == first.splits[depth].key for m in related):
        depth += 1
    own = {TRAIN if len(mark.splits) > depth else mark.papel for mark in related}
    if depth > 1 and len(own) > 1:
        depth -= 1  # The two sides of an inner split are the parent's training side.
    splits = first.splits[:depth]

    def is_inner(mark: Mark) -> bool:
        return len(mark.splits) > depth and mark.splits[0].key == splits[0].key

    roles = [
        np.full(len(table), TRAIN_ROW, np.int8) if mark and is_inner(mark) else row_roles(mark, len(table))
        for (table, _), mark in zip(parts, marks, strict=True)
    ]
    papel = TRAIN if is_inner(first) else first.papel
    spent = {mark.split.key for mark in marked if mark.papel != papel}
    joined = set().union(*(mark.keys for mark in marked)) - spent - {split.key for split in splits}
    rows = sum(len(table) for table, _ in parts)
    side_size = splits[-1].test_size if papel == TEST else splits[-1].train_size or rows
    result = Mark(
        papel,
        splits,
        grown=rows > side_size or any(mark.grown for mark in marked),
        mixed=bool(joined) or any(mark is None or mark.mixed for mark in marks),
        joined=tuple(sorted(joined)),
        held_out=all(mark and mark.held_out for mark in marks),
    )
    known = [part for part in roles if part is not None]
    if len(known) < len(roles):
        return replace(result, stack=True, mixed=True)
    # A test that a merge had already grown may be cut up and put together again.
    regrouped = (
        all(mark.grown for mark in marked) and parts[0][0].index.append([t.index for t, _ in parts[1:]]).is_unique
    )
    return _settled(result, np.concatenate(known), repeats_test=not joined and not regrouped)


def side_by_side(result: Table, parts: Sequence[tuple[Table, Mark | None]]) -> Mark | None:
    """The mark of a merge or a join: a stack's, else the outermost test's, else the first."""
    table, mark = max(
        ((table, mark) for table, mark in parts if mark),
        key=lambda part: (part[1].stack, part[1].papel == TEST and 1 / len(part[1].splits)),
    )
    grown = mark.grown or len(result) > len(table)
    mark = replace(mark, grown=grown, mixed=mark.mixed or any(other != mark for _, other in parts))
    return followed(result, table, mark) if mark.stack else mark


def followed(result: Table, source: Table, mark: Mark) -> Mark | None:
    """The mark of rows that came from a stack, in a way that pandas does not tell us."""
    return taken(mark, len(source), _positions(result, source) if mark.roles else None)


def taken(mark: Mark, rows: int, positions: np.ndarray | None) -> Mark | None:
    """The mark of the rows at `positions` of a stack of `rows` rows."""
    roles = row_roles(mark, rows)
    if roles is None or positions is None:
        return replace(mark, roles="")
    return _settled(
        mark, roles[positions], repeats_test=len(positions) > mark.split.test_size and bool((roles == TEST_ROW).all())
    )


def by_counts(table: Table, mark: Mark) -> Mark:
    """The mark of a table whose history is unknown, where R's counts decide whether it is a stack."""
    split = mark.split
    mark = replace(mark, roles="", mixed=True)
    if not has_columns(table, split):
        return mark
    prints = prints_under(table, split)
    if mark.papel == TRAIN:
        roles = np.where(beyond_counts(prints, split, split.rows.n_train)[1], TEST_ROW, TRAIN_ROW)
    else:
        known, beyond = beyond_counts(prints, split, split.rows.n_test)
        # Scaling or imputing the test leaves its size, or none of its rows, as it was.
        rewritten = len(table) == split.test_size or (len(table) < split.test_size and not known.any())
        roles = np.where(rewritten | known & ~beyond, TEST_ROW, OTHER_ROW)
    if (roles == (TRAIN_ROW if mark.papel == TRAIN else TEST_ROW)).all():
        return replace(mark, stack=False)
    return replace(mark, stack=True, roles=_pack(roles))


def row_roles(mark: Mark | None, rows: int) -> np.ndarray | None:
    """Each row's role, or None for a stack whose rows were lost track of."""
    if mark is None or not mark.stack:
        return np.full(rows, OTHER_ROW if mark is None else TEST_ROW if mark.papel == TEST else TRAIN_ROW, np.int8)
    return _unpack(mark.roles, rows) if mark.roles else None


def _settled(mark: Mark, roles: np.ndarray, repeats_test: bool) -> Mark | None:
    """The mark for rows of these roles. If `repeats_test`, more rows than the test has make a stack."""
    train, test, other = (np.count_nonzero(roles == role) for role in (TRAIN_ROW, TEST_ROW, OTHER_ROW))
    if test and (train or other or (repeats_test and test > mark.split.test_size)):
        return replace(mark, stack=True, mixed=True, roles=_pack(roles))
    if other and not train:
        return None
    return replace(mark, papel=TEST if test else TRAIN if train else mark.papel, stack=False, roles="")


def _recognised(table: Table, beside: Mark) -> Mark | None:
    """A test mark for unmarked rows that are all test rows of `beside`'s split, or of a parent."""
    for depth, split in enumerate(beside.splits, 1):
        # One row settles most tables, and costs next to nothing.
        if has_columns(table, split) and prints_under(table, split, slice(1))[0] in split.rows.prints:
            strict = beside.papel == TRAIN or depth < len(beside.splits)
            if all_test_rows(np.sort(prints_under(table, split)), split, strict):
                return Mark(TEST, beside.splits[:depth], mixed=True)
    return None


def _positions(result: Table, source: Table) -> np.ndarray | None:
    """Where each row of `result` stood in `source`, judged by its values."""
    if isinstance(result, pd.DataFrame) and isinstance(source, pd.DataFrame):
        shared = sorted(set(names_of(result)) & set(names_of(source)))
        ours, theirs = columns_of(result, shared), columns_of(source, shared)
    else:
        ours, theirs = (columns_of(table) if result.ndim == source.ndim else {} for table in (result, source))
    if not ours or ours.keys() != theirs.keys():
        return None
    keys = row_hashes(ours.values(), len(result))
    for guess in _guesses(result.index, source.index):
        if np.array_equal(keys, row_hashes((column.take(guess) for column in theirs.values()), len(guess))):
            return guess
    if len(source) > 100 * len(result) + 1000:
        return None  # A loop over many small groups must not read the whole stack each time.
    source_keys = row_hashes(theirs.values(), len(source))
    labelled = _match(with_labels(keys, result.index), with_labels(source_keys, source.index))
    return _match(keys, source_keys) if labelled is None else labelled


def _guesses(labels: pd.Index, source: pd.Index) -> Iterator[np.ndarray]:
    if labels.nlevels == source.nlevels and source.is_unique:
        found = source.get_indexer(labels)
        if (found >= 0).all():
            yield found
    elif len(labels) <= len(source):
        for start in (0, len(source) - len(labels)):
            if labels.equals(source[start : start + len(labels)]):
                yield np.arange(start, start + len(labels))


def _match(keys: np.ndarray, source: np.ndarray) -> np.ndarray | None:
    """Pair rows by key. Identical rows are interchangeable, so they are paired in order and in proportion."""
    order, source_order = np.argsort(keys, kind="stable"), np.argsort(source, kind="stable")
    sought, ranked = keys[order], source[source_order]
    first, own_first = np.searchsorted(ranked, sought), np.searchsorted(sought, sought)
    copies = np.searchsorted(ranked, sought, "right") - first
    if not copies.all():
        return None
    own_copies = np.searchsorted(sought, sought, "right") - own_first
    positions = np.empty(len(keys), np.intp)
    positions[order] = source_order[first + (np.arange(len(keys)) - own_first) * copies // own_copies]
    return positions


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

"""A table made ready to be split, once for any number of draws, and the marked sides of one draw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..errors import error
from ..language import say
from ..mark.carrier import MARK
from ..mark.facts import Recipe, SplitFacts, TestRows
from ..mark.mark import TEST, TRAIN, VALIDATION, Mark
from ..mark.stored import encode
from ..mark.units import Unit
from ..parallel import run_all
from ..rows.copies import copies_among
from ..rows.duplicates import Twins, repeated_rows
from ..rows.fingerprints import fingerprints
from ..rows.hashes import row_hashes
from ..table.frames import Columns, columns_of, rows_of

NO_ROWS = np.empty(0, np.intp)


class Draw(NamedTuple):
    """Each side's positions. They ascend, unless another package has training in an order of its own."""

    train: np.ndarray
    test: np.ndarray  # A row in a margin is on neither side.
    stratified: bool = False  # It was drawn from two strata or more.
    rule: Unit | None = None  # The unit, where that is the very rule that chose the rows.

    @classmethod
    def of(cls, is_test: np.ndarray, stratified: bool = False) -> "Draw":
        return cls(np.flatnonzero(~is_test), np.flatnonzero(is_test), stratified)

    def has_an_empty_side(self) -> bool:
        return not len(self.train) or not len(self.test)

    def without(self, dropped: np.ndarray) -> "Draw":
        """`dropped` is a mask over the training side."""
        return self._replace(train=self.train[~dropped])

    def among(self, rows: np.ndarray) -> "Draw":
        """A draw of these rows alone, as positions in the whole table."""
        return self._replace(train=rows[self.train], test=rows[self.test])


def left_out(rows: int, *sides: np.ndarray) -> np.ndarray:
    """The positions that are on no side."""
    if sum(map(len, sides)) == rows:
        return NO_ROWS
    return np.delete(np.arange(rows), np.concatenate(sides))


def rows_by_role(draws: list[Draw]) -> dict[str, np.ndarray]:
    """A second draw divides the first one's training side."""
    if len(draws) == 1:
        return {TRAIN: draws[0].train, TEST: draws[0].test}
    return {TRAIN: draws[1].train, VALIDATION: draws[1].test, TEST: draws[0].test}


UnitOf = Callable[[Draw, np.ndarray], Unit | None]


@dataclass(frozen=True)
class Prepared:
    frame: pd.DataFrame  # A carrier with no mark.
    columns: Columns
    parent: Mark | None

    @cached_property
    def twins(self) -> Twins:
        return repeated_rows(self.columns.values(), len(self.frame))

    def sides(
        self, draws: list[Draw], recipe: Recipe, unit_of: UnitOf, leaks: tuple[tuple[str, ...], ...] = ()
    ) -> tuple[dict[str, pd.DataFrame], dict[str, Mark]]:
        """The marked sides and their marks, by role. A second draw divides the first one's training side."""
        if any(draw.has_an_empty_side() for draw in draws):
            raise error("empty_data", say("A divisão deixaria um lado sem linhas. Mude `proporcao`."))
        training = draws[-1].train
        jobs: list[Callable[[], object]] = [partial(self._test_side, draws[: n + 1]) for n in range(len(draws))]
        jobs.append(partial(rows_of, self.frame, training))
        jobs.append(lambda: [unit_of(draw, training) for draw in draws])
        *held_out, train, units = run_all(jobs, self.frame.size)

        sides, marks = {TRAIN: train}, dict[str, Mark]()
        for role, (side, facts), unit in zip((TEST, VALIDATION), held_out, units, strict=False):
            divided = marks.get(TRAIN, self.parent)  # The mark of the table that this draw divided.
            facts = replace(facts, recipe=recipe, unit=unit, leaks=leaks)
            if role == VALIDATION:
                facts = replace(facts, id=marks[TRAIN].divisao, is_validation=True)
            sides[role] = side
            marks[role] = Mark.of_side(role, facts, divided)
            marks[TRAIN] = Mark.of_side(TRAIN, facts, divided)
        for role, side in sides.items():
            side.attrs[MARK] = encode(marks[role])
        return sides, marks

    def _test_side(self, draws: list[Draw]) -> tuple[pd.DataFrame, SplitFacts]:
        """The last draw's test, and what the mark says of it."""
        draw = draws[-1]
        test = rows_of(self.frame, draw.test)
        kinds = {name: column.kind for name, column in self.columns.items()}
        columns = columns_of(test, kinds=kinds)
        n_test, n_train, distinct = self._counts(draw)
        copies = self._proven_copies(draw, twins=draw.test[n_train > 0])
        first_copies = np.flatnonzero(n_test)  # Only they need R's fingerprint.
        if len(first_copies) < len(test):
            columns = {name: column.take(first_copies) for name, column in columns.items()}
            n_test, n_train = n_test[first_copies], n_train[first_copies]
        rows = TestRows(fingerprints(columns, len(first_copies)), n_test, n_train)
        in_margin = left_out(len(self.frame), draw.train, *(each.test for each in draws))
        facts = SplitFacts.of(rows, kinds, gap=self._digest(in_margin))
        return test, replace(facts, train_size=len(draw.train), train_distinct=distinct, copies=copies)

    def _proven_copies(self, draw: Draw, twins: np.ndarray) -> int:
        """`twins` are the test rows that have an identical row in training."""
        if not rules.copies_matter(len(twins), len(draw.test)):
            return 0
        return copies_among(list(self.columns.values()), twins, len(draw.test), len(draw.train)).proven

    def _counts(self, draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        """Each test row's copies in the test (0 after its first) and in training, and training's distinct rows."""
        if not len(self.twins.rows):
            return np.ones(len(draw.test), np.uint32), np.zeros(len(draw.test), np.uint32), len(draw.train)
        # Identical rows share a code, from 1. Every row that is like no other has the code 0.
        code_of = np.zeros(len(self.frame), np.intp)
        code_of[self.twins.rows] = self.twins.codes + 1
        test_codes = code_of.take(draw.test)
        in_train = np.bincount(code_of.take(draw.train), minlength=code_of.max() + 1)
        in_test = np.bincount(test_codes, minlength=len(in_train))
        in_train[0], in_test[0] = 0, 1  # Such a test row has no copy in training, and stands once in the test.
        is_later_copy = pd.Index(test_codes).duplicated() & (test_codes > 0)
        n_test = np.where(is_later_copy, 0, in_test.take(test_codes))
        repeats_in_train = int(in_train.sum() - np.count_nonzero(in_train))
        return n_test.astype(np.uint32), in_train.take(test_codes).astype(np.uint32), len(draw.train) - repeats_in_train

    def _digest(self, rows: np.ndarray) -> str:
        if not len(rows):
            return ""
        columns = (column.take(rows) for _, column in sorted(self.columns.items()))
        return f"{row_hashes(columns, len(rows)).sum():016x}"

"""A table made ready to be split, once for any number of draws, and the marked sides of one draw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import guard_rules as rules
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
    """Each side's positions, ascending. A row may be in neither."""

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def of(cls, is_test: np.ndarray) -> "Draw":
        return cls(np.flatnonzero(~is_test), np.flatnonzero(is_test))

    def without(self, dropped: np.ndarray) -> "Draw":
        """`dropped` is a mask over the training side."""
        return Draw(self.train[~dropped], self.test)

    def among(self, rows: np.ndarray) -> "Draw":
        """A draw of these rows alone, as positions in the whole table."""
        return Draw(*(rows[side] for side in self))


def left_out(rows: int, *sides: np.ndarray) -> np.ndarray:
    return NO_ROWS if sum(map(len, sides)) == rows else np.delete(np.arange(rows), np.concatenate(sides))


def rows_by_role(draws: list[Draw]) -> dict[str, np.ndarray]:
    validation = {VALIDATION: draws[1].test} if len(draws) > 1 else {}
    return {TRAIN: draws[-1].train, **validation, TEST: draws[0].test}


UnitOf = Callable[[Draw, np.ndarray], Unit | None]


@dataclass(frozen=True)
class Prepared:
    frame: pd.DataFrame  # A carrier with no mark.
    columns: Columns
    parent: Mark | None

    @cached_property
    def twins(self) -> Twins:
        return repeated_rows(self.columns.values(), len(self.frame))

    def sides(self, draws: list[Draw], recipe: Recipe, unit_of: UnitOf) -> tuple[dict[str, pd.DataFrame], Mark]:
        """The marked sides by role, and training's mark. A second draw divides the first one's training side."""
        training = draws[-1].train
        jobs: list[Callable[[], object]] = [partial(self._test_side, *draws[: n + 1]) for n in range(len(draws))]
        jobs += [partial(rows_of, self.frame, training), lambda: [unit_of(draw, training) for draw in draws]]
        *held_out, train, units = run_all(jobs, self.frame.size)
        sides, above = {}, self.parent
        for role, (side, facts), unit in zip((TEST, VALIDATION), held_out, units, strict=False):
            facts = replace(facts, recipe=recipe, unit=unit)
            if above and role == VALIDATION:
                facts = replace(facts, id=above.divisao, is_validation=True)
            side.attrs[MARK] = encode(Mark.of_side(role, facts, above))
            sides[role], above = side, Mark.of_side(TRAIN, facts, above)
        assert above
        train.attrs[MARK] = encode(above)
        return {TRAIN: train, **sides}, above

    def _test_side(self, *draws: Draw) -> tuple[pd.DataFrame, SplitFacts]:
        """The last draw's test, and what the mark says of it. Only a row's first copy needs R's fingerprint."""
        draw = draws[-1]
        test = rows_of(self.frame, draw.test)
        kinds = {name: column.kind for name, column in self.columns.items()}
        columns = columns_of(test, kinds=kinds)
        n_test, n_train, distinct = self._counts(draw)
        twins = draw.test[n_train > 0]
        enough = rules.copies_matter(len(twins), len(test))
        copies = copies_among(list(self.columns.values()), twins, len(test), len(draw.train)).proven if enough else 0
        if len(first := np.flatnonzero(n_test)) < len(test):
            columns = {name: column.take(first) for name, column in columns.items()}
            n_test, n_train = n_test[first], n_train[first]
        rows = TestRows(fingerprints(columns, len(first)), n_test, n_train)
        facts = SplitFacts.of(
            rows, kinds, gap=self._gap(left_out(len(self.frame), draw.train, *(each.test for each in draws)))
        )
        return test, replace(facts, train_size=len(draw.train), train_distinct=distinct, copies=copies)

    def _counts(self, draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        """Each test row's copies on each side (none in the test after its first), and training's distinct rows."""
        n_test, n_train = np.ones(len(draw.test), np.uint32), np.zeros(len(draw.test), np.uint32)
        if not len(self.twins.rows):
            return n_test, n_train, len(draw.train)
        code_of = np.zeros(len(self.frame), np.intp)  # From 1; 0 is for a row with no twin.
        code_of[self.twins.rows] = self.twins.codes + 1
        in_train, in_test, count = code_of.take(draw.train), code_of.take(draw.test), code_of.max() + 1
        train, test = (np.bincount(codes, minlength=count) for codes in (in_train, in_test))
        train[0], test[0] = 0, 1
        n_test[:] = np.where(pd.Index(in_test).duplicated() & (in_test > 0), 0, test.take(in_test))
        n_train[:] = train.take(in_test)
        return n_test, n_train, len(draw.train) - int(train.sum() - np.count_nonzero(train))

    def _gap(self, rows: np.ndarray) -> str:
        columns = (column.take(rows) for _, column in sorted(self.columns.items()))
        return f"{row_hashes(columns, len(rows)).sum():016x}" if len(rows) else ""

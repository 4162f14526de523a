"""A table made ready to be split, once for any number of draws, and the marked sides of one draw."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..mark.facts import SplitFacts, TestRows
from ..mark.mark import Mark
from ..rows.copies import copies_among
from ..rows.duplicates import Twins, repeated_rows
from ..rows.fingerprints import fingerprints
from ..rows.hashes import row_hashes
from ..table.column import Column
from ..table.frames import Columns, columns_of


class Draw(NamedTuple):
    """Each side's positions, ascending. A row may be in neither."""

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def of(cls, is_test: np.ndarray) -> "Draw":
        return cls(np.flatnonzero(~is_test), np.flatnonzero(is_test))

    def left_out(self, rows: int) -> np.ndarray:
        everywhere = len(self.train) + len(self.test) == rows
        return np.empty(0, np.intp) if everywhere else np.delete(np.arange(rows), np.concatenate(self))


@dataclass(frozen=True)
class Prepared:
    frame: pd.DataFrame  # A carrier with no mark.
    columns: Columns
    response: Column
    parent: Mark | None

    @cached_property
    def twins(self) -> Twins:
        return repeated_rows(self.columns.values(), len(self.frame))

    @cached_property
    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, numbered by first appearance, and each class's rows."""
        classes, count = self.response.groups()
        return classes, np.bincount(classes, minlength=count)

    def test_side(self, draw: Draw) -> tuple[pd.DataFrame, SplitFacts]:
        """The test's rows, and what the mark says of them. Only a row's first copy needs R's fingerprint."""
        test = self.frame.take(draw.test)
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
        facts = SplitFacts.of(rows, kinds, gap=self._gap(draw.left_out(len(self.frame))))
        return test, replace(facts, train_size=len(draw.train), train_distinct=distinct, copies=copies)

    def _counts(self, draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        """Each test row's copies on each side (none in the test after its first), and training's distinct rows."""
        n_test, n_train = np.ones(len(draw.test), np.uint32), np.zeros(len(draw.test), np.uint32)
        if not len(self.twins.rows):
            return n_test, n_train, len(draw.train)
        code_of = np.full(len(self.frame), -1)
        code_of[self.twins.rows] = self.twins.codes
        in_train, in_test = (code_of[rows] for rows in draw)
        train, test = (np.bincount(codes + 1, minlength=code_of.max() + 2)[1:] for codes in (in_train, in_test))
        places = np.flatnonzero(in_test >= 0)
        codes = in_test[places]
        n_test[places], n_train[places] = np.where(pd.Index(codes).duplicated(), 0, test[codes]), train[codes]
        return n_test, n_train, len(draw.train) - int(train.sum() - np.count_nonzero(train))

    def _gap(self, rows: np.ndarray) -> str:
        columns = (column.take(rows) for _, column in sorted(self.columns.items()))
        return f"{row_hashes(columns, len(rows)).sum():016x}" if len(rows) else ""

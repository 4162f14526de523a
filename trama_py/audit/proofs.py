"""The leaks that can be proved between two tables: shared rows, shared groups, and rows out of order."""

import numpy as np
import pandas as pd

from ..errors import LeakError, listed
from ..guards.fitting import check_fit
from ..guards.memory import Memory
from ..guards.overlap import Overlap
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..mark.matching import in_unit
from ..rows.copies import copies_among, describe_copies
from ..splitting.designs.by_group import ByGroup
from ..splitting.designs.in_time import instants_of
from ..table.frames import Columns
from ..table.spellings import respelling
from .sides import Pair, end_to_end

COMMON, IN_GROUPS, OUT_OF_ORDER = "linhas em comum", "linhas de grupos que estão no treino", "linhas fora de ordem"
_EXAMPLES = 5


class Proofs:
    """Runs every check that `recipe` has the columns for. A count is None where it has not."""

    def __init__(self, pair: Pair, recipe: Recipe) -> None:
        self._pair, (train, test) = pair, pair.frames
        self._cut, self._mark = len(train), origem(test)
        self.failures: list[str] = []
        self.rows: dict[str, int] = {}  # The test rows that each check found.
        self.examples: dict[str, pd.DataFrame] = {}
        try:
            check_fit(train)
        except LeakError:
            self.failures.append("Pela marca, a tabela passada como treino tem linhas de teste.")
        self.copies = self._common_rows()
        self.groups = self._shared_groups(dict(pair.joined("grupo", n) for n in recipe.grupo)) if recipe.grupo else None
        if recipe.ordem:
            self._out_of_order(recipe.ordem)
        split = self._mark.split if self._mark else None
        if split and split.unit and not self.failures and (inside := in_unit(train, split).sum()):
            self.failures.append(f"{inside} linha(s) do treino caem {split.unit.describe()}.")

    def _found(self, title: str, rows: np.ndarray, first: str | None = None) -> int:
        if rows.any():
            picked = np.flatnonzero(rows)[:_EXAMPLES]
            order = np.argsort([name != first for name in self._pair.columns[1]], kind="stable")
            self.examples[title] = pd.DataFrame(self._pair.frames[1]).iloc[picked, order].set_axis(picked + 1)
        self.rows[title] = int(rows.sum())
        return self.rows[title]

    def _common_rows(self) -> int:
        """How many of them chance would seldom give."""
        pair, (train, test) = self._pair, self._pair.frames
        first, second = (dict(sorted(side.items())) for side in (pair.train, pair.test))
        overlap = Overlap(Memory.of(first, train.index, None), second, test.index)
        count = self._found(COMMON, overlap.by_value)
        both = [end_to_end(first[name], second[name]) for name in first] if count else []
        copies = copies_among(both, len(train) + np.flatnonzero(overlap.by_value), len(test), len(train))
        if overlap.seen(self._mark.split if self._mark else None):
            self.failures.append(f"{count} linha(s) do teste estão no treino, bem mais do que as repetições explicam.")
        elif copies.proven:
            self.failures.append(describe_copies(copies.proven, len(test)))
        return copies.unlikely

    def _shared_groups(self, columns: Columns) -> int:
        design = ByGroup(Recipe("grupo", grupo=tuple(columns)), columns)
        rows, count = self._on_both_sides(design)
        if count:
            shared = f"{count} grupo(s) de {listed(columns)} estão nos dois lados."
            self.failures.append(f'{shared} Divida com estrategia="grupo".')
        if design.respelt:
            as_written, tidy = rows, {name: found.column for name, found in design.respelt.items()}
            rows, count = self._on_both_sides(ByGroup(design.recipe, columns | tidy))
            if rows.sum() > as_written.sum():
                name, found = next(iter(design.respelt.items()))
                shared = f"{count} grupo(s) estão nos dois lados, sob outra grafia."
                self.failures.append(f"{shared} {respelling(name, found.examples)}")
        self._found(IN_GROUPS, rows, next(iter(columns)))
        return count

    def _on_both_sides(self, design: ByGroup) -> tuple[np.ndarray, int]:
        """The test rows whose group is in training, and how many groups those are."""
        codes = design.clusters()
        rows = np.isin(codes[self._cut :], codes[: self._cut])
        return rows, len(pd.unique(codes[self._cut :][rows]))

    def _out_of_order(self, wanted: str) -> None:
        name, column = self._pair.joined("ordem", wanted)
        instants = instants_of(name, column)
        if late := self._found(OUT_OF_ORDER, instants[self._cut :] <= instants[: self._cut].max(), name):
            self.failures.append(
                f'{late} linha(s) do teste não vêm depois do treino em {name!r}. Divida com estrategia="temporal".'
            )

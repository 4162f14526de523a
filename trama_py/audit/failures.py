"""What two tables provably share: rows, groups, or a stretch of time."""

import numpy as np
import pandas as pd

from ..errors import LeakError, listed
from ..guards.fitting import check_fit
from ..guards.memory import Memory
from ..guards.overlap import Overlap
from ..language import say, to_say
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..mark.matching import in_unit
from ..rows.copies import copies_among, describe_copies
from ..splitting.designs.by_group import ByGroup
from ..splitting.designs.in_time import instants_of
from ..table.frames import Columns
from ..table.spellings import respelling
from .sides import Pair, end_to_end

# The keys of a report's `exemplos`.
COMMON = to_say("linhas em comum")
IN_GROUPS = to_say("linhas de grupos que estão no treino")
OUT_OF_ORDER = to_say("linhas fora de ordem")
_EXAMPLES = 5


class Failures:
    """Runs every check that `recipe` has the columns for. A count is None where it has not."""

    def __init__(self, pair: Pair, recipe: Recipe) -> None:
        self._pair = pair
        self._train, self._test = pair.frames
        mark = origem(self._test)
        self._split = mark.split if mark else None
        self.messages: list[str] = []
        self.rows: dict[str, int] = {}  # The test rows that each check found.
        self.examples: dict[str, pd.DataFrame] = {}
        self.groups: int | None = None

        self._check_roles()
        self.copies = self._common_rows()
        if recipe.grupo:
            self.groups = self._shared_groups(dict(pair.joined("grupo", name) for name in recipe.grupo))
        if recipe.ordem:
            self._out_of_order(recipe.ordem)
        if not self.messages:
            self._check_held_out_unit()

    def _check_roles(self) -> None:
        try:
            check_fit(self._train)
        except LeakError:
            self.messages.append(say("Pela marca, a tabela passada como treino tem linhas de teste."))

    def _check_held_out_unit(self) -> None:
        if not self._split or not self._split.unit:
            return
        if inside := in_unit(self._train, self._split).sum():
            sentence = to_say("{count} linha(s) do treino caem no que o teste reserva, por {columns}.")
            self.messages.append(say(sentence, count=inside, columns=listed(self._split.unit.names)))

    def _note_rows(self, title: str, rows: np.ndarray, first_column: str | None = None) -> int:
        """Keep the count of the test's `rows`, a mask, and a few of them as examples."""
        if rows.any():
            picked = np.flatnonzero(rows)[:_EXAMPLES]
            order = np.argsort([name != first_column for name in self._pair.columns[1]], kind="stable")
            self.examples[title] = pd.DataFrame(self._test).iloc[picked, order].set_axis(picked + 1)
        self.rows[title] = int(rows.sum())
        return self.rows[title]

    def _common_rows(self) -> int:
        """How many of them chance would seldom give."""
        train, test = self._train, self._test
        first, second = (dict(sorted(side.items())) for side in (self._pair.train, self._pair.test))
        overlap = Overlap(Memory.of(first, train.index, None), second, test.index)
        count = self._note_rows(COMMON, overlap.by_value)
        both = [end_to_end(first[name], second[name]) for name in first] if count else []
        copies = copies_among(both, len(train) + np.flatnonzero(overlap.by_value), len(test), len(train))
        if overlap.seen(self._split):
            self.messages.append(
                say("{count} linha(s) do teste estão no treino, bem mais do que as repetições explicam.", count=count)
            )
        elif copies.proven:
            self.messages.append(describe_copies(copies.proven, len(test)))
        return copies.unlikely

    def _shared_groups(self, columns: Columns) -> int:
        design = ByGroup(Recipe("grupo", grupo=tuple(columns)), columns)
        rows, count = self._on_both_sides(design)
        if count:
            sentence = to_say('{count} grupo(s) de {columns} estão nos dois lados. Divida com estrategia="grupo".')
            self.messages.append(say(sentence, count=count, columns=listed(columns)))
        if design.respelt:
            as_written = rows.sum()
            tidy = {name: found.column for name, found in design.respelt.items()}
            rows, count = self._on_both_sides(ByGroup(design.recipe, columns | tidy))
            if rows.sum() > as_written:
                name, found = next(iter(design.respelt.items()))
                shared = say("{count} grupo(s) estão nos dois lados, sob outra grafia.", count=count)
                self.messages.append(f"{shared} {respelling(name, found.examples)}")
        self._note_rows(IN_GROUPS, rows, next(iter(columns)))
        return count

    def _on_both_sides(self, design: ByGroup) -> tuple[np.ndarray, int]:
        """The test rows whose group is in training, and how many groups those are."""
        train, test = np.split(design.clusters(), [len(self._train)])
        rows = np.isin(test, train)
        return rows, len(pd.unique(test[rows]))

    def _out_of_order(self, wanted: str) -> None:
        name, column = self._pair.joined("ordem", wanted)
        train, test = np.split(instants_of(name, column), [len(self._train)])
        if early := self._note_rows(OUT_OF_ORDER, test <= train.max(), name):
            sentence = to_say(
                '{count} linha(s) do teste não vêm depois do treino em {column}. Divida com estrategia="temporal".'
            )
            self.messages.append(say(sentence, count=early, column=repr(name)))

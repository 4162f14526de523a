"""What folds of scikit-learn's X and y must keep apart: the split's unit, or else copies of one row."""

from numbers import Real

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from .. import guard_rules as rules
from ..errors import LeakError, TramaError, listed
from ..language import say
from ..mark.following import trail_of, unit_columns
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..splitting.designs.base import Design, Fold, leaving_each_out
from ..splitting.designs.in_time import InTime
from ..splitting.folds import fold_design, inherited_recipe
from ..table.frames import Columns, Table, columns_of
from .tables import CallArguments, row_count

_SEED = 42  # That of `folds`.


class Holdout:
    """`design` is None where the rows' units are not known.

    `cross_fitted` folds, such as a stacking model's, predict every row once and give no score.
    """

    def __init__(self, given: CallArguments, mark: Mark) -> None:
        self.recipe = inherited_recipe(mark)
        self.names = mark.unit.names if mark.unit else ()
        self.rows = row_count(given.X)
        self._y = given.y
        self._trail = next(filter(None, map(trail_of, given.tables)), None)
        self.design: Design | None = None
        if self.names:
            self.design = _design_of_unit(given.tables, mark)
        elif mark.grown:
            self.design = _design_of_copies(given.tables, mark)

    @property
    def has_anything_to_keep(self) -> bool:
        return bool(self.names or self.design)

    def folds(self, count: int, classes: bool, cross_fitted: bool) -> list[Fold]:
        assert self.design
        if cross_fitted and isinstance(self.design, InTime):
            # Whole periods, since the first has no past to learn from.
            ranks, instants = pd.factorize(self.design.instants, sort=True)
            periods = min(count, len(instants))
            return leaving_each_out(ranks * periods // len(instants), periods)
        y = pd.factorize(np.ravel(np.asarray(self._y)), sort=True)[0] if classes else np.zeros(self.rows)
        return self.design.folds(y, classes, count, Stream(_SEED))

    def is_kept(self, fold: Fold, cross_fitted: bool, groups: object) -> bool:
        """Whether the fold keeps the unit apart, or the user asked `folds` for it by name."""
        training, validation = fold
        if self._keeps_apart(training, validation, cross_fitted, groups):
            return True
        return self._trail is not None and self._trail.at(validation).was_asked_for()

    def _keeps_apart(self, training: np.ndarray, validation: np.ndarray, cross_fitted: bool, groups: object) -> bool:
        if self.design is None:  # The caller's `groups` may stand in for groups or blocks that are not known.
            if groups is None or self.recipe.ordem:
                return False
            codes = pd.factorize(np.ravel(np.asarray(groups)))[0]
            return not np.isin(codes[validation], codes[training]).any()
        if cross_fitted and isinstance(self.design, InTime):
            others, own = self.design.instants[training], self.design.instants[validation]
            return not ((others > own.min()) & (others < own.max())).any()
        if self.names:
            return self.design.keeps_unit(training, validation)
        if self._trail and np.isin(self._trail.at(validation).ids(), self._trail.at(training).ids()).any():
            return False
        # X alone may take rows for copies that only coincide in its columns.
        twins = np.asarray(self.design.clusters())
        return rules.twins_are_rare(np.isin(twins[validation], twins[training]).mean())

    def refusal(self, subject: str, cv: BaseCrossValidator) -> LeakError:
        """`subject` makes the folds."""
        shown = repr(cv) if cv is None or isinstance(cv, Real) else f"{type(cv).__name__}(...)"
        opening = say("Validação cruzada recusada em {subject}, com cv={cv}.", subject=subject, cv=shown)
        if self.design is None:
            fault = say(
                "A divisão foi por {names}, e já não se sabe esse valor de cada linha. Mantenha essa coluna, na escala "
                "da divisão, ao salvar e em cada merge, e só depois escolha as colunas de X. Leia os lados com tr.ler.",
                names=listed(self.names),
            )
            return LeakError(f"{opening} {fault}")
        if self.names:
            fault = say("A divisão foi por {names}, e os folds não a respeitam.", names=listed(self.names))
        else:
            fault = say("Há cópias de uma mesma linha, feitas depois da divisão, dos dois lados de um fold.")
        way_out = say(
            "A medida sairia otimista. Escreva cv={count}, que segue a divisão, ou "
            'cv=tr.folds(treino, "{response}", folds={count}).',
            response=getattr(self._y, "name", None) or self.recipe.resposta or "resposta",
            count=getattr(cv, "n_splits", 5),
        )
        return LeakError(f"{opening} {fault} {way_out}")


def _design_of_unit(tables: list[Table], mark: Mark) -> Design | None:
    columns = next(filter(None, map(unit_columns, tables)), None)
    if columns is None:
        return None
    try:
        return _design_over(columns, tables[0].index, mark)
    except TramaError:  # Rows from outside brought gaps.
        return None


def _design_of_copies(tables: list[Table], mark: Mark) -> Design | None:
    if not tables or tables[0].ndim == 1:
        return None
    columns = {name: column for table in tables for name, column in columns_of(table).items()}
    design = _design_over(columns, tables[0].index, mark)
    return None if design.clusters() is None else design


def _design_over(columns: Columns, labels: pd.Index, mark: Mark) -> Design:
    return fold_design(None, pd.DataFrame(index=labels), mark, columns)

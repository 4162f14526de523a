"""What folds of scikit-learn's X and y must keep apart: the split's unit, or else copies of one row."""

from contextlib import suppress
from numbers import Real

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, KFold, PredefinedSplit, TimeSeriesSplit

from .. import guard_rules as rules
from ..errors import LeakError, TramaError, listed
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..splitting.designs import design_names
from ..splitting.designs.base import Design, Fold, leaving_each_out
from ..splitting.designs.in_time import InTime
from ..splitting.folds import Folds, fold_design, inherited_recipe
from ..table.frames import Table, columns_of, names_of
from .tables import Given, row_count

_SEED = 42  # That of `folds`.


class Holdout:
    """`design` is None where the unit's columns are gone. `crossed` folds predict every row once, and score none."""

    def __init__(self, given: Given, mark: Mark) -> None:
        self.recipe = inherited_recipe(mark)
        self.names = design_names(self.recipe)
        self.rows, self._y = row_count(given.X), given.y
        self.design: Design | None = None
        tables = given.tables
        if self.names:
            self.design = design_over(unit_columns(self.names, *tables), mark)
        elif mark.grown and tables and tables[0].ndim == 2:
            columns = {name: column for table in tables for name, column in columns_of(table).items()}
            design = fold_design(None, pd.DataFrame(index=tables[0].index), mark, columns)
            self.design = None if design.clusters() is None else design

    def __bool__(self) -> bool:
        return bool(self.names or self.design)

    def folds(self, count: int, classes: bool, crossed: bool) -> list[Fold]:
        assert self.design
        if crossed and isinstance(self.design, InTime):  # Whole periods: no row comes before the first.
            ranks, instants = pd.factorize(self.design.instants, sort=True)
            return leaving_each_out(ranks * min(count, len(instants)) // len(instants), min(count, len(instants)))
        y = pd.factorize(np.ravel(np.asarray(self._y)), sort=True)[0] if classes else np.zeros(self.rows)
        return self.design.folds(y, classes, count, Stream(_SEED))

    def is_kept(self, cv: BaseCrossValidator, fold: Fold, crossed: bool) -> bool:
        assert self.design
        training, validation = fold
        if crossed and isinstance(self.design, InTime):
            others, own = self.design.instants[training], self.design.instants[validation]
            return not ((others > own.min()) & (others < own.max())).any()
        if self.names or self.ignores(cv, crossed) or (copies := self.design.clusters()) is None:
            return self.design.keeps_unit(training, validation)
        # Folds that were made with care may know rows apart that X alone takes for copies.
        return rules.twins_are_rare(np.isin(copies[validation], copies[training]).mean())

    def trusts(self, cv: BaseCrossValidator) -> bool:
        """Whether `folds` made them, from more columns than X has or by an `estrategia` that the caller wrote."""
        return isinstance(cv, Folds) and (not self.names or cv.estrategia != self.recipe.estrategia)

    def ignores(self, cv: BaseCrossValidator, crossed: bool) -> bool:
        """Whether the splitter's kind alone shows that it knows nothing of the unit."""
        in_order = type(cv) is KFold and not cv.shuffle
        if self.recipe.ordem and (isinstance(cv, TimeSeriesSplit) or (crossed and in_order)):
            return False
        if cv is None or isinstance(cv, Real):
            return True
        takes_groups = "Group" in type(cv).__name__ and (crossed or not self.recipe.ordem)
        return type(cv).__module__.startswith("sklearn.") and not (takes_groups or isinstance(cv, PredefinedSplit))

    def refusal(self, subject: str, cv: BaseCrossValidator, crossed: bool) -> LeakError:
        """`subject` makes the folds."""
        count = cv if isinstance(cv, int) else getattr(cv, "n_splits", 5)
        name = getattr(self._y, "name", None) or self.recipe.resposta or "resposta"
        line = f'cv=tr.folds(treino, "{name}", folds={count}), com as linhas de `treino` na ordem de X'
        if crossed and self.recipe.ordem:
            line = f"cv=KFold({count}), com as linhas em ordem de {listed(self.names)}"
        origin = f'a tabela vem de uma divisão com estrategia="{self.recipe.estrategia}", por {listed(self.names)}'
        if not self.names:
            reason = "a tabela tem cópias de uma mesma linha, feitas depois da divisão, dos dois lados de um fold"
        elif self.design:
            reason = f"{origin}, e os folds não a respeitam"
        else:
            reason = f"{origin}, e os folds não têm como segui-la, pois X não tem essa coluna"
        return LeakError(
            f"Validação cruzada recusada em {subject}, com cv={_short(cv)}: {reason}. A medida sairia otimista. "
            f"Escreva {line}."
        )


def unit_columns(names: tuple[str, ...], *tables: Table) -> pd.DataFrame | None:
    """The named columns, each from any of the tables or from its index; None if one is in none."""
    found = {}
    for table in tables:
        for name in set(names) & set(table.index.names):
            found[name] = table.index.get_level_values(name).array
        found |= {name: c.values for name, c in columns_of(table, set(names) & set(names_of(table))).items()}
    return pd.DataFrame({name: found[name] for name in names}, copy=False) if found.keys() >= set(names) else None


def design_over(units: pd.DataFrame | None, mark: Mark) -> Design | None:
    if units is not None:
        with suppress(TramaError):  # The columns were rewritten, and no longer place a row.
            return fold_design(None, units, mark, columns_of(units))
    return None


def _short(cv: BaseCrossValidator) -> str:
    return repr(cv) if cv is None or isinstance(cv, Real) else f"{type(cv).__name__}(...)"

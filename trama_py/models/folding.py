"""`folds`, and the plan that says how any rows of a table are to be folded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arguments import whole
from ..errors import error, shown, warn
from ..guards.checks import check_fit
from ..mark.carrier import typed_columns
from ..mark.mark import Mark
from ..rows.stream import Stream
from ..splitting import dealing
from ..splitting.design import STRATEGIES, groups_of, instants_of, key_name, strategy_of
from ..table.frames import Columns, as_frame, check_complete
from .problem import response_name, target_of

Fold = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Plan:
    strategy: str
    key: np.ndarray | None = None  # Each row's instant or group.

    @classmethod
    def of(cls, strategy: str, name: str, columns: Columns) -> "Plan":
        if strategy == "aleatoria":
            return cls(strategy)
        return cls(
            strategy,
            instants_of(name, columns[name]) if strategy == "temporal" else groups_of(name, columns[name])[0],
        )

    def subset(self, rows: np.ndarray) -> "Plan":
        return self if self.key is None else replace(self, key=self.key[rows])

    def most_folds(self, y: np.ndarray, classes: bool) -> tuple[int, str]:
        """The largest number of folds, and what sets it."""
        if self.key is None:
            return (int(np.bincount(y).min()), "as linhas da menor classe") if classes else (len(y), "as linhas")
        distinct = len(pd.unique(self.key))
        return (distinct - 1, "os instantes, menos um") if self.strategy == "temporal" else (distinct, "os grupos")

    def build(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        if self.strategy == "grupo_estratificado" and not classes:
            raise error("bad_option", 'A estratégia "grupo_estratificado" é só para classificação. Use "grupo".')
        most, limit = self.most_folds(y, classes)
        if count > most:
            raise error(
                "bad_folds",
                f"Não dá para formar {count} folds: o máximo é {most} ({limit}). Use menos folds.",
            )
        if self.key is None:
            fold_of = dealing.by_class(y, count, stream) if classes else dealing.deal(len(y), count, stream)
        elif self.strategy == "temporal":
            fold_of = dealing.by_time(pd.factorize(self.key, sort=True)[0], most + 1, count)
            return [(np.flatnonzero(fold_of < n), np.flatnonzero(fold_of == n)) for n in range(count)]
        elif self.strategy == "grupo":
            fold_of = dealing.deal(most, count, stream)[pd.factorize(self.key)[0]]
        else:
            fold_of = dealing.by_balanced_group(pd.factorize(self.key)[0], most, y, count, stream)
        return [(np.flatnonzero(fold_of != n), np.flatnonzero(fold_of == n)) for n in range(count)]


def folds(
    dados: Any,
    resposta: str,
    folds: int = 5,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    tarefa: str = "auto",
    seed: int = 42,
) -> list[Fold]:
    """R's folds, as (training, validation) positions that scikit-learn takes as `cv=`.

    By default they follow the strategy of the split that made the table.
    """
    count, stream = whole("folds", folds, 2), Stream(whole("seed", seed, 0))
    strategy = fold_strategy(estrategia, ordem, grupo)
    frame = as_frame(dados)
    mark = check_fit(frame, "formar folds")
    columns = typed_columns(frame)
    strategy, ordem, grupo = inherited(estrategia, mark, columns) or (strategy, ordem, grupo)
    response = response_name(columns, resposta)
    check_complete(response, columns[response])
    y, levels = target_of(response, columns[response], tarefa)
    plan = Plan.of(strategy, key_name(strategy, ordem, grupo, columns), columns)
    built = plan.build(y, bool(levels), count, stream)
    one_class_note(built, y, bool(levels))
    return built


def fold_strategy(estrategia: Any, ordem: Any, grupo: Any) -> str:
    return strategy_of(estrategia, ordem, grupo, (*STRATEGIES, "grupo_estratificado"))


def inherited(estrategia: Any, mark: Mark | None, columns: Columns) -> tuple[str, str, str] | None:
    """The strategy, `ordem` and `grupo` of the split that made the table, if the caller chose none."""
    if estrategia is not None or mark is None or mark.split.strategy == "aleatoria":
        return None
    announce_inherited(mark, mark.split.column in columns, 'passe estrategia="aleatoria"')
    return mark.split.strategy, mark.split.column, mark.split.column


def announce_inherited(mark: Mark, column_is_usable: bool, for_rs_folds: str) -> None:
    origin = (
        f'A tabela vem de uma divisão com estrategia="{mark.split.strategy}", pela coluna {shown(mark.split.column)}'
    )
    way_out = f"Para os folds aleatórios do R, que aqui podem vazar, {for_rs_folds}."
    if not column_is_usable:
        raise error("unknown_column", f"{origin}, que já não está nela como era. Mantenha essa coluna. {way_out}")
    warn(f"{origin}, e os folds a seguem. {way_out}")


def one_class_note(built: list[Fold], y: np.ndarray, classes: bool) -> str | None:
    count = sum(np.ptp(y[validation]) == 0 for _, validation in built) if classes else 0
    if not count:
        return None
    note = (
        f"{count} de {len(built)} folds validam com uma só classe, e sua métrica diz pouco. "
        'Use menos folds, ou estrategia="grupo_estratificado".'
    )
    warn(note)
    return note

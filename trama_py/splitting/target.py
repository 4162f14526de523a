"""The response as folds and fits see it: numbers, or positions in its levels."""

import numpy as np

from ..arguments import choice
from ..errors import error, listed, shown
from ..table.column import Column
from ..table.frames import Columns, find_column
from ..table.kinds import CLASSES, KIND_NAMES
from ..table.levels import as_classes, observed

REGRESSION, CLASSIFICATION = "regressao", "classificacao"


def response_name(columns: Columns, resposta: object) -> str:
    if not columns or not len(next(iter(columns.values()))):
        raise error("empty_data", "`dados` não tem linhas. Confira os filtros aplicados à tabela.")
    return find_column("resposta", resposta, columns)


def target_of(name: str, column: Column, tarefa: object) -> tuple[np.ndarray, list[str] | None]:
    task = choice("tarefa", tarefa, ("auto", REGRESSION, CLASSIFICATION))
    if task == CLASSIFICATION or (task == "auto" and column.kind in CLASSES):
        return observed_classes(name, *as_classes(column, numbers_by_value=True))
    if column.kind != "number":
        message = f"A regressão pede uma resposta numérica, mas {shown(name)} é {KIND_NAMES[column.kind]}."
        raise error("bad_target", f'{message} Converta-a, ou passe tarefa="classificacao".')
    return column.numbers(), None


def observed_classes(name: str, codes: np.ndarray, levels: list[str]) -> tuple[np.ndarray, list[str]]:
    codes, levels = observed(codes, levels)
    if len(levels) < 2:
        message = f"Para classificar, {shown(name)} precisa de duas classes, mas só há {listed(levels)}."
        raise error("bad_target", f"{message} Use linhas de mais de uma classe.")
    return codes, levels

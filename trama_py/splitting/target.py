"""The response as folds and fits see it: numbers, or positions in its levels."""

import numpy as np

from ..arguments import choice
from ..errors import error, listed, shown
from ..language import say
from ..table.column import Column
from ..table.frames import Columns, find_column
from ..table.kinds import CLASSES, kind_name
from ..table.levels import as_classes, observed

REGRESSION, CLASSIFICATION = "regressao", "classificacao"


def response_name(columns: Columns, resposta: object) -> str:
    if not columns or not len(next(iter(columns.values()))):
        raise error("empty_data", say("`dados` não tem linhas. Confira os filtros aplicados à tabela."))
    return find_column("resposta", resposta, columns)


def target_of(name: str, column: Column, tarefa: object) -> tuple[np.ndarray, list[str] | None]:
    task = choice("tarefa", tarefa, ("auto", REGRESSION, CLASSIFICATION))
    if task == CLASSIFICATION or (task == "auto" and column.kind in CLASSES):
        return observed_classes(name, *as_classes(column, numbers_by_value=True))
    if column.kind != "number":
        message = say(
            'A regressão pede uma resposta numérica, mas {name} é {kind}. Converta-a, ou passe tarefa="classificacao".',
            name=shown(name),
            kind=kind_name(column.kind),
        )
        raise error("bad_target", message)
    return column.numbers(), None


def observed_classes(name: str, codes: np.ndarray, levels: list[str]) -> tuple[np.ndarray, list[str]]:
    codes, levels = observed(codes, levels)
    if len(levels) < 2:
        message = say(
            "Para classificar, {name} precisa de duas classes, mas só há {classes}. Use linhas de mais de uma classe.",
            name=shown(name),
            classes=listed(levels),
        )
        raise error("bad_target", message)
    return codes, levels

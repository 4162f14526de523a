"""The data checks of a fit, done once, and the arrays that they leave."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..arguments import is_blank
from ..errors import error, listed, shown
from ..splitting.target import observed_classes, response_name, target_of
from ..table.frames import Columns, check_complete, find_column


@dataclass(frozen=True)
class Problem:
    response: str
    predictors: list[str]
    x: np.ndarray  # One row for each predictor.
    y: np.ndarray  # Numbers, or positions in `levels`.
    levels: list[str] | None

    @classmethod
    def of(
        cls, columns: Columns, resposta: object, preditores: object, tarefa: object, unwanted: Collection[str] = ()
    ) -> "Problem":
        response = response_name(columns, resposta)
        predictors = _predictor_names(columns, response, preditores, unwanted)
        for name in (response, *predictors):
            check_complete(name, columns[name])
        for name in (response, *predictors):
            if columns[name].kind == "number" and (infinite := np.isinf(columns[name].numbers()).sum()):
                message = (
                    f"A coluna {shown(name)} tem {infinite} valor(es) infinito(s). Substitua-os ou remova essas linhas."
                )
                raise error("nonfinite", message)
        x = np.array([columns[name].numbers() for name in predictors])
        return cls(response, predictors, x, *target_of(response, columns[response], tarefa))

    def subset(self, rows: np.ndarray) -> "Problem":
        y, levels = observed_classes(self.response, self.y[rows], self.levels) if self.levels else (self.y[rows], None)
        return replace(self, x=self.x.take(rows, axis=1), y=y, levels=levels)


def _predictor_names(columns: Columns, response: str, given: object, unwanted: Collection[str]) -> list[str]:
    if is_blank(given):
        given = []
    elif isinstance(given, str):
        given = [given] if given in columns else given.strip().removesuffix(",").split(",")
    elif not isinstance(given, Iterable):
        raise error(
            "bad_param", f"`preditores` deve ser uma lista de nomes, ou nomes entre vírgulas, mas veio {shown(given)}."
        )
    names = [str(name) if str(name) in columns else str(name).strip() for name in given]
    if "" in names or len(set(names)) < len(names):
        raise error(
            "bad_columns", f"`preditores` tem um nome vazio ou repetido: {listed(names)}. Cite cada coluna uma vez."
        )
    for name in names:
        find_column("preditores", name, columns)
    if response in names:
        raise error("target_leakage", f"A resposta {shown(response)} está em `preditores`. Tire-a de lá.")
    names = names or [
        name for name, column in columns.items() if column.kind == "number" and name not in (response, *unwanted)
    ]
    if not names:
        raise error(
            "no_predictors",
            "Não sobra coluna numérica para prever a resposta. "
            "Crie uma, por exemplo com pandas.get_dummies(dtype=int).",
        )
    if others := [name for name in names if columns[name].kind != "number"]:
        message = (
            f"Os preditores devem ser numéricos, e {listed(others)} não são. "
            "Codifique-os, por exemplo com pandas.get_dummies(dtype=int)."
        )
        raise error("not_numeric", message)
    return names

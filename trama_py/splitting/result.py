"""What a split returns: the two sides, their positions, and a summary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..display.report import Block, Report, percent
from ..mark.access import typed_columns
from ..mark.carrier import TITLE, origem
from ..mark.facts import Recipe
from ..mark.mark import TEST, TRAIN
from ..table.column import Column
from ..table.frames import names_of
from ..table.kinds import CLASSES
from ..table.levels import few_whole_values
from .designs import design_of

_CLASSES_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False)
class Sides(Report):
    """R's list of the two sides. Unpacks as `treino, teste`."""

    treino: pd.DataFrame
    teste: pd.DataFrame

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return iter((self.treino, self.teste))

    def __getitem__(self, side: str | int) -> pd.DataFrame:
        return {TRAIN: self.treino, TEST: self.teste, 0: self.treino, 1: self.teste}[side]

    def blocks(self) -> list[Block]:
        return [[["", TRAIN, TEST], ["linhas", len(self.treino), len(self.teste)]]]


@dataclass(frozen=True, repr=False, eq=False)
class SplitResult(Sides):
    """`linhas_treino` and `linhas_teste` are the sides' positions in the input, from 0."""

    linhas_treino: np.ndarray
    linhas_teste: np.ndarray
    resposta: str
    proporcao: float
    seed: int
    estratificada: bool

    @property
    def recipe(self) -> Recipe:
        mark = origem(self.teste)
        return replace(mark.split.recipe if mark else Recipe(), resposta=self.resposta)

    def resumo(self) -> dict[str, Any]:
        """The summary as plain data."""
        summary: dict[str, Any] = {
            name: getattr(self, name) for name in ("resposta", "proporcao", "seed", "estratificada")
        }
        mark, recipe = origem(self.teste), self.recipe
        design = design_of(recipe)
        names = design.names_in(recipe)
        summary |= {"estrategia": recipe.estrategia, "coluna": ", ".join(names) or None}
        summary |= {"divisao": mark and mark.divisao, "linhas_de_titulo": self.treino.attrs.get(TITLE, 0)}
        for role in (TRAIN, TEST):
            side = self[role]
            # The sides are the user's to change, so a column may be gone or have gaps by now.
            found = typed_columns(side, {self.resposta, *names} & set(names_of(side)))
            columns = {name: column for name, column in found.items() if len(side) and not column.missing().any()}
            facts = summary[role] = {"linhas": len(side)}
            response = columns.get(self.resposta)
            if response and (response.kind in CLASSES or few_whole_values(response)):
                facts["classes"] = _class_counts(response)
            if columns.keys() >= set(names):
                facts |= design(recipe, columns).summary()
        return summary

    def blocks(self) -> list[Block]:
        summary = self.resumo()
        train, test = summary[TRAIN], summary[TEST]
        design = design_of(self.recipe)
        how, seed = design.title(self.recipe, self.estratificada), f", seed {self.seed}" * design.draws_at_random
        grid: list[list[object]] = [["", TRAIN, TEST]]
        for name in ("linhas", "grupos"):
            if name in train and name in test:
                total = train[name] + test[name]
                grid.append([name, *(f"{side[name]} ({percent(side[name], total)})" for side in (train, test))])
        for name, title in (("inicio", "de"), ("fim", "até")):
            if name in train and name in test:
                grid.append([title, train[name], test[name]])
        blocks: list[Block] = [f"Divisão {how} (proporção {self.proporcao}{seed}, id {summary['divisao']})", grid]
        if "classes" in train and "classes" in test:
            blocks += self._class_blocks(train, test)
        if skipped := summary["linhas_de_titulo"]:
            blocks.append(f"No arquivo, {skipped} linha(s) de título acima do cabeçalho foram ignoradas.")
        return blocks

    def _class_blocks(self, *sides: dict[str, Any]) -> list[Block]:
        classes = list(sides[0]["classes"] | sides[1]["classes"])
        grid: list[list[object]] = [[self.resposta, TRAIN, TEST]]
        for name in classes[:_CLASSES_SHOWN]:
            counts = [(side["classes"].get(name, 0), side["linhas"]) for side in sides]
            grid.append([name, *(f"{count} ({percent(count, rows)})" for count, rows in counts)])
        rest = len(classes) - _CLASSES_SHOWN
        return [grid, f"E mais {rest} classe(s)."] if rest > 0 else [grid]


def _class_counts(column: Column) -> dict[str, int]:
    """Rows by class, the largest first."""
    codes, _ = column.groups()
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return dict(zip(column.take(first[order]).text().to_pylist(), counts[order].tolist(), strict=True))

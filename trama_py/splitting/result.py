"""What a split returns: the two sides, their positions, and a summary."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..display.report import Block, Report, percent
from ..mark.carrier import TITLE, origem, typed_columns
from ..mark.mark import TEST, TRAIN
from ..table.column import Column
from ..table.frames import names_of
from ..table.kinds import CLASSES

_FEW_VALUES = 10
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

    def resumo(self) -> dict[str, Any]:
        """The summary as plain data."""
        summary: dict[str, Any] = {
            name: getattr(self, name) for name in ("resposta", "proporcao", "seed", "estratificada")
        }
        mark = origem(self.teste)
        strategy, key = (mark.split.strategy, mark.split.column) if mark else ("aleatoria", "")
        summary |= {"estrategia": strategy, "coluna": key or None, "divisao": mark and mark.divisao}
        summary["linhas_de_titulo"] = self.treino.attrs.get(TITLE, 0)
        for role in (TRAIN, TEST):
            side = self[role]
            # The sides are the user's to change, so a column may be gone or have gaps by now.
            found = typed_columns(side, {self.resposta, key} & set(names_of(side)))
            columns = {name: column for name, column in found.items() if len(side) and not column.missing().any()}
            facts = summary[role] = {"linhas": len(side)}
            response = columns.get(self.resposta)
            if response and (response.kind in CLASSES or few_whole_values(response)):
                facts["classes"] = _class_counts(response)
            if strategy == "grupo" and key in columns:
                facts["grupos"] = columns[key].groups()[1]
            if strategy == "temporal" and key in columns:
                instants = columns[key].exact()
                facts["inicio"], facts["fim"] = (
                    columns[key].take(np.array([instants.argmin(), instants.argmax()])).text().to_pylist()
                )
        return summary

    def blocks(self) -> list[Block]:
        summary = self.resumo()
        train, test = summary[TRAIN], summary[TEST]
        how = {
            "aleatoria": "aleatória" + (f", estratificada por {self.resposta}" if self.estratificada else ""),
            "temporal": f"temporal, por {summary['coluna']}",
            "grupo": f"por grupo de {summary['coluna']}",
        }[summary["estrategia"]]
        seed = "" if summary["estrategia"] == "temporal" else f", seed {self.seed}"
        grid: list[list[object]] = [["", TRAIN, TEST]]
        for name in ("linhas", "grupos"):
            if name in train and name in test:
                total = train[name] + test[name]
                grid.append([name, *(f"{side[name]} ({percent(side[name], total)})" for side in (train, test))])
        for name, title in (("inicio", "de"), ("fim", "até")):
            if name in train and name in test:
                grid.append([title, train[name], test[name]])
        blocks: list[Block] = [
            f"Divisão {how} (proporção {self.proporcao}{seed}, id {summary['divisao']})",
            grid,
        ]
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


def few_whole_values(column: Column) -> bool:
    """Whether a number column looks like class codes (0/1, 1/2/9)."""
    if column.kind != "number":
        return False
    for part in (column.take(slice(256)), column):  # The first rows rule out most columns.
        values = pd.unique(part.numbers())
        if len(values) > _FEW_VALUES or (values != np.floor(values)).any():
            return False
    return 2 <= len(values) <= len(column) / 2


def _class_counts(column: Column) -> dict[str, int]:
    """Rows by class, the largest first."""
    codes, _ = column.groups()
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return dict(zip(column.take(first[order]).text().to_pylist(), counts[order].tolist(), strict=True))

"""Columns as numbers. With `preparar`, what fills the gaps and which dummies exist is learnt from training rows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..display.report import Block
from ..errors import error, listed, shown
from ..table.column import Column
from ..table.frames import Columns, columns_of
from ..table.kinds import CLASSES, KIND_NAMES
from ..table.levels import as_classes, recoded

_MOST_LEVELS = 1000
_USUAL_NEW_SHARE = 0.05  # A rare level may well fall in the test alone. More new rows suggest another spelling.


@dataclass(frozen=True)
class Number:
    kind: str
    fill: float | None  # The median. None if gaps are refused.

    def write(self, name: str, column: Column, out: np.ndarray) -> None:
        out[0] = column.numbers() if column.kind == self.kind else np.inf
        if np.isfinite(out).all():
            return
        if self.fill is None or np.isinf(out).any():
            gaps = "Para que o modelo preencha os ausentes, ajuste-o com preparar=True." * (self.fill is None)
            message = (
                f"Para prever, {shown(name)} deve ser {KIND_NAMES[self.kind]}, como no ajuste, sem infinitos"
                f"{' nem ausentes' if gaps else ''}. Converta ou corrija esses valores. {gaps}"
            )
            raise error("bad_newdata", message.strip())
        out[np.isnan(out)] = self.fill


@dataclass(frozen=True)
class Category:
    levels: list[str]  # The first is the reference, and has no dummy.
    fill: str  # The commonest level. It stands for a gap, and for a level never seen.

    def write(self, name: str, column: Column, out: np.ndarray) -> None:
        codes = recoded(*as_classes(column), self.levels)
        codes[codes < 0] = self.levels.index(self.fill)
        out[:] = codes == np.arange(1, len(self.levels))[:, None]


@dataclass(frozen=True)
class Encoding:
    parts: dict[str, Number | Category]

    @classmethod
    def learnt(cls, columns: Columns, prepare: bool) -> Self:
        encoding = cls({name: _learnt(name, c) if prepare else Number(c.kind, None) for name, c in columns.items()})
        if not encoding.terms:
            message = f"Nas linhas do ajuste, {listed(columns)} tem uma só categoria. Use outros preditores."
            raise error("no_predictors", message)
        return encoding

    @cached_property
    def terms(self) -> dict[str, tuple[str, str | None]]:
        """Each term's column, and its level if it is a dummy. The names are R's, unless two would then be one."""
        pairs = [
            (name, level)
            for name, part in self.parts.items()
            for level in (part.levels[1:] if isinstance(part, Category) else [None])
        ]
        uses = Counter(name + (level or "") for name, level in pairs)

        def term(name: str, level: str | None) -> str:
            return name if level is None else name + level if level and uses[name + level] == 1 else f"{name}[{level}]"

        return {term(*pair): pair for pair in pairs}

    def apply(self, table: pd.DataFrame) -> np.ndarray:
        """One row for each term."""
        kinds = {name: part.kind for name, part in self.parts.items() if isinstance(part, Number)}
        x, start = np.empty((len(self.terms), len(table))), 0
        for name, column in columns_of(table, self.parts, kinds).items():
            part = self.parts[name]
            end = start + (len(part.levels) - 1 if isinstance(part, Category) else 1)
            part.write(name, column, x[start:end])
            start = end
        return x

    def blocks(self, training: pd.DataFrame) -> list[Block]:
        rows: list[list[object]] = []
        for name, column in columns_of(training, self.parts).items():
            part, gaps = self.parts[name], column.missing().sum()
            if isinstance(part, Category):
                rows.append([name, len(part.levels), part.levels[0], gaps, part.fill])
            elif gaps:
                rows.append([name, "", "", gaps, f"{part.fill:.6g}".replace(".", ",")])
        return [[["preparo", "categorias", "referência", "ausentes", "preenchidos com"], *rows]] if rows else []

    def new_levels_note(self, table: pd.DataFrame) -> str | None:
        found = []
        for name, part in self.parts.items():
            if isinstance(part, Category):
                codes, levels = as_classes(columns_of(table, [name])[name])
                new = codes[(codes >= 0) & (recoded(codes, levels, part.levels) < 0)]
                if len(new) > _USUAL_NEW_SHARE * len(table):
                    names = listed(levels[code] for code in np.unique(new))
                    found.append(f"{len(new)} linha(s) de {shown(name)} têm {names}, e contam como {shown(part.fill)}")
        return f"Há categorias que o ajuste não viu: {'; '.join(found)}. Confira a grafia." if found else None


def _learnt(name: str, column: Column) -> Number | Category:
    if column.kind not in CLASSES:
        values = column.numbers()[~column.missing()]
        return Number(column.kind, float(np.median(values)) if len(values) else 0.0)
    codes, levels = as_classes(column)
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    seen = [level for level, size in zip(levels, sizes, strict=True) if size]
    if len(seen) > _MOST_LEVELS:
        message = f"A coluna {shown(name)} tem {len(seen)} categorias, e preparar=True vai até {_MOST_LEVELS}."
        raise error("bad_columns", f"{message} Agrupe-as, ou tire-a de `preditores`.")
    return Category(seen, levels[sizes.argmax()]) if seen else Category([""], "")

"""Columns as numbers. With `preparar`, what fills the gaps and which dummies exist is learnt from training rows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..display.report import Block
from ..errors import TramaError, error, listed, shown
from ..language import local_number, say, to_say
from ..table.column import Column
from ..table.frames import Columns, columns_of
from ..table.kinds import CLASSES, kind_name
from ..table.levels import as_classes, recoded

MOST_LEVELS = 1000
GAP = "(ausente)"  # The level of a category's gaps.
_USUAL_NEW_SHARE = 0.05  # A rare level may well fall in the test alone. More new rows suggest another spelling.
_WAYS_TO_SAY_NO = {"", "0", "false", "n", "nao", "não", "no"}


@dataclass(frozen=True)
class Number:
    kind: str
    fill: float | None  # The median. None if gaps are refused.

    def write(self, name: str, column: Column, out: np.ndarray) -> None:
        if column.kind != self.kind:
            raise self._refusal(name)
        out[0] = column.numbers()
        if np.isfinite(out).all():
            return
        if self.fill is None or np.isinf(out).any():
            raise self._refusal(name)
        out[np.isnan(out)] = self.fill

    def _refusal(self, name: str) -> TramaError:
        fault = to_say("Para prever, {name} deve ser {kind}, como no ajuste, sem infinitos. Corrija esses valores.")
        message = say(fault, name=shown(name), kind=kind_name(self.kind))
        if self.fill is None:
            message = f"{message} {say('Para que o modelo aceite ausentes, ajuste-o com preparar=True.')}"
        return error("bad_newdata", message)


@dataclass(frozen=True)
class Category:
    levels: list[str]  # The first is the reference, and has no dummy. GAP is one of them if the fit met gaps.
    fill: str  # What stands for a level that the fit never saw, and for a gap if it met none.

    @property
    def is_checkbox(self) -> bool:
        """A single value or else a blank, which means "no" and is not a missing value."""
        return self.levels[0] == GAP

    def write(self, name: str, column: Column, out: np.ndarray) -> None:
        codes, levels = as_classes(column)
        known = recoded(codes, levels, self.levels)
        known[known < 0] = self.levels.index(self.fill)
        if GAP in self.levels:
            known[codes < 0] = self.levels.index(GAP)
        out[:] = known == np.arange(1, len(self.levels))[:, None]


@dataclass(frozen=True)
class Encoding:
    parts: dict[str, Number | Category]

    @classmethod
    def learnt(cls, columns: Columns, prepare: bool) -> Self:
        if prepare:
            encoding = cls({name: _learnt(name, column) for name, column in columns.items()})
        else:
            encoding = cls({name: Number(column.kind, None) for name, column in columns.items()})
        if not encoding.terms:
            message = to_say("Nas linhas do ajuste, {names} tem uma só categoria. Use outros preditores.")
            raise error("no_predictors", say(message, names=listed(columns)))
        return encoding

    @cached_property
    def terms(self) -> dict[str, tuple[str, str | None]]:
        """Each term's column, and its level if it is a dummy. The names are R's, unless two would then be one."""
        pairs: list[tuple[str, str | None]] = []
        for name, part in self.parts.items():
            if isinstance(part, Category):
                pairs += [(name, level) for level in part.levels[1:]]
            else:
                pairs.append((name, None))
        uses = Counter(name + (level or "") for name, level in pairs)

        def term(name: str, level: str | None) -> str:
            if level is None:
                return name
            if level and uses[name + level] == 1:
                return name + level
            return f"{name}[{level}]"

        return {term(*pair): pair for pair in pairs}

    def apply(self, table: pd.DataFrame) -> np.ndarray:
        """One row for each term."""
        kinds = {name: part.kind for name, part in self.parts.items() if isinstance(part, Number)}
        x = np.empty((len(self.terms), len(table)))
        start = 0
        for name, column in columns_of(table, self.parts, kinds).items():
            part = self.parts[name]
            width = len(part.levels) - 1 if isinstance(part, Category) else 1
            part.write(name, column, x[start : start + width])
            start += width
        return x

    def complete_rows(self, table: pd.DataFrame) -> np.ndarray:
        """The positions of the rows that have no missing value."""
        has_gap = np.zeros(len(table), bool)
        for name, column in columns_of(table, self.parts).items():
            part = self.parts[name]
            if not (isinstance(part, Category) and part.is_checkbox):
                has_gap |= column.missing()
        return np.flatnonzero(~has_gap)

    def blocks(self, training: pd.DataFrame) -> list[Block]:
        rows: list[list[object]] = []
        for name, column in columns_of(training, self.parts).items():
            part, gaps = self.parts[name], column.missing().sum()
            if isinstance(part, Category):
                rows.append([name, len(part.levels), part.levels[0], gaps, GAP if gaps else part.fill])
            elif gaps:
                rows.append([name, "", "", gaps, local_number(part.fill, ".6g")])
        header = [say("preparo"), say("categorias"), say("referência"), say("ausentes"), say("preenchidos com")]
        return [[header, *rows]] if rows else []

    def new_levels_note(self, table: pd.DataFrame) -> str | None:
        sentences = []
        for name, part in self.parts.items():
            if not isinstance(part, Category):
                continue
            codes, levels = as_classes(columns_of(table, [name])[name])
            expected = part.levels
            if part.is_checkbox:
                expected = [*expected, *(level for level in levels if level.lower() in _WAYS_TO_SAY_NO)]
            new = codes[(codes >= 0) & (recoded(codes, levels, expected) < 0)]
            if len(new) > _USUAL_NEW_SHARE * len(table):
                found = listed(levels[code] for code in np.unique(new))
                sentence = to_say("{count} linha(s) de {name} têm {levels}, e contam como {fill}.")
                sentences.append(say(sentence, count=len(new), name=shown(name), levels=found, fill=shown(part.fill)))
        if not sentences:
            return None
        return " ".join([say("Há categorias que o ajuste não viu."), *sentences, say("Confira a grafia.")])


def _learnt(name: str, column: Column) -> Number | Category:
    if column.kind in CLASSES:
        return _learnt_category(name, column)
    values = column.numbers()[~column.missing()]
    if not len(values):
        return Number(column.kind, 0.0)
    if len(values) < len(column) and values.min() == values.max():
        return _learnt_category(name, column)
    return Number(column.kind, float(np.median(values)))


def _learnt_category(name: str, column: Column) -> Category:
    codes, levels = as_classes(column)
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    seen = [level for level, size in zip(levels, sizes, strict=True) if size]
    if len(seen) > MOST_LEVELS:
        message = to_say(
            "A coluna {name} tem {count} categorias, e preparar=True vai até {most}. Agrupe-as, ou tire-a."
        )
        raise error("bad_columns", say(message, name=shown(name), count=len(seen), most=MOST_LEVELS))
    if not seen:
        return Category([""], "")
    commonest = levels[sizes.argmax()]
    if (codes >= 0).all() or GAP in seen:
        return Category(seen, commonest)
    if len(seen) == 1:
        return Category([GAP, *seen], GAP)
    return Category([*seen, GAP], commonest)

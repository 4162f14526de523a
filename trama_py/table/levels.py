"""A column as classes: their order, and the names of their probability columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .column import Column
from .kinds import NUMERIC

_FEW_VALUES = 10
_PUNCTUATION = "\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"  # In Unicode's collation order.


def dictionary_order(text: str) -> tuple:
    """R's order under pt_BR and en_US: accents, then case, only break ties."""
    decomposed = unicodedata.normalize("NFKD", text)
    letters = [c for c in decomposed.casefold() if not unicodedata.combining(c)]
    weights = [
        (_PUNCTUATION.index(c), "") if c in _PUNCTUATION else (len(_PUNCTUATION) + c.isalnum(), c) for c in letters
    ]
    return weights, decomposed.casefold().replace("\u0300", "\u0301\u0300"), decomposed.swapcase()


def as_classes(column: Column, numbers_by_value: bool = False) -> tuple[np.ndarray, list[str]]:
    """Each row's level (-1 if missing), and the levels: a factor's own, unused ones too, or else sorted."""
    if isinstance(column.values, pd.Categorical):
        texts = Column(column.values.categories.array).text().to_pylist()
        levels = list(dict.fromkeys(texts))
        return recoded(column.values.codes, texts, levels), levels
    present = ~column.missing()
    known = column if present.all() else column.take(present)
    groups, count = known.groups() if len(known) else (np.empty(0, int), 0)
    some_row = np.empty(count, np.intp)
    some_row[groups] = np.arange(len(groups))
    examples = known.take(some_row)
    texts = examples.text().to_pylist()
    if numbers_by_value and column.kind in NUMERIC:
        levels = list(dict.fromkeys(texts[position] for position in np.argsort(examples.numbers())))
    else:
        levels = sorted(set(texts), key=dictionary_order)
    codes = np.full(len(column), -1)
    codes[present] = recoded(groups, texts, levels)
    return codes, levels


def recoded(codes: np.ndarray, texts: Sequence[str], levels: Sequence[str]) -> np.ndarray:
    """Positions in `texts` as positions in `levels`; -1 where missing or not a level."""
    if list(texts) == list(levels):
        return codes.astype(np.intp)
    positions = {level: position for position, level in enumerate(levels)}
    return np.array([*(positions.get(text, -1) for text in texts), -1]).take(codes)


def observed(codes: np.ndarray, levels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Without the levels that no row has."""
    counts = np.bincount(codes, minlength=len(levels))
    kept = [level for level, count in zip(levels, counts, strict=True) if count]
    return recoded(codes, levels, kept), kept


def probability_names(levels: Iterable[str]) -> list[str]:
    plain = [re.sub(r"[\W_]+", "_", level).strip("_") or "grupo" for level in levels]
    taken, names = set(plain), dict[str, None]()
    for stem in plain:
        name, number = stem, 0
        while name in names or (number and name in taken):
            number += 1
            name = f"{stem}_{number}"
        names[name] = None
    return [f"prob_{name}" for name in names]


def few_whole_values(column: Column) -> bool:
    """Whether a number column looks like class codes (0/1, 1/2/9)."""
    if column.kind != "number":
        return False
    for part in (column.take(slice(256)), column):  # The first rows rule out most columns.
        values = pd.unique(part.numbers())
        if len(values) > _FEW_VALUES or (values != np.floor(values)).any():
            return False
    return 2 <= len(values) <= len(column) / 2

"""A column as classes: their order, and the names of their probability columns."""

import itertools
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
    accents = decomposed.casefold().replace("\u0300", "\u0301\u0300")  # The grave accent sorts after the acute.
    lower_case_first = decomposed.swapcase()
    return list(map(_weight, letters)), accents, lower_case_first


def _weight(character: str) -> tuple[int, str]:
    """Punctuation comes first, then other symbols, then digits and letters."""
    if character in _PUNCTUATION:
        return _PUNCTUATION.index(character), ""
    if not character.isalnum():
        return len(_PUNCTUATION), character
    return len(_PUNCTUATION) + 1, character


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


def first_rows(groups: np.ndarray) -> np.ndarray:
    """Each group's first row. Groups are numbered by first appearance, so their running maximum rises at those rows."""
    if not len(groups):
        return np.empty(0, np.intp)
    highest_so_far = np.maximum.accumulate(groups[: groups.argmax() + 1])
    return np.flatnonzero(np.r_[True, highest_so_far[1:] > highest_so_far[:-1]])


def observed(codes: np.ndarray, levels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Without the levels that no row has."""
    counts = np.bincount(codes, minlength=len(levels))
    kept = [level for level, count in zip(levels, counts, strict=True) if count]
    return recoded(codes, levels, kept), kept


def probability_names(levels: Iterable[str]) -> list[str]:
    """A name that is already in use gets the first number that makes it no other level's."""
    stems = [re.sub(r"[\W_]+", "_", level).strip("_") or "grupo" for level in levels]
    taken, seen, names = set(stems), set(), []
    for stem in stems:
        name = stem
        if stem in seen:
            name = next(f"{stem}_{number}" for number in itertools.count(1) if f"{stem}_{number}" not in taken)
        seen.add(stem)
        taken.add(name)
        names.append(f"prob_{name}")
    return names


def few_whole_values(column: Column) -> bool:
    """Whether a number column looks like class codes (0/1, 1/2/9)."""
    if column.kind != "number":
        return False
    for part in (column.take(slice(256)), column):  # The first rows rule out most columns.
        values = pd.unique(part.numbers())
        if len(values) > _FEW_VALUES or (values != np.floor(values)).any():
            return False
    return 2 <= len(values) <= len(column) / 2

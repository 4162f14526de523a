"""Texts that R keeps apart and a person would not: "P1", "p1" and "P1 "."""

import re
import string
from functools import lru_cache
from itertools import permutations
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import shown
from .arrow import bytes_of
from .column import Column

_NOT_DIGITS = bytes(set(range(256)) - set(string.digits.encode()))
_MOST_CLASSES = 50
_RARER = 10  # A slip of the keyboard is at least this much rarer than the word that was meant.
_EXAMPLES = 3


def folded(texts: pa.Array) -> pa.Array:
    """Without case, spaces or accents."""
    return pc.replace_substring_regex(
        pc.utf8_lower(pc.utf8_normalize(texts, "NFD")), r"[\s\pZ\p{Cf}\x{300}-\x{36f}]+", ""
    )


def variants(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Among distinct texts, the positions of those that differ from another only by case, spaces or accents, and a
    number for each that its variants share."""
    texts = texts.cast(pa.large_string())
    suspects = _suspects(texts)
    if not len(suspects):
        return suspects, suspects
    families = folded(texts.take(suspects)).dictionary_encode().indices.to_numpy()
    shared = np.bincount(families)[families] > 1
    return suspects[shared], families[shared]


def _suspects(texts: pa.Array) -> np.ndarray:
    """The texts that may have a variant. Folding a million ids would take longer than the split."""
    if len(texts) < 2:
        return np.empty(0, np.intp)
    content, offsets = bytes_of(texts)
    data = content.tobytes()
    in_both_cases = (letter - 32 in data and letter in data for letter in string.ascii_lowercase.encode())
    if data.isascii() and not any(space in data for space in string.whitespace.encode()) and not any(in_both_cases):
        return np.empty(0, np.intp)
    is_digit = np.frombuffer(data + b"\0", np.uint8) - np.uint8(ord("0")) < 10
    stem = re.split(r"\d", texts[0].as_py())[0]
    only_stems = len(data) - np.count_nonzero(is_digit) == len(texts) * len(stem.encode())
    if only_stems and pc.all(pc.starts_with(texts, stem)).as_py():  # "Paciente 1", "Paciente 2"...
        return np.empty(0, np.intp)
    # Variants have the same digits, and most ids differ in their last eight.
    counts = np.add.reduceat(is_digit, offsets[:-1], dtype=np.uint32) * (offsets[1:] > offsets[:-1])
    digits = bytes(8) + data.translate(None, _NOT_DIGITS)
    tails = np.ndarray(len(digits) - 7, ">u8", digits, strides=1)[np.cumsum(counts, dtype=np.intp)]
    tails = tails & np.array([256**kept - 1 for kept in range(9)], np.uint64)[np.minimum(counts, 8)]
    ordered = np.sort(tails)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.flatnonzero(pd.Index(tails).isin(repeated)) if len(repeated) else np.empty(0, np.intp)


def examples(texts: pa.Array, positions: np.ndarray, families: np.ndarray) -> list[list[str]]:
    """The spellings of the first few of `variants`."""
    return [
        texts.take(positions[families == family][:_EXAMPLES]).to_pylist() for family in pd.unique(families)[:_EXAMPLES]
    ]


class Respelt(NamedTuple):
    column: Column  # A number for each row, the same for all spellings of its text.
    examples: list[list[str]]


def respelt(codes: np.ndarray, texts: pa.Array) -> Respelt | None:
    """For `Column.encoded()`. None if no two texts in use are variants."""
    positions, families = variants(texts)
    if len(positions):
        used = np.bincount(codes, minlength=len(texts))[positions] > 0
        kept = used & (np.bincount(families, used)[families] > 1)
        positions, families = positions[kept], families[kept]
    if not len(positions):
        return None
    numbers = np.arange(len(texts))
    numbers[positions] = len(texts) + families
    return Respelt(Column(numbers[codes]), examples(texts, positions, families))


def respelling(name: str, found: list[list[str]]) -> str:
    """What is wrong with a column of ids, and the way out."""
    column = f"dados[{name!r}]"
    return (
        f"Em {shown(name)}, há ids que só diferem por maiúsculas, espaços ou acentos: {spelt(found)}. Se são o mesmo, "
        f'uniformize-os antes de dividir: {column} = {column}.str.normalize("NFKD").str.lower()'
        '.str.replace("[\\\\s\\u0300-\\u036f]", "", regex=True)'
    )


def near_identical(levels: pa.Array, sizes: np.ndarray) -> list[list[str]]:
    """Classes that are variants of one another, or a rare one that is a common one with a slip inside the word."""
    if len(levels) > _MOST_CLASSES:
        return examples(levels, *variants(levels))
    texts = tuple(levels.to_pylist())
    return [
        [texts[one], texts[other]]
        for one, other, is_slip in _alike(texts)
        if (sizes[one] >= _RARER * sizes[other] if is_slip else one < other)
    ][:_EXAMPLES]


@lru_cache(16)  # Arrow's calls would take a tenth of a small split.
def _alike(texts: tuple[str, ...]) -> list[tuple[int, int, bool]]:
    pairs = permutations(enumerate(folded(pa.array(texts, pa.string())).to_pylist()), 2)
    return [(i, j, one != other) for (i, one), (j, other) in pairs if one == other or _one_slip(one, other)]


def _one_slip(one: str, other: str) -> bool:
    """A letter lost, added, changed or swapped. At either end it makes another word: "atípico", "tipo B"."""
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    first, second = one[start : len(one) - end], other[start : len(other) - end]
    slip = max(len(first), len(second)) == 1 or (len(first) == 2 and first == second[::-1])
    return slip and len(one) >= 5 and start > 0 and end > 0 and (first + second).isalpha()


def spelt(found: list[list[str]]) -> str:
    return "; ".join(" e ".join(map(shown, spellings)) for spellings in found)

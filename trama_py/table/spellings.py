"""Texts that R keeps apart and a person would not: "P1", "p1" and "P1 "."""

import re
import string
from functools import lru_cache, reduce
from itertools import permutations
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import shown
from ..language import say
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
    if _is_plain_ascii(data):
        return np.empty(0, np.intp)
    is_digit = np.frombuffer(data + b"\0", np.uint8) - np.uint8(ord("0")) < 10  # What is below "0" wraps around.
    if _are_numbered_alike(texts, other_bytes=len(data) - int(np.count_nonzero(is_digit))):
        return np.empty(0, np.intp)
    # Variants have the same digits, and most ids differ in their last eight.
    tails = _last_digits(data, is_digit, offsets)
    ordered = np.sort(tails)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.flatnonzero(pd.Index(tails).isin(repeated)) if len(repeated) else np.empty(0, np.intp)


def _is_plain_ascii(data: bytes) -> bool:
    """Whether there is no accent, no space, and no letter in both cases."""
    if not data.isascii() or any(space in data for space in string.whitespace.encode()):
        return False
    letters = zip(string.ascii_uppercase.encode(), string.ascii_lowercase.encode(), strict=True)
    return not any(upper in data and lower in data for upper, lower in letters)


def _are_numbered_alike(texts: pa.Array, other_bytes: int) -> bool:
    """Whether each is one same stem and digits: "Paciente 1", "Paciente 2". `other_bytes` are all but the digits."""
    stem = re.split(r"\d", texts[0].as_py())[0]
    return other_bytes == len(texts) * len(stem.encode()) and pc.all(pc.starts_with(texts, stem)).as_py()


def _last_digits(data: bytes, is_digit: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The bytes of each text's last eight digits, as one number."""
    counts = np.add.reduceat(is_digit, offsets[:-1], dtype=np.uint32)
    counts[offsets[1:] == offsets[:-1]] = 0  # For an empty text, `reduceat` reads the next one's first byte.
    digits = bytes(8) + data.translate(None, _NOT_DIGITS)
    eight_ending_at = np.ndarray(len(digits) - 7, ">u8", digits, strides=1)
    own_bytes = np.array([256**kept - 1 for kept in range(9)], np.uint64)  # A text may have fewer than eight.
    return eight_ending_at[np.cumsum(counts, dtype=np.intp)] & own_bytes[np.minimum(counts, 8)]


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
    spaces_and_accents = r"[\\s\u0300-\u036f]"
    code = f'{column} = {column}.str.normalize("NFKD").str.lower().str.replace("{spaces_and_accents}", "", regex=True)'
    return say(
        "Em {column}, há ids que só diferem por maiúsculas, espaços ou acentos: {spellings}. Se são o mesmo, "
        "uniformize-os antes de dividir: {code}",
        column=shown(name),
        spellings=spelt(found),
        code=code,
    )


def near_identical(levels: pa.Array, sizes: np.ndarray) -> list[list[str]]:
    """Classes that are variants of one another, or a rare one that is a common one with a slip inside the word."""
    if len(levels) > _MOST_CLASSES:
        return examples(levels, *variants(levels))
    texts = tuple(levels.to_pylist())
    found = []
    for one, other, is_slip in _alike(texts):
        is_meant = sizes[one] >= _RARER * sizes[other]
        if (is_slip and is_meant) or (not is_slip and one < other):
            found.append([texts[one], texts[other]])
    return found[:_EXAMPLES]


@lru_cache(16)  # Arrow's calls would take a sixth of a small split.
def _alike(texts: tuple[str, ...]) -> list[tuple[int, int, bool]]:
    """The positions of each pair of like texts, in both orders, and whether they differ by a slip."""
    pairs = permutations(enumerate(folded(pa.array(texts, pa.string())).to_pylist()), 2)
    return [(i, j, one != other) for (i, one), (j, other) in pairs if one == other or _one_slip(one, other)]


def _one_slip(one: str, other: str) -> bool:
    """A letter lost, added, changed or swapped. At either end it makes another word: "atípico", "tipo B"."""
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    if len(one) < 5 or start == 0 or end == 0:
        return False
    first, second = one[start : len(one) - end], other[start : len(other) - end]
    is_one_letter = max(len(first), len(second)) == 1
    is_swap = len(first) == 2 and first == second[::-1]
    return (is_one_letter or is_swap) and (first + second).isalpha()


def spelt(found: list[list[str]]) -> str:
    """For a message: 'P1' and 'p1'; 'P2' and 'P2 '."""

    def both(one: str, other: str) -> str:
        return say("{one} e {other}", one=one, other=other)

    return "; ".join(reduce(both, map(shown, spellings)) for spellings in found)

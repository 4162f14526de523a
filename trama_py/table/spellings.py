"""Texts that R keeps apart and a person would not: "P1", "p1" and "P1 "."""

import string
from functools import lru_cache
from itertools import permutations
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import listed, shown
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
    """Of distinct texts, those that differ from another only by case, spaces or accents: positions and families."""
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
    # Variants have the same digits, and most ids differ in their last eight.
    tails = _last_digits(data, offsets)
    ordered = np.sort(tails)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return np.flatnonzero(pd.Index(tails).isin(repeated)) if len(repeated) else np.empty(0, np.intp)


def _is_plain_ascii(data: bytes) -> bool:
    """Whether there is no accent, no space, and no letter in both cases."""
    if not data.isascii() or any(space in data for space in string.whitespace.encode()):
        return False
    letters = zip(string.ascii_uppercase.encode(), string.ascii_lowercase.encode(), strict=True)
    return not any(upper in data and lower in data for upper, lower in letters)


def _last_digits(data: bytes, offsets: np.ndarray) -> np.ndarray:
    """The bytes of each text's last eight digits, as one number."""
    is_digit = np.frombuffer(data + b"\0", np.uint8) - np.uint8(ord("0")) < 10  # What is below "0" wraps around.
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
        spellings=spellings_listed(found),
        code=code,
    )


def near_identical(levels: pa.Array, sizes: np.ndarray) -> list[list[str]]:
    """Classes that are variants of one another, or a rare one that is a common one with a slip inside the word."""
    if len(levels) > _MOST_CLASSES:
        return examples(levels, *variants(levels))
    texts = tuple(levels.to_pylist())
    found = []
    for one, other, is_variant in _like_pairs(texts):
        is_new_variant = is_variant and one < other  # Each pair comes in both orders.
        is_rare_slip = not is_variant and sizes[one] >= _RARER * sizes[other]
        if is_new_variant or is_rare_slip:
            found.append([texts[one], texts[other]])
    return found[:_EXAMPLES]


@lru_cache(16)  # Arrow's calls would take a sixth of a small split.
def _like_pairs(texts: tuple[str, ...]) -> list[tuple[int, int, bool]]:
    """The positions of each pair of like texts, and whether they are variants; if not, they differ by a slip."""
    pairs = permutations(enumerate(folded(pa.array(texts, pa.string())).to_pylist()), 2)
    return [(i, j, one == other) for (i, one), (j, other) in pairs if one == other or _one_slip(one, other)]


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


def spellings_listed(families: list[list[str]]) -> str:
    """For a message, as in: 'P1' e 'p1'; 'P2', 'p2' e 'P2 '."""
    phrases = [say("{one} e {other}", one=listed(others), other=shown(last)) for *others, last in families]
    return "; ".join(phrases)

"""Quick operations on a whole column of text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table.arrow import bytes_of

BLOCK = 1 << 17  # Bytes that stay in the processor's cache.
FIRST = 64  # Cells that settle most questions, in less time than Arrow takes to compile a pattern.


def matching(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def all_match(cells: pa.Array, pattern: str) -> bool:
    """Whether every cell that is not missing matches."""
    matches = re.compile(pattern, re.ASCII).fullmatch
    if not all(cell is None or matches(cell) for cell in cells[:FIRST].to_pylist()):
        return False
    return len(cells) <= FIRST or not matching(cells[FIRST:], pattern).false_count


def with_suffix(cells: pa.Array, suffix: str) -> pa.Array:
    return pc.binary_join_element_wise(cells, pa.scalar(suffix, cells.type), pa.scalar("", cells.type))


def holds(cells: pa.Array, characters: str) -> bool:
    """Whether any cell has any of the characters."""
    data = bytes_of(cells)[0].data
    if occur(data[:4096], characters):
        return True
    least = np.asarray(data).min(initial=255)  # Far quicker than a search, and enough for a column of numbers.
    return occur(data, "".join(character for character in characters if ord(character) >= least))


def occur(text: memoryview, characters: str) -> bool:
    """Only `bytes` has a quick search, and it is quick only for one byte. Blocks overlap by a character."""
    sought = [character.encode() for character in characters]
    blocks = (bytes(text[start : start + BLOCK + 3]) for start in range(0, len(text), BLOCK))
    return bool(sought) and any(piece[0] in block and piece in block for block in blocks for piece in sought)

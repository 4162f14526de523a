"""How large a file's content may be, checked before it is expanded."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable

import pyarrow as pa

from ..errors import error
from ..language import say

MOST_ROWS = 100_000_000
MOST_BYTES = 2 * 10**9
# Repetitive data compresses very well, so a high ratio alone is refused only past this size.
ANY_RATIO_BYTES = 256 * 10**6
MOST_RATIO = 100
MOST_BLANK_LINES = 1_000_000  # Above the table.

_OPENERS: dict[bytes, Callable] = {  # By a pattern of the first bytes.
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}


def expanded(data: bytes) -> bytes:
    """The content of gzip, bzip2, xz or zstd bytes; other bytes as they are."""
    opener = next((opener for start, opener in _OPENERS.items() if re.match(start, data)), None)
    if opener is None:
        return data
    content = io.BytesIO()
    with opener(io.BytesIO(data)) as file:
        while content.write(file.read(1 << 22)):
            check_size(content.tell(), len(data))
    return content.getvalue()


def gzipped(content: bytes, level: int) -> bytes:
    """Left as large as it is, where it would shrink past what `expanded` takes."""
    data = gzip.compress(content, level, mtime=0)
    return gzip.compress(content, 0, mtime=0) if room(len(data)) < len(content) <= MOST_BYTES else data


def inflated(data: bytes) -> bytes:
    content = zlib.decompressobj().decompress(data, room(len(data)) + 1)
    check_size(len(content), len(data))
    return content


def check_size(content: int, stored: int) -> None:
    """For the formats that are read whole."""
    _check_room(content, room(stored))


def check_growth(content: int, stored: int, ratio: int) -> None:
    """For the formats that hold tables of any size."""
    _check_room(content, max(ANY_RATIO_BYTES, ratio * stored))


def _check_room(content: int, most: int) -> None:
    if content > most:
        message = say(
            "O conteúdo passa de {limit} MB, o limite para este arquivo. Se confia nele, descompacte-o ou leia-o com "
            "o pandas.",
            limit=most // 10**6,
        )
        raise error("too_large", message)


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        message = say(
            "O arquivo tem {rows} linhas, e o limite é {most}. Divida-o ou tire uma amostra.", rows=rows, most=MOST_ROWS
        )
        raise error("too_large", message)


def room(stored: int) -> int:
    """The bytes to which a file of this size may expand."""
    return min(MOST_BYTES, max(ANY_RATIO_BYTES, MOST_RATIO * stored))

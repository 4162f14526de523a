"""How large a file's content may be, checked before it is expanded."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable

import pyarrow as pa

from ..errors import error

MOST_ROWS = 100_000_000
MOST_BYTES = 2 * 10**9
# Repetitive data compresses very well, so a high ratio alone is refused only past this size.
ANY_RATIO_BYTES = 256 * 10**6
MOST_RATIO = 100
MOST_BLANK_LINES = 1_000_000  # Above the table.

_OPENERS: dict[bytes, Callable] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY&SY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}


def expanded(data: memoryview) -> memoryview:
    """The content of gzip, bzip2, xz or zstd bytes; other bytes as they are."""
    opener = next((opener for magic, opener in _OPENERS.items() if data[: len(magic)] == magic), None)
    if opener is None:
        return data
    content = io.BytesIO()
    with opener(io.BytesIO(data)) as file:
        while content.write(file.read(1 << 22)):
            check_size(content.tell(), len(data))
    return memoryview(content.getvalue())


def gzipped(content: bytes, level: int) -> bytes:
    """Left as large as it is, where it would shrink past what `expanded` takes."""
    data = gzip.compress(content, level, mtime=0)
    return gzip.compress(content, 0, mtime=0) if room(len(data)) < len(content) <= MOST_BYTES else data


def inflated(data: bytes) -> bytes:
    content = zlib.decompressobj().decompress(data, room(len(data)) + 1)
    check_size(len(content), len(data))
    return content


def check_size(content: int, stored: int) -> None:
    if content > room(stored):
        raise error(
            "too_large",
            f"O conteúdo do arquivo passa do limite: {MOST_BYTES // 10**9} GB ou, se compactado, {MOST_RATIO} vezes o "
            f"seu tamanho a partir de {ANY_RATIO_BYTES // 10**6} MB. Descompacte-o, ou converta-o para Parquet.",
        )


def check_growth(content: int, stored: int, ratio: int) -> None:
    """For the formats that hold tables of any size."""
    if content > max(ANY_RATIO_BYTES, ratio * stored):
        raise error(
            "too_large",
            f"O conteúdo do arquivo ocuparia {content // 10**6} MB, e o limite é de {ratio} vezes o seu tamanho a "
            f"partir de {ANY_RATIO_BYTES // 10**6} MB. Se confia nele, leia-o com o pandas.",
        )


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        message = f"O arquivo tem {rows} linhas, e o limite é {MOST_ROWS}. Divida-o ou tire uma amostra."
        raise error("too_large", message)


def room(stored: int) -> int:
    return min(MOST_BYTES, max(ANY_RATIO_BYTES, MOST_RATIO * stored))

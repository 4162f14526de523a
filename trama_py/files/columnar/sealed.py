"""Our Parquet: a plain file, then the manifest, a seal, and the footer that every other program reads.

That footer holds the mark in pandas' form and in R's, and takes longer to parse than the rows do. While the seal shows
that no byte has changed, `ler` needs only the plain file, and need not hash its cells.
"""

from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet
from xxhash import xxh3_64

from ...parallel import run_all
from ..manifest import Manifest, from_json, to_json

_NAME, _MAGIC = b"trama_py", b"PAR1"
_LARGE = 250_000  # Bytes of R's metadata.

Metadata = dict[bytes, bytes]


class Sealed(NamedTuple):
    plain: pa.Buffer
    manifest: Manifest


class _Hashing:
    """As much of a file as Arrow needs, which hashes what it is given."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.hash = file, xxh3_64()

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return self.file.write(data)


def write_sealed(
    table: pa.Table, manifest: Manifest, for_others: Callable[[], Metadata], options: dict[str, Any], file: BinaryIO
) -> None:
    """`for_others` gives the second footer's entries, which are made while the rows are written."""
    sink, written = _Hashing(file), list[pyarrow.parquet.FileMetaData]()

    def rows() -> None:
        with pyarrow.parquet.ParquetWriter(sink, table.schema, metadata_collector=written, **options) as writer:
            writer.write_table(table)

    def without_rows() -> pyarrow.parquet.FileMetaData:
        metadata = for_others()
        # Parquet stores the schema's entries twice, and R finds its own in the footer too.
        apart = {b"r": metadata.pop(b"r")} if len(metadata[b"r"]) > _LARGE else {}
        with pyarrow.parquet.ParquetWriter(pa.BufferOutputStream(), table.schema.with_metadata(metadata)) as writer:
            writer.add_key_value_metadata(apart)
        return writer.writer.metadata

    _, about = run_all([rows, without_rows], table.nbytes // 8)
    about.append_row_groups(*written)
    about.write_metadata_file(stream := pa.BufferOutputStream())
    footer, length = stream.getvalue()[len(_MAGIC) :], file.tell()
    sink.write(f"{to_json(manifest, marca=None)}\0{manifest['marca'] or ''}".encode() + length.to_bytes(8, "little"))
    sink.hash.update(footer)
    file.write(_NAME + sink.hash.digest())
    file.write(footer)


def unsealed(data: pa.Buffer) -> Sealed | None:
    """None for another program's file, and for one of ours in which anything has changed."""
    footer = footer_start(data, _MAGIC)
    seal = footer - len(_NAME) - 8
    if seal < 8 or data[seal : footer - 8].to_pybytes() != _NAME:
        return None
    found = xxh3_64(data[:seal])
    found.update(data[footer:])
    if found.digest() != data[footer - 8 : footer].to_pybytes():
        return None
    length = int.from_bytes(data[seal - 8 : seal], "little")
    manifest, _, mark = data[length : seal - 8].to_pybytes().decode().partition("\0")
    return Sealed(data[:length], from_json(manifest, marca=mark or None))


def footer_start(data: pa.Buffer, magic: bytes) -> int:
    end = max(len(data) - len(magic) - 4, 0)
    return max(end - int.from_bytes(data[end : end + 4], "little"), 0)

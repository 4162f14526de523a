"""How much memory a Parquet or Feather file would take, told before it is expanded."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ..limits import ANY_RATIO_BYTES, check_growth, check_rows

# Only constants shrink more than this in each format.
_PARQUET_RATIO, _FEATHER_RATIO = 1000, 200
_SHARED_PREFIXES = "DELTA_BYTE_ARRAY"
_LZ4, _ZSTD = 0x184D2204, 0xFD2FB528

Chunks = list[tuple[int, pyarrow.parquet.ColumnChunkMetaData]]  # Each after its column's position.


def check_parquet(data: pa.Buffer, about: pyarrow.parquet.FileMetaData) -> None:
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [(position, group.column(position)) for group in groups for position in range(group.num_columns)]
    widths = [max(8, about.schema.column(position).length) for position in range(about.num_columns)]
    size = sum(max(widths[position] * chunk.num_values, chunk.total_uncompressed_size) for position, chunk in chunks)
    check_growth(size, len(data), _PARQUET_RATIO)
    for batch in _texts_that_may_grow(data, about, chunks):
        size += sum(map(_text_bytes, batch.columns))
        check_growth(size, len(data), _PARQUET_RATIO)


def _texts_that_may_grow(
    data: pa.Buffer, about: pyarrow.parquet.FileMetaData, chunks: Chunks
) -> Iterator[pa.RecordBatch]:
    """In batches. A long text may be stored once and stand in every row, and only reading its column tells."""
    repeating = [(position, chunk) for position, chunk in chunks if _may_repeat_text(chunk)]
    at_most = sum(chunk.num_values * chunk.total_uncompressed_size for _, chunk in repeating)
    if at_most <= max(ANY_RATIO_BYTES, _PARQUET_RATIO * len(data)):
        return
    positions = {position for position, _ in repeating}
    # Texts that share a prefix cannot be left unexpanded, so they are read a few rows at a time.
    prefixed = {position for position, chunk in chunks if _SHARED_PREFIXES in chunk.encodings}
    batch_rows = 256 if prefixed else 1 << 26
    file = pyarrow.parquet.ParquetFile(data, metadata=about, read_dictionary=sorted(positions - prefixed))
    for group in range(about.num_row_groups):
        yield from file.reader.iter_batches(batch_rows, [group], sorted(positions))


def _may_repeat_text(chunk: pyarrow.parquet.ColumnChunkMetaData) -> bool:
    shares = chunk.has_dictionary_page or _SHARED_PREFIXES in chunk.encodings
    return chunk.physical_type == "BYTE_ARRAY" and shares and chunk.total_compressed_size < 32 * chunk.num_values


def _text_bytes(array: pa.Array) -> int:
    """Once every dictionary in it is expanded, however deep in lists and structs."""
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if pa.types.is_nested(array.type) else array.nbytes


def check_feather(data: pa.Buffer, rows: int, columns: int) -> None:
    check_rows(rows)
    check_growth(max(claimed_bytes(data), rows * columns), len(data), _FEATHER_RATIO)


def claimed_bytes(data: pa.Buffer) -> int:
    """Each compressed buffer begins, at a multiple of 8, with its length once expanded and its codec's signature."""
    words = np.frombuffer(data, "<i8", len(data) // 8)
    signatures = words.view("<u4")[2::2]
    lengths = words[:-1][(signatures == _LZ4) | (signatures == _ZSTD)]
    return sum(length for length in lengths.tolist() if 0 < length < 1 << 40)

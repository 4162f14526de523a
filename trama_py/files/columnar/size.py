"""How much memory a Parquet or Feather file would take, told before it is expanded."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ..limits import ANY_RATIO_BYTES, check_growth, check_rows

# Only constants shrink more than this in each format.
_PARQUET_RATIO, _FEATHER_RATIO = 1000, 200
_LZ4, _ZSTD = 0x184D2204, 0xFD2FB528


def check_parquet(data: pa.Buffer, about: pyarrow.parquet.FileMetaData) -> None:
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    size = sum(max(8 * chunk.num_values, chunk.total_uncompressed_size) for chunk in chunks)
    check_growth(size, len(data), _PARQUET_RATIO)
    # A long text may be stored once and stand in every row, and only reading its column tells.
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page]
    repeating = [chunk for chunk in texts if _PARQUET_RATIO * chunk.total_compressed_size < 32_767 * chunk.num_values]
    most = sum(chunk.num_values * chunk.total_uncompressed_size for chunk in repeating)
    if most > max(ANY_RATIO_BYTES, _PARQUET_RATIO * len(data)):
        names = sorted({chunk.path_in_schema for chunk in repeating if "." not in chunk.path_in_schema})
        table = pyarrow.parquet.ParquetFile(data, metadata=about, read_dictionary=names).read(names)
        parts = (part for column in table.columns if pa.types.is_dictionary(column.type) for part in column.chunks)
        size += sum(pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0 for part in parts)
        check_growth(size, len(data), _PARQUET_RATIO)


def check_feather(data: pa.Buffer, rows: int, columns: int) -> None:
    check_rows(rows)
    check_growth(max(claimed_bytes(data), rows * columns), len(data), _FEATHER_RATIO)


def claimed_bytes(data: pa.Buffer) -> int:
    """Each compressed buffer begins, at a multiple of 8, with its length once expanded and its codec's signature."""
    words = np.frombuffer(data, "<i8", len(data) // 8)
    signatures = words.view("<u4")[2::2]
    lengths = words[:-1][(signatures == _LZ4) | (signatures == _ZSTD)]
    return sum(length for length in lengths.tolist() if 0 < length < 1 << 40)

"""Two things that pyarrow has no single call for."""

import numpy as np
import pyarrow as pa


def whole_array(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(array, pa.ChunkedArray):
        return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array


def joined(column: pa.Array) -> bytes:
    """All of a text column's cells, end to end."""
    if not len(column):
        return b""
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int64)
    return data[bounds[column.offset] : bounds[column.offset + len(column)]].to_pybytes()

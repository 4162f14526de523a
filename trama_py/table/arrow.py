"""What pyarrow has no single call for."""

import numpy as np
import pyarrow as pa


def whole_array(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(array, pa.ChunkedArray):
        return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array


def bytes_of(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The cells end to end, not copied, and where each begins and the last ends."""
    if not len(cells):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
    content = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]
    if bounds[0]:  # The array is a slice of a longer one.
        bounds = bounds - bounds[0]
    return content, bounds


def joined(column: pa.Array) -> bytes:
    """All of a text column's cells, end to end."""
    return bytes_of(column)[0].tobytes()

"""R's row fingerprints: XXH3 of a row's cells as text, with numbers in C's `%a` notation.

Every cell is two pieces: a number's digits and its exponent, or a text's prefix and the text. For a block
of rows all the pieces are laid in one Arrow array, and a single `take` puts them in order.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_digest

from ..parallel import run_all
from ..table.column import MISSING_TEXT, filled
from ..table.frames import Columns
from ..table.kinds import NUMERIC

_BLOCK_BYTES = 1 << 20
_LEAST_BYTES_A_COLUMN = 1 << 13
_SLOT = 20  # Bytes for a number up to its exponent: 8 of head, through the first hex digit, and 12 digits.
# A double is a sign bit, 11 bits of exponent, of which 1023 stands for 0, and 52 bits of fraction.
_EXPONENTS, _BIAS, _FRACTION_BITS = 2048, 1023, 52
_NAN = 0x7FF8 << 48
_FIRST_PREFIX, _PREFIX = _EXPONENTS, _EXPONENTS + 1


class _Tables(NamedTuple):
    digits: np.ndarray  # 16 bits -> four hex digits
    heads: np.ndarray  # a double's top 16 bits -> separator, sign, "0x1." and the first digit, right-aligned
    ends: np.ndarray  # the exponent of the lowest set bit of the fraction -> where its digits end in the slot
    pieces: pa.Array  # the exponents, then the prefixes of a text


@cache
def _tables() -> _Tables:
    digits = np.frombuffer(np.arange(65536, dtype=">u2").tobytes().hex().encode(), np.uint32)
    heads = np.zeros((2, _EXPONENTS, 16, 8), np.uint8)  # By sign, exponent and first digit.
    heads[0, ..., 2:7] = list(b"\x1f0x1.")
    heads[1, ..., 1:7] = list(b"\x1f-0x1.")
    heads[..., 7] = list(b"0123456789abcdef")
    heads[:, 0, :, 5] = ord("0")  # Zero and the subnormal numbers start with "0x0."
    heads[:, -1, 0, 3:6] = list(b"Inf")
    heads[0, -1, 8, 3:6] = list(MISSING_TEXT.encode())
    ends = np.full(_EXPONENTS, 6, np.int8)  # With no fraction, the text ends before the point.
    ends[_BIAS : _BIAS + _FRACTION_BITS] = _SLOT - np.arange(_FRACTION_BITS) // 4
    exponents = [f"p{max(stored, 1) - _BIAS:+}" for stored in range(_EXPONENTS - 1)]
    pieces = pa.array([*exponents, "", "t", "\x1ft"], pa.large_binary())
    return _Tables(digits, heads.reshape(-1).view(np.uint64), ends, pieces)


def fingerprints(columns: Columns, rows: int) -> np.ndarray:
    """The fingerprint of each row, as `uint64`."""
    result = np.empty(rows, np.uint64)
    cells = [
        column.numbers() if column.kind in NUMERIC else filled(column.text()).view(pa.large_binary())
        for _, column in sorted(columns.items())  # Code point order is the order of the UTF-8 bytes.
    ]
    size = sum(_SLOT * len(cell) if isinstance(cell, np.ndarray) else cell.nbytes for cell in cells)
    # Wide tables get larger blocks, or the work for each column would outweigh the work for each cell.
    block_bytes = max(_BLOCK_BYTES, len(cells) * _LEAST_BYTES_A_COLUMN)
    step = max(1, block_bytes * rows // max(size, 1))
    jobs = [partial(_fill, cells, result[start : start + step], start) for start in range(0, rows, step)]
    run_all(jobs, size // _SLOT)
    return result


def text_hashes(texts: pa.Array) -> np.ndarray:
    cells = texts.view(pa.large_binary()).to_numpy(zero_copy_only=False)
    return np.frombuffer(b"".join(map(xxh3_64_digest, cells)), ">u8").astype(np.uint64)


def to_hex(prints: np.ndarray) -> list[str]:
    return prints.astype(">u8").tobytes().hex(" ", 8).split()


def _fill(cells: list, result: np.ndarray, start: int) -> None:
    """Write the fingerprints of the rows from `start` on into `result`."""
    rows = len(result)
    numeric = [i for i, cell in enumerate(cells) if isinstance(cell, np.ndarray)]
    pool = [_tables().pieces]
    order = np.empty((len(cells), 2, rows), np.int32)  # Where in the pool each cell's two pieces are.
    if numeric:
        numbers = np.array([cells[i][start : start + rows] for i in numeric])
        slots, order[numeric, 1] = _hex_floats(numbers, opens_row=numeric[0] == 0)
        order[numeric, 0] = np.arange(len(pool[0]), len(pool[0]) + len(slots), 2, dtype=np.int32).reshape(-1, rows)
        pool.append(slots)
    offset = sum(map(len, pool))
    for i, cell in enumerate(cells):
        if not isinstance(cell, np.ndarray):
            order[i, 0] = _PREFIX if i else _FIRST_PREFIX
            order[i, 1] = np.arange(offset, offset + rows)
            pool.append(cell.slice(start, rows))
            offset += rows
    row_by_row = order.transpose(2, 0, 1).ravel()
    _, offsets, data = pc.take(pa.concat_arrays(pool), row_by_row, boundscheck=False).buffers()
    row_offsets = np.frombuffer(offsets, np.int64)[np.arange(rows + 1) * 2 * len(cells)]
    result[:] = text_hashes(_binary(row_offsets, data))


def _hex_floats(numbers: np.ndarray, opens_row: bool) -> tuple[pa.Array, np.ndarray]:
    """Each number's text up to its exponent, at the even positions of an array, and its exponent's piece."""
    tables = _tables()
    bits = numbers.view(np.int64)
    missing = np.isnan(numbers)
    bits[missing] = _NAN
    quarters = bits.astype("<i8", copy=False).view("<u2").reshape(-1, 4)
    slots = np.empty(bits.size, [("head", np.uint64), ("a", np.uint32), ("b", np.uint32), ("c", np.uint32)])
    slots["head"] = tables.heads.take(quarters[:, 3])
    for name, quarter in zip("abc", (2, 1, 0), strict=True):
        slots[name] = tables.digits.take(quarters[:, quarter])

    fraction = bits & ((1 << _FRACTION_BITS) - 1)
    fraction[missing] = 0
    # `x & -x` is x's lowest set bit alone. As a double, its exponent says which bit that is.
    lowest_bit = (fraction & -fraction).astype(np.float64).view(np.int64) >> _FRACTION_BITS
    starts = np.arange(0, bits.size * _SLOT, _SLOT).reshape(bits.shape)
    offsets = np.empty((*bits.shape, 2), np.int64)
    offsets[..., 1] = starts + tables.ends.take(lowest_bit)
    starts += 2 + (bits >> 63)  # The shift gives -1 for a negative number, whose sign takes one more byte.
    if opens_row:
        starts[0] += 1  # No separator before a row's first cell.
    offsets[..., 0] = starts

    exponents = (bits >> _FRACTION_BITS) & (_EXPONENTS - 1)
    exponents[numbers == 0] = _BIAS
    return _binary(offsets.reshape(-1), pa.py_buffer(slots.view(np.uint8))), exponents


def _binary(offsets: np.ndarray, data: pa.Buffer) -> pa.Array:
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), data])

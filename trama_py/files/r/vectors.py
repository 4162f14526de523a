"""R's serialisation of plain vectors and lists. Written here, many times faster than rdata can."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table.arrow import joined

LOGICAL, INTEGER, DOUBLE, TEXT, LIST = 10, 13, 14, 16, 19
NA_INTEGER = -(2**31)
_SYMBOL, PAIR, _STRING, _END = 1, 2, 9, 254
_IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
UTF8 = 1 << 3
_VERSIONS = (2, 0x40000, 0x20300)  # Of the format, of the R that wrote it, and of the oldest that reads it.
# The ASCII form escapes blanks, the backslash, and whatever is not printable.
_PRINTABLE = bytes(range(ord("!"), ord("~") + 1))


@dataclass
class RVector:
    """`values` is a NumPy array for numbers and logicals, an Arrow array for text, a list of vectors for a list."""

    type: int
    values: Any
    attributes: dict[str, "RVector"] = field(default_factory=dict)

    def attribute(self, name: str) -> list[str]:
        found = self.attributes.get(name)
        return found.values.to_pylist() if found and found.type == TEXT else []

    def items(self) -> dict[str, "RVector"]:
        return dict(zip(self.attribute("names"), self.values, strict=False)) if self.type == LIST else {}


def r_text(*values: str | None) -> RVector:
    return RVector(TEXT, pa.array(values, pa.large_string()))


def r_list(items: dict[str, RVector], **attributes: RVector) -> RVector:
    return RVector(LIST, list(items.values()), {"names": r_text(*items), **attributes})


def serialise(vector: RVector, ascii: bool = False) -> bytes:
    """R's binary form, or the ASCII one that R's arrow keeps in a schema (which holds no doubles here)."""
    parts = [b"A\n" if ascii else b"X\n"]

    def integers(values: Sequence[int] | np.ndarray) -> None:
        if ascii and len(values) < 100:
            parts.append(b"".join(b"%d\n" % value for value in values))
        elif ascii and 0 <= np.min(values) <= np.max(values) < 10:  # A digit and a line end each, as a mark's counts.
            parts.append((np.asarray(values, "<u2") + (ord("0") | ord("\n") << 8)).tobytes())
        elif ascii:
            digits = pa.array(np.asarray(values, np.int32)).cast(pa.large_string())
            parts.append(joined(pc.utf8_replace_slice(digits, 99, 99, "\n")))
        else:
            parts.append(np.asarray(values, ">i4").tobytes())

    strings = _ascii_strings if ascii else _binary_strings

    def write(item: RVector) -> None:
        flags = item.type
        if item.attributes:
            flags |= HAS_ATTRIBUTES
        if "class" in item.attributes:
            flags |= _IS_OBJECT
        integers([flags, len(item.values)])
        if item.type == LIST:
            for member in item.values:
                write(member)
        elif item.type == TEXT:
            parts.append(strings(item.values))
        elif item.type == DOUBLE:
            parts.append(item.values.astype(">f8").tobytes())
        else:
            integers(item.values)
        for name, value in item.attributes.items():
            integers([PAIR | HAS_TAG, _SYMBOL])
            parts.append(strings(r_text(name).values))
            write(value)
        if item.attributes:
            integers([_END])

    integers(_VERSIONS)
    write(vector)
    return b"".join(parts)


def _binary_strings(texts: pa.Array) -> bytes:
    if not len(texts):
        return b""
    heads = np.full((len(texts), 2), _STRING | UTF8 << 12, ">i4")
    heads[:, 1] = pc.binary_length(texts).fill_null(-1).to_numpy()
    heads[heads[:, 1] < 0, 0] = _STRING
    before = pa.Array.from_buffers(pa.binary(8), len(texts), [None, pa.py_buffer(heads.tobytes())])
    before, after, nothing = (part.cast(pa.large_binary()) for part in (before, texts.fill_null(""), pa.scalar(b"")))
    return joined(pc.binary_join_element_wise(before, after, nothing))


def _ascii_strings(texts: pa.Array) -> bytes:
    sizes, content = pc.binary_length(texts).to_numpy(), joined(texts)
    if not (content.isalnum() and (sizes == sizes[0]).all()):
        cells = (text.encode() for text in texts.to_pylist())
        return b"".join(b"%d\n%d\n%s\n" % (_STRING | UTF8 << 12, len(cell), _escaped(cell)) for cell in cells)
    # Texts of one length that need no escapes, as a mark's fingerprints are, which come in millions.
    head = b"%d\n%d\n" % (_STRING, sizes[0])
    lines = np.tile(np.frombuffer(head + bytes(int(sizes[0])) + b"\n", np.uint8), (len(texts), 1))
    lines[:, len(head) : -1] = np.frombuffer(content, np.uint8).reshape(len(texts), -1)
    return lines.tobytes()


def _escaped(text: bytes) -> bytes:
    for byte in [ord("\\"), *set(text.translate(None, _PRINTABLE))]:  # The backslash first, as each escape adds one.
        text = text.replace(bytes([byte]), b"\\%03o" % byte)
    return text

"""R's serialisation of plain vectors and lists. Parsed by rdata; written here, many times faster than rdata can."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..columns import joined
from ..labels import label
from .storage import expanded, parsing

LOGICAL, INTEGER, DOUBLE, TEXT, LIST = 10, 13, 14, 16, 19
NA_INTEGER = -(2**31)
_SYMBOL, _PAIR, _STRING, _END = 1, 2, 9, 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG = 1 << 8, 1 << 9, 1 << 10
_LATIN1, _UTF8 = 1 << 2, 1 << 3
_VERSIONS = (2, 0x40000, 0x20300)  # Of the format, of the R that wrote it, and of the oldest that reads it.


@dataclass
class RVector:
    """`values` is a NumPy array for numbers and logicals, an Arrow array for text, a list of vectors for a list."""

    type: int
    values: Any
    attributes: dict[str, "RVector"] = field(default_factory=dict)

    def attribute(self, name: str) -> list[Any]:
        found = self.attributes.get(name)
        return found.values.to_pylist() if found and found.type == TEXT else []

    def items(self) -> dict[str, "RVector"]:
        return dict(zip(self.attribute("names"), self.values, strict=False)) if self.type == LIST else {}


def r_text(*values: str | None) -> RVector:
    return RVector(TEXT, pa.array(values, pa.large_string()))


def r_list(items: dict[str, RVector], **attributes: RVector) -> RVector:
    return RVector(LIST, list(items.values()), {"names": r_text(*items), **attributes})


def unserialise(data: bytes) -> RVector:
    """Anything that is not a plain vector, such as a function, comes back empty. Nothing is evaluated."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    constructors = {**DEFAULT_ALTREP_MAP, b"deferred_string": _deferred_text}
    with parsing("um RDS de uma tabela"), warnings.catch_warnings(action="ignore"):
        parsed = parse_data(expanded(data), altrep_constructor_dict=constructors, extension=".rds")
        return _from_rdata(parsed.object, parsed.extra.encoding or "utf-8")


def _deferred_text(state: Any) -> tuple[Any, Any]:
    """R stores `as.character(numbers)` as the numbers, which rdata would print Python's way."""
    from rdata.parser import RObjectInfo, RObjectType

    numbers = state.value[0].value
    texts = [None if value is None or value != value else label(value) for value in numbers.tolist()]
    return RObjectInfo(RObjectType.STR, False, False, False, 0, 0), pa.array(texts, pa.large_string())


def _from_rdata(node: Any, encoding: str) -> RVector:
    def text(string: Any) -> str | None:
        flags = string.info.gp
        return (
            string.value
            if string.value is None
            else string.value.decode("cp1252" if flags & _LATIN1 else "utf-8" if flags & _UTF8 else _native(encoding))
        )

    kind, values = node.info.type.value, node.value
    if kind in (LOGICAL, INTEGER):
        values = np.ma.filled(values.astype(np.int32), NA_INTEGER)
    elif kind == DOUBLE:
        values = np.asarray(values, np.float64)
    elif kind == TEXT:
        values = values if isinstance(values, pa.Array) else pa.array(map(text, values), pa.large_string())
    elif kind == LIST:
        values = [_from_rdata(item, encoding) for item in values]
    else:
        return RVector(kind, [])
    attributes = {}
    pair = node.attributes
    while pair is not None and pair.info.type.value == _PAIR:
        symbol = pair.tag.referenced_object or pair.tag
        attributes[str(text(symbol.value))] = _from_rdata(pair.value[0], encoding)
        pair = pair.value[1]
    return RVector(kind, values, attributes)


def _native(encoding: str) -> str:
    """Under the C locale, R calls its encoding ASCII but passes UTF-8 bytes through."""
    return "utf-8" if encoding in ("ANSI_X3.4-1968", "US-ASCII") else encoding


def serialise(vector: RVector, ascii: bool = False) -> bytes:
    """R's binary form, or the ASCII one that R's arrow keeps in a schema (which holds no doubles here)."""
    parts = [b"A\n" if ascii else b"X\n"]

    def integers(values: Any) -> None:
        numbers = np.asarray(values, ">i4")
        parts.append("".join(map("{}\n".format, numbers.tolist())).encode() if ascii else numbers.tobytes())

    strings = _ascii_strings if ascii else _binary_strings

    def write(item: RVector) -> None:
        flags = item.type | _IS_OBJECT * ("class" in item.attributes) | _HAS_ATTRIBUTES * bool(item.attributes)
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
            integers([_PAIR | _HAS_TAG, _SYMBOL])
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
    heads = np.full((len(texts), 2), _STRING | _UTF8 << 12, ">i4")
    heads[:, 1] = pc.binary_length(texts).fill_null(-1).to_numpy()
    heads[heads[:, 1] < 0, 0] = _STRING
    before = pa.Array.from_buffers(pa.binary(8), len(texts), [None, pa.py_buffer(heads.tobytes())]).cast(
        pa.large_binary()
    )
    nothing = pa.scalar(b"", pa.large_binary())
    return joined(pc.binary_join_element_wise(before, texts.cast(pa.large_binary()).fill_null(nothing), nothing))


def _ascii_strings(texts: pa.Array) -> bytes:
    def line(data: bytes) -> bytes:
        escaped = data if data.isalnum() else b"".join(b"\\%03o" % byte for byte in data)
        return b"%d\n%d\n%s\n" % (_STRING | _UTF8 << 12, len(data), escaped)

    return b"".join(map(line, texts.cast(pa.large_binary()).to_pylist()))

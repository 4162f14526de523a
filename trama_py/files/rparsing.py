"""R's serialisation, parsed by rdata into plain vectors and lists. Nothing in it is ever evaluated."""

import struct
import warnings
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ..table.printing import printed
from .rformat import DOUBLE, INTEGER, LIST, LOGICAL, NA_INTEGER, PAIR, TEXT, UTF8, RVector
from .storage import check_rows, expanded, parsing

_LATIN1 = 1 << 2
_STRING_HEAD = struct.Struct(">ii")


def unserialise(data: bytes) -> RVector:
    """Anything that is not a plain vector, such as a function, comes back empty."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def expand(name: bytes, state: Any) -> object:
        check_rows(int(state.value[0]))  # R stores 1:n as three numbers.
        return DEFAULT_ALTREP_MAP[name](state)

    sequences = {name: partial(expand, name) for name in (b"compact_intseq", b"compact_realseq")}
    constructors: Any = {**DEFAULT_ALTREP_MAP, **sequences, b"deferred_string": _deferred_text}
    with parsing("um RDS de uma tabela"), warnings.catch_warnings(action="ignore"):
        data = expanded(data)
        if data.startswith(b"X\n"):
            parsed = _binary_parser()(data[2:], expand_altrep=True, altrep_constructor_dict=constructors).parse_all()
        else:
            parsed = parse_data(data, altrep_constructor_dict=constructors, extension=".rds")
        native = parsed.extra.encoding
        # Under the C locale, R calls its encoding ASCII but passes UTF-8 bytes through.
        return _vector(parsed.object, "utf-8" if native in (None, "ANSI_X3.4-1968", "US-ASCII") else str(native))


@cache
def _binary_parser() -> type:
    """rdata's parser, but for text vectors: it builds three objects for each string, at twenty times the cost."""
    from rdata.parser._xdr import ParserXDR

    class Parser(ParserXDR):
        def parse_R_object(self, *given: Any, **named: Any) -> Any:
            read = self.file.read
            start = self.file.tell()
            if named.get("info_int") is not None or read(4) != TEXT.to_bytes(4) or (count := self.parse_int()) < 100:
                self.file.seek(start)
                return super().parse_R_object(*given, **named)
            heads = (_STRING_HEAD.unpack(read(8)) for _ in range(count))
            return _text_node([(flags >> 12, None if size < 0 else read(size)) for flags, size in heads])

    return Parser


def _text_node(strings: list[tuple[int, bytes | None]]) -> Any:
    """A text vector whose items are pairs of encoding flags and bytes."""
    from rdata.parser import RObject, RObjectInfo, RObjectType

    return RObject(RObjectInfo(RObjectType.STR, False, False, False, 0, 0), strings, None)


def _deferred_text(state: Any) -> tuple[object, object]:
    """R stores `as.character(numbers)` as the numbers, which rdata would print Python's way."""
    numbers = state.value[0].value.tolist()
    node = _text_node([(UTF8, None if v is None or v != v else printed(v).encode()) for v in numbers])
    return node.info, node.value


def _texts(strings: list[Any], native: str) -> list[str | None]:
    pairs = (string if type(string) is tuple else (string.info.gp, string.value) for string in strings)
    return [
        None if data is None else data.decode("cp1252" if flags & _LATIN1 else "utf-8" if flags & UTF8 else native)
        for flags, data in pairs
    ]


def _vector(node: Any, native: str) -> RVector:
    kind, values = node.info.type.value, node.value
    if kind in (LOGICAL, INTEGER):
        values = np.ma.filled(values.astype(np.int32), NA_INTEGER)
    elif kind == DOUBLE:
        values = np.asarray(values, np.float64)
    elif kind == TEXT:
        values = pa.array(_texts(values, native), pa.large_string())
    elif kind == LIST:
        values = [_vector(item, native) for item in values]
    else:
        return RVector(kind, [])
    attributes = {}
    pair = node.attributes
    while pair is not None and pair.info.type.value == PAIR:
        symbol = pair.tag.referenced_object or pair.tag
        attributes[str(*_texts([symbol.value], native))] = _vector(pair.value[0], native)
        pair = pair.value[1]
    return RVector(kind, values, attributes)

"""R's serialisation, parsed by rdata into plain vectors and lists. Nothing in it is ever evaluated."""

import struct
from collections import defaultdict
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ...table.printing import printed
from ..limits import check_rows, check_size, expanded
from ..storage import parsing
from .vectors import DOUBLE, INTEGER, LIST, LOGICAL, NA_INTEGER, PAIR, TEXT, UTF8, RVector, r_list

_RAW = 24
_TEXT_BYTES = 128  # What Python takes for a short text.
_LATIN1 = 1 << 2
_STRING_HEAD = struct.Struct(">ii")


def unserialise(content: bytes | memoryview) -> RVector:
    """Anything that is not a plain vector, such as a function, comes back empty. An RData is a list of its objects."""
    from rdata.parser import parse_data

    stored = len(content)
    with parsing("um arquivo do R com uma tabela"):
        data = bytes(expanded(memoryview(content)))
        constructors = _compact_vectors(len(data), stored)
        if workspace := data.startswith(b"RD"):
            data = data[5:]
        if data.startswith(b"X\n"):
            parsed = _binary_parser()(data[2:], expand_altrep=True, altrep_constructor_dict=constructors).parse_all()
        else:
            parsed = parse_data(data, altrep_constructor_dict=constructors, extension=".rds")
        native = parsed.extra.encoding
        # Under the C locale, R calls its encoding ASCII but passes UTF-8 bytes through.
        native = "utf-8" if native in (None, "ANSI_X3.4-1968", "US-ASCII") else str(native)
        return r_list(_pairs(parsed.object, native)) if workspace else _vector(parsed.object, native)


def _compact_vectors(size: int, stored: int) -> Any:
    """How to expand each kind of vector that R keeps in a form of its own, within the limit for the whole file."""
    from rdata.parser import DEFAULT_ALTREP_MAP

    def spend(rows: int, each: int) -> None:
        nonlocal size
        check_rows(rows)
        check_size(size := size + rows * each, stored)

    def sequence(kind: int, state: Any) -> tuple[object, object]:
        count, start, step = state.value  # R stores 1:n as three numbers.
        spend(int(count), 16)
        return _info(kind), np.arange(start, start + count * step, step, dtype="i4" if kind == INTEGER else "f8")

    def deferred_text(state: Any) -> tuple[object, object]:
        """R stores `as.character(numbers)` as the numbers, which rdata would print Python's way."""
        spend(len(numbers := state.value[0].value), _TEXT_BYTES)
        return _info(TEXT), [(UTF8, None if v is None or v != v else printed(v).encode()) for v in numbers.tolist()]

    own = {b"compact_intseq": partial(sequence, INTEGER), b"compact_realseq": partial(sequence, DOUBLE)}
    # Other packages' vectors, such as arrow's and vroom's, are stored as the plain vector.
    return defaultdict(lambda: _as_stored, {**DEFAULT_ALTREP_MAP, **own, b"deferred_string": deferred_text})


def _as_stored(state: Any) -> tuple[object, object]:
    if state.info.type.value not in (LOGICAL, INTEGER, DOUBLE, TEXT):
        raise NotImplementedError
    return _info(state.info.type.value), state.value


@cache
def _binary_parser() -> type:
    """rdata's parser, but for text vectors: it builds three objects for each string, at twenty times the cost."""
    from rdata.parser import RObject
    from rdata.parser._xdr import ParserXDR

    class Parser(ParserXDR):
        def parse_R_object(self, *given: Any, **named: Any) -> Any:
            read, start = self.file.read, self.file.tell()
            kind = int.from_bytes(read(4)) if named.get("info_int") is None else None
            if kind == _RAW:  # Which rdata lacks, and a saved workspace may hold.
                return RObject(_info(_RAW), read(self.parse_int()), None)
            if kind != TEXT or (count := self.parse_int()) < 100:
                self.file.seek(start)
                return super().parse_R_object(*given, **named)
            heads = (_STRING_HEAD.unpack(read(8)) for _ in range(count))
            return RObject(_info(TEXT), [(flags >> 12, None if n < 0 else read(n)) for flags, n in heads], None)

    return Parser


def _info(kind: int) -> Any:
    from rdata.parser import RObjectInfo, RObjectType

    return RObjectInfo(RObjectType(kind), False, False, False, 0, 0)


def _texts(strings: list[Any], native: str) -> list[str | None]:
    """Of rdata's strings, or of pairs of encoding flags and bytes."""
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
    return RVector(kind, values, _pairs(node.attributes, native))


def _pairs(pair: Any, native: str) -> dict[str, RVector]:
    items = {}
    while pair is not None and pair.info.type.value == PAIR:
        symbol = pair.tag.referenced_object or pair.tag
        items[str(*_texts([symbol.value], native))] = _vector(pair.value[0], native)
        pair = pair.value[1]
    return items

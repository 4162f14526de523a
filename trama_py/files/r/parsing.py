"""R's serialisation, parsed by rdata into plain vectors and lists. Nothing in it is ever evaluated."""

import io
import math
import struct
from collections import defaultdict
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import error
from ...language import say
from ...table.printing import printed
from ..limits import check_rows, check_size, expanded
from ..options import how_to_pass
from ..storage import parsing
from .vectors import (
    DOUBLE,
    HAS_ATTRIBUTES,
    HAS_TAG,
    INTEGER,
    LIST,
    LOGICAL,
    NA_INTEGER,
    PAIR,
    TEXT,
    UTF8,
    RVector,
    r_list,
)

# R's codes for what rdata lacks, and a saved workspace may hold.
_RAW, _WEAK_REFERENCE, _PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 24, 23, 247, 248, 250, 252
_BYTECODE_PARTS = {PAIR, 6, 21, 239, 240, 243, 244}  # In byte code, these have no flags before them.
_TEXT_BYTES = 128  # What Python takes for a short text.
_LATIN1 = 1 << 2
_STRING_HEAD = struct.Struct(">ii")


def not_from_r() -> str:
    return say("O arquivo está cortado ou corrompido, ou não é um arquivo do R com uma tabela.")


def unserialise(content: bytes | memoryview, encoding: str = "") -> RVector:
    """Anything that is not a plain vector, such as a function, comes back empty. An RData is a list of its objects.

    `encoding` is that of the texts that do not say their own.
    """
    from rdata.parser import parse_data

    with parsing(not_from_r()):
        data = expanded(bytes(content))
        constructors = _compact_vectors(len(data), len(content))
        if workspace := data.startswith(b"RD"):
            data = data[5:]
        if data.startswith(b"X\n"):
            parsed = _binary_parser()(data[2:], expand_altrep=True, altrep_constructor_dict=constructors).parse_all()
        else:
            parsed = parse_data(data, altrep_constructor_dict=constructors, extension=".rds")
        native = encoding or parsed.extra.encoding
        # Old files name none. Under the C locale, R calls its encoding ASCII but passes UTF-8 bytes through.
        if native is None or native in ("ANSI_X3.4-1968", "US-ASCII"):
            native = "utf-8"
        try:
            return r_list(_pairs(parsed.object, native)) if workspace else _vector(parsed.object, native)
        except UnicodeDecodeError:
            message = say("Os textos do arquivo não estão em {encoding}.", encoding=native)
            raise error("bad_file", f"{message} {how_to_pass('codificacao', 'cp1252', 'latin-1', 'utf-8')}") from None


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
        numbers, scipen = state.value[0].value.tolist(), int(state.value[1].value[0])
        spend(len(numbers), _TEXT_BYTES)
        return _info(TEXT), [(UTF8, _as_character(number, scipen)) for number in numbers]

    own = {b"compact_intseq": partial(sequence, INTEGER), b"compact_realseq": partial(sequence, DOUBLE)}
    # Other packages' vectors, such as arrow's and vroom's, are stored as the plain vector.
    return defaultdict(lambda: _as_stored, {**DEFAULT_ALTREP_MAP, **own, b"deferred_string": deferred_text})


def _as_character(number: float | None, scipen: int) -> bytes | None:
    """`scipen` is R's option: the characters by which fixed notation may be the longer, and still be chosen."""
    if number is None or number != number:
        return None
    text = printed(number)
    if scipen and math.isfinite(number) and not isinstance(number, int):
        fixed = np.format_float_positional(float(text), trim="-")
        scientific = np.format_float_scientific(float(text), trim="-")
        text = fixed if len(fixed) <= len(scientific) + scipen else scientific
    return text.encode()


def _as_stored(state: Any) -> tuple[object, object]:
    """One that is not plain becomes a raw vector, which is refused only if it is a table's column."""
    if state.info.type.value not in (LOGICAL, INTEGER, DOUBLE, TEXT):
        return _info(_RAW), b""
    return _info(state.info.type.value), state.value


@cache
def _binary_parser() -> type:
    from rdata.parser import RObject
    from rdata.parser._xdr import ParserXDR

    class Parser(ParserXDR):
        def parse_R_object(self, references: Any = None, bytecode: Any = None, info_int: int | None = None) -> Any:
            references = [] if references is None else references
            start = self.file.tell()
            if info_int not in _BYTECODE_PARTS:
                found = self._own_object(int.from_bytes(self.file.read(4)), references)
                if found is not None:
                    return found
                self.file.seek(start)
            return super().parse_R_object(references, bytecode, info_int)

        def _own_object(self, flags: int, references: list[Any]) -> Any:
            """None for what rdata reads well."""
            kind, opaque = flags & 0xFF, RObject(_info(_RAW), b"", None)
            if flags == TEXT and (count := self.parse_int()) >= 100:
                return RObject(_info(TEXT), self._strings(count), None)
            if flags == PAIR | HAS_TAG:
                return self._named_pairs(references)
            if kind not in (_RAW, _WEAK_REFERENCE, _PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND):
                return None
            if kind == _RAW:
                self.file.read(self.parse_int())
            if kind in (_PERSISTENT, _PACKAGE):
                self.parse_int()  # Always 0.
                self._strings(self.parse_int())
            if kind in (_PERSISTENT, _PACKAGE, _WEAK_REFERENCE):
                references.append(opaque)
            if flags & HAS_ATTRIBUTES:
                self.parse_R_object(references)
            return opaque

        def _strings(self, count: int) -> list[tuple[int, bytes | None]]:
            """rdata builds three objects for each string, at twenty times the cost."""
            read = self.file.read
            heads = (_STRING_HEAD.unpack(read(8)) for _ in range(count))
            return [(flags >> 12, None if size < 0 else read(size)) for flags, size in heads]

        def _named_pairs(self, references: list[Any]) -> Any:
            """In a loop, since rdata's recursion stops at a few hundred objects."""
            items, flags = [], PAIR | HAS_TAG
            while flags == PAIR | HAS_TAG:
                items.append((self.parse_R_object(references), self.parse_R_object(references)))
                flags = self.parse_int()
            self.file.seek(-4, io.SEEK_CUR)
            rest = self.parse_R_object(references)
            for name, value in reversed(items):
                rest = RObject(_info(PAIR), (value, rest), None, name)
            return rest

    return Parser


def _info(kind: int) -> Any:
    from rdata.parser import RObjectInfo, RObjectType

    return RObjectInfo(RObjectType(kind), False, False, False, 0, 0)


def _texts(strings: list[Any], native: str) -> list[str | None]:
    """Of rdata's strings, or of pairs of encoding flags and bytes."""
    pairs = (string if type(string) is tuple else (string.info.gp, string.value) for string in strings)
    encodings = {0: native, UTF8: "utf-8", _LATIN1: "cp1252"}
    return [None if data is None else data.decode(encodings[flags & (UTF8 | _LATIN1)]) for flags, data in pairs]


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

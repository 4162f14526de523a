"""The mark: an immutable record of a split and of what a table is to it, and its stored form.

The stored form is one text: a line of JSON, then a line of base64 for each split. It is only ever parsed.
"""

import base64
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from ..errors import TramaError, error
from ..rows.fingerprints import to_hex
from ..rows.hashes import mix
from ..table.kinds import KINDS

FORMAT = 1
TRAIN, TEST = "treino", "teste"
_STACK_START = f'{{"formato":{FORMAT},"pilha":true'


class TestRows(NamedTuple):
    """The test side's distinct fingerprints, and their copies on each side."""

    prints: np.ndarray
    n_test: np.ndarray
    n_train: np.ndarray


@dataclass(frozen=True)
class Split:
    """What both sides know of one split."""

    id: str  # R's own, if R made the split.
    key: str  # From the content, so the same in both languages.
    kinds: Mapping[str, str] = field(hash=False)
    test_size: int
    packed: str = field(repr=False, hash=False)  # Empty if a file had no room for the fingerprints.
    train_size: int | None = None  # R's marks record none of these.
    train_distinct: int | None = None
    strategy: str = "aleatoria"
    column: str = ""

    @classmethod
    def of(cls, rows: TestRows, kinds: Mapping[str, str], id: str = "", **facts: Any) -> "Split":
        counts = np.array([rows.n_test, rows.n_train], "<u4")
        content = mix(rows.prints.copy(), rows.n_test.astype(np.uint64) << np.uint64(32) | counts[1]).sum()
        key = xxh3_64_hexdigest(json.dumps([sorted(kinds), int(content)]).encode()) if counts.size else id
        packed = base64.b64encode(rows.prints.astype("<u8").tobytes() + zlib.compress(counts.tobytes(), 1))
        text = f"{len(rows.prints)}:{packed.decode()}" if counts.size else ""
        return cls(id or key, key, dict(sorted(kinds.items())), int(rows.n_test.sum()), text, **facts)

    @cached_property
    def rows(self) -> TestRows:
        if not self.packed:
            return TestRows(np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int64))
        with reading_a_mark():
            count, _, packed = self.packed.partition(":")
            data = base64.b64decode(packed, validate=True)
            prints = np.frombuffer(data, "<u8", int(count))
            counts = zlib.decompressobj().decompress(data[prints.nbytes :], prints.nbytes + 1)
            return TestRows(prints, *np.frombuffer(counts, "<u4").reshape(2, len(prints)).astype(np.int64))

    @cached_property
    def twin_share(self) -> float:
        """The share of test rows that have an identical row in training."""
        return float(self.rows.n_test[self.rows.n_train > 0].sum() / max(self.test_size, 1))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # Not the unpacked copy.


@dataclass(frozen=True, repr=False)
class Mark:
    """A table's place in a split. `papel`, `divisao`, `colunas` and `to_dict()` are R's view of it."""

    papel: str
    splits: tuple[Split, ...]  # The outermost first, this table's own last.
    grown: bool = False  # Some step multiplied its rows.
    mixed: bool = False  # It has met rows from outside its side.
    stack: bool = False  # It holds test rows beside others.
    roles: str = ""  # For a stack, each row's role, packed. Empty once rows can no longer be followed.
    joined: tuple[str, ...] = ()  # Keys of other splits whose same side was stacked with this one.
    held_out: bool = False  # Training rows, predicted by a model that was fitted without them.

    @property
    def split(self) -> Split:
        return self.splits[-1]

    @property
    def divisao(self) -> str:
        return self.split.id

    @property
    def colunas(self) -> list[str]:
        return list(self.split.kinds)

    @property
    def keys(self) -> set[str]:
        return {*(split.key for split in self.splits), *self.joined}

    def to_dict(self) -> dict[str, Any]:
        """R's attribute `tr_ml_origem`."""
        prints, n_test, n_train = self.split.rows
        teste = {"impressao": to_hex(prints), "n_teste": n_test.tolist(), "n_treino": n_train.tolist()}
        return {"papel": self.papel, "divisao": self.divisao, "colunas": self.colunas, "teste": teste}

    def without_rows(self) -> "Mark":
        """The role and the ids alone, for a file that has no room for more."""
        return replace(self, splits=tuple(replace(split, packed="") for split in self.splits), roles="")

    def __repr__(self) -> str:
        stack = ", empilhada com outras linhas" if self.stack else ""
        return f"<{self.papel} da divisão {self.divisao}{stack}; {self.split.test_size} linhas de teste>"


# Each stored name, with its attribute and type.
_MARK_FIELDS = {
    "pilha": ("stack", bool),
    "papel": ("papel", str),
    "cresceu": ("grown", bool),
    "mista": ("mixed", bool),
    "validacao": ("held_out", bool),
    "papeis": ("roles", str),
}
_SPLIT_FIELDS = {
    "id": ("id", str),
    "chave": ("key", str),
    "tipos": ("kinds", dict),
    "teste": ("test_size", int),
    "treino": ("train_size", int | None),
    "distintas": ("train_distinct", int | None),
    "estrategia": ("strategy", str),
    "coluna": ("column", str),
}


def encode(mark: Mark | None) -> str:
    """Empty for no mark."""
    if mark is None:
        return ""
    header = {"formato": FORMAT, **_stored(mark, _MARK_FIELDS)}
    if mark.joined:
        header["outras"] = mark.joined
    header["divisoes"] = [_stored(split, _SPLIT_FIELDS) for split in mark.splits]
    return "\n".join([json.dumps(header, separators=(",", ":")), *(split.packed for split in mark.splits)])


@lru_cache(maxsize=8)
def decode(text: str) -> Mark:
    with reading_a_mark():
        first, *packed = text.split("\n")
        header = json.loads(first)
        check_format(header["formato"])
        splits = tuple(
            Split(packed=rows, **_restored(stored, _SPLIT_FIELDS))
            for stored, rows in zip(header["divisoes"], packed, strict=True)
        )
        mark = Mark(splits=splits, joined=tuple(map(str, header.get("outras", ()))), **_restored(header, _MARK_FIELDS))
        if mark.papel not in (TRAIN, TEST) or not KINDS.issuperset(mark.split.kinds.values()):
            raise ValueError
        return mark


def is_stack(text: str) -> bool:
    """Asked by every pandas operation, so it does not parse the mark."""
    return text.startswith(_STACK_START)


def check_format(version: int) -> None:
    if version != FORMAT:
        message = f"A marca está no formato {version!r}, e esta versão lê o formato {FORMAT}. Atualize o trama_py."
        raise error("bad_mark", message)


@contextmanager
def reading_a_mark() -> Iterator[None]:
    """Whatever goes wrong in parsing a stored mark means that it was damaged."""
    try:
        yield
    except TramaError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
        zlib.error,
    ) as cause:
        message = "A marca de treino/teste está corrompida. Refaça a divisão, ou remova-a com desmarcar(tabela)."
        raise error("bad_mark", message) from cause


def _stored(record: Mark | Split, fields: Mapping[str, tuple[str, Any]]) -> dict[str, Any]:
    """The fields that differ from their defaults, which a dataclass keeps on the class."""
    values = ((name, attribute, getattr(record, attribute)) for name, (attribute, _) in fields.items())
    return {name: value for name, attribute, value in values if value != getattr(type(record), attribute, ...)}


def _restored(stored: dict[str, Any], fields: Mapping[str, tuple[str, Any]]) -> dict[str, Any]:
    if not all(isinstance(stored[name], kind) for name, (_, kind) in fields.items() if name in stored):
        raise TypeError
    return {attribute: stored[name] for name, (attribute, _) in fields.items() if name in stored}

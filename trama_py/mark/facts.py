"""What every side knows of its split: how it was made, its test's fingerprints, and its held-out unit."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_hexdigest

from ..errors import reading_a_mark
from ..rows.hashes import mix
from .units import Groups, Period, Unit


@dataclass(frozen=True)
class Recipe:
    """A design with its parameters, under the names of `tr_ml_split`'s arguments."""

    estrategia: str = "aleatoria"
    ordem: str = ""
    grupo: tuple[str, ...] = ()
    resposta: str = ""
    proporcao: float | None = None
    estratificar: bool = True
    seed: int | None = None
    validacao: float = 0
    estratos: tuple[str, ...] = ()
    corte: tuple[str | float, ...] = ()  # The test's first instant comes last, after the validation side's.
    margem: str | float = 0  # A duration is a text, such as "14D".
    coordenadas: tuple[str, ...] = ()
    bloco: float = 0
    pacote: str = "trama"
    propria: bool = False  # The user's own rule chose the sides, and `marcar` marked them.
    estratificada: bool | None = None  # Whether the draw had strata. Older marks do not say.
    # For a result of `set_seed` in place of `seed`: its seed, its kind, and the numbers that were already used.
    gerador: tuple[int | str, ...] = ()

    def bare_unit(self) -> Unit | None:
        """For a mark of format 1, which named the unit's column and stored nothing else of it."""
        if self.estrategia == "grupo" and self.grupo:
            return Groups(self.grupo)
        if self.estrategia == "temporal" and self.ordem:
            return Period((self.ordem,))
        return None


class TestRows(NamedTuple):
    """The test side's distinct fingerprints, and their copies on each side."""

    prints: np.ndarray
    n_test: np.ndarray
    n_train: np.ndarray


@dataclass(frozen=True)
class SplitFacts:
    id: str  # R's `divisao`.
    digest: str  # Of the test's content, so the same in both languages.
    kinds: Mapping[str, str] = field(hash=False)
    test_size: int
    packed: str = field(default="", repr=False, hash=False)  # Empty if a file had no room for the fingerprints.
    train_size: int | None = None  # R's marks have none of what follows.
    train_distinct: int | None = None
    gap: str = ""  # A hash of the rows that are on neither side.
    is_validation: bool = False  # Its "test" is the validation side of the split before it.
    copies: int = field(default=0, compare=False)  # Test rows that were copied into training before the split.
    # The leaks that were made before the split, each as its kind and its columns.
    leaks: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    recipe: Recipe = field(default=Recipe(), compare=False)
    unit: Unit | None = field(default=None, compare=False)

    @classmethod
    def of(cls, rows: TestRows, kinds: Mapping[str, str], id: str = "", gap: str = "") -> Self:
        """`id` is R's, for a mark that R made."""
        facts = cls(id, id, dict(sorted(kinds.items())), int(rows.n_test.sum()), gap=gap)
        if len(rows.prints):
            counts = np.array([rows.n_test, rows.n_train], "<u4")
            both_counts = rows.n_test.astype(np.uint64) << np.uint64(32) | counts[1]
            content = int(mix(rows.prints.copy(), both_counts).sum())
            digest = xxh3_64_hexdigest(json.dumps([sorted(kinds), content]).encode())
            packed = base64.b64encode(rows.prints.astype("<u8").tobytes() + zlib.compress(counts.tobytes(), 1))
            facts = replace(facts, digest=digest, packed=f"{len(rows.prints)}:{packed.decode()}")
        return replace(facts, id=id or facts.identity)

    @property
    def identity(self) -> str:
        """What decides whether two marks are of one split."""
        return xxh3_64_hexdigest((self.digest + self.gap).encode()) if self.gap else self.digest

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

    @property
    def twins(self) -> int:
        """The distinct test rows that have an identical row in training."""
        return int(np.count_nonzero(self.rows.n_train))

    def without_rows(self) -> Self:
        return replace(self, packed="", unit=replace(self.unit, packed="") if self.unit else None)

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # Not the unpacked copy.

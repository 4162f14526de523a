"""A suspicion, and what the search for one is told about the split."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import listed
from ...language import say
from ...leaks.leak import quoted
from ...mark.facts import Recipe
from ...table.column import Column
from ...table.frames import Columns

_MOST_OF_A_KIND = 2


@dataclass(frozen=True)
class Finding:
    """Evidence, short of proof, that the split does not suit the table."""

    tipo: str
    colunas: tuple[str, ...]
    mensagem: str
    forca: float = field(default=0.0, repr=False)  # From 0 to 1.

    def to_dict(self) -> dict[str, object]:
        return {"tipo": self.tipo, "colunas": list(self.colunas), "mensagem": self.mensagem}

    def __str__(self) -> str:
        return f"[{self.tipo}] {self.mensagem}"


def strongest(findings: Iterable[Finding]) -> list[Finding]:
    """The last one that is kept names the columns of those that are not."""
    ranked = sorted(findings, key=lambda finding: -finding.forca)
    kept, rest = ranked[:_MOST_OF_A_KIND], ranked[_MOST_OF_A_KIND:]
    names = [name for finding in rest for name in finding.colunas]
    if names:
        last, also = kept[-1], say("Veja também {columns}.", columns=listed(names, 4))
        kept[-1] = replace(last, colunas=(*last.colunas, *names), mensagem=f"{last.mensagem} {also}")
    return kept


@dataclass(frozen=True)
class AuditedSplit:
    """The columns that both sides have, and what is known of the design. The test may lack the response."""

    train: Columns
    test: Columns
    response: str = ""
    design: tuple[str, ...] = ()  # The columns that it goes by.
    units: tuple[np.ndarray, ...] = ()  # Each side's groups or blocks, if it holds those out.
    order: str = ""  # The column of a cut in time.
    interleaved: bool = False  # The sides are known to be drawn from all over the table.
    places: tuple[np.ndarray, ...] = ()  # Where each side's rows stood in the table, if that is known.
    validation: Columns = field(default_factory=dict)
    is_inner: bool = False  # The sides were cut from a training side.
    recipe: Recipe = field(default_factory=Recipe)

    def call(self, **arguments: object) -> str:
        """The split to write instead, without the rows that it could not place."""
        keys = [self.response, *(str(arguments[name]) for name in ("grupo", "ordem") if name in arguments)]
        gaps = [name for name in keys if any(column.missing().any() for column in self.on_each_side(name))]
        table = f"dados.dropna(subset={quoted(gaps)})" if gaps else "dados"
        named = [f"{name}={quoted(value)}" for name, value in arguments.items()]
        return f"tr_ml_split({', '.join([table, quoted(self.response), *named])})"

    def by_time(self, name: str) -> str:
        return self.call(estrategia="temporal", ordem=name)

    def on_each_side(self, name: str) -> list[Column]:
        """From training to the test, where the column is."""
        return [side[name] for side in (self.train, self.validation, self.test) if name in side]


def without(name: str) -> str:
    """The code that drops a column."""
    return f"dados.drop(columns={quoted(name)})"

"""A suspicion, and what the search for one is told about the split."""

import json
from dataclasses import dataclass, field

import numpy as np

from ...table.frames import Columns

# Each kind of finding, and what its `forca` is a share of.
KINDS = {
    "grupo": "da variação da resposta",
    "tempo": "de correlação entre vizinhos",
    "resposta": "da variação da resposta",
    "numero_da_linha": "de correlação entre vizinhos",
    "deriva": "da maior diferença possível",
}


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


@dataclass(frozen=True)
class Case:
    """The columns that both sides have, and what is known of the design. The test may lack the response."""

    train: Columns
    test: Columns
    response: str = ""
    design: tuple[str, ...] = ()  # The columns that it goes by.
    units: tuple[np.ndarray, ...] = ()  # Each side's groups or blocks, if it holds those out.
    order: str = ""  # The column of a cut in time.
    interleaved: bool = False  # The sides are known to be drawn from all over the table.

    def call(self, **arguments: str) -> str:
        """The split to write instead."""
        named = "".join(f", {name}={quoted(value)}" for name, value in arguments.items())
        return f"tr_ml_split(dados, {quoted(self.response) if self.response else 'resposta'}{named})"


def quoted(name: str) -> str:
    """As Python code."""
    return json.dumps(name, ensure_ascii=False)


def without(name: str) -> str:
    return f"dados.drop(columns={quoted(name)})"


def share(value: float) -> str:
    return f"{min(max(value, 0), 1):.0%}"

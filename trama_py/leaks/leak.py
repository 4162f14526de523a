"""A proved leak, and what a score says of it."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ..errors import listed
from ..language import say, to_say

_NOTES = {
    "codificacao": to_say("Antes da divisão, {columns} recebeu médias da resposta que incluem as linhas do teste."),
    "imputacao": to_say("Antes da divisão, as lacunas de {columns} foram preenchidas conforme a classe de cada linha."),
    "sinteticas": to_say("Antes da divisão, foram criadas linhas sintéticas, que misturam as do treino e as do teste."),
    "janela": to_say("Antes da divisão, {columns} recebeu uma janela que inclui a resposta presente ou futura."),
}


@dataclass(frozen=True)
class Leak:
    """A step that let the test's response into the table before it was split."""

    tipo: str
    colunas: tuple[str, ...]  # Empty if the leak is in the rows.
    mensagem: str

    @staticmethod
    def merged(leaks: "list[Leak]") -> "Leak":
        """Several of one kind as one, with the first one's evidence."""
        first, *rest = leaks
        if not rest:
            return first
        others = [name for leak in rest for name in leak.colunas]
        also = say("O mesmo vale para {columns}.", columns=listed(others, 4))
        return replace(first, colunas=(*first.colunas, *others), mensagem=f"{first.mensagem} {also}")

    @property
    def stored(self) -> tuple[str, ...]:
        """As the mark keeps it: the kind, then the columns."""
        return (self.tipo, *self.colunas)

    def to_dict(self) -> dict[str, object]:
        return {"tipo": self.tipo, "colunas": list(self.colunas), "mensagem": self.mensagem}

    def __str__(self) -> str:
        return f"[{self.tipo}] {self.mensagem}"


def restored(stored: Iterable[Sequence[str]], used: Collection[str] | None = None) -> list[Leak]:
    """The leaks of a mark that still reach someone who uses only the columns `used`."""
    leaks = []
    for kind, *columns in stored:
        kept = tuple(name for name in columns if used is None or name in used)
        was_dropped = bool(columns) and not kept
        if kind in _NOTES and not was_dropped:  # A later release may know more kinds.
            leaks.append(Leak(kind, kept, say(_NOTES[kind], columns=listed(kept, 4))))
    return list(dict.fromkeys(leaks))


def leak_note(stored: Iterable[Sequence[str]], used: Collection[str] | None = None) -> str:
    """What a score must say, or nothing."""
    causes = " ".join(leak.mensagem for leak in restored(stored, used))
    if not causes:
        return ""
    return say("Avaliação otimista. {causes} Veja como corrigir com auditar(divisao).", causes=causes)


def quoted(value: object) -> str:
    """As Python code."""
    return json.dumps(value, ensure_ascii=False)

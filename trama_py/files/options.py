"""How a file is to be read, and how a text file was written."""

import codecs
from dataclasses import dataclass
from typing import Self

from ..arguments import choice, exact_choice
from ..errors import error, shown


@dataclass(frozen=True)
class Options:
    """Blank means "tell from the file"."""

    separator: str = ""
    decimal: str = ""
    encoding: str = ""
    dates: str = ""
    sheet: str = ""

    @classmethod
    def checked(cls, separador: object, decimal: object, codificacao: object, datas: object, planilha: object) -> Self:
        separator = "\t" if separador in ("tab", "\\t") else separador or ""
        if not isinstance(separator, str) or len(separator.encode()) > 1 or separator in ('"', "\n", "\r"):
            message = f'`separador` deve ser um caractere, como ";", "," ou "tab", mas veio {shown(separador)}.'
            raise error("bad_param", message)
        try:
            encoding = codecs.lookup(str(codificacao)).name if codificacao else ""
            "".encode(encoding or "utf-8")
        except LookupError:
            message = f'`codificacao` não aceita {shown(codificacao)}. Use um nome como "utf-8", "cp1252" ou "utf-16".'
            raise error("bad_option", message) from None
        mark = exact_choice("decimal", decimal, (",", ".")) if decimal else ""
        order = choice("datas", datas, ("dma", "mda")) if datas else ""
        return cls(separator, mark, encoding, order, "" if planilha is None else str(planilha))


def how_to_pass(option: str, *values: str) -> str:
    choices = " ou ".join(f'{option}="{value}"' for value in values)
    return f"Informe {choices} (na linha de comando, --{option})."

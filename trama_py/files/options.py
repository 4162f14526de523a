"""What the user says about how a file is to be read."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Self

from ..arguments import choice, exact_choice, flag, whole
from ..errors import error, listed, shown


@dataclass(frozen=True)
class Options:
    """Blank means "tell from the file"."""

    separator: str = ""
    decimal: str = ""
    encoding: str = ""
    dates: str = ""
    sheet: str = ""
    header: int = 0
    missing: tuple[str, ...] = ()
    zeros: tuple[str, ...] = ()
    trim: bool = True

    @classmethod
    def checked(
        cls,
        separador: object = None,
        decimal: object = None,
        codificacao: object = None,
        datas: object = None,
        planilha: object = None,
        cabecalho: object = None,
        ausentes: object = (),
        zeros: object = (),
        aparar: object = True,
    ) -> Self:
        """From `ler`'s arguments."""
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
        missing, nothing = _markers("ausentes", ausentes), _markers("zeros", zeros)
        if both := sorted(set(missing) & set(nothing)):
            raise error("bad_param", f"`ausentes` e `zeros` têm ambos {listed(both)}. Deixe cada texto em um só.")
        return cls(
            separator,
            exact_choice("decimal", decimal, (",", ".")) if decimal else "",
            encoding,
            choice("datas", datas, ("dma", "mda")) if datas else "",
            "" if planilha is None else str(planilha),
            0 if cabecalho is None else whole("cabecalho", cabecalho, 1),
            missing,
            nothing,
            flag("aparar", aparar),
        )


def _markers(name: str, given: object) -> tuple[str, ...]:
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes | dict)
    values = list(given) if many and isinstance(given, Iterable) else [] if given is None else [given]
    if not all(isinstance(value, str | Real) and not isinstance(value, bool) for value in values):
        raise error("bad_param", f'`{name}` deve ser uma lista de textos, como ["-", "..."], mas veio {shown(given)}.')
    return tuple(value if isinstance(value, str) else str(value).removesuffix(".0") for value in values)


def how_to_pass(option: str, *values: str) -> str:
    choices = " ou ".join(f'{option}="{value}"' for value in values)
    return f"Informe {choices} (na linha de comando, --{option})."

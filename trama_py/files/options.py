"""What the user says about how a file is to be read."""

import codecs
import json
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Self

from ..arguments import choice, exact_choice, flag, whole
from ..errors import error, listed, shown
from ..language import say


@dataclass(frozen=True)
class Options:
    """Blank or None means "tell from the file"."""

    separator: str = ""
    decimal: str = ""
    encoding: str = ""
    dates: str = ""
    sheet: str = ""
    header: int | None = None  # 0 if there is none.
    last_line: int | None = None
    text: tuple[str, ...] = ()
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
        ultima_linha: object = None,
        texto: object = (),
        ausentes: object = (),
        zeros: object = (),
        aparar: object = True,
    ) -> Self:
        """From `ler`'s arguments."""
        missing, nothing = _texts("ausentes", ausentes), _texts("zeros", zeros)
        if both := sorted(set(missing) & set(nothing)):
            message = say("`ausentes` e `zeros` têm ambos {texts}. Deixe cada texto em um só.", texts=listed(both))
            raise error("bad_param", message)
        header = None if cabecalho is None else whole("cabecalho", cabecalho, 0)
        return cls(
            separator=_separator(separador),
            decimal=exact_choice("decimal", decimal, (",", ".")) if decimal else "",
            encoding=_encoding(codificacao) if codificacao else "",
            dates=choice("datas", datas, ("dma", "mda")) if datas else "",
            sheet="" if planilha is None else str(planilha),
            header=header,
            last_line=None if ultima_linha is None else whole("ultima_linha", ultima_linha, header or 1),
            text=_texts("texto", texto),
            missing=missing,
            zeros=nothing,
            trim=flag("aparar", aparar),
        )

    @property
    def first_line(self) -> int:
        """Above it, nothing is read."""
        return self.header or 1

    @property
    def moves_the_edges(self) -> bool:
        """Whether they ask for other rows than all those below a header."""
        return self.header == 0 or self.last_line is not None


def _separator(given: object) -> str:
    separator = "\t" if given in ("tab", "\\t") else given or ""
    if not isinstance(separator, str) or len(separator.encode()) > 1 or separator in ('"', "\n", "\r"):
        message = say(
            '`separador` deve ser um caractere, como ";", "," ou "tab", mas veio {value}.', value=shown(given)
        )
        raise error("bad_param", message)
    return separator


def _encoding(given: object) -> str:
    try:
        "".encode(str(given))  # Refuses codecs that are not of text, such as "hex".
    except (LookupError, ValueError):
        message = say(
            '`codificacao` não aceita {value}. Use um nome como "utf-8", "cp1252" ou "utf-16".', value=shown(given)
        )
        raise error("bad_option", message) from None
    return codecs.lookup(str(given)).name


def _texts(name: str, given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes | dict) else [given]
    if not all(isinstance(value, str | Real) and not isinstance(value, bool) for value in values):
        message = say(
            "`{name}` deve ser um texto ou uma lista de textos, mas veio {value}.", name=name, value=shown(given)
        )
        raise error("bad_param", message)
    return tuple(value if isinstance(value, str) else str(value).removesuffix(".0") for value in values)


def how_to_pass(option: str, *values: object) -> str:
    """A sentence that gives the option with each of these values, as they are typed in Python."""
    choices = ", ".join(f"{option}={json.dumps(value, ensure_ascii=False)}" for value in values)
    flag = "--" + option.replace("_", "-")
    if len(values) == 1:
        return say("Se for o caso, passe {choice} (na linha de comando, {flag}).", choice=choices, flag=flag)
    return say("Escolha entre {choices} (na linha de comando, {flag}).", choices=choices, flag=flag)


def as_text_instead(names: list[str]) -> str:
    """A sentence for columns whose cells may be codes."""
    option = f"texto={json.dumps(names, ensure_ascii=False)}"
    return say("Para manter as células como estão, passe {option} (na linha de comando, --texto).", option=option)


def chosen_table(wanted: str, names: list[str]) -> str:
    """One of a file's sheets or tables: the only one, or by name, or by number from 1, as in readxl."""
    if not wanted and len(names) > 1:
        message = say("O arquivo tem várias tabelas: {names}.", names=listed(names))
        raise error("ambiguous_file", f"{message} {how_to_pass('planilha', *names[:3])}")
    known = {str(number): name for number, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted and wanted not in known:
        message = say("`planilha` pede {value}, que não existe. Há: {names}.", value=shown(wanted), names=listed(names))
        raise error("bad_option", message)
    return known[wanted] if wanted else names[0]

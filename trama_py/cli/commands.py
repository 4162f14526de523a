"""Each command returns the text to print, and whether all was well."""

import json
from argparse import Namespace
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd

import trama_py

from ..arguments import choice
from ..display.progress import progress
from ..display.report import as_text
from ..errors import error
from ..files.destination import side_paths, write_sides
from ..files.formats import FORMATS, WRITERS, extension_of
from ..files.options import Options
from ..files.reading import read
from ..files.sheets import Source
from ..files.storage import as_path
from ..language import say
from ..mark.mark import ROLES, TEST, TRAIN
from ..splitting.cuts_and_lengths import as_number
from ..splitting.result import Sides, SplitResult
from ..table.frames import find_column, names_of


def split(given: Namespace) -> tuple[str, bool]:
    origin = None if given.arquivo is None else as_path(given.arquivo)
    own = extension_of(origin) if origin else "csv"
    own = FORMATS[own].nearest or own
    extension = choice("formato", given.formato.lstrip("."), WRITERS) if given.formato else own
    paths = _paths_to_write(given, extension, origin)
    written = [str(path) for path in paths.values()]
    with progress(say("Lendo"), total=4 if paths else 3, delay=0) as bar:
        table, source = _input(given)
        _next_step(bar, say("Dividindo"))
        result = trama_py.tr_ml_split(table, **_split_arguments(given, table))
        _next_step(bar, say("Auditando"))
        text = _as_json(result, written) if given.json else _as_text(result, written)
        if paths:
            _next_step(bar, say("Gravando"))
            same_format = extension.removesuffix(".gz") == own.removesuffix(".gz")
            write_sides(result, paths, source if same_format else None, given.sobrescrever)
    return text, True


def _paths_to_write(given: Namespace, extension: str, origin: Path | None) -> dict[str, Path]:
    if given.saida is not None:
        has_validation = given.validacao or len(_cuts(given)) == 2
        roles = ROLES if has_validation else (TRAIN, TEST)
        return side_paths(as_path(given.saida), roles, extension, origin, given.sobrescrever)
    if given.formato:
        raise error("blank_param", say("--formato diz como gravar, mas falta dizer onde. Passe também --saida PASTA."))
    return {}


def _as_json(result: SplitResult, written: list[str]) -> str:
    audit = trama_py.auditar(result)
    findings = {
        "falhas": list(audit.falhas),
        "provas": [each.to_dict() for each in audit.provas],
        "suspeitas": [each.to_dict() for each in audit.suspeitas],
    }
    return json.dumps({**result.resumo(), **findings, "arquivos": written}, indent=2)


def _as_text(result: SplitResult, written: list[str]) -> str:
    """The summary, with the audit in place of the pointer to it."""
    findings = trama_py.auditar(result).findings()
    title = say("Auditoria (na linha de comando, grupo=X é --grupo X):")
    audit = [title, *findings] if findings else [say("Auditoria: nenhuma falha ou suspeita.")]
    text = as_text([*result.summary_blocks(), *audit])
    return f"{text}\n\n{say('Gravados: {files}', files=', '.join(written))}" if written else text


def conferir(given: Namespace) -> tuple[str, bool]:
    with progress(say("Lendo"), total=2, delay=0) as bar:
        table = _input(given)[0]
        _next_step(bar, say("Dividindo no R"))
        report = trama_py.conferir(table, **_split_arguments(given, table))
    return str(report), report.ok


def comparar(given: Namespace) -> tuple[str, bool]:
    report = trama_py.comparar(*_pair(given.a, given.b, given))
    return str(report), report.ok


def auditar(given: Namespace) -> tuple[str, bool]:
    if given.teste is None:
        sides = _stored_sides(as_path(given.treino), given)
    else:
        sides = Sides(*_pair(given.treino, given.teste, given))
    groups = _columns(given.grupo, sides.treino) or ""
    report = trama_py.auditar(sides, ordem=given.ordem, grupo=groups, resposta=given.resposta)
    return str(report), report.ok


COMMANDS = {command.__name__: command for command in (split, conferir, comparar, auditar)}


def _split_arguments(given: Namespace, table: pd.DataFrame) -> dict[str, Any]:
    names = ("resposta", "proporcao", "estrategia", "ordem", "seed", "validacao", "margem", "bloco", "pacote")
    arguments = {name: getattr(given, name) for name in names}
    arguments |= {name: _columns(getattr(given, name), table) for name in ("grupo", "estratos", "coordenadas")}
    return arguments | {"estratificar": not given.sem_estratificar, "corte": _cuts(given)}


def _columns(given: list[str], table: pd.DataFrame) -> str | list[str]:
    """A comma separates names, unless it is part of one."""
    names = []
    for text in filter(None, given):
        names += [text] if text.strip() in names_of(table) else text.split(",")
    return names[0] if len(names) == 1 else names


def _cuts(given: Namespace) -> list[str]:
    """A comma separates cuts, unless it is a decimal one."""
    cuts: list[str] = []
    for text in given.corte:
        cuts += text.split(",") if as_number(text) is None else [text]
    return cuts


def _stored_sides(folder: Path, given: Namespace) -> Sides:
    """The sides in a folder that `split` wrote."""
    way_out = say("Passe a pasta que o split gravou, ou dois arquivos: TREINO TESTE.")
    if not folder.is_dir():
        raise error("bad_file", f"{say('{path!r} não é uma pasta.', path=str(folder))} {way_out}")
    found = [kind for kind in WRITERS if all((folder / f"{role}.{kind}").exists() for role in (TRAIN, TEST))]
    if len(found) != 1:
        message = say("A pasta {path!r} não tem treino.<ext> e teste.<ext> em um só formato.", path=str(folder))
        raise error("bad_file", f"{message} {way_out}")
    paths = {role: path for role in ROLES if (path := folder / f"{role}.{found[0]}").exists()}
    with progress(say("Lendo"), total=len(paths), delay=0) as bar:
        sides = {}
        for role, path in paths.items():
            sides[role] = _read(str(path), given)[0]
            bar.update()
    return Sides(**sides)


def _next_step(bar: Any, title: str) -> None:
    bar.update()
    bar.set_description_str(title)


def _input(given: Namespace) -> tuple[pd.DataFrame, Source | None]:
    if given.arquivo is None:
        return _with_factors(trama_py.tr_ml_example(given.exemplo), given.fator), None
    return _read(given.arquivo, given)


def _pair(first: str, second: str, given: Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    with progress(say("Lendo {name}", name=first), total=2, delay=0) as bar:
        table = _read(first, given)[0]
        _next_step(bar, say("Lendo {name}", name=second))
        return table, _read(second, given)[0]


def _read(path: str, given: Namespace) -> tuple[pd.DataFrame, Source | None]:
    options = Options.checked(**{name: getattr(given, name) for name in signature(Options.checked).parameters})
    table, source = read(as_path(path), options)
    if not isinstance(table, pd.DataFrame):
        message = say("{path!r} guarda os lados de uma divisão. Salve cada um em seu arquivo.", path=path)
        raise error("not_table", message)
    return _with_factors(table, given.fator), source


def _with_factors(table: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    labels = dict(zip(names_of(table), table.columns, strict=True))
    for name in wanted:
        label = labels[find_column("fator", name, labels)]
        # R reads every number of a file as a double, and so labels 100000 as 1e+05.
        exact = table[label].dtype.kind in "iu" and table[label].abs().max() < 10**15
        table[label] = trama_py.fator(table[label].astype(float) if exact else table[label])
    return table

"""`ler`: any supported file as a pandas frame, with its mark."""

import io
import os
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import cast

import pandas as pd

from ..errors import TramaError, error, listed, warn
from ..language import say
from ..splitting.result import Sides
from ..table.frames import columns_of, find_column, names_of
from .atomic_write import between_writes
from .formats import FORMATS, extension_of, known_extension
from .limits import check_size
from .options import Options, chosen_table
from .sheets import Source
from .storage import READING, SIDE_FILE, StoredFile, as_path, explaining, parsing, read_bytes, side_file_of


def ler(
    caminho: str | PathLike[str],
    separador: str | None = None,
    decimal: str | None = None,
    codificacao: str | None = None,
    datas: str | None = None,
    planilha: str | int | None = None,
    *,
    cabecalho: int | None = None,
    ultima_linha: int | None = None,
    texto: str | Iterable[str] = (),
    ausentes: str | Iterable[str | float] = (),
    zeros: str | Iterable[str | float] = (),
    aparar: bool = True,
) -> pd.DataFrame:
    """Read a CSV, TSV, spreadsheet, Parquet, Feather, R, SPSS, Stata or SAS file, with its mark if it has one.

    Titles, totals and notes around the table are left out, and a warning lists them. The options are needed only where
    the file does not settle something, and the error or the warning then names the one to give.
    `cabecalho` is the header's line, from 1, or 0 if there is none, and `ultima_linha` is the table's last line.
    `texto` names columns to leave as text. `ausentes` and `zeros` are texts that mean missing, or zero.
    `aparar=False` keeps the spaces around cells.
    An RDS that holds R's list of both sides gives not a frame but `Sides`, with `treino` and `teste`.
    """
    options = Options.checked(
        separador, decimal, codificacao, datas, planilha, cabecalho, ultima_linha, texto, ausentes, zeros, aparar
    )
    return cast(pd.DataFrame, read(as_path(caminho), options)[0])


def read(path: Path, options: Options) -> tuple[pd.DataFrame | Sides, Source | None]:
    with explaining(READING, path):
        file = between_writes(path, partial(_load, path))
    try:
        if extension_of(path) == "zip":
            file, options = _only_table_in(file, options)
        table, source = _parse(file, options)
    except TramaError as cause:
        if path.name.startswith("~$") and cause.classe.endswith("bad_file"):
            names = {"lock": path.name, "name": path.name[2:]}
            message = say("{lock!r} é só a trava que o Excel cria para um arquivo aberto. Leia {name!r}.", **names)
            raise error("bad_file", message) from None
        message = say("Ao ler {name!r}: {cause}", name=path.name, cause=cause.args[0])
        raise TramaError(message, cause.classe) from cause.__cause__
    return table, source


def _load(path: Path) -> StoredFile:
    path.open("rb").close()  # A missing file is reported before an unknown extension.
    format, side = FORMATS[extension_of(path)], side_file_of(path)
    has_side = format.holds_cells and os.path.exists(side)
    return StoredFile(path, format.load(path), read_bytes(side) if has_side else None)


def _only_table_in(file: StoredFile, options: Options) -> tuple[StoredFile, Options]:
    """A zip's table, with any side file. `planilha` chooses among several, and is then spent."""
    failure = say("O arquivo está cortado ou corrompido, ou não é um zip sem senha.")
    with parsing(failure), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        visible = [name for name in archive.namelist() if not PurePosixPath(name).name.startswith(".")]
        tables = [name for name in visible if known_extension(name) not in ("", "zip")]
        if not tables:
            message = say("O zip não tem uma tabela num formato conhecido. Ele tem: {names}.", names=listed(visible))
            raise error("not_table", message)
        name = tables[0]
        if len(tables) > 1:
            name, options = chosen_table(options.sheet, tables), replace(options, sheet="")
        wanted = [member for member in (name, name + SIDE_FILE) if member in visible]
        check_size(sum(archive.getinfo(member).file_size for member in wanted), len(file.data))
        return StoredFile(file.path / PurePosixPath(name).name, *map(archive.read, wanted)), options


def _parse(file: StoredFile, options: Options) -> tuple[pd.DataFrame | Sides, Source | None]:
    format = FORMATS[extension_of(file.path)]
    if not len(file.data):
        raise error("bad_file", say("O arquivo está vazio. Salve a tabela de novo."))
    if options.moves_the_edges and not format.holds_cells:
        message = say(
            "`cabecalho=0` e `ultima_linha` são só para texto e planilhas. Leia tudo, e use tabela.iloc[...]."
        )
        raise error("bad_param", message)
    table, source = format.read(file, options)
    if isinstance(table, pd.DataFrame):
        _check_text(table, options.text)
        _warn_if_still_there(table, options.missing)
    return table, source


def _check_text(table: pd.DataFrame, wanted: tuple[str, ...]) -> None:
    """A file that stores its types, or has them in a side file, comes back as it was saved."""
    names = [find_column("texto", name, names_of(table), trim=False) for name in wanted]
    if typed := [name for name, column in columns_of(table, names).items() if column.kind not in ("text", "factor")]:
        message = say(
            "`texto` não vale para {names}, porque o arquivo guarda os seus tipos. Converta com .astype(str).",
            names=listed(typed),
        )
        raise error("bad_param", message)


def _warn_if_still_there(table: pd.DataFrame, markers: tuple[str, ...]) -> None:
    if not markers:
        return
    numbers = pd.to_numeric(pd.Series(markers), errors="coerce").dropna().tolist()
    wanted = {name: numbers if column.dtype.kind in "iuf" else markers for name, column in table.items()}
    if left := [name for name, values in wanted.items() if values and table[name].isin(values).any()]:
        message = say(
            "Ainda há valores de `ausentes` em {names}: ele vale para o texto exato de cada célula, e só em arquivos "
            "que não guardam os seus tipos. Troque-os com tabela.replace(...).",
            names=listed(left),
        )
        warn(message)

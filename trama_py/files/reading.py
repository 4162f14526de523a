"""`ler`: any supported file as a pandas frame, with its mark."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import cast

import pandas as pd

from ..errors import TramaError, error, listed, warn
from ..splitting.result import Sides
from .formats import FORMATS, extension_of
from .options import Options
from .sheets import Source
from .storage import as_path, explaining
from .together import check_finished


def ler(
    caminho: str | PathLike[str],
    separador: str | None = None,
    decimal: str | None = None,
    codificacao: str | None = None,
    datas: str | None = None,
    planilha: str | int | None = None,
    *,
    cabecalho: int | None = None,
    ausentes: str | Iterable[str | float] = (),
    zeros: str | Iterable[str | float] = (),
    aparar: bool = True,
) -> pd.DataFrame:
    """Read a CSV, TSV, spreadsheet, Parquet, Feather, R, SPSS, Stata or SAS file, with its mark if it has one.

    Titles, totals and notes around the table are left out, and a warning lists them. The first options are needed only
    for a file that is ambiguous, and the error then names the one to give. `cabecalho` is the header's line, from 1.
    `ausentes` and `zeros` are texts that mean missing, or zero. `aparar=False` keeps the spaces around cells.
    An RDS that holds R's list of both sides gives not a frame but `Sides`, with `treino` and `teste`.
    """
    options = Options.checked(separador, decimal, codificacao, datas, planilha, cabecalho, ausentes, zeros, aparar)
    return cast(pd.DataFrame, read(as_path(caminho), options)[0])


def read(path: Path, options: Options) -> tuple[pd.DataFrame | Sides, Source | None]:
    with explaining("ler", path):
        check_finished(path)
        path.open("rb").close()
    reader = FORMATS[extension_of(path)].read
    try:
        table, source = reader(path, options)
    except TramaError as cause:
        if path.name.startswith("~$") and cause.classe.endswith("bad_file"):
            message = f"{path.name!r} é só a trava que o Excel cria para um arquivo aberto. Leia {path.name[2:]!r}."
            raise error("bad_file", message) from None
        raise TramaError(f"Ao ler {path.name!r}: {cause.args[0]}", cause.classe) from cause.__cause__
    if options.missing and isinstance(table, pd.DataFrame):
        _warn_if_still_there(table, options.missing)
    return table, source


def _warn_if_still_there(table: pd.DataFrame, markers: tuple[str, ...]) -> None:
    """A file that stores its types, or has them in a side file, comes back as it was saved."""
    numbers = pd.to_numeric(pd.Series(markers), errors="coerce").dropna().tolist()
    wanted = {name: numbers if column.dtype.kind in "iuf" else markers for name, column in table.items()}
    if left := [name for name, values in wanted.items() if values and table[name].isin(values).any()]:
        warn(
            f"Ainda há valores de `ausentes` em {listed(left)}: ele vale para o texto exato de cada célula, e só em "
            "arquivos que não guardam os seus tipos. Troque-os com tabela.replace(...)."
        )

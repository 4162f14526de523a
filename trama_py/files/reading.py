"""`ler`: any supported file as a pandas frame, with its mark."""

from os import PathLike
from pathlib import Path
from typing import cast

import pandas as pd

from ..errors import TramaError
from ..splitting.result import Sides
from .formats import FORMATS, extension_of
from .options import Options
from .sheets import Source
from .storage import as_path, explaining


def ler(
    caminho: str | PathLike[str],
    separador: str | None = None,
    decimal: str | None = None,
    codificacao: str | None = None,
    datas: str | None = None,
    planilha: str | int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, Parquet, Feather or RDS file, with its mark if it has one.

    The options are needed only for a file that is ambiguous, and the error then names the one to give.
    An RDS that holds R's list of both sides gives not a frame but `Sides`, with `treino` and `teste`.
    """
    options = Options.checked(separador, decimal, codificacao, datas, planilha)
    return cast(pd.DataFrame, read(as_path(caminho), options)[0])


def read(path: Path, options: Options) -> tuple[pd.DataFrame | Sides, Source | None]:
    with explaining("ler", path):
        path.open("rb").close()
    reader = FORMATS[extension_of(path)].read
    try:
        return reader(path, options)
    except TramaError as cause:
        raise TramaError(f"Ao ler {path.name!r}: {cause.args[0]}", cause.classe) from cause.__cause__

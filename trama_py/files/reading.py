"""`ler`: any supported file as a pandas frame, with its mark."""

from pathlib import Path
from typing import Any

from ..errors import TramaError, error
from .columnar import read_columnar
from .manifest import from_json
from .options import Options
from .rds import read_rds
from .sheets import Source, read_sheet
from .storage import FORMATS, as_path, explaining, extension_of, read_bytes, side_file_of


def ler(
    caminho: Any,
    separador: str | None = None,
    decimal: str | None = None,
    codificacao: str | None = None,
    datas: str | None = None,
    planilha: str | int | None = None,
) -> Any:
    """Read a CSV, TSV, xlsx, Parquet, Feather or RDS file, with its mark if it has one.

    The options are needed only for a file that is ambiguous, and the error then names the one to give.
    An RDS that holds R's list of both sides gives an object with `treino` and `teste`.
    """
    return read(as_path(caminho), Options.checked(separador, decimal, codificacao, datas, planilha))[0]


def read(path: Path, options: Options) -> tuple[Any, Source | None]:
    """The table and, for a text file, its own cells."""
    with explaining("ler", path):
        path.open("rb").close()
    extension = extension_of(path)
    try:
        if FORMATS[extension] == "rds":
            return read_rds(read_bytes(path)), None
        if FORMATS[extension] in ("parquet", "feather"):
            return read_columnar(path, parquet=extension == "parquet"), None
        side = side_file_of(path)
        return read_sheet(read_bytes(path), extension, options, _record_in(side), side.name)
    except TramaError as cause:
        raise TramaError(f"Ao ler {path.name!r}: {cause.args[0]}", cause.classe) from cause.__cause__


def _record_in(side: Path) -> Any:
    if not side.exists():
        return None
    try:
        return from_json(read_bytes(side))
    except TramaError as cause:
        message = f"O arquivo {side.name!r}, ao lado, não pôde ser usado; apague-o para ler a tabela sem marca."
        raise error("bad_side_file", f"{message} {cause.args[0]}") from cause

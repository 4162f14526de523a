"""`salvar`: a table, with its mark, in any supported format."""

from pathlib import Path
from typing import Any

from ..errors import error
from ..splitting.result import Sides
from ..table.frames import as_frame
from .columnar import write_columnar
from .rds import write_rds
from .sheets import Source, write_sheet
from .storage import FORMATS, as_path, extension_of, side_file_of, write_together


def salvar(tabela: Any, caminho: Any) -> None:
    """Write a table in the format that the extension names, with its mark. A failure leaves the old file whole.

    CSV, TSV and xlsx keep the mark in a side file, `<caminho>.origem.json`. An RDS can also hold both sides.
    """
    write_together(contents(tabela, as_path(caminho)))


def contents(table: Any, path: Path, source: Source | None = None) -> dict[Path, bytes | None]:
    """What to write for one table. None stands for a side file that must not be left behind."""
    extension = extension_of(path)
    if isinstance(table, Sides) and extension == "rds":
        return {path: write_rds(table)}
    frame = as_frame(table, "tabela")
    if not frame.shape[1]:
        raise error("empty_data", "`tabela` não tem colunas, e não há o que salvar. Confira a seleção de colunas.")
    if extension == "rds":
        return {path: write_rds(frame)}
    if FORMATS[extension] in ("parquet", "feather"):
        return {path: write_columnar(frame, parquet=extension == "parquet")}
    return dict(zip((path, side_file_of(path)), write_sheet(frame, extension, source), strict=True))

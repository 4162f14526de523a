"""`salvar`: a table, with its mark, in any supported format."""

from os import PathLike

from ..errors import error
from ..splitting.result import Sides
from ..table.frames import AnyTable, as_frame
from .formats import FORMATS, extension_of
from .rds import write_rds
from .storage import as_path, write_together


def salvar(tabela: AnyTable | Sides, caminho: str | PathLike[str]) -> None:
    """Write a table in the format that the extension names, with its mark. A failure leaves the old file whole.

    CSV, TSV and xlsx keep the mark in a side file, `<caminho>.origem.json`. An RDS can also hold both sides.
    """
    extension = extension_of(path := as_path(caminho))
    if isinstance(tabela, Sides) and extension == "rds":
        return write_together(write_rds(tabela, path))
    frame = as_frame(tabela, "tabela")
    if not frame.shape[1]:
        raise error("empty_data", "`tabela` não tem colunas, e não há o que salvar. Confira a seleção de colunas.")
    return write_together(FORMATS[extension].write(frame, path, None))

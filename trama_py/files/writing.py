"""`salvar`: a table, with its mark, in any supported format."""

from os import PathLike

from ..errors import error
from ..splitting.result import Sides
from ..table.frames import AnyTable, as_frame
from .formats import WRITERS, extension_of
from .r.rds import write_rds
from .storage import as_path
from .together import write_together


def salvar(tabela: AnyTable | Sides, caminho: str | PathLike[str]) -> None:
    """Write a table in the format that the extension names, with its mark. A failure leaves the old file whole.

    CSV, TSV and xlsx keep the mark in a side file, `<caminho>.origem.json`. An RDS can also hold both sides.
    """
    extension = extension_of(path := as_path(caminho))
    if extension not in WRITERS:
        raise error("bad_file", f"O formato {extension} é só de leitura. Salve em um destes: {', '.join(WRITERS)}.")
    if isinstance(tabela, Sides) and extension == "rds":
        return write_together(write_rds(tabela, path))
    frame = as_frame(tabela, "tabela")
    if not frame.shape[1]:
        raise error("empty_data", "`tabela` não tem colunas, e não há o que salvar. Confira a seleção de colunas.")
    return write_together(WRITERS[extension](frame, path, None))

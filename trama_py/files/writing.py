"""`salvar`: a table, with its mark, in any supported format."""

from os import PathLike

from ..errors import error
from ..language import say
from ..splitting.result import Sides
from ..table.frames import AnyTable, as_frame
from .atomic_write import write_atomically
from .formats import WRITERS, extension_of
from .r.rds import write_rds
from .storage import as_path


def salvar(tabela: AnyTable | Sides, caminho: str | PathLike[str]) -> None:
    """Write a table in the format that the extension names, with its mark. A failure leaves the old file whole.

    CSV, TSV and xlsx keep the mark in a side file, `<caminho>.origem.json`. An RDS can also hold both sides.
    """
    path = as_path(caminho)
    extension = extension_of(path)
    if extension not in WRITERS:
        formats = {"extension": extension, "written": ", ".join(WRITERS)}
        raise error("bad_file", say("O formato {extension} é só de leitura. Salve em um destes: {written}.", **formats))
    if isinstance(tabela, Sides) and extension == "rds":
        return write_atomically(write_rds(tabela, path))
    frame = as_frame(tabela, "tabela")
    if not frame.shape[1]:
        raise error("empty_data", say("`tabela` não tem colunas, e não há o que salvar. Confira a seleção de colunas."))
    return write_atomically(WRITERS[extension](frame, path, None))

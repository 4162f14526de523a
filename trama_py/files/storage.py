"""Paths and bytes on disk, and what to say when they cannot be had."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from ..errors import TramaError, error, shown
from ..language import say, to_say
from .limits import check_size

# Each file's bytes, or what writes them. None stands for a side file that must not be left behind.
Contents = dict[Path, bytes | Callable[[BinaryIO], object] | None]
SIDE_FILE = ".origem.json"

_CAUSES = {
    errno.ENOENT: to_say("O arquivo ou a pasta não existe. Confira o caminho."),
    errno.EACCES: to_say("Falta permissão, ou ele está aberto em outro programa. Feche-o ou use outro caminho."),
    errno.EEXIST: to_say("Já há um arquivo com esse nome. Use outro."),
    errno.EISDIR: to_say("Esse caminho é uma pasta. Informe um arquivo."),
    errno.ENOTDIR: to_say("Parte do caminho não é uma pasta. Confira-o."),
    errno.ENOSPC: to_say("O disco está cheio. Libere espaço ou use outra pasta."),
    errno.EDQUOT: to_say("A cota de disco acabou. Libere espaço ou use outra pasta."),
    errno.EFBIG: to_say("Ele passa do tamanho que o disco aceita. Use outra pasta."),
    errno.ENAMETOOLONG: to_say("O nome é longo demais. Use um mais curto."),
    errno.EINVAL: to_say("O nome tem caracteres que este disco não aceita. Use outro."),
    errno.EROFS: to_say("O disco é somente de leitura. Use outra pasta."),
}
READING = to_say("Não foi possível ler {path!r}.")
WRITING = to_say("Não foi possível gravar {path!r}.")


class StoredFile(NamedTuple):
    """A table's file and its side file, as they stood at one moment."""

    path: Path
    data: Any  # Bytes, or an Arrow buffer for the formats that Arrow reads.
    side: bytes | None = None


def as_path(caminho: object) -> Path:
    if not isinstance(caminho, str | os.PathLike) or "\0" in os.fsdecode(caminho):
        message = say("`caminho` deve ser o caminho de um arquivo, mas veio {value}.", value=shown(caminho))
        raise error("bad_param", message)
    return Path(os.path.expanduser(os.fsdecode(caminho)))  # Path's own refuses a name such as ~$dados.xlsx.


def side_file_of(path: Path) -> Path:
    """Beside the file that a symbolic link leads to, unless there is one only beside the link."""
    beside_link, beside_file = Path(f"{path}{SIDE_FILE}"), Path(f"{os.path.realpath(path)}{SIDE_FILE}")
    if not os.path.islink(path) or (os.path.exists(beside_link) and not os.path.exists(beside_file)):
        return beside_link
    return beside_file


@contextmanager
def explaining(failure: str, path: Path) -> Iterator[None]:
    """`failure` is a sentence from `to_say`, with the placeholder `path`. The system's reason follows it."""
    try:
        yield
    except OSError as cause:
        code = cause.errno or 0
        if code == errno.EACCES and failure == READING and os.path.isdir(path):  # As Windows puts it.
            code = errno.EISDIR
        reason = say(_CAUSES[code]) if code in _CAUSES else f"{cause.strerror or cause}."
        raise error("file_access", f"{say(failure, path=str(path))} {reason}") from cause


@contextmanager
def parsing(failure: str) -> Iterator[None]:
    """Whatever a format's library raises on a file's bytes means that they are not that format."""
    try:
        yield
    except (TramaError, Warning, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as cause:  # A panic in a Rust library is no Exception.
        raise error("bad_file", f"{failure} {say('Confira a extensão ou salve-o de novo.')}") from cause


def read_into_arrow(path: Path) -> pa.Buffer:
    """Arrow's memory fills three times as fast as `bytes`."""
    with explaining(READING, path), path.open("rb") as file:
        data = pa.allocate_buffer(os.fstat(file.fileno()).st_size)
        return data[: file.readinto(memoryview(data))]


def read_bytes(path: Path) -> bytes:
    """Of a file within the limit."""
    with explaining(READING, path), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size, size)
        return file.read()

"""Paths and bytes on disk, and what to say when they cannot be had."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from ..errors import TramaError, error, shown
from .limits import check_size

# Each file's bytes, or what writes them. None stands for a side file that must not be left behind.
Contents = dict[Path, bytes | Callable[[BinaryIO], object] | None]
SIDE_FILE = ".origem.json"

_CAUSES = {
    errno.ENOENT: "o arquivo ou a pasta não existe. Confira o caminho",
    errno.EACCES: "falta permissão, ou ele está aberto em outro programa. Feche-o ou use outro caminho",
    errno.EEXIST: "já há um arquivo com esse nome. Use outro",
    errno.EISDIR: "esse caminho é uma pasta. Informe um arquivo",
    errno.ENOTDIR: "parte do caminho não é uma pasta. Confira-o",
    errno.ENOSPC: "o disco está cheio. Libere espaço ou use outra pasta",
    errno.EDQUOT: "a cota de disco acabou. Libere espaço ou use outra pasta",
    errno.EFBIG: "ele passa do tamanho que o disco aceita. Use outra pasta",
    errno.ENAMETOOLONG: "o nome é longo demais. Use um mais curto",
    errno.EINVAL: "o nome tem caracteres que este disco não aceita. Use outro",
    errno.EROFS: "o disco é somente de leitura. Use outra pasta",
}


def as_path(caminho: object) -> Path:
    if not isinstance(caminho, str | os.PathLike) or "\0" in os.fsdecode(caminho):
        raise error("bad_param", f"`caminho` deve ser o caminho de um arquivo, mas veio {shown(caminho)}.")
    return Path(os.path.expanduser(os.fsdecode(caminho)))  # Path's own refuses a name such as ~$dados.xlsx.


def side_file_of(path: Path) -> Path:
    """Beside the file that a symbolic link leads to, unless there is one only beside the link."""
    own, real = (Path(f"{table}{SIDE_FILE}") for table in (path, os.path.realpath(path)))
    return real if os.path.islink(path) and (os.path.exists(real) or not os.path.exists(own)) else own


@contextmanager
def explaining(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        folder = cause.errno == errno.EACCES and os.path.isdir(path) and verb == "ler"  # As Windows puts it.
        reason = _CAUSES.get(errno.EISDIR if folder else cause.errno or 0, cause.strerror or str(cause))
        raise error("file_access", f"Não foi possível {verb} {str(path)!r}: {reason}.") from cause


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Whatever a format's library raises on a file's bytes means that they are not that format."""
    try:
        yield
    except (TramaError, Warning, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as cause:  # A panic in a Rust library is no Exception.
        message = f"O arquivo está cortado ou corrompido, ou não é {what}. Confira a extensão ou salve-o de novo."
        raise error("bad_file", message) from cause


def read_whole(path: Path) -> pa.Buffer:
    """Into Arrow's memory, which fills three times as fast as `bytes`."""
    with explaining("ler", path), path.open("rb") as file:
        data = pa.allocate_buffer(path.stat().st_size)
        return data[: file.readinto(memoryview(data))]


def read_bytes(path: Path) -> memoryview:
    """Of a file within the limit, and not empty."""
    with explaining("ler", path):
        check_size(size := path.stat().st_size, size)
    if not (data := read_whole(path)):
        raise error("bad_file", "O arquivo está vazio. Salve a tabela de novo.")
    return memoryview(data).cast("B")

"""Bytes on disk: the limits on reading, and writes that happen whole or not at all."""

import bz2
import errno
import gzip
import io
import lzma
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import TramaError, error, shown

MOST_ROWS = 100_000_000
MOST_BYTES = 2 * 10**9
# Repetitive data compresses very well, so a high ratio alone is refused only past this size.
ANY_RATIO_BYTES = 256 * 10**6
MOST_RATIO = 100

Contents = dict[Path, bytes | None]  # What to write. None stands for a side file that must not be left behind.
_OPENERS: dict[bytes, Callable] = {b"\x1f\x8b": gzip.open, b"BZh91AY&SY": bz2.open, b"\xfd7zXZ\0": lzma.open}
_CAUSES = {
    errno.ENOENT: "o arquivo ou a pasta não existe. Confira o caminho",
    errno.EACCES: "falta permissão, ou ele está aberto em outro programa. Feche-o ou use outro caminho",
    errno.EEXIST: "já há um arquivo com esse nome. Use outro",
    errno.EISDIR: "esse caminho é uma pasta. Informe um arquivo",
    errno.ENOTDIR: "parte do caminho não é uma pasta. Confira-o",
    errno.ENOSPC: "o disco está cheio. Libere espaço ou use outra pasta",
    errno.EDQUOT: "a cota de disco acabou. Libere espaço ou use outra pasta",
    errno.EFBIG: "ele passa do tamanho que o disco aceita. Use outra pasta",
    errno.EROFS: "o disco é somente de leitura. Use outra pasta",
}


def as_path(caminho: object) -> Path:
    if not isinstance(caminho, str | os.PathLike):
        raise error("bad_param", f"`caminho` deve ser o caminho de um arquivo, mas veio {shown(caminho)}.")
    return Path(caminho).expanduser()


def side_file_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.origem.json")


@contextmanager
def explaining(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        reason = _CAUSES.get(cause.errno or 0, cause.strerror or str(cause))
        raise error("file_access", f"Não foi possível {verb} {str(path)!r}: {reason}.") from cause


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Whatever a format's library raises on a file's bytes means that they are not that format."""
    try:
        yield
    except (TramaError, Warning, MemoryError):
        raise
    except Exception as cause:
        message = f"O arquivo está cortado ou corrompido, ou não é {what}. Confira a extensão ou salve-o de novo."
        raise error("bad_file", message) from cause


def read_bytes(path: Path) -> bytes:
    with explaining("ler", path):
        check_size(size := path.stat().st_size, size)
        data = path.read_bytes()
    if not data:
        raise error("bad_file", "O arquivo está vazio. Salve a tabela de novo.")
    return data


def expanded(data: bytes) -> bytes:
    """The content of gzip, bzip2 or xz bytes; other bytes as they are."""
    opener = next((opener for magic, opener in _OPENERS.items() if data.startswith(magic)), None)
    if opener is None:
        return data
    with parsing("um arquivo compactado"), opener(io.BytesIO(data)) as file:
        content = file.read(_room(len(data)) + 1)
    check_size(len(content), len(data))
    return content


def inflated(data: bytes) -> bytes:
    content = zlib.decompressobj().decompress(data, _room(len(data)) + 1)
    check_size(len(content), len(data))
    return content


def check_size(content: int, stored: int) -> None:
    if content > _room(stored):
        raise error(
            "too_large",
            f"O conteúdo do arquivo passa do limite: {MOST_BYTES // 10**9} GB ou, se compactado, {MOST_RATIO} vezes o "
            f"seu tamanho a partir de {ANY_RATIO_BYTES // 10**6} MB. Descompacte-o, ou converta-o para Parquet.",
        )


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        message = f"O arquivo tem {rows} linhas, e o limite é {MOST_ROWS}. Divida-o ou tire uma amostra."
        raise error("too_large", message)


def _room(stored: int) -> int:
    return min(MOST_BYTES, max(ANY_RATIO_BYTES, MOST_RATIO * stored))


def write_together(files: Contents) -> None:
    """Write every file (or delete it, for None). If anything fails, all stay as they were."""
    contents = {path.resolve(): content for path, content in files.items() if content is not None or path.exists()}
    token = uuid.uuid4().hex[:8]
    fresh, spare = (
        {path: path.with_name(f".{token}-{n}.{use}") for n, path in enumerate(contents)} for use in ("novo", "antigo")
    )
    reached = []
    try:
        for path, content in contents.items():
            with explaining("gravar", path):
                if path.is_dir():
                    raise IsADirectoryError(errno.EISDIR, "")
                if content is not None:
                    _write(fresh[path], content, like=path)
        for path, content in contents.items():
            with explaining("gravar", path):
                # A lone file is replaced in one step, so it needs no spare.
                if len(contents) > 1:
                    reached.append((path, path.exists()))
                    if path.exists():
                        os.replace(path, spare[path])
                if content is not None:
                    os.replace(fresh[path], path)
    except BaseException:
        for path, existed in reached:
            if spare[path].exists():
                os.replace(spare[path], path)
            elif not existed:
                path.unlink(missing_ok=True)
        raise
    finally:
        for path in filter(os.path.exists, fresh.values()):
            path.unlink()
    for path in spare.values():
        path.unlink(missing_ok=True)


def _write(path: Path, content: bytes, like: Path) -> None:
    with path.open("xb") as file:
        if like.exists():
            shutil.copymode(like, path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())

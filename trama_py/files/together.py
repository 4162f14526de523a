"""Files that are written all or none, whatever stops the run.

New files wait in `.trama_py/<run>/novo`, beside their place, and old ones move to `antigo`. Every old table leaves
before a side file changes, and every side file is in place before a new table comes. So at no moment does a new table
stand beside an old one, or a table beside the wrong mark. A run is unfinished while `novo` holds a file.
"""

import errno
import json
import os
import shutil
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import error
from .storage import SIDE_FILE, Contents, explaining

_WORK, _NEW, _OLD, _PLAN = ".trama_py", "novo", "antigo", "plano.json"
_PATIENCE = 120  # Seconds that Windows waits for another writer.
_SYNC_EVERY = 0.01  # Seconds.

Plan = dict[str, list[int] | None]  # Each file's name, and the size and time by which its new version is known.


def write_together(files: Contents, overwrite: bool = True) -> None:
    """Write every file (or delete it, for None). If anything fails, all stay as they were."""
    name, contents = uuid.uuid4().hex[:8], {}
    for path, content in files.items():
        with explaining("gravar", path):
            contents[Path(os.path.realpath(path))] = content
    runs = {path.parent: path.parent / _WORK / name for path in contents}  # Several only through symbolic links.
    with explaining("gravar", next(iter(files))), _alone_in(contents):
        contents = {path: content for path, content in contents.items() if content is not None or path.exists()}
        for path in contents:
            _check_target(path, overwrite)
        try:
            for folder, run in runs.items():
                _stage(run, {path: content for path, content in contents.items() if path.parent == folder}, contents)
            _swap(contents, runs)
        finally:
            try:
                _settle(runs.values())
            except KeyboardInterrupt:
                _settle(runs.values())
                raise


def recover(paths: Iterable[Path]) -> None:
    """Undo what a killed run did to these files."""
    with _alone_in(Path(os.path.realpath(path)) for path in paths if (path.parent / _WORK).exists()):
        pass


def check_finished(path: Path) -> None:
    """Refuse a table that an unfinished run has moved away or put in, and say where the old one is."""
    path = Path(os.path.realpath(path))
    for run in _runs_in(path.parent):
        plan = _plan_of(run)
        if path.name in plan and _is_unfinished(run) and _stamp(path) in (None, plan[path.name]):
            old = run / _OLD / path.name
            before = f"A versão anterior está inteira em {str(old)!r}." if old.exists() else "Não havia outra antes."
            message = f"A gravação de {str(path)!r} foi interrompida, ou ainda não acabou. {before}"
            raise error("interrupted_write", f"{message} Grave de novo: isso primeiro desfaz a que ficou pela metade.")


def _check_target(path: Path, overwrite: bool) -> None:
    with explaining("gravar", path):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "")
        if path.exists() and not overwrite:
            raise error("file_exists", f"{str(path)!r} já existe. Use outra --saida ou passe --sobrescrever.")
        if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise OSError(None, "ele é somente de leitura. Libere-o ou use outro caminho")


def _stage(run: Path, own: Contents, contents: Contents) -> None:
    run.parent.mkdir(exist_ok=True)
    for folder in (run, run / _NEW, run / _OLD) if len(contents) > 1 else ():
        folder.mkdir()
    for path, content in own.items():
        if content is not None:
            with explaining("gravar", path), _staged(run, path).open("xb") as file:
                # A side file tells of the rows, so it is as private as its table.
                table = path.with_name(path.name.removesuffix(SIDE_FILE))
                if like := next(filter(Path.exists, (table, path)), None):
                    shutil.copymode(like, file.name)
                _stream(content, file) if callable(content) else file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if path.name.endswith(SIDE_FILE) and path.exists() and len(contents) > 1:
            shutil.copy2(path, run / _OLD)  # So that the old table has its mark in either place.
    if len(contents) > 1:  # A lone file is replaced in one step.
        (run / "plano").write_text(json.dumps({path.name: _stamp(run / _NEW / path.name) for path in own}))
        os.replace(run / "plano", run / _PLAN)


def _stream(write: Callable[[BinaryIO], object], file: BinaryIO) -> None:
    """The disk takes the first part of a long file while the rest is being written."""
    written = threading.Event()

    def keep_up() -> None:
        while not written.wait(_SYNC_EVERY):
            os.fsync(file.fileno())

    with ThreadPoolExecutor(1) as pool:
        try:
            syncing = pool.submit(keep_up)
            write(file)
        finally:
            written.set()
    syncing.result()  # The system reports a failed write only once.


def _staged(run: Path, path: Path) -> Path:
    """A lone file waits under the run's own name: removing a folder can take longer than writing a small table."""
    return run / _NEW / path.name if run.is_dir() else run


def _swap(contents: Contents, runs: dict[Path, Path]) -> None:
    tables = [path for path in contents if not path.name.endswith(SIDE_FILE)]
    for path in filter(Path.exists, tables if len(contents) > 1 else ()):
        with explaining("gravar", path):
            os.replace(path, runs[path.parent] / _OLD / path.name)
    for path in sorted(contents, key=tables.__contains__):
        with explaining("gravar", path):
            if contents[path] is None:
                path.unlink(missing_ok=True)
            else:
                os.replace(_staged(runs[path.parent], path), path)


def _settle(runs: Iterable[Path]) -> None:
    """Undo the runs unless all finished, in the order that made them safe, and clear them away."""
    runs = list(runs)
    undone = runs if any(map(_is_unfinished, runs)) else []
    steps = [(run, run.parent.parent / name, stamp) for run in undone for name, stamp in _plan_of(run).items()]
    for _, path, stamp in sorted(steps, key=lambda step: step[1].name.endswith(SIDE_FILE)):
        if stamp and _stamp(path) == stamp:
            path.unlink()
    for run, path, _ in sorted(steps, key=lambda step: not step[1].name.endswith(SIDE_FILE)):
        table = path.with_name(path.name.removesuffix(SIDE_FILE))
        if (old := run / _OLD / path.name).exists() and not table.exists():
            (os.replace if path == table else shutil.copy2)(old, path)
    for run in runs:
        with suppress(OSError):
            (run / _PLAN if run.is_dir() else run).unlink(missing_ok=True)
            shutil.rmtree(run, ignore_errors=True)
            run.parent.rmdir()


def _runs_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list((folder / _WORK).iterdir())
    return []


def _plan_of(run: Path) -> Plan:
    with suppress(OSError, ValueError):
        return {name: stamp for name, stamp in json.loads((run / _PLAN).read_text()).items() if Path(name).name == name}
    return {}


def _is_unfinished(run: Path) -> bool:
    return any((run / _NEW / name).exists() for name in _plan_of(run))


def _stamp(path: Path) -> list[int] | None:
    with suppress(OSError):
        return [(facts := path.stat()).st_size, facts.st_mtime_ns]
    return None


@contextmanager
def _alone_in(paths: Iterable[Path]) -> Iterator[None]:
    """Wait for other writers in these files' folders, then settle what killed ones left of these files."""
    paths = set(paths)
    with ExitStack() as locks:
        for folder in sorted({path.parent for path in paths}):
            alone = _lock(folder, locks)
            for run in _runs_in(folder):
                if paths & {folder / name for name in _plan_of(run)} or (alone and not _is_unfinished(run)):
                    _settle([run])
        yield


def _lock(folder: Path, locks: ExitStack) -> bool:
    """A lock that ends with its process. False where the file system has none."""
    if sys.platform == "win32":
        path, deadline, denied = folder / f"{_WORK}.trava", time.monotonic() + _PATIENCE, 0
        while True:
            try:
                locks.callback(os.close, os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
                return True
            except (FileExistsError, PermissionError) as cause:  # The second also while the file is being deleted.
                denied += isinstance(cause, PermissionError)
                if denied > 20 or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
    else:
        import fcntl

        with suppress(OSError):
            locks.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            return True
        return False

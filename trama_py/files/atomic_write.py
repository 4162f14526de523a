"""Files that are written all or none, whatever stops the run.

New files wait in `.trama_py/<run>/novo`, beside their place, and old ones move to `antigo`. Every old table leaves
before a side file changes, and every side file is in place before a new table comes. So at no moment does a new table
stand beside an old one, or a table beside the wrong mark. A run is unfinished while `novo` holds a file.
"""

import errno
import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from xxhash import xxh3_64

from ..errors import TramaError, error
from ..language import say
from .storage import SIDE_FILE, WRITING, Contents, explaining

_WORK, _NEW, _OLD, _PLAN, _LOCK = ".trama_py", "novo", "antigo", "plano.json", ".trama_py.trava"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1)  # Seconds between tries, while an antivirus or a reader has a file open.

Result = TypeVar("Result")


class _Change(NamedTuple):
    """One file of a run's plan."""

    path: Path
    staged: Path
    old: Path
    new_hash: str | None  # None if the file is to be deleted.

    def is_in_place(self) -> bool:
        """Known by content, since a copy of the folder keeps no file's time."""
        return not self.staged.exists() and self.path.exists() and _hash_of(self.path) == self.new_hash


def write_atomically(files: Contents, overwrite: bool = True) -> None:
    """Write every file (or delete it, for None). If anything fails, all stay as they were."""
    contents, run_name = {}, uuid.uuid4().hex[:8]
    for path, content in files.items():
        with explaining(WRITING, path):
            contents[Path(os.path.realpath(path))] = content
    runs = {path.parent: path.parent / _WORK / run_name for path in contents}  # Several only through symbolic links.
    with explaining(WRITING, next(iter(files))), _alone_with(contents):
        contents = {path: content for path, content in contents.items() if content is not None or os.path.exists(path)}
        for path in contents:
            _check_target(path, overwrite)
        try:
            _put_in_place(contents, runs)
        finally:
            try:
                _settle(runs.values())
            except KeyboardInterrupt:  # A second Ctrl-C must not leave the run half undone.
                _settle(runs.values())
                raise


def recover(paths: Iterable[Path]) -> None:
    """Undo what a killed run did to these files."""
    with _alone_with(Path(os.path.realpath(path)) for path in paths if (path.parent / _WORK).exists()):
        pass


def between_writes(path: Path, load: Callable[[], Result]) -> Result:
    """`load` a table and its side file as one write left them. Only a reader that meets a writer takes the lock."""
    real = Path(os.path.realpath(path))
    before = _version_of(real)
    if before and not any(map(_is_unfinished, _runs_in(real.parent))):
        with suppress(TramaError, OSError):  # Any that lasts is raised below.
            loaded = load()
            if _version_of(real) == before:
                return loaded
    with _locked(real.parent):
        _check_finished(real)
        return load()


def already_exists(path: Path) -> TramaError:
    return error("file_exists", say("{path!r} já existe. Use outra --saida ou passe --sobrescrever.", path=str(path)))


def _version_of(path: Path) -> tuple[int, ...] | None:
    """It changes whenever a writer moves or replaces the file."""
    with suppress(OSError):
        facts = path.stat()
        return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
    return None


def _check_finished(path: Path) -> None:
    """Refuse a table that an unfinished run has moved away or put in, and say where the old one is."""
    changes = (change for run in _runs_in(path.parent) if _is_unfinished(run) for change in _plan_of(run))
    for change in changes:
        if change.path == path and (not path.exists() or change.is_in_place()):
            parts = [say("A gravação de {path!r} foi interrompida, ou ainda não acabou.", path=str(path))]
            if change.old.exists():
                parts.append(say("A versão anterior está inteira em {path!r}.", path=str(change.old)))
            parts.append(say("Grave de novo: isso primeiro desfaz a que ficou pela metade."))
            raise error("interrupted_write", " ".join(parts))


def _check_target(path: Path, overwrite: bool) -> None:
    with explaining(WRITING, path):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "")
        if not path.exists():
            return
        if not overwrite:
            raise already_exists(path)
        if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            message = say("{path!r} é somente de leitura. Libere-o ou use outro caminho.", path=str(path))
            raise error("file_access", message)


def _put_in_place(contents: Contents, runs: dict[Path, Path]) -> None:
    if len(contents) == 1:
        _replace_one(contents, runs)
    else:
        for run in runs.values():
            _stage(run, contents)
        _swap(contents, runs)
    for folder in runs:
        _sync(folder)


def _replace_one(contents: Contents, runs: dict[Path, Path]) -> None:
    """A lone file needs no plan, and waits under the run's own name."""
    (path,) = contents
    run = runs[path.parent]
    run.parent.mkdir(exist_ok=True)
    _write(run, path, contents)
    _patiently(os.replace, run, path)


def _stage(run: Path, contents: Contents) -> None:
    """Write the new files of the run's folder, and then its plan."""
    run.parent.mkdir(exist_ok=True)
    for folder in (run, run / _NEW, run / _OLD):
        folder.mkdir()
    plan: dict[str, str | None] = {}
    for path in (path for path in contents if path.parent == run.parent.parent):
        plan[path.name] = None
        if contents[path] is not None:
            _write(run / _NEW / path.name, path, contents)
            plan[path.name] = _hash_of(run / _NEW / path.name)
        if _is_side_file(path) and path.exists():
            _copy(path, run / _OLD / path.name)  # So that the old table has its mark in either place.
    (run / "plano").write_text(json.dumps(plan))
    _patiently(os.replace, run / "plano", run / _PLAN)


def _write(staged: Path, path: Path, contents: Contents) -> None:
    content = contents[path]
    with explaining(WRITING, path), staged.open("xb") as file:
        # A side file tells of the rows, so it is as private as its table.
        _copy_mode(_table_of(path) if _table_of(path).exists() else path, staged)
        if callable(content):
            content(file)
        else:
            file.write(content or b"")
        file.flush()
        os.fsync(file.fileno())


def _swap(contents: Contents, runs: dict[Path, Path]) -> None:
    side_files = [path for path in contents if _is_side_file(path)]
    tables = [path for path in contents if not _is_side_file(path)]
    for path in filter(Path.exists, tables):
        with explaining(WRITING, path):
            _patiently(os.replace, path, runs[path.parent] / _OLD / path.name)
    for path in side_files + tables:
        with explaining(WRITING, path):
            if contents[path] is not None:
                _patiently(os.replace, runs[path.parent] / _NEW / path.name, path)
            elif path.exists():
                _patiently(os.unlink, path)


def _settle(runs: Iterable[Path]) -> None:
    """Undo the runs unless all finished, and only then clear them away."""
    runs = list(runs)
    if any(map(_is_unfinished, runs)):
        _undo([change for run in runs for change in _plan_of(run)])
    for run in runs:
        with suppress(OSError):
            (run / _PLAN if run.is_dir() else run).unlink(missing_ok=True)
            shutil.rmtree(run, ignore_errors=True)
            run.parent.rmdir()


def _undo(changes: list[_Change]) -> None:
    """The steps of `_swap` backwards. A kill at any of them leaves a run that can be undone again."""
    side_files = [change for change in changes if _is_side_file(change.path)]
    tables = [change for change in changes if not _is_side_file(change.path)]
    in_place = [change for change in tables + side_files if change.is_in_place()]
    moved_away = [change for change in tables if change.old.exists()]
    for change in moved_away:
        if change.path.exists() and change not in in_place:
            raise _place_is_taken(change)
    for change in in_place:
        _patiently(os.replace, change.path, change.staged)
    for change in side_files:
        if change.old.exists() and not _table_of(change.path).exists():
            _copy(change.old, change.path)
    for change in moved_away:
        _patiently(os.replace, change.old, change.path)
    for folder in {change.path.parent for change in changes}:
        _sync(folder)


def _place_is_taken(change: _Change) -> TramaError:
    message = say(
        "Uma gravação interrompida deixou a versão anterior de {path!r} em {old!r}, e agora há outro arquivo no "
        "lugar dela. Tire-o de lá, e grave de novo.",
        path=str(change.path),
        old=str(change.old),
    )
    return error("interrupted_write", message)


def _runs_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list((folder / _WORK).iterdir())
    return []


def _plan_of(run: Path) -> list[_Change]:
    try:
        plan = json.loads((run / _PLAN).read_text())
    except (OSError, ValueError):
        return []
    names = [name for name in plan if Path(name).name == name]
    return [_Change(run.parent.parent / name, run / _NEW / name, run / _OLD / name, plan[name]) for name in names]


def _is_unfinished(run: Path) -> bool:
    return any(change.staged.exists() for change in _plan_of(run))


def _is_side_file(path: Path) -> bool:
    return path.name.endswith(SIDE_FILE)


def _table_of(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(SIDE_FILE))


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_64).hexdigest()


def _copy(source: Path, target: Path) -> None:
    target.write_bytes(b"")
    _copy_mode(source, target)
    target.write_bytes(source.read_bytes())


def _copy_mode(source: Path, target: Path) -> None:
    with suppress(OSError):  # The source may not exist, and some shared drives allow no chmod.
        shutil.copymode(source, target)


def _patiently(step: Callable[..., None], *paths: Path) -> None:
    for pause in _PAUSES:
        try:
            return step(*paths)
        except PermissionError:
            time.sleep(pause)
    return step(*paths)


def _sync(folder: Path) -> None:
    """So that a power cut does not undo the renames. Windows, and some file systems, cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _alone_with(paths: Iterable[Path]) -> Iterator[None]:
    """Wait for other writers in these files' folders, then settle what killed ones left of these files."""
    paths = set(paths)
    with ExitStack() as locks:
        for folder in sorted({path.parent for path in paths}):
            has_lock = locks.enter_context(_locked(folder))
            for run in _runs_in(folder):
                touches_these = any(change.path in paths for change in _plan_of(run))
                is_litter = has_lock and not _is_unfinished(run)
                if touches_these or is_litter:
                    _settle([run])
        yield


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """A lock that ends with its process. False where none can be had, as in a folder that is only read."""
    from filelock import FileLock

    lock = FileLock(folder / _LOCK, mode=0o666, poll_interval=0.005)
    try:
        with suppress(OSError, NotImplementedError):
            if folder.is_dir():  # filelock would make it.
                lock.acquire()
        yield lock.is_locked
    finally:
        if lock.is_locked:
            try:
                with suppress(OSError):  # Windows refuses, and filelock then removes it.
                    os.remove(folder / _LOCK)
            finally:
                lock.release()

"""The folder that receives the sides of a split: all appear, or none does."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import TramaError, error
from ..language import say, to_say
from ..mark.carrier import origem
from ..mark.mark import ROLES
from ..splitting.result import SplitResult
from .atomic_write import already_exists, recover, write_atomically
from .formats import FORMATS, WRITERS, extension_of
from .reading import ler
from .sheets import Source
from .storage import Contents, explaining, side_file_of
from .text import xlsx


def side_paths(folder: Path, roles: Iterable[str], extension: str, origin: Path | None, force: bool) -> dict[str, Path]:
    """Where each role's side will go. Checked before the work, so that a refusal comes at once."""
    paths = {role: folder / f"{role}.{extension}" for role in roles}
    with explaining(to_say("Não foi possível gravar em {path!r}."), folder):
        recover(paths.values())
        side_files = map(side_file_of, paths.values()) if FORMATS[extension].holds_cells else ()
        for path in filter(Path.exists, (*paths.values(), *side_files, *_left_over(paths))):
            if origin and origin.exists() and path.samefile(origin):
                message = say(
                    "{path!r} é o arquivo de entrada, que nunca é substituído. Use outra --saida.", path=str(path)
                )
                raise error("file_exists", message)
            if not force:
                raise already_exists(path)
    return paths


def _left_over(paths: dict[str, Path]) -> list[Path]:
    """An earlier split's side, and its side file, in a role that this one lacks. Its rows are in the new sides."""
    some, found = next(iter(paths.values())), []
    for role in set(ROLES) - paths.keys():
        path = some.with_name(f"{role}.{extension_of(some)}")
        with suppress(TramaError):
            if path.exists() and (mark := origem(ler(path))) and mark.papel == role:
                found += [path, side_file_of(path)]
    return found


def write_sides(split: SplitResult, paths: dict[str, Path], source: Source | None, force: bool) -> None:
    """With the `source` that was split, each side keeps its cells as they were."""
    files: Contents = dict.fromkeys(_left_over(paths))
    for role, path in paths.items():
        if path.suffix == ".xlsx":
            xlsx.check_fits(max(map(len, split)), split.treino.shape[1])
        rows = getattr(split, f"linhas_{role}")
        cells = replace(source, grid=source.grid.take(rows)) if source else None
        files |= WRITERS[extension_of(path)](split[role], path, cells)
    new_folders = [folder for folder in path.parents if not folder.exists()]
    try:
        with explaining(to_say("Não foi possível criar a pasta {path!r}."), path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(files, force)
    except BaseException:
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()
        raise

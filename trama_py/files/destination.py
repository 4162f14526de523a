"""The folder that receives both sides of a split: both appear, or neither does."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import error
from ..mark.mark import TEST, TRAIN
from ..splitting.result import SplitResult
from . import excel
from .sheets import Source
from .storage import FORMATS, explaining, side_file_of, write_together
from .writing import contents


def side_paths(folder: Path, extension: str, origin: Path | None, overwrite: bool) -> tuple[Path, Path]:
    """Where the sides will go. Checked before the work, so that a refusal comes at once."""
    paths = folder / f"{TRAIN}.{extension}", folder / f"{TEST}.{extension}"
    with explaining("gravar em", folder):
        side_files = map(side_file_of, paths) if FORMATS[extension] in ("text", "excel") else ()
        for path in filter(Path.exists, (*paths, *side_files)):
            if origin and origin.exists() and path.samefile(origin):
                raise error(
                    "file_exists",
                    f"{str(path)!r} é o arquivo de entrada, que nunca é substituído. Use outra --saida.",
                )
            if not overwrite:
                raise error("file_exists", f"{str(path)!r} já existe. Use outra --saida ou passe --sobrescrever.")
    return paths


def write_sides(split: SplitResult, paths: tuple[Path, Path], source: Source | None) -> None:
    """With the `source` that was split, each side keeps its cells as they were."""
    if paths[0].suffix == ".xlsx":
        excel.check_fits(max(map(len, split)), split.treino.shape[1])
    files: dict[Path, bytes | None] = {}
    for side, rows, path in zip(split, (split.linhas_treino, split.linhas_teste), paths, strict=True):
        files |= contents(side, path, source and replace(source, grid=source.grid.take(rows)))
    new_folders = [folder for folder in paths[0].parents if not folder.exists()]
    try:
        with explaining("criar a pasta", paths[0].parent):
            paths[0].parent.mkdir(parents=True, exist_ok=True)
        write_together(files)
    except BaseException:
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()
        raise

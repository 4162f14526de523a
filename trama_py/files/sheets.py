"""Tables in text files and spreadsheets, which hold no mark and few types, and the side file that makes up for it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TramaError, error, warn
from ..mark.carrier import TITLE
from .limits import expanded, gzipped
from .manifest import (
    Manifest,
    flattened,
    from_json,
    is_as_saved,
    mark_in,
    resembles,
    restored,
    retyped,
    sample_of,
    to_json,
)
from .options import Options
from .storage import Contents, explaining, parsing, read_bytes, side_file_of
from .text import tables, workbook, xlsx
from .text.cells import Reading, as_cells, cleaned, each_column, parse_as, without
from .text.grid import Grid, write_grid
from .text.header import column_names

# What a file alone can give back. Any other dtype needs a side file.
_GUESSED = {"float64", "int64", "Int64", "bool", "boolean", "object", "str", "string[pyarrow]"}
_GUESSED |= {"datetime64[us]", "datetime64[us, UTC]", "datetime64[ns, UTC]"}


@dataclass(frozen=True)
class Source:
    """A text file's own cells, and how each column was read from them."""

    grid: Grid
    readings: dict[str, Reading]
    options: Options = field(default_factory=Options)
    literal: bool = False  # If so, a cell's spaces count, and a reading says which text means missing.


@dataclass
class _Attempt:
    frame: pd.DataFrame
    source: Source | None
    notices: list[str] = field(default_factory=list)
    same: bool = False  # As was saved.


def read_sheet(path: Path, options: Options) -> tuple[pd.DataFrame, Source | None]:
    data, side, in_book = read_bytes(path), side_file_of(path), path.suffix.lower() in (".xlsx", ".xls", ".ods")
    with parsing("um arquivo compactado"):
        data = data if in_book else expanded(data)
    manifest = _manifest_in(side)
    if manifest and (manifest["marca"] or manifest["notas"] or not (options.missing or options.zeros)):
        found = _with_manifest(data, in_book, options, manifest, side.name)
    else:
        found = _guessed(data, in_book, options)
    for notice in found.notices:
        warn(notice)
    return found.frame, found.source


def _manifest_in(side: Path) -> Manifest | None:
    try:
        return from_json(bytes(read_bytes(side))) if side.exists() else None
    except TramaError as cause:
        message = f"O arquivo {side.name!r}, ao lado, não pôde ser usado; apague-o para ler a tabela sem marca."
        raise error("bad_side_file", f"{message} {cause.args[0]}") from cause


def _with_manifest(data: memoryview, in_book: bool, options: Options, manifest: Manifest, name: str) -> _Attempt:
    """Read the file as it was written. If it was edited since, guessing may come closer."""
    attempts = []
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        attempts.append(_retyped(_as_written(data, in_book, options, manifest), manifest))
        # A sheet does not store its blank last rows.
        if in_book and 0 < (lacking := manifest["linhas"] - len(attempts[0].frame)) <= xlsx.MOST_ROWS:
            attempts.append(_retyped(_as_written(data, in_book, options, manifest, lacking), manifest))
    if not any(attempt.same for attempt in attempts):
        with suppress(*[TramaError] * len(attempts)):
            attempts.append(_retyped(_guessed(data, in_book, options, manifest), manifest))
    found = next((attempt for attempt in attempts if attempt.same), None)
    found = found or next((attempt for attempt in attempts if resembles(attempt.frame, manifest)), None)
    mark = mark_in(manifest)
    if found is None and mark:
        raise error(
            "bad_side_file",
            f"O arquivo {name!r}, ao lado, guarda a marca de outros dados: as linhas ou as colunas não são as "
            "que foram salvas. Ponha de volta o par certo ou, para ler a tabela sem marca, apague-o.",
        )
    if found is None:  # Other data, whose types are their own.
        found = _guessed(data, in_book, options)
        found.frame.attrs.update(manifest["notas"])
        return found
    if mark and not found.same:
        found.notices.append(
            f"A tabela mudou depois de salva, e já não é a que {name!r} descreve. Ela continua marcada como "
            f"{mark.papel}. Salve-a de novo com salvar() ou, para tirar a marca, apague esse arquivo."
        )
    return replace(found, frame=restored(found.frame, mark, found.same, manifest))


def _retyped(attempt: _Attempt, manifest: Manifest) -> _Attempt:
    attempt.frame = retyped(attempt.frame, manifest)
    attempt.same = is_as_saved(attempt.frame, manifest)
    return attempt


def _guessed(data: memoryview, in_book: bool, options: Options, manifest: Manifest | None = None) -> _Attempt:
    described = manifest["colunas"] if manifest else {}
    texts = {name for name, column in described.items() if column.get("de", column)["tipo"] in ("text", "other")}
    options = _as_before(options, manifest) if manifest else options
    found = tables.in_sheet(data, options) if in_book else tables.in_text(data, options)
    frame, readings = tables.typed(found, options, texts)
    if found.titles:
        frame.attrs[TITLE] = found.titles
    return _Attempt(frame, None if in_book else Source(found.grid, readings, options), found.notices)


def _as_before(options: Options, manifest: Manifest) -> Options:
    written = manifest.get("arquivo", {})
    missing, zeros = (tuple(written.get(name, ())) for name in ("ausentes", "zeros"))
    return replace(options, missing=missing, zeros=zeros, trim=written.get("aparar", True))


def _as_written(data: memoryview, in_book: bool, options: Options, manifest: Manifest, blank_rows: int = 0) -> _Attempt:
    written, options = manifest["arquivo"], _as_before(options, manifest)
    readings, literal = written["leitura"], written["literal"]
    if in_book:
        values = workbook.read_values(data, options)
        rows = np.pad(values[1:], [(0, blank_rows), (0, 0)], constant_values="")
        grid = Grid(list(map(str, values[0])), list(map(workbook.texts, rows.T)))
    else:
        grid = tables.as_written(data, Options.checked(written["separador"], None, written["codificacao"]))
    cells = dict(zip(grid.header if literal else column_names(grid.header, options.trim)[0], grid.cells, strict=True))

    def parsed(name: str) -> object:
        how = readings[name]
        filled = without(cells[name], [how.get("ausente", "")]) if literal else cleaned(cells[name], options)
        return parse_as(filled, how, options)

    frame = pd.DataFrame(each_column(parsed, cells), copy=False)
    return _Attempt(frame, None if in_book else Source(grid, readings, options, literal))


def write_sheet(frame: pd.DataFrame, path: Path, source: Source | None) -> Contents:
    """The file and its side file, if it needs one. With a `source` for these rows, its cells are kept as they were."""
    if in_book := path.suffix.lower() == ".xlsx":
        xlsx.check_fits(*frame.shape)
    columns, manifest = flattened(frame)
    if source is None:
        filled = each_column(lambda name: _filled(*as_cells(columns[name])), columns)
        cells, readings = ({name: parts[n] for name, parts in filled.items()} for n in range(2))
        separator = "\t" if path.name.lower().endswith((".tsv", ".tsv.gz")) else ","
        source = Source(Grid(list(cells), list(cells.values()), separator), readings, literal=True)
    with explaining("gravar", path):  # openpyxl works in a temporary file.
        data, side = xlsx.write_xlsx(columns, cells) if in_book else write_grid(source.grid), None
    if manifest["marca"] or manifest["notas"] or not _reads_back(memoryview(data), in_book, manifest):
        dialect = {"separador": source.grid.separator, "codificacao": source.grid.encoding}
        cleaning = {"ausentes": source.options.missing, "zeros": source.options.zeros, "aparar": source.options.trim}
        manifest["arquivo"] = {**dialect, **cleaning, "literal": source.literal, "leitura": source.readings}
        manifest["amostra"] = " ".join(map(str, sample_of(columns, len(frame))))
        side = to_json(manifest).encode()
    return {path: gzipped(data, 3) if path.suffix.lower() == ".gz" else data, side_file_of(path): side}


def _filled(cells: pa.Array, reading: Reading) -> tuple[pa.Array, Reading]:
    """A missing value is an empty cell, unless the column holds an empty text."""
    missing = ""
    while reading["como"] == "texto" and pc.equal(cells, missing).true_count:
        missing = f"<{missing}>" if missing else "NA"
    cells = cells.fill_null(missing) if cells.null_count else cells
    return cells, {**reading, "ausente": missing} if missing else reading


def _reads_back(data: memoryview, in_book: bool, manifest: Manifest) -> bool:
    """Whether the file alone gives the same values and dtypes."""
    if manifest["indice"] or not _GUESSED.issuperset(column["dtype"] for column in manifest["colunas"].values()):
        return False
    with suppress(TramaError):
        return flattened(_guessed(data, in_book, Options()).frame)[1] == manifest
    return False

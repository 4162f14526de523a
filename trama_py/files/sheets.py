"""Tables in text files and spreadsheets, which hold no mark and few types, and the side file that makes up for it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TramaError, error, shown, warn
from ..language import say
from ..mark.carrier import TITLE
from ..table.column import Column
from ..table.frames import Columns
from ..table.kinds import TIMES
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
from .storage import WRITING, Contents, StoredFile, explaining, parsing, side_file_of
from .text import tables, workbook, xlsx
from .text.cells import Reading, as_cells, cleaned, each_column, parse_as, without
from .text.grid import Grid, write_grid
from .text.header import column_names
from .text.typed import typed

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


def read_sheet(file: StoredFile, options: Options) -> tuple[pd.DataFrame, Source | None]:
    if not _is_workbook(file.path):
        with parsing(say("O arquivo compactado está cortado ou corrompido.")):
            file = file._replace(data=expanded(file.data))
    manifest = _manifest_of(file)
    # Types that were saved give way to the options, unless the table is marked.
    retypes = options.missing or options.zeros or options.text or options.moves_the_edges
    if manifest and (manifest["marca"] or manifest["notas"] or not retypes):
        found = _with_manifest(file, options, manifest)
    else:
        found = _guessed(file, options)
    for notice in found.notices:
        warn(notice)
    return found.frame, found.source


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xls", ".ods")


def _manifest_of(file: StoredFile) -> Manifest | None:
    try:
        return None if file.side is None else from_json(file.side)
    except TramaError as cause:
        message = say(
            "O arquivo {name!r}, ao lado, não pôde ser usado; apague-o para ler a tabela sem marca.",
            name=side_file_of(file.path).name,
        )
        raise error("bad_side_file", f"{message} {cause.args[0]}") from cause


def _with_manifest(file: StoredFile, options: Options, manifest: Manifest) -> _Attempt:
    found, mark = _closest_to_saved(file, options, manifest), mark_in(manifest)
    side_name = side_file_of(file.path).name
    if found is None and mark:
        message = say(
            "O arquivo {name!r}, ao lado, guarda a marca de outros dados: as linhas ou as colunas não são as que foram "
            "salvas. Ponha de volta o par certo ou, para ler a tabela sem marca, apague-o.",
            name=side_name,
        )
        raise error("bad_side_file", message)
    if found is None:  # Other data, whose types are their own.
        found = _guessed(file, options)
        found.frame.attrs.update(manifest["notas"])
        return found
    if mark and not found.same:
        message = say(
            "A tabela mudou depois de salva, e já não é a que {name!r} descreve. Ela continua marcada como {role}. "
            "Salve-a de novo com salvar() ou, para tirar a marca, apague esse arquivo.",
            name=side_name,
            role=mark.papel,
        )
        found.notices.append(message)
    return replace(found, frame=restored(found.frame, mark, found.same, manifest))


def _closest_to_saved(file: StoredFile, options: Options, manifest: Manifest) -> _Attempt | None:
    """The file read as it was written, or by guessing if that comes closer. None if it holds other data."""
    attempts = [] if options.moves_the_edges else _attempts_as_written(file, options, manifest)
    if not any(attempt.same for attempt in attempts):
        try:
            attempts.append(_retyped(_guessed(file, _as_before(options, manifest)), manifest))
        except TramaError:
            if not attempts:
                raise
    for attempt in attempts:
        if attempt.same:
            return replace(attempt, notices=[])  # The manifest has settled every doubt.
    return next((attempt for attempt in attempts if resembles(attempt.frame, manifest)), None)


def _attempts_as_written(file: StoredFile, options: Options, manifest: Manifest) -> list[_Attempt]:
    """Empty, if the file no longer fits what its manifest says."""
    attempts = []
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        attempts.append(_retyped(_as_written(file, options, manifest), manifest))
        lacking = manifest["linhas"] - len(attempts[0].frame)
        if _is_workbook(file.path) and 0 < lacking <= xlsx.MOST_ROWS:  # A sheet does not store its blank last rows.
            attempts.append(_retyped(_as_written(file, options, manifest, lacking), manifest))
    return attempts


def _retyped(attempt: _Attempt, manifest: Manifest) -> _Attempt:
    attempt.frame = retyped(attempt.frame, manifest)
    attempt.same = is_as_saved(attempt.frame, manifest)
    return attempt


def _guessed(file: StoredFile, options: Options) -> _Attempt:
    in_book = _is_workbook(file.path)
    found = tables.in_sheet(file.data, options) if in_book else tables.in_text(file.data, options)
    frame, readings = typed(found, options)
    if found.titles:
        frame.attrs[TITLE] = found.titles
    return _Attempt(frame, None if in_book else Source(found.grid, readings, options), found.notices)


def _as_before(options: Options, manifest: Manifest) -> Options:
    """With the cleaning that the cells had when they were saved, and the columns that were text."""
    written = manifest.get("arquivo", {})
    kinds = {name: column.get("de", column)["tipo"] for name, column in manifest["colunas"].items()}
    return replace(
        options,
        text=(*options.text, *(name for name, kind in kinds.items() if kind in ("text", "other"))),
        missing=tuple(written.get("ausentes", ())),
        zeros=tuple(written.get("zeros", ())),
        trim=written.get("aparar", True),
    )


def _as_written(file: StoredFile, options: Options, manifest: Manifest, blank_rows: int = 0) -> _Attempt:
    written, options = manifest["arquivo"], _as_before(options, manifest)
    readings, literal, in_book = written["leitura"], written["literal"], _is_workbook(file.path)
    if in_book:
        values, _ = workbook.read_values(file.data, options)
        rows = np.pad(values[1:], [(0, blank_rows), (0, 0)], constant_values="")
        grid = Grid(list(map(str, values[0])), list(map(workbook.texts, rows.T)))
    else:
        grid = tables.as_written(file.data, Options.checked(written["separador"], None, written["codificacao"]))
    cells = dict(zip(grid.header if literal else column_names(grid.header, options.trim), grid.cells, strict=True))

    def parsed(name: str) -> object:
        how = readings[name]
        filled = without(cells[name], [how.get("ausente", "")]) if literal else cleaned(cells[name], options)
        return parse_as(filled, how, options)

    frame = pd.DataFrame(each_column(parsed, cells), copy=False)
    return _Attempt(frame, None if in_book else Source(grid, readings, options, literal))


def write_sheet(frame: pd.DataFrame, path: Path, source: Source | None) -> Contents:
    """The file and its side file, if it needs one. With a `source` for these rows, its cells are kept as they were."""
    if in_book := _is_workbook(path):
        xlsx.check_fits(*frame.shape)
    columns, manifest = flattened(frame)
    if source is None:
        source = _source_of(columns, "\t" if path.name.lower().endswith((".tsv", ".tsv.gz")) else ",")
    with explaining(WRITING, path):  # openpyxl works in a temporary file.
        data = xlsx.write_xlsx(columns, source.grid) if in_book else write_grid(source.grid)
    side = None
    if manifest["marca"] or manifest["notas"] or not _reads_back(StoredFile(path, data), manifest):
        dialect = {"separador": source.grid.separator, "codificacao": source.grid.encoding}
        cleaning = {"ausentes": source.options.missing, "zeros": source.options.zeros, "aparar": source.options.trim}
        manifest["arquivo"] = {**dialect, **cleaning, "literal": source.literal, "leitura": source.readings}
        manifest["amostra"] = " ".join(map(str, sample_of(columns, len(frame))))
        side = to_json(manifest).encode()
    return {path: gzipped(data, 3) if path.suffix.lower() == ".gz" else data, side_file_of(path): side}


def _source_of(columns: Columns, separator: str) -> Source:
    for name, column in columns.items():
        _check_years(name, column)
    filled = each_column(lambda name: _filled(*as_cells(columns[name])), columns)
    grid = Grid(list(filled), [cells for cells, _ in filled.values()], separator)
    return Source(grid, {name: reading for name, (_, reading) in filled.items()}, literal=True)


def _check_years(name: str, column: Column) -> None:
    if column.kind == "factor":
        column = Column(column.values.categories.array)
    if column.kind not in TIMES:
        return
    years = np.asarray(column.values, f"M8[{column.values.unit}]").astype("M8[Y]")
    if ((years < np.datetime64("0001")) | (years > np.datetime64("9999"))).any():
        message = say("A coluna {name} tem datas fora dos anos 1 a 9999. Use parquet.", name=shown(name))
        raise error("bad_columns", message)


def _filled(cells: pa.Array, reading: Reading) -> tuple[pa.Array, Reading]:
    """A missing value is an empty cell, unless the column holds an empty text."""
    missing = ""
    while reading["como"] == "texto" and pc.equal(cells, missing).true_count:
        missing = f"<{missing}>" if missing else "NA"
    cells = cells.fill_null(missing) if cells.null_count else cells
    return cells, {**reading, "ausente": missing} if missing else reading


def _reads_back(file: StoredFile, manifest: Manifest) -> bool:
    """Whether the file alone gives the same values and dtypes, and no warning."""
    if manifest["indice"] or not _GUESSED.issuperset(column["dtype"] for column in manifest["colunas"].values()):
        return False
    with suppress(TramaError):
        found = _guessed(file, Options())
        return not found.notices and flattened(found.frame)[1] == manifest
    return False

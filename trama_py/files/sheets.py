"""Tables in CSV, TSV and xlsx, which hold no mark and few types, and the side file that makes up for it."""

import gzip
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TramaError, TramaWarning, error, warn
from ..mark.carrier import TITLE
from ..mark.stored import decode
from ..rows.hashes import row_hashes
from ..table.frames import Columns
from . import excel
from .cells import as_cells, cleaned, guess_columns, parse_as, without
from .delimited import Grid, read_grid, write_grid
from .layout import column_names, find_header
from .manifest import Manifest, flattened, from_json, resembles, restored, retyped, sample_of, to_json
from .options import Options
from .storage import Contents, expanded, read_bytes, side_file_of


@dataclass(frozen=True)
class Source:
    """A text file's own cells, and how each column was read from them."""

    grid: Grid
    readings: dict[str, dict[str, str]]
    literal: bool = False  # If so, a cell's spaces count, and a reading says which text means missing.


def read_sheet(path: Path, options: Options) -> tuple[pd.DataFrame, Source | None]:
    xlsx, side = path.suffix.lower() == ".xlsx", side_file_of(path)
    data = read_bytes(path) if xlsx else expanded(read_bytes(path))
    if not side.exists():
        return _guessed(data, xlsx, options)
    try:
        manifest = from_json(read_bytes(side))
    except TramaError as cause:
        message = f"O arquivo {side.name!r}, ao lado, não pôde ser usado; apague-o para ler a tabela sem marca."
        raise error("bad_side_file", f"{message} {cause.args[0]}") from cause
    same, mark = False, decode(manifest["marca"]) if manifest["marca"] else None
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # An edited file: it is judged below.
        frame, source = _as_written(data, xlsx, options, manifest)
        frame, same = retyped(frame, manifest)
    if not same:
        frame, source = _guessed(data, xlsx, options, manifest)
        frame, same = retyped(frame, manifest)
    if mark and not same:
        if not resembles(frame, manifest):
            raise error(
                "bad_side_file",
                f"O arquivo {side.name!r}, ao lado, guarda a marca de outros dados: as linhas ou as colunas não são as "
                "que foram salvas. Ponha de volta o par certo ou, para ler a tabela sem marca, apague-o.",
            )
        warn(
            f"A tabela mudou depois de salva, e já não é a que {side.name!r} descreve. Ela continua marcada como "
            f"{mark.papel}. Salve-a de novo com salvar() ou, para tirar a marca, apague esse arquivo."
        )
    return restored(frame, mark, same, manifest), source


def _guessed(
    data: bytes, xlsx: bool, options: Options, manifest: Manifest | None = None
) -> tuple[pd.DataFrame, Source | None]:
    grid, native = None, {}
    if xlsx:
        rows = [row for row in excel.read_rows(data, options) if any(str(value).strip() for value in row)]
        position, titles = find_header([excel.cell_text(value) for value in row] for row in rows)
        filled = [column for column in zip(*rows[position:], strict=True) if any(str(v).strip() for v in column)]
        columns = dict(zip(column_names([excel.cell_text(column[0]) for column in filled]), filled, strict=True))
        native = {name: excel.native_column(list(column[1:])) for name, column in columns.items()}
        cells = {name: _texts(columns[name][1:], options.decimal) for name, values in native.items() if values is None}
    else:
        grid = read_grid(data, options)
        options, titles = replace(options, separator=grid.separator), grid.titles
        cells = dict(zip(column_names(grid.header), grid.cells, strict=True))
    described = manifest["colunas"] if manifest else {}
    texts = {name for name, column in described.items() if column.get("de", column)["tipo"] in ("text", "other")}
    guessed, readings = guess_columns(cells, options, texts)
    frame = pd.DataFrame(native | guessed, copy=False)
    if titles:
        frame.attrs[TITLE] = titles
    return frame, Source(grid, readings) if grid else None


def _as_written(data: bytes, xlsx: bool, options: Options, manifest: Manifest) -> tuple[pd.DataFrame, Source | None]:
    """Read with no guessing, as the manifest says that the file was written."""
    written = manifest["arquivo"]
    readings, literal = written["leitura"], written["literal"]
    source = None
    if xlsx:
        header, *rows = excel.read_rows(data, options)
        # Blank last rows are not stored.
        rows += [[""] * len(header)] * min(manifest["linhas"] - len(rows), excel.MOST_ROWS)
        names, cells = list(map(str, header)), [_texts([row[n] for row in rows]) for n in range(len(header))]
    else:
        grid = read_grid(data, Options.checked(written["separador"], None, written["codificacao"], None, None), literal)
        names, cells = grid.header if literal else column_names(grid.header), grid.cells
        source = Source(grid, readings, literal)
    columns = {
        name: parse_as(without(text, [readings[name].get("ausente", "")]) if literal else cleaned(text), readings[name])
        for name, text in zip(names, cells, strict=True)
    }
    return pd.DataFrame(columns, copy=False), source


def _texts(values: Iterable[object], decimal: str = ".") -> pa.Array:
    return pa.array([excel.cell_text(value, decimal) for value in values], pa.large_string())


def write_sheet(frame: pd.DataFrame, path: Path, source: Source | None) -> Contents:
    """The file and its side file, if it needs one. With a `source` for these rows, its cells are kept as they were."""
    if xlsx := path.suffix.lower() == ".xlsx":
        excel.check_fits(*frame.shape)
    columns, manifest = flattened(frame)
    if source is None:
        cells, readings = {}, {}
        for name, column in columns.items():
            cells[name], readings[name] = _filled(*as_cells(column))
        separator = "\t" if path.name.lower().endswith((".tsv", ".tsv.gz")) else ","
        source = Source(Grid(list(cells), list(cells.values()), separator), readings, literal=True)
    data, side = excel.write_sheet(columns, cells) if xlsx else write_grid(source.grid), None
    if manifest["marca"] or manifest["notas"] or not _reads_back(data, xlsx, columns, manifest):
        dialect = {"separador": source.grid.separator, "codificacao": source.grid.encoding}
        manifest["arquivo"] = {**dialect, "literal": source.literal, "leitura": source.readings}
        manifest["amostra"] = " ".join(map(str, sample_of(columns, len(frame))))
        side = to_json(manifest).encode()
    return {path: gzip.compress(data, 3, mtime=0) if path.suffix.lower() == ".gz" else data, side_file_of(path): side}


def _filled(cells: pa.Array, reading: dict[str, str]) -> tuple[pa.Array, dict[str, str]]:
    """A missing value is an empty cell, unless the column holds an empty text."""
    missing = ""
    while pc.equal(cells, missing).true_count:
        missing = f"<{missing}>" if missing else "NA"
    return cells.fill_null(missing), {**reading, "ausente": missing} if missing else reading


def _reads_back(data: bytes, xlsx: bool, columns: Columns, manifest: Manifest) -> bool:
    """Whether the file alone gives the same values and kinds. A factor with sorted levels is as good as text."""

    def essence(columns: Columns, of: Manifest) -> object:
        kinds = {name: column.kind for name, column in columns.items()}
        for name, column in of["colunas"].items():
            if "niveis" in column and not column["ordenado"] and column["niveis"] == sorted(column["niveis"]):
                kinds[name] = "text"
        return kinds, row_hashes(columns.values(), of["linhas"]).tobytes(), of["indice"]

    try:
        with warnings.catch_warnings(action="ignore", category=TramaWarning):
            return essence(*flattened(_guessed(data, xlsx, Options())[0])) == essence(columns, manifest)
    except TramaError:
        return False

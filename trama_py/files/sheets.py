"""Tables in CSV, TSV and xlsx, which hold no mark and few types, and the side file that makes up for it."""

import gzip
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import TramaError, TramaWarning, error, warn
from ..mark.carrier import TITLE, marked, typed_columns
from ..mark.mark import decode
from ..mark.stacks import by_counts
from . import excel
from .cells import as_cells, cleaned, guess_columns, parse_as, without
from .delimited import Grid, read_grid, write_grid
from .layout import column_names, find_header
from .manifest import Record, flattened, resembles, restored, sample_of, to_json, with_index
from .options import Options
from .storage import expanded


@dataclass(frozen=True)
class Source:
    """A text file's own cells, and how each column was read from them."""

    grid: Grid
    readings: dict[str, dict[str, str]]
    literal: bool = False  # If so, a cell's spaces count, and a reading says which text means missing.


def read_sheet(
    data: bytes, extension: str, options: Options, record: Record | None, side_name: str
) -> tuple[pd.DataFrame, Source | None]:
    if extension != "xlsx":
        data = expanded(data)
    if record is None:
        return _guessed(data, extension, options)
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # An edited file: it is judged below.
        frame, source = _as_recorded(data, extension, options, record)
        frame, same = restored(frame, record)
        if same:
            return with_index(marked(frame, decode(record["marca"])) if record["marca"] else frame, record), source
    frame, source = _guessed(data, extension, options, record)
    frame, same = restored(frame, record)
    if not record["marca"]:
        return with_index(frame, record), source
    mark = decode(record["marca"])
    if not same:
        if not resembles(frame, record):
            raise error(
                "bad_side_file",
                f"O arquivo {side_name!r}, ao lado, guarda a marca de outros dados: as linhas ou as colunas não são as "
                "que foram salvas. Ponha de volta o par certo ou, para ler a tabela sem marca, apague-o.",
            )
        warn(
            f"A tabela mudou depois de salva, e já não é a que {side_name!r} descreve. Ela continua marcada como "
            f"{mark.papel}. Salve-a de novo com salvar() ou, para tirar a marca, apague esse arquivo."
        )
        mark = by_counts(frame, mark)
    return with_index(marked(frame, mark), record), source


def _guessed(
    data: bytes, extension: str, options: Options, record: Record | None = None
) -> tuple[pd.DataFrame, Source | None]:
    grid = None
    native: dict[str, Any] = {}
    if extension == "xlsx":
        rows = [row for row in excel.read_rows(data, options) if any(str(value).strip() for value in row)]
        position, titles = find_header([excel.cell_text(value) for value in row] for row in rows)
        filled = [
            column for column in zip(*rows[position:], strict=True) if any(str(value).strip() for value in column)
        ]
        columns = dict(zip(column_names([excel.cell_text(column[0]) for column in filled]), filled, strict=True))
        native = {name: excel.native_column(list(column[1:])) for name, column in columns.items()}
        cells = {name: _texts(columns[name][1:], options.decimal) for name, values in native.items() if values is None}
    else:
        grid = read_grid(data, options)
        options, titles = replace(options, separator=grid.separator), grid.titles
        cells = dict(zip(column_names(grid.header), grid.cells, strict=True))
    described = record["colunas"] if record else {}
    texts = {name for name, column in described.items() if column.get("de", column)["tipo"] in ("text", "other")}
    guessed, readings = guess_columns(cells, options, texts)
    frame = pd.DataFrame(native | guessed, copy=False)
    if titles:
        frame.attrs[TITLE] = titles
    return frame, Source(grid, readings) if grid else None


def _as_recorded(data: bytes, extension: str, options: Options, record: Record) -> tuple[pd.DataFrame, Source | None]:
    """Read with no guessing, as the record says that the file was written."""
    written = record["arquivo"]
    readings, literal = written["leitura"], written["literal"]
    source = None
    if extension == "xlsx":
        header, *rows = excel.read_rows(data, options)
        # Blank last rows are not stored.
        rows += [[""] * len(header)] * min(record["linhas"] - len(rows), excel.MOST_ROWS)
        names, cells = header, [_texts([row[n] for row in rows]) for n in range(len(header))]
    else:
        grid = read_grid(data, Options.checked(written["separador"], None, written["codificacao"], None, None), literal)
        names, cells = grid.header if literal else column_names(grid.header), grid.cells
        source = Source(grid, readings, literal)
    columns = {
        name: parse_as(without(text, [readings[name].get("ausente", "")]) if literal else cleaned(text), readings[name])
        for name, text in zip(names, cells, strict=True)
    }
    return pd.DataFrame(columns, copy=False), source


def _texts(values: Any, decimal: str = ".") -> pa.Array:
    return pa.array([excel.cell_text(value, decimal) for value in values], pa.large_string())


def write_sheet(frame: pd.DataFrame, extension: str, source: Source | None = None) -> tuple[bytes, bytes | None]:
    """The file and its side file, if it needs one. With a `source` for these rows, its cells are kept as they were."""
    if extension == "xlsx":
        excel.check_fits(*frame.shape)
    flat, record = flattened(frame)
    if source is None:
        columns = typed_columns(flat)
        cells, readings = {}, {}
        for name, column in columns.items():
            cells[name], readings[name] = _filled(*as_cells(column))
        source = Source(
            Grid(list(cells), list(cells.values()), "\t" if "tsv" in extension else ","),
            readings,
            literal=True,
        )
    data = excel.write_sheet(columns, cells) if extension == "xlsx" else write_grid(source.grid)
    needs_side_file = record["marca"] or record["aprendida"] or not _reads_back(data, extension, record)
    if extension.endswith(".gz"):
        data = gzip.compress(data, compresslevel=3, mtime=0)
    if not needs_side_file:
        return data, None
    dialect = {"separador": source.grid.separator, "codificacao": source.grid.encoding}
    written = {**dialect, "literal": source.literal, "leitura": source.readings}
    return data, to_json(
        {**record, "arquivo": written, "amostra": " ".join(map(str, sample_of(flat, record)))}
    ).encode()


def _filled(cells: pa.Array, reading: dict[str, str]) -> tuple[pa.Array, dict[str, str]]:
    """A missing value is an empty cell, unless the column holds an empty text."""
    missing = ""
    while pc.equal(cells, missing).true_count:
        missing = f"<{missing}>" if missing else "NA"
    return cells.fill_null(missing), {**reading, "ausente": missing} if missing else reading


def _reads_back(data: bytes, extension: str, record: Record) -> bool:
    """Whether the file alone gives the same values and kinds. A factor with sorted levels is as good as text."""

    def kind(column: Record) -> str:
        levels = column.get("niveis", [])
        plain_factor = column["tipo"] == "factor" and not column.get("ordenado") and levels == sorted(levels)
        return "text" if plain_factor else column["tipo"]

    def essence(of: Record) -> Any:
        kinds = {name: kind(column) for name, column in of["colunas"].items()}
        return kinds, of["conteudo"], of["indice"]

    try:
        with warnings.catch_warnings(action="ignore", category=TramaWarning):
            return essence(flattened(_guessed(data, extension, Options())[0])[1]) == essence(record)
    except TramaError:
        return False

"""Parquet and Feather, with the mark where pandas, R's arrow and `ler` each look for it."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from ..errors import error, shown, warn
from ..mark.carrier import MARK, current_mark, origem
from ..mark.stored import decode, encode
from ..table.arrow import whole_array
from ..table.column import Column
from ..table.frames import as_frame
from ..table.kinds import DURATIONS
from .columnar_size import check_feather, check_parquet, claimed_bytes
from .limits import check_rows, inflated
from .manifest import flattened, from_json, restored, retyped, to_json
from .r.parsing import unserialise
from .r.types import TIBBLE, as_factor, from_attribute, time_attributes, to_attribute
from .r.vectors import LIST, RVector, r_list, r_text, serialise
from .storage import Contents, explaining, parsing

# Parquet readers refuse a footer text past 100 MB. The schema is one such text, and holds the mark in two forms.
ROOM = 15_000_000
_MANIFEST, _PIECE = b"trama_py", b"trama_py.marca.%d"


def read_columnar(path: Path, _: object) -> tuple[pd.DataFrame, None]:
    parquet = path.suffix.lower() == ".parquet"
    with explaining("ler", path), path.open("rb") as file:
        data = pa.allocate_buffer(path.stat().st_size)
        data = data[: file.readinto(memoryview(data))]
    with parsing(f"um arquivo {'Parquet' if parquet else 'Feather'}"):
        table, metadata = _parquet(data) if parquet else _feather(data)
        table.validate(full=True)  # Otherwise damaged positions are followed out of the process's memory.
        if _MANIFEST not in metadata:
            if b"r" in metadata and b"PANDAS_ATTRS" in metadata and b"pandas" not in metadata:
                raise ValueError  # Ours, and its manifest was lost.
            table = as_r_has_them(table, zoned=b"r" in metadata)
        frame = as_frame(table, "caminho")
        frame.attrs = json.loads(metadata.get(b"PANDAS_ATTRS", "{}")) or frame.attrs
        return _with_mark(frame, metadata, path), None


def _parquet(data: pa.Buffer) -> tuple[pa.Table, dict[bytes, bytes]]:
    # Spark's times reach the year 9999, which nanoseconds do not.
    reader = pyarrow.parquet.ParquetFile(data, page_checksum_verification=True, coerce_int96_timestamp_unit="us")
    metadata = reader.metadata.metadata or {}
    check_rows(reader.metadata.num_rows)
    if _MANIFEST not in metadata:  # What we wrote was in memory once.
        check_parquet(data, reader.metadata)
    table = reader.read()
    return table.replace_schema_metadata(_for_pandas(table)), {**(table.schema.metadata or {}), **metadata}


def _feather(data: pa.Buffer) -> tuple[pa.Table, dict[bytes, bytes]]:
    metadata: dict[bytes, bytes] = {}
    if data[:4].to_pybytes() != b"FEA1":  # The first version has no compression.
        reader = pa.ipc.open_file(data)
        metadata = reader.schema.metadata or {}
        if _MANIFEST not in metadata:
            check_feather(data, _rows_in(data), len(reader.schema))
    try:
        table = pyarrow.feather.read_table(pa.BufferReader(data))
    except MemoryError:
        if claimed_bytes(data) < 1 << 36:
            raise ValueError from None  # A damaged length.
        raise
    check_rows(len(table))
    return table.replace_schema_metadata(_for_pandas(table)), metadata


def _rows_in(data: pa.Buffer) -> int:
    from pyarrow.dataset import IpcFileFormat

    return IpcFileFormat().make_fragment(data).count_rows()


def _for_pandas(table: pa.Table) -> dict[bytes, bytes]:
    """Arrow would copy a large mark at every step."""
    return {name: text for name, text in (table.schema.metadata or {}).items() if name == b"pandas"}


def as_r_has_them(table: pa.Table, zoned: bool) -> pa.Table:
    """A time of day is a duration. If `zoned`, a date-time without a zone is in UTC, and cannot pass for a date."""
    for position, field in enumerate(table.schema):
        column = table.column(position)
        if pa.types.is_time(field.type):
            column = column.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
        elif zoned and pa.types.is_timestamp(field.type) and field.type.tz is None:
            column = column.cast(pa.timestamp(field.type.unit, "UTC"))
        table = table.set_column(position, field.name, column) if column.type != field.type else table
    return table


def _with_mark(frame: pd.DataFrame, metadata: dict[bytes, bytes], path: Path) -> pd.DataFrame:
    if _MANIFEST in metadata:
        pieces = [metadata.get(_PIECE % number, b"") for number in range(len(metadata))]
        text = b"".join(pieces).decode() or frame.attrs.get(MARK)
        manifest = from_json(metadata[_MANIFEST], marca=text)
        frame, same = retyped(frame, manifest)
        if not same:
            warn(
                f"O conteúdo de {path.name!r} já não é o que foi salvo: outro programa o alterou, ou o arquivo está "
                "corrompido. Se ninguém o alterou, não confie nos valores, e use uma cópia boa."
            )
        return restored(frame, decode(text) if text else None, same, manifest)
    if MARK in frame.attrs:  # From pandas' own `to_parquet`.
        stored, judged = origem(frame), current_mark(frame)
        return restored(frame, stored if stored and judged and stored.stack == judged.stack else judged, True)
    attribute = _r_attributes(metadata[b"r"]).get("tr_ml_origem") if b"r" in metadata else None
    return restored(frame, from_attribute(attribute, frame) if attribute else None, False)


def _r_attributes(text: bytes) -> dict[str, RVector]:
    lines = text.split(b"\n", 8)
    if lines[6:7] == [b"24"]:  # A raw vector, in which R compresses a large list.
        text = inflated(bytes.fromhex(lines[8].decode()))
    attributes = unserialise(text).items().get("attributes")
    return attributes.items() if attributes else {}


def write_columnar(frame: pd.DataFrame, path: Path, _: object) -> Contents:
    columns, manifest = flattened(frame)
    parquet, text = path.suffix.lower() == ".parquet", manifest["marca"] or ""
    mark = decode(text) if text else None
    if mark and parquet and len(text) > ROOM:
        mark = mark.without_rows()
        warn(
            "A marca foi guardada inteira para ler(), mas é grande demais para o R e para pandas.read_parquet, que "
            "verão só o papel e o id da divisão. Para levá-la inteira ao R, salve em .rds."
        )
    attributes = {"class": r_text(*TIBBLE), **({"tr_ml_origem": to_attribute(mark)} if mark else {})}
    # Arrow has no duration in hours or days, so those go as numbers that R dresses again.
    dressed = {
        name: r_list({"attributes": r_list(time_attributes(column))}) if _in_own_unit(column) else RVector(LIST, [])
        for name, column in columns.items()
    }
    metadata = {
        _MANIFEST: to_json(manifest, marca=None),
        "r": serialise(r_list({"attributes": r_list(attributes), "columns": r_list(dressed)}), ascii=True),
        "PANDAS_ATTRS": json.dumps({MARK: encode(mark)} if mark else {}),
    }
    table = pa.table({name: _to_arrow(name, column) for name, column in columns.items()}, metadata=metadata)
    file = pa.BufferOutputStream()
    if not parquet:
        pyarrow.feather.write_feather(table, file)
        return {path: file.getvalue()}
    with pyarrow.parquet.ParquetWriter(file, table.schema, write_page_checksum=True) as writer:
        writer.write_table(table)
        if len(text) > ROOM:
            pieces = {_PIECE % n: text[at : at + ROOM] for n, at in enumerate(range(0, len(text), ROOM))}
            writer.add_key_value_metadata(pieces)
    return {path: file.getvalue()}


def _in_own_unit(column: Column) -> bool:
    return column.kind in DURATIONS and column.kind != "secs"


def _to_arrow(name: str, column: Column) -> pa.Array:
    """The Arrow type from which R's arrow makes the column's R type."""
    if column.kind in ("factor", "text"):
        text = as_factor(column) if column.kind == "factor" else column.text()
        small = pa.dictionary(pa.int32(), pa.string(), text.type.ordered) if column.kind == "factor" else pa.string()
        return text.cast(small) if text.nbytes < 2**31 else text
    if _in_own_unit(column):
        return pa.array(column.numbers(), from_pandas=True)
    try:
        array = whole_array(pa.array(column.values, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError) as cause:
        message = f"A coluna {shown(name)} tem valores que Parquet e Feather não guardam."
        raise error("bad_columns", f"{message} Converta-a em texto, com .astype(str), ou use csv.") from cause
    if column.kind == "date" and Column(column.values).kind == "date":
        return array.cast(pa.date32())
    return array.cast(pa.float32()) if array.type == pa.float16() else array

"""A Parquet or Feather file as a table with its mark, whoever wrote it."""

import json
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from ...errors import warn
from ...language import say
from ...mark.carrier import MARK, UNITS, current_mark, origem
from ...table.frames import as_frame, from_arrow
from ...table.kinds import DURATIONS
from ..dtypes import as_described
from ..limits import check_rows, inflated
from ..manifest import Manifest, from_json, is_as_saved, mark_in, restored, retyped, retyped_where_unchanged
from ..r.parsing import unserialise
from ..r.rds import with_attributes
from ..r.vectors import RVector
from ..storage import StoredFile, parsing
from .sealed import footer_start, unsealed
from .size import check_feather, check_parquet, claimed_bytes

MANIFEST, PIECE = b"trama_py", b"trama_py.marca.%d"
_MANIFEST_START = b'{\n "formato": 2,\n "linhas": '


def read_columnar(file: StoredFile, _: object) -> tuple[pd.DataFrame, None]:
    parquet, data = file.path.suffix.lower() == ".parquet", pa.py_buffer(file.data)
    format = "Parquet" if parquet else "Feather"
    with parsing(say("O arquivo está cortado ou corrompido, ou não é um arquivo {format}.", format=format)):
        if parquet and (sealed := unsealed(data)):
            check_rows(sealed.manifest["linhas"])
            frame = retyped(from_arrow(pyarrow.parquet.ParquetFile(sealed.plain).read()), sealed.manifest)
            return restored(frame, mark_in(sealed.manifest), True, sealed.manifest), None
        table, metadata = _parquet(data) if parquet else _feather(data)
        # Otherwise damaged positions are followed out of the process's memory. Our Parquet's pages have checksums.
        table.validate(full=not (parquet and MANIFEST in metadata))
        # Arrow would copy a large mark at every step.
        table = table.replace_schema_metadata({name: metadata[name] for name in metadata.keys() & {b"pandas"}})
        if MANIFEST not in metadata:
            if _MANIFEST_START in data[footer_start(data, b"PAR1" if parquet else b"ARROW1") :].to_pybytes():
                raise ValueError  # Ours, and its manifest was lost.
            table = as_r_has_them(table, zoned=b"r" in metadata)
        frame = as_frame(table, "caminho")
        frame.attrs = json.loads(metadata.get(b"PANDAS_ATTRS", "{}")) or frame.attrs
        return _with_mark(frame, metadata, file.path), None


def _parquet(data: pa.Buffer) -> tuple[pa.Table, dict[bytes, bytes]]:
    # Spark's times reach the year 9999, which nanoseconds do not.
    reader = pyarrow.parquet.ParquetFile(data, page_checksum_verification=True, coerce_int96_timestamp_unit="us")
    metadata = reader.metadata.metadata or {}
    check_rows(reader.metadata.num_rows)
    if MANIFEST not in metadata:  # What we wrote was in memory once.
        check_parquet(data, reader.metadata)
        metadata |= reader.schema_arrow.metadata or {}
    return reader.read(), metadata


def _feather(data: pa.Buffer) -> tuple[pa.Table, dict[bytes, bytes]]:
    metadata: dict[bytes, bytes] = {}
    read = partial(pyarrow.feather.read_table, pa.BufferReader(data))
    if data[:4].to_pybytes() != b"FEA1":  # The first version has no compression.
        reader = pa.ipc.open_file(data)
        metadata, read = reader.schema.metadata or {}, reader.read_all
        if MANIFEST not in metadata:
            check_feather(data, _rows_in(data), len(reader.schema))
    try:
        table = read()
    except MemoryError:
        if claimed_bytes(data) < 1 << 36:
            raise ValueError from None  # A damaged length.
        raise
    check_rows(len(table))
    return table, metadata


def _rows_in(data: pa.Buffer) -> int:
    from pyarrow.dataset import IpcFileFormat

    return IpcFileFormat().make_fragment(data).count_rows()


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
    if MANIFEST in metadata:
        return _with_our_manifest(frame, metadata, path)
    if MARK in frame.attrs:  # From pandas' own `to_parquet`.
        stored, judged = origem(frame), current_mark(frame)
        agree = stored and judged and stored.stack == judged.stack
        return restored(frame, stored if agree else judged, True)
    return with_attributes(frame, _r_attributes(metadata[b"r"]) if b"r" in metadata else {})


def _with_our_manifest(frame: pd.DataFrame, metadata: dict[bytes, bytes], path: Path) -> pd.DataFrame:
    # Files without a seal keep a huge mark in pieces.
    pieces = [metadata.get(PIECE % number, b"") for number in range(len(metadata))]
    text = b"".join(pieces).decode() or frame.attrs.get(MARK)
    manifest = from_json(metadata[MANIFEST], marca=text)
    frame, untouched = retyped_where_unchanged(_with_durations(frame, manifest), manifest)
    same = untouched and is_as_saved(frame, manifest)
    if not same:
        message = say(
            "O conteúdo de {name!r} já não é o que foi salvo: outro programa o alterou, ou o arquivo está "
            "corrompido. Se ninguém o alterou, não confie nos valores, e use uma cópia boa.",
            name=path.name,
        )
        warn(message)
    return restored(frame, mark_in(manifest), same, manifest)


def _with_durations(frame: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Those in a unit that Arrow lacks were written as numbers."""
    described = manifest["colunas"]
    kinds = {name: described[name]["tipo"] for name in frame if name in described}
    own_units = {name: kind for name, kind in kinds.items() if kind in DURATIONS and kind != "secs"}
    for name in own_units:
        frame[name] = as_described(frame[name], described[name])
    frame.attrs = {UNITS: own_units}
    return frame


def _r_attributes(text: bytes) -> dict[str, RVector]:
    """R's arrow stores them in R's text serialisation, whose seventh line is the object's type."""
    lines = text.split(b"\n", 8)
    if lines[6:7] == [b"24"]:  # A raw vector, in which R compresses a large list.
        text = inflated(bytes.fromhex(lines[8].decode()))
    attributes = unserialise(text).items().get("attributes")
    return attributes.items() if attributes else {}

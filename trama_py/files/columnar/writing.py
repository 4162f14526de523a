"""A table and its mark as Parquet or Feather."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet

from ...errors import error, shown, warn
from ...mark.carrier import MARK
from ...mark.mark import Mark
from ...mark.stored import decode, encode
from ...parallel import run_all
from ...table.arrow import whole_array
from ...table.column import Column
from ...table.frames import Columns
from ...table.kinds import DURATIONS
from ..manifest import flattened, to_json
from ..r.types import TIBBLE, as_factor, time_attributes, to_attribute
from ..r.vectors import LIST, RVector, r_list, r_text, serialise
from ..storage import Contents
from .reading import MANIFEST, PIECE

# Parquet readers refuse a footer text past 100 MB. The schema is one such text, and holds the mark.
ROOM = 15_000_000
_LARGE = 100_000  # From this size of mark, R's form of it is kept out of the schema, which Parquet stores twice.
_SAMPLE = 10_000  # Rows.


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
    for_r = partial(_r_metadata, columns, mark)
    metadata: dict[bytes, str | bytes] = {
        MANIFEST: to_json(manifest, marca=None),
        b"PANDAS_ATTRS": json.dumps({MARK: encode(mark)} if mark else {}),
        **({} if parquet and len(text) > _LARGE else for_r()),
    }
    table = pa.table({name: _to_arrow(name, column) for name, column in columns.items()}, metadata=metadata)
    if not parquet:
        return {path: partial(pyarrow.feather.write_feather, table, compression=_feather_compression(table))}
    pieces = range(0, len(text), ROOM) if len(text) > ROOM else ()
    footer = {PIECE % n: text[at : at + ROOM].encode() for n, at in enumerate(pieces)}
    return {path: partial(_write_parquet, table, lambda: footer | ({} if b"r" in metadata else for_r()))}


def _feather_compression(table: pa.Table) -> str:
    """Long decimals hardly shrink, and trying takes longer than writing them."""
    if len(table) < 10 * _SAMPLE:
        return "lz4"
    sample = table[:_SAMPLE].replace_schema_metadata().to_batches()[0].serialize()
    return "lz4" if len(pa.compress(sample, "lz4")) < 0.75 * len(sample) else "uncompressed"


def _write_parquet(table: pa.Table, footer: Callable[[], dict[bytes, bytes]], file: BinaryIO) -> None:
    repeating = [name for name in table.column_names if _repeats(table[name])]
    with pyarrow.parquet.ParquetWriter(
        file, table.schema, use_dictionary=repeating, write_page_checksum=True
    ) as writer:
        writer.add_key_value_metadata(run_all([partial(writer.write_table, table), footer], table.nbytes // 8)[1])


def _repeats(column: pa.ChunkedArray) -> bool:
    """Parquet would build a dictionary of the first 130,000 values of any column before it gave up."""
    if not (pa.types.is_primitive(column.type) or pa.types.is_string(column.type)) or len(column) < _SAMPLE:
        return True
    return len(column[:_SAMPLE].unique()) < 0.95 * _SAMPLE


def _r_metadata(columns: Columns, mark: Mark | None) -> dict[bytes, bytes]:
    attributes = {"class": r_text(*TIBBLE), **({"tr_ml_origem": to_attribute(mark)} if mark else {})}
    # Arrow has no duration in hours or days, so those go as numbers that R dresses again.
    dressed = {
        name: r_list({"attributes": r_list(time_attributes(column))}) if _in_own_unit(column) else RVector(LIST, [])
        for name, column in columns.items()
    }
    return {b"r": serialise(r_list({"attributes": r_list(attributes), "columns": r_list(dressed)}), ascii=True)}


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

"""A table and its mark as Parquet or Feather."""

import json
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather

from ...errors import error, shown, warn
from ...language import say
from ...mark.carrier import MARK
from ...mark.stored import decode, encode
from ...table.arrow import whole_array
from ...table.column import Column
from ...table.frames import Columns
from ...table.kinds import DURATIONS
from ..manifest import Manifest, flattened, mark_in, to_json
from ..r.types import TIBBLE, as_factor, time_attributes, to_attribute, with_distinct_levels
from ..r.vectors import LIST, RVector, r_list, r_text, serialise
from ..storage import Contents
from .reading import MANIFEST
from .sealed import Metadata, write_sealed

# Parquet readers refuse a footer text past 100 MB. The schema is one such text, and holds the mark.
ROOM = 15_000_000
_SAMPLE = 10_000  # Rows.


def write_columnar(frame: pd.DataFrame, path: Path, _: object) -> Contents:
    columns, manifest = flattened(frame)
    columns = with_distinct_levels(columns, manifest)
    table = pa.table({name: _to_arrow(name, column) for name, column in columns.items()})
    if path.suffix.lower() != ".parquet":
        table = table.replace_schema_metadata(_metadata(columns, manifest))
        return {path: partial(pyarrow.feather.write_feather, table, compression=_feather_compression(table))}
    shared = manifest.copy()  # What other programs will see.
    if manifest["marca"] and len(manifest["marca"]) > ROOM:
        shared["marca"] = encode(decode(manifest["marca"]).without_rows())
        message = say(
            "A marca foi guardada inteira para ler(), mas é grande demais para o R e para pandas.read_parquet, que "
            "verão só o papel e o id da divisão. Para levá-la inteira ao R, salve em .rds."
        )
        warn(message)
    options = {"use_dictionary": [name for name in columns if _repeats(table[name])], "write_page_checksum": True}
    return {path: partial(write_sealed, table, manifest, partial(_metadata, columns, shared), options)}


def _metadata(columns: Columns, manifest: Manifest) -> Metadata:
    text = manifest["marca"]
    return {
        MANIFEST: to_json(manifest, marca=None).encode(),
        b"PANDAS_ATTRS": json.dumps({MARK: text} if text else {}).encode(),
        b"r": _for_r(columns, manifest),
    }


def _feather_compression(table: pa.Table) -> str:
    """Long decimals hardly shrink, and trying takes longer than writing them."""
    if len(table) < 10 * _SAMPLE:
        return "lz4"
    sample = table[:_SAMPLE].replace_schema_metadata().to_batches()[0].serialize()
    return "lz4" if len(pa.compress(sample, "lz4")) < 0.75 * len(sample) else "uncompressed"


def _repeats(column: pa.ChunkedArray) -> bool:
    """Parquet would build a dictionary of the first 130,000 values of any column before it gave up."""
    if not (pa.types.is_primitive(column.type) or pa.types.is_string(column.type)) or len(column) < _SAMPLE:
        return True
    return len(column[:_SAMPLE].unique()) < 0.95 * _SAMPLE


def _for_r(columns: Columns, manifest: Manifest) -> bytes:
    """R's arrow drops our own entries when it saves the table again, and keeps its attributes."""
    attributes = {"class": r_text(*TIBBLE)}
    if mark := mark_in(manifest):
        attributes |= {"tr_ml_origem": to_attribute(mark), "trama_py": r_text(to_json(manifest))}
    # Arrow has no duration in hours or days, so those go as numbers that R dresses again.
    dressed = {
        name: r_list({"attributes": r_list(time_attributes(column))}) if _in_own_unit(column) else RVector(LIST, [])
        for name, column in columns.items()
    }
    return serialise(r_list({"attributes": r_list(attributes), "columns": r_list(dressed)}), ascii=True)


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
        message = say(
            "A coluna {name} tem valores que Parquet e Feather não guardam. Converta-a em texto, com .astype(str), ou "
            "use csv.",
            name=shown(name),
        )
        raise error("bad_columns", message) from cause
    if column.kind == "date" and Column(column.values).kind == "date":
        return array.cast(pa.date32())
    return array.cast(pa.float32()) if array.type == pa.float16() else array

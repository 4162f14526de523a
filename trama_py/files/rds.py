"""RDS files: a tibble with R's `tr_ml_origem`, and our record beside it as the attribute `trama_py`."""

import gzip

import numpy as np
import pandas as pd

from ..errors import error, shown
from ..mark.carrier import current_mark, marked, typed_columns
from ..mark.mark import TEST, TRAIN, Mark, decode
from ..mark.stacks import by_counts
from ..splitting.result import Sides
from .manifest import Record, flattened, from_json, restored, to_json, with_index
from .rformat import RVector, r_list, r_text, serialise
from .rparsing import unserialise
from .rtypes import from_attribute, from_tibble, to_attribute, to_tibble
from .storage import parsing


def read_rds(data: bytes) -> pd.DataFrame | Sides:
    stored = unserialise(data)
    with parsing("um RDS de uma tabela"):
        if stored.items().keys() == {TRAIN, TEST} and "data.frame" not in stored.attribute("class"):
            return Sides(from_r(stored.items()[TRAIN]), from_r(stored.items()[TEST]))
        return from_r(stored)


def from_r(table: RVector) -> pd.DataFrame:
    frame = from_tibble(table)
    attribute = table.attributes.get("tr_ml_origem")
    mark = from_attribute(attribute, frame) if attribute else None
    if not table.attribute("trama_py"):
        return marked(frame, by_counts(frame, mark)) if mark else frame
    record = from_json(table.attribute("trama_py")[0])
    ours = decode(record["marca"]) if record["marca"] else None
    # R carries our attribute along without knowing it, even into the sides of a new split.
    if not (mark and ours and (ours.papel, ours.split.key) == (mark.papel, mark.split.key)):
        record = {**record, "marca": None}
        ours = None
    return with_record(frame, record, ours or mark)


def with_record(frame: pd.DataFrame, record: Record, mark: Mark | None) -> pd.DataFrame:
    """The recorded history holds only if another program has not changed the table since."""
    frame, same = restored(frame.reset_index(drop=True), record)
    if mark:
        frame = marked(frame, mark if same and record["marca"] else by_counts(frame, mark))
    return with_index(frame, record)


def write_rds(table: pd.DataFrame | Sides) -> bytes:
    stored = r_list({role: _to_r(table[role]) for role in (TRAIN, TEST)}) if isinstance(table, Sides) else _to_r(table)
    return gzip.compress(serialise(stored), compresslevel=1, mtime=0)


def _to_r(frame: pd.DataFrame) -> RVector:
    flat, record = flattened(frame)
    columns = typed_columns(flat)
    for name, column in columns.items():
        if column.kind == "number" and column.values.dtype.kind != "f":
            large = column.take(np.flatnonzero(np.abs(column.numbers()) >= 2**53))
            if any(int(value) != float(value) for value in large.values):
                message = f"A coluna {shown(name)} tem inteiros acima de 2^53, que o R arredondaria."
                raise error("bad_columns", f"{message} Converta-a em texto, com .astype(str), ou use parquet.")
    mark = current_mark(frame)
    table = to_tibble(columns, len(flat), **({"tr_ml_origem": to_attribute(mark)} if mark else {}))
    # A table that came from R, and that R's own types describe in full, goes back as it came.
    if (mark and mark.split.train_size) or flattened(from_r(table))[1] != record:
        table.attributes["trama_py"] = r_text(to_json(record))
    return table

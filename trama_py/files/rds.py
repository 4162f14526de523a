"""RDS files: a tibble with R's `tr_ml_origem`, and our manifest beside it as the attribute `trama_py`."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import error, shown
from ..mark.mark import TEST, TRAIN
from ..mark.stored import decode
from ..splitting.result import Sides
from .manifest import flattened, from_json, restored, retyped, to_json
from .rformat import RVector, r_list, r_text, serialise
from .rparsing import unserialise
from .rtypes import from_attribute, from_tibble, to_attribute, to_tibble
from .storage import Contents, parsing, read_bytes


def read_rds(path: Path, _: object) -> tuple[pd.DataFrame | Sides, None]:
    stored = unserialise(read_bytes(path))
    with parsing("um RDS de uma tabela"):
        if stored.items().keys() == {TRAIN, TEST} and "data.frame" not in stored.attribute("class"):
            return Sides(from_r(stored.items()[TRAIN]), from_r(stored.items()[TEST])), None
        return from_r(stored), None


def from_r(table: RVector) -> pd.DataFrame:
    frame = from_tibble(table)
    attribute = table.attributes.get("tr_ml_origem")
    mark = from_attribute(attribute, frame) if attribute else None
    if not table.attribute("trama_py"):
        return restored(frame, mark, False)
    manifest = from_json(table.attribute("trama_py")[0])
    frame, same = retyped(frame.reset_index(drop=True), manifest)
    ours = decode(manifest["marca"]) if manifest["marca"] else None
    # R carries our attribute along without knowing it, even into the sides of a new split.
    if mark and ours and (ours.role_in_r, ours.split.digest) == (mark.papel, mark.split.digest):
        return restored(frame, ours, same, manifest)
    return restored(frame, mark, False, manifest)


def write_rds(table: pd.DataFrame | Sides, path: Path, _: object = None) -> Contents:
    stored = r_list({role: _to_r(table[role]) for role in (TRAIN, TEST)}) if isinstance(table, Sides) else _to_r(table)
    return {path: gzip.compress(serialise(stored), compresslevel=1, mtime=0)}


def _to_r(frame: pd.DataFrame) -> RVector:
    columns, manifest = flattened(frame)
    for name, column in columns.items():
        if column.kind == "number" and column.values.dtype.kind != "f":
            large = column.take(np.flatnonzero(np.abs(column.numbers()) >= 2**53))
            if any(int(value) != float(value) for value in large.values):
                message = f"A coluna {shown(name)} tem inteiros acima de 2^53, que o R arredondaria."
                raise error("bad_columns", f"{message} Converta-a em texto, com .astype(str), ou use parquet.")
    mark = decode(manifest["marca"]) if manifest["marca"] else None
    table = to_tibble(columns, len(frame), **({"tr_ml_origem": to_attribute(mark)} if mark else {}))
    # A table that came from R, and that R's own types describe in full, goes back as it came.
    if (mark and mark.split.train_size) or flattened(from_r(table))[1] != manifest:
        table.attributes["trama_py"] = r_text(to_json(manifest))
    return table

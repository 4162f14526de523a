"""RDS and RData files. Ours is a tibble with R's `tr_ml_origem`, and the manifest as the attribute `trama_py`."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import error, listed, shown
from ...mark.mark import ROLES, TEST, TRAIN
from ...splitting.result import Sides
from ..limits import gzipped
from ..manifest import flattened, from_json, is_as_saved, mark_in, restored, retyped, to_json
from ..options import Options, how_to_pass
from ..storage import Contents, parsing, read_bytes
from ..text.workbook import chosen
from .parsing import unserialise
from .types import from_attribute, from_tibble, to_attribute, to_tibble
from .vectors import RVector, r_list, r_text, serialise


def read_rds(path: Path, _: object) -> tuple[pd.DataFrame | Sides, None]:
    return _table_or_sides(unserialise(read_bytes(path))), None


def read_rdata(path: Path, options: Options) -> tuple[pd.DataFrame | Sides, None]:
    """The one table of a workspace, or the one that `planilha` names."""
    stored = unserialise(read_bytes(path))
    objects = {path.stem: stored} if _is_table(stored) else stored.items()  # People name an RDS so, too.
    names = [name for name, item in objects.items() if _is_table(item) or _is_sides(item)]
    if not names:
        raise error("not_table", "O RData não guarda uma tabela. No R, salve um data.frame com save() ou saveRDS().")
    if len(names) > 1 and not options.sheet:
        message = f"O arquivo tem várias tabelas: {listed(names)}."
        raise error("ambiguous_file", f"{message} {how_to_pass('planilha', *names[:3])}")
    return _table_or_sides(objects[chosen(options.sheet or "1", names)]), None


def _is_table(stored: RVector) -> bool:
    return "data.frame" in stored.attribute("class")


def _is_sides(stored: RVector) -> bool:
    return stored.items().keys() in ({TRAIN, TEST}, set(ROLES)) and not _is_table(stored)


def _table_or_sides(stored: RVector) -> pd.DataFrame | Sides:
    with parsing("um arquivo do R com uma tabela"):
        if not _is_sides(stored):
            return from_r(stored)
        return Sides(**{role: from_r(side) for role, side in stored.items().items()})


def from_r(table: RVector) -> pd.DataFrame:
    frame = from_tibble(table)
    attribute = table.attributes.get("tr_ml_origem")
    mark = from_attribute(attribute, frame) if attribute else None
    if not table.attribute("trama_py"):
        return restored(frame, mark, False)
    manifest = from_json(table.attribute("trama_py")[0])
    frame, ours = retyped(frame.reset_index(drop=True), manifest), mark_in(manifest)
    # R carries our attribute along without knowing it, even into the sides of a new split.
    if mark and ours and (ours.role_in_r, ours.split.digest) == (mark.papel, mark.split.digest):
        return restored(frame, ours, is_as_saved(frame, manifest), manifest)
    return restored(frame, mark, False, manifest)


def write_rds(table: pd.DataFrame | Sides, path: Path, _: object = None) -> Contents:
    stored = r_list({role: _to_r(table[role]) for role in table.roles}) if isinstance(table, Sides) else _to_r(table)
    return {path: gzipped(serialise(stored), 1)}


def _to_r(frame: pd.DataFrame) -> RVector:
    columns, manifest = flattened(frame)
    for name, column in columns.items():
        if column.kind == "number" and column.values.dtype.kind != "f":
            large = column.take(np.flatnonzero(np.abs(column.numbers()) >= 2**53))
            if any(int(value) != float(value) for value in large.values):
                message = f"A coluna {shown(name)} tem inteiros acima de 2^53, que o R arredondaria."
                raise error("bad_columns", f"{message} Converta-a em texto, com .astype(str), ou use parquet.")
    mark = mark_in(manifest)
    table = to_tibble(columns, len(frame), **({"tr_ml_origem": to_attribute(mark)} if mark else {}))
    # A table that came from R, and that R's own types describe in full, goes back as it came.
    if (mark and mark.split.train_size) or flattened(from_r(table))[1] != manifest:
        table.attributes["trama_py"] = r_text(to_json(manifest))
    return table

"""RDS and RData files. Ours is a tibble with R's `tr_ml_origem`, and the manifest as the attribute `trama_py`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import error, shown
from ...language import say
from ...mark.mark import ROLES, TEST, TRAIN
from ...splitting.result import Sides
from ..limits import gzipped
from ..manifest import flattened, from_json, is_as_saved, mark_in, restored, retyped_where_unchanged, to_json
from ..options import Options, chosen_table
from ..storage import Contents, StoredFile, parsing
from .parsing import not_from_r, unserialise
from .types import from_attribute, from_tibble, to_attribute, to_tibble, with_distinct_levels
from .vectors import RVector, r_list, r_text, serialise


def read_rds(file: StoredFile, options: Options) -> tuple[pd.DataFrame | Sides, None]:
    return _table_or_sides(unserialise(file.data, options.encoding)), None


def read_rdata(file: StoredFile, options: Options) -> tuple[pd.DataFrame | Sides, None]:
    """The one table of a workspace, or the one that `planilha` names."""
    stored = unserialise(file.data, options.encoding)
    objects = {file.path.stem: stored} if _is_table(stored) else stored.items()  # People name an RDS so, too.
    names = [name for name, item in objects.items() if _is_table(item) or _is_sides(item)]
    if not names:
        message = say("O RData não guarda uma tabela. No R, salve um data.frame com save() ou saveRDS().")
        raise error("not_table", message)
    return _table_or_sides(objects[chosen_table(options.sheet, names)]), None


def _is_table(stored: RVector) -> bool:
    return "data.frame" in stored.attribute("class")


def _is_sides(stored: RVector) -> bool:
    return stored.items().keys() in ({TRAIN, TEST}, set(ROLES)) and not _is_table(stored)


def _table_or_sides(stored: RVector) -> pd.DataFrame | Sides:
    with parsing(not_from_r()):
        if not _is_sides(stored):
            return from_r(stored)
        return Sides(**{role: from_r(side) for role, side in stored.items().items()})


def from_r(table: RVector) -> pd.DataFrame:
    return with_attributes(from_tibble(table), table.attributes)


def with_attributes(frame: pd.DataFrame, attributes: Mapping[str, RVector]) -> pd.DataFrame:
    """A table that R may have saved, with what its attributes hold: R's mark, and our manifest."""
    mark = from_attribute(attributes["tr_ml_origem"], frame) if "tr_ml_origem" in attributes else None
    if "trama_py" not in attributes:
        return restored(frame, mark, False)
    manifest = from_json(attributes["trama_py"].values[0].as_py())
    frame, untouched = retyped_where_unchanged(frame.reset_index(drop=True), manifest)
    ours = mark_in(manifest)
    # R carries our attribute along without knowing it, even into the sides of a new split.
    if mark and ours and (ours.role_in_r, ours.split.digest) == (mark.papel, mark.split.digest):
        return restored(frame, ours, untouched and is_as_saved(frame, manifest), manifest)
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
                message = say(
                    "A coluna {name} tem inteiros acima de 2^53, que o R arredondaria. Converta-a em texto, com "
                    ".astype(str), ou use parquet.",
                    name=shown(name),
                )
                raise error("bad_columns", message)
    mark = mark_in(manifest)
    attributes = {"tr_ml_origem": to_attribute(mark)} if mark else {}
    table = to_tibble(with_distinct_levels(columns, manifest), len(frame), **attributes)
    # A table that came from R, and that R's own types describe in full, goes back as it came.
    if (mark and mark.split.train_size) or flattened(from_r(table))[1] != manifest:
        table.attributes["trama_py"] = r_text(to_json(manifest))
    return table

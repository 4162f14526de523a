"""What a file stores beside a table: its mark, its dtypes, and enough of its content to know it again."""

import base64
import json
import zlib
from typing import Any, NotRequired, TypedDict

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from ..errors import error, reading_a_mark
from ..language import say
from ..mark.access import marked, typed_columns
from ..mark.carrier import LEARNT, REMARKS, UNITS, current_mark
from ..mark.mark import Mark
from ..mark.stacks import by_counts
from ..mark.stored import decode, encode
from ..rows.hashes import cell_hashes, mix, row_hashes
from ..table.arrow import bytes_of
from ..table.column import Column
from ..table.frames import Columns, arrays_of, columns_of, names_of
from ..table.kinds import KINDS, NUMERIC
from .dtypes import as_described, describe, is_as_written, keep_units
from .limits import inflated

FORMAT, _SAMPLE = 2, 128


class Manifest(TypedDict):
    """As it is stored; docs/algorithm.md specifies each field."""

    formato: int
    linhas: int
    conteudo: str
    colunas: dict[str, dict[str, Any]]
    indice: dict[str, str | None]
    notas: dict[str, str]
    marca: str | None
    arquivo: NotRequired[dict[str, Any]]
    amostra: NotRequired[str]
    codigos: NotRequired[dict[str, str]]


def flattened(frame: pd.DataFrame) -> tuple[Columns, Manifest]:
    """The columns that are saved, and their manifest."""
    flat, levels = _index_as_columns(frame)
    columns, arrays = typed_columns(flat), arrays_of(flat)
    return columns, Manifest(
        formato=FORMAT,
        linhas=len(flat),
        conteudo=_content_hash(columns, len(flat), FORMAT),
        colunas={name: describe(arrays[name].dtype, column.kind) for name, column in columns.items()},
        indice=levels,
        notas={name: str(frame.attrs[name]) for name in REMARKS if frame.attrs.get(name)},
        marca=encode(current_mark(frame)) or None,
    )


def _index_as_columns(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str | None]]:
    """Unless it holds only row numbers. Also each new column's name in the index."""
    index, levels = frame.index, {}
    if index.nlevels == 1 and index.name is None and (index.empty or index.dtype.kind in "iu"):
        return frame, {}
    flat = pd.DataFrame(frame).set_axis(names_of(frame), axis=1)
    flat.attrs = frame.attrs
    for position, name in enumerate(index.names):
        column = "indice" if name is None else str(name)
        while column in flat:
            column += "_"
        flat.insert(position, column, index.get_level_values(position).array)
        levels[column] = None if name is None else str(name)
    return flat, levels


def to_json(manifest: Manifest, **replaced: None) -> str:
    """A field that the file keeps elsewhere is `replaced` here and in `from_json`. The checksum covers it."""
    return json.dumps({**manifest, **replaced, "soma": _checksum(manifest)}, indent=1) + "\n"


def from_json(text: str | bytes, **replaced: str | None) -> Manifest:
    with reading_a_mark():
        stored = json.loads(text) | replaced
        if stored["formato"] not in (1, FORMAT):
            message = say("O manifesto está no formato {format!r}. Atualize o trama_py.", format=stored["formato"])
            raise error("bad_mark", message)
        if stored["formato"] == 1:
            stored["notas"] = {LEARNT: stored["aprendida"]} if stored["aprendida"] else {}
        elif stored.pop("soma") != _checksum(stored):
            raise ValueError
        shape = {"linhas": int, "conteudo": str, "colunas": dict, "indice": dict, "marca": str | None}
        known = KINDS.issuperset(column["tipo"] for column in stored["colunas"].values())
        if not (known and all(isinstance(stored[name], kind) for name, kind in shape.items())):
            raise TypeError
        return stored


def mark_in(manifest: Manifest) -> Mark | None:
    return decode(manifest["marca"]) if manifest["marca"] else None


def retyped(frame: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """The frame in the manifest's dtypes."""
    described = manifest["colunas"]
    frame = pd.DataFrame({name: as_described(frame[name], described.get(name)) for name in names_of(frame)}, copy=False)
    keep_units(frame, {name: column.kind for name, column in _as_saved(frame, manifest).items()})
    return frame


def retyped_where_unchanged(frame: pd.DataFrame, manifest: Manifest) -> tuple[pd.DataFrame, bool]:
    """As `retyped`, for a file that stores types: a column keeps any that another program gave it.

    Also whether there was no such column.
    """
    columns, saved = typed_columns(frame), manifest["colunas"]
    unchanged = {name: saved[name] for name in saved if name in columns and is_as_written(columns[name], saved[name])}
    kept = manifest.copy()
    kept["colunas"] = unchanged
    units = {name: column.kind for name, column in columns.items() if name not in unchanged}
    frame = retyped(frame, kept)
    keep_units(frame, units | frame.attrs.get(UNITS, {}))
    return frame, len(unchanged) == len(saved)


def is_as_saved(frame: pd.DataFrame, manifest: Manifest) -> bool:
    """Whether a `retyped` frame's content is still what was saved."""
    columns, kinds = _as_saved(frame, manifest), _kinds(manifest)
    # The hash cannot tell a date from its count of days, so the kinds are compared first.
    other = (column for name, column in columns.items() if column.kind != kinds[name] and kinds[name] in NUMERIC)
    if len(columns) < len(kinds) or any(not column.missing().all() for column in other):
        return False
    return _content_hash(columns, len(frame), manifest["formato"]) == manifest["conteudo"]


def keep_codes(manifest: Manifest, name: str, codes: np.ndarray) -> None:
    """Of a column whose categories the file itself does not tell apart. `restored` puts them back."""
    packed = zlib.compress(codes.astype("<i4").tobytes())
    manifest.setdefault("codigos", {})[name] = base64.b64encode(packed).decode()


def restored(frame: pd.DataFrame, mark: Mark | None, same: bool, manifest: Manifest | None = None) -> pd.DataFrame:
    """The frame with its mark, remarks and index. The mark's history holds only if the table is the `same` as saved."""
    if manifest and same:
        for name, packed in manifest.get("codigos", {}).items():
            codes = np.frombuffer(inflated(base64.b64decode(packed)), "<i4")
            frame[name] = pd.Categorical.from_codes(codes, frame[name].cat.categories, frame[name].cat.ordered)
    if mark:
        frame = marked(frame, mark if same else by_counts(frame, mark))
    if manifest:
        frame.attrs.update(manifest["notas"])
        if (levels := manifest["indice"]) and all(name in frame for name in levels):
            return frame.set_index(list(levels)).rename_axis(list(levels.values()))
    return frame


def sample_of(columns: Columns, rows: int) -> np.ndarray:
    """The smallest row hashes, over numbers rounded so that a spreadsheet's 15 digits do not change them."""
    hashes = np.zeros(rows, np.uint64)
    for _, column in sorted(columns.items()):
        cells = cell_hashes(column)
        mix(hashes, (cells + np.uint64(1 << 32)) >> np.uint64(33) if column.kind in NUMERIC else cells)
    ranked = np.sort(hashes >> np.uint64(16)).astype(np.int64)
    return ranked[np.diff(ranked, prepend=-1) > 0][:_SAMPLE]


def resembles(frame: pd.DataFrame, manifest: Manifest) -> bool:
    """Whether one of the two tables is mostly rows of the other, as after sorting, deleting or adding rows."""
    if not all(name in frame for name in manifest["colunas"]):
        return False
    with reading_a_mark():
        saved = np.array(manifest["amostra"].split(), np.int64)
    samples = sample_of(_as_saved(frame, manifest), len(frame)), saved
    # A full sample says nothing of the hashes past its last.
    top = min(sample[-1] if len(sample) == _SAMPLE else 1 << 48 for sample in samples)
    ours, theirs = (sample[sample <= top] for sample in samples)
    return len(np.intersect1d(ours, theirs)) > min(len(ours), len(theirs)) / 2


def _kinds(manifest: Manifest) -> dict[str, str]:
    return {name: column["tipo"] for name, column in manifest["colunas"].items()}


def _as_saved(frame: pd.DataFrame, manifest: Manifest) -> Columns:
    """The saved columns that the frame still has, in their saved kinds."""
    kinds = _kinds(manifest)
    return columns_of(frame, [name for name in kinds if name in frame], kinds)


def _checksum(manifest: Manifest) -> str:
    fields = json.dumps({**manifest, "marca": None}, sort_keys=True, separators=(",", ":"))
    return xxh3_64_hexdigest(fields.encode(), seed=int(xxh3_64_hexdigest((manifest["marca"] or "").encode()), 16))


def _content_hash(columns: Columns, rows: int, version: int) -> str:
    """Of the rows in their order, since a stack's mark goes by position."""
    ordered = [columns[name] for name in sorted(columns)]
    if version == 1:
        return f"{mix(row_hashes(ordered, rows), np.arange(rows, dtype=np.uint64)).sum():016x}"
    return xxh3_64_hexdigest("".join(map(_column_hash, ordered)).encode())


def _column_hash(column: Column) -> str:
    values = column.values
    if column.kind == "text":
        text = column.text()
        lengths = pc.binary_length(text).fill_null(-1).to_numpy() if text.null_count else np.diff(bytes_of(text)[1])
        parts = [lengths.data, bytes_of(text.drop_null() if text.null_count else text)[0].data]
    else:
        hashes = np.ascontiguousarray(cell_hashes(column))
        parts = [hashes.data]
        if values.dtype.kind in "iu" and (large := np.abs(hashes.view(np.float64)) >= 2**53).any():
            parts.append(np.asarray(values[large], values.dtype.kind + "8").data)  # A double rounds them.
    return "".join(map(xxh3_64_hexdigest, parts))

"""The pandas frame and Series that carry the mark, as one text in `attrs`.

pandas' own rules for `attrs` drop it in a concat or a merge, and swap it in arithmetic between the sides.
Pickles name these two classes, so they stay in this module under these names.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..errors import warn
from ..rows.fingerprints import fingerprints, to_hex
from ..table.frames import Columns, Table, as_frame, columns_of, find_column, names_of
from ..table.kinds import KINDS, WITH_UNIT
from . import stacks
from .mark import TEST, Mark, decode, encode, is_stack

MARK = "tr_ml_origem"
LEARNT = "tr_ml_aprendida"  # The transformer that was fitted on these very rows and then rewrote them.
UNITS = "tr_ml_tipos"  # Kinds that R gave and that pandas' dtypes cannot show, such as a duration's unit.
TITLE = "tr_ml_titulo"  # How many title rows stood above the header in the file.

# pandas writes `attrs` several times into a Parquet footer, and readers refuse a text past 100 MB there.
PARQUET_ROOM = 30_000_000

# These leave the row labels as they were even when they move the rows.
_MAY_REORDER = {"sort_values", "sort_index", "inplace", "groupby"}
_STATISTICS = {"mean", "median", "std", "var", "sem", "min", "max", "sum", "prod", "quantile", "describe"}

_encode = lru_cache(maxsize=4)(encode)


class _Carrier:
    attrs: dict[Any, Any]
    _from_mgr: Any

    def __finalize__(self: Any, other: Any, method: str | None = None, **kwargs: Any) -> Any:
        own = self.attrs.get(MARK)
        learnt = self.attrs.get(LEARNT)
        super().__finalize__(other, method, **kwargs)  # type: ignore[misc]
        if isinstance(other, pd.DataFrame | pd.Series):
            _store(self, own or _inherited(self, other, method))
        elif inputs := _inputs_of(other):
            learnt = learnt or next((table.attrs[LEARNT] for table in inputs if LEARNT in table.attrs), None)
            _store(self, own or _encode(_combined(self, inputs, method)))
        if learnt:
            self.attrs[LEARNT] = learnt
        return self

    def take(self: Any, indices: Any, axis: Any = 0, **kwargs: Any) -> Any:
        """Most filters come through here, with the positions that a stack would otherwise have to work out."""
        text = self.attrs.get(MARK)
        if axis not in (0, "index") or not (isinstance(text, str) and is_stack(text)):
            return super().take(indices, axis, **kwargs)  # type: ignore[misc]
        result = marked(self, None).take(indices, **kwargs)
        _store(result, _encode(stacks.taken(decode(text), len(self), np.asarray(indices, np.intp))))
        return result

    def _update_inplace(self: Any, result: Any, *args: Any, **kwargs: Any) -> None:
        """pandas swaps the rows here and calls no `__finalize__`."""
        _store(self, _inherited(result, self, "inplace"))
        super()._update_inplace(result, *args, **kwargs)  # type: ignore[misc]


class MarkedFrame(_Carrier, pd.DataFrame):  # type: ignore[misc]
    @property
    def _constructor(self) -> type:
        return MarkedFrame

    @property
    def _constructor_sliced(self) -> type:
        return MarkedSeries

    # pandas would build each result twice for a subclass.
    def _constructor_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return MarkedFrame._from_mgr(mgr, axes=axes)

    def _constructor_sliced_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return _series_from(mgr, axes)

    def to_parquet(self, *args: Any, **kwargs: Any) -> Any:
        frame = pd.DataFrame(self)
        frame.attrs = self.attrs
        if len(self.attrs.get(MARK, "")) > PARQUET_ROOM:
            frame.attrs[MARK] = encode(decode(self.attrs[MARK]).without_rows())
            warn(
                "A marca é grande demais para to_parquet: o arquivo guarda só o papel e o id da divisão. "
                "Para guardar a marca inteira, use salvar(tabela, caminho)."
            )
        return frame.to_parquet(*args, **kwargs)


class MarkedSeries(_Carrier, pd.Series):  # type: ignore[misc]
    @property
    def _constructor(self) -> type:
        return MarkedSeries

    @property
    def _constructor_expanddim(self) -> type:
        return MarkedFrame

    def _constructor_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return _series_from(mgr, axes)

    def _constructor_expanddim_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return MarkedFrame._from_mgr(mgr, axes=mgr.axes)


def origem(tabela: Any) -> Mark | None:
    """The table's mark, or None."""
    text = tabela.attrs.get(MARK) if isinstance(tabela, pd.DataFrame | pd.Series) else None
    return None if text is None else decode(str(text))


def impressoes(tabela: Any, colunas: Iterable[str] | str | None = None) -> list[str]:
    """Every row's fingerprint, as R computes it, over `colunas` (all by default)."""
    frame = as_frame(tabela, "tabela")
    names = known = names_of(frame)
    if colunas is not None:
        wanted = [colunas] if isinstance(colunas, str) or not isinstance(colunas, Iterable) else colunas
        names = [name if name in known else find_column("colunas", name, known, trim=False) for name in wanted]
    return to_hex(fingerprints(typed_columns(frame, names, as_split=True), len(frame)))


def desmarcar(tabela: Any) -> Any:
    """A plain copy with no mark, for a deliberate final fit on all rows."""
    table = tabela if isinstance(tabela, pd.Series) else as_frame(tabela, "tabela")
    plain = pd.Series(table, copy=True) if isinstance(table, pd.Series) else pd.DataFrame(table, copy=True)
    plain.attrs = {key: value for key, value in table.attrs.items() if key not in (MARK, LEARNT)}
    return plain


def marked(table: Table, mark: Mark | None) -> Any:
    """The same data, not copied, in a carrier of `mark`."""
    carrier = MarkedSeries(table) if isinstance(table, pd.Series) else MarkedFrame(table)
    carrier.attrs = table.attrs
    _store(carrier, encode(mark))
    return carrier


def current_mark(table: Any) -> Mark | None:
    """The mark that the guards go by. A plain frame can hold one, but records nothing that happens to it."""
    mark = origem(table)
    if mark is None or isinstance(table, _Carrier):
        return mark
    shrunk_stack = mark.stack and len(table) <= (mark.split.train_size or 0)
    outgrown_test = mark.papel == TEST and not mark.grown and len(table) > mark.split.test_size
    if shrunk_stack or outgrown_test:
        return stacks.by_counts(table, replace(mark, stack=True))
    return replace(mark, mixed=True, roles="")


def typed_columns(table: Table, names: Iterable[str] | None = None, as_split: bool = False) -> Columns:
    """The table's columns, with times in the units that R or an earlier split gave them.

    With `as_split`, every other kind is the split's too, so that a later cast changes no fingerprint.
    """
    mark = origem(table)
    units = table.attrs.get(UNITS)
    kinds = {**(units if isinstance(units, dict) else {}), **(mark.split.kinds if mark else {})}
    kept = KINDS if as_split else WITH_UNIT
    return columns_of(table, names, {name: kind for name, kind in kinds.items() if kind in kept})


def _series_from(mgr: Any, axes: Any) -> MarkedSeries:
    series = MarkedSeries._from_mgr(mgr, axes=axes)
    object.__setattr__(series, "_name", None)
    return series


def _store(table: Table, text: str | None) -> None:
    if text:
        table.attrs[MARK] = text
    else:
        table.attrs.pop(MARK, None)


def _inherited(result: Table, source: Table, method: str | None) -> str | None:
    """The mark of a table that was made from one other."""
    text = source.attrs.get(MARK)
    if not isinstance(text, str):
        return None
    if method in _STATISTICS and not result.index.equals(source.index):
        return None  # A column's mean is no row, and `table - treino.mean()` must not become training.
    if is_stack(text):
        if method not in _MAY_REORDER and result.index.equals(source.index):
            return text
        return _encode(stacks.followed(result, source, decode(text)))
    if result.ndim == source.ndim and len(result) > len(source) and method != "transpose":
        return _encode(replace(decode(text), grown=True))
    return text


def _inputs_of(operation: Any) -> list[Table]:
    """The inputs of a concat or a merge, as pandas 3 and pandas 2 show them."""
    if hasattr(operation, "left"):
        return [operation.left, operation.right]
    return list(getattr(operation, "input_objs", None) or getattr(operation, "objs", ()))


def _combined(result: Table, inputs: list[Table], method: str | None) -> Mark | None:
    parts = [(table, current_mark(table)) for table in inputs]
    filled = [part for part in parts if len(part[0])]
    if not any(mark for _, mark in filled):
        return None if filled else parts[0][1]
    if len(filled) == 1 and len(filled[0][0]) == len(result) and method == "concat":
        return filled[0][1]
    if method == "concat" and len(result) == sum(map(len, inputs)):
        return stacks.stacked(filled)
    if method == "concat" and all(result.index.equals(table.index) for table in inputs):
        parts = [part for part in parts if part[1]]  # New columns for the same rows bring no row in.
    return stacks.side_by_side(result, parts)

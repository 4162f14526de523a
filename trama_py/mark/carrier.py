"""The pandas frame and Series that carry the mark, as one text in `attrs`.

pandas' own rules for `attrs` drop it in a concat or a merge, and swap it in arithmetic between the sides.
"""

from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from ..errors import warn
from ..table.frames import Table
from . import stacks
from .mark import TEST, Mark
from .stored import decode, encode, is_stack

MARK = "tr_ml_origem"
LEARNT = "tr_ml_aprendida"  # The transformer that was fitted on these very rows and then rewrote them.
REMARKS = (LEARNT,)  # What is known of the rows beside their mark, and travels as it does.
UNITS = "tr_ml_tipos"  # Kinds that R gave and that pandas' dtypes cannot show, such as a duration's unit.
TITLE = "tr_ml_titulo"  # How many title rows stood above the header in the file.

# pandas writes `attrs` several times into a Parquet footer, and readers refuse a text past 100 MB there.
PARQUET_ROOM = 30_000_000

# These leave the row labels as they were even when they move the rows.
_MAY_REORDER = {"sort_values", "sort_index", "inplace", "groupby"}
_STATISTICS = {"mean", "median", "std", "var", "sem", "min", "max", "sum", "prod", "quantile", "describe"}

Carried = TypeVar("Carried", bound=Table)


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
            _store(self, own or encode(_combined(self, inputs, method)))
        if learnt:
            self.attrs[LEARNT] = learnt
        return self

    def take(self: Any, indices: Any, axis: Any = 0, **kwargs: Any) -> Any:
        """Most filters come through here, with the positions that a stack would otherwise have to work out."""
        text = self.attrs.get(MARK)
        if axis not in (0, "index") or not (isinstance(text, str) and is_stack(text)):
            return super().take(indices, axis, **kwargs)  # type: ignore[misc]
        result = marked(self, None).take(indices, **kwargs)
        _store(result, encode(stacks.taken(decode(text), len(self), np.asarray(indices, np.intp))))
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


def origem(tabela: object) -> Mark | None:
    """The table's mark, or None."""
    text = tabela.attrs.get(MARK) if isinstance(tabela, Table) else None
    return None if text is None else decode(str(text))


def marked(table: Carried, mark: Mark | None) -> Carried:
    """The same data, not copied, in a carrier of `mark`."""
    carrier = MarkedSeries(table) if isinstance(table, pd.Series) else MarkedFrame(table)
    carrier.attrs = table.attrs
    _store(carrier, encode(mark))
    return cast(Carried, carrier)


def current_mark(table: object) -> Mark | None:
    """The mark that the guards go by. A plain frame can hold one, but notes nothing that happens to it."""
    mark = origem(table)
    if mark is None or isinstance(table, _Carrier) or not isinstance(table, Table):
        return mark
    shrunk_stack = mark.stack and len(table) <= (mark.split.train_size or 0)
    outgrown_test = mark.papel == TEST and not mark.grown and len(table) > mark.split.test_size
    if shrunk_stack or outgrown_test:
        return stacks.by_counts(table, mark.as_stack())
    return mark.as_stack() if mark.stack else mark.met_outsiders()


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
        return encode(stacks.followed(result, source, decode(text)))
    if result.ndim == source.ndim and len(result) > len(source) and method != "transpose":
        return encode(decode(text).multiplied())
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

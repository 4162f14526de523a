"""The pandas frame and Series that carry the mark, as one text in `attrs`.

pandas' own rules for `attrs` drop it in a concat or a merge, and swap it in arithmetic between the sides.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial, wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pandas.core.indexing import _iLocIndexer

from ..errors import warn
from ..language import say
from ..table.frames import Table
from . import following, operations, stacks
from .arrays import remember_array
from .following import pass_trail, set_trail, trail_of
from .mark import TEST, Mark
from .stored import MARK as MARK, decode, encode, is_stack, needs_following
from .tracing import positions_by_label
from .trail import Trail

LEARNT = "tr_ml_aprendida"  # The transformer that was fitted on these very rows and then rewrote them.
SUPERVISED = "tr_ml_supervisionada"  # The same, if it also saw their response.
OPTIMISTIC = "tr_ml_nota"  # Why a score of these predictions is optimistic.
REMARKS = (LEARNT, SUPERVISED, OPTIMISTIC)  # What is known of the rows beside their mark, and travels as it does.
UNITS = "tr_ml_tipos"  # Kinds that R gave and that pandas' dtypes cannot show, such as a duration's unit.
TITLE = "tr_ml_titulo"  # How many title rows stood above the header in the file.

# pandas writes `attrs` several times into a Parquet footer, and readers refuse a text past 100 MB there.
PARQUET_ROOM = 30_000_000

Carried = TypeVar("Carried", bound=Table)


def _taking_cells(name: str, other_at: int = 0) -> Callable[..., Any]:
    """A method that fills a table from another, and does not show that other to `__finalize__`."""

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = getattr(super(_Carrier, self), name)(*args, **kwargs)
        other = args[other_at] if len(args) > other_at else kwargs.get("other")
        _note_outside_cells(self if result is None else result, self, other, self.index)
        return result

    return method


def _sorting(name: str) -> Callable[..., Any]:
    """A sort, which does not show the new order to `__finalize__`."""

    @wraps(getattr(pd.DataFrame, name))
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        sort = getattr(super(_Carrier, self), name)
        trail = trail_of(self)
        if trail is None or kwargs.get("axis", 0) not in (0, "index", "rows"):
            return sort(*args, **kwargs)
        before = self.copy(deep=False)
        result = sort(*args, **kwargs)
        ordered = self if result is None else result
        if kwargs.get("key") is None:
            set_trail(ordered, trail.to(len(ordered), following.sort_order(before, name, args, kwargs)))
        elif kwargs.get("ignore_index"):  # The user's function must not be called a second time.
            set_trail(ordered, None)
        else:
            set_trail(ordered, trail.to(len(ordered), partial(positions_by_label, ordered.index, before.index)))
        return result

    return method


class _Setter(_iLocIndexer):
    """Every assignment to rows, by position or by label, ends here."""

    def _setitem_with_indexer(self: Any, indexer: object, value: object, name: str = "iloc") -> None:
        labels = self.obj.index
        super()._setitem_with_indexer(indexer, value, name)  # type: ignore[misc]
        _note_outside_cells(self.obj, self.obj, value, labels)


class _Attrs(dict[Any, Any]):
    """pandas deep-copies `attrs` into any result, even over a plain table's own. Only a carrier may take the mark."""

    def __deepcopy__(self, memo: dict[int, object]) -> dict[Any, Any]:
        return {name: deepcopy(value, memo) for name, value in self.items() if name != MARK}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class _Carrier:
    _attrs: dict[Any, Any]
    _from_mgr: Any
    _tr_ml_trail: Trail | None = None
    sort_values, sort_index = _sorting("sort_values"), _sorting("sort_index")
    combine, combine_first = _taking_cells("combine"), _taking_cells("combine_first")
    _where = _taking_cells("_where", other_at=1)

    @property
    def attrs(self) -> dict[Any, Any]:
        if type(self._attrs) is dict:
            vars(self)["_attrs"] = _Attrs(self._attrs)
        return self._attrs

    @attrs.setter
    def attrs(self, value: Mapping[Any, Any]) -> None:
        vars(self)["_attrs"] = _Attrs(value)

    def __finalize__(self: Any, other: Any, method: str | None = None, **kwargs: Any) -> Any:
        """pandas calls this on each result, with what it was made from. A step inside may have marked it already."""
        earlier_attrs = dict(self._attrs)
        if earlier_attrs or not _holds_only_the_mark(other):  # Copying nothing would take a fifth of a column's time.
            super().__finalize__(other, method, **kwargs)  # type: ignore[misc]
        if isinstance(other, Table):
            _inherit(self, other, earlier_attrs.get(MARK), method)
        elif inputs := operations.inputs_of(other):
            _combine(self, inputs, earlier_attrs.get(MARK), method)
        if earlier_attrs:
            _keep_remarks(self, earlier_attrs)
        return self

    def take(self: Any, indices: Any, axis: Any = 0, **kwargs: Any) -> Any:
        """Most filters and samples come through here, with the positions that we would otherwise have to work out."""
        text = self.attrs.get(MARK)
        if axis not in (0, "index") or not isinstance(text, str):
            return super().take(indices, axis, **kwargs)  # type: ignore[misc]
        source = self
        if is_stack(text):  # Without its mark, `__finalize__` does not search for the rows.
            source = self.copy(deep=False)
            store_mark(source, None)
        result = super(_Carrier, source).take(indices, **kwargs)  # type: ignore[misc]
        store_mark(result, operations.taken(text, len(self), np.asarray(indices, np.intp)))
        pass_trail(self, result, indices)
        return result

    def _slice(self: Any, rows: slice, axis: int = 0, **kwargs: Any) -> Any:
        result = super()._slice(rows, axis, **kwargs)  # type: ignore[misc]
        if axis == 0 and (by_labels := result._tr_ml_trail):  # `__finalize__` went by the labels, which may repeat.
            set_trail(result, self._tr_ml_trail.to(by_labels.rows, lambda: rows))
        return result

    @property
    def iloc(self) -> Any:
        return _Setter("iloc", self)

    def _update_inplace(self: Any, result: Any, *args: Any, **kwargs: Any) -> None:
        """pandas swaps the rows here and calls no `__finalize__`."""
        if isinstance(text := self.attrs.get(MARK), str):
            store_mark(self, operations.inherited(result, self, text, "inplace"))
            set_trail(self, vars(result).get(following.TRAIL) or following.from_one(self, result, "inplace"))
        super()._update_inplace(result, *args, **kwargs)  # type: ignore[misc]

    def __reduce_ex__(self: Any, protocol: object) -> tuple[Any, ...]:
        return blank, (self.ndim,), self._state()

    def _state(self: Any) -> dict[str, Any]:
        trail = following.for_pickle(self)
        return self.__getstate__() | ({following.TRAIL: trail} if trail else {})


class MarkedFrame(_Carrier, pd.DataFrame):  # type: ignore[misc]
    @property
    def _constructor(self) -> type:
        return MarkedFrame

    @property
    def _constructor_sliced(self) -> type:
        return MarkedSeries

    # Without these, pandas builds each result twice, which doubles the time of a column, and 2.2.0 warns the user.
    def _constructor_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return MarkedFrame._from_mgr(mgr, axes=axes)

    def _constructor_sliced_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return _series_from(mgr, axes)

    def __array__(self, *args: Any, **kwargs: Any) -> np.ndarray:
        return self._remembering(super().__array__(*args, **kwargs))

    def to_numpy(self, *args: Any, **kwargs: Any) -> np.ndarray:
        return self._remembering(super().to_numpy(*args, **kwargs))

    @property
    def values(self) -> np.ndarray:
        return self._remembering(super().values)

    def _remembering(self, array: np.ndarray) -> np.ndarray:
        if needs_following(self.attrs.get(MARK)):
            remember_array(array, self.attrs, trail_of(self))
        elif SUPERVISED in self.attrs:
            remember_array(array, {SUPERVISED: self.attrs[SUPERVISED]}, None)
        return array

    def to_parquet(self, *args: Any, **kwargs: Any) -> Any:
        frame = pd.DataFrame(self)
        frame.attrs = self.attrs
        if len(self.attrs.get(MARK, "")) > PARQUET_ROOM:
            frame.attrs[MARK] = encode(decode(self.attrs[MARK]).without_rows())
            message = say(
                "A marca é grande demais para to_parquet: o arquivo guarda só o papel e o id da divisão. "
                "Para guardar a marca inteira, use salvar(tabela, caminho)."
            )
            warn(message)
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


# XGBoost, imbalanced-learn and others know a pandas table by its class's name and module, and would take a side for
# a bare array.
for _class, _plain in ((MarkedFrame, pd.DataFrame), (MarkedSeries, pd.Series)):
    _class.__name__, _class.__module__ = _plain.__name__, _plain.__module__


def blank(dimensions: int) -> Table:
    """What a pickle fills. Stored pickles name this function, since the classes go by pandas' names."""
    return object.__new__(MarkedFrame if dimensions == 2 else MarkedSeries)


def origem(tabela: object) -> Mark | None:
    """The table's mark, or None."""
    text = tabela.attrs.get(MARK) if isinstance(tabela, Table) else None
    return None if text is None else decode(str(text))


def current_mark(table: object) -> Mark | None:
    """The mark that the guards go by. A plain frame can hold one, but notes nothing that happens to it."""
    mark = origem(table)
    if mark is None or isinstance(table, _Carrier) or not isinstance(table, Table):
        return mark
    is_shrunk_stack = mark.stack and len(table) <= (mark.split.train_size or 0)
    is_outgrown_test = mark.papel == TEST and not mark.grown and len(table) > mark.split.test_size
    if is_shrunk_stack or is_outgrown_test:
        return stacks.by_counts(table, mark.as_stack())
    return mark.as_stack() if mark.stack else mark.met_outsiders()


def _series_from(mgr: Any, axes: Any) -> MarkedSeries:
    series = MarkedSeries._from_mgr(mgr, axes=axes)
    object.__setattr__(series, "_name", None)
    return series


def store_mark(table: Any, text: str | None) -> None:
    if text:
        table._attrs[MARK] = text
    else:
        table._attrs.pop(MARK, None)


def _keep_remarks(table: Table, attrs: Mapping[Any, Any]) -> None:
    table.attrs.update({name: attrs[name] for name in REMARKS if name in attrs})


def _holds_only_the_mark(source: Any) -> bool:
    """Whether pandas has nothing of its own to pass on: no other `attrs`, no flag, and no name or geometry."""
    if type(source) is not MarkedFrame:
        return False
    return len(source._attrs) == 1 and MARK in source._attrs and source.flags.allows_duplicate_labels


def _inherit(result: Any, source: Any, own_text: str | None, method: str | None) -> None:
    """Mark a table that was made from one other. pandas has copied the remarks."""
    text = own_text or source._attrs.get(MARK)
    if not isinstance(text, str) or (isinstance(result, pd.Series) and operations.spans_columns(result, source, text)):
        store_mark(result, None)  # A mean is no row, and `table - treino.mean()` must not become training.
        return
    store_mark(result, own_text or operations.inherited(result, source, text, method))
    if result._tr_ml_trail is None:
        set_trail(result, following.from_one(source, result, method))


def _combine(result: Table, inputs: list[Table], own_text: str | None, method: str | None) -> None:
    """Mark the result of a concat or a merge."""
    if own_text and method != "merge":  # In pandas 2, a merge has a concat inside, whose mark does not count.
        store_mark(result, own_text)
    else:
        parts = [(table, current_mark(table)) for table in inputs]
        store_mark(result, encode(operations.combined(result, parts, method)))
    set_trail(result, following.from_several(inputs, result, method))
    for table in reversed(inputs):
        _keep_remarks(result, table.attrs)


def _note_outside_cells(result: Table, source: Table, other: object, before: pd.Index) -> None:
    """Mark a table that had the labels `before`, and was given cells or rows by `other`."""
    text = source.attrs.get(MARK)
    has_same_mark = isinstance(other, Table) and other.attrs.get(MARK) == text
    is_foreign = pd.api.types.is_list_like(other) and not has_same_mark
    has_grown = len(result) > len(before)
    if not isinstance(text, str) or not (is_foreign or has_grown):
        return
    if not has_grown:  # Its rows may have moved, and its own mark has followed them.
        text = result.attrs.get(MARK, text)
    store_mark(result, encode(operations.filled(result, before, decode(text), other, current_mark(other))))

"""The tables among a fit's arguments: each is checked by its use, and the model remembers them."""

from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter, signature
from typing import NamedTuple, Self

import pandas as pd

from ..guards.fitting import check_fit, check_readable, check_stopping
from ..guards.memory import Memory
from ..mark.access import typed_columns
from ..mark.carrier import current_mark
from ..mark.mark import Mark
from ..table.frames import Table, as_frame, is_table
from .delegate import Arguments, Keywords


class CallArguments(NamedTuple):
    """A call's arguments, however they were passed."""

    X: object
    y: object
    others: Keywords

    @classmethod
    def to(cls, method: Callable[..., object], args: Arguments, kwargs: Keywords) -> Self:
        if len(args) == 2:
            return cls(args[0], args[1], kwargs)
        parameters = signature(method).parameters.values()
        names = [p.name for p in parameters if p.kind in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)]
        # A method that takes `*args` names none of them, so those get names by their position.
        names_by_position = ["X", "y", *map(str, range(len(args)))]
        names += names_by_position[len(names) :]
        named = dict(zip(names, args, strict=False)) | kwargs
        return cls(named.pop(names[0], None), named.pop(names[1], None), named)

    def named(self, name: str) -> object:
        """Another argument, also under a step's prefix, as in `search__groups`. None if it was not given."""
        return next((value for key, value in self.others.items() if key.rpartition("__")[2] == name), None)

    @property
    def tables(self) -> list[Table]:
        return [table for table in map(as_table, (self.X, self.y)) if table is not None]

    @property
    def rows(self) -> Table | None:
        """What tells the rows apart: X if it is a table, or else a marked y."""
        table = as_table(self.X)
        return self.y if table is None and isinstance(self.y, Table) and current_mark(self.y) else table


def as_table(X: object) -> Table | None:
    if isinstance(X, Table):
        return X
    return as_frame(X, "X") if is_table(X) else None


def check_tables(given: CallArguments) -> tuple[Mark | None, list[Table]]:
    """Run the fit guard on every table. Returns the mark of the fitted rows, and the tables that may stop the fit."""
    marks = [check_fit(given.X), check_fit(given.y)]
    watched = []
    for name, value in given.others.items():
        for table in _tables_in(value):
            # eval_set, eval_X, X_val and the like. Under a routing alias, only their length tells them from weights.
            if "val" in name.rpartition("__")[2] or len(table) != row_count(given.X):
                check_stopping(table)
                watched.append(table)
            else:
                marks.append(check_fit(table))
    return next(filter(None, marks), None), watched


def memory_of(given: CallArguments, mark: Mark | None) -> Memory:
    table = given.rows
    if table is None:
        return Memory.of({}, pd.RangeIndex(row_count(given.X)), mark)
    if isinstance(table, pd.Series):
        names = [str(table.name)]
    else:
        names = [str(name) for name, dtype in table.dtypes.items() if not isinstance(dtype, pd.SparseDtype)]
    predictors = typed_columns(table, names)
    target = [given.y] if isinstance(given.y, Table) and len(given.y) == len(table) else []
    return Memory.of(predictors, table.index, mark, table, *target)


def row_count(X: object) -> int:
    if isinstance(X, list | tuple):
        return len(X)
    shape = getattr(X, "shape", None)
    return shape[0] if shape else 0


def _tables_in(value: object) -> Iterator[Table]:
    check_readable(value)
    if (table := as_table(value)) is not None:
        yield table
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            if not isinstance(item, int | float | str):  # A list of weights may be long.
                yield from _tables_in(item)

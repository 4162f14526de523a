"""The design of two tables that do not state one, as far as their values show it."""

from dataclasses import replace

import numpy as np

from ...table.column import Column
from .axes import instants, is_time
from .finding import AuditedSplit
from .sample import Variable, seen_in, some_rows_of

_FEWEST_GROUPS = 4


def with_design(split: AuditedSplit) -> AuditedSplit:
    """A cut in time or whole groups, so that what those explain is not taken for a fault."""
    if split.design or split.interleaved:
        return split
    train, test = some_rows_of(split.train), some_rows_of(split.test)
    variables = {name: Variable(split.train[name].take(train)) for name in split.test if name != split.response}
    for name, variable in variables.items():
        if is_time(name, variable) and _test_comes_after(split, name):
            return replace(split, design=(name,), order=name)
    for name, variable in sorted(variables.items(), key=lambda item: item[1].count):
        if _could_be_groups(variable) and _are_all_new(split.test[name].take(test), variable):
            units = tuple(Variable(side[name]).codes for side in (split.train, split.test))
            return replace(split, design=(name,), units=units)
    return split


def _test_comes_after(split: AuditedSplit, name: str) -> bool:
    train, test = instants(split.train[name], split.test[name])
    return bool((test >= np.nanmax(train)).all())


def _are_all_new(test: Column, train: Variable) -> bool:
    return not seen_in(train.column, test).any() and not test.missing().any()


def _could_be_groups(variable: Variable) -> bool:
    repeats = _FEWEST_GROUPS <= variable.count <= len(variable.codes) / 1.5
    is_a_key = variable.numbers is None or variable.is_whole
    return repeats and is_a_key and bool(variable.present.all())

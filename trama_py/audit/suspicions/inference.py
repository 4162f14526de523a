"""The design of two tables that do not state one, as far as their values show it."""

from dataclasses import replace

import numpy as np

from .axes import instants, is_time
from .finding import Case
from .groups import seen_in
from .sample import Variable, some_rows

_FEWEST_GROUPS = 4


def with_design(case: Case) -> Case:
    """A cut in time or whole groups, so that what those explain is not taken for a fault."""
    if case.design or case.interleaved:
        return case
    train, test = (some_rows(len(next(iter(side.values())))) for side in (case.train, case.test))
    variables = {name: Variable(case.train[name].take(train)) for name in case.test if name != case.response}
    for name, variable in variables.items():
        if is_time(name, variable):
            before, after = instants(case.train[name], case.test[name])
            if (after >= np.nanmax(before)).all():
                return replace(case, design=(name,), order=name)
    for name, variable in sorted(variables.items(), key=lambda item: item[1].count):
        repeats = _FEWEST_GROUPS <= variable.count <= len(train) / 1.5 and variable.present.all()
        if repeats and (variable.numbers is None or variable.is_whole):
            held_out = case.test[name].take(test)
            if not seen_in(variable.column, held_out).any() and not held_out.missing().any():
                units = tuple(Variable(side[name]).codes for side in (case.train, case.test))
                return replace(case, design=(name,), units=units)
    return case

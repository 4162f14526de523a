"""What a check is, and what the checks of one audit share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .axes import is_calendar, is_time, row_number
from .finding import AuditedSplit, Finding
from .sample import Sample, Variable, some_rows

_FEWEST_ROWS = 12


class Search:
    """The split, a sample of its training side, and the findings so far."""

    def __init__(self, split: AuditedSplit) -> None:
        self.split = split
        self.found: list[Finding] = []

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.split, some_rows(len(self.split.train[self.split.response])))

    @property
    def has_a_response(self) -> bool:
        """One that varies, in enough rows to learn from."""
        if not self.split.response:
            return False
        return len(self.sample) >= _FEWEST_ROWS and self.sample.response.count >= 2

    @cached_property
    def time_axes(self) -> list[str]:
        """Dates before years, years before other numbers, and the finest first."""
        predictors = self.sample.predictors
        names = [name for name, variable in predictors.items() if is_time(name, variable)]

        def precedence(name: str) -> tuple[bool, bool, int]:
            variable = predictors[name]
            return variable.column.kind == "number", not is_calendar(name, variable), -variable.count

        return sorted(names, key=precedence)

    def explained(self) -> set[str]:
        """The columns of the design, of time and of earlier findings, and those that only grow with such a time."""
        names = {*self.split.design, *self.time_axes, *(name for finding in self.found for name in finding.colunas)}
        reported = [name for finding in self.found if finding.tipo == "tempo" for name in finding.colunas]
        time = self.sample.predictors.get(reported[0] if reported else self.split.order)
        if time is None:
            return names
        predictors = self.sample.predictors
        return names | {name for name, variable in predictors.items() if _grows_with(time, name, variable)}


def _grows_with(time: Variable, name: str, variable: Variable) -> bool:
    places = row_number(name, variable) if variable.numbers is None else variable.ranks
    return places is not None and abs(np.corrcoef(places, time.ranks)[0, 1]) > 0.995


@dataclass(frozen=True)
class Check:
    """One kind of suspicion. `strength` labels a finding's `forca` in the plot: a sentence with `{share}`."""

    kind: str
    find: Callable[[Search], Iterable[Finding]]
    strength: str
    needs_response: bool = True

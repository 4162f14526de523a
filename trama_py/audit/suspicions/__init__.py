"""What a split assumes, checked on the user's own table. A new check is a file, and a line of `CHECKS`."""

import numpy as np

from . import blocks, drift, giveaway, groups, near_copies, row_numbers, scaling, series, time
from .finding import AuditedSplit, Finding, strongest
from .implied_design import with_design
from .search import Check, Search

# The costliest faults come first, and a check leaves out what an earlier finding explains.
CHECKS: tuple[Check, ...] = (
    groups.CHECK,
    time.CHECK,
    series.CHECK,
    blocks.CHECK,
    row_numbers.CHECK,
    giveaway.CHECK,
    near_copies.CHECK,
    drift.CHECK,
    scaling.CHECK,
)


def suspicions(split: AuditedSplit) -> tuple[Finding, ...]:
    with np.errstate(all="ignore"):  # Columns may hold infinities.
        search = Search(with_design(split))
        for check in CHECKS:
            if search.has_a_response or not check.needs_response:
                search.found += strongest(check.find(search))
    return tuple(search.found)

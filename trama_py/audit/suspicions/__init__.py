"""What a split assumes, checked on the user's own table. One kind of finding to a file."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...errors import listed
from .drift import drift_findings
from .finding import Case, Finding
from .giveaway import giveaway_findings
from .groups import group_findings
from .inference import with_design
from .order import row_findings, stand_ins_for_time, time_axes, time_findings
from .sample import Sample, some_rows

_FEWEST_ROWS = 12
_MOST_OF_A_KIND = 2


def suspicions(case: Case) -> tuple[Finding, ...]:
    """The few strongest findings, the costliest kinds first. Only `deriva` needs no response."""
    with np.errstate(all="ignore"):  # Columns may hold infinities.
        case = with_design(case)
        found = _from_training(case) if case.response else []
        return (*found, *_strongest(drift_findings(case)))


def _from_training(case: Case) -> list[Finding]:
    sample = Sample(case, some_rows(len(case.train[case.response])))
    if len(sample) < _FEWEST_ROWS or sample.response.count < 2:
        return []
    axes = time_axes(sample)
    found = [*group_findings(sample, axes), *time_findings(sample, axes)]
    explained = {*case.design, *axes, *stand_ins_for_time(sample, found)}
    found += _strongest(row_findings(sample, explained, may_be_time=not (found or case.design)))
    explained |= {name for finding in found for name in finding.colunas}
    return found + _strongest(giveaway_findings(sample, explained))


def _strongest(findings: Iterable[Finding]) -> list[Finding]:
    """The last one kept names the columns of those that are not."""
    ranked = sorted(findings, key=lambda finding: -finding.forca)
    kept, rest = ranked[:_MOST_OF_A_KIND], ranked[_MOST_OF_A_KIND:]
    if names := [name for finding in rest if finding.tipo == kept[-1].tipo for name in finding.colunas]:
        last = kept[-1]
        kept[-1] = replace(
            last, colunas=(*last.colunas, *names), mensagem=f"{last.mensagem} Veja também {listed(names, 4)}."
        )
    return kept

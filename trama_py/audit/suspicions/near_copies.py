"""`quase_copias`: many test rows have a training row far nearer than chance allows."""

from collections.abc import Iterator

import numpy as np

from ...language import say, to_say
from ...table.frames import Columns
from .axes import row_number
from .finding import AuditedSplit, Finding
from .sample import Variable, sample_size, some_rows_of
from .search import Check, Search

_PROBES = 200
_MOST_MEASURES = 30
_NEIGHBOUR = 10  # A row's distance to this neighbour is the usual distance around it.
_NEAR = 0.1  # Of that distance.
_LEAST_SHARE = 0.1


def near_copy_findings(search: Search) -> Iterator[Finding]:
    split = search.split
    if any(finding.tipo == "grupo" and finding.forca > 0.9 for finding in search.found):
        return  # An individual's rows are all but copies, and that was already said.
    names = _measures(split)
    if len(names) < 2:
        return
    train, test = _points(split, names)
    if len(train) < 4 * _NEIGHBOUR or len(test) < 10:
        return
    test = test[:: len(test) // _PROBES + 1]
    squares = (test**2).sum(axis=1)[:, None] + (train**2).sum(axis=1) - 2 * test @ train.T
    closest = np.sort(np.partition(squares, 2 * _NEIGHBOUR, axis=1)[:, : 2 * _NEIGHBOUR], axis=1)
    nearest, usual, wider = np.sqrt(closest[:, [0, _NEIGHBOUR - 1, -1]].clip(min=0)).T
    # Equal rows are counted among the failures. Near ones are common by chance where the rows fill few dimensions.
    is_near = (nearest > 1e-6) & (nearest < _NEAR * usual)
    dimensions = np.log(2) / np.nanmedian(np.log(wider / usual))
    share, by_chance = float(is_near.mean()), _NEIGHBOUR * _NEAR**dimensions
    if is_near.sum() >= 8 and share >= _LEAST_SHARE + 2 * by_chance:
        message = say(
            "{share:.0%} das linhas examinadas do teste têm no treino uma quase igual, bem mais perto do que o acaso "
            "explica. Se são cópias com ruído, faça-as depois de dividir, e só no treino. Se são medidas de um mesmo "
            'indivíduo, divida com estrategia="grupo".',
            share=share,
        )
        yield Finding("quase_copias", (), message, share)


def _measures(split: AuditedSplit) -> list[str]:
    """Numeric columns of many values and few gaps, but for ids."""
    rows, names = some_rows_of(split.train), []
    for name, column in split.test.items():
        if column.kind != "number" or name in (split.response, *split.design):
            continue
        variable = Variable(split.train[name].take(rows))
        if variable.count >= 20 and variable.present.mean() > 0.9 and row_number(name, variable) is None:
            names.append(name)
        if len(names) == _MOST_MEASURES:
            break
    return names


def _points(split: AuditedSplit, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The complete rows, standardised. Of a long table, a band of one measure: a sample would part the copies."""
    along = split.train[names[0]].numbers()
    half_band = sample_size(len(along)) / len(along) / 2
    sampled = some_rows_of(split.train)
    low, high = np.nanquantile(along[sampled], [0.5 - half_band, 0.5 + half_band])
    sample = np.column_stack([split.train[name].take(sampled).numbers() for name in names])

    def points_of(side: Columns) -> np.ndarray:
        values = side[names[0]].numbers()
        rows = np.flatnonzero((values >= low) & (values <= high))[: 2 * len(sampled)]
        points = np.column_stack([side[name].take(rows).numbers() for name in names])
        points = (points - np.nanmean(sample, axis=0)) / np.nanstd(sample, axis=0)
        return points[np.isfinite(points).all(axis=1)]

    return points_of(split.train), points_of(split.test)


CHECK = Check("quase_copias", near_copy_findings, to_say("{share:.0%} do teste"), needs_response=False)

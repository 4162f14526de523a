"""The variances of a linear fit under its design: which rows go together, and when no grouping of them will do."""

import numpy as np
import pandas as pd

from ...errors import listed, shown
from ...language import say, to_say
from ...splitting.designs.base import Design
from ...splitting.designs.in_space import InSpace
from ...splitting.designs.in_time import InTime
from ..scoring.units import stretches
from .robust import Sandwich, Variances

# A series' memory is judged on the mean residuals of this many pieces, in which passing noise cancels out.
_PIECES = 60
_FEWEST_INSTANTS = 20
_FEWEST_MEMORIES = 14  # A series that is shorter than this many times its memory cannot be told from a random walk.
_LONG_MEMORY = 0.6  # From this correlation between pieces, a stretch is made five memories long.
_FEWEST_STRETCHES = 3
_MOST_SHARED = 0.1  # Of a panel's term, the share that may come from what all subjects have in common at an instant.

_WEAK_CORRELATION = 0.1
_FEWEST_REGIONS = 5


Clustered = tuple[Variances | None, list[str]]  # None if no term can be tested; and what to tell the reader.


def clustered(sandwich: Sandwich, design: Design, subjects: dict[str, np.ndarray]) -> Clustered:
    if isinstance(design, InTime):
        return _in_time(sandwich, design, subjects)
    if isinstance(design, InSpace):
        return _in_space(sandwich, design)
    groups = np.asarray(design.clusters())
    note = to_say("Erros robustos (CR2) por {count} linhas distintas, cada uma com as suas cópias.")
    if design.names:
        note = to_say("Erros robustos (CR2) por {count} grupos de {names}.")
    return sandwich.by_units(groups), [say(note, count=groups.max() + 1, names=listed(design.names))]


def _in_time(sandwich: Sandwich, design: InTime, subjects: dict[str, np.ndarray]) -> Clustered:
    distinct, ranks = np.unique(design.instants, return_inverse=True)
    instants = len(distinct)
    pieces = min(instants, _PIECES)
    piece_of_row = ranks * pieces // instants
    correlation = _serial_correlation(sandwich.residuals, piece_of_row)
    memories = pieces * (1 - correlation)
    wanders = memories < _FEWEST_MEMORIES
    if correlation > _LONG_MEMORY and not wanders:  # A predictor that wanders too takes up part of their wandering.
        correlations = [_serial_correlation(term, piece_of_row) for term in sandwich.influence().T[1:]]
        wanders = pieces * (1 - max(correlations, default=0)) < _FEWEST_MEMORIES / 2
    doubts = []
    if instants < _FEWEST_INSTANTS:
        doubt = to_say("Não há testes para o que varia no tempo: são precisos {least} instantes, e há {count}.")
        doubts.append(say(doubt, least=_FEWEST_INSTANTS, count=instants))
    elif wanders:
        doubt = to_say(
            "Não há testes para o que varia no tempo: os resíduos vagueiam como um passeio aleatório, e um preditor "
            "sem efeito pareceria ter. Modele a variação de um instante ao seguinte, ou inclua a resposta anterior."
        )
        doubts.append(say(doubt))
    if doubts and not subjects:
        return None, doubts
    if instants < 5:  # Too few to share out among stretches.
        units = ranks
    elif correlation > _LONG_MEMORY:
        units = ranks * max(_FEWEST_STRETCHES, int(memories / 5)) // instants
    else:
        units = stretches(ranks)
    variances = sandwich.by_units(units)
    notes = [say("Erros robustos (CR2) por {count} trechos de tempo.", count=units.max() + 1)]
    for name, of_row in subjects.items():
        variances = _two_way(variances, sandwich.by_units(of_row), sandwich.by_rows())
        notes.append(say("Também por {name}, cujos valores voltam de um instante a outro.", name=shown(name)))
    if doubts:
        variances.values[_shared_by_instant(sandwich.influence().T, ranks) > _MOST_SHARED] = np.nan
    return variances, [*notes, *doubts]


def _serial_correlation(residuals: np.ndarray, pieces: np.ndarray) -> float:
    """Between the mean residuals of one piece and the next, by von Neumann's ratio."""
    means = np.bincount(pieces, residuals) / np.bincount(pieces)
    spread = np.square(means - means.mean()).sum()
    if spread <= 1e-20 * np.square(residuals).mean():  # The fit has a term for each instant.
        return 0.0
    return float(1 - np.square(np.diff(means)).sum() / (2 * spread))


def _two_way(first: Variances, second: Variances, by_rows: np.ndarray) -> Variances:
    """Each grouping counts the rows' own variances, so these are taken off once. Neither may be undercut."""
    values = np.maximum(first.values + second.values - by_rows, np.maximum(first.values, second.values))
    total = first.values + second.values
    freedom = total**2 / (first.values**2 / first.freedom + second.values**2 / second.freedom)
    return Variances(values, freedom)


def _shared_by_instant(influence: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each term, the share of its variance that comes from comparing instants, and not the rows of one."""
    sizes = np.bincount(ranks)
    return np.array([(np.bincount(ranks, row) ** 2 / sizes).sum() / (row @ row) for row in influence])


def _in_space(sandwich: Sandwich, design: InSpace) -> Clustered:
    """While neighbouring blocks have like residuals, they are merged four at a time."""
    units = design.clusters()
    points = np.empty(units.max() + 1, complex)
    points[units] = design.points  # One of each block.
    across, up = np.floor(points.real / design.recipe.bloco), np.floor(points.imag / design.recipe.bloco)
    cells = (across - across.min()) + 1j * (up - up.min())
    correlation, pairs = _neighbour_correlation(sandwich.residuals, units, cells)
    if correlation * np.sqrt(pairs) < 1.3:  # Chance gives as much one time in ten.
        correlation = 0
    side = 1
    while correlation > _WEAK_CORRELATION:
        side *= 2
        merged, cells = pd.factorize(cells.real // 2 + 1j * (cells.imag // 2))
        units = merged[units]
        if len(cells) < _FEWEST_REGIONS:
            note = say(
                "Não há testes: os resíduos se parecem de um bloco a outro por quase todo o mapa, e um preditor sem "
                "efeito pareceria ter. Inclua preditores que expliquem essa tendência, como as coordenadas."
            )
            return None, [note]
        # Few regions measure it poorly. At twice the distance, it falls to about its square.
        correlation = max(_neighbour_correlation(sandwich.residuals, units, cells)[0], correlation**2)
    note = to_say("Erros robustos (CR2) por {count} blocos do mapa.")
    if side > 1:
        note = to_say("Erros robustos (CR2) por {count} regiões de {side} × {side} blocos, pois vizinhos se parecem.")
    return sandwich.by_units(units), [say(note, count=len(cells), side=side)]


def _neighbour_correlation(residuals: np.ndarray, units: np.ndarray, cells: np.ndarray) -> tuple[float, int]:
    """Moran's, between cells that share an edge, and the number of such pairs. A cell is at x + iy."""
    totals = np.bincount(units, residuals) / np.sqrt(np.bincount(units))
    neighbours = pd.Index(cells).get_indexer(pd.Index(np.r_[cells + 1, cells + 1j]))
    products = (np.tile(totals, 2) * totals[neighbours])[neighbours >= 0]
    if not products.any():
        return 0.0, 0
    return float(products.mean() / np.square(totals).mean()), len(products)

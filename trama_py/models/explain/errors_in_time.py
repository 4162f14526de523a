"""A linear fit's variances after a split in time: by stretches, by a panel's subjects, or none at all.

A series' memory is how long it takes to forget a shock. One that never forgets wanders, as a random walk does.
"""

import numpy as np

from ...errors import shown
from ...language import say, to_say
from ..panel import Subjects
from ..scoring.units import FEWEST_INSTANTS, means_by, ranks_of, runs_of, stretches
from .robust import Sandwich, Variances

_PIECES = 60  # Memory is judged on the means of this many pieces of the series, in which passing noise cancels out.
# Lengths of a series, in memories.
_SHORT_SERIES, _WANDERING_SERIES, _SHORTEST_STRETCH = 25, 7.5, 5
_FEWEST_STRETCHES = 3
_MOST_REFITTED = 5  # More slopes than this would bend to the few pieces.
_MOST_SHARED = 0.1  # Of a panel's term, the share that may come from what all subjects have in common at an instant.


def variances_in_time(
    sandwich: Sandwich, x: np.ndarray, instants: np.ndarray, subjects: Subjects | None
) -> tuple[Variances | None, list[str]]:
    """None if no term can be tested; and what to tell the reader."""
    ranks = ranks_of(instants)
    units, doubts = _stretches_and_doubts(sandwich.residuals, x, ranks)
    if doubts and subjects is None:
        return None, doubts
    variances = sandwich.by_units(units)
    notes = [say("Erros robustos (CR2) por {count} trechos de tempo.", count=units.max() + 1)]
    if subjects is not None:
        variances = _two_way(variances, sandwich.by_units(subjects.of_row), sandwich.by_rows())
        notes.append(say("Também por {name}, cujos valores voltam de um instante a outro.", name=shown(subjects.name)))
    if doubts:
        variances.values[_shared_by_instant(sandwich, ranks) > _MOST_SHARED] = np.nan
    return variances, [*notes, *doubts]


def _stretches_and_doubts(residuals: np.ndarray, x: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's stretch, and why what varies in time cannot be tested, if it cannot."""
    count = ranks.max() + 1
    if count < FEWEST_INSTANTS:
        doubt = to_say("Não há testes para o que varia no tempo: são precisos {least} instantes, e há {count}.")
        units = ranks_of(stretches(ranks))  # Under five instants, some stretches are empty.
        return units, [say(doubt, least=FEWEST_INSTANTS, count=count)]
    pieces = runs_of(ranks, min(count, _PIECES))
    series = means_by(pieces, residuals)
    is_flat = series.var() <= 1e-20 * residuals.var()  # The fit has a term for each instant.
    memories = _length_in_memories(series)
    if is_flat or memories >= _SHORT_SERIES:
        return stretches(ranks), []
    units = runs_of(ranks, max(_FEWEST_STRETCHES, int(memories / _SHORTEST_STRETCH)))
    if not _wanders(series, [means_by(pieces, predictor) for predictor in x]):
        return units, []
    doubt = to_say(
        "Não há testes para o que varia no tempo: os resíduos vagueiam como um passeio aleatório, e um preditor "
        "sem efeito pareceria ter. Modele a variação de um instante ao seguinte, ou inclua a resposta anterior."
    )
    return units, [say(doubt)]


def _length_in_memories(series: np.ndarray) -> float:
    """Its length times (1 - its autocorrelation), by von Neumann's ratio. A random walk gives about 3."""
    if not np.ptp(series):
        return np.inf
    return float(np.square(np.diff(series)).sum() / (2 * series.var()))


def _wanders(residuals: np.ndarray, predictors: list[np.ndarray]) -> bool:
    """Whether the residuals do, given the means of each piece.

    A slow predictor takes up part of their wandering by chance, which hides it just when a test would be wrong. Slopes
    fitted to the steps from one piece to the next are not fooled so.
    """
    slow = [series for series in predictors if _length_in_memories(series) < _SHORT_SERIES]
    slow = sorted(slow, key=_length_in_memories)[:_MOST_REFITTED]
    if not slow:
        return _length_in_memories(residuals) < _WANDERING_SERIES
    standardised = np.array([series / series.std() for series in slow])
    slopes = np.linalg.lstsq(np.diff(standardised).T, np.diff(residuals), rcond=None)[0]
    own = _length_in_memories(residuals - slopes @ standardised)
    slowest = min(own, _length_in_memories(slow[0]))  # A predictor that wanders too makes it likelier, and worse.
    return (own + slowest) / 2 < _WANDERING_SERIES


def _two_way(first: Variances, second: Variances, by_rows: np.ndarray) -> Variances:
    """Each grouping counts the rows' own variances, so these are taken off once. The result is at least either."""
    total = first.values + second.values
    values = np.maximum(total - by_rows, np.maximum(first.values, second.values))
    freedom = total**2 / (first.values**2 / first.freedom + second.values**2 / second.freedom)  # Satterthwaite's.
    return Variances(values, freedom)


def _shared_by_instant(sandwich: Sandwich, ranks: np.ndarray) -> np.ndarray:
    """For each term, the share of its variance that comes from comparing instants, and not the rows of one."""
    between = np.square(sandwich.influence(ranks)) / np.bincount(ranks)[:, None]
    return between.sum(axis=0) / sandwich.plain_variances

"""`imputacao`: gaps were filled with the mean or the median of the row's own class."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from ..errors import shown
from ..language import say
from .leak import Leak, quoted
from .table import SearchedTable, float_error, precision

_FEWEST_KNOWN = 8  # Rows of a class that were not filled.
_LEAST_SURPRISE = log(1e5)
_LEAST_SURPRISE_OF_A_SPIKE = log(100)
_FEWEST_VALUES_FOR_A_SPIKE = 12
_FEWEST_IN_A_HEAP = 5
_MOST_ELSEWHERE = 0.55  # A fill's share of the other classes, against its share of its own.
_NEIGHBOURS = np.r_[-3:0, 1:4]  # The values that a spike must stand above.
# Real data have spikes too, so height alone can never reach the bar: the spike must also halve the other values.
_MOST_FOR_HEIGHT = 3.5


class Fill(NamedTuple):
    """A value that may have filled a class's gaps. `surprise` is minus the logarithm of its chance by luck."""

    of_class: int
    value: float
    rows: int
    surprise: float
    is_median: bool = False


class Counts:
    """How many rows of each class have each distinct value of a predictor.

    A sample's centre is only near the table's, so `slack` is the room that it gets, in standard deviations.
    """

    def __init__(self, column: np.ndarray, responses: np.ndarray, classes: np.ndarray, is_a_sample: bool) -> None:
        codes = np.searchsorted(classes, responses).clip(max=len(classes) - 1)
        known = ~np.isnan(column) & (classes[codes] == responses)
        self.values, places = np.unique(column[known], return_inverse=True)
        shape = len(classes), len(self.values)
        self.table = np.bincount(codes[known] * shape[1] + places, minlength=shape[0] * shape[1]).reshape(shape)
        self.totals = self.table.sum(axis=0)
        self.sizes = self.table.sum(axis=1)
        self.slack = 4 / np.sqrt(self.sizes) if is_a_sample else np.zeros(len(classes))


def fills_by_class(table: SearchedTable) -> Iterator[Leak]:
    if not len(table.classes):
        return
    for place in np.flatnonzero(table.repeats):
        name = table.names[place]
        fills = _fills(Counts(table.sample[place], table.sample_responses, table.classes, table.is_sampled))
        if fills and table.is_sampled:
            fills = _fills(Counts(table.numbers(name), table.all_responses, table.classes, False))
        if fills and (not table.has_sides or _reach_the_test(table, name, fills)):
            yield _leak(table, name, fills)


def _fills(counts: Counts) -> list[Fill]:
    if len(counts.values) < 3:
        return []
    means = list(_means(counts))
    if sum(fill.surprise for fill in means) >= _LEAST_SURPRISE:
        return means
    return _medians(counts) if len(counts.values) >= _FEWEST_VALUES_FOR_A_SPIKE else []


def _means(counts: Counts) -> Iterator[Fill]:
    """In each class, a repeated value that no other class has, and that is the class's mean."""
    values = counts.values
    repeated = (counts.table >= 2) & (counts.table == counts.totals)
    for of_class in np.flatnonzero(repeated.any(axis=1)).tolist():
        own, size = counts.table[of_class], counts.sizes[of_class]
        distances = np.abs(values - own @ values / size)
        spread = np.sqrt(own @ distances**2 / size)
        near = np.flatnonzero(repeated[of_class] & (distances <= spread * (0.02 + counts.slack[of_class])))
        if not len(near):
            continue
        is_a_sample = counts.slack[of_class] > 0
        place = near[own[near].argmax() if is_a_sample else distances[near].argmin()]
        if size - own[place] < _FEWEST_KNOWN:
            continue
        value, others = values[place], values[(own > 0) & (values != values[place])]
        short = float(f"{value:.3g}")  # Arithmetic leaves 0.1999998 for 0.2, which is no finer for that.
        as_meant = short if abs(short - value) < 1e-5 * abs(value) else value
        tolerance = precision(np.array([as_meant])) + float_error(np.array([spread]))
        from_the_others_mean = distances[place] * size / (size - own[place])
        is_the_mean = is_a_sample or from_the_others_mean <= tolerance
        if not is_the_mean or _is_halfway(value, others):
            continue
        nearly_as_common = np.count_nonzero(own >= max(own[place] / 2, 2))
        chance = tolerance * nearly_as_common / spread  # That one of those values is the mean by luck.
        is_off_the_grid = precision(others) > 5 * tolerance and tolerance < spread / 50
        if is_off_the_grid or chance < 1e-3:
            yield Fill(of_class, value, own[place], np.inf if is_off_the_grid else -log(chance))


def _is_halfway(value: float, others: np.ndarray) -> bool:
    """Whether it is midway between its neighbours, as the centre of a designed experiment is."""
    above = np.searchsorted(others, value)
    neighbours = others[max(above - 1, 0) : above + 1]
    return bool(abs(neighbours.mean() - value) <= float_error(neighbours))


def _medians(counts: Counts) -> list[Fill]:
    """Spikes at the medians of nearly all classes, which real data seldom have at different values."""
    classes = np.flatnonzero(counts.sizes >= _FEWEST_KNOWN + 4).tolist()
    spikes: list[Fill] = []
    for tried, of_class in enumerate(classes, 1):
        if spike := _spike(counts, of_class):
            spikes.append(spike)
        if tried - len(spikes) > len(classes) / 4:
            return []
    if len({spike.value for spike in spikes}) < 2:
        return []
    return spikes if np.mean([spike.surprise for spike in spikes]) >= _LEAST_SURPRISE_OF_A_SPIKE else []


def _spike(counts: Counts, of_class: int) -> Fill | None:
    """The class's median, if it is far commoner than the values beside it, as it is not in the other classes."""
    own, size = counts.table[of_class], counts.sizes[of_class]
    reached = own.cumsum()
    place = int(np.searchsorted(reached, size / 2))
    rows, known = own[place], size - own[place]
    if rows < 2 or known < max(_FEWEST_KNOWN, 0.75 * rows) or np.count_nonzero(own) < 5:
        return None
    usual = _usual_if_a_spike(counts, of_class, place)
    # Filling with the median leaves as many rows above it as below, but for those that truly had that value.
    below = reached[place] - rows
    imbalance = max(abs(known - 2 * below) - counts.slack[of_class] * known, 0)
    if not usual or imbalance > 2 * usual:
        return None
    height = min((rows - usual) ** 2 / (rows + usual) / 2, _MOST_FOR_HEIGHT)
    chance_of_halving = _rival_spikes(own, rows) * (2 * imbalance + 2) / known
    return Fill(of_class, counts.values[place], rows, height - log(chance_of_halving), is_median=True)


def _rival_spikes(own: np.ndarray, rows: int) -> int:
    """The values that are nearly as common, or are spikes too, as round numbers are: any could have been the median."""
    padded = np.pad(own, 2)
    beside = np.max([padded[:-4], padded[1:-3], padded[3:-1], padded[4:]], axis=0)
    is_a_spike = (own >= max(rows / 8, 4)) & (own >= 3 * beside)
    return int(np.count_nonzero(is_a_spike | (own >= 0.65 * rows)))


def _usual_if_a_spike(counts: Counts, of_class: int, place: int) -> int:
    """The most rows that a value beside `place` has, if `place` stands out in this class alone; or else 0."""
    own = counts.table[of_class]
    beside = place + _NEIGHBOURS
    usual = own[beside[(beside >= 0) & (beside < len(own))]].max(initial=1)
    is_among_the_commonest = np.count_nonzero(own > own[place]) <= 1  # Zero may be commoner.
    stands_out = own[place] >= 1.4 * usual and is_among_the_commonest
    return usual if stands_out and _is_its_own(counts, of_class, place) else 0


def _is_its_own(counts: Counts, of_class: int, place: int) -> bool:
    """Whether the other classes seldom have the value. A heap that they share is natural, or one fill for all rows."""
    own = counts.table[of_class]
    elsewhere = counts.totals - own
    commoner_values = np.count_nonzero(elsewhere > elsewhere[place])
    if elsewhere[place] >= _FEWEST_IN_A_HEAP and commoner_values <= 1:
        return False
    return bool(elsewhere[place] / elsewhere.sum() <= _MOST_ELSEWHERE * own[place] / own.sum())


def _reach_the_test(table: SearchedTable, name: str, fills: list[Fill]) -> bool:
    """Whether the test has a filled row; and for medians, which are also real values, two of their spikes."""
    counts = Counts(table.numbers(name)[table.held_out], table.all_responses[table.held_out], table.classes, False)
    reached = [(fill, place) for fill in fills for place in np.flatnonzero(counts.values == fill.value).tolist()]
    if not fills[0].is_median:
        return bool(reached)
    return sum(_usual_if_a_spike(counts, fill.of_class, place) > 0 for fill, place in reached) >= 2


def _leak(table: SearchedTable, name: str, fills: list[Fill]) -> Leak:
    largest = max(fills, key=lambda fill: fill.rows)
    column = quoted(name)
    message = say(
        "As lacunas de {column} foram preenchidas conforme {response}, e agora entregam a classe: {rows} linhas da "
        "classe {level} têm {value:.6g}, que é a média ou a mediana dessa classe. Divida a tabela com as lacunas, e "
        "preencha os dois lados com um só valor, tirado do treino: {code}.",
        column=shown(name),
        response=shown(table.response),
        rows=int(largest.rows),
        level=shown(table.class_name(table.classes[largest.of_class])),
        value=float(largest.value),
        code=f"teste[{column}].fillna(treino[{column}].median())",
    )
    return Leak("imputacao", (name,), message)

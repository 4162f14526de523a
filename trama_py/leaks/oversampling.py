"""`sinteticas`: rows of a class lie on the segment between two of its other rows, as SMOTE makes them."""

from collections.abc import Iterator
from math import comb

import numpy as np

from ..errors import shown
from ..language import say
from .leak import Leak
from .segments import Segments, nearest
from .table import FLOAT32_ERROR, SearchedTable, centred, precision

_ALWAYS_SEARCHED_UP_TO = 20_000  # Rows. A longer table must first end in a block of one class.
_MOST_COLUMNS = 30
_PROBES = 24
_ROUGH_PROBES = 100
_NEIGHBOURS = 32
_ORIGINAL_NEIGHBOURS = 16
_FEWEST_EXACT = 4


def synthetic_rows(table: SearchedTable) -> Iterator[Leak]:
    if len(table.classes) < 2 or len(table.names) < 2:
        return
    if table.size > _ALWAYS_SEARCHED_UP_TO and not _block_at_the_end(table.sample_responses):
        return
    points = ClassPoints(table)
    by_size = sorted(points.rows, key=lambda value: len(points.rows[value]))
    # SMOTE leaves only one class alone, so two classes are enough to try.
    suspects = [value for value in dict.fromkeys([table.all_responses[-1], *by_size]) if value in points.rows]
    for value in suspects[:2]:
        if found := points.exact(value) or points.blurred(value):
            yield _leak(table, value, *found)
            return


def _block_at_the_end(responses: np.ndarray) -> int:
    """How many rows end the table in one class, if that class is a minority of the rows before them; or else 0."""
    is_last_class = responses == responses[-1]
    length = int(is_last_class[::-1].argmin())
    before = is_last_class[: len(responses) - length]
    return length if length >= max(5, len(responses) / 100) and 0 < before.mean() < 0.5 else 0


class ClassPoints:
    """The rows of each class, as points in the predictors that vary the most. SMOTE takes none with gaps."""

    def __init__(self, table: SearchedTable) -> None:
        self.table = table
        spreads = centred(table.sample)[0].std(axis=1)
        usable = np.flatnonzero((spreads > 0) & np.isfinite(spreads) & ~np.isnan(table.sample).any(axis=1))
        self.places = usable[np.argsort(-spreads[usable], kind="stable")[:_MOST_COLUMNS]]
        self.spreads = spreads[self.places]
        self.sample = table.sample[self.places]
        self.is_whole = table.is_whole[self.places]
        self.rows = {value: np.flatnonzero(table.all_responses == value) for value in table.classes}

    def points(self, rows: np.ndarray) -> np.ndarray:
        if not self.table.is_sampled:
            return self.sample[:, rows].T
        return np.nan_to_num(np.array([self.table.numbers(self.table.names[place], rows) for place in self.places]).T)

    def exact(self, value: float) -> tuple[int, int] | None:
        """The rows on a segment and the rows tried, if a class that is as large has hardly any such row."""
        size = len(self.rows[value])
        controls = [rows for other, rows in self.rows.items() if other != value and len(rows) >= 0.8 * size]
        if not controls or np.count_nonzero(~self.is_whole) < 2:
            return None
        found = self._exactly_between(self.rows[value], only_new_values=True)
        if found.sum() < _FEWEST_EXACT:
            return None
        if all(self._exactly_between(rows, only_new_values=False).mean() > found.mean() / 5 for rows in controls):
            return None
        return int(found.sum()), len(found)

    def _exactly_between(self, rows: np.ndarray, only_new_values: bool) -> np.ndarray:
        """For the last few of `rows`, whether each is between two others, to the fractional columns' last digit."""
        probes = np.flatnonzero(self.table.held_out[rows])[-_PROBES:]
        if len(rows) < 8 or not len(probes):
            return np.zeros(1, bool)
        points = self.points(rows)
        neighbours = nearest(points[probes], points, _NEIGHBOURS)
        fractional = ~self.is_whole
        points = points[:, fractional] / self.spreads[fractional]
        segments = Segments(points, probes, neighbours)
        if np.count_nonzero(segments.misses.max(axis=1) < 1e-2) < _FEWEST_EXACT:  # A quick look, before the exact one.
            return np.zeros(len(probes), bool)

        tolerances = np.array([2 * precision(column) for column in self.sample[fractional]])
        tolerances /= self.spreads[fractional]
        is_on_it = (segments.misses <= tolerances + tolerances.max()).all(axis=1)
        # A column that is the same at both ends of a segment shows nothing.
        moves = np.abs(segments.span) > 20 * tolerances
        if only_new_values:  # Real rows that are in line repeat the values of a grid.
            moves &= np.array([(points == point).sum(axis=0) == 1 for point in points[probes]])
        moving_columns = moves.sum(axis=1)
        is_unlikely = segments.chances(moving_columns) < 0.01
        return is_on_it & (moving_columns >= 2) & is_unlikely & ~segments.are_interpolated(rows)

    def blurred(self, value: float) -> tuple[int, int] | None:
        """As `exact`, for rows that were rounded or cut to whole numbers, but still end the table and even its classes.

        The rows at the end must lie between earlier rows far more often than those do themselves.
        """
        rows, appended = self.rows[value], self._appended(value)
        if not appended or len(self.places) < 2:
            return None
        originals, added = self.points(rows[:-appended]), rows[-appended:]
        added = self.points(added[self.table.held_out[added]][-_ROUGH_PROBES:])
        if len(originals) < 5 or len(added) < 5:
            return None
        around = originals[nearest(added, originals, _ORIGINAL_NEIGHBOURS)]
        is_a_copy = (around == added[:, None]).all(axis=2).any(axis=1)
        if is_a_copy.mean() > 0.9:  # The split reports those as such.
            return None
        if self._roughly_between(added[-10:], around[-10:]).mean() < 0.4:  # A quick look spares most tables the rest.
            return None
        found = self._roughly_between(added, around)
        if found.mean() < 0.8:
            return None
        tried = np.arange(min(len(originals), _ROUGH_PROBES))
        others = nearest(originals[tried], originals, _ORIGINAL_NEIGHBOURS + 1, itself=tried)
        usual = self._roughly_between(originals[tried], originals[others])
        if _chance_of_so_many(found, usual) > 1e-4:
            return None
        return int(found.sum()), len(found)

    def _appended(self, value: float) -> int:
        """How many rows of the class end the table, if with them it is exactly as large as the largest other; or 0."""
        rows, responses = self.rows[value], self.table.all_responses
        largest_other = max(len(others) for other, others in self.rows.items() if other != value)
        if value != responses[-1] or len(rows) != largest_other:
            return 0
        is_sorted = rows[0] == len(responses) - len(rows)  # Which hides where the class's own rows end.
        return len(rows) // 3 if is_sorted else _block_at_the_end(responses)

    def _roughly_between(self, points: np.ndarray, around: np.ndarray) -> np.ndarray:
        """Whether a segment between two of each point's `around` passes through what rounds or truncates to it."""
        room = np.array([2 * precision(column) for column in self.sample])
        whole = 1 - FLOAT32_ERROR
        # A whole number may have been rounded, or cut towards 0.
        low = points - np.where(self.is_whole, np.where(points > 0, 0.5, whole), room)
        high = points + np.where(self.is_whole, np.where(points < 0, 0.5, whole), room)
        # Each column lets the segment in for a part of its way, from 0 to 1. Those parts must overlap.
        first, second = np.triu_indices(around.shape[1], 1)
        start, step = around[:, first], around[:, second] - around[:, first]
        crossings = (low[:, None] - start) / step, (high[:, None] - start) / step
        enters = np.minimum(*crossings).max(axis=2).clip(min=0)
        leaves = np.maximum(*crossings).min(axis=2).clip(max=1)
        return (enters <= leaves).any(axis=1)


def _chance_of_so_many(found: np.ndarray, usual: np.ndarray) -> float:
    """Fisher's exact test that `found` is true no more often than `usual`."""
    total = int(found.sum() + usual.sum())
    ways = sum(comb(len(found), count) * comb(len(usual), total - count) for count in range(found.sum(), total + 1))
    return ways / comb(len(found) + len(usual), total)


def _leak(table: SearchedTable, value: float, found: int, tried: int) -> Leak:
    message = say(
        "A classe {level} de {response} tem linhas sintéticas, como as do SMOTE, que misturam o treino e o teste: "
        "{found} das {tried} examinadas estão no segmento entre duas outras. Divida a tabela original, e ponha o SMOTE "
        "no modelo: proteger(imblearn.pipeline.make_pipeline(SMOTE(), modelo)).",
        level=shown(table.class_name(value)),
        response=shown(table.response),
        found=found,
        tried=tried,
    )
    return Leak("sinteticas", (), message)

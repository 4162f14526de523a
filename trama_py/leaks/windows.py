"""`janela`: in time's order, a column is a linear filter of the response, with weight on its present or future."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..errors import shown
from ..language import say
from .leak import Leak, quoted
from .table import FLOAT32_ERROR, SearchedTable, centred, float_error, precision, present
from .timelines import Timeline, as_it_stands, rearranged

_PROBES = 250
_SCATTERED = np.arange(_PROBES) * (5**0.5 - 1) / 2 % 1  # Even steps could keep in time with a panel's series.
_WIDTHS = [*range(2, 32), 36, 40, 45, 48, 50, 52, 60, 72, 90, 96, 100, 120, 168, 180, 200, 250, 252, 365]
_MARGIN = 400  # More rows than any window has.
# A rolling sum changes by the response that enters it, less the one that leaves. These are their rows, from now.
_WINDOWS = np.array(
    sorted({(ahead, ahead - width) for width in _WIDTHS for ahead in (0, (width - 1) // 2, width // 2)})
)
_BEST_WINDOWS = 6
_REACH = 8  # Of a filter with any weights, in rows to each side.
_LEAST_SURPRISE = 25
_FEW_SERIES = 7


class Stretch:
    """The response along a timeline, and the predictors at some rows of it, the probes, and at the two before each."""

    def __init__(self, table: SearchedTable, timeline: Timeline) -> None:
        self.timeline = timeline
        length = len(timeline.rows)
        self.probes = np.arange(2, length)
        if length > _PROBES:
            self.probes = self.probes[np.unique((_SCATTERED * len(self.probes)).astype(int))]
        rows = timeline.rows[self.probes - np.arange(3)[:, None]]
        self.now, self.before, self.two_before = np.split(table.predictors(rows.ravel()), 3, axis=1)
        self._table = table

    @cached_property
    def _responses(self) -> np.ndarray:
        table, rows = self._table, self.timeline.rows
        return _padded(table.responses(rows) if table.is_sampled else table.sample_responses[rows])

    @cached_property
    def _series(self) -> np.ndarray:
        return _padded(self.timeline.series)

    def response(self, ahead: np.ndarray) -> np.ndarray:
        """A row for each of `ahead`: the response so many rows after each probe."""
        return self._responses[self.probes + _MARGIN + ahead[:, None]]

    def changes(self, windows: np.ndarray) -> np.ndarray:
        """A row for each window: how its sum changes at each probe, NaN where it spans two series."""
        entering, leaving = (self.probes + _MARGIN + ahead[:, None] for ahead in windows.T)
        changes = self._responses[entering] - self._responses[leaving]
        return np.where(self._series[entering] == self._series[leaving], changes, np.nan)

    def bends(self) -> np.ndarray:
        """The response's second differences along the whole stretch, after a margin of NaN."""
        return np.diff(self._responses, 2, prepend=[np.nan, np.nan])

    def turns(self) -> np.ndarray:
        """For each of all windows, whether its change grows (1) or shrinks (-1) at each probe."""
        steps = np.diff(self._responses, prepend=np.nan).astype(np.float32)
        around = np.lib.stride_tricks.sliding_window_view(steps, 2 * _MARGIN + 1)
        entering, leaving = (around[:, _MARGIN + ahead][self.probes] for ahead in _WINDOWS.T)
        return _signs(entering - leaving).T


def _padded(values: np.ndarray) -> np.ndarray:
    gap = np.full(_MARGIN, np.nan)
    return np.concatenate([gap, values, gap])


def _signs(values: np.ndarray) -> np.ndarray:
    """0 for a gap."""
    signs = np.sign(values, dtype=np.float32)
    signs[np.isnan(signs)] = 0
    return signs


def unshifted_windows(table: SearchedTable) -> Iterator[Leak]:
    if not table.response_is_a_number and len(table.classes) != 2:
        return
    left = table.distinct >= 3  # A flag fits by luck.
    stretch = Stretch(table, as_it_stands(table))
    for place in _windows_along(stretch, left):
        left[place] = False
        yield _leak(table, table.names[place], stretch.timeline)
    left &= _follow_the_response(table)
    if not left.any():
        return
    for timeline in rearranged(table):
        stretch = Stretch(table, timeline)
        for place in _windows_along(stretch, left & _are_smooth(stretch)):
            left[place] = False
            yield _leak(table, table.names[place], timeline)


def _follow_the_response(table: SearchedTable) -> np.ndarray:
    """Which predictors rise with the response, as its windows do. Only for those is it worth sorting the table."""
    columns, response = centred(table.sample)[0], centred(table.sample_responses)[0]
    return columns @ response > 2 * np.linalg.norm(columns, axis=1) * response.std()


def _are_smooth(stretch: Stretch) -> np.ndarray:
    """Which predictors resemble their previous row, as a rolling mean does in its own order, yet change in a series."""
    series = stretch.timeline.series
    inside = series[stretch.probes] == series[stretch.probes - 1]
    changes = (np.abs(stretch.now - stretch.before)[:, inside] > 0).any(axis=1)
    now, before = centred(stretch.now)[0], centred(stretch.before)[0]
    are_smooth = changes & ((now * before).sum(axis=1) > 0.25 * (now**2).sum(axis=1))
    if np.count_nonzero(np.diff(series)) >= _FEW_SERIES:
        return are_smooth
    # Sorted by a scale of 1 to 5, all that follows the scale looks smooth. A window also goes further in two rows.
    in_one, in_two = (np.abs(stretch.now - earlier) for earlier in (stretch.before, stretch.two_before))
    known = ~np.isnan(in_one + in_two)
    return are_smooth & (in_two.sum(axis=1, where=known) > 1.1 * in_one.sum(axis=1, where=known))


def _windows_along(stretch: Stretch, is_tried: np.ndarray) -> list[int]:
    """The places of the predictors that are windows of the response."""
    places = np.flatnonzero(is_tried)
    if not len(places) or len(stretch.probes) < 8:
        return []
    found = {*_short_filters(stretch, places), *_rolling_sums(stretch, places), *_exponential_means(stretch, places)}
    found = {place for place in found if not _is_too_regular(stretch.now[place], stretch.before[place])}
    return sorted(found) if found and not _follows_a_formula(stretch) else []


def _is_too_regular(now: np.ndarray, before: np.ndarray) -> bool:
    """Whether a column is a flag, or a counter that nearly always moves by one same step."""
    steps = (now - before)[np.abs(now - before) > 0]
    if len(steps) < 8 or len(np.unique(present(now))) < 3:
        return True
    return bool(np.isclose(steps, np.median(steps)).mean() > 0.8)


def _misfits(columns: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The standard error of each column's regression on `terms`, over the probes with no gap; NaN if those are few."""
    used = ~np.isnan(columns) & ~np.isnan(terms).any(axis=0)
    terms = centred(terms)[0]
    terms = np.vstack([terms / terms.std(), np.ones(used.shape[1])])
    columns = centred(columns)[0] * used
    # Each column has its own gaps, and so its own cross-products of the terms.
    products = (used[:, None] * terms) @ terms.T
    products = np.nan_to_num(products) + 1e-10 * np.eye(len(terms))
    weights = np.linalg.solve(products, (columns @ terms.T)[..., None])[..., 0]
    freedom = used.sum(axis=1) - len(terms)
    squares = ((columns - weights @ terms * used) ** 2).sum(axis=1)
    return np.where(freedom >= 8, np.sqrt(squares / freedom), np.nan)


def _follows_a_formula(stretch: Stretch) -> bool:
    """Whether the past tells the response exactly, as in a line, a sine or a cycle. No filter then needs more."""
    bends = stretch.bends()
    tolerance = 4 * float_error(stretch.response(np.array([0])))
    places = np.flatnonzero(np.abs(bends) > tolerance)[-_PROBES:]
    if len(places) < 8:  # A line.
        return True
    # In a cycle, the bends are those of some fixed number of rows before.
    repeats = np.abs(bends[places - np.arange(1, _MARGIN)[:, None]] - bends[places])
    compared = np.maximum(np.count_nonzero(~np.isnan(repeats), axis=1), len(places) / 2)
    if ((repeats <= tolerance).sum(axis=1) > 0.8 * compared).any():
        return True
    # A sine or a curve is a fixed mix of its last few values.
    now = stretch.response(np.array([0]))
    past = stretch.response(np.arange(-min(_REACH, len(stretch.probes) // 6), 0))
    return bool(_misfits(now, past)[0] < np.nanstd(now - past[-1]) / 100 + float_error(now))


def _short_filters(stretch: Stretch, places: np.ndarray) -> Iterator[int]:
    """Filters with any weights on the nearest rows, such as a difference or a Gaussian window."""
    reach = min(_REACH, len(stretch.probes) // 8)
    around = stretch.response(np.arange(-reach, reach + 1))
    columns = stretch.now[places]
    misfits = _misfits(columns, around)
    harmless = [around[:reach], around[[reach]]]  # The past alone; and the present alone, which restates the response.
    if not stretch.timeline.is_dated:
        harmless.append(around[reach + 1 :])
    complete = ~np.isnan(around).any(axis=0)
    for index in np.flatnonzero(misfits < centred(columns)[0].std(axis=1) / 20):
        column = np.where(complete, columns[index], np.nan)
        if misfits[index] > precision(column) or _rarely_changes(column):
            continue
        if np.unique(around[:, ~np.isnan(column)], axis=1).shape[1] < len(around) + 8:  # Repeats add no evidence.
            continue
        bar = 10 * (misfits[index] + float_error(column))
        if all(_misfits(column[None], terms)[0] > bar for terms in harmless):
            yield places[index]


def _rarely_changes(column: np.ndarray) -> bool:
    """A few steps, such as those of a sorted table, can be fitted by luck."""
    return int((np.abs(np.diff(column)) > 0).sum()) < max(3 * _REACH, len(column) / 10)


def _rolling_sums(stretch: Stretch, places: np.ndarray) -> Iterator[int]:
    """Rolling means and sums, which are still told when many rows do not fit: those at the ends of a panel's series."""
    # The screen: the column bends up and down where some window does, mostly and by three standard errors.
    turns, of_windows = _signs((stretch.now - 2 * stretch.before + stretch.two_before)[places]), stretch.turns()
    agreement = np.einsum("cp,wp->cw", turns, of_windows)  # `@` would wake BLAS's threads, which then hold a core.
    compared = np.minimum(np.abs(turns).sum(axis=1, keepdims=True), np.abs(of_windows).sum(axis=1))
    agrees = agreement > np.maximum(0.35 * compared, 3 * np.sqrt(compared))
    for index in np.flatnonzero(agrees.any(axis=1)):
        place = places[index]
        windows = _WINDOWS[np.argsort(-agreement[index])[:_BEST_WINDOWS]]
        steps, changes = stretch.now[place] - stretch.before[place], stretch.changes(windows)
        for tolerance in _tolerances(stretch.now[place]):
            shares, counts = _shares_that_fit(steps, changes, tolerance)
            best = np.argmax(shares * counts)
            if shares[best] < 0.3:
                continue
            rivals = _shares_that_fit(steps, stretch.changes(_rivals_of(*windows[best])), tolerance)[0]
            if _is_beyond_luck(shares[best], counts[best], rivals.max()):
                yield place
                break


def _rivals_of(entering: int, leaving: int) -> np.ndarray:
    """Windows that would fit as well if the fit were luck: one a row longer or shorter, and those of the past."""
    width = entering - leaving
    beside = [(entering - 1, leaving), (entering, leaving + 1), (entering, leaving - 1)]
    earlier = [(entering - shift, leaving - shift) for shift in range(1, 25)]
    shifted = [(-1, -1 - other) for other in range(max(width - 4, 1), width + 2)]
    return np.array(beside + earlier + shifted)


def _exponential_means(stretch: Stretch, places: np.ndarray) -> Iterator[int]:
    """Such a mean moves a fixed share of the way from its last value to the response."""
    steps = (stretch.now - stretch.before)[places]
    responses = stretch.response(np.array([0, -1, -2, 1]))
    # The screen: the column nearly always steps towards the response, and stops short of it.
    agreement = _signs(steps) * _signs(responses[0] - stretch.now[places])
    for index in np.flatnonzero(agreement.sum(axis=1) > 0.7 * np.abs(agreement).sum(axis=1)):
        place = places[index]
        # The first way is to the present response. Its rivals are those to other rows, and the response's own step.
        ways = np.vstack([responses - stretch.before[place], responses[0] - responses[1]])
        only_restates = np.abs(stretch.now[place] - responses[0]) < np.abs(ways[0]) / 100
        ways[0, only_restates] = 0
        for tolerance in _tolerances(stretch.now[place]):
            shares, counts = _shares_that_fit(steps[index], ways, tolerance)
            if shares[0] >= 0.3 and _is_beyond_luck(shares[0], counts[0], shares[1:].max()):
                yield place
                break


def _tolerances(column: np.ndarray) -> list[float]:
    """For a step between two values. A column of tenths may be exact, as a mean of ten whole numbers is, or rounded."""
    exact, rounded = 2 * float_error(column), 2 * precision(column)
    return [exact, rounded] if rounded > 2 * exact else [rounded]


def _shares_that_fit(steps: np.ndarray, changes: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `changes`: the share of `steps` that are one multiple of it, among so many that are not 0."""
    ratios = np.sort(np.where((np.abs(steps) > tolerance) & (changes != 0), steps / changes, np.nan), axis=1)
    known = np.count_nonzero(~np.isnan(ratios), axis=1)
    # If over a quarter of the ratios are one number, it is one of their quartiles.
    tried = np.take_along_axis(ratios, (known[:, None] * [0.25, 0.5, 0.75]).astype(int), axis=1)
    expected = tried[..., None] * changes[:, None]
    moves = np.maximum(np.abs(steps), np.abs(expected)) > tolerance
    fits = moves & (np.abs(steps - expected) <= tolerance + FLOAT32_ERROR * np.abs(expected))
    best = fits.sum(axis=2).argmax(axis=1)
    each = np.arange(len(changes))
    counts = moves[each, best].sum(axis=1)
    return fits[each, best].sum(axis=1) / np.maximum(counts, 8), counts


def _is_beyond_luck(share: float, count: int, rival_share: float) -> bool:
    """Where rows often fit by luck, as with a response of few values, nearly all must fit."""
    luck = max(rival_share, 0.02)
    is_often_luck = luck > share / 4
    if share <= luck or (is_often_luck and share < 0.9):
        return False
    # The logarithm of a likelihood ratio, for each row.
    surprise = share * np.log(share / luck)
    if share < 1:
        surprise += (1 - share) * np.log((1 - share) / (1 - luck))
    return bool(count * surprise >= _LEAST_SURPRISE)


def _leak(table: SearchedTable, name: str, timeline: Timeline) -> Leak:
    response = quoted(table.response)
    code = f"dados[{response}].shift(1).rolling(7).mean()"
    if timeline.by:
        series = ", ".join(map(quoted, timeline.by))
        code = f"dados.groupby([{series}])[{response}].transform(lambda y: y.shift(1).rolling(7).mean())"
    message = say(
        "{column} sai exatamente de uma janela de {response} que inclui a própria linha ou as seguintes, como uma "
        "média móvel centrada ou sem shift. Na hora de prever, esses valores ainda não existem. Com as linhas na ordem "
        "do tempo, use só o passado, como em {code}.",
        column=shown(name),
        response=shown(table.response),
        code=code,
    )
    return Leak("janela", (name,), message)

"""The response on each side."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from ....display.plot import decimal, plain
from ....language import say
from ....table.column import Column
from ....table.frames import check_complete
from ....table.levels import few_whole_values, first_rows
from .style import FILLS, LINES, along_axis, has_an_axis, label_ticks, legend_below, percents, side_name, with_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES = 12
_MOST_LABELLED_BARS = 24


def has_classes(column: Column) -> bool:
    return not has_an_axis(column) or few_whole_values(column)


def class_counts(column: Column) -> dict[str, int]:
    """Rows by class, the largest first."""
    codes, _ = column.groups()
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")
    return dict(zip(column.take(first_rows(codes)[order]).text().to_pylist(), counts[order].tolist(), strict=True))


def without_gaps(name: str, column: Column) -> Column:
    missing = column.missing()
    if missing.all():
        check_complete(name, column)
    return column.take(~missing) if missing.any() else column


def draw_response(ax: "Axes", name: str, sides: dict[str, Column]) -> None:
    sides = {role: without_gaps(name, column) for role, column in sides.items()}
    if has_classes(next(iter(sides.values()))):
        _bars(ax, plain(name), sides)
    else:
        _histograms(ax, plain(name), sides)


def draw_sizes(ax: "Axes", sizes: dict[str, int]) -> None:
    """For sides that name no response."""
    for role, rows in sizes.items():
        ax.bar_label(ax.barh(side_name(role), rows, **FILLS[role]), [decimal(rows)], padding=3)
    ax.set(xticks=[], xlabel=say("linhas"))
    ax.margins(x=0.15)
    ax.invert_yaxis()


def _bars(ax: "Axes", name: str, sides: dict[str, Column]) -> None:
    counts = {role: Counter(class_counts(column)) for role, column in sides.items()}
    totals = sum(counts.values(), Counter[str]())
    classes = [level for level, _ in totals.most_common(_MOST_CLASSES)]
    height = 0.8 / len(sides)
    entries = {}
    for place, (role, column) in enumerate(sides.items()):
        rows = np.array([counts[role][level] for level in classes])
        places = np.arange(len(classes)) - 0.4 + (place + 0.5) * height
        bars = ax.barh(places, rows / len(column), height, **FILLS[role])
        entries[with_rows(role, len(column))] = bars
        if len(classes) * len(sides) <= _MOST_LABELLED_BARS:
            ax.bar_label(bars, [decimal(count) for count in rows.tolist()], padding=3, fontsize="x-small")
    ax.set_yticks(range(len(classes)), [plain(level, 24) for level in classes])
    if hidden := len(totals) - len(classes):
        name = say("{name} (sem as {count} classes menores)", name=name, count=hidden)
    ax.set(xlabel=say("parte das linhas de cada lado"), ylabel=name)
    ax.invert_yaxis()
    ax.margins(x=0.12)
    percents(ax.xaxis)
    legend_below(ax, entries)


def _histograms(ax: "Axes", name: str, sides: dict[str, Column]) -> None:
    values = {role: along_axis(column) for role, column in sides.items()}
    pooled = np.concatenate(list(values.values()))
    edges, clipped = _edges(pooled[np.isfinite(pooled)], min(map(len, values.values())))
    entries = {}
    for role, numbers in values.items():
        shares = np.histogram(np.clip(numbers, edges[0], edges[-1]), edges)[0] / len(numbers)
        entries[with_rows(role, len(numbers))] = ax.stairs(shares, edges, linewidth=2, **LINES[role])
    if clipped:
        name = say("{name} (os extremos contam nas pontas)", name=name)
    ax.set(xlabel=name, ylabel=say("parte das linhas de cada lado"))
    label_ticks(ax.xaxis, next(iter(sides.values())))
    percents(ax.yaxis)
    legend_below(ax, entries)


def _edges(values: np.ndarray, fewest_rows: int) -> tuple[np.ndarray, bool]:
    """The bins, and whether they leave out a long tail that would squeeze all the rest into one."""
    if not len(values):
        return np.array([0.0, 1.0]), False
    least, low, high, most = np.quantile(values, [0, 0.005, 0.995, 1], method="nearest")
    clipped = bool(0 < 2 * (high - low) < most - least)
    if not clipped:
        low, high = least, most
    bins = int(np.clip(2 * fewest_rows ** (1 / 3), 4, 60))
    if (values == np.floor(values)).all() and max(-low, high) < 2**40:  # Each bin takes as many whole numbers.
        step = np.ceil((high - low + 1) / bins)
        return np.arange(low - 0.5, high + step, step), clipped
    return np.histogram_bin_edges([low, high], bins), clipped

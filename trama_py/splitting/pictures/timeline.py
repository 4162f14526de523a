"""The response along time, with the cuts and their margins."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...display.plot import BLACK, GREY, decimal, decimal_commas, plain
from ...table.column import Column
from .response import class_counts, has_classes
from .style import LINES, NAMES, along_axis, counted, is_dated, label_ticks, legend_below, percents

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 200
_ROWS_FOR_A_SHARE = 30


def draw_timeline(
    ax: "Axes", order: str, times: dict[str, Column], name: str, responses: dict[str, Column], left_out: int
) -> None:
    places = {role: along_axis(column) for role, column in times.items()}
    if not responses:
        starts = np.cumsum([0, *map(len, places.values())])
        ranks = (start + np.argsort(np.argsort(x)) + 1.0 for start, x in zip(starts, places.values(), strict=False))
        name, responses = "linhas acumuladas", dict(zip(places, map(Column, ranks), strict=True))
    rows, first = sum(map(len, places.values())), next(iter(responses.values()))
    level = min(counts := class_counts(first), key=counts.__getitem__) if has_classes(first) else None
    points = _MOST_POINTS if level is None else int(np.clip(rows // _ROWS_FOR_A_SHARE, 6, 60))
    entries: dict[str, object] = {}
    averaged = False
    for role, x in places.items():
        y = along_axis(responses[role]) if level is None else _is(responses[role], level)
        finite = np.isfinite(x) & np.isfinite(y)
        periods = _periods(x[finite], max(points * len(x) // rows, 2))
        groups = pd.DataFrame({"x": x[finite], "y": y[finite]}).groupby(periods)
        means, marker = groups.mean(), "o" if groups.ngroups < 4 else ""
        (entries[counted(role, len(x), "linha")],) = ax.plot(means["x"], means["y"], marker=marker, **LINES[role])
        if level is None and groups.ngroups < finite.sum():
            low, high = groups["y"].quantile(np.array([0.1, 0.9])).unstack().to_numpy().T
            ax.fill_between(means["x"], low, high, color=LINES[role]["color"], alpha=0.2, linewidth=0)
            averaged = True
    for before, after in pairwise(places):
        start = places[after].min()
        _draw_cut(ax, start, f"{NAMES[after]}: {_instant(times[after], int(places[after].argmin()))}")
        if left_out:
            span = ax.axvspan(places[before].max(), start, facecolor="none", edgecolor=GREY, hatch="xxx", linewidth=0)
            entries[f"margem: {decimal(left_out)} linha{'s' * (left_out > 1)} de fora"] = span
    if level is None:
        ax.set_ylabel(plain(name, 40) + "\n(média, e de 10% a 90% das linhas)" * averaged)
        label_ticks(ax.yaxis, first) if is_dated(first) else decimal_commas(ax.yaxis)
    else:
        ax.set_ylabel(f"parte com {plain(name, 20)} = {plain(level, 20)}")
        ax.set_ylim(0, min(1.3 * ax.get_ylim()[1], 1.05))
        percents(ax.yaxis)
    ax.set_xlabel(plain(order))
    label_ticks(ax.xaxis, next(iter(times.values())))
    legend_below(ax, entries)


def _is(column: Column, level: str) -> np.ndarray:
    codes, _ = column.groups()
    some_row = np.empty(codes.max() + 1, np.intp)
    some_row[codes] = np.arange(len(codes))
    return (np.array(column.take(some_row).text().to_pylist(), object) == level)[codes].astype(float)


def _periods(x: np.ndarray, most: int) -> np.ndarray:
    """Each instant by itself if there are few, or else as many of them to each period."""
    ranks, instants = pd.factorize(x, sort=True)
    return ranks // -(-max(len(instants), 1) // most)


def _instant(column: Column, row: int) -> str:
    return plain(column.take(np.array([row])).text()[0].as_py())


def _draw_cut(ax: "Axes", place: float, text: str) -> None:
    ax.axvline(place, color=BLACK, linewidth=1)
    paper = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1}
    at = {"xycoords": ("data", "axes fraction"), "xytext": (4, -2), "textcoords": "offset points"}
    ax.annotate(text, (place, 1), rotation=90, va="top", fontsize="small", bbox=paper, **at)  # type: ignore[arg-type]

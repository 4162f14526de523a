"""The response along time, with the cuts and their margins."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ....display.plot import BLACK, GREY, localise_ticks, plain
from ....language import say, say_count
from ....table.column import Column
from ....table.levels import first_rows
from .response import class_counts, has_classes
from .style import LINES, along_axis, is_dated, label_ticks, legend_below, percents, side_name, with_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 200
_ROWS_FOR_A_SHARE = 30


def draw_timeline(
    ax: "Axes", order: str, times: dict[str, Column], name: str, responses: dict[str, Column], left_out: int
) -> None:
    places = {role: along_axis(column) for role, column in times.items()}
    if not responses:
        name, responses = say("linhas acumuladas"), _running_counts(places)
    if has_classes(next(iter(responses.values()))):
        entries = _draw_rarest_class(ax, places, name, responses)
    else:
        entries = _draw_means(ax, places, name, responses)
    for before, after in pairwise(places):
        start = places[after].min()
        _draw_cut(ax, start, f"{side_name(after)}: {_instant(times[after], int(places[after].argmin()))}")
        if left_out:
            span = ax.axvspan(places[before].max(), start, facecolor="none", edgecolor=GREY, hatch="xxx", linewidth=0)
            entries[say_count("margem: {count:,} linha de fora", "margem: {count:,} linhas de fora", left_out)] = span
    ax.set_xlabel(plain(order))
    label_ticks(ax.xaxis, next(iter(times.values())))
    legend_below(ax, entries)


def _running_counts(places: dict[str, np.ndarray]) -> dict[str, Column]:
    """What stands in for a response: each row's rank in time."""
    counts, before = {}, 0
    for role, x in places.items():
        counts[role] = Column(before + np.argsort(np.argsort(x)) + 1.0)
        before += len(x)
    return counts


def _draw_rarest_class(
    ax: "Axes", places: dict[str, np.ndarray], name: str, responses: dict[str, Column]
) -> dict[str, object]:
    counts = class_counts(next(iter(responses.values())))
    rarest = min(counts, key=lambda level: counts[level])
    rows = sum(map(len, places.values()))
    points = int(np.clip(rows // _ROWS_FOR_A_SHARE, 6, 60))
    entries: dict[str, object] = {}
    for role, x in places.items():
        periods = _by_period(x, _indicator(responses[role], rarest), points * len(x) // rows)
        entries[with_rows(role, len(x))] = _draw_line(ax, role, periods.mean())
    ax.set_ylabel(say("parte com {name} = {level}", name=plain(name, 20), level=plain(rarest, 20)))
    ax.set_ylim(0, min(1.3 * ax.get_ylim()[1], 1.05))
    percents(ax.yaxis)
    return entries


def _draw_means(
    ax: "Axes", places: dict[str, np.ndarray], name: str, responses: dict[str, Column]
) -> dict[str, object]:
    rows = sum(map(len, places.values()))
    label = plain(name, 40)
    entries: dict[str, object] = {}
    for role, x in places.items():
        periods = _by_period(x, along_axis(responses[role]), _MOST_POINTS * len(x) // rows)
        means = periods.mean()
        entries[with_rows(role, len(x))] = _draw_line(ax, role, means)
        if (periods.size() > 1).any():
            low, high = periods["y"].quantile(np.array([0.1, 0.9])).unstack().to_numpy().T
            ax.fill_between(means["x"], low, high, color=LINES[role]["color"], alpha=0.2, linewidth=0)
            label = say("{name}\n(média, e de 10% a 90% das linhas)", name=plain(name, 40))
    ax.set_ylabel(label)
    response = next(iter(responses.values()))
    if is_dated(response):
        label_ticks(ax.yaxis, response)
    else:
        localise_ticks(ax.yaxis)
    return entries


def _draw_line(ax: "Axes", role: str, means: pd.DataFrame) -> object:
    (line,) = ax.plot(means["x"], means["y"], marker="o" if len(means) < 4 else "", **LINES[role])
    return line


def _indicator(column: Column, level: str) -> np.ndarray:
    """1 for each row of that class, and 0 for the others."""
    codes, _ = column.groups()
    texts = np.array(column.take(first_rows(codes)).text().to_pylist(), object)
    return (texts == level)[codes].astype(float)


def _by_period(x: np.ndarray, y: np.ndarray, points: int) -> Any:
    """The finite rows, grouped: each instant by itself if there are few, or else as many instants to each period."""
    finite = np.isfinite(x) & np.isfinite(y)
    ranks, instants = pd.factorize(x[finite], sort=True)
    instants_a_period = math.ceil(max(len(instants), 1) / max(points, 2))
    return pd.DataFrame({"x": x[finite], "y": y[finite]}).groupby(ranks // instants_a_period)


def _instant(column: Column, row: int) -> str:
    return plain(column.take(np.array([row])).text()[0].as_py())


def _draw_cut(ax: "Axes", place: float, text: str) -> None:
    ax.axvline(place, color=BLACK, linewidth=1)
    paper = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1}
    at = {"xycoords": ("data", "axes fraction"), "xytext": (4, -2), "textcoords": "offset points"}
    ax.annotate(text, (place, 1), rotation=90, va="top", fontsize="small", bbox=paper, **at)  # type: ignore[arg-type]

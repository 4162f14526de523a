"""Figures over many seeds."""

from typing import TYPE_CHECKING

import numpy as np

from ....display.plot import BLACK, BLUE, decimal, localise_ticks, plain
from ....language import say
from .style import legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_spread(ax: "Axes", figures: dict[str, np.ndarray]) -> None:
    """A row for each figure and a dot for each seed, none of them named. Several figures each have their own scale."""
    entries: dict[str, object] = {}
    for row, values in enumerate(figures.values()):
        if np.isfinite(values).any():
            entries = _draw_row(ax, row, values[np.isfinite(values)], own_scale=len(figures) > 1)
    ax.set_yticks(range(len(figures)), [plain(name, 30) for name in figures])
    ax.set_ylim(len(figures) - 0.5, -0.6)
    if len(figures) > 1:
        ax.set(xlim=(-0.22, 1.22), xticks=[], xlabel=say("cada medida na sua escala, do menor valor ao maior"))
    else:
        localise_ticks(ax.xaxis)
    if entries:
        legend_below(ax, entries)


def _draw_row(ax: "Axes", row: int, values: np.ndarray, own_scale: bool) -> dict[str, object]:
    """Returns the legend's entries."""
    low, mean, high = values.min(), values.mean(), values.max()
    x, mean_x = values, mean
    if own_scale and high > low:
        x, mean_x = (values - low) / (high - low), (mean - low) / (high - low)
    elif own_scale:
        x, mean_x = np.full(len(values), 0.5), 0.5
    ranks = np.argsort(np.argsort(values))
    jitter = (ranks * 0.618 % 1 - 0.5) * 0.36  # Steps of the golden ratio keep equal values from hiding one another.
    dots = ax.scatter(x, row + jitter, 22, BLUE, alpha=0.7, linewidths=0)
    (line,) = ax.plot([mean_x, mean_x], [row - 0.25, row + 0.25], color=BLACK, linewidth=2)
    places = max(2 - int(np.floor(np.log10(high - low))), 0) if high > low else 3
    ax.text(mean_x, row - 0.28, decimal(mean, places), ha="center", va="bottom", fontsize="small")
    if own_scale and high > low:
        ax.text(-0.03, row, decimal(low, places), ha="right", va="center", fontsize="small")
        ax.text(1.03, row, decimal(high, places), ha="left", va="center", fontsize="small")
    return {say("uma seed"): dots, say("média"): line}

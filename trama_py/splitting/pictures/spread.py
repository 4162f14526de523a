"""Figures over many seeds."""

from typing import TYPE_CHECKING

import numpy as np

from ...display.plot import BLACK, BLUE, decimal, decimal_commas, plain
from .style import legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_spread(ax: "Axes", figures: dict[str, np.ndarray]) -> None:
    """A row for each figure and a dot for each seed, none of them named. Several figures each have their own scale."""
    entries: dict[str, object] = {}
    for row, found in enumerate(figures.values()):
        if not len(values := found[np.isfinite(found)]):
            continue
        low, mean, high = values.min(), values.mean(), values.max()
        x = np.append(values, [low, mean, high])
        if len(figures) > 1:
            x = (x - low) / (high - low) if high > low else np.full(len(x), 0.5)
        # Equal values would hide one another.
        jitter = (np.argsort(np.argsort(values)) * 0.618 % 1 - 0.5) * 0.36
        entries["uma seed"] = ax.scatter(x[:-3], row + jitter, 22, BLUE, alpha=0.7, linewidths=0)
        (entries["média"],) = ax.plot([x[-2]] * 2, [row - 0.25, row + 0.25], color=BLACK, linewidth=2)
        places = max(2 - int(np.floor(np.log10(high - low))), 0) if high > low else 3
        ax.text(x[-2], row - 0.28, decimal(mean, places), ha="center", va="bottom", fontsize="small")
        if len(figures) > 1 and high > low:
            ax.text(-0.03, row, decimal(low, places), ha="right", va="center", fontsize="small")
            ax.text(1.03, row, decimal(high, places), ha="left", va="center", fontsize="small")
    ax.set_yticks(range(len(figures)), [plain(name, 30) for name in figures])
    ax.set_ylim(len(figures) - 0.5, -0.6)
    if len(figures) > 1:
        ax.set(xlim=(-0.22, 1.22), xticks=[], xlabel="cada medida na sua escala, do menor valor ao maior")
    else:
        decimal_commas(ax.xaxis)
    if entries:
        legend_below(ax, entries)

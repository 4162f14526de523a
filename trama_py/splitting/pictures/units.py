"""The units that a design holds out: the groups' sizes, and a map of the blocks."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...display.plot import BLACK, GREY, decimal, decimal_commas, plain
from ...errors import ml_extra
from .style import FILLS, LINES, counted, legend_below, percents

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 60
_MOST_RANGES = 8
_MOST_SQUARES = 2500
_MOST_DOTS = 5000


def draw_groups(ax: "Axes", name: str, sizes: dict[str, np.ndarray]) -> None:
    """`sizes` has the rows of each group."""
    few = sum(map(len, sizes.values())) <= _MOST_BARS
    bars = (_a_bar_each if few else _by_size)(ax, plain(name, 40), sizes)
    texts = (f"{counted(role, len(rows), 'grupo')}, {decimal(int(rows.sum()))} linhas" for role, rows in sizes.items())
    legend_below(ax, dict(zip(texts, bars, strict=True)))


def _a_bar_each(ax: "Axes", name: str, sizes: dict[str, np.ndarray]) -> list[object]:
    starts = np.cumsum([0, *(len(rows) + 1 for rows in sizes.values())])
    bars: list[object] = [
        ax.bar(start + np.arange(len(rows)), np.sort(rows)[::-1], **FILLS[role])
        for start, (role, rows) in zip(starts, sizes.items(), strict=False)
    ]
    ax.set(xticks=[], xlabel=f"grupos de {name}, do maior ao menor em cada lado", ylabel="linhas do grupo")
    ax.locator_params("y", integer=True)
    decimal_commas(ax.yaxis)
    return bars


def _by_size(ax: "Axes", name: str, sizes: dict[str, np.ndarray]) -> list[object]:
    least, most = min(rows.min() for rows in sizes.values()), max(rows.max() for rows in sizes.values())
    spaced = np.geomspace if most > 50 * least else np.linspace
    edges = np.unique(np.round(spaced(least, most + 1, _MOST_RANGES + 1)).astype(int))
    places, width = np.arange(len(edges) - 1), 0.8 / len(sizes)
    bars: list[object] = [
        ax.bar(places - 0.4 + (place + 0.5) * width, np.histogram(rows, edges)[0] / len(rows), width, **FILLS[role])
        for place, (role, rows) in enumerate(sizes.items())
    ]
    ends = zip(edges[:-1].tolist(), (edges[1:] - 1).tolist(), strict=True)
    ax.set_xticks(places, [decimal(a) + f" a\n{decimal(b)}" * (b > a) for a, b in ends], fontsize="x-small")
    ax.set(xlabel=f"linhas em cada grupo de {name}", ylabel="parte dos grupos de cada lado")
    percents(ax.yaxis)
    return bars


def draw_blocks(ax: "Axes", names: tuple[str, ...], points: dict[str, np.ndarray], side: float, left_out: int) -> None:
    """Each point is one complex number. Rows in the margin are on no side, and so leave a gap."""
    corners = {role: pd.unique(np.floor(p.real / side) + 1j * np.floor(p.imag / side)) for role, p in points.items()}
    every_point, entries = np.concatenate(list(points.values())), dict[str, object]()
    few_rows, few_blocks = len(every_point) <= _MOST_DOTS, sum(map(len, corners.values())) <= _MOST_SQUARES
    for role, own in corners.items():
        entries[counted(role, len(own), "bloco")] = ml_extra("matplotlib.patches").Patch(**FILLS[role])
        if few_blocks:
            squares = (own[:, None] + np.array([0, 1, 1 + 1j, 1j])) * side
            style = FILLS[role] | {"linewidth": 0.3} | ({} if few_rows else {"facecolor": "none"})
            if few_rows and left_out:
                style = {"facecolor": "none", "edgecolor": GREY, "linewidth": 0.3}
            outlines = np.stack([squares.real, squares.imag], axis=-1)
            ax.add_collection(ml_extra("matplotlib.collections").PolyCollection(outlines, **style))
    size = float(np.clip(3000 / len(every_point), 3, 10))
    if few_rows and few_blocks and left_out:  # Filled blocks would hide the gap.
        for (role, own), marker in zip(points.items(), "o^s", strict=False):
            ax.scatter(own.real, own.imag, 3 * size, LINES[role]["color"], marker=marker, linewidths=0)
    elif few_rows and few_blocks:
        dots = ax.scatter(every_point.real, every_point.imag, size, BLACK, edgecolors="white", linewidths=size / 20)
        entries["linhas"] = dots
    else:
        _paint(ax, points, every_point)
    if left_out:
        entries[f"margem: {decimal(left_out)} de fora"] = ml_extra("matplotlib.patches").Patch(fc="white", ec=GREY)
    ax.set(xlabel=plain(names[0]), ylabel=plain(names[1]))
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale()
    ax.locator_params(nbins=5)
    decimal_commas(ax.xaxis, ax.yaxis)
    legend_below(ax, entries)


def _paint(ax: "Axes", points: dict[str, np.ndarray], every_point: np.ndarray) -> None:
    """Each cell of a fine grid takes the side of one of its rows, so that no side is drawn over another."""
    x, y = every_point.real, every_point.imag
    cell = max(np.ptp(x), np.ptp(y)) / np.clip(len(x) ** 0.5 / 2, 60, 300)
    columns, rows = ((x - x.min()) / cell).astype(np.intp), ((y - y.min()) / cell).astype(np.intp)
    sides = np.repeat(np.arange(len(points)), [len(own) for own in points.values()])
    order, image = np.random.default_rng(0).permutation(len(x)), np.full((rows.max() + 1, columns.max() + 1), np.nan)
    image[rows[order], columns[order]] = sides[order]
    colours = ml_extra("matplotlib.colors").ListedColormap([FILLS[role]["facecolor"] for role in points])
    extent = (x.min(), x.min() + cell * image.shape[1], y.min(), y.min() + cell * image.shape[0])
    ax.imshow(image, colours, vmin=0, vmax=len(points) - 1, origin="lower", extent=extent, interpolation="nearest")

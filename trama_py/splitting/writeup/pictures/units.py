"""The units that a design holds out: the groups' sizes, and a map of the blocks."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ....display.plot import BLACK, GREY, decimal, localise_ticks, plain
from ....errors import ml_extra
from ....language import say, say_count
from .style import FILLS, LINES, legend_below, percents, side_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 60
_MOST_RANGES = 8
_MOST_SQUARES = 2500
_MOST_DOTS = 5000


def draw_groups(ax: "Axes", name: str, sizes: dict[str, np.ndarray]) -> None:
    """`sizes` has the rows of each group."""
    if sum(map(len, sizes.values())) <= _MOST_BARS:
        bars = _a_bar_each(ax, plain(name, 40), sizes)
    else:
        bars = _by_size(ax, plain(name, 40), sizes)
    texts = [
        say_count(
            "{side}: {count:,} grupo, {rows:,} linhas",
            "{side}: {count:,} grupos, {rows:,} linhas",
            len(rows),
            side=side_name(role),
            rows=int(rows.sum()),
        )
        for role, rows in sizes.items()
    ]
    legend_below(ax, dict(zip(texts, bars, strict=True)))


def _a_bar_each(ax: "Axes", name: str, sizes: dict[str, np.ndarray]) -> list[object]:
    starts = np.cumsum([0, *(len(rows) + 1 for rows in sizes.values())])
    bars: list[object] = [
        ax.bar(start + np.arange(len(rows)), np.sort(rows)[::-1], **FILLS[role])
        for start, (role, rows) in zip(starts, sizes.items(), strict=False)
    ]
    ax.set(xticks=[], xlabel=say("grupos de {name}, do maior ao menor em cada lado", name=name))
    ax.set_ylabel(say("linhas do grupo"))
    ax.locator_params("y", integer=True)
    localise_ticks(ax.yaxis)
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
    labels = [say("{low:,} a\n{high:,}", low=low, high=high) if high > low else decimal(low) for low, high in ends]
    ax.set_xticks(places, labels, fontsize="x-small")
    ax.set(xlabel=say("linhas em cada grupo de {name}", name=name), ylabel=say("parte dos grupos de cada lado"))
    percents(ax.yaxis)
    return bars


def draw_blocks(ax: "Axes", names: tuple[str, ...], points: dict[str, np.ndarray], side: float, left_out: int) -> None:
    """Each point is one complex number. Rows in the margin are on no side, and so leave a gap."""
    corners = {role: pd.unique(np.floor(p.real / side) + 1j * np.floor(p.imag / side)) for role, p in points.items()}
    every_point = np.concatenate(list(points.values()))
    few_blocks = sum(map(len, corners.values())) <= _MOST_SQUARES
    few_rows = len(every_point) <= _MOST_DOTS
    patch = ml_extra("matplotlib.patches").Patch
    entries: dict[str, object] = {}
    for role, own in corners.items():
        text = say_count("{side}: {count:,} bloco", "{side}: {count:,} blocos", len(own), side=side_name(role))
        entries[text] = patch(**FILLS[role])
        if few_blocks:
            _draw_squares(ax, own, side, _square_style(role, few_rows, left_out))
    size = float(np.clip(3000 / len(every_point), 3, 10))  # Of a dot: the more rows, the smaller.
    if not few_rows or not few_blocks:
        _paint(ax, points, every_point)
    elif left_out:
        for (role, own), marker in zip(points.items(), "o^s", strict=False):
            ax.scatter(own.real, own.imag, 3 * size, LINES[role]["color"], marker=marker, linewidths=0)
    else:
        dots = ax.scatter(every_point.real, every_point.imag, size, BLACK, edgecolors="white", linewidths=size / 20)
        entries[say("linhas")] = dots
    if left_out:
        entries[say("margem: {count:,} de fora", count=left_out)] = patch(fc="white", ec=GREY)
    ax.set(xlabel=plain(names[0]), ylabel=plain(names[1]))
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale()
    ax.locator_params(nbins=5)
    localise_ticks(ax.xaxis, ax.yaxis)
    legend_below(ax, entries)


def _square_style(role: str, few_rows: bool, left_out: int) -> dict[str, object]:
    if not few_rows:  # The rows are painted under the squares.
        return FILLS[role] | {"linewidth": 0.3, "facecolor": "none"}
    if left_out:  # A filled square would hide the margin's gap.
        return {"facecolor": "none", "edgecolor": GREY, "linewidth": 0.3}
    return FILLS[role] | {"linewidth": 0.3}


def _draw_squares(ax: "Axes", corners: np.ndarray, side: float, style: dict[str, object]) -> None:
    squares = (corners[:, None] + np.array([0, 1, 1 + 1j, 1j])) * side
    outlines = np.stack([squares.real, squares.imag], axis=-1)
    ax.add_collection(ml_extra("matplotlib.collections").PolyCollection(outlines, **style))


def _paint(ax: "Axes", points: dict[str, np.ndarray], every_point: np.ndarray) -> None:
    """Each cell of a fine grid takes the side of one of its rows, so that no side is drawn over another."""
    x, y = every_point.real, every_point.imag
    cell = max(np.ptp(x), np.ptp(y)) / np.clip(len(x) ** 0.5 / 2, 60, 300)
    columns, rows = ((x - x.min()) / cell).astype(np.intp), ((y - y.min()) / cell).astype(np.intp)
    sides = np.repeat(np.arange(len(points)), [len(own) for own in points.values()])
    order = np.random.default_rng(0).permutation(len(x))  # A cell keeps its last row, which must be any side's.
    image = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    image[rows[order], columns[order]] = sides[order]
    colours = ml_extra("matplotlib.colors").ListedColormap([FILLS[role]["facecolor"] for role in points])
    extent = (x.min(), x.min() + cell * image.shape[1], y.min(), y.min() + cell * image.shape[0])
    ax.imshow(image, colours, vmin=0, vmax=len(points) - 1, origin="lower", extent=extent, interpolation="nearest")

"""How the sides are told apart, never by colour alone, and how a column lies along an axis."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...display.plot import BLACK, BLUE, GREY, ORANGE, decimal, decimal_commas, legend
from ...errors import ml_extra
from ...mark.mark import TEST, TRAIN, VALIDATION
from ...table.column import Column
from ...table.kinds import NUMERIC, TIMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMES = {TRAIN: "treino", VALIDATION: "validação", TEST: "teste"}
LINES: dict[str, dict[str, Any]] = {
    TRAIN: {"color": BLUE, "linestyle": "-"},
    VALIDATION: {"color": BLACK, "linestyle": ":"},
    TEST: {"color": ORANGE, "linestyle": "--"},
}
FILLS: dict[str, dict[str, Any]] = {
    TRAIN: {"facecolor": BLUE, "edgecolor": "white", "linewidth": 0},
    VALIDATION: {"facecolor": "#E4E4E4", "edgecolor": GREY, "linewidth": 0, "hatch": "\\" * 4},
    TEST: {"facecolor": ORANGE, "edgecolor": "white", "linewidth": 0, "hatch": "///"},
}
_DATE_FORMATS = ["%Y", "%m/%Y", "%d/%m", "%H:%M", "%H:%M", "%S.%f"]


def counted(role: str, count: int, what: str) -> str:
    return f"{NAMES[role]}: {decimal(count)} {what}{'s' * (count != 1)}"


def legend_below(ax: "Axes", entries: Mapping[str, object]) -> None:
    below = ml_extra("matplotlib.transforms").offset_copy(ax.transAxes, ax.figure, y=-36, units="points")
    options = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below, "frameon": False}
    legend(ax, list(entries.values()), list(entries), ncols=3 if len("".join(entries)) < 66 else 2, **options)


def percents(axis: Any) -> None:
    axis.set_major_formatter(lambda value, _: f"{decimal(100 * value)}%")


def is_dated(column: Column) -> bool:
    return column.kind in TIMES or isinstance(column.values.dtype, pd.PeriodDtype)


def has_an_axis(column: Column) -> bool:
    return column.kind in NUMERIC or is_dated(column)


def along_axis(column: Column) -> np.ndarray:
    """Numbers as they are, and times as matplotlib's days, on their own clock."""
    if not is_dated(column):
        return column.numbers()
    times = column.values.tz_localize(None) if column.kind in TIMES else column.values.to_timestamp()
    return ml_extra("matplotlib.dates").date2num(np.asarray(times))


def label_ticks(axis: Any, column: Column) -> None:
    """Dates are in figures, since the months' names would be in English."""
    if not is_dated(column):
        axis.set_major_locator(ml_extra("matplotlib.ticker").MaxNLocator(6, steps=[1, 2, 5, 10]))
        if 1000 <= axis.get_data_interval()[0] <= axis.get_data_interval()[1] < 3000:  # Years take no separator.
            axis.set_major_formatter(lambda value, _: decimal(value).replace(".", ""))
        else:
            decimal_commas(axis)
        return
    dates = ml_extra("matplotlib.dates")
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    offsets = ["", "", "%Y", "%d/%m/%Y", "%d/%m/%Y", "%d/%m/%Y %H:%M"]
    zeros = ["%Y", "%m/%Y", "%d/%m", "%d/%m", "%H:%M", "%H:%M"]
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator, None, _DATE_FORMATS, offsets, zeros))

"""How the sides are told apart, never by colour alone, and how a column lies along an axis."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ....display.plot import BLACK, BLUE, GREY, ORANGE, decimal, legend, localise_ticks
from ....errors import ml_extra
from ....language import local_number, say, say_count, to_say
from ....mark.mark import TEST, TRAIN, VALIDATION
from ....table.column import Column
from ....table.kinds import NUMERIC, TIMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMES = {TRAIN: to_say("treino"), VALIDATION: to_say("validação"), TEST: to_say("teste")}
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


def side_name(role: str) -> str:
    return say(_NAMES[role])


def with_rows(role: str, rows: int) -> str:
    """A side's entry in the legend."""
    return say_count("{side}: {count:,} linha", "{side}: {count:,} linhas", rows, side=side_name(role))


def legend_below(ax: "Axes", entries: Mapping[str, object]) -> None:
    below = ml_extra("matplotlib.transforms").offset_copy(ax.transAxes, ax.figure, y=-36, units="points")
    options = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below, "frameon": False}
    fits_one_line = len("".join(entries)) < 66
    legend(ax, list(entries.values()), list(entries), ncols=3 if fits_one_line else 2, **options)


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
    if is_dated(column):
        _label_dates(axis)
        return
    axis.set_major_locator(ml_extra("matplotlib.ticker").MaxNLocator(6, steps=[1, 2, 5, 10]))
    least, most = axis.get_data_interval()
    if 1000 <= least <= most < 3000:  # Years take no thousands separator.
        axis.set_major_formatter(lambda value, _: local_number(round(value, 3), ".7g"))
    else:
        localise_ticks(axis)


def _label_dates(axis: Any) -> None:
    """In figures, since matplotlib has the months' names only in English."""
    month, day, date = say("%m/%Y"), say("%d/%m"), say("%d/%m/%Y")
    # Each list has a format for ticks that are years, months, days, hours, minutes and seconds apart.
    formats = ["%Y", month, day, "%H:%M", "%H:%M", "%S.%f"]
    zeros = ["%Y", month, day, day, "%H:%M", "%H:%M"]
    offsets = ["", "", "%Y", date, date, f"{date} %H:%M"]
    dates = ml_extra("matplotlib.dates")
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator, None, formats, offsets, zeros))

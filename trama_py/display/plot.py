"""Results that draw themselves: on matplotlib axes, and as a picture in a notebook."""

import io
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import ml_extra
from ..language import current_language, local_number, speaking

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Okabe and Ito's colours for colour-blind eyes. The first three also differ in grey.
BLUE, ORANGE, BLACK, RED, GREY = "#0072B2", "#E69F00", "#000000", "#D55E00", "#8C8C8C"
PALETTE = (BLUE, ORANGE, BLACK, "#56B4E9", RED, "#009E73", "#CC79A7")
_DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dv"


class Plot:
    """A subclass writes `_draw`, and `_size` if its figure should grow with what it shows."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on matplotlib axes, new ones by default, and return them."""
        if ax is None:
            ax = ml_extra("matplotlib.pyplot").subplots(figsize=self._size(), layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
        self._draw(ax)
        return ax

    def _repr_png_(self) -> bytes | None:
        if find_spec("matplotlib") is None:
            return None
        figure = ml_extra("matplotlib.figure").Figure(figsize=self._size(), layout="constrained")
        self.plot(figure.subplots())
        file = io.BytesIO()
        figure.savefig(file, format="png")
        return file.getvalue()

    def _size(self) -> tuple[float, float]:
        """Width and height, in inches."""
        return 6.4, 4.2

    def _draw(self, ax: "Axes") -> None:
        raise NotImplementedError


def series(number: int) -> dict[str, Any]:
    """The colour, dashes and marker of one of several lines, so that colour is never the only difference."""
    return {
        "color": PALETTE[number % len(PALETTE)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "marker": _MARKERS[number % len(_MARKERS)],
    }


def plain(value: object, most: int = 60) -> str:
    """A user's text for a title or a tick: on one short line, and never read as mathematics ("R$ 1 a R$ 5")."""
    return _one_line(value, most).replace("$", r"\$")


def _one_line(value: object, most: int) -> str:
    text = "".join(character if character.isprintable() else " " for character in str(value))
    if len(text) > most:  # The end stays, since that is where the names of dummies differ.
        text = f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"
    return text


def legend(ax: "Axes", handles: list[Any], names: list[str], **options: Any) -> None:
    """It takes users' texts as they are, even one starting with "_", which matplotlib would leave out."""
    drawn = ax.legend(handles, ["?"] * len(handles), **{"fontsize": "small", **options})
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set(text=_one_line(name, 80), parse_math=False)


def localise_ticks(*axes: Any) -> None:
    """Write the numbers along each given axis (`ax.xaxis`, `ax.yaxis`) as the user's language does."""
    for axis in axes:
        axis.set_major_formatter(partial(_tick, axis, current_language()))


def log_x(ax: "Axes", values: np.ndarray) -> None:
    """A log scale that spans `values`. A short range holds too few powers of ten to be read by them alone."""
    ticker = ml_extra("matplotlib.ticker")
    margin = max((values.max() / values.min()) ** 0.05, 1.001)
    low, high = values.min() / margin, values.max() * margin
    ax.set_xlim(low, high)
    ax.set_xscale("log")
    if high / low < 6:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    else:
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,), numticks=6))
    ax.xaxis.set_minor_locator(ticker.NullLocator())


def decimal(value: float, places: int = 3) -> str:
    """Rounded, with the language's marks for decimals and thousands, and no trailing zeros."""
    rounded = round(value, places) + 0.0  # Adding 0 turns -0 into 0.
    needed_places = len(f"{rounded:.{places}f}".partition(".")[2].rstrip("0"))
    return local_number(rounded, f",.{needed_places}f")


def _tick(axis: Any, language: str, value: float, _position: int) -> str:
    """matplotlib writes the ticks when the figure is shown, by when the language may be another."""
    with speaking(language):
        if axis.get_scale() == "log":
            return local_number(value, ",.6g")
        is_zero = abs(value) < 1e-9 * np.ptp(axis.get_view_interval())  # Steps of 0.1 may pass through 5e-17.
        return "0" if is_zero else local_number(value, ",.12g")

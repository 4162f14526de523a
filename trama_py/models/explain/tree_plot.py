"""Drawing a tree's boxes so that none covers another."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...display.plot import GREY, plain
from ...errors import ml_extra
from ...language import say
from .base import TablePlot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INNER, _LEAF = "#DCEBFA", "#C4E6C0"
# A tree is drawn whole up to the boxes of a full one of depth 5. Of a larger one, only the top is.
_MOST_BOXES, _TOP_BOXES = 63, 31
_POINTS, _LINE_INCHES = 9, 0.15


@dataclass(frozen=True, repr=False, eq=False)
class TreePlot(TablePlot):
    titulo: str

    @cached_property
    def _boxes(self) -> pd.DataFrame:
        """The nodes that are drawn, with their texts, their widths in inches, and their places among themselves."""
        boxes = self._drawn_nodes().set_index("id")
        is_cut_short = ~boxes["folha"] & ~boxes.index.isin(boxes["pai"].dropna())
        lines = [[plain(line, 45) for line in label.split("\n")] for label in boxes["label"]]
        for own, hides_children in zip(lines, is_cut_short, strict=True):
            if hides_children:
                own.append("…")
        return boxes.assign(
            x=pd.Series(horizontal_places(boxes["pai"].to_dict())),
            text=["\n".join(own) for own in lines],
            width=[0.25 + max(map(_inches_wide, own)) for own in lines],
            lines=[len(own) for own in lines],
        )

    def _drawn_nodes(self) -> pd.DataFrame:
        if len(self.dados) <= _MOST_BOXES:
            return self.dados
        depths = -self.dados["y"]
        nodes_down_to = depths.value_counts().sort_index().cumsum()
        return self.dados[depths.map(nodes_down_to) <= _TOP_BOXES]

    @cached_property
    def _spacing(self) -> tuple[float, float]:
        """The inches to a unit of x and of y at which no two boxes touch."""
        boxes = self._boxes.sort_values(["y", "x"])
        before = boxes.groupby("y")[["x", "width"]].shift()
        needed = (boxes["width"] + before["width"]) / 2 / (boxes["x"] - before["x"])
        return needed.fillna(0.5).max(), 0.6 + _LINE_INCHES * boxes["lines"].max()

    def _limits(self) -> tuple[float, float, float, float]:
        boxes = self._boxes
        halves = boxes["width"] / 2 / self._spacing[0]
        return (boxes["x"] - halves).min(), (boxes["x"] + halves).max(), boxes["y"].min() - 0.4, 0.4

    def _inches(self) -> np.ndarray:
        return np.diff(np.reshape(self._limits(), (2, 2))).ravel() * self._spacing

    def _size(self) -> tuple[float, float]:
        width, height = self._inches()
        return max(width + 0.2, 0.3 + 1.4 * _inches_wide(plain(self.titulo)), 4), height + 0.7

    def _draw(self, ax: "Axes") -> None:
        boxes = self._boxes
        title = plain(self.titulo)
        if left_out := len(self.dados) - len(boxes):
            title += "\n" + say("(só o topo: há mais {count} nós em .dados)", count=left_out)
        ax.set_title(title)
        ax.axis("off")
        ax.axis(self._limits())
        figure: Any = ax.figure.figure
        figure.draw_without_rendering()  # It settles the size of the axes. If they are too small, the letters shrink.
        size = _POINTS * min(1, *(np.divide(ax.bbox.size, figure.dpi) / self._inches()))
        answers = {"sim": say("sim"), "não": say("não")}
        write = partial(ax.text, ha="center", va="center", in_layout=False)
        for box in boxes.to_dict("records"):
            x, y = box["x"], box["y"]
            colour, shape = (_LEAF, "square,pad=0.4") if box["folha"] else (_INNER, "round,pad=0.4")
            write(x, y, box["text"], size=size, bbox={"boxstyle": shape, "facecolor": colour, "edgecolor": GREY})
            if y < 0:  # The root has no branch above it.
                start = boxes["x"][box["pai"]]
                ax.plot([start, start, x, x], [y + 1, y + 0.55, y + 0.55, y], color=GREY, linewidth=1)
                write(x, y + 0.55, answers[box["ramo"]], size=0.85 * size, bbox={"color": "white", "pad": 1})


def horizontal_places(parents: dict[Any, Any]) -> dict[int, float]:
    """Tips stand at 1, 2, ..., and a parent between its children. `parents` has each node's, depth first."""
    children = defaultdict(list)
    for node, parent in parents.items():
        children[parent].append(node)
    tips = [node for node in parents if node not in children]
    x = {node: float(count) for count, node in enumerate(tips, 1)}
    for node in reversed(parents):
        if node in children:
            left, right = children[node]
            x[node] = (x[left] + x[right]) / 2
    return x


def _inches_wide(line: str) -> float:
    font = ml_extra("matplotlib.font_manager").FontProperties(size=_POINTS)
    return ml_extra("matplotlib.textpath").text_to_path.get_text_width_height_descent(line, font, False)[0] / 72

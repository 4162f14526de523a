"""The curves as results: a table, a short summary, and a picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..display.plot import GREY, Plot, decimal_commas, legend, series

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class _Curve(Plot):
    dados: pd.DataFrame

    def _size(self) -> tuple[float, float]:
        return 5.5, 5

    def _draw(self, ax: "Axes") -> None:
        lines = self._lines(ax)
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
        ax.grid(alpha=0.25)
        decimal_commas(ax.xaxis, ax.yaxis)
        legend(ax, lines, self._labels(), loc=self._LEGEND)
        if "nota" in self.dados:
            ax.set_title(f"{ax.get_title()}\n(avaliação no treino: otimista)")

    def __repr__(self) -> str:
        return "\n".join([self._title(), *self._labels(), *self.dados.get("nota", [])[:1]])

    _LEGEND = "lower right"

    def _lines(self, ax: "Axes") -> list[Any]:
        raise NotImplementedError

    def _labels(self) -> list[str]:
        raise NotImplementedError

    def _title(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve(_Curve):
    confianca: float
    hand_till: float | None  # Hand and Till's M, when there is a curve for each class.

    def __repr__(self) -> str:
        notes = self.dados.loc[self.dados["youden"], "auc_nota"].fillna(f"IC por {self.dados.attrs['intervalo']}.")
        return "\n".join([super().__repr__(), *notes.unique()])

    def _title(self) -> str:
        return "Curva ROC" + ("" if self.hand_till is None else f" (M de Hand e Till: {_decimal(self.hand_till)})")

    def _labels(self) -> list[str]:
        return [
            f"{row.classe}: AUC {_decimal(row.auc)}"
            + (
                ""
                if pd.isna(row.auc_inf)
                else f" (IC {100 * self.confianca:g}%: {_decimal(row.auc_inf)} a {_decimal(row.auc_sup)})"
            )
            for row in self.dados[self.dados["youden"]].itertuples()
        ]

    def _lines(self, ax: "Axes") -> list[Any]:
        ax.plot([0, 1], [0, 1], color=GREY, linestyle=":")
        ax.set(title=self._title(), xlabel="1 - especificidade", ylabel="sensibilidade (ponto: corte de Youden)")
        curves = self.dados.groupby("classe", sort=False)
        return [
            ax.plot(curve["fpr"], curve["tpr"], markevery=[int(curve["youden"].argmax())], **series(number))[0]
            for number, (_, curve) in enumerate(curves)
        ]


@dataclass(frozen=True, repr=False, eq=False)
class PrCurve(_Curve):
    classes: list[str]

    _LEGEND = "lower left"

    def _title(self) -> str:
        return "Curva de precisão e revocação"

    def _curves(self) -> list[pd.DataFrame]:
        return (
            [curve for _, curve in self.dados.groupby("classe", sort=False)] if "classe" in self.dados else [self.dados]
        )

    def _labels(self) -> list[str]:
        return [
            f"{name}: AP {_decimal(curve['ap'].iloc[0])}"
            for name, curve in zip(self.classes, self._curves(), strict=True)
        ]

    def _lines(self, ax: "Axes") -> list[Any]:
        ax.set(title=self._title(), xlabel="revocação", ylabel="precisão (pontilhado: prevalência)")
        lines = []
        for number, curve in enumerate(self._curves()):
            precision, style = curve["precision"].to_numpy(), series(number)
            lines += ax.step(
                np.r_[0, curve["recall"]], np.r_[precision[0], precision], where="pre", markersize=0, **style
            )
            ax.axhline(curve["prevalencia"].iloc[0], color=lines[-1].get_color(), linestyle=":")
        return lines


def _decimal(value: Any) -> str:
    return f"{value:.3f}".replace(".", ",")

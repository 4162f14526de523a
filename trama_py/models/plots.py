"""The curves as results: a table, a short summary, and a picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..display.plot import GREY, Plot, legend, localise_ticks, series
from ..language import say, say_count

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class _Curve(Plot):
    dados: pd.DataFrame

    _LEGEND_PLACE = "lower right"

    def __repr__(self) -> str:
        return "\n".join([*self._heading(), *self._labels(), *self._notes()])

    def _size(self) -> tuple[float, float]:
        return 5.5, 5

    def _draw(self, ax: "Axes") -> None:
        lines = self._lines(ax)
        heading = self._heading()
        if "nota" in self.dados:
            heading.append(say("(avaliação otimista)"))
        ax.set(title="\n".join(heading), xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
        ax.grid(alpha=0.25)
        localise_ticks(ax.xaxis, ax.yaxis)
        legend(ax, lines, self._labels(), loc=self._LEGEND_PLACE)

    def _heading(self) -> list[str]:
        if "por_fold" not in self.dados.attrs:
            return [self._title()]
        count = len(set(self.dados.attrs["por_fold"]["fold"]))
        return [self._title(), say_count("Curva de {count} fold", "Média das curvas de {count} folds", count)]

    def _notes(self) -> list[str]:
        return [self.dados["nota"].iloc[0]] if "nota" in self.dados else []

    def _curves(self) -> list[pd.DataFrame]:
        if "classe" not in self.dados:
            return [self.dados]
        return [curve for _, curve in self.dados.groupby("classe", sort=False)]

    def _title(self) -> str:
        raise NotImplementedError

    def _labels(self) -> list[str]:
        raise NotImplementedError

    def _lines(self, ax: "Axes") -> list[Any]:
        raise NotImplementedError


@dataclass(frozen=True, repr=False, eq=False)
class RocCurve(_Curve):
    confianca: float
    hand_till: float | None  # Hand and Till's M, when there is a curve for each class.
    by_delong: bool = False

    def _title(self) -> str:
        if self.hand_till is None:
            return say("Curva ROC")
        return say("Curva ROC (M de Hand e Till: {m:.3f})", m=self.hand_till)

    def _labels(self) -> list[str]:
        return [self._label(row) for row in self.dados[self.dados["youden"]].itertuples()]

    def _label(self, row: Any) -> str:
        if pd.isna(row.auc_inf):
            return say("{level}: AUC {auc:.3f}", level=row.classe, auc=row.auc)
        return say(
            "{level}: AUC {auc:.3f} (IC {percent:g}%: {low:.3f} a {high:.3f})",
            level=row.classe,
            auc=row.auc,
            percent=100 * self.confianca,
            low=row.auc_inf,
            high=row.auc_sup,
        )

    def _notes(self) -> list[str]:
        if self.by_delong:
            method = say("IC de DeLong, como no R. Com poucos positivos ou AUC alta, use o de relatorio().")
        elif "folds" in self.dados.attrs:
            method = say("IC por {units}, alargado para a validação cruzada.", units=self.dados.attrs["intervalo"])
        else:
            method = say("IC por {units}.", units=self.dados.attrs["intervalo"])
        intervals = self.dados.loc[self.dados["youden"], "auc_nota"].fillna(method).unique()
        youden = say('O ponto de Youden só descreve estas linhas. Para ter um corte a usar, ajuste com corte="youden".')
        return [*super()._notes(), *intervals, *([youden] if self.hand_till is None else [])]

    def _lines(self, ax: "Axes") -> list[Any]:
        ax.plot([0, 1], [0, 1], color=GREY, linestyle=":")
        ax.set(xlabel=say("1 - especificidade"), ylabel=say("sensibilidade (ponto: Youden, só descritivo)"))
        lines = []
        for number, curve in enumerate(self._curves()):
            youden = int(curve["youden"].argmax())
            lines += ax.plot(curve["fpr"], curve["tpr"], markevery=[youden], **series(number))
        return lines


@dataclass(frozen=True, repr=False, eq=False)
class PrCurve(_Curve):
    classes: list[str]

    _LEGEND_PLACE = "lower left"

    def _title(self) -> str:
        return say("Curva de precisão e revocação")

    def _labels(self) -> list[str]:
        pairs = zip(self.classes, self._curves(), strict=True)
        return [say("{level}: AP {ap:.3f}", level=level, ap=curve["ap"].iloc[0]) for level, curve in pairs]

    def _lines(self, ax: "Axes") -> list[Any]:
        ax.set(xlabel=say("revocação"), ylabel=say("precisão (pontilhado: prevalência)"))
        lines = []
        for number, curve in enumerate(self._curves()):
            recall = np.r_[0, curve["recall"]]
            precision = np.r_[curve["precision"].iloc[0], curve["precision"]]
            lines += ax.step(recall, precision, where="pre", markersize=0, **series(number))
            ax.axhline(curve["prevalencia"].iloc[0], color=lines[-1].get_color(), linestyle=":")
        return lines

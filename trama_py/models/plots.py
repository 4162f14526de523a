"""The curves as results: a table, a short summary, and a picture."""

import io
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from ..errors import ml_extra

_SIZE = (5.5, 5)


@dataclass(frozen=True, repr=False, eq=False)
class _Curve:
    dados: pd.DataFrame

    def plot(self, ax: Any = None) -> Any:
        """Draw on matplotlib axes, new ones by default, and return them."""
        ax = ax or ml_extra("matplotlib.pyplot").subplots(figsize=_SIZE, layout="constrained")[1]
        lines = self._draw(ax)
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
        ax.grid(alpha=0.25)
        legend = ax.legend(lines, ["?"] * len(lines), loc=self._LEGEND, fontsize="small")
        for text, label in zip(legend.get_texts(), self._labels(), strict=True):
            text.set(text=label, parse_math=False)  # A class may be called "_a", or "R$ 1 a R$ 5".
        if "nota" in self.dados:
            ax.set_title(f"{ax.get_title()}\n(avaliação no treino: otimista)")
        return ax

    def _repr_png_(self) -> bytes | None:
        if find_spec("matplotlib") is None:
            return None
        figure = ml_extra("matplotlib.figure").Figure(figsize=_SIZE, layout="constrained")
        self.plot(figure.subplots())
        file = io.BytesIO()
        figure.savefig(file, format="png")
        return file.getvalue()

    def __repr__(self) -> str:
        return "\n".join([self._title(), *self._labels(), *self.dados.get("nota", [])[:1]])

    _LEGEND = "lower right"

    def _draw(self, ax: Any) -> list[Any]:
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

    def _draw(self, ax: Any) -> list[Any]:
        ax.plot([0, 1], [0, 1], color="grey", linestyle=":")
        ax.set(title=self._title(), xlabel="1 - especificidade", ylabel="sensibilidade (ponto: corte de Youden)")
        curves = self.dados.groupby("classe", sort=False)
        return [ax.plot(c["fpr"], c["tpr"], marker="o", markevery=[int(c["youden"].argmax())])[0] for _, c in curves]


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

    def _draw(self, ax: Any) -> list[Any]:
        ax.set(title=self._title(), xlabel="revocação", ylabel="precisão (pontilhado: prevalência)")
        lines = []
        for curve in self._curves():
            precision = curve["precision"].to_numpy()
            lines += ax.step(np.r_[0, curve["recall"]], np.r_[precision[0], precision], where="pre")
            ax.axhline(curve["prevalencia"].iloc[0], color=lines[-1].get_color(), linestyle=":")
        return lines


def _decimal(value: Any) -> str:
    return f"{value:.3f}".replace(".", ",")

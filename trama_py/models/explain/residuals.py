"""Residuals: a model's own as a table, and any table's as a plot."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...display.plot import BLUE, decimal_commas, plain
from ...errors import error, shown
from ...mark.access import desmarcar
from ...table.frames import AnyTable, as_frame, columns_of, find_column, names_of
from ...table.kinds import KIND_NAMES
from ..appearance import refusing_appearance
from ..model import Model
from ..predict import check_model
from .base import TablePlot

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class ResidualPlot(TablePlot):
    resposta: str

    def _draw(self, ax: "Axes") -> None:
        crowding = np.clip(np.sqrt(300 / len(self.dados)), 0.1, 1)  # Many points are drawn smaller and fainter.
        style = {
            "markersize": 1.5 + 4 * crowding,
            "alpha": 0.25 + 0.55 * crowding,
            "rasterized": len(self.dados) > 10_000,
        }
        ax.plot(self.dados[".previsto"], self.dados[".residuo"], "o", color=BLUE, markeredgewidth=0, **style)
        ax.axhline(0, color="black", linestyle="--", linewidth=0.8)
        ax.set(title=f"Resíduos de {plain(self.resposta, 45)}", xlabel="previsto", ylabel="observado menos previsto")
        ax.grid(alpha=0.25)
        decimal_commas(ax.xaxis, ax.yaxis)


def tr_models_residuals(modelo: Model) -> pd.DataFrame:
    """A regression's training rows, unmarked, with `ajustado` and `residuo` (observed minus fitted)."""
    check_model(modelo)
    if modelo.niveis:
        message = "Uma classificação não tem resíduos. Veja os seus erros com tr_models_confusion(modelo)."
        raise error("not_applicable", message, "models")
    table, fitted = desmarcar(modelo.dados), modelo.fitted.predict(modelo.dados).values
    observed = columns_of(table, [modelo.resposta])[modelo.resposta].numbers()
    for name, values in (("ajustado", fitted), ("residuo", observed - fitted)):
        while name in table:
            name += "_modelo"
        table[name] = values
    return table


@refusing_appearance
def tr_ml_residuals(dados: AnyTable, resposta: str = "", predito: str = "previsto") -> ResidualPlot:
    """Observed minus predicted, against predicted. The table is `.dados`; `.plot()` draws it."""
    frame = as_frame(dados)
    names = [find_column(*given, names_of(frame)) for given in (("resposta", resposta), ("predito", predito))]
    if names[0] == names[1]:
        message = f"`resposta` e `predito` são a mesma coluna, {shown(names[0])}. Informe a observada e a prevista."
        raise error("bad_param", message)
    if frame.empty:
        raise error("empty_data", "`dados` não tem linhas. Confira os filtros aplicados à tabela.")
    columns = columns_of(frame, names)
    for name, column in columns.items():
        if column.kind != "number":
            message = f"Os resíduos pedem números, mas {shown(name)} é {KIND_NAMES[column.kind]}."
            raise error("not_applicable", f"{message} Para classes, use tr_models_confusion.")
    for name, column in columns.items():
        if count := (~np.isfinite(column.numbers())).sum():
            message = f"A coluna {shown(name)} tem {count} valor(es) ausente(s) ou infinito(s). Remova essas linhas."
            raise error("bad_prediction", message)
    observed, predicted = (column.numbers() for column in columns.values())
    return ResidualPlot(pd.DataFrame({".previsto": predicted, ".residuo": observed - predicted}, frame.index), names[0])

"""Residuals: a model's own as a table, and any table's as a plot."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...display.plot import BLUE, localise_ticks, plain
from ...errors import error, shown
from ...language import say, to_say
from ...mark.access import desmarcar
from ...table.frames import AnyTable, as_frame, columns_of, find_column, names_of
from ...table.kinds import kind_name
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
        title = say("Resíduos de {response}", response=plain(self.resposta, 45))
        ax.set(title=title, xlabel=say("previsto"), ylabel=say("observado menos previsto"))
        ax.grid(alpha=0.25)
        localise_ticks(ax.xaxis, ax.yaxis)


def tr_models_residuals(modelo: Model) -> pd.DataFrame:
    """A regression's training rows, unmarked, with `ajustado` and `residuo` (observed minus fitted)."""
    check_model(modelo)
    if modelo.niveis:
        message = say("Uma classificação não tem resíduos. Veja os seus erros com tr_models_confusion(modelo).")
        raise error("not_applicable", message, "models")
    table = desmarcar(modelo.dados)
    fitted = modelo.fitted.predict(modelo.dados).values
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
    response = find_column("resposta", resposta, names_of(frame))
    prediction = find_column("predito", predito, names_of(frame))
    if response == prediction:
        message = to_say("`resposta` e `predito` são a mesma coluna, {name}. Informe a observada e a prevista.")
        raise error("bad_param", say(message, name=shown(response)))
    if frame.empty:
        raise error("empty_data", say("`dados` não tem linhas. Confira os filtros aplicados à tabela."))
    columns = columns_of(frame, [response, prediction])
    for name, column in columns.items():
        if column.kind != "number":
            message = to_say("Os resíduos pedem números, mas {name} é {kind}. Para classes, use tr_models_confusion.")
            raise error("not_applicable", say(message, name=shown(name), kind=kind_name(column.kind)))
    for name, column in columns.items():
        if count := (~np.isfinite(column.numbers())).sum():
            message = to_say("A coluna {name} tem {count} valor(es) ausente(s) ou infinito(s). Remova essas linhas.")
            raise error("bad_prediction", say(message, name=shown(name), count=count))
    observed, predicted = columns[response].numbers(), columns[prediction].numbers()
    return ResidualPlot(pd.DataFrame({".previsto": predicted, ".residuo": observed - predicted}, frame.index), response)

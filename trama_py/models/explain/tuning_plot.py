"""`tr_ml_tuning_plot`: how a search went."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from ...arguments import is_blank
from ...display.plot import BLUE, ORANGE, localise_ticks, log_x, plain
from ...errors import error, listed, shown
from ...language import say
from ...table.frames import AnyTable, as_frame, columns_of
from ..appearance import refusing_appearance
from ..tune import Tuning
from .base import TablePlot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWN_ON_A_LOG_SCALE = ("cost", "gamma", "eta")  # As the search draws them.


@dataclass(frozen=True, repr=False, eq=False)
class TuningPlot(TablePlot):
    hiperparametro: str
    metrica: str

    def _draw(self, ax: "Axes") -> None:
        name = self.hiperparametro or "tentativa"
        x, means = (self.dados[column].astype(float) for column in (name, "media"))
        ax.plot(x, means, "o", color=BLUE, label=say("Tentativa"), zorder=3)
        if not self.hiperparametro:
            ax.step(x, self.dados["melhor"].astype(float), where="post", color=ORANGE, label=say("Melhor até aqui"))
            ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
        if name in _DRAWN_ON_A_LOG_SCALE and (x > 0).all():
            log_x(ax, x.to_numpy())
        elif (x % 1 == 0).all():
            ax.locator_params("x", integer=True, min_n_ticks=1)
        ax.set(xlabel=plain(name), ylabel=say("{metric}: média dos folds", metric=self.metrica))
        ax.grid(alpha=0.25)
        localise_ticks(ax.xaxis, ax.yaxis)


@refusing_appearance
def tr_ml_tuning_plot(dados: AnyTable | Tuning, hiperparametro: str = "") -> TuningPlot:
    """A search's trials in order, or against one `hiperparametro`. It takes the search or its `historico`."""
    history, metric = (dados.historico, dados.metrica) if isinstance(dados, Tuning) else (dados, say("métrica"))
    frame = as_frame(history).rename(columns=str)
    name = "" if is_blank(hiperparametro) else str(hiperparametro).strip()
    _check_history(frame, name)
    trials = pd.DataFrame(frame[frame["status"].isin(["ok"])])
    if trials.empty:
        raise error("bad_tuning", say("Nenhuma tentativa tem o status ok. Veja o motivo na coluna `erro`."))
    if not name:
        trials = trials.sort_values("tentativa", kind="stable")
    return TuningPlot(trials.reset_index(drop=True), name, metric)


def _check_history(frame: pd.DataFrame, hyperparameter: str) -> None:
    numeric = [name for name, column in columns_of(frame).items() if column.kind == "number"]
    needed = {"media"} if hyperparameter else {"media", "tentativa", "melhor"}
    if "status" not in frame or not needed.issubset(numeric):
        message = say(
            "`dados` deve ter `status` e os números `tentativa`, `media` e `melhor`. Passe o .historico de tr_ml_tune."
        )
        raise error("bad_tuning", message)
    if hyperparameter and hyperparameter not in numeric:
        message = say(
            "{name} não é uma coluna numérica do histórico. Use uma destas: {numeric}.",
            name=shown(hyperparameter),
            numeric=listed(numeric),
        )
        raise error("bad_tuning", message)

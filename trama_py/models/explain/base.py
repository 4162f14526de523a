"""What the functions that read a model share: the check of its kind, and a plot that carries its table."""

from dataclasses import dataclass

import pandas as pd

from ...display.plot import Plot
from ...errors import TramaError, error, listed
from ...language import say
from ..model import Model
from ..predict import check_model


def check_kind(modelo: Model, kinds: tuple[str, ...], way_out: str = "", family: str = "models") -> None:
    """R's trama.ml and trama.models name the errors differently."""
    try:
        check_model(modelo)
    except TramaError as cause:
        if family == "models":
            raise
        raise error("not_fit", cause.args[0]) from None
    if modelo.settings.is_estimator or modelo.modelo not in kinds:
        fault = say("Esta função só lê modelos {kinds}, e este é {model}.", kinds=listed(kinds), model=modelo.title)
        has_importance = not modelo.settings.is_estimator and modelo.modelo != "svm"
        if has_importance and not way_out:
            way_out = say("Veja tr_models_importance_table(modelo).")
        raise error("not_applicable", f"{fault} {way_out}".strip(), family)


def target_name(model: Model) -> str:
    """What a model of a number, or of the second of two classes, predicts."""
    return f"{model.resposta} = {model.niveis[1]}" if model.niveis else model.resposta


@dataclass(frozen=True, repr=False, eq=False)
class TablePlot(Plot):
    dados: pd.DataFrame

    def __repr__(self) -> str:
        return say(
            "Gráfico de {count} linha(s). Desenhe-o com .plot(); a tabela está em .dados.", count=len(self.dados)
        )

"""What the functions that read a model share: the check of its kind, and a plot that carries its table."""

from dataclasses import dataclass

import pandas as pd

from ...display.plot import Plot
from ...errors import TramaError, error, listed
from ..model import Model
from ..predict import check_model


def check_kind(modelo: Model, kinds: tuple[str, ...], subject: str, way_out: str, family: str = "models") -> None:
    """`subject` is what only these kinds have. R's trama.ml and trama.models name the errors differently."""
    try:
        check_model(modelo)
    except TramaError as cause:
        raise cause if family == "models" else error("not_fit", cause.args[0]) from None
    if not isinstance(modelo.settings.modelo, str) or modelo.modelo not in kinds:
        owners = f"os modelos {listed(kinds)} têm" if len(kinds) > 1 else f"o modelo {listed(kinds)} tem"
        raise error("not_applicable", f"Só {owners} {subject}, e este é {modelo.rotulo}. {way_out}", family)


@dataclass(frozen=True, repr=False, eq=False)
class TablePlot(Plot):
    dados: pd.DataFrame

    def __repr__(self) -> str:
        return f"Gráfico de {len(self.dados)} linha(s). Desenhe-o com .plot(); a tabela está em .dados."

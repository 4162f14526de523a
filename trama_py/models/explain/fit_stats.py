"""`tr_models_fit_stats`: what was fitted, on how much, and with which settings."""

import pandas as pd

from ..model import Model
from ..predict import check_model
from ..settings import PARAMETERS

_NOT_SHOWN = ("corte", "cp", "poda")  # R leaves them out.


def tr_models_fit_stats(modelo: Model) -> pd.DataFrame:
    """One row that describes the fit. It holds no score: those come from `tr_models_evaluate`."""
    check_model(modelo)
    shown = [name for name in PARAMETERS.get(modelo.modelo, ()) if name not in _NOT_SHOWN]
    row = {
        "modelo": modelo.rotulo,
        "metodo": modelo.modelo,
        "tarefa": modelo.tarefa,
        "n": modelo.n,
        "preditores": len(modelo.preditores),
        "motor": f"{modelo.extras['engine']} {modelo.extras['engine_version']}".strip(),
        **{name: getattr(modelo.settings, name) for name in shown},
    }
    if row.get("mtry") == 0:
        row["mtry"] = modelo.ajuste.mtry
    if modelo.settings.has_cut:
        row["corte"] = modelo.corte
    return pd.DataFrame([row])

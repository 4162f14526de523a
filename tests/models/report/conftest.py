import numpy as np
import pandas as pd
import pytest

import trama_py as tr


@pytest.fixture
def visits():
    rng = np.random.default_rng(3)
    patient = np.repeat(np.arange(200), 5)
    x, z, error = rng.normal(size=(3, 200))[:, patient] + rng.normal(size=(3, len(patient)))
    table = pd.DataFrame({"paciente": patient, "dia": rng.permutation(len(x)), "x": x, "z": z, "v": x + z / 2 + error})
    return table.assign(
        y=np.where(table["v"] > 0.8, "sim", "não"),
        faixa=pd.cut(table["v"], [-99, -1, 1, 99], labels=["baixa", "média", "alta"]),
        sexo=np.where(patient % 2, "F", "M"),
        ruido=rng.normal(size=len(x)),
    )


@pytest.fixture
def study(visits):
    """Two models, of which the second is better, and their test."""
    train, test = tr.tr_ml_split(visits, "y", 0.6)
    return {"a": tr.tr_ml_linear(train, "y", "x"), "b": tr.tr_ml_linear(train, "y", "x, z")}, test

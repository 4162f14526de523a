import numpy as np
import pandas as pd
import pytest

import trama_py as tr


@pytest.fixture(scope="session")
def visits():
    """Six visits of each of 40 patients, in no order. Every fourth patient is a case."""
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.repeat(np.arange(40), 6))
    own = rng.normal(size=(40, 2))[patient] + rng.normal(0, 0.1, (240, 2))
    return pd.DataFrame(
        {"id": patient, "dia": rng.integers(0, 60, 240), "a": own[:, 0], "b": own[:, 1], "y": (patient % 4 == 0) * 1}
    )


@pytest.fixture
def at_random(visits):
    return tr.tr_ml_split(visits, "y", estratificar=False)


@pytest.fixture
def by_patient(visits):
    return tr.tr_ml_split(visits, "y", estrategia="grupo", grupo="id")


@pytest.fixture
def by_day(visits):
    return tr.tr_ml_split(visits, "y", estrategia="temporal", ordem="dia")

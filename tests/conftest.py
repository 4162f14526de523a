import pytest
from hypothesis import HealthCheck, settings

import trama_py as tr

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def iris():
    return tr.tr_ml_example("iris_binaria")


@pytest.fixture
def sides(iris):
    return tr.tr_ml_split(iris, "Species")

import pytest
from hypothesis import HealthCheck, settings

import trama_py as tr
from trama_py.guards.looks import forget_looks

from . import live

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_earlier_looks():
    """Many tests score the same split of iris, and none may count the models of another."""
    forget_looks()


@pytest.fixture(autouse=True)
def in_portuguese(monkeypatch):
    """Whatever the developer's own choice is. It also undoes a test's call of `idioma`."""
    monkeypatch.setenv("TRAMA_IDIOMA", "pt")


@pytest.fixture
def iris():
    return tr.tr_ml_example("iris_binaria")


@pytest.fixture
def sides(iris):
    return tr.tr_ml_split(iris, "Species")


def pytest_report_header():
    return f"R engine for the live tests: {live.engine()[1]}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("live"):
        live.require(*item.get_closest_marker("live").args)

"""Small versions of the manual's simulations. With so few runs, the bounds leave room for chance."""

import numpy as np
import pytest

from trama_py.models.report.answers import Answers
from trama_py.models.report.figures import figures_by_model
from trama_py.models.scoring.number_intervals import number_estimates
from trama_py.models.scoring.units import Units

from . import coverage, crossing


@pytest.mark.parametrize(
    "name",
    [
        "400 rows, about 8 positive and few flagged",
        "30 rows, lognormal errors",
        "12 groups of 7 rows",
        "90 instants, autocorrelation 0.4",
    ],
)
def test_intervals_cover_and_ties_are_seldom_rejected(name):
    table = coverage.simulate(name, 200, population=200_000)
    assert table["given"]["rmse"] > 90
    assert table["covered"].median() >= 94 and table["covered"].min() >= 88, table
    assert table["rejected"].filter(like="tie ").max() <= 10
    if "gain roc_auc" in table.index:
        assert table["rejected"]["gain roc_auc"] > 50


@pytest.mark.parametrize("name", ["14 spatial blocks, of 72", "about 30 groups of estavel"])
def test_intervals_after_a_real_split_cover(name):
    table = coverage.simulate(name, 60)
    assert table["covered"].median() >= 94 and table["covered"].min() >= 85, table


def test_a_series_with_a_long_memory_seldom_gets_a_wrong_interval():
    table = coverage.simulate("300 instants, autocorrelation 0.995", 200, population=200_000)
    assert table["wrong"].max() <= 1


def test_the_log_loss_allows_for_a_mistake_as_costly_as_the_model_is_sure():
    real, units = np.arange(30) % 2, Units.of_rows().pooled(30, 30)

    def log_loss(of_true_class):
        second = np.where(real, of_true_class, 1 - of_true_class)
        answers = {"": Answers((second > 0.5).astype(int), np.array([1 - second, second]))}
        return figures_by_model(real, answers, 2, 1, units, 0.95)[""]["log_loss"]

    timid, certain = log_loss(np.full(30, 0.6)), log_loss(np.ones(30))
    assert timid.value < timid.high < -np.log(0.4)  # Even a model that always erred would score no more.
    assert certain.high > -np.log(np.finfo(float).eps) / 30  # One mistake in these rows would cost as much.


def test_a_short_series_that_passes_for_steady_gets_a_higher_limit():
    rng, covers = np.random.default_rng(1), []
    for _ in range(1500):
        values, units = coverage.series(rng, 60, 0.9)
        rmse = number_estimates(values[0], np.zeros(60), units, 0.95)["rmse"]
        if not rmse.units.lack:
            covers.append(rmse.low < 1 < rmse.high)
    assert len(covers) > 50 and np.mean(covers) >= 0.92


def test_calibration_bands_cover():
    assert coverage.band_coverage(coverage.grouped, 35, 100) >= 92


@pytest.mark.parametrize(
    "name", ["45 groups of one class, pure noise", "90 rows, pure noise", "70 rows and 12 predictors, a number"]
)
def test_intervals_after_cross_validation_cover(name):
    assert crossing.simulate(name, 50)["covered"].min() >= 88

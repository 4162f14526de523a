"""Small versions of the manual's simulations. With so few runs, the bounds leave room for chance."""

import pytest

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


def test_calibration_bands_cover():
    assert coverage.band_coverage(coverage.grouped, 35, 100) >= 92


@pytest.mark.parametrize(
    "name", ["45 groups of one class, pure noise", "90 rows, pure noise", "70 rows and 12 predictors, a number"]
)
def test_intervals_after_cross_validation_cover(name):
    assert crossing.simulate(name, 50)["covered"].min() >= 88

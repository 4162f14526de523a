"""Cuts, margins and backtesting."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ..recordings import raises

DAYS = pd.date_range("2024-01-01", periods=100)


def in_time(instants, **args):
    data = pd.DataFrame({"y": np.arange(len(instants)) + 0.5, "t": instants})
    return tr.tr_ml_split(data, "y", estrategia="temporal", ordem="t", **args)


def sizes(split):
    return *map(len, split), len(split.linhas_fora)


@pytest.mark.parametrize(
    ("instants", "corte", "margem"),
    [
        (DAYS, "2024-03-01", "14D"),
        (DAYS, dt.date(2024, 3, 1), 14),
        (DAYS, np.datetime64("2024-03-01"), np.timedelta64(2, "W")),
        (DAYS, "2024-02-29 12:00", "14d"),
        (DAYS.date, pd.Timestamp("2024-03-01"), dt.timedelta(14)),
        (DAYS.tz_localize("America/Sao_Paulo"), "2024-03-01", "336h"),
        (DAYS.tz_localize("America/Sao_Paulo"), "2024-03-01T03:00Z", 14 * 86400),
        (pd.date_range("2024-01-01", periods=100, freq="100ms"), "2024-01-01 00:00:06", "1,4s"),
        (pd.period_range("2000-01", periods=100, freq="M"), "2005-01", 14),
        (DAYS - DAYS[0], "60D", "14D"),
        (np.arange(100), 60, 14),
        (np.arange(100, dtype="uint8"), "60", "14"),
        (np.arange(100) / 10, 6, 1.4),
    ],
)
def test_a_cut_and_a_margin_however_written(instants, corte, margem):
    split = in_time(instants, corte=corte, margem=margem, proporcao=0.1)
    assert sizes(split) == (46, 40, 14) and split.linhas_fora.tolist() == list(range(46, 60))
    assert sizes(in_time(instants, corte=split.recipe.corte, margem=split.recipe.margem)) == (46, 40, 14)


def test_a_cut_between_whole_numbers_that_doubles_would_merge():
    assert sizes(in_time(2**60 + np.arange(10), corte=2**60 + 7)) == (7, 3, 0)


def test_a_cut_with_a_validation_side():
    assert sizes(in_time(DAYS, corte=("2024-02-01", "2024-03-01"), validacao=0.5)) == (31, 29, 40, 0)
    assert sizes(in_time(DAYS, corte=("2024-02-01", "2024-03-01"), margem="5D")) == (26, 24, 40, 10)
    for share in (0.1, 0.9):
        assert sizes(in_time(DAYS, corte="2024-03-01", validacao=0.29, proporcao=share)) == (31, 29, 40, 0)


def test_an_inner_split_takes_a_cut_and_keeps_the_margin_unless_told():
    train = in_time(DAYS, corte="2024-03-01", margem="5D").treino
    assert sizes(tr.tr_ml_split(train, "y", corte="2024-02-01")) == (26, 24, 5)
    assert sizes(tr.tr_ml_split(train, "y", corte="2024-02-01", margem=0)) == (31, 24, 0)


def test_a_margin_makes_another_split():
    assert tr.origem(in_time(DAYS, margem="5D").teste).divisao != tr.origem(in_time(DAYS).teste).divisao


def spans(data, **args):
    built = tr.folds(data, "y", 3, **args)
    return [[(data["n"].iloc[rows].min(), data["n"].iloc[rows].max(), len(rows)) for rows in fold] for fold in built]


@pytest.mark.parametrize(("unit", "length"), [(DAYS.__getitem__, "{}D".format), (lambda n: n / 10, lambda n: n / 10)])
def test_backtesting_on_a_panel_of_unequal_series(unit, length):
    steps = np.random.default_rng(0).permutation(np.r_[0:100, 85:100])
    data = pd.DataFrame({"y": steps + 0.5, "n": steps, "t": unit(steps)})
    args = {"estrategia": "temporal", "ordem": "t", "horizonte": length(10)}
    held_out = [(70, 79, 10), (80, 89, 15), (90, 99, 20)]
    for more, fitted in (
        ({}, [(0, 69, 70), (0, 79, 80), (0, 89, 95)]),
        ({"janela": length(30)}, [(40, 69, 30), (50, 79, 30), (60, 89, 35)]),
        ({"janela": length(30), "margem": length(5)}, [(35, 64, 30), (45, 74, 30), (55, 84, 30)]),
    ):
        assert spans(data, **args, **more) == list(map(list, zip(fitted, held_out, strict=True)))


def test_backtesting_inherits_the_design_and_refuses_what_cannot_be():
    train = in_time(DAYS, margem="5D").treino
    assert [tuple(map(len, fold)) for fold in tr.folds(train, "y", 2, horizonte="7D")] == [(51, 7), (58, 7)]
    for args, cause, words in (
        ({"horizonte": "40D"}, "bad_folds", "menos folds"),
        ({"horizonte": "1h"}, "bad_folds", "não tem linhas"),
        ({"horizonte": 0}, "bad_param", "maior que 0"),
        ({"margem": "60D"}, "bad_folds", "não sobra"),
        ({"janela": "7D", "estrategia": "aleatoria"}, "bad_option", "temporal"),
    ):
        with raises(f"tr_ml_error_{cause}", words):
            tr.folds(train, "y", 2, **args)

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
    split = in_time(instants, corte=corte, margem=margem)
    assert sizes(split) == (46, 40, 14) and split.linhas_fora.tolist() == list(range(46, 60))
    assert sizes(in_time(instants, corte=split.recipe.corte, margem=split.recipe.margem)) == (46, 40, 14)


def test_a_cut_between_whole_numbers_that_doubles_would_merge():
    assert sizes(in_time(2**60 + np.arange(10), corte=2**60 + 7)) == (7, 3, 0)


def test_a_cut_with_a_validation_side():
    assert sizes(in_time(DAYS, corte=("2024-02-01", "2024-03-01"))) == (31, 29, 40, 0)
    assert sizes(in_time(DAYS, corte=("2024-02-01", "2024-03-01"), margem="5D")) == (26, 24, 40, 10)
    for share in (0.1, 0.9):
        with pytest.warns(tr.TramaWarning, match="`proporcao` não teve efeito"):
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
        ({"horizonte": "40D"}, "bad_folds", "Diminua `horizonte`"),
        ({"horizonte": "1h"}, "bad_folds", "não tem linhas"),
        ({"horizonte": 0}, "bad_param", "maior que 0"),
        ({"margem": "60D"}, "bad_folds", "não sobra"),
        ({"janela": "7D", "estrategia": "aleatoria"}, "bad_option", "temporal"),
    ):
        with raises(f"tr_ml_error_{cause}", words):
            tr.folds(train, "y", 2, **args)


YEARS = pd.date_range("2022-01-01", "2024-06-30")


@pytest.mark.parametrize(
    ("instants", "margem", "left_out"),
    [
        (YEARS, pd.DateOffset(months=1), 29),
        (YEARS, "2mo", 60),
        (YEARS, pd.offsets.MonthBegin(2), 60),
        (YEARS, pd.offsets.QuarterEnd(), 91),
        (YEARS, pd.DateOffset(years=1), 366),
        (YEARS, "1y", 366),
        (YEARS, 2 * pd.DateOffset(months=6), 366),
        (YEARS, pd.DateOffset(weeks=1, days=2), 9),
        (YEARS, pd.offsets.Day(3), 3),
        (YEARS, pd.offsets.Week(2), 14),
        (YEARS, pd.offsets.Hour(48), 2),
        (YEARS.tz_localize("Europe/Lisbon"), "5mo", 152),  # The clocks go back within it.
        (pd.period_range("2022-01", "2024-06", freq="M"), pd.DateOffset(years=1), 12),
    ],
    ids=lambda value: str(value)[:30].split("\n")[0],
)
def test_a_margin_by_the_calendar(instants, margem, left_out):
    split = in_time(instants, corte="2024-03-01", margem=margem)
    assert len(split.linhas_fora) == left_out
    assert sizes(in_time(instants, corte="2024-03-01", margem=split.recipe.margem)) == sizes(split)


def test_backtesting_by_whole_months():
    train = in_time(pd.date_range("2022-01-01", "2024-08-31"), corte="2024-08-01", margem="1mo").treino
    assert "com margem de 1 mês" in str(tr.tr_ml_split(train, "y"))
    built = tr.folds(train, "y", 5, horizonte=pd.DateOffset(months=1), janela=pd.DateOffset(years=1))
    for month, (fitted, held_out) in zip(pd.period_range("2024-02", "2024-06", freq="M"), built, strict=True):
        days = pd.period_range(month.start_time, month.end_time, freq="D").to_timestamp()
        assert train["t"].iloc[held_out].tolist() == days.tolist()
        assert train["t"].iloc[fitted].min() == (month - 13).start_time
        assert train["t"].iloc[fitted].max() == (month - 2).end_time.normalize()


@pytest.mark.parametrize(
    ("instants", "margem", "words"),
    [
        (DAYS, "3m", "3mo"),
        (DAYS + pd.Timedelta("1h"), "3m", "3min"),
        (np.arange(100), "3mo", "Passe um número"),
        (DAYS, pd.DateOffset(months=1, days=1), "meses ou anos inteiros"),
        (DAYS, pd.DateOffset(months=-1), "não negativo"),
        (DAYS, pd.DateOffset(day=3), "meses ou anos inteiros"),
        (DAYS, pd.offsets.BusinessDay(3), "meses ou anos inteiros"),
    ],
)
def test_a_margin_that_would_not_be_what_was_meant(instants, margem, words):
    with raises("tr_ml_error_bad_param", words):
        in_time(instants, margem=margem)


@pytest.mark.parametrize(
    ("instants", "margem"), [(DAYS, "12h"), (np.arange(100), 0.5), (DAYS + pd.Timedelta("1h"), 14)]
)
def test_a_margin_shorter_than_every_step_warns_and_moves_no_row(instants, margem):
    with pytest.warns(tr.TramaWarning, match="`margem` não teve efeito"):
        assert in_time(instants, margem=margem).treino.equals(in_time(instants).treino)


def test_a_margin_that_falls_in_a_break_of_the_series_is_not_doubted():
    assert not len(in_time(np.r_[0:75, 100:125], margem=3).linhas_fora)


HUGE = [2**63, 10**30, 1e308, 10**400, float("inf"), "9" * 30 + "D", "99999y", pd.DateOffset(years=10**9)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("huge", HUGE, ids=lambda value: str(value)[:12])
@pytest.mark.parametrize("instants", [DAYS, np.arange(100), np.arange(100, dtype="uint8"), np.arange(100) / 2])
def test_a_huge_length_or_cut_gets_a_clear_error(instants, huge):
    train = in_time(instants).treino
    for call, argument in ((tr.folds, "horizonte"), (tr.folds, "margem"), (tr.tr_ml_split, "margem")):
        with pytest.raises(tr.TramaError, match=argument):
            call(train, "y", **{argument: huge})
    with pytest.raises(tr.TramaError, match="corte"):
        tr.tr_ml_split(train, "y", corte=huge)
    try:  # A window longer than the data is all the past.
        assert list(map(len, tr.folds(train, "y", janela=huge)[-1])) == list(map(len, tr.folds(train, "y")[-1]))
    except tr.TramaError as refusal:
        assert "`janela`" in str(refusal)

"""Faults that other splitters have had, each with the place where it was reported."""

import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.mark import carrier, operations
from trama_py.mark.carrier import MARK

from ..recordings import raises


def with_key(key, **more):
    return pd.DataFrame({"y": np.arange(len(key)) + 0.5, "k": key}, **more)


def test_floor_is_taken_in_doubles():  # pycaret/pycaret#3048
    assert len(tr.tr_ml_split(with_key(range(100)), "y", 0.29).treino) == 28


def test_rare_class_is_on_both_sides():  # scikit-learn/scikit-learn#18424
    for side in tr.tr_ml_split(with_key(["a"] * 98 + ["b"] * 2), "k", 0.9):
        assert (side["k"] == "b").sum() == 1


def test_unused_category_is_not_blamed():  # topepo/caret#115
    with raises("tr_ml_error_bad_target", "'b'") as caught:
        tr.tr_ml_split(with_key(pd.Categorical(list("aab"), list("abc"))), "k")
    assert "'c'" not in str(caught.value) and "'a'" not in str(caught.value)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NaT, pd.NA])
@pytest.mark.parametrize("strategy", ["aleatoria", "temporal", "grupo"])
def test_missing_response(gap, strategy):  # topepo/caret#1384
    data = with_key(pd.Series(["a", gap, "a", gap], dtype=object))
    with raises("tr_ml_error_missing", "'k' tem 2 valor"):
        tr.tr_ml_split(data, "k", estrategia=strategy, ordem="y", grupo="y")


def test_missing_group():  # scikit-learn/scikit-learn#24486
    with raises("tr_ml_error_missing", "'k'"):
        tr.tr_ml_split(with_key(pd.array([1, 2, pd.NA])), "y", estrategia="grupo", grupo="k")


def test_mixed_groups():  # pwwang/datar#35
    split = tr.tr_ml_split(with_key([1, "1", "B"]), "y", estrategia="grupo", grupo="k")
    assert sorted(map(len, split)) == [1, 2]
    assert ["B"] in [side["k"].tolist() for side in split]


@pytest.mark.parametrize("index", [[0, 1, 0, 1], pd.MultiIndex.from_product([["a", "b"], [0, 0]])])
def test_repeated_index(index):  # MTSWebServices/Ambrosia#10
    data = with_key(range(4), index=index)
    split = tr.tr_ml_split(data, "y")
    assert sorted([*split.treino["k"], *split.teste["k"]]) == [0, 1, 2, 3]
    assert split.teste.index.equals(data.index[split.linhas_teste])


def test_tied_times_stay_together():  # mlr-org/mlr3temporal#17
    split = tr.tr_ml_split(with_key([3, 1, 2, 2]), "y", 0.5, estrategia="temporal", ordem="k")
    assert split.treino["k"].tolist() == [1, 2, 2]


def test_zone_aware_times_go_by_instant():  # pandas-dev/pandas#14042
    # The clocks went back: the second instant reads 23:10, the first 23:30.
    times = pd.to_datetime(["2018-02-18 02:10", "2018-02-18 01:30"], utc=True).tz_convert("America/Sao_Paulo")
    split = tr.tr_ml_split(with_key(times), "y", 0.5, estrategia="temporal", ordem="k")
    assert split.treino["k"].tolist() == [times[1]]
    assert split.treino["k"].dtype == times.dtype


@pytest.mark.filterwarnings("ignore:Com estrategia")
@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "int64[pyarrow]", object])
@pytest.mark.parametrize("strategy", ["grupo", "temporal"])
def test_huge_ids_are_told_apart(dtype, strategy):  # rstudio/reticulate#729
    data = with_key(pd.Series([2**53, 2**53 + 1], dtype=dtype))
    assert [len(side) for side in tr.tr_ml_split(data, "y", estrategia=strategy, grupo="k", ordem="k")] == [
        1,
        1,
    ]


def test_callers_random_state_and_threads(iris):  # emdgroup/octopus-automl#397
    before = np.random.get_state()[1].tolist(), np.random.get_state()[2], random.getstate()
    alone = [tr.tr_ml_split(iris, "Species", seed=seed).linhas_teste.tolist() for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda seed: tr.tr_ml_split(iris, "Species", seed=seed).linhas_teste.tolist(), range(40))
    assert list(together) == alone
    assert (np.random.get_state()[1].tolist(), np.random.get_state()[2], random.getstate()) == before


def test_writing_to_a_side_leaves_the_source(iris):  # scikit-learn/scikit-learn#8723
    original = iris.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for side in tr.tr_ml_split(iris, "Species"):
            side["novo"] = 1
            side.iloc[0, 0] = -1.0
    pd.testing.assert_frame_equal(iris, original)
    assert iris.attrs == {}


def test_ordinary_operations_never_copy_or_parse_the_mark(sides, monkeypatch):  # pandas-dev/pandas#60070
    side = sides.teste
    for module in (carrier, operations):
        monkeypatch.setattr(module, "decode", None)
    for result in (
        side.head(),
        side["Species"],
        side.assign(z=1),
        side.sort_values("Petal.Width"),
        side.copy(),
    ):
        assert result.attrs[MARK] is side.attrs[MARK]


def test_plain_to_parquet_keeps_the_mark(sides, tmp_path):  # pandas-dev/pandas#63708
    sides.teste.to_parquet(tmp_path / "t.parquet")
    assert tr.origem(pd.read_parquet(tmp_path / "t.parquet")) == tr.origem(sides.teste)

"""CART and least squares on the paths that make them fast, against plain ways of getting the same."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import trama_py as tr
from trama_py.models.engines.cart import counted as counting, fit, growing, ordered


def noisy(seed, classes, rows=150):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(rows, 3)).round(seed % 3), columns=list("abc"))
    signal = data["a"] + data["b"] * data["c"] + rng.normal(size=rows)
    return data.assign(y=pd.qcut(signal, classes, labels=False).astype(str) if classes else signal)


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.sampled_from([2, 3, 5, 6, 40, 150]))
def test_every_split_is_the_best_by_gini(seed, classes):
    data = noisy(seed, classes)
    x, indicators = data[list("abc")].to_numpy(), pd.get_dummies(data["y"]).to_numpy(float)
    tree = tr.tr_ml_cart(data, "y", max_depth=3, poda="nenhuma").ajuste.tree

    def gini(mask):
        return indicators[mask].var(axis=0).sum() * mask.sum() if mask.sum() >= 5 else np.inf

    waiting = [(0, np.ones(len(x), bool))]
    for node, rows in waiting:
        assert tree.rows[node] == rows.sum()
        if tree.predictor[node] >= 0:
            below = x[:, tree.predictor[node]] < tree.cut[node]
            others = (column < cut for column in x.T for cut in np.unique(column[rows]))
            least = min(gini(rows & other) + gini(rows & ~other) for other in others)
            assert gini(rows & below) + gini(rows & ~below) == pytest.approx(least, abs=1e-9)
            waiting += zip(tree.children[node], (rows & below, rows & ~below), strict=True)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_batches_and_blocks_change_no_tree(classes, monkeypatch):
    def fitted():
        return tr.tr_ml_cart(noisy(1, classes, 500), "y", max_depth=8, poda="1ep").ajuste

    together = fitted()
    for module, limit in ((fit, "_BATCH_ROWS"), (fit, "_LARGE_TREE"), (ordered, "_BLOCK_ITEMS")):
        monkeypatch.setattr(module, limit, 1)
    apart = fitted()
    assert len(together.cptable) > 5 and apart.nodes.equals(together.nodes)
    np.testing.assert_allclose(apart.cptable, together.cptable, atol=1e-12)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("seed", range(6))
def test_counting_few_values_gives_the_tree_that_sorting_does(classes, seed, monkeypatch):
    data = noisy(3 * seed, classes, 400)
    data = data.assign(mirror=-data["a"], flag=data["b"].clip(0, 1), constant=1, fine=np.arange(400) % 37)
    if not classes and seed % 2:
        data["y"] = data["y"].round()
    counted = tr.tr_ml_cart(data, "y", max_depth=9, min_n=2, poda="minimo").ajuste
    monkeypatch.setattr(counting, "_MOST_VALUES", 0)
    by_sorting = tr.tr_ml_cart(data, "y", max_depth=9, min_n=2, poda="minimo").ajuste
    assert len(counted.cptable) > 5 and counted.nodes.equals(by_sorting.nodes)
    assert counted.cptable.equals(by_sorting.cptable)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("predictors", [["x", "is_positive"], ["is_positive", "x"]])
def test_a_tie_between_a_counted_and_a_sorted_predictor_goes_to_the_first(predictors, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"x": rng.normal(size=20_000)})
    data["is_positive"] = (data["x"] > 0).astype(float)
    data["y"] = np.where(data["x"] > 0, 0.7, 0.1) + rng.choice([0, 0.1], len(data))  # Their rounding does not cancel.
    assert tr.tr_ml_cart(data, "y", predictors, max_depth=1, poda="nenhuma").ajuste.nodes["var"][0] == predictors[0]


@pytest.mark.parametrize("rows_to_a_value", [1, 10])
def test_a_small_step_is_found_beside_a_huge_one(rows_to_a_value):
    data = pd.DataFrame({"x": np.arange(40) // rows_to_a_value, "y": np.repeat([0, 1e-9, 1e12, 1e12 + 1], 10)})
    nodes = tr.tr_ml_cart(data, "y", "x", poda="nenhuma").ajuste.nodes
    assert nodes["cut"].dropna().tolist() == [row / rows_to_a_value - 0.5 for row in (20, 10, 30)]


def test_a_search_prepares_each_fold_once_and_keeps_nothing(monkeypatch):
    calls, real = [], growing.Predictors.of
    monkeypatch.setattr(growing.Predictors, "of", lambda problem: calls.append(1) or real(problem))
    before = set(fit._PREPARED)
    tuning = tr.tr_ml_tune(noisy(0, 0), "y", tentativas=6, folds=3)
    assert len(calls) == 4 and set(fit._PREPARED) <= before and tuning.modelo.n == 150


@pytest.mark.parametrize("closeness", [1, 1e-2, 1e-3])
def test_least_squares_stay_exact_as_columns_come_close(closeness):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": rng.normal(1000, 1, 20_000)})
    data["b"] = data["a"] + closeness * rng.normal(size=len(data))
    found = tr.tr_ml_linear(data.eval("y = 3 + 2 * a - 5 * b"), "y").ajuste.coefficients
    np.testing.assert_allclose(found, [3, 2, -5], rtol=1e-9)

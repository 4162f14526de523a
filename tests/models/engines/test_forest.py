"""What holds of the forest with no R to ask."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.models.engines.forest import cuts, draws

from .test_live import generated


def test_the_twister_gives_the_word_that_the_c_standard_requires():
    (states,) = draws.seeded_batches(5489, trees=1, rows=1)
    twister = draws.Twisters(states)
    words = np.concatenate([twister.take(np.array([count])) for count in (1, 311, 5000, 4688)])
    assert words[-1] == 9981545732273789042


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize(("predictors", "mtry"), [(4, 3), (40, 2)])
def test_batches_and_the_way_of_tallying_change_no_tree(classes, predictors, mtry, monkeypatch):
    data = generated(np.random.default_rng(1), predictors, classes)

    def predictions():
        return tr.tr_models_predict(tr.tr_ml_forest(data, "y", trees=7, mtry=mtry, max_depth=12, min_n=1))

    expected = predictions()
    monkeypatch.setattr(draws, "BATCH_ROWS", 1)
    for cells in (0, 10**6):
        monkeypatch.setattr(cuts, "_CELLS_WORTH_COUNTING", cells)
        assert predictions().equals(expected)


def test_cells_too_many_to_share_a_word_with_their_positions_are_sorted_alike():
    cells = np.random.default_rng(0).integers(0, 9, 50) * 2**58
    order, in_order = cuts._sorted_stably(cells, 2**62)
    assert order.tolist() == sorted(range(50), key=cells.__getitem__) and (in_order == cells[order]).all()


def test_a_cut_between_neighbouring_doubles_still_parts_them():
    low = np.nextafter(1.0, 2)
    data = pd.DataFrame({"x": np.repeat([low, np.nextafter(low, 2)], 20), "y": np.repeat([0.0, 1.0], 20)})
    assert tr.tr_models_predict(tr.tr_ml_forest(data, "y", trees=5))["previsto"].equals(data["y"])


def test_with_seed_zero_the_trees_differ_and_the_fit_repeats():
    data = generated(np.random.default_rng(1), 4, 0)
    one, other = (tr.tr_ml_forest(data, "y", trees=9, seed=0).ajuste for _ in range(2))
    assert len(set(one.means[one.roots, 0])) == 9 and np.array_equal(one.means, other.means)


def test_it_needs_no_extra():
    program = """
import sys; sys.modules.update(sklearn=None, scipy=None, xgboost=None, matplotlib=None)
import trama_py as tr
model = tr.tr_ml_forest(tr.tr_ml_example("iris"), "Species", importancia="permutacao", trees=20)
print(tr.tr_models_importance_table(model)["termo"][0], tr.tr_ml_tree_plot(model).dados["n"][0])
"""
    term, rows = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert term.startswith("Petal") and rows == "150"

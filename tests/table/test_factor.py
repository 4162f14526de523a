import numpy as np
import pandas as pd
import polars as pl
import pytest

import trama_py as tr
from trama_py.table.factor import fator

from ..live import require, rscript
from ..recordings import raises

WORDS = ["vivo", "óbito", "Sim", "não", "sim", "Óbito", "obito", "10", "9", "a b", "a_b", "ab", "Água", "zebra", "ção"]


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["vivo", "óbito", None, "vivo"], ["óbito", "vivo"]),
        (["Sim", "não"], ["não", "Sim"]),
        ([10, 9, 10, -1], [-1, 9, 10]),
        ([1.0, np.nan, 0.0], [0.0, 1.0]),
        (pd.array([2, None, 1]), [1, 2]),
        ([True, False], [False, True]),
        (pd.to_datetime(["2024-02-01", "2023-12-01"]), list(pd.to_datetime(["2023-12-01", "2024-02-01"]))),
        (pd.Categorical(["a", "c"], ["c", "b", "a"]), ["c", "a"]),
        (pl.Series(["vivo", "óbito"]), ["óbito", "vivo"]),
        ([None, None], []),
        ([], []),
    ],
    ids=str,
)
def test_levels_are_in_rs_order_and_the_values_stay(values, levels):
    factor = fator(values)
    assert factor.categories.tolist() == levels
    assert factor.dropna().tolist() == pd.Series(values).dropna().tolist()


def test_values_that_r_prints_alike_are_one_level():
    assert fator([0.1 + 0.2, 0.3]).codes.tolist() == [0, 0]
    assert fator([1, "1", True, [2]]).tolist() == ["1", "1", "TRUE", "[2]"]


def test_a_side_keeps_its_labels_and_its_mark(iris):
    test = tr.tr_ml_split(iris, "Species").teste
    factor = fator(test["Species"], ["virginica", "setosa", "versicolor", "outra"])
    assert factor.cat.categories.tolist() == ["virginica", "setosa", "versicolor", "outra"]
    pd.testing.assert_series_equal(factor.astype(str), test["Species"].astype(str))
    assert tr.origem(factor) == tr.origem(test["Species"])


def test_levels_are_matched_by_their_text_and_the_rest_go_missing():
    with pytest.warns(tr.TramaWarning, match="'9'"):
        assert fator([0, 1, 9], ["1", "0"]).codes.tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    "args", [("abc",), (3,), (pd.DataFrame({"a": [1]}),), (["a"], ["a", "a"]), (["a"], ["a", None]), (["a"], {"a"})]
)
def test_bad_input_is_refused(args):
    with raises("tr_ml_error_bad_param"):
        fator(*args)


def test_levels_and_codes_are_those_of_a_running_r():
    require()
    rng = np.random.default_rng(0)
    columns = [rng.choice(WORDS, 12).tolist() for _ in range(20)] + [rng.integers(-20, 200, 12).tolist()]
    code = ["invisible(Sys.setlocale('LC_COLLATE', 'en_US.UTF-8')); icuSetCollate(locale = 'pt_BR')"]
    code += [f"say(paste(as.integer(factor(c({str(values)[1:-1]}))), collapse = ' '))" for values in columns]
    assert rscript("\n".join(code)) == [" ".join(map(str, fator(values).codes + 1)) for values in columns]

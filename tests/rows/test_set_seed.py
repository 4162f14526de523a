import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.rows.set_seed import set_seed, stream_of

from ..live import require, rscript
from ..recordings import load, raises


@pytest.mark.parametrize("case", load("resamples")["base"], ids=lambda case: f"{case['seed']}-{case['sample_kind']}")
def test_recorded_draws(case):
    r = set_seed(case["seed"], case["sample_kind"])
    for call in case["calls"]:
        if "runif" in call:
            assert r.runif(call["runif"]).tolist() == [float(value) for value in call["expect"]]
        else:
            drawn = r.sample(call["n"], call["size"], call.get("replace", False), call.get("prob"))
            assert (drawn + 1).tolist() == np.ravel(call["expect"]).tolist()


def generated_calls(rng):
    for n in (1, 2, 3, 64, 65, 1025, 40_000, 70_000, 10_000_001):
        yield n, int(rng.integers(0, min(n, 3000) + 1)), False, None
        yield n, int(rng.integers(0, 50)), True, None
    yield 2**31 - 1, 5, True, None
    for n in (1, 2, 3, 7, 30, 200):
        yield n, 40, True, [*rng.choice([0, 0.15, 0.15, 0.7, 3], n - 1).tolist(), 0.15]


@pytest.mark.parametrize(("seed", "kind"), [(7, "Rejection"), (-2147483647, "Rejection"), (-5, "Rounding")])
def test_generated_draws_are_those_of_a_running_r(seed, kind):
    require()
    r, code, ours = set_seed(seed, kind), [f"set.seed({seed}, sample.kind = '{kind}')"], []
    for n, size, replace, prob in generated_calls(np.random.default_rng(abs(seed))):
        weights = f"c({', '.join(map(str, prob))})" if prob else "NULL"
        code.append(f"say(paste(sample({n}, {size}, {str(replace).upper()}, {weights}), collapse = ' '))")
        ours.append(" ".join(map(str, r.sample(n, size, replace, prob) + 1)))
    code.append(f"set.seed({seed}); invisible(runif({stream_of(r).used})); say(sample(1000, 1))")
    assert rscript("\n".join(code)) == [*ours, str(r.sample(1000, 1)[0] + 1)]


def test_a_sequence_gives_its_items():
    positions = set_seed(1).sample(4)
    assert set_seed(1).sample([10, "b", 2.5, "d"]).tolist() == [[10, "b", 2.5, "d"][at] for at in positions]
    assert set_seed(1).sample(range(1, 5)).tolist() == (positions + 1).tolist()
    series = pd.Series(list("abcd"), index=[9, 8, 7, 6])
    pd.testing.assert_series_equal(set_seed(1).sample(series), series.iloc[positions])
    assert set_seed(1).sample([7]).tolist() == [7]
    assert len(set_seed(1).sample(10, 0.75 * 10)) == 7


def test_a_copy_goes_on_from_the_same_place():
    r = set_seed(3)
    r.sample(5000)
    copies = [copy.deepcopy(r), pickle.loads(pickle.dumps(r))]
    expected = r.runif(2000).tolist()
    assert [other.runif(2000).tolist() for other in copies] == [expected, expected]


@pytest.mark.parametrize(
    ("args", "says"),
    [
        ((5, 6), "replace=True"),
        ((5, -1), "`size`"),
        ((2.5,), "`x`"),
        (("abc",), "`x`"),
        (({1, 2},), "`x`"),
        (([],), "`x`"),
        ((pd.DataFrame({"a": [1, 2]}),), "iloc"),
        ((2, 1, False, [1, 1]), "replace=True"),
        ((201, 1, True, [1] * 201), "200"),
        *(((2, 1, True, prob), "2 peso") for prob in ([1], [0, 0], [1, -1], [1, np.nan], [1, np.inf], "ab")),
    ],
)
def test_a_refused_draw_uses_nothing_up(args, says):
    r = set_seed(1)
    with pytest.raises(tr.TramaError, match=says):
        r.sample(*args)
    assert r.runif(1) == set_seed(1).runif(1)


def test_an_unknown_sampler_is_refused():
    with raises("tr_ml_error_bad_option", "Rounding"):
        set_seed(1, "old")

import numpy as np
import pytest
from hypothesis import given, strategies as st

from trama_py.rows.stream import Stream

from ..recordings import digest, load


@pytest.mark.parametrize("case", load("sample"), ids=lambda case: f"{case['n']}-{case['k']}-{case['seed']}")
def test_sample_is_rs(case):
    stream = Stream(case["seed"])
    drawn = stream.sample(case["n"], case["k"])
    assert (drawn[: len(case["first"])] + 1).tolist() == case["first"]
    assert digest((drawn + 1).tolist()) == case["sha256"]
    assert stream.runif() == float(case["next_runif"])

    left = Stream(case["seed"]).undrawn(np.array([case["n"]]), np.array([case["k"]]))
    assert (np.bincount(np.r_[drawn, left], minlength=case["n"]) == 1).all()


@given(
    st.lists(st.tuples(st.integers(2, 5000), st.floats(0, 1)), min_size=1, max_size=5),
    st.integers(0, 2**31 - 1),
)
def test_undrawn_is_what_sample_leaves_of_each_pool(pools, seed):
    sizes = np.array([size for size, _ in pools])
    counts = np.array([max(1, int(size * share)) for size, share in pools])
    slow, fast = Stream(seed), Stream(seed)
    starts = np.cumsum(sizes) - sizes
    drawn = [start + slow.sample(int(n), int(k)) for start, n, k in zip(starts, sizes, counts, strict=True)]
    assert sorted(np.concatenate([*drawn, fast.undrawn(sizes, counts)])) == list(range(sizes.sum()))
    assert fast.runif() == slow.runif()


@given(st.integers(1, 3000), st.integers(0, 2**31 - 1))
def test_sample_is_the_plain_algorithm(n, seed):
    stream, pool, drawn = Stream(seed), list(range(n)), []
    for _ in range(min(n, 200)):
        hole = stream.index(len(pool))
        drawn.append(pool[hole])
        pool[hole] = pool[-1]
        pool.pop()
    assert Stream(seed).sample(n, len(drawn)).tolist() == drawn


def test_streams_do_not_disturb_each_other():
    first, second = Stream(1), Stream(2)
    interleaved = [(first.runif(), second.runif())[0] for _ in range(2000)]
    alone = Stream(1)
    assert interleaved == [alone.runif() for _ in range(2000)]

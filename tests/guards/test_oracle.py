"""The oracle in small."""

from ..oracle import chain, wrong


def test_every_leak_is_stopped_and_no_clean_chain_is():
    results = [chain(seed) for seed in range(300)]
    assert {"leak", "clean"} <= {kind for kind, _, _ in results}
    assert wrong(results) == []

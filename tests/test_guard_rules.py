"""Each rule on both sides of each of its thresholds."""

import numpy as np
import pytest

from trama_py import guard_rules as rules


def whole_test(distinct):
    """The test's very counts, which are also under training's."""
    return rules.is_the_whole_test(*(np.full(distinct, count) for count in (2, 2, 6)))


def copied(twins, chance, rows=100, train_rows=300, near_twins=0):
    return bool(rules.twins_are_copies(np.full(twins, chance), rows, train_rows, near_twins).any())


# A rule, arguments for which it just holds, and arguments for which it just fails.
EDGES = [
    (rules.improbable, (30, 30, 0.5), (29, 29, 0.5)),
    (rules.improbable, (1, 10, 0.9e-10), (1, 10, 1.1e-10)),
    (rules.twins_are_rare, (0.099,), (0.1,)),
    (whole_test, (5,), (4,)),
    (rules.rows_cannot_coincide, (6, 2), (5, 2)),
    (rules.rows_cannot_coincide, (6, 2), (6, 1)),
    (rules.is_few_valued, (50, 100), (51, 100)),
    (rules.whole_sides_share_labels, (26, 100), (25, 100)),
    (rules.whole_sides_share_labels, (3, 4), (2, 4)),
    (rules.labels_name_the_same_rows, (5, 5, 0.49), (5, 5, 0.5)),
    (rules.labels_name_the_same_rows, (5, 5, 0), (5, 6, 0)),
    (rules.labels_name_the_same_rows, (1, 1, 0), (0, 0, 0)),
    (rules.may_be_deduplicated_twins, (100, 49, 100, False), (100, 50, 100, False)),
    (rules.may_be_deduplicated_twins, (49, 0, 100, True), (50, 0, 100, True)),
    (rules.repeats_are_the_tables_own, (10, 100, 900, 0.21), (10, 100, 900, 0.22)),
    (rules.repeats_are_the_tables_own, (1, 100, 900, 0.01), (1, 100, 900, 0)),
    (rules.repeats_are_the_tables_own, (7, 100, 900, 0.01), (8, 100, 900, 0.01)),
    (rules.repeats_are_the_tables_own, (50, 100, 501, 0.5), (50, 100, 500, 0.5)),
    (rules.fitted_the_test_alone, (11, 11, 0), (10, 10, 0)),
    (rules.fitted_the_test_alone, (11, 11, 0), (11, 12, 0)),
    (rules.copies_matter, (5, 100), (4, 100)),
    (rules.copies_matter, (10, 1000), (10, 1001)),
    (copied, (3, 1e-12), (2, 1e-12)),
    (copied, (5, 0.9e-5), (5, 1e-5)),
    (copied, (50, 0.9e-2), (50, 1e-2)),
    (copied, (12, 1e-4), (11, 1e-4)),
    (copied, (50, 1e-12, 100, 300, 0.1), (50, 1e-12, 100, 300, 0.12)),
]


@pytest.mark.parametrize(("rule", "holds", "fails"), EDGES, ids=lambda value: getattr(value, "__name__", str(value)))
def test_threshold(rule, holds, fails):
    assert (rule(*holds), rule(*fails)) == (True, False)


def test_the_chance_of_a_twin_counts_repeats_and_crowding_double():
    assert rules.chance_of_a_twin(100, 0.1, 0.02) == pytest.approx(0.01 + 0.2 + 0.04)

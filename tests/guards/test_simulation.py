"""The simulation in small."""

import pytest

from ..simulation import (
    AMONG_REPEATS,
    BACK_DOORS,
    BLIND_SPOTS,
    BY_VALUES_ALONE,
    CAUGHT_BY_R,
    HONEST,
    SHAPES,
    UNIT_HONEST,
    UNIT_LEAKS,
    UNIT_LEAKS_BY_VALUES,
    objects,
)


@pytest.mark.parametrize("workflow", HONEST | UNIT_HONEST)
def test_honest_work_is_never_refused_or_noted(workflow):
    marks = (True, False) if workflow in HONEST else (True,)
    runs = [(shape, workflow, marked, seed, 1000) for shape in SHAPES for marked in marks for seed in range(2)]
    assert [run for run in runs if objects(*run)] == []


@pytest.mark.parametrize("workflow", CAUGHT_BY_R | UNIT_LEAKS)
def test_what_r_catches_and_leaks_of_a_unit_are_caught_on_every_shape(workflow):
    if workflow.endswith("a Pool"):
        pytest.importorskip("catboost")
    shapes = [shape for shape in SHAPES if (workflow, shape) != (BY_VALUES_ALONE, "nothing but repeats")]
    assert [
        (shape, seed) for shape in shapes for seed in range(2) if not objects(shape, workflow, True, seed, 1000)
    ] == []


@pytest.mark.parametrize("workflow", AMONG_REPEATS | BLIND_SPOTS | BACK_DOORS | UNIT_LEAKS_BY_VALUES)
def test_the_rest_is_caught_where_rows_are_distinct(workflow):
    assert [seed for seed in range(5) if not objects("all distinct", workflow, True, seed, 1000)] == []

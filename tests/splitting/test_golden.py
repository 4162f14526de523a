"""The split against recordings of trama.ml."""

import pandas as pd
import pytest

import trama_py as tr

from ..recordings import TABLES, digest, large_table, load, raises, split_calls, table

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


@pytest.mark.parametrize("name", TABLES)
def test_row_fingerprints(name):
    recorded = load(f"split/{name}")["row_fingerprints"]
    assert tr.impressoes(table(name)) == ([recorded] if isinstance(recorded, str) else recorded)


@pytest.mark.parametrize(("name", "call"), split_calls())
def test_recorded_split(name, call):
    data, args, expect = table(name), call["args"], call["expect"]
    if "error" in expect:
        with raises(expect["error"]):
            tr.tr_ml_split(data, **args)
        return
    if "ordem" in args and "estrategia" not in args:  # R ignores the column and splits at random.
        with raises("tr_ml_error_bad_option", "temporal"):
            tr.tr_ml_split(data, **args)
        args = {**args, "estrategia": "aleatoria"}
    split = tr.tr_ml_split(data, **args)
    assert (split.linhas_teste + 1).tolist() == expect["test_rows"]
    for role in ("treino", "teste"):
        assert tr.origem(split[role]).to_dict() == {
            "papel": role,
            "divisao": tr.origem(split.teste).divisao,
            "colunas": expect["colunas"],
            "teste": {field: expect[field] for field in ("impressao", "n_teste", "n_treino")},
        }


@pytest.mark.parametrize("case", load("split_large"), ids=lambda case: f"{case['n']}-{case['k']}")
def test_recorded_large_split(case):
    split = tr.tr_ml_split(large_table(case["n"], case["k"]), **case["args"])
    assert digest(split.linhas_teste + 1) == case["expect"]["test_rows_sha256"]
    assert digest(tr.origem(split.teste).to_dict()["teste"]["impressao"]) == case["expect"]["impressao_sha256"]


@pytest.mark.parametrize("name", ["iris", "iris_binaria", "mtcars"])
def test_example_tables_are_rs(name):
    example = tr.tr_ml_example(name)
    pd.testing.assert_frame_equal(example, table(name).astype(example.dtypes))
    assert tr.impressoes(example) == load(f"split/{name}")["row_fingerprints"]


def test_iris_binaria_has_no_setosa_level():
    assert list(tr.tr_ml_example("iris_binaria")["Species"].cat.categories) == ["versicolor", "virginica"]

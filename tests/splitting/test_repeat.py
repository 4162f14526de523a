import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.splitting import prepared, split

from ..generated import DESIGNS, study
from ..recordings import raises


def mean_of_test(*sides):
    return sides[-1]["v"].mean()


@pytest.mark.parametrize("args", [{}, {"proporcao": 0.6, "validacao": 0.2, **DESIGNS["grupo"]}], ids=str)
def test_each_row_is_the_split_of_its_seed(args):
    data = study()
    result = tr.repetir(mean_of_test, data, "y", 4, seed=7, **args)
    assert list(result.dados) == ["seed", "valor"] and result.dados["seed"].nunique() == 4
    for seed, value in result.dados.itertuples(index=False):
        assert value == mean_of_test(*tr.tr_ml_split(data, "y", seed=seed, **args))
        assert str(seed) not in str(result)
    assert f"{result.dados['valor'].std():.4g}".replace(".", ",") in str(result)
    assert not set(tr.repetir(mean_of_test, data, "y", 4, seed=8, **args).dados["seed"]) & set(result.dados["seed"])


def test_a_dict_and_an_evaluation(iris):
    def evaluation(train, test):
        return tr.tr_models_evaluate(tr.tr_ml_cart(train, "Species"), test)

    assert {"seed", "accuracy", "recall_virginica"} < set(tr.repetir(evaluation, iris, "Species", 2).dados)
    sizes = tr.repetir(lambda train, test: {"n": len(test), "nada": np.nan}, iris, "Species", 2)
    assert sizes.dados["n"].tolist() == [26, 26] and "nada falta em 2" in str(sizes)


def test_the_table_is_prepared_once_and_warned_of_once(monkeypatch):
    calls, original = [], prepared.repeated_rows
    monkeypatch.setattr(prepared, "repeated_rows", lambda *given: calls.append(1) or original(*given))
    with pytest.warns(tr.TramaWarning, match="cópias") as caught:
        tr.repetir(mean_of_test, pd.concat([study(), study()]), "y", 5)
    assert (len(calls), len(caught)) == (1, 1)


def test_seeds_that_keep_giving_one_test_are_pointed_out():
    with pytest.warns(tr.TramaWarning, match="só 2 teste"):
        tr.repetir(mean_of_test, study().assign(g=[1, 2] * 300), "y", 10, **DESIGNS["grupo"])


@pytest.mark.parametrize(
    ("args", "cause", "words"),
    [
        (DESIGNS["temporal"], "bad_option", "folds.*ordem='dia'"),
        ({"vezes": 1}, "bad_param", "vezes"),
        ({"proporçao": 0.5}, "bad_param", "não tem o argumento"),
        ({"analise": 3}, "bad_param", "função"),
        ({"analise": lambda train, test: None}, "bad_param", "devolveu None"),
        ({"analise": lambda train, test: {"seed": 1}}, "bad_param", "Mude esse nome"),
    ],
)
def test_bad_input(args, cause, words):
    with raises(f"tr_ml_error_{cause}", words):
        tr.repetir(**{"analise": mean_of_test, "dados": study(), "resposta": "y", **args})


def groups_of(sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return study(len(groups)).assign(g=groups)


def test_rows_that_no_seed_tests_are_pointed_out():
    data = groups_of([300, *[10] * 30])
    with pytest.warns(tr.TramaWarning, match="das 600 linhas não estiveram em nenhum dos 30 testes"):
        result = tr.repetir(mean_of_test, data, "y", **DESIGNS["grupo_estratificado"])
    assert "nenhum dos 30 testes" in str(result)


def test_tests_that_differ_only_in_small_groups_are_pointed_out():
    data = groups_of([440, 130, *[1] * 30])
    with pytest.warns(tr.TramaWarning) as caught:
        tr.repetir(mean_of_test, data, "y", 10, **DESIGNS["grupo_estratificado"])
    assert "quase não variam" in str(caught[0].message)


@pytest.mark.parametrize("args", [{}, DESIGNS["grupo"]], ids=str)
@pytest.mark.parametrize("times", [2, 10, 30])
def test_fair_draws_that_miss_some_rows_by_chance_are_not(args, times):
    assert tr.repetir(mean_of_test, study(), "y", times, **args).notas == ()


def test_a_leak_made_before_the_split_is_sought_once_and_warned_of_once(monkeypatch):
    calls, original = [], split.find_leaks
    monkeypatch.setattr(split, "find_leaks", lambda *given: calls.append(1) or original(*given))
    data = study().assign(media=lambda d: d.groupby("g")["v"].transform("mean"))
    with pytest.warns(tr.TramaWarning, match="media") as caught:
        tr.repetir(mean_of_test, data, "v", 5)
    assert (len(calls), len(caught)) == (1, 1)

"""The write-up says what was done, no argument is dropped in silence, and each advice works."""

import warnings

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.mark.access import typed_columns
from trama_py.splitting.designs import DESIGNS as STRATEGIES
from trama_py.splitting.designs.base import Design, leaving_each_out
from trama_py.splitting.prepared import Draw
from trama_py.splitting.writeup import WRITEUPS
from trama_py.splitting.writeup.methods import paragraph_of_test

from ..generated import DESIGNS, study
from ..recordings import raises

IN_SPACE = {"estrategia": "espacial", "coordenadas": ("leste", "norte"), "bloco": 4}


def heard(call, *given, **args):
    """The call's result, and all its warnings as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", tr.TramaWarning)
        result = call(*given, **args)
    return result, " ".join(str(warning.message) for warning in caught if warning.category is tr.TramaWarning)


def split(data, response="y", **args):
    return heard(tr.tr_ml_split, data, response, **args)


def test_a_new_design_inherits_no_claim():
    assert WRITEUPS.keys() == STRATEGIES.keys()
    assert {"draw", "unit", "advice", "clusters", "most_folds", "_folds"} == Design.__abstractmethods__
    assert not any(hasattr(Design, claim) for claim in ("needs", "takes", "draws_at_random", "draws_from_r"))


class Extremes(Design):
    """A new design, which tests on the largest values of a column. It has a fault: its last fold is empty."""

    draws_at_random = draws_from_r = False
    needs, takes = ("ordem",), ()
    unit = clusters = lambda *_: None

    def draw(self, response, share, stream):
        values = self.columns[self.recipe.ordem].numbers()
        return Draw.of(values > np.quantile(values, share))

    def advice(self, response, sides):
        return {}

    def most_folds(self, y, classes):
        return len(y), "as linhas"

    def _folds(self, y, classes, count, stream):
        return leaving_each_out(np.arange(len(y)) % (count - 1), count)


def test_what_a_new_design_has_not_said_fails(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "extremos", Extremes)
    result = tr.tr_ml_split(study(), "y", estrategia="extremos", ordem="a")
    for call in (
        result.metodos,
        lambda: tr.folds(result.treino, "y"),
        lambda: tr.folds(result.treino, "y", bootstrap=True),
    ):
        with pytest.raises(tr.TramaError) as refusal:
            call()
        assert "temporais" not in str(refusal.value)
    with pytest.raises(NotImplementedError):
        Extremes(result.recipe, typed_columns(study())).keeps_unit(result.linhas_treino, result.linhas_teste)


@pytest.mark.parametrize(
    ("response", "args", "had_strata"),
    [
        ("y", {}, True),
        ("um", {}, False),
        ("y", {"estratos": "nome"}, False),
        ("raras", {"pacote": "rsample"}, False),
        ("v", {"pacote": "rsample"}, True),
        ("v", {"pacote": "caTools"}, False),
        ("y", {"pacote": "caTools"}, True),
        ("um", {"pacote": "caret"}, False),
        ("v", {"pacote": "caret"}, True),
        ("um", DESIGNS["grupo_estratificado"], False),
        ("y", DESIGNS["grupo_estratificado"], True),
    ],
    ids=str,
)
def test_stratified_is_said_only_of_a_draw_with_strata(response, args, had_strata):
    rows = np.arange(600)
    result, _ = split(study().assign(um="a", nome=rows.astype(str), raras=(rows % 20).astype(str)), response, **args)
    assert result.resumo()["estratificada"] is had_strata
    assert ("estratificada por" in str(result)) is had_strata
    paragraph = result.metodos("en")
    assert (f"stratified by “{response}”" in paragraph or f"balance “{response}”" in paragraph) is had_strata


def test_balanced_groups_are_not_said_to_be_drawn():
    paragraph = tr.tr_ml_split(study(), "y", **DESIGNS["grupo_estratificado"]).metodos("en")
    assert "chosen to balance" in paragraph and "at random" not in paragraph


def test_the_test_alone_gives_the_paragraph():
    for args in ({}, {"validacao": 0.1, **DESIGNS["grupo"]}):
        result = tr.tr_ml_split(study(), "y", **args)
        sizes, _, rest = paragraph_of_test(result.teste, tr.origem(result.teste)).partition(". ")
        assert f"teste ({len(result.teste)} linhas)" in sizes and result.metodos().endswith(rest)


CALLS = {
    **DESIGNS,
    "dois cortes": {**DESIGNS["temporal"], "corte": ("2024-01-15", "2024-02-15")},
    "estavel": {"estrategia": "estavel", "grupo": "g"},
    "rsample por grupo": {**DESIGNS["grupo"], "pacote": "rsample"},
    **{name: {"pacote": name} for name in ("caret", "caTools", "sklearn")},
}
ARGUMENTS = {
    "proporcao": 0.5,
    "seed": 7,
    "ordem": "a",
    "grupo": "dia",
    "validacao": 0.1,
    "estratos": "b",
    "corte": "2024-02-01",
    "margem": 3,
    "coordenadas": ("a", "leste"),
    "bloco": 6,
    "pacote": "caTools",
    "estratificar": False,
}


@pytest.mark.parametrize("name", CALLS)
def test_an_argument_changes_the_rows_or_is_spoken_of(name):
    call = {"estrategia": "aleatoria", **CALLS[name]}
    if "bloco" in call:
        pytest.importorskip("scipy")
    plain, _ = split(study(), **call)
    for argument, value in ARGUMENTS.items():
        if call.get(argument) == value or (argument == "estratificar" and not plain.estratificada):
            continue
        try:
            changed, said = split(study(), **call | {argument: value})
        except tr.TramaError:
            continue
        if list(map(len, changed)) == list(map(len, plain)) and changed.teste.equals(plain.teste):
            assert f"`{argument}` não" in " ".join([said, *changed.notas]), argument


def test_what_played_no_part_is_not_reported():
    summary = tr.tr_ml_split(study(), "y", **DESIGNS["corte"]).resumo()
    assert summary["proporcao"] is None and summary["seed"] is None


def test_a_group_beside_a_time_keeps_rs_rows():
    result, said = split(study(), grupo="g", **DESIGNS["temporal"])
    assert "não separa ninguém" in said and result.teste.equals(split(study(), **DESIGNS["temporal"])[0].teste)


def test_a_margin_that_takes_most_of_training():
    pytest.importorskip("scipy")
    result, said = split(study(), margem=3, **IN_SPACE)
    assert len(result.linhas_fora) > len(result.treino) and "Diminua `margem`" in said
    assert split(study(), margem=1, **IN_SPACE)[1] == ""


@pytest.mark.parametrize(
    ("values", "are_codes"),
    [([0, 1], True), ([1, 2, 9], True), ([0, 1, 2], True), ([1, 2, 3, 99], True), ([0, 0, 1, 1, 2, 3, 5], False)],
)
def test_the_warning_on_estratificar_is_for_codes(values, are_codes):
    data = study().assign(y=np.resize(values, 600))
    assert ("dados['y'] = tr.fator(dados['y'])" in split(data)[1]) is are_codes
    data["y"] = tr.fator(data["y"])
    assert tr.tr_ml_split(data, "y").estratificada


def test_the_warning_on_codes_tells_of_a_class_that_would_be_refused():
    assert "uma só linha" in split(study().assign(y=np.r_[9, np.arange(599) % 2]))[1]


def uneven():
    """One group has most rows, and another has all of a class."""
    groups = np.r_[np.zeros(400, int), np.arange(200) // 20 + 1]
    return study().assign(g=groups, y=np.where(groups == 1, "raro", "comum"))


@pytest.mark.parametrize(
    "args", [{}, {"estratificar": False}, {"pacote": "rsample"}, {"estrategia": "grupo_estratificado"}], ids=str
)
def test_balancing_is_advised_only_where_it_runs_and_is_not_in_use(args):
    call = {**DESIGNS["grupo"], **args}
    _, said = split(uneven(), **call)
    assert "Nem toda classe" in said and ('"grupo_estratificado"' in said) is (not args)
    if not args:
        split(uneven(), **call | {"estrategia": "grupo_estratificado"})


def test_another_way_to_draw_groups_takes_the_inherited_ones():
    train = tr.tr_ml_split(study(), "y", **DESIGNS["grupo"]).treino
    assert tr.tr_ml_split(train, "y", estrategia="grupo_estratificado").recipe.grupo == ("g",)
    assert tr.folds(train, "y", estrategia="grupo_estratificado").estrategia == "grupo_estratificado"


TWO_CUTS, BALANCED = CALLS["dois cortes"], CALLS["grupo_estratificado"]


@pytest.mark.parametrize(
    ("args", "advice", "followed"),
    [
        ({**TWO_CUTS, "validacao": 0.2}, "Tire `validacao`", TWO_CUTS),
        ({**DESIGNS["temporal"], "corte": "2023-10-09", "validacao": 0.5}, "troque-a por um par", TWO_CUTS),
        ({**DESIGNS["temporal"], "margem": "3m"}, '"3mo"', {**DESIGNS["temporal"], "margem": "3mo"}),
        ({**DESIGNS["temporal"], "seed": tr.set_seed(1)}, "Tire `seed`", DESIGNS["temporal"]),
        ({"corte": "2024-02-01"}, 'estrategia="temporal", ordem=', {**DESIGNS["temporal"], "corte": "2024-02-01"}),
        ({"pacote": "sklearn", "estratificar": False, "proporcao": 0.001}, "mude `proporcao`", {"pacote": "sklearn"}),
        ({"pacote": "caret", "margem": 2}, "Tire `margem`", {"pacote": "caret"}),
        ({"pacote": "caret", "validacao": 0.1}, "Tire `validacao`", {"pacote": "caret"}),
        ({**IN_SPACE, "grupo": "g"}, "Tire `grupo`", IN_SPACE),
        (
            {**DESIGNS["grupo"], "estratos": "h"},
            "grupo_estratificado",
            {**CALLS["grupo_estratificado"], "estratos": "h"},
        ),
    ],
    ids=str,
)
def test_the_way_out_of_a_refusal_works(args, advice, followed):
    with pytest.raises(tr.TramaError, match=advice):
        tr.tr_ml_split(study(), "y", **args)
    tr.tr_ml_split(study(), "y", **followed)


@pytest.mark.parametrize("args", [{}, {"estratificar": False}, {"pacote": "rsample"}, {"bootstrap": True}], ids=str)
def test_folds_of_one_class_advise_only_what_runs(args):
    data = study().assign(g=np.arange(600) % 8, y=lambda table: np.where(table["g"] == 0, "a", "b"))
    _, said = heard(tr.folds, data, "y", 2, seed=1, **DESIGNS["grupo"], **args)
    assert "uma só classe" in said and "menos folds" not in said
    assert ("grupo_estratificado" in said) is (not args)


def test_a_written_length_is_not_mixed_with_one_in_the_old_scale():
    pytest.importorskip("scipy")
    train = tr.tr_ml_split(study(), "y", margem=1, **IN_SPACE).treino
    in_metres = train.assign(leste=train["leste"] * 1000, norte=train["norte"] * 1000)
    for call in (tr.folds, tr.tr_ml_split):
        with raises("tr_ml_error_bad_option", "`bloco` ficou na escala antiga"):
            call(in_metres, "y", margem=500)
    assert repr(tr.folds(in_metres, "y", margem=0)) == repr(tr.folds(train, "y", margem=0))
    inner = tr.tr_ml_split(in_metres, "y", margem=500, bloco=4000)
    assert inner.teste.index.equals(tr.tr_ml_split(train, "y", margem=0.5).teste.index)


@pytest.mark.parametrize("strategy", ["grupo", "estavel"])
def test_no_r_code_is_given_for_groups_that_the_table_no_longer_has(strategy):
    train = tr.tr_ml_split(study(), "y", estrategia=strategy, grupo="g").treino
    assert "No R" in split(train)[0].metodos()
    for changed in (train.drop(columns="g"), train.assign(g=np.arange(len(train)) % 3)):
        assert "não tem chamada" in split(changed)[0].metodos()
    assert "No R" in split(train.assign(g=train["g"] // 2))[0].metodos()  # Merged groups are drawn as they now are.


def test_fewer_folds_are_not_advised_where_two_are_too_many():
    with raises("tr_ml_error_bad_folds", "use mais dados"):
        tr.folds(pd.DataFrame({"y": list("aaab")}), "y", 2)

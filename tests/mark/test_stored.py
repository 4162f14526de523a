"""The mark's stored form, and what each released format left on users' disks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.mark.carrier import MARK
from trama_py.mark.stored import decode, encode
from trama_py.splitting.designs import DESIGNS

from ..recordings import GOLDEN, ROOT, raises

FORMAT_1 = ROOT / "tests" / "stored" / "format-1" / "more"


def fit(table):
    return tr.tr_ml_cart(table, "Species", "Petal.Length, Petal.Width")


@pytest.fixture
def panel(iris):
    return iris.assign(g=np.arange(100) % 20, t=np.arange(100) * 7 % 100)


@pytest.mark.parametrize("name", ["result.pickle", "both.pickle", "both.rds"])
def test_both_sides_of_format_1_open_and_guard(name, sides):
    train, test = (tr.ler if name.endswith("rds") else pd.read_pickle)(FORMAT_1 / name)
    assert [tr.origem(train), tr.origem(test)] == [tr.origem(side) for side in sides]
    assert tr.tr_models_evaluate(fit(train), sides.teste).equals(tr.tr_models_evaluate(fit(sides.treino), test))
    for leaky in (test, pd.concat([train, test]), pd.concat([sides.treino, test])):
        with pytest.raises(tr.LeakError):
            fit(leaky)


def test_a_result_and_a_series_of_format_1(sides):
    result = pd.read_pickle(FORMAT_1 / "result.pickle")
    assert (str(result), result.resumo()) == (str(sides), sides.resumo())
    assert result.linhas_teste.tolist() == sides.linhas_teste.tolist()
    series = pd.read_pickle(FORMAT_1 / "series.pickle")
    assert (series.dtype, series.to_dict()) == ("category", sides.teste["Species"].to_dict())
    assert tr.origem(series.head()) == tr.origem(sides.teste)


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
@pytest.mark.parametrize(
    ("name", "design"),
    [("by_group", {"estrategia": "grupo", "grupo": "g"}), ("in_time", {"estrategia": "temporal", "ordem": "t"})],
)
def test_the_design_of_format_1_still_leads_the_folds(name, design, panel):
    old, new = pd.read_pickle(FORMAT_1 / f"{name}.pickle"), tr.tr_ml_split(panel, "Species", **design)
    assert str(old) == str(new)
    np.testing.assert_equal(tr.folds(old.treino, "Species"), tr.folds(tr.desmarcar(old.treino), "Species", **design))


def test_the_history_of_format_1(sides):
    stack = tr.ler(FORMAT_1 / "stack.parquet")
    assert [tr.origem(stack.iloc[:74]).papel, tr.origem(stack.iloc[74:]).papel] == ["treino", "teste"]
    with pytest.raises(tr.LeakError):
        fit(stack)
    assert tr.origem(tr.ler(FORMAT_1 / "treino.csv")) == tr.origem(sides.treino)
    inner = tr.tr_ml_split(sides.treino, "Species", seed=9)
    assert tr.origem(tr.ler(FORMAT_1 / "inner.feather")) == tr.origem(inner.teste)
    assert "nota" not in tr.tr_models_evaluate(dados=tr.ler(FORMAT_1 / "fold.rds"), resposta="Species")
    with pytest.raises(tr.LeakError, match="StandardScaler"):
        tr.tr_ml_split(tr.ler(FORMAT_1 / "scaled.csv"), "Sepal.Length")


@pytest.mark.parametrize("name", ["by_group", "in_time", "in_space"])
def test_three_sides_and_their_unit_of_format_2(name):
    train, validation, test = pd.read_pickle(FORMAT_1.parent.parent / "format-2" / "more" / f"{name}.pickle")
    assert [tr.origem(side).papel for side in (train, validation, test)] == ["treino", "validacao", "teste"]
    assert "nota" not in tr.tr_models_evaluate(fit(train), validation)
    with pytest.raises(tr.LeakError):
        fit(pd.concat([train, tr.desmarcar(test).assign(**{"Petal.Width": 9.0})]))


def test_the_design_and_its_unit_are_stored(panel):
    in_time = tr.tr_ml_split(panel, "Species", 0.6, estrategia="temporal", ordem="t", seed=3)
    split = decode(in_time.treino.attrs[MARK]).split
    assert (split.recipe.ordem, split.recipe.proporcao, split.recipe.seed, split.unit.start) == ("t", 0.6, 3, 60)
    by_group = tr.tr_ml_split(panel, "Species", estrategia="grupo", grupo="g")
    assert encode(tr.origem(by_group.teste)) == by_group.teste.attrs[MARK]


def test_any_changed_character_is_noticed(panel):
    text = tr.tr_ml_split(panel, "Species", estrategia="grupo", grupo="g").teste.attrs[MARK]
    for position, character in enumerate(text):
        with raises("tr_ml_error_bad_mark"):
            decode(text[:position] + chr(ord(character) ^ 1) + text[position + 1 :])


def test_a_split_with_a_gap_is_another_split(iris, sides, monkeypatch):
    class Gapped(DESIGNS["aleatoria"]):
        def draw(self, *given):
            draw = super().draw(*given)
            return draw._replace(train=draw.train[3:])

    from_r = tr.ler(GOLDEN / "from_r" / "iris_binaria_teste.rds")
    monkeypatch.setitem(DESIGNS, "aleatoria", Gapped)
    gapped = tr.tr_ml_split(iris, "Species")
    assert len(gapped.treino) == 71 and gapped.teste.equals(sides.teste)
    assert tr.origem(gapped.teste).divisao != tr.origem(sides.teste).divisao
    for train, test in ((sides.treino, gapped.teste), (gapped.treino, sides.teste), (gapped.treino, from_r)):
        with pytest.raises(tr.SplitMismatchError):
            tr.tr_models_predict(fit(train), test)


def test_a_design_that_this_release_lacks_is_an_error(panel):
    train = tr.tr_ml_split(panel, "Species", estrategia="grupo", grupo="g").treino
    mark = tr.origem(train)
    unknown = replace(mark.split, recipe=replace(mark.split.recipe, estrategia="em_rede"))
    train.attrs[MARK] = encode(replace(mark, splits=(unknown,)))
    with raises("tr_ml_error_bad_option", "em_rede"):
        tr.folds(train, "Species")


def test_a_pickle_of_a_side_without_its_group_still_knows_it(panel):
    old = pd.read_pickle(FORMAT_1.parents[1] / "format-2" / "more" / "without_its_group.pickle")
    new = tr.tr_ml_split(panel, "Species", estrategia="grupo", grupo="g").treino
    assert "g" not in old
    np.testing.assert_equal(list(tr.folds(old, "Species")), list(tr.folds(new, "Species")))

"""`marcar`."""

import pandas as pd
import pytest

import trama_py as tr

from .. import live
from ..generated import DESIGNS, study
from ..recordings import raises


def test_sides_get_the_mark_that_a_split_would_give(sides):
    train, test = map(tr.desmarcar, sides)
    split = tr.marcar(train, test[test.columns[::-1]].astype({"Species": str}))
    assert [tr.origem(side).to_dict() for side in split] == [tr.origem(side).to_dict() for side in sides]
    assert tr.origem(train) is None and "regra própria" in str(split)
    pd.testing.assert_frame_equal(tr.desmarcar(split.treino), train)
    assert split.linhas_teste.tolist() == list(range(74, 100))
    with pytest.raises(tr.LeakError):
        tr.tr_ml_cart(split.teste, "Species")


@pytest.mark.parametrize("design", [{"ordem": "dia"}, {"grupo": "g"}, {"grupo": ["g", "h"]}], ids=str)
def test_three_sides_behave_as_the_design(design):
    data = study()
    by = data["dia" if "ordem" in design else "g"].rank(pct=True)
    train, validation, test = data[by <= 0.6], data[(by > 0.6) & (by <= 0.8)], data[by > 0.8]
    split = tr.marcar(train, test, validation, **design)
    assert [tr.origem(side).papel for side in split] == ["treino", "validacao", "teste"]
    assert pd.concat([train, validation, test]).index[split.linhas_validacao].equals(validation.index)
    assert tr.folds(split.treino, "y").estrategia == ("temporal" if "ordem" in design else "grupo")
    assert tr.tr_models_evaluate(tr.tr_ml_linear(split.treino, "v", "a,b"), split.validacao)["valor"].notna().all()
    with pytest.raises(tr.LeakError):
        tr.exigir_treino(pd.concat([split.treino, test.head(1).assign(a=0.5)]))


def test_sides_that_fail_the_audit_get_no_mark(sides):
    data = study()
    first, second, third = data[:400], data[400:500], data[500:]
    for args, more in (
        ((data, third), {}),
        ((first, third, first[:50]), {}),
        ((first, third, third), {}),
        ((first, second), {"grupo": "g"}),
        ((first, second), {"ordem": "dia"}),
        ((sides.teste, sides.treino), {}),
    ):
        with pytest.raises(tr.LeakError, match="marcar"):
            tr.marcar(*args, **more)


def test_sides_of_a_training_side_still_keep_the_outer_test_out():
    train, test = tr.tr_ml_split(study(), "v")
    inner = tr.marcar(train[train["a"] < 1], train[train["a"] >= 1])
    assert tr.tr_models_evaluate(tr.tr_ml_linear(inner.treino, "v", "a,b"), test)["valor"].notna().all()
    assert [split.id for split in tr.origem(inner.teste).splits][0] == tr.origem(test).divisao


def test_unlike_or_empty_sides():
    train, test = study()[:400], study()[400:]
    for side in (test.drop(columns="y"), test.astype({"a": str})):
        with raises("tr_ml_error_bad_columns", "mesmas colunas"):
            tr.marcar(train, side)
    with raises("tr_ml_error_empty_data", "`validacao` não tem linhas"):
        tr.marcar(train, test, test[:0])


def test_the_response_reaches_the_audit_and_the_summary():
    data = study()
    split = tr.marcar(data[:400], data[400:], resposta="y")
    assert set(split.resumo()["teste"]["classes"]) == {"sim", "não"} and tr.auditar(*split).resposta == "y"
    with raises("tr_ml_error_unknown_column", "resposta"):
        tr.marcar(data[:400], data[400:], resposta="obito")


@pytest.mark.parametrize("name", ["aleatoria", "temporal", "grupo", "espacial"])
def test_three_sides_in_two_steps_keep_their_design(name):
    pytest.importorskip("scipy")
    train, rest = tr.tr_ml_split(study(), "v", 0.7, **DESIGNS[name])
    validation, test = tr.tr_ml_split(tr.desmarcar(rest), "v", 0.5, **DESIGNS[name])
    for halves in ((test, validation), (rest.loc[test.index], rest.loc[validation.index])):
        split = tr.marcar(train, *halves)
        model = tr.tr_ml_linear(split.treino, "v", "a,b")
        assert all(tr.tr_models_evaluate(model, side)["valor"].notna().all() for side in (split[1], split[2]))
        assert tr.folds(split.treino, "v").estrategia == name
    if name != "aleatoria":
        with pytest.raises(tr.LeakError):
            tr.marcar(train, rest[::2], rest[1::2])


@pytest.mark.live
def test_sides_that_r_split_by_group_gain_the_design(tmp_path):
    """The reference model answers for trama.ml."""
    tr.salvar(study(), tmp_path / "dados.rds")
    split = 'tr_ml_split(readRDS(file.path(args, "dados.rds")), "v", estrategia = "grupo", grupo = "g")'
    live.rscript(f'saveRDS({split}, file.path(args, "lados.rds"))', tmp_path)
    from_r = tr.ler(tmp_path / "lados.rds")
    train, test = tr.marcar(*from_r, grupo="g")
    assert (tr.folds(from_r.treino, "v").estrategia, tr.folds(train, "v").estrategia) == ("aleatoria", "grupo")
    assert tr.tr_models_evaluate(tr.tr_ml_linear(train, "v", "a,b"), from_r.teste)["valor"].notna().all()
    with pytest.raises(tr.LeakError):
        tr.exigir_treino(pd.concat([train, tr.desmarcar(test.head(1)).assign(a=0.5)]))


@pytest.mark.parametrize(
    ("design", "change"),
    [
        ("grupo", lambda side: side.drop(columns="g")),
        ("espacial", lambda side: side.assign(leste=side["leste"] * 1000)),
    ],
)
def test_a_design_whose_column_was_changed_is_not_lost_in_silence(design, change):
    pytest.importorskip("scipy")
    train, test = map(change, tr.tr_ml_split(study(), "y", **DESIGNS[design]))
    with raises("tr_ml_error_unknown_column", r"desmarcar\(treino\)"):
        tr.marcar(train, test)
    assert tr.marcar(tr.desmarcar(train), test).recipe.estrategia == "aleatoria"

"""The validation side: its rows, and its role in the guards."""

import pandas as pd
import pytest

import trama_py as tr
from trama_py.mark.stored import decode, encode

from ..generated import DESIGNS, study

NAMES = ["aleatoria", "corte", "grupo_estratificado"]


@pytest.fixture(params=NAMES)
def three(request):
    share = {} if request.param == "corte" else {"proporcao": 0.6}
    return tr.tr_ml_split(study(), "v", validacao=0.2, **share, **DESIGNS[request.param])


def fit(table):
    return tr.tr_ml_linear(table, "v", "a,b")


def scores(model, table):
    """Directly, and as a table of predictions that no longer knows its model."""
    yield lambda: tr.tr_models_evaluate(model, table)
    yield lambda: tr.tr_models_evaluate(dados=tr.tr_models_predict(model, table), resposta="v")


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
@pytest.mark.parametrize("name", ["aleatoria", "estratos", "temporal", "grupo", "grupo_estratificado"])
@pytest.mark.parametrize(("share", "third", "outer", "inner"), [(0.7, 0.1, 0.8, 0.875), (0.6, 0.2, 0.8, 0.75)])
def test_it_is_two_ordinary_splits(name, share, third, outer, inner):
    split = tr.tr_ml_split(study(), "y", share, validacao=third, **DESIGNS[name])
    rest, test = tr.tr_ml_split(study(), "y", outer, **DESIGNS[name])
    train, validation = tr.tr_ml_split(rest, "y", inner)
    assert [side.index.tolist() for side in split] == [side.index.tolist() for side in (train, validation, test)]
    assert split[1] is split["validacao"] is split.validacao and split[2] is split.teste
    assert tr.origem(split.teste) == tr.origem(test)
    in_r = tr.origem(split.validacao).to_dict()
    assert (in_r["papel"], in_r["teste"]) == ("teste", tr.origem(validation).to_dict()["teste"])


def test_it_is_scored_by_a_model_that_was_fitted_without_it(three):
    for side in (three.validacao, three.validacao.head(20), three.teste):
        for score in scores(fit(three.treino), side):
            assert score()["valor"].notna().all()


def test_a_model_that_was_fitted_on_it_scores_only_the_test(three):
    train, validation, test = three
    for fitted in (validation, pd.concat([train, validation]), pd.concat([validation, train], ignore_index=True)):
        model = fit(fitted)
        for score in scores(model, test):
            assert score()["valor"].notna().all()
        for side in (validation, validation.head(20), validation.reset_index(drop=True)):
            for score in scores(model, side):
                with pytest.raises(tr.TrainEvalError):
                    score()


def test_training_is_never_scored_and_the_test_is_never_fitted(three):
    train, validation, test = three
    for side in (train, pd.concat([train, validation])):
        with pytest.raises(tr.TrainEvalError):
            tr.tr_models_evaluate(fit(train), side)
    for table in (test, pd.concat([validation, test]), pd.concat(three), pd.concat([train, test])):
        with pytest.raises(tr.LeakError):
            fit(table)


def test_stack_encode_and_unstack(three):
    stack = pd.get_dummies(pd.concat(three, keys=three.roles), columns=["h"])
    train, validation, test = (stack.loc[role] for role in three.roles)
    model = fit(train)
    assert all(tr.tr_models_evaluate(model, side)["valor"].notna().all() for side in (validation, test))
    with pytest.raises(tr.LeakError):
        fit(test)
    with pytest.raises(tr.TrainEvalError):
        tr.tr_models_evaluate(fit(validation), validation)


def test_the_sides_keep_their_roles_in_the_stored_mark(three):
    assert [decode(encode(tr.origem(side))).papel for side in three] == ["treino", "validacao", "teste"]
    assert tr.auditar(three).ok


def test_it_may_stop_a_training_and_the_test_may_not(three):
    xgboost = pytest.importorskip("xgboost")
    train, validation, test = ((side[["a", "b"]], side["v"]) for side in three)
    model = tr.proteger(xgboost.XGBRegressor(n_estimators=3, early_stopping_rounds=1))
    assert model.fit(*train, eval_set=[validation], verbose=False).score(*test) > 0
    with pytest.warns(tr.TramaWarning, match="otimista"):
        model.score(*validation)
    with pytest.raises(tr.LeakError):
        model.fit(*train, eval_set=[test], verbose=False)


def test_a_class_of_two_rows_cannot_stand_on_three_sides():
    with pytest.raises(tr.TramaError, match="separar a validação.*'b'"):
        tr.tr_ml_split(pd.DataFrame({"y": list("aaaaaabb"), "x": range(8)}), "y", 0.6, validacao=0.2)

"""What the evaluators name, and what they refuse."""

import pandas as pd
import pytest
from sklearn.svm import SVC

import trama_py as tr

from ...recordings import raises, table


@pytest.mark.parametrize(("positiva", "named", "sensitivity"), [("", "saudável", 1), ("doente", "doente", 0.5)])
def test_sensitivity_names_its_class(positiva, named, sensitivity):
    scored = pd.DataFrame({"y": ["doente"] * 2 + ["saudável"] * 2, "previsto": ["doente"] + ["saudável"] * 3})
    result = tr.tr_models_evaluate(dados=scored, resposta="y", positiva=positiva).set_index("metrica")
    assert result.loc["sensitivity", ["classe", "valor"]].tolist() == [named, sensitivity]
    assert result.loc["specificity", "classe"] == named


@pytest.mark.parametrize("evaluator", [tr.tr_models_evaluate, tr.tr_models_confusion])
@pytest.mark.parametrize("dtype", ["category", int])
def test_predictions_that_share_no_class_with_the_response_are_refused(evaluator, dtype):
    scored = pd.DataFrame({"y": pd.Series([0, 1, 1], dtype=dtype), "previsto": [False, True, True]})
    with raises("tr_models_error_not_applicable", "nenhuma classe em comum"):
        evaluator(dados=scored, resposta="y")


def test_codes_that_were_fitted_as_a_number_are_sent_to_tarefa():
    train, test = tr.tr_ml_split(table("mtcars"), "am", estratificar=False)
    model = tr.tr_ml_linear(train, "am", "mpg")
    calls = [
        lambda: tr.tr_models_roc(model, test),
        lambda: tr.tr_models_pr_curve(dados=tr.tr_models_predict(model, test), resposta="am"),
        lambda: tr.tr_models_evaluate(model, test, positiva=1),
    ]
    for call in calls:
        with pytest.raises(tr.TramaError, match='tarefa="classificacao"'):
            call()
    curve = tr.tr_models_roc(tr.tr_ml_linear(train, "am", "mpg", tarefa="classificacao"), test)
    assert "O ponto de Youden só descreve estas linhas" in repr(curve)


def test_another_column_is_not_scored_in_a_models_place(sides):
    model = tr.tr_ml_linear(sides.treino, "Species", "Sepal.Length")
    with raises("tr_models_error_bad_option", "Tire `predito`"):
        tr.tr_models_evaluate(model, sides.teste, predito="Species")
    with raises("tr_models_error_bad_option", "Tire `probabilidade`"):
        tr.tr_models_roc(model, sides.teste, probabilidade="Petal.Width")
    assert tr.tr_models_roc(model, sides.teste, probabilidade="prob_versicolor").dados["classe"][0] == "versicolor"


def test_a_model_without_probabilities_has_no_curve(sides):
    model = tr.tr_ml_fit(sides.treino, "Species", modelo=SVC())
    with raises("tr_models_error_not_applicable", "não dá probabilidades"):
        tr.tr_models_roc(model, sides.teste)
    assert tr.tr_models_evaluate(model, sides.teste)["valor"][0] > 0.8

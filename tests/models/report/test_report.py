"""`relatorio`: its figures against scikit-learn and statsmodels, what it says, and what it refuses."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import trama_py as tr
from trama_py.models.report import build

from ...recordings import raises

BY_PATIENT = {"estrategia": "grupo", "grupo": "paciente"}


def figures(report, model="modelo", subgroup=None):
    table = report.metricas
    in_subgroup = table["subgrupo"].isna() if subgroup is None else table["subgrupo"] == subgroup
    return table[in_subgroup & (table["modelo"] == model)].set_index("metrica")


@pytest.mark.parametrize(("positiva", "subgroup"), [("sim", None), ("não", "F")])
def test_two_classes_agree_with_scikit_learn_and_statsmodels(study, positiva, subgroup):
    models, test = study
    found = figures(tr.relatorio(models, test, positiva=positiva, por="sexo"), "b", subgroup)
    scored = tr.tr_models_predict(models["b"], test if subgroup is None else test[test["sexo"] == subgroup])
    y, flagged = (scored[name].to_numpy() == positiva for name in ("y", "previsto"))
    p = scored[f"prob_{positiva}"].to_numpy()
    log_odds, binomial = np.log(p / (1 - p)), sm.families.Binomial()
    slope = sm.GLM(y, sm.add_constant(log_odds), binomial).fit(cov_type="HC0")
    expected = {
        "roc_auc": metrics.roc_auc_score(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "log_loss": metrics.log_loss(y, p),
        "accuracy": metrics.accuracy_score(y, flagged),
        "sensitivity": metrics.recall_score(y, flagged),
        "specificity": metrics.recall_score(~y, ~flagged),
        "ppv": metrics.precision_score(y, flagged),
        "npv": metrics.precision_score(~y, ~flagged),
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), binomial, offset=log_odds).fit().params[0],
        "calibration_slope": slope.params[1],
    }
    assert found["valor"].to_dict() == pytest.approx(expected, abs=1e-8)
    assert (found["n"] == len(scored)).all()
    assert found.loc["calibration_slope", ["li", "ls"]].tolist() == pytest.approx(slope.conf_int()[1], abs=0.04)
    wilson = sm.stats.proportion_confint((y & flagged).sum(), y.sum(), method="wilson")
    assert found.loc["sensitivity", ["li", "ls"]].tolist() == pytest.approx(wilson)


def test_three_classes_agree_with_scikit_learn(visits):
    train, test = tr.tr_ml_split(visits, "faixa")
    model = tr.proteger(LogisticRegression()).fit(train[["x", "z"]], train["faixa"])
    y, p = test["faixa"].astype(str), model.predict_proba(test[["x", "z"]])
    expected = {
        "roc_auc": metrics.roc_auc_score(y, p, multi_class="ovo"),
        "brier": metrics.brier_score_loss(y, p),
        "log_loss": metrics.log_loss(y, p),
        "accuracy": model.score(test[["x", "z"]], test["faixa"]),
    }
    report = tr.relatorio(model, test)
    assert figures(report)["valor"].to_dict() == pytest.approx(expected)
    assert report.calibracao.groupby("classe")["n"].sum().to_dict() == dict.fromkeys(model.classes_, len(test))


def test_a_number_gets_the_evaluators_figures_and_a_paired_jackknife(visits):
    train, test = tr.tr_ml_split(visits, "v", **BY_PATIENT)
    model = tr.tr_ml_linear(train, "v", "x")
    report, columns = tr.relatorio(model, test), ["valor", "li", "ls"]
    np.testing.assert_allclose(figures(report)[columns], tr.tr_models_evaluate(model, test, confianca=0.95)[columns])

    scored = tr.tr_models_predict(model, test)
    gain = (scored["v"] - scored["previsto"]).abs() - (scored["v"] - train["v"].mean()).abs()
    by_patient = gain.groupby(scored["paciente"]).mean()
    row = report.diferencas.set_index("metrica").loc["mae"]
    assert row["valor"] == pytest.approx(gain.mean())
    assert 1.96 < (row["ls"] - row["valor"]) / by_patient.sem() < 2.3  # Student's quantile.
    bands = report.calibracao
    assert np.average(bands["observado"], weights=bands["n"]) == pytest.approx(test["v"].mean())


def test_the_reference_is_learnt_from_training_and_in_time_from_its_last_stretch(visits):
    train, test = tr.tr_ml_split(visits, "y", **BY_PATIENT)
    reference = figures(tr.relatorio(tr.tr_ml_cart(train, "y", "x"), test), "referência")["valor"]
    assert reference["accuracy"] == pytest.approx((test["y"] == "não").mean())
    assert reference["brier"] == pytest.approx((((test["y"] == "sim") - (train["y"] == "sim").mean()) ** 2).mean())
    assert reference["roc_auc"] == 0.5

    train, test = tr.tr_ml_split(
        visits.assign(v=visits["v"] + 9 * (visits["dia"] > 600)), "v", estrategia="temporal", ordem="dia"
    )
    report = tr.relatorio(tr.tr_ml_linear(train.drop(columns="dia"), "v", "x"), test)
    recent = train.nlargest(750 // 9, "dia")["v"].mean()
    assert figures(report, "referência").loc["mae", "valor"] == pytest.approx((test["v"] - recent).abs().mean())
    assert "último trecho" in report.metodos()


def test_each_model_meets_the_reference_and_later_ones_the_first(study, visits):
    models, test = study
    train = tr.tr_ml_split(visits, "y", 0.6).treino
    report = tr.relatorio(models | {"nada": tr.tr_ml_linear(train, "y", "ruido"), "igual": models["a"]}, test)
    pairs = report.diferencas[["modelo", "contra"]].drop_duplicates().to_numpy().tolist()
    assert pairs == [[name, "referência"] for name in ("a", "b", "nada", "igual")] + [
        [name, "a"] for name in ("b", "nada", "igual")
    ]
    assert (report.diferencas.query("modelo == 'igual' and contra == 'a'")["p_valor"] == 1).all()
    excludes_zero = report.diferencas["li"] * report.diferencas["ls"] > 0
    assert excludes_zero.equals(report.diferencas["p_valor"] < 0.05)
    assert "b supera a referência em roc_auc, brier, log_loss, accuracy." in repr(report)
    assert "nada não supera a referência" in repr(report)
    assert report.metodos().endswith("nesta execução: 3.")


@pytest.mark.parametrize(("design", "reason"), [({}, "linhas, e o mínimo é 20"), (BY_PATIENT, "só 5 grupos")])
def test_a_small_subgroup_gets_no_interval(visits, design, reason):
    train, test = tr.tr_ml_split(visits, "v", **design)
    is_rare = test["paciente"].isin(test["paciente"].unique()[:5])
    test = test.assign(centro=pd.Series(np.where(is_rare, "<b>", "grande"), test.index).mask(test["x"] > 3))
    report = tr.relatorio(tr.tr_ml_linear(train, "v", "x"), test, por="centro")
    assert figures(report, subgroup="<b>")["li"].isna().all() and figures(report, subgroup="grande")["li"].notna().all()
    assert reason in repr(report) and "nenhum subgrupo" in repr(report)
    assert "<b>" not in report._repr_html_()


def test_the_printed_report_and_its_methods(visits, file_regression):
    train, test = tr.tr_ml_split(visits, "y", **BY_PATIENT)
    models = {
        "logística": tr.tr_ml_linear(train, "y", "x, z, sexo", corte="youden", preparar=True),
        "árvore": tr.tr_ml_tune(train, "y", "x, z", tentativas=3).modelo,
    }
    report = tr.relatorio(models, test, por="sexo")
    after_the_split = report.metodos().partition("O modelo ")[2]
    file_regression.check(f"{report}\n\nO modelo {after_the_split}\n", encoding="utf-8")
    assert report.metodos().startswith("Os dados foram divididos")
    assert "Youden's cut" in report.metodos("en")
    labels = [text.get_text() for text in report.plot().get_legend().get_texts()]
    assert labels == [*models, "calibração perfeita"]


def test_models_without_probabilities_or_without_their_training(study, visits):
    train, test = tr.tr_ml_split(visits, "y", 0.6)
    report = tr.relatorio(tr.proteger(SVC()).fit(train[["x"]], train["y"], sample_weight=train["z"].abs()), test)
    assert list(figures(report).index) == ["accuracy", "sensitivity", "specificity", "ppv", "npv"]
    assert "supera a referência em accuracy" in repr(report)
    with raises("tr_models_error_not_applicable", "probabilidades"):
        report.plot()
    stored = pickle.loads(pickle.dumps(tr.proteger(LogisticRegression()).fit(train[["x"]], train["y"])))
    assert "Não há referência" in repr(tr.relatorio(stored, test))


def test_pooling_many_rows_hardly_moves_the_limits(study, monkeypatch):
    exact = tr.relatorio(*study).metricas
    monkeypatch.setattr(build, "_MOST_UNITS", 200)
    pooled = tr.relatorio(*study)
    np.testing.assert_allclose(pooled.metricas["ls"] - pooled.metricas["li"], exact["ls"] - exact["li"], rtol=0.3)
    assert "200 lotes" in pooled.metodos()


def test_the_guards_hold(study, visits):
    models, test = study
    with pytest.raises(tr.TrainEvalError, match="tr_models_evaluate"):
        tr.relatorio(models, tr.tr_ml_split(visits, "y", 0.6).treino)
    with pytest.raises(tr.SplitMismatchError):
        tr.relatorio(models, tr.tr_ml_split(visits, "y", seed=1).teste)
    with pytest.raises(tr.LeakError):
        tr.relatorio(models | {"tudo": tr.tr_ml_linear(visits, "y", "x")}, test)


def test_bad_input_is_refused(study, visits):
    models, test = study
    train = tr.tr_ml_split(visits, "y", 0.6).treino
    unnamed = tr.proteger(LogisticRegression()).fit(train[["x"]], train["y"].to_numpy())
    for given, options, message in [
        (list(models.values()), {}, "Dê nome"),
        ({}, {}, "Dê nome"),
        ({"referência": models["a"]}, {}, "Dê nome"),
        (unnamed, {}, "não tinha nome"),
        (models | {"c": tr.tr_ml_linear(train, "v", "x")}, {}, "mesma resposta"),
        (models, {"por": "x"}, "pandas.cut"),
        (models, {"por": "idade"}, "idade"),
        (models, {"positiva": "talvez"}, "positiva"),
        (models, {"confianca": 95}, "confianca"),
    ]:
        with pytest.raises(tr.TramaError, match=message):
            tr.relatorio(given, test, **options)


@pytest.mark.parametrize("replace", [False, True])
def test_rebalanced_classes_do_not_make_the_reference_easy_to_beat(visits, replace):
    train, test = tr.tr_ml_split(visits.assign(y=visits["v"] > 2.5), "y")
    counts = train["y"].value_counts()
    size = counts.max() if replace else counts.min()
    balanced = pd.concat([train[train["y"] == level].sample(size, replace=replace, random_state=0) for level in (0, 1)])
    report = tr.relatorio(tr.tr_ml_linear(balanced, "y", "x"), test)
    assert figures(report, "referência").loc["brier", "valor"] == pytest.approx(test["y"].var(ddof=0))
    assert "reamostrado" in repr(report)
    assert "proporções do treino" in repr(tr.relatorio(tr.tr_ml_linear(train.head(600), "y", "x"), test))


def test_the_text_says_what_was_scored_and_how(visits):
    sides = tr.tr_ml_split(visits, "v", 0.6, validacao=0.2, **BY_PATIENT)
    methods = tr.relatorio(tr.tr_ml_linear(sides.treino, "v", "x"), sides.validacao).metodos()
    assert "200 linhas da validação" in methods and "regressão linear" in methods and "corte" not in methods

    train, test = tr.tr_ml_split(visits.assign(v=visits["dia"]), "v", estrategia="temporal", ordem="dia")
    drifting = tr.relatorio(tr.tr_ml_linear(train, "v", "x"), test)
    assert "Entre parênteses" not in repr(drifting) and "jackknife" not in drifting.metodos()
    assert drifting.plot().get_ylabel() == "média observada"


def test_the_methods_give_the_settings_that_were_used_and_define_the_auc(visits):
    train, test = tr.tr_ml_split(visits, "faixa")
    forest = tr.tr_ml_forest(train, "faixa", "x, z, ruido, dia", trees=5)
    methods = tr.relatorio(forest, test).metodos()
    assert "mtry=2," in methods and "Hand e Till" in methods
    assert "classe positiva contra as outras" in tr.relatorio(forest, test, positiva="alta").metodos()


def test_the_methods_claim_no_paired_test_that_was_withheld(visits):
    train, test = tr.tr_ml_split(visits.assign(v=visits["dia"] + visits["x"]), "v", estrategia="temporal", ordem="dia")
    report = tr.relatorio(tr.tr_ml_linear(train, "v", "dia"), test)
    assert report.diferencas["p_valor"].isna().all()
    assert "jackknife por" in report.metodos() and "pareadas" not in report.metodos()


def test_the_references_r2_cannot_be_above_zero(visits):
    train, test = tr.tr_ml_split(visits, "v")
    report = tr.relatorio(tr.tr_ml_linear(train, "v", "x"), test)
    assert figures(report, "referência").loc["r2", "ls"] == 0 and "Wilson" not in report.metodos()


def test_a_class_that_no_model_saw_is_named(study):
    models, test = study
    assert "'talvez'" in tr.relatorio(models, test.assign(y=test["y"].mask(test["z"] > 2, "talvez"))).notas[0]

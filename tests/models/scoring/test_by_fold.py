"""A model scored alone: the mean of its folds' figures, and pooled rows only in R's own random folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import trama_py as tr

from ...recordings import raises


def patients(seed=0, effect=1.0, count=50):
    """Each patient has one class."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(count), 6)
    is_ill = (rng.permutation(count) % 2)[patient]
    x = rng.normal(size=len(patient)) + effect * is_ill
    return pd.DataFrame({"paciente": patient, "x": x.round(1), "y": np.where(is_ill, "sim", "não")})


def by_patient(table):
    return tr.tr_ml_split(table, "y", 0.8, estrategia="grupo", grupo="paciente").treino


def by_hand(train, parts, figure):
    """Each fold's figure, from a fit of its own."""
    plain, figures = tr.desmarcar(train), []
    for training, validation in parts:
        scored = tr.tr_models_predict(tr.tr_ml_linear(plain.iloc[training], "y", "x"), plain.iloc[validation])
        figures.append(figure(scored))
    return figures


@pytest.mark.parametrize("given", [False, True])
def test_every_evaluator_gives_the_mean_of_the_folds(given):
    train = by_patient(patients())
    model, parts = tr.tr_ml_linear(train, "y", "x"), tr.folds(train, "y", 3 if given else 5)
    validacao = parts if given else "cruzada"
    kappas = by_hand(train, parts, lambda t: metrics.cohen_kappa_score(t["y"], t["previsto"]))
    aucs = by_hand(train, parts, lambda t: metrics.roc_auc_score(t["y"], t["prob_sim"]))
    aps = by_hand(train, parts, lambda t: metrics.average_precision_score(t["y"] == "sim", t["prob_sim"]))
    table = tr.tr_models_predict(model, validacao=validacao)

    for source in ({"modelo": model, "validacao": validacao}, {"dados": table, "resposta": "y"}):
        result = tr.tr_models_evaluate(**source)
        assert result.set_index("metrica").loc["kappa", "valor"] == pytest.approx(np.mean(kappas))
        each_fold = pd.DataFrame(result.attrs["por_fold"]).query("metrica == 'kappa'")
        assert each_fold["valor"].tolist() == pytest.approx(kappas)
        assert tr.tr_models_confusion(**source, tabela="métricas")["valor"][2] == pytest.approx(np.mean(kappas))

        roc = tr.tr_models_roc(**source)
        assert roc.dados.attrs["por_fold"]["auc"] == pytest.approx(aucs)
        area = metrics.auc(roc.dados["fpr"], roc.dados["tpr"])
        assert [roc.dados["auc"][0], area] == pytest.approx([np.mean(aucs)] * 2)
        assert f"Média das curvas de {len(parts)} folds" in repr(roc)

        curve = tr.tr_models_pr_curve(**source).dados
        steps = np.diff(curve["recall"], prepend=0) @ curve["precision"]
        assert [curve["ap"][0], steps] == pytest.approx([np.mean(aps)] * 2)


def test_random_folds_are_pooled_as_in_r_unless_they_are_given():
    table = patients()
    model = tr.tr_ml_linear(table, "y", "x")
    predicted = tr.tr_models_predict(model, validacao="cruzada")
    assert list(predicted) == ["y", "x", "previsto", "prob_não", "prob_sim"]
    pooled = metrics.roc_auc_score(predicted["y"], predicted["prob_sim"])
    assert tr.tr_models_roc(model).dados["auc"][0] == pytest.approx(pooled)
    assert tr.tr_models_roc(model, validacao=tr.folds(table, "y")).dados["auc"][0] != pytest.approx(pooled)


def test_noise_in_groups_of_one_class_scores_a_half():
    models = (tr.tr_ml_linear(by_patient(patients(seed, effect=0)), "y", "x") for seed in range(40))
    assert np.mean([tr.tr_models_roc(model).dados["auc"][0] for model in models]) == pytest.approx(0.5, abs=0.03)


def test_a_trend_that_the_model_misses_gets_no_good_r2_and_no_interval():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dia": np.arange(400), "y": np.arange(400) + rng.normal(0, 5, 400)})
    train, test = tr.tr_ml_split(table, "y", estrategia="temporal", ordem="dia")
    model = tr.tr_ml_cart(train, "y", "dia")
    with pytest.warns(tr.TramaWarning, match="fold temporal"):
        result = tr.tr_models_evaluate(model, confianca=0.95)
    assert max(result["valor"][2], tr.tr_models_evaluate(model, test)["valor"][2]) < -2
    assert result["li"].isna().all()


@pytest.mark.filterwarnings("ignore:.*uma só classe")
def test_a_fold_of_one_class_is_left_out_of_the_figures_that_need_two():
    table = patients(effect=0).assign(y=lambda t: np.where(t["paciente"] < 3, "sim", "não"))
    parts = tr.folds(table, "y", 10, "grupo", grupo="paciente")
    mixed = sum(table["y"].iloc[validation].nunique() == 2 for _, validation in parts)
    model = tr.tr_ml_linear(table, "y", "x")
    result = tr.tr_models_evaluate(model, validacao=parts).set_index("metrica")
    assert result.loc["balanced_accuracy", ["valor", "folds"]].tolist() == [0.5, mixed]
    assert result.loc["accuracy", "folds"] == 10
    assert len(tr.tr_models_roc(model, validacao=parts).dados.attrs["por_fold"]["auc"]) == mixed
    with raises("tr_models_error_one_level", "Nenhum fold"):
        tr.tr_models_roc(model, validacao=tr.folds(table, "y", 50, "grupo", grupo="paciente"))


def test_hand_and_tills_measure_is_a_mean_of_folds_too():
    iris = tr.tr_ml_example("iris")
    model, parts = tr.tr_ml_cart(iris, "Species", "Sepal.Length"), tr.folds(iris, "Species", 3)
    folds = tr.tr_models_predict(model, validacao=parts).groupby(".fold")
    each = [metrics.roc_auc_score(t["Species"], t.filter(like="prob_"), multi_class="ovo") for _, t in folds]
    assert tr.tr_models_roc(model, validacao=parts).hand_till == pytest.approx(np.mean(each))


def test_repeats_count_each_row_once_and_a_single_class_gets_no_interval():
    table = patients()
    model, parts = tr.tr_ml_linear(table, "y", "x"), tr.folds(table, "y", 3, repeticoes=2, pacote="caret")
    assert tr.tr_models_predict(model, validacao=parts).index.tolist() == table.index.repeat(2).tolist()
    result = tr.tr_models_evaluate(model, validacao=parts, confianca=0.95)
    assert result.loc[0, ["n", "folds"]].tolist() == [len(table), 6]
    assert result["li"].isna().tolist() == result["classe"].notna().tolist() == result["ic_nota"].notna().tolist()


def test_given_folds_find_their_rows_in_another_order():
    table = patients()
    parts = tr.folds(table, "y")
    models = tr.tr_ml_linear(table, "y", "x"), tr.tr_ml_linear(table.sample(frac=1, random_state=0), "y", "x")
    in_order, shuffled = (tr.tr_models_roc(model, validacao=parts).dados["auc"][0] for model in models)
    assert shuffled == pytest.approx(in_order)


def test_folds_of_other_units_than_the_splits_give_no_interval():
    train = by_patient(patients()).assign(centro=lambda t: t["paciente"] % 10)
    for model, parts in [
        (tr.tr_ml_linear(train, "y", "x"), tr.folds(train, "y", estrategia="aleatoria")),
        (tr.tr_ml_linear(train, "y", "x"), tr.folds(train, "y", estrategia="grupo", grupo="centro")),
        (tr.tr_ml_linear(tr.desmarcar(train), "y", "x"), tr.folds(train, "y")),
    ]:
        assert "não seguem a divisão" in tr.tr_models_roc(model, validacao=parts).dados["auc_nota"][0]


def test_folds_are_for_the_models_own_rows():
    table = patients()
    model, parts = tr.tr_ml_linear(table, "y", "x"), tr.folds(table.head(200), "y")
    with raises("tr_ml_error_bad_folds"):
        tr.tr_models_evaluate(model, validacao=parts)
    with raises("tr_models_error_bad_option", "Tire `dados`"):
        tr.tr_models_evaluate(model, table.tail(100), validacao=parts)


@pytest.mark.parametrize("own_folds", [False, True])
def test_an_aucs_interval_allows_for_any_folds(own_folds):
    model = tr.tr_ml_linear(patients(), "y", "x")
    predictions = tr.tr_models_predict(model, validacao="cruzada")
    as_a_test = tr.tr_models_roc(dados=pd.DataFrame(predictions.to_dict()), resposta="y")
    crossed = tr.tr_models_roc(model, validacao=tr.folds(patients(), "y") if own_folds else "cruzada")
    assert crossed.dados["auc_ep"][0] == pytest.approx(np.sqrt(2) * as_a_test.dados["auc_ep"][0], rel=0.02)
    assert "DeLong" in repr(as_a_test) and "alargado" in repr(crossed)


def test_folds_of_few_groups_say_that_their_r2_runs_low():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(15), 6)
    x, error = rng.normal(size=(2, 15))[:, group] + 0.1 * rng.normal(size=(2, len(group)))
    table = pd.DataFrame({"g": group, "x": x, "v": x + error})
    model, parts = tr.tr_ml_linear(table, "v", "x"), tr.folds(table, "v", 5, "grupo", grupo="g")
    with pytest.warns(tr.TramaWarning, match="sem a coluna .fold"):
        result = tr.tr_models_evaluate(model, validacao=parts)
    predictions = tr.tr_models_predict(model, validacao=parts).drop(columns=".fold")
    assert tr.tr_models_evaluate(dados=predictions, resposta="v")["valor"][2] > result["valor"][2] + 0.3
    assert "engana" in result["nota"][2]
    assert "nota" not in tr.tr_models_evaluate(model, validacao=tr.folds(table, "v", 3))
    with pytest.warns(tr.TramaWarning, match='metrica="rmse"'):
        assert tr.tr_ml_tune(table, "v", "x", metrica="r2", tentativas=1, folds=parts).nota
    with pytest.warns(tr.TramaWarning, match='metrica="rmse"'):
        assert "nota" in tr.tr_ml_nested_cv(table, "v", "x", metrica="r2", tentativas=1, folds_externos=parts).attrs


def test_folds_of_an_oversampled_training_side_give_no_interval():
    train = tr.tr_ml_split(patients(), "y").treino
    model = tr.tr_ml_linear(pd.concat([train, train[train["y"] == "sim"]]), "y", "x")
    assert "linhas repetidas" in tr.tr_models_roc(model).dados["auc_nota"][0]


def test_validacao_is_not_dropped_in_silence():
    train, test = tr.tr_ml_split(patients(), "y")
    model = tr.tr_ml_linear(train, "y", "x")
    for call, validacao in ((tr.tr_models_predict, "cruzada"), (tr.tr_models_evaluate, "resubstituição")):
        with pytest.warns(tr.TramaWarning, match="Tire `dados`"):
            call(model, test, validacao)
    with raises("tr_models_error_bad_option", "resultado de folds"):
        tr.tr_models_evaluate(model, validacao=10)


@pytest.mark.parametrize("change", [lambda ids: ids // 4, lambda ids: ids * 10])
def test_intervals_go_by_merged_groups_as_folds_do(change):
    sides = tr.tr_ml_split(patients(count=200), "y", 0.6, estrategia="grupo", grupo="paciente")
    train, test = (side.assign(paciente=change(side["paciente"])) for side in sides)
    model = tr.tr_ml_linear(train, "y", "x")
    for table, scored in ((train, None), (test, test)):
        unit = tr.tr_models_evaluate(model, scored, confianca=0.95).attrs["intervalo"]
        assert unit == f"{table['paciente'].nunique()} grupos (paciente)"

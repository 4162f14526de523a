"""The model blocks where they differ from R on purpose, and against scikit-learn."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

import trama_py as tr
from trama_py.guards import memory
from trama_py.table.levels import dictionary_order, probability_names

from ..recordings import frame, load, raises, table


def recorded(name, file="metrics"):
    return frame(load(f"models/{file}")["tables"][name])


def test_cross_validation_uses_the_models_own_settings():  # cv-settings
    model = tr.tr_ml_linear(table("mtcars"), "am", "mpg", "classificacao", corte=0.9, seed=3)
    predicted = tr.tr_models_predict(model, validacao="cruzada")
    assert (predicted["previsto"] == "1").tolist() == (predicted["prob_1"] >= 0.9).tolist()
    assert predicted["prob_1"].between(0.5, 0.9).any()


def test_the_time_column_is_never_the_default_predictor():  # aux-predictor
    with raises("tr_ml_error_no_predictors"):
        tr.tr_ml_tune(recorded("only_time", "tune"), "y", folds=2, estrategia="temporal", ordem="t")


def test_a_group_named_blank_is_validated():  # blank-group
    built = tr.folds(recorded("blank_group", "folds"), "y", 2, "grupo", grupo="g", seed=1)
    assert sorted(np.concatenate([validation for _, validation in built])) == list(range(12))


def test_levels_are_in_dictionary_order():  # locale
    words = ["_z", "10", "9", "A", "a b", "a_b", "a-b", "a.b", "ab", "aB", "Ab", "e", "é", "É", "não", "Sim"]
    assert sorted(set(words), key=dictionary_order) == words
    assert probability_names(["a b", "a-b", "a_b_1", "?"]) == [
        "prob_a_b",
        "prob_a_b_2",
        "prob_a_b_1",
        "prob_grupo",
    ]


def test_a_boolean_response_is_classified():  # logical-response
    assert tr.tr_ml_linear(table("airquality"), "quente", "Wind").niveis == ["FALSE", "TRUE"]


@pytest.mark.parametrize(
    ("name", "balanced", "f1"),
    [
        ("never_predicted", 2 / 3, [0.8, 0.8, 0]),
        ("never_observed", 0.75, [2 / 3, 1, 0]),
        ("all_wrong", 0, [0, 0]),
        ("unused_level", 0.75, [0.8, np.nan, 2 / 3]),
        ("one_class", 1, [1, np.nan]),
    ],
)
def test_confusion_uses_evaluates_definitions(name, balanced, f1):  # two-definitions
    found = tr.tr_models_confusion(dados=recorded(name), resposta="y", tabela="métricas").set_index("medida")["valor"]
    np.testing.assert_allclose([found["acurácia balanceada"], *found["F1"]], [balanced, *f1])


@pytest.mark.parametrize("curve", [tr.tr_models_roc, tr.tr_models_pr_curve])
def test_an_unused_level_gets_no_curve(curve):  # empty-class
    found = curve(dados=recorded("unused_level"), resposta="y").dados
    assert found["classe"].unique().tolist() == ["b", "a"] and found.filter(["auc", "ap"]).notna().all().all()


def test_a_cart_deeper_than_30_is_a_bad_parameter(iris):  # unclassed
    with raises("tr_ml_error_bad_param", "max_depth"):
        tr.tr_ml_cart(iris, "Species", max_depth=31)


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
def test_confusion_counts_a_class_that_the_model_lacks(sides):
    found = tr.tr_models_confusion(tr.tr_ml_cart(sides.treino, "Species"), tr.tr_ml_example("iris"))
    assert dict(zip(found["real"], found["total"], strict=True)) == {
        "versicolor": 50,
        "virginica": 50,
        "setosa": 50,
        "total": 150,
    }


def test_auc_past_two_billion_pairs():
    data = pd.DataFrame({"y": np.arange(100_000) % 2, "prob_1": np.arange(100_000) % 4 / 4})
    assert tr.tr_models_roc(dados=data, resposta="y").dados["auc"][0] == 0.75


def test_a_factor_score_is_an_error():
    with raises("tr_models_error_not_applicable", "fator"):
        tr.tr_models_roc(dados=recorded("ties").astype({"prob_s": "category"}), resposta="y")


def test_a_constant_predictor_leaves_the_others_scaled():
    cars = table("mtcars")
    plain, padded = (tr.tr_models_predict(tr.tr_ml_svm(data, "mpg"))["previsto"] for data in (cars, cars.assign(um=1)))
    np.testing.assert_allclose(padded, plain, rtol=1e-3)


@pytest.mark.parametrize("name", ["iris_binaria", "iris"])
def test_a_search_can_go_by_auc(name):
    data = tr.tr_ml_example(name)[["Sepal.Width", "Species"]]
    tuning = tr.tr_ml_tune(data, "Species", modelo="xgboost", metrica="roc_auc", tentativas=2, folds=2)
    training, validation = (data.iloc[rows] for rows in tr.folds(data, "Species", 2)[0])
    model = tr.tr_ml_xgboost(training, "Species", **tuning.modelo.extras["parametros"])
    shares = tr.tr_models_predict(model, validation).filter(like="prob_")
    scores = shares if name == "iris" else shares.iloc[:, 1]
    winner = tuning.historico.iloc[tuning.melhor_tentativa - 1]
    assert winner["fold_1"] == pytest.approx(metrics.roc_auc_score(validation["Species"], scores, multi_class="ovo"))
    assert winner["media"] == tuning.historico["media"].max()


@pytest.mark.parametrize(("strategy", "argument", "key"), [("grupo", "grupo", "Chick"), ("temporal", "ordem", "Time")])
def test_folds_follow_the_split(strategy, argument, key):
    design = {"estrategia": strategy, argument: key}
    train = tr.tr_ml_split(table("chickweight").assign(x=np.arange(578) % 7), "weight", **design).treino
    search = {"resposta": "weight", "preditores": "x", "tentativas": 1, "folds": 2}
    for block in (
        lambda data, **more: [v.tolist() for _, v in tr.folds(data, "weight", **more)],
        lambda data, **more: tr.tr_ml_tune(data, **search, **more).historico["media"].tolist(),
        lambda data, **more: tr.tr_ml_nested_cv(data, **search, folds_externos=2, **more)["externa"].tolist(),
    ):
        assert block(train) == block(train, **design) != block(train, estrategia="aleatoria")
        assert block(train.drop(columns=key)) == block(train)
        with raises("tr_ml_error_bad_option", strategy):
            block(train, **{argument: key})

    predicted = tr.tr_models_predict(tr.tr_ml_linear(train, "weight", "x"), validacao="cruzada")["previsto"]
    training, validation = tr.folds(train, "weight", **design)[0]
    by_hand = tr.tr_models_predict(tr.tr_ml_linear(train.iloc[training], "weight", "x"), train.iloc[validation])
    np.testing.assert_allclose(predicted.iloc[validation], by_hand["previsto"])
    kept, dropped = (tr.tr_ml_linear(data, "weight", "x") for data in (train, train.drop(columns=key)))
    pd.testing.assert_frame_equal(*(tr.tr_models_evaluate(model) for model in (kept, dropped)))
    pd.testing.assert_frame_equal(*(tr.tr_models_coefficients(model).tabela for model in (kept, dropped)))


def test_a_response_cast_after_the_split_is_classified():
    train = tr.tr_ml_split(table("mtcars"), "mpg").treino.astype({"am": "category"})
    assert tr.tr_ml_cart(train, "am").niveis == ["0", "1"]
    assert tr.tr_ml_split(train, "am").estratificada


def test_inner_folds_compute_no_fingerprints(sides, monkeypatch):
    calls = []
    real = memory.fingerprints
    monkeypatch.setattr(memory, "fingerprints", lambda *given: calls.append(given) or real(*given))
    tr.tr_ml_nested_cv(sides.treino, "Species", tentativas=2)
    tr.tr_ml_tune(sides.treino, "Species", tentativas=2)
    assert not calls


@pytest.mark.parametrize("engine", ["forest", "svm", "xgboost"])
def test_library_engines_can_be_tuned(sides, engine):
    tuning = tr.tr_ml_tune(sides.treino, "Species", modelo=engine, tentativas=1, folds=2)
    assert tuning.historico["status"].tolist() == ["ok"] and "macro_f1" in str(tuning)


def test_a_long_search_shows_progress_on_a_terminal(sides, monkeypatch, capsys):
    from trama_py.models import tune

    monkeypatch.setattr(tune, "progress", lambda title, total, real=tune.progress: real(title, total, delay=0))
    tr.tr_ml_tune(sides.treino, "Species", tentativas=2)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    tr.tr_ml_tune(sides.treino, "Species", tentativas=2)
    assert "Tentativas" in capsys.readouterr().err


@pytest.mark.parametrize(
    "engine", ["linear", "cart", "forest", "svm", "xgboost", KNeighborsClassifier(), LinearSVC()], ids=str
)
@pytest.mark.filterwarnings("ignore:A regressão logística não convergiu")
def test_a_model_survives_pickle(sides, engine):
    model = tr.tr_ml_fit(sides.treino, "Species", modelo=engine, trees=20)
    predicted = tr.tr_models_predict(pickle.loads(pickle.dumps(model)), sides.teste)
    assert predicted.equals(tr.tr_models_predict(model, sides.teste))
    assert (predicted["previsto"] == predicted["Species"]).mean() > 0.8
    assert tr.tr_models_evaluate(model)["valor"][0] > 0.8
    assert len(tr.tr_models_predict(model, sides.teste.head(0))) == 0
    assert (model.origem.papel, sum(model.treino_impressoes["n"]), tr.origem(model.dados)) == (
        "treino",
        74,
        None,
    )


def test_the_memory_takes_under_25_bytes_a_row():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(40_000, 3)), columns=list("aby"))
    model = tr.tr_ml_linear(tr.tr_ml_split(data, "y").treino, "y")
    assert len(pickle.dumps(model)) - len(pickle.dumps(model.dados)) < 25 * model.n


def test_a_missing_extra_names_the_install_command(sides, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.svm", None)
    for block in (tr.tr_ml_fit, tr.tr_ml_tune):
        with raises("tr_ml_error_missing_package", r'pip install "\.\[ml\]"'):
            block(sides.treino, "Species", modelo="svm")


@given(st.integers(0, 10_000))
def test_an_unpruned_regression_tree_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.integers(0, 50, (200, 3)), columns=list("abc")).assign(y=rng.normal(size=200))
    ours = tr.tr_models_predict(tr.tr_ml_cart(data, "y", max_depth=4, poda="nenhuma"))["previsto"]
    theirs = DecisionTreeRegressor(max_depth=4, min_samples_leaf=5).fit(data[list("abc")], data["y"])
    np.testing.assert_allclose(ours, theirs.predict(data[list("abc")]), atol=1e-12)


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_metrics_agree_with_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    real, predicted = (np.r_[np.arange(classes), rng.integers(0, classes, 40)] for _ in range(2))
    shares = rng.integers(1, 9, (len(real), classes))
    shares = shares / shares.sum(axis=1, keepdims=True)
    data = pd.DataFrame(shares).add_prefix("prob_").assign(y=real.astype(str), previsto=predicted.astype(str))
    ours = tr.tr_models_evaluate(dados=data, resposta="y").set_index("metrica")["valor"]
    theirs = {
        "accuracy": metrics.accuracy_score(real, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(real, predicted),
        "kappa": metrics.cohen_kappa_score(real, predicted),
        **{
            f"{average}_{name}": getattr(metrics, f"{name}_score")(real, predicted, average=average)
            for average in ("macro", "weighted")
            for name in ("precision", "recall", "f1")
        },
    }
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)
    matrix = tr.tr_models_confusion(dados=data, resposta="y").iloc[:classes, 1 : classes + 1]
    assert matrix.to_numpy().tolist() == metrics.confusion_matrix(real, predicted).tolist()

    roc = tr.tr_models_roc(dados=data, resposta="y", positiva=1).dados
    np.testing.assert_allclose(
        roc[["fpr", "tpr", "limiar"]].T, metrics.roc_curve(real == 1, shares[:, 1], drop_intermediate=False)
    )
    assert roc["auc"][0] == pytest.approx(metrics.roc_auc_score(real == 1, shares[:, 1]))
    ap = tr.tr_models_pr_curve(dados=data, resposta="y", positiva=1).dados["ap"][0]
    assert ap == pytest.approx(metrics.average_precision_score(real == 1, shares[:, 1]))
    if classes > 2:
        hand_till = tr.tr_models_roc(dados=data, resposta="y").hand_till
        assert hand_till == pytest.approx(metrics.roc_auc_score(real, shares, multi_class="ovo"))

    numbers = shares[:, 0], shares[:, 1]
    ours = tr.tr_models_evaluate(dados=data, resposta="prob_0", predito="prob_1")["valor"].tolist()
    assert ours == pytest.approx(
        [
            metrics.mean_absolute_error(*numbers),
            metrics.root_mean_squared_error(*numbers),
            metrics.r2_score(*numbers),
        ]
    )


@pytest.mark.parametrize("curve", [tr.tr_models_roc, tr.tr_models_pr_curve])
def test_curves_plot_with_class_names_as_text(curve):
    names = {"a": "_a", "b": r"R$ 1 \oops R$ 5", "c": "c"}
    columns = dict(zip(["prob_a", "prob_b", "prob_c"], probability_names(names.values()), strict=True))
    result = curve(dados=recorded("multi").replace(names).rename(columns=columns), resposta="y")
    legend = result.plot(Figure().subplots()).get_legend()
    assert {text.get_text().split(":")[0] for text in legend.get_texts()} == set(names.values())
    assert result._repr_png_().startswith(b"\x89PNG")


@pytest.mark.skipif(int(pd.__version__.split(".")[0]) < 3, reason="an older pandas copies any choice of columns")
def test_a_model_keeps_no_copy_of_a_table_whose_response_comes_last():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), [7] * 30, list("abcy"))
    kept = tr.tr_ml_linear(data, "y").dados
    assert kept.equals(data[list("yabc")]) and np.shares_memory(kept["a"].to_numpy(), data["a"].to_numpy())

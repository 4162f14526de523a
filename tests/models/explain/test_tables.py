"""Rules, importance, coefficients, residuals and the printed model, beyond what was recorded."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.linear_model import Ridge

import trama_py as tr

from ...recordings import raises, table

USED = "idade, fuma, ruido"


@pytest.mark.parametrize("kind", ["cart", "figs"])
@given(seed=st.integers(0, 10_000))
def test_the_rules_give_the_predictions(kind, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(120, 3)).round(seed % 3) * [1, 1e-7, 1e18], columns=list("abc"))
    data["y"] = data["a"] + (data["b"] > 0) + rng.normal(size=120)
    model = tr.tr_ml_fit(data, "y", modelo=kind, poda="nenhuma")
    total = np.zeros(len(data))
    for rule in tr.tr_ml_rules(model).itertuples():
        meets = np.ones(len(data), bool)
        for name, operator, cut in map(str.split, rule.regra.split(" e ")):
            assert "e" not in cut
            meets &= getattr(data[name], {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}[operator])(float(cut))
        total += rule.valor * meets
    np.testing.assert_allclose(total, tr.tr_models_predict(model)["previsto"], atol=1e-12)


def test_models_that_found_no_split():
    cart, figs = (fit(table("mtcars"), "mpg", "wt, hp", min_n=20) for fit in (tr.tr_ml_cart, tr.tr_ml_figs))
    mean = pytest.approx(20.090625)
    assert tr.tr_ml_rules(cart).to_numpy().tolist() == [[1, "", mean, 1]]
    assert tr.tr_ml_rules(figs).to_numpy().tolist() == [[0, "", mean]]
    assert tr.tr_models_importance_table(cart).shape == (0, 3)
    assert tr.tr_models_importance_table(figs)["importancia"].tolist() == [0, 0]
    assert "20.0906" in str(cart) and "20.0906" in str(figs)


@pytest.mark.parametrize("kind", ["linear", "cart", "figs", "forest", "xgboost"])
def test_a_prepared_model_reads_in_the_tables_own_names(clinic, kind):
    model = tr.tr_ml_fit(clinic, "pressao", USED, kind, trees=30, preparar=True)
    assert tr.tr_models_importance_table(model)["termo"].tolist()[:2] == ["fumasim", "idade"]
    residuals = tr.tr_models_residuals(model)
    assert list(residuals) == ["pressao", "idade", "fuma", "ruido", "ajustado", "residuo"]
    assert residuals["idade"].isna().sum() == 16 and residuals["residuo"].std() < 0.6 * clinic["pressao"].std()
    assert tr.tr_models_fit_stats(model)["preditores"].item() == 3
    if kind in ("cart", "figs"):
        rules = tr.tr_ml_rules(model).query("arvore == 1")["regra"]
        assert {rule.split(" e ")[0] for rule in rules} == {"fuma = sim", "fuma ≠ sim"}
        assert "fuma = sim" in str(model)


@pytest.mark.parametrize("classes", [False, True])
def test_the_forests_permutation_is_out_of_bag(classes):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"sinal": rng.choice([0, 1], 600), "ruido": rng.normal(size=600)})
    y = (data["sinal"] + (rng.random(600) < 0.1)) % 2
    data["y"] = y.astype(str) if classes else y
    options = {"trees": 40, "mtry": 2, "max_depth": 20, "min_n": 1}
    model = tr.tr_ml_forest(data, "y", importancia="permutacao", **options)
    found = tr.tr_models_importance_table(model)
    assert found.equals(tr.tr_models_importance_table(model))
    # Such trees learn the noise by heart. They err on 18% of new rows, and on half once the signal is shuffled.
    assert found["importancia"].tolist() == pytest.approx([0.32, 0], abs=0.04)
    # They end in pure leaves, so their splits share out all of the root's impurity.
    falls = tr.tr_models_importance_table(tr.tr_ml_forest(data, "y", **options))["importancia"]
    assert falls.sum() == pytest.approx(600 * y.var() * (1 + classes), rel=0.01)


def test_xgboosts_importance_is_its_share_of_the_gain():
    model = tr.tr_ml_xgboost(table("mtcars"), "mpg", "qsec, wt", nrounds=10)
    gains = model.ajuste.get_booster().trees_to_dataframe().query("Feature != 'Leaf'").groupby("Feature")["Gain"].sum()
    found = tr.tr_models_importance_table(model).set_index("termo")["importancia"]
    assert found["wt"] == pytest.approx(gains["f1"] / gains.sum(), 1e-5) and found.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "options", [{"modelo": "svm"}, {"modelo": Ridge()}, {"modelo": "forest", "importancia": "impureza_corrigida"}]
)
def test_a_model_with_no_importance_names_a_way_out(options):
    model = tr.tr_ml_fit(table("mtcars"), "mpg", trees=5, **options)
    with raises("tr_models_error_not_applicable", "permuta"):
        tr.tr_models_importance_table(model)


@pytest.mark.parametrize(
    "name",
    ["ml_rules", "ml_tree_plot", "models_importance_table", "models_coefficients", "models_plot_coefficients"]
    + ["models_residuals", "models_fit_stats"],
)
def test_a_table_is_not_a_model(name):
    with raises("tr_ml_error_not_fit" if name.startswith("ml") else "tr_models_error_not_a_fit"):
        getattr(tr, f"tr_{name}")(table("mtcars"))


@pytest.mark.parametrize("confidence", [1, 95, np.nan, "0.95"])
def test_a_confidence_must_be_under_one(confidence):
    with raises("tr_ml_error_bad_param", "confianca"):
        tr.tr_models_coefficients(tr.tr_ml_linear(table("mtcars"), "mpg"), confianca=confidence)


def test_with_no_degree_of_freedom_only_the_estimates_are_numbers():
    found = tr.tr_models_coefficients(tr.tr_ml_linear(table("mtcars").iloc[2:5], "mpg", "wt, hp, qsec"))
    assert found.tabela.dropna(axis=1, how="all").columns.tolist() == ["termo", "estimativa"]
    assert len(found.tabela) == 3 and "não sobra" in found.nota


def test_residuals_leave_the_users_columns_alone():
    cars = table("mtcars").rename(columns={"wt": "residuo", "hp": "previsto"})
    model = tr.tr_ml_linear(tr.tr_ml_split(cars, "mpg").treino, "mpg", "residuo, previsto")
    found = tr.tr_models_residuals(model)
    assert list(found) == ["mpg", "residuo", "previsto", "ajustado", "residuo_modelo"] and tr.origem(found) is None
    assert found.iloc[:, :3].equals(model.dados) and found["residuo_modelo"].sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("forest", {"trees": 5, "mtry": 3, "min_n": 5, "max_depth": 3}),
        ("svm", {"cost": 1, "gamma": 0.1, "kernel": "radial"}),
        ("xgboost", {"nrounds": 100, "max_depth": 3, "eta": 0.1}),
        (Ridge(), {}),
    ],
)
def test_fit_stats_end_in_the_models_own_settings(kind, own):
    found = tr.tr_models_fit_stats(tr.tr_ml_fit(table("mtcars").select_dtypes("number"), "mpg", modelo=kind, trees=5))
    assert list(found.iloc[0, 6:].items()) == list(own.items())


@pytest.mark.parametrize("kind", ["linear", "cart", "figs"])
def test_a_large_model_prints_short_and_says_where_the_rest_is(kind):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 60))).add_prefix("x")
    blocks = tr.tr_ml_fit(data, "x0", modelo=kind, max_depth=20, max_splits=40, poda="nenhuma").ajuste.blocks()
    assert 15 < len(blocks[1]) <= 32 and "(modelo) dá tod" in blocks[2]


def test_a_printed_linear_model_names_the_columns_that_it_dropped():
    printed = str(tr.tr_ml_linear(table("mtcars").eval("dobro = 2 * wt"), "mpg", "wt, dobro"))
    assert "-5.34447" in printed and "combinações dos anteriores: 'dobro'" in printed

"""The coefficients' errors under each design, and with gaps."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import trama_py as tr

from ...live import rscript
from ...recordings import raises, table
from .simulation import BY_GROUP, CASES, IN_SPACE, IN_TIME, simulated

pytestmark = pytest.mark.filterwarnings("ignore:O treino ficou")
USED = "nulo, efeito"


def training(name, seed=0):
    case = CASES[name]
    return tr.tr_ml_split(case.table(np.random.default_rng(seed)), "y", **case.design).treino


def coefficients(train, used=USED, **options):
    return tr.tr_models_coefficients(tr.tr_ml_linear(train, "y", used, **options))


def by_definition(x, y, units):
    """CR2's errors and Bell and McCaffrey's degrees of freedom, from the whole hat matrix."""
    inverse = np.linalg.inv(x.T @ x)
    residual_maker = np.eye(len(y)) - x @ inverse @ x.T
    scores = []
    for unit in np.unique(units):
        rows = units == unit
        sizes, directions = np.linalg.eigh(residual_maker[np.ix_(rows, rows)])
        scores.append(inverse @ x[rows].T @ (directions / np.sqrt(sizes)) @ directions.T @ residual_maker[rows])
    by_term = np.swapaxes(scores, 0, 1)
    products = by_term @ by_term.transpose(0, 2, 1)
    freedom = np.trace(products, axis1=1, axis2=2) ** 2 / np.square(products).sum(axis=(1, 2))
    return np.linalg.norm(by_term @ y, axis=1), freedom


@pytest.mark.parametrize(("groups", "size", "tolerance"), [(9, 20, 1e-9), (60, 2, 1e-9), (700, 1, 1e-4)])
def test_errors_and_degrees_of_freedom_follow_their_definition(groups, size, tolerance):
    rng = np.random.default_rng(0)
    units = rng.permutation(np.repeat(np.arange(groups), rng.integers(1, 2 * size + 1, groups)))
    data = pd.DataFrame(rng.exponential(size=(len(units), 3)), columns=["nulo", "efeito", "y"]).assign(g=units)
    train = tr.tr_ml_split(data, "y", **BY_GROUP).treino
    x = np.c_[np.ones(len(train)), train[["nulo", "efeito"]]]
    errors, freedom = by_definition(x, train["y"].to_numpy(), train["g"].to_numpy())
    found = coefficients(train)
    np.testing.assert_allclose(found.tabela["erro_padrao"], errors, rtol=tolerance)
    np.testing.assert_allclose(found.gl, freedom, rtol=200 * tolerance)
    np.testing.assert_allclose(found.tabela["p_valor"], 2 * stats.t.sf(found.tabela["t"].abs(), found.gl))


@pytest.mark.live("sandwich")
def test_robust_errors_are_sandwichs(tmp_path):
    rng = np.random.default_rng(0)
    many = pd.DataFrame(rng.normal(size=(4000, 3)), columns=["nulo", "efeito", "y"]).assign(g=np.arange(4000) // 2)
    sides = [training(name) for name in ("6 groups", "80 unequal groups", "logistic, 16 unequal groups")]
    sides += [training("logistic, 60 groups, 5% positive")]
    sides += [tr.tr_ml_split(data, "y", **BY_GROUP).treino for data in (many, many.assign(y=many["y"] > 1))]
    units = [side["g"] for side in sides]
    sides += [training("60 instants, autocorrelation 0.5"), training("8 × 8 blocks, reach 0.5")]
    units += [np.arange(45) // 9, sides[-1]["leste"] // 1 * 8 + sides[-1]["norte"] // 1]
    paths = [tmp_path / f"{number}.rds" for number in range(len(sides))]
    for side, unit, path in zip(sides, units, paths, strict=True):
        tr.salvar(tr.desmarcar(side).assign(g=unit).reset_index(drop=True), path)
    printed = rscript(
        "for (path in args) { d <- readRDS(path)\n"
        "  fit <- if (is.logical(d$y)) glm(y ~ nulo + efeito, binomial, d) else lm(y ~ nulo + efeito, d)\n"
        "  errors <- sqrt(diag(sandwich::vcovCL(fit, cluster = d$g, type = 'HC2')))\n"
        "  say(paste(sprintf('%.17g', errors), collapse = ' ')) }",
        *paths,
    )
    for side, line in zip(sides, printed, strict=True):
        tolerance = 1e-5 if len(side) > 1000 else 1e-7
        np.testing.assert_allclose(coefficients(side).tabela["erro_padrao"], np.array(line.split(), float), tolerance)


@pytest.mark.parametrize(
    "name",
    [
        "16 unequal groups",
        "logistic, 60 groups, 5% positive",
        "12 × 12 blocks, reach 1",
        "1,000 instants, autocorrelation 0.9",
        "a panel of 60 firms × 8 instants",
        "15 shops, with many rows to an instant",
        "300 rows, a number with 30% gaps",
    ],
)
def test_a_small_simulation(name):
    """Errors that took the rows to be independent and complete would reject in a third of these runs, or more."""
    found = simulated(name, 60)
    rejected_of_all_runs = found["size"] * found["tested"] / 100
    assert rejected_of_all_runs <= 12 and found["coverage"] >= 86 and found["power"] >= 50


def test_residuals_that_wander_get_no_tests():
    model = tr.tr_ml_linear(training("a random walk of 300 instants"), "y", USED)
    found = tr.tr_models_coefficients(model)
    assert found.tabela.dropna(axis=1, how="all").columns.tolist() == ["termo", "estimativa"]
    plot = tr.tr_models_plot_coefficients(model)
    drawn = " ".join(" ".join(text.get_text().split()) for text in plot.plot().texts)
    assert all("vagueiam" in said for said in (found.nota, found.tabela.attrs["nota"], str(found), drawn))
    assert set(plot.dados["sinal"]) == {"sem teste"}


def test_a_linear_models_importance_has_the_same_errors():
    model = tr.tr_ml_linear(training("16 unequal groups"), "y", USED)
    found, importance = tr.tr_models_coefficients(model), tr.tr_models_importance_table(model)
    assert sorted(importance["importancia"]) == sorted(found.tabela["t"][1:].abs())
    assert importance.attrs["nota"] == found.nota


def test_groups_that_a_file_lost_get_no_tests(tmp_path):
    tr.salvar(training("16 unequal groups").drop(columns="g"), tmp_path / "treino.parquet")
    found = coefficients(tr.ler(tmp_path / "treino.parquet"))
    assert found.tabela["p_valor"].isna().all() and "Mantenha essa coluna" in found.nota


def test_a_short_panel_tests_what_varies_between_subjects_alone():
    chicks = table("chickweight").rename(columns={"weight": "y", "Time": "t"})
    found = coefficients(tr.tr_ml_split(chicks, "y", **IN_TIME).treino, "t, Diet", preparar=True)
    assert found.tabela.dropna()["termo"].tolist() == ["Diet2", "Diet3", "Diet4"]
    assert "'Chick'" in found.nota and "20 instantes" in found.nota


def test_a_long_memory_is_told_from_a_random_walk():
    assert simulated("365 instants, autocorrelation 0.95", 40)["tested"] >= 60
    assert simulated("a random walk of 300 instants", 40)["tested"] <= 10


@pytest.mark.parametrize("name", ["15 shops, with many rows to an instant", "80 shops, each row at its own instant"])
def test_subjects_are_found_under_any_name_and_beside_a_code(name):
    train = training(name)
    with_code = train.assign(cod_sexo=np.arange(len(train)) % 2, peso=train["nulo"].round())
    assert "'loja'" in coefficients(with_code).nota
    without_column = coefficients(train.drop(columns="loja"))  # A subject's own measure still tells it.
    pd.testing.assert_frame_equal(without_column.tabela, coefficients(train).tabela)


def test_a_category_that_explains_the_response_is_no_subject():
    train = training("1,000 instants, autocorrelation 0.9")
    weekday = train["t"] % 7
    assert "Também" not in coefficients(train.assign(dia=weekday, y=train["y"] + weekday)).nota


def test_a_term_that_rests_on_one_group_has_no_test():
    train = training("80 unequal groups")
    found = coefficients(train.assign(nulo=(train["g"] == train["g"].iloc[0]) * 1.0))
    assert found.tabela["p_valor"].isna().tolist() == [False, True, False] and "'nulo'" in found.nota


def test_a_term_that_separates_the_classes_has_no_test():
    train = training("logistic, 60 groups, 5% positive")
    healthy = ~train.groupby("g")["y"].transform("any")
    model = tr.tr_ml_linear(train.assign(nulo=(healthy & (train["g"] < 30)) * 1.0), "y", USED)
    found = tr.tr_models_coefficients(model, exponenciar=True)
    assert found.tabela["p_valor"].isna().tolist() == [False, True, False] and "se separam" in found.nota
    assert tr.tr_models_plot_coefficients(model, exponenciar=True)._repr_png_()


def test_copies_of_a_row_add_no_precision():
    train = training("300 rows, a number with 30% gaps")
    once, thrice = coefficients(train), coefficients(pd.concat([train] * 3))
    np.testing.assert_allclose(thrice.tabela["erro_padrao"], once.tabela["erro_padrao"], rtol=0.2)


@pytest.mark.parametrize("name", ["300 rows, a number with 30% gaps", "50 groups, a category with 30% gaps"])
def test_with_gaps_the_table_is_that_of_the_complete_rows(name):
    train, used = training(name), f"{USED}, confusor"
    found, complete = (coefficients(rows, used, preparar=True) for rows in (train, train.dropna()))
    pd.testing.assert_frame_equal(found.tabela, complete.tabela)
    assert found.n == len(train.dropna()) and f"{found.n} linhas completas, de {len(train)}" in found.nota


def test_with_too_few_complete_rows_there_are_no_tests():
    train = training("300 rows, a number with 30% gaps")
    train = train.assign(nulo=train["nulo"].where(train["confusor"].isna()))
    found = coefficients(train, f"{USED}, confusor", preparar=True)
    assert found.tabela["p_valor"].isna().all() and "só 0 das" in found.nota


def test_blocks_that_resemble_their_neighbours_are_merged():
    data = CASES["12 × 12 blocks, reach 1"].table(np.random.default_rng(0))
    found = coefficients(tr.tr_ml_split(data, "y", **IN_SPACE | {"bloco": 0.75}).treino)
    assert "regiões de" in found.nota and found.tabela["p_valor"].notna().all()


def test_a_trend_over_the_map_has_few_degrees_of_freedom_and_other_terms_keep_theirs():
    train = training("10 × 10 blocks, smooth predictors and no trend")
    train = train.assign(nulo=np.random.default_rng(0).normal(size=len(train)), efeito=train["leste"] + train["norte"])
    found = coefficients(train.assign(y=np.random.default_rng(1).normal(size=len(train))))
    assert found.gl["efeito"] < 2 < 10 < found.gl["nulo"] and "uma só tendência" in found.nota


def test_a_trend_that_a_predictor_absorbs_is_not_taken_for_an_effect():
    """By regions alone, a fifth of these runs would reject."""
    found = simulated("4 × 4 blocks, smooth predictors and a trend", 100)
    assert found["tested"] == 100 and found["size"] <= 10


def test_a_small_map_is_merged_even_if_no_likeness_shows():
    assert "4 regiões" in coefficients(training("4 × 4 blocks, reach 0.5")).nota


def test_no_model_is_sent_to_an_importance_that_it_lacks():
    with raises("tr_models_error_not_applicable", r"e este é SVM · regressão\. \["):
        tr.tr_models_coefficients(tr.tr_ml_svm(table("mtcars"), "mpg", "wt"))


def test_rs_arguments_that_do_not_exist_here_get_a_clear_error():
    model = tr.tr_ml_linear(table("mtcars"), "mpg", "wt")
    with raises("tr_models_error_not_applicable", "Tire `intervalo`"):
        tr.tr_models_coefficients(model, intervalo="perfilado")
    with raises("tr_ml_error_bad_param", "não aceita 'tema'.*matplotlib"):
        tr.tr_models_plot_coefficients(model, tema="claro")
    with raises("tr_ml_error_bad_param", "não aceita 'tema'.*matplotlib"):
        tr.tr_ml_residuals(tr.tr_models_predict(model), "mpg", tema="claro")

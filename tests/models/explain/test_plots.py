"""The four plots: their tables, their errors, and that what is drawn can be read."""

import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import trama_py as tr

from ...recordings import raises, table


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def test_a_carts_boxes():
    model = tr.tr_ml_cart(table("iris"), "Species", "Petal.Length, Petal.Width", max_depth=2)
    boxes = tr.tr_ml_tree_plot(model, arvore=7, mostrar_impureza=True).dados
    names = "id pai ramo folha decisao valor valor_num n qualidade nome_qualidade label x y x_pai y_pai"
    assert list(boxes) == names.split()
    assert boxes[["id", "x", "y"]].to_numpy().tolist() == [
        [1, 1.75, 0],
        [2, 1, -1],
        [3, 2.5, -1],
        [6, 2, -2],
        [7, 3, -2],
    ]
    assert boxes[["pai", "ramo", "x_pai", "y_pai"]].iloc[3].tolist() == [3, "sim", 2.5, -1]
    assert boxes["label"][[0, 3]].tolist() == [
        "Petal.Length < 2,45\nn = 150\nimpureza = 0,667",
        "previsão: versicolor\nn = 54\nimpureza = 0,093",
    ]


def test_an_inner_box_shows_its_left_childs_condition_in_portuguese_numbers():
    data = pd.DataFrame({"x": np.arange(3000), "y": np.where(np.arange(3000) < 1500, 12345.678, -0.001)})
    boxes = tr.tr_ml_tree_plot(tr.tr_ml_cart(data, "y"), mostrar_n=False, casas=2).dados
    assert boxes["label"].tolist() == ["x >= 1.499,5", "previsão: 0", "previsão: 12.345,68"]


def test_figs_boxes_are_numbered_as_they_were_made():
    data = pd.DataFrame({"x": np.arange(20), "y": np.repeat([0, 1, 100, 110], 5)})
    boxes = tr.tr_ml_tree_plot(tr.tr_ml_figs(data, "y"), mostrar_impureza=True).dados
    assert boxes["id"].tolist() == [1, 2, 6, 7, 3, 4, 5]
    assert boxes["qualidade"].dropna().tolist() == pytest.approx([54601.25, 2.5, 250])
    assert boxes["label"].iloc[-1] == "contribuição: 110\nn = 5"


def test_a_forests_boxes_are_the_chosen_trees():
    model = tr.tr_ml_forest(table("mtcars"), "mpg", "wt, hp", trees=3)
    first, both = (tr.tr_ml_forest(table("mtcars"), "mpg", "wt, hp", trees=trees) for trees in (1, 2))
    by_second = 2 * tr.tr_models_predict(both)["previsto"] - tr.tr_models_predict(first)["previsto"]
    leaves = tr.tr_ml_tree_plot(model, 2).dados.query("folha")
    assert set(leaves["valor_num"].round(6)) == set(by_second.round(6)) and leaves["n"].sum() == 32


@pytest.mark.parametrize(
    "bad", [{"arvore": 0}, {"arvore": 4}, {"casas": 7}, {"mostrar_n": 1}, {"mostrar_impureza": ""}]
)
def test_a_tree_plots_bad_parameters(bad):
    with raises("tr_ml_error_bad_param", next(iter(bad))):
        tr.tr_ml_tree_plot(tr.tr_ml_forest(table("mtcars"), "mpg", trees=3), **bad)


@pytest.mark.parametrize(("depth", "own_axes"), [(1, False), (3, False), (3, True), (12, False)])
def test_no_box_covers_another_or_leaves_the_figure(depth, own_axes):
    data = pd.DataFrame(
        np.random.default_rng(0).normal(size=(3000, 3)), columns=["y", "x", "RENDA_MENSAL_DO_DOMICÍLIO"]
    )
    result = tr.tr_ml_tree_plot(tr.tr_ml_cart(data, "y", max_depth=depth, poda="nenhuma"))
    ax = result.plot(pyplot.subplots()[1] if own_axes else None)
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    assert ("só o topo" in ax.get_title()) == (len(result.dados) > 63) == (depth == 12)


def test_the_coefficients_signs_and_order():
    model = tr.tr_ml_linear(table("mtcars"), "mpg", "wt, drat, qsec")
    result = tr.tr_models_plot_coefficients(model, ordenar="estimativa")
    assert result.dados[["termo", "sinal"]].to_numpy().tolist() == [
        ["drat", "cruza"],
        ["qsec", "acima"],
        ["wt", "abaixo"],
    ]
    ax = result.plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["drat", "qsec", "wt"] and ax.yaxis_inverted()
    with raises("tr_models_error_bad_option", "ordenar"):
        tr.tr_models_plot_coefficients(model, ordenar="tamanho")
    with raises("tr_models_error_not_applicable", "intercepto"):
        tr.tr_models_plot_coefficients(tr.tr_ml_linear(table("mtcars").assign(um=1), "mpg", "um"))


@pytest.mark.filterwarnings("error", "ignore::trama_py.TramaWarning")
def test_the_odds_of_separable_classes_can_be_drawn():
    model = tr.tr_ml_linear(table("iris").head(100), "Species", "Petal.Length, Sepal.Width")
    result = tr.tr_models_plot_coefficients(model, exponenciar=True)
    assert np.isinf(result.dados["ls"]).all() and result.dados["sinal"].tolist() == ["cruza"] * 2
    assert result.plot().get_xscale() == "log" and result._repr_png_()


def test_the_residual_plot_takes_training_rows_too():
    model = tr.tr_ml_linear(tr.tr_ml_split(table("mtcars"), "mpg").treino, "mpg", "wt")
    result = tr.tr_ml_residuals(tr.tr_models_predict(model), "mpg")
    expected = tr.tr_models_residuals(model)[["ajustado", "residuo"]]
    np.testing.assert_allclose(result.dados[[".previsto", ".residuo"]], expected)
    np.testing.assert_allclose(result.plot().lines[0].get_xydata(), expected)


@pytest.mark.parametrize(
    ("cause", "predicted"),
    [("unknown_column", "z"), ("bad_param", "y"), ("not_applicable", "texto"), ("bad_prediction", "falha")],
)
def test_the_residual_plots_errors(cause, predicted):
    with raises(f"tr_ml_error_{cause}", predicted):
        tr.tr_ml_residuals(pd.DataFrame({"y": [1, 2], "texto": ["a", "b"], "falha": [1, np.nan]}), "y", predicted)


def test_the_tuning_plot_draws_the_trials_that_worked():
    tuning = tr.tr_ml_tune(table("mtcars"), "mpg", modelo="figs", tentativas=4, folds=2)
    history = tuning.historico.assign(status=["ok", "erro", "ok", "ok"])
    worked, ax = history.drop(index=1), tr.tr_ml_tuning_plot(history).plot()
    drawn = {line.get_label(): line.get_ydata().tolist() for line in ax.lines}
    assert drawn == {"Tentativa": worked["media"].tolist(), "Melhor até aqui": worked["melhor"].tolist()}
    points = tr.tr_ml_tuning_plot(tuning, "max_splits").plot().lines[0].get_xydata()
    np.testing.assert_array_equal(points, history[["max_splits", "media"]])
    for bad in ((history, "status"), (history, "nada"), (history.assign(status="erro"),), (table("mtcars"),)):
        with raises("tr_ml_error_bad_tuning"):
            tr.tr_ml_tuning_plot(*bad)


def test_users_text_is_never_read_as_mathematics():
    x, y = r"R$ \oops$", r"US$ \ai$"
    data = table("mtcars").rename(columns={"wt": x, "mpg": y})
    history = pd.DataFrame({x: [1, 2], "media": [1, 2], "status": "ok"})
    for result in (
        tr.tr_ml_tree_plot(tr.tr_ml_cart(data, y, [x])),
        tr.tr_models_plot_coefficients(tr.tr_ml_linear(data, y, [x])),
        tr.tr_ml_residuals(data, y, x),
        tr.tr_ml_tuning_plot(history, x),
    ):
        figure, file = Figure(), io.StringIO()
        result.plot(figure.subplots())
        with pyplot.rc_context({"svg.fonttype": "none"}):
            figure.savefig(file, format="svg")
        assert x in file.getvalue() or y in file.getvalue()
        assert result._repr_png_().startswith(b"\x89PNG")

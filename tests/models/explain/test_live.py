"""Coefficients and importance against R's own lm, glm and rpart, on tables that no recording has."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ...live import rscript

ROW = "row <- function(values) say(paste(sprintf('%.17g', values), collapse = ' '))\n"


def saved(tables, folder):
    paths = [folder / f"{number}.rds" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        tr.salvar(table, path)
    return paths


def linear_table(number):
    """With a text column, and in turn a column far from zero, a nearly collinear one and a collinear one."""
    rng = np.random.default_rng(number)
    data = pd.DataFrame(rng.normal(size=(rng.integers(80, 400), 3)), columns=list("abc"))
    data["cor"] = rng.choice(["azul", "rosa", "verde"], len(data))
    signal = data["a"] - data["b"] / 2 + (data["cor"] == "rosa") + rng.normal(size=len(data))
    data["c"] = [data["c"], data["c"] + 1e4, data["a"] + data["c"] / 1e3, data["a"] - data["b"]][number % 4]
    return data.assign(y=signal if number < 4 else np.where(signal > 0, "sim", "nao"))


@pytest.mark.live
def test_coefficients_are_those_of_lm_and_glm(tmp_path):
    tables = [linear_table(number) for number in range(8)]
    printed = rscript(
        f"{ROW}for (path in args) {{ d <- readRDS(path)\n"
        "  fit <- if (is.numeric(d$y)) lm(y ~ ., d) else glm(factor(y) ~ ., binomial, d)\n"
        "  table <- coef(summary(fit)); say(paste(rownames(table), collapse = ' '))\n"
        "  limits <- if (is.numeric(d$y)) confint(fit, level = 0.9) else confint.default(fit, level = 0.9)\n"
        "  row(t(cbind(table, limits[rownames(table), ]))) }",
        *saved(tables, tmp_path),
    )
    for data, terms, numbers in zip(tables, printed[::2], printed[1::2], strict=True):
        model = tr.tr_ml_linear(data, "y", preparar=True)
        ours = tr.tr_models_coefficients(model, confianca=0.9).tabela.set_index("termo")
        theirs = pd.DataFrame(np.array(numbers.split(), float).reshape(-1, 6), terms.split())
        assert ours.index.tolist() == terms.split()
        np.testing.assert_allclose(ours, theirs, rtol=1e-7)
        importance = tr.tr_models_importance_table(model).set_index("termo")["importancia"]
        assert importance.to_dict() == pytest.approx(theirs[2].abs().iloc[1:].to_dict(), rel=1e-7)


def tree_table(number):
    """Eight related predictors, so that surrogates compete; a number, then 2, 4 and 12 classes."""
    rng = np.random.default_rng(number)
    rows = rng.integers(300, 900)
    values = rng.normal(size=(rows, 8)) + rng.normal(size=(rows, 1))
    data = pd.DataFrame(values.round([0, 1, 6][number % 3]), columns=list("abcdefgh"))
    signal = data["a"] * data["b"] + data["c"] + rng.normal(size=rows)
    classes = [0, 2, 4, 12][number % 4]
    return data.assign(y=pd.qcut(signal, classes, labels=list("abcdefghijkl"[:classes])) if classes else signal)


@pytest.mark.live("rpart")
def test_importance_and_leaves_are_rparts(tmp_path):
    tables = [tree_table(number) for number in range(12)]
    printed = rscript(
        f"{ROW}control <- rpart::rpart.control(maxdepth = 4, minbucket = 20, minsplit = 40, cp = 0.002, xval = 0)\n"
        "for (path in args) { fit <- rpart::rpart(y ~ ., readRDS(path), control = control)\n"
        "  say(paste(names(fit$variable.importance), collapse = ' ')); row(fit$variable.importance)\n"
        "  row(as.numeric(rownames(fit$frame))[fit$frame$var == '<leaf>']) }",
        *saved(tables, tmp_path),
    )
    for data, terms, numbers, leaves in zip(tables, printed[::3], printed[1::3], printed[2::3], strict=True):
        model = tr.tr_ml_cart(data, "y", max_depth=4, min_n=20, cp=0.002, poda="nenhuma")
        ours = tr.tr_models_importance_table(model).set_index("termo")["importancia"]
        assert ours.to_dict() == pytest.approx(dict(zip(terms.split(), map(float, numbers.split()), strict=True)), 1e-9)
        assert tr.tr_ml_rules(model)["no"].tolist() == list(map(int, leaves.split()))

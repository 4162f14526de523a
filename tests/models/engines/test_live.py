"""The forest and the SVM against the real ranger and e1071, on generated tables."""

import sys

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ...live import rscript

PRELUDE = "row <- function(values) say(paste(sprintf('%.17g', values), collapse = ' '))\n"
NEW_ROWS = 25


def generated(rng, predictors, classes):
    """With ties, a constant column, a copied one and a rare indicator. The last rows are for predicting."""
    rows = rng.choice([12, 60, 300, 900]) + NEW_ROWS
    values = rng.normal(size=(rows, predictors))
    signal = values[:, 0] + values[:, 1] * values[:, -1] + rng.normal(size=rows)
    data = pd.DataFrame({f"x{n}": column.round(rng.choice([0, 1, 15])) for n, column in enumerate(values.T)})
    data = data.assign(constant=2.0, copy=-data["x0"], rare=(rng.random(rows) < 0.1).astype(float))
    if not classes:
        return data.assign(y=signal.round(rng.choice([0, 1, 15])))
    codes = pd.qcut(signal, classes, labels=False)
    codes[:classes] = rng.permutation(classes)
    return data.assign(y=pd.Categorical.from_codes(codes, [f"c{n}" for n in range(classes)]))


def ask(code, cases, folder):
    """What `code` prints for each case, as rows of numbers. It finds `fitted`, `new` and `options`."""
    calls = []
    for number, (data, options) in enumerate(cases):
        tr.salvar(data, folder / f"{number}.rds")
        listed = ", ".join(f"{name} = {value!r}" for name, value in options.items())
        calls.append(f"run(readRDS(file.path(args[[1]], '{number}.rds')), list({listed}))")
    run = f"run <- function(d, options) {{ fitted <- head(d, -{NEW_ROWS}); new <- tail(d, {NEW_ROWS})\n{code} }}\n"
    return [np.array(line.split(), float) for line in rscript(PRELUDE + run + "\n".join(calls), folder)]


def numbers_predicted(model, data):
    predicted = tr.tr_models_predict(model, data.tail(NEW_ROWS))
    return predicted.filter(like="prob_" if model.niveis else "previsto").to_numpy().T.ravel()


def forest_case(seed):
    rng = np.random.default_rng(seed)
    predictors = [2, 7, 30, 140][seed % 4]
    data = generated(rng, predictors, classes=[0, 2, 0, 3, 0, 9, 0][seed % 7])
    choices = {"trees": [1, 8, 30], "mtry": [1, 2, 5, predictors], "min_n": [1, 2, 5, 20], "max_depth": [1, 3, 8, 40]}
    options = {name: int(rng.choice(values)) for name, values in choices.items()}
    return data, {**options, "seed": int(rng.integers(1, 2**31))}


@pytest.mark.live("ranger")
@pytest.mark.skipif(sys.platform != "linux", reason="ranger draws other rows with another C++ library")
def test_the_forest_is_rangers(tmp_path, count=56):
    cases = [forest_case(seed) for seed in range(count)]
    printed = ask(
        "fit <- ranger::ranger(y ~ ., fitted, num.trees = options$trees, mtry = options$mtry, seed = options$seed,\n"
        "  min.node.size = options$min_n, max.depth = options$max_depth, probability = is.factor(d$y),\n"
        "  importance = 'impurity', num.threads = 1)\n"
        "predicted <- predict(fit, new, num.threads = 1)$predictions\n"
        "row(if (is.factor(d$y)) predicted[, levels(d$y)] else predicted); row(fit$variable.importance)\n"
        "row(na.omit(ranger::treeInfo(fit, options$trees)$splitval))",
        cases,
        tmp_path,
    )
    assert len(printed) == 3 * len(cases)
    for number, (data, options) in enumerate(cases):
        predictions, importance, cuts = printed[3 * number : 3 * number + 3]
        model = tr.tr_ml_forest(data.head(-NEW_ROWS), "y", list(data.columns[:-1]), **options)
        np.testing.assert_allclose(numbers_predicted(model, data), predictions, atol=1e-12, err_msg=str(number))
        ours = tr.tr_models_importance_table(model).set_index("termo")["importancia"]
        np.testing.assert_allclose(ours[model.preditores], importance, atol=1e-9)
        last_tree, _ = model.ajuste.tree(-1)
        assert last_tree.cut[last_tree.predictor >= 0].tolist() == cuts.tolist()


def svm_case(seed):
    rng = np.random.default_rng(seed)
    data = generated(rng, [2, 7, 30][seed % 3], classes=[2, 3, 2, 6, 9][seed % 5])
    kernel = ["radial", "linear", "polynomial", "sigmoid"][seed % 4]
    cost, gamma = float(rng.choice([0.1, 1, 5])), float(rng.choice([0.02, 0.1, 0.3]))
    return data, {"kernel": kernel, "cost": cost, "gamma": gamma, "seed": seed}


@pytest.mark.live("e1071")
def test_the_svms_probabilities_are_e1071s(tmp_path, count=20):
    cases = [svm_case(seed) for seed in range(count)]
    printed = ask(
        "x <- as.matrix(fitted[names(d) != 'y']); varies <- apply(x, 2, sd) > 0; set.seed(options$seed)\n"
        "fit <- e1071::svm(x, fitted$y, scale = varies, kernel = options$kernel, cost = options$cost,\n"
        "  gamma = options$gamma, probability = TRUE)\n"
        "row(attr(predict(fit, as.matrix(new[colnames(x)]), probability = TRUE), 'probabilities')[, levels(d$y)])",
        cases,
        tmp_path,
    )
    for (data, options), expected in zip(cases, printed, strict=True):
        model = tr.tr_ml_svm(data.head(-NEW_ROWS), "y", list(data.columns[:-1]), **options)
        np.testing.assert_allclose(numbers_predicted(model, data), expected, atol=1e-9, err_msg=str(options))

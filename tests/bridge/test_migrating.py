"""The R and the Python that docs/from-r.md shows side by side give the same rows and figures in a running R."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import trama_py as tr

from ..live import require, rscript
from ..recordings import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
PAGE = (ROOT / "docs" / "from-r.md").read_text(encoding="utf-8")
SIDES = ("train", "valid", "test")


def section(title):
    return re.split(r"\n#+ ", PAGE.split(f"# {title}\n")[1])[0]


def idioms():
    """Each row's R and Python, as code."""
    rows = [line.split(" | ") for line in section("Base R and dplyr").splitlines() if " <- " in line]
    return [["\n".join(re.findall("`(.*?)`", cell)) for cell in row] for row in rows]


def test_each_idiom_gives_rs_rows_in_rs_order(tmp_path):
    require("dplyr", "caret")
    code, ours = ["suppressMessages({library(dplyr); library(caret)})"], []
    for seed, n in enumerate((105, 155, 203, 2500)):
        d = pd.DataFrame({"id": range(n), "y": np.random.default_rng(seed).choice(["b", "a", "c"], n)})
        tr.salvar(d, path := tmp_path / f"{n}.rds")
        for in_r, in_python in idioms():
            names = {"d": d, "n": n, "r": tr.set_seed(seed), "tr": tr, "pd": pd}
            exec(in_python, names)
            code.append(f"d <- readRDS('{path.as_posix()}'); n <- {n}; set.seed({seed}, sample.kind = 'Rejection')")
            sides = [side for side in SIDES if f"{side} <- " in in_r]
            code += [in_r, *(f"say(paste({side}$id, collapse = ' '))" for side in sides)]
            ours += [" ".join(map(str, names[side]["id"])) for side in sides]
    assert len(idioms()) == 10
    assert rscript("\n".join(code)) == ours


def migrated(title, packages, figures):
    """The names that the Python script leaves, and the value of each R expression after the R script."""
    require(*packages)
    in_r, in_python = re.findall(r"```\w+\n(.*?)```", section(title), re.DOTALL)
    names = {"tr": tr}
    exec(in_python, names)
    code = [*(f"suppressMessages(library({package}))" for package in packages), in_r]
    code += [f"say(paste(sprintf('%.15g', unlist({figure})), collapse = ' '))" for figure in figures.values()]
    answers = [pytest.approx(list(map(float, line.split())), abs=1e-9) for line in rscript("\n".join(code))]
    return names, dict(zip(figures, answers, strict=True))


def values(scores, *metrics):
    """Of several rows of one metric, the first class's."""
    return scores.drop_duplicates("metrica").set_index("metrica").loc[list(metrics), "valor"].tolist()


def each_fold(scores, metric):
    return pd.DataFrame(scores.attrs["por_fold"]).query("metrica == @metric")["valor"]


def test_the_caret_script():
    regression = """{
      set.seed(1); line <- train(Sepal.Length ~ Petal.Length, d[i, ], method = "lm")
      c(line$results[c("RMSE", "MAE")], postResample(predict(line, d[-i, ]), d$Sepal.Length[-i]))
    }"""
    figures = {
        "resampled": 'fit$results[c("Accuracy", "Kappa", "AccuracySD", "KappaSD")]',
        "coefficients": "coef(fit$finalModel)",
        "table": "tested$table",
        "overall": 'tested$overall[c("Accuracy", "Kappa")]',
        "rates": 'tested$byClass[c("Sensitivity", "Specificity", "Pos Pred Value", "F1", "Balanced Accuracy")]',
        "exact": 'tested$overall[c("AccuracyLower", "AccuracyUpper", "AccuracyPValue")]',
        "regression": regression,
    }
    ours, theirs = migrated("A caret script", ["caret"], figures)
    fit, train, test, resampled, tested = (ours[name] for name in ("fit", "train", "test", "resampled", "tested"))
    spreads = [each_fold(resampled, metric).std() for metric in ("accuracy", "kappa")]
    assert [*values(resampled, "accuracy", "kappa"), *spreads] == theirs["resampled"]
    assert tr.tr_models_coefficients(fit).tabela["estimativa"].tolist() == theirs["coefficients"]
    counts = tr.tr_models_confusion(fit, test).iloc[:2, 1:3].to_numpy()
    assert counts.ravel().tolist() == theirs["table"]
    assert values(tested, "accuracy", "kappa") == theirs["overall"]
    assert values(tested, "sensitivity", "specificity", "precision", "f1", "balanced_accuracy") == theirs["rates"]
    right, rows = int(np.trace(counts)), len(test)
    assert [*binomtest(right, rows).proportion_ci(), binomtest(right, rows, 0.5, "greater").pvalue] == theirs["exact"]

    line = tr.tr_ml_linear(train, "Sepal.Length", "Petal.Length")
    bootstraps = tr.folds(train, "Sepal.Length", 25, seed=1, pacote="caret::train", bootstrap=True)
    rmse, mae, r2 = values(tr.tr_models_evaluate(line, test), "rmse", "mae", "r2")
    squared_correlation = tr.tr_models_predict(line, test)["previsto"].corr(test["Sepal.Length"]) ** 2
    resampled_errors = values(tr.tr_models_evaluate(line, validacao=bootstraps), "rmse", "mae")
    assert [*resampled_errors, rmse, squared_correlation, mae] == theirs["regression"]
    assert r2 < squared_correlation


def test_the_tidymodels_script():
    figures = {
        "resampled": "resampled$mean[order(resampled$.metric)]",
        "error": 'resampled$std_err[resampled$.metric == "accuracy"]',
        "tested": "tested$.estimate[order(tested$.metric)]",
        "min_n = 20": "predict(fit(update_model(flow, update(tree, min_n = 20)), training(split)), d, 'prob')[[2]]",
        "and minbucket = 10": """predict(fit(update_model(flow,
          set_engine(update(tree, min_n = 20), "rpart", minbucket = 10)), training(split)), d, 'prob')[[2]]""",
    }
    ours, theirs = migrated("A tidymodels script", ["rsample", "parsnip", "workflows", "tune"], figures)
    fit = ours["fit"]

    def three_figures(scores, roc, predicted):
        errors = (predicted["prob_virginica"] - (predicted["Species"] == "virginica")) ** 2
        brier = errors.groupby(predicted[".fold"]).mean().mean() if ".fold" in predicted else errors.mean()
        return [*values(scores, "accuracy"), brier, roc.dados["auc"].iloc[0]]

    assert three_figures(*ours["resampled"], tr.tr_models_predict(fit, validacao=ours["folds"])) == theirs["resampled"]
    assert [each_fold(ours["resampled"][0], "accuracy").sem()] == theirs["error"]
    assert three_figures(*ours["tested"], tr.tr_models_predict(fit, ours["test"])) == theirs["tested"]
    coarser = tr.tr_ml_cart(ours["train"], "Species", fit.preditores, min_n=10, poda="nenhuma")
    probabilities = tr.tr_models_predict(coarser, ours["d"])["prob_virginica"].tolist()
    assert probabilities == theirs["and minbucket = 10"]
    assert probabilities != theirs["min_n = 20"]

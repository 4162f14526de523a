"""The report against the real pROC."""

import numpy as np
import pytest

import trama_py as tr

from ...live import rscript


@pytest.mark.live("pROC")
def test_aucs_and_their_paired_test_agree_with_proc(study, tmp_path):
    models, test = study
    scores = {name: tr.tr_models_predict(model, test)["prob_sim"] for name, model in models.items()}
    tr.desmarcar(test).assign(y=(test["y"] == "sim").astype(int), **scores).to_csv(tmp_path / "scores.csv")
    printed = rscript(
        """
        d <- read.csv(args[[1]], encoding = "UTF-8")
        curves <- lapply(d[c("a", "b")], function(p) pROC::roc(d$y, p, direction = "<", quiet = TRUE))
        paired <- pROC::roc.test(curves$b, curves$a)
        say(sprintf("%.17g", c(pROC::ci.auc(curves$a), pROC::auc(curves$b), paired$conf.int, paired$p.value)))
        """,
        tmp_path / "scores.csv",
    )
    low, auc_a, high, auc_b, *paired_limits, p = map(float, printed)

    report = tr.relatorio(models, test)
    aucs = report.metricas.query("metrica == 'roc_auc'").set_index("modelo")
    assert aucs["valor"][["a", "b"]].tolist() == pytest.approx([auc_a, auc_b], abs=1e-12)
    assert tr.tr_models_roc(models["a"], test).dados.loc[0, ["auc_inf", "auc_sup"]].tolist() == pytest.approx(
        [low, high]
    )
    # The jackknife's error is DeLong's, nearly. The limits then lean towards a half, and take Student's quantile.
    assert aucs.loc["a", ["li", "ls"]].tolist() == pytest.approx([low, high], abs=0.006)
    paired = report.diferencas.query("contra == 'a' and metrica == 'roc_auc'").iloc[0]
    assert [paired["li"], paired["ls"]] == pytest.approx(paired_limits, abs=0.001)
    assert np.log(paired["p_valor"]) == pytest.approx(np.log(p), rel=0.1)

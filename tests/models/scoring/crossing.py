"""How often an interval after cross-validation holds what the fitted model scores on new units.

`python -m tests.models.scoring.crossing [RUNS]` prints the manual's table. Every run goes through the public calls.
"""

import sys
import warnings
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import trama_py as tr
from trama_py.models.scoring.metrics import OVERALL_METRICS, ClassScores, regression_metrics
from trama_py.models.scoring.ranking import Ranking


@dataclass(frozen=True)
class Case:
    units: int
    rows_of_a_unit: int = 1
    predictors: int = 3
    effect: float = 1
    classes: bool = True
    folds: dict = field(default_factory=dict)  # Arguments of `folds`; with none, validacao="cruzada".

    def table(self, rng, units):
        """In groups, the response belongs to the group, and so does half of each predictor."""
        group = np.repeat(np.arange(units), self.rows_of_a_unit)
        of_group = rng.normal(size=(units, self.predictors))
        y = (self.effect * of_group[:, 0] + rng.normal(size=units))[group]
        x = (of_group[group] + rng.normal(size=(len(group), self.predictors))) / np.sqrt(2)
        table = pd.DataFrame(x).add_prefix("x").assign(y=y > 0.3 if self.classes else y)
        return table.assign(g=group) if self.rows_of_a_unit > 1 else table

    def run(self, rng, new):
        """For each metric: its value, its limits and the truth."""
        table = self.table(rng, self.units)
        if "g" in table:
            table = tr.tr_ml_split(table, "y", 0.9, estrategia="grupo", grupo="g").treino
        model = tr.tr_ml_linear(table, "y")
        validacao = tr.folds(table, "y", **self.folds) if self.folds else "cruzada"
        result = tr.tr_models_evaluate(model, validacao=validacao, confianca=0.95)
        found = {row.metrica: (row.valor, row.li, row.ls) for row in result.itertuples()}
        predicted, shares = model.fitted.predict(new)
        if not self.classes:
            truths = regression_metrics(new["y"].to_numpy(), predicted)
        else:
            scores = ClassScores.of(new["y"].to_numpy(int), predicted, 2)
            truths = {metric: scores.overall(metric) for metric in OVERALL_METRICS}
            curve = tr.tr_models_roc(model, validacao=validacao)
            found["auc"] = curve.dados.loc[0, ["auc", "auc_inf", "auc_sup"]]
            truths["auc"] = Ranking(shares[:, 1], new["y"].to_numpy()).auc()
        return {name: (*found[name], truth) for name, truth in truths.items()}


CASES = {
    "45 groups of one class, pure noise": Case(45, 6, effect=0),
    "45 groups of one class": Case(45, 6),
    "20 groups, a number": Case(20, 6, classes=False),
    "90 rows, pure noise": Case(90, effect=0),
    "70 rows and 12 predictors, a number": Case(70, predictors=12, classes=False),
    "90 rows, 4 folds twice": Case(90, folds={"folds": 4, "repeticoes": 2, "pacote": "caret"}),
    "90 rows, 8 bootstraps, a number": Case(
        90, classes=False, folds={"folds": 8, "bootstrap": True, "pacote": "rsample"}
    ),
}


def simulate(name, runs):
    """For each metric: its mean, the truth's mean, and the percentage of the given intervals that hold the truth."""
    case, rng = CASES[name], np.random.default_rng(20)
    new = case.table(rng, 30_000 // case.rows_of_a_unit)
    with warnings.catch_warnings(action="ignore", category=tr.TramaWarning):
        found = [case.run(rng, new) for _ in range(runs)]
    value, low, high, truth = np.array([list(run.values()) for run in found], float).transpose(2, 0, 1)
    with np.errstate(invalid="ignore"):  # A metric may have no interval in any run.
        covered = 100 * ((low <= truth) & (truth <= high)).sum(0) / (~np.isnan(low + truth)).sum(0)
    return pd.DataFrame({"mean": np.nanmean(value, 0), "truth": np.nanmean(truth, 0), "covered": covered}, found[0])


if __name__ == "__main__":
    print("| Training side | Mean AUC or r2 | Its truth | Median coverage | Lowest |")
    print("|---" + "|--:" * 4 + "|")
    for name in CASES:
        table = simulate(name, int(sys.argv[1]) if sys.argv[1:] else 1000)
        last, covered = table.iloc[-1], table["covered"]
        print(
            f"| {name} | {last['mean']:.2f} | {last['truth']:.2f} | {covered.median():.1f} | {covered.min():.1f} |",
            flush=True,
        )

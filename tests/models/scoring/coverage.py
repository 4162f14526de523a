"""How often the 95% intervals hold the truth, and how often the paired tests reject a tie.

`python -m tests.models.scoring.coverage [RUNS]` prints the manual's table. Each run scores two models that are equally
good, with every metric of the evaluators and of the report. The truth is the metric's value in a huge test.
"""

import sys
import warnings
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter
from scipy.special import ndtr, ndtri

import trama_py as tr
from trama_py.mark.access import typed_columns
from trama_py.mark.carrier import current_mark
from trama_py.models.report.answers import REFERENCE, Answers
from trama_py.models.report.calibration import calibration_bands
from trama_py.models.report.differences import difference, is_compared
from trama_py.models.report.figures import figures_by_model, within_reach_of_a_constant
from trama_py.models.scoring.class_intervals import class_estimates
from trama_py.models.scoring.metrics import OVERALL_METRICS
from trama_py.models.scoring.units import Units

MEASURES = [(name, None) for name in OVERALL_METRICS] + [("f1", 1)]


def independent(rng, size):
    """Like each design below: two predictors and an error, all standard normal, and the units."""
    return rng.normal(size=(3, size)), Units.of_rows()


def grouped(rng, size, unequal=False, between=0.6):
    groups = np.repeat(np.arange(size), rng.geometric(1 / 7, size) if unequal else 7)
    of_group, of_row = rng.normal(size=(3, size))[:, groups], rng.normal(size=(3, len(groups)))
    return np.sqrt(between) * of_group + np.sqrt(1 - between) * of_row, Units.in_clusters(groups, "g", True)


def series(rng, size, lag_one):
    shocks = rng.normal(size=(3, size))
    shocks[:, 1:] *= np.sqrt(1 - lag_one**2)
    return lfilter([1], [1, -lag_one], shocks), Units.in_time(np.arange(size), "t")


def panel(rng, size):
    """The same 12 subjects at every instant, each with a level of its own. The truth is about their future."""
    levels = np.random.default_rng(5).normal(size=(2, 12))[[0, 0, 1]]
    instants = np.repeat(np.arange(size), 12)
    values = np.tile(levels, size) + series(rng, size, 0.4)[0][:, instants] + rng.normal(size=(3, len(instants)))
    return values / np.sqrt(3), Units.in_time(instants, "t")


@cache
def region(sides):
    """A map whose values are alike over several blocks, with crowded and thinly sampled blocks.

    Its eastern half is the western one with the two predictors exchanged, so the two models tie exactly.
    """
    rng = np.random.default_rng(7)
    fields = gaussian_filter(rng.normal(size=(3, sides, sides)), (0, 1.5, 1.5))
    blocks = np.repeat(np.arange(sides**2), rng.geometric(1 / 7, sides**2))
    north, east = np.divmod(blocks, sides)
    west = (fields[:, north, east] / fields.std() + rng.normal(size=(3, len(blocks)))) / np.sqrt(2)
    table = pd.DataFrame({"east": np.r_[east, east + sides] + 0.5, "north": np.r_[north, north] + 0.5})
    table = table.assign(block=np.r_[blocks, blocks + sides**2], y=rng.normal(size=len(table)))
    return table, np.c_[west, west[[1, 0, 2]]]


def split_region(rng, size, sides, **design):
    """The test of a real split of that map, with `size` percent of its blocks. The truth is about the whole map."""
    table, values = region(sides)
    if size >= 100:
        return values, Units.of_rows()
    with warnings.catch_warnings(action="ignore", category=tr.TramaWarning):
        test = tr.tr_ml_split(table, "y", 1 - size / 100, seed=int(rng.integers(1e9)), **design).teste
    units = Units.of(current_mark(test).split.recipe, typed_columns(test), np.ones(len(test), bool))
    return values[:, test.index], units


in_space = partial(split_region, estrategia="espacial", coordenadas=("east", "north"), bloco=1)
by_hash = partial(split_region, estrategia="estavel", grupo="block")


def skewed(error):
    return np.exp(error) - np.exp(0.5)


def heavy(error):
    """Tails like those of Student's t with 4 degrees of freedom."""
    return error * np.exp(error**2 / 12)


@dataclass(frozen=True)
class Case:
    design: object
    size: int
    prevalence: float = 0.3  # 0 for a response that is only scored as a number.
    cut: float | None = None  # The prevalence, by default.
    signal: float = 1
    errors: object = None
    certain_from: float = 0  # A chance under this is given as 0, as by a tree's pure leaf.

    def sample(self, rng, size):
        (one, other, error), units = self.design(rng, size)
        one, other = self.signal * one, self.signal * other
        y = one + other + (self.errors(error) if self.errors else error)
        tasks = [(y, [Answers(one), Answers(other), Answers(np.zeros(len(y)))])]
        if self.prevalence:
            threshold = np.sqrt(2 * self.signal**2 + 1) * ndtri(1 - self.prevalence)
            chances = [ndtr((x - threshold) / np.sqrt(self.signal**2 + 1)) for x in (one, other)]
            answers = [self.answers(p) for p in (*chances, np.full(len(y), self.prevalence))]
            tasks.append(((y > threshold).astype(int), answers))
        return tasks, units

    def answers(self, chance):
        chance = np.where(chance < self.certain_from, 0, chance)
        return Answers((chance > (self.cut or self.prevalence)).astype(int), np.array([1 - chance, chance]))


CASES = {
    "30 rows": Case(independent, 30, 0.5, signal=0.6),
    "80 rows, a model that rounds to certainty": Case(independent, 80, 0.3, signal=3, certain_from=0.02),
    "40 rows": Case(independent, 40, 0.4),
    "250 rows": Case(independent, 250),
    "120 rows, about 7 positive": Case(independent, 120, 0.06, signal=2),
    "400 rows, about 8 positive and few flagged": Case(independent, 400, 0.02, cut=0.15),
    "150 rows, heavy-tailed errors": Case(independent, 150, 0, errors=heavy),
    "150 rows, lognormal errors": Case(independent, 150, 0, signal=0.3, errors=skewed),
    "30 rows, lognormal errors": Case(independent, 30, 0, signal=0.3, errors=skewed),
    "12 groups of 7 rows": Case(grouped, 12, 0.4),
    "35 groups of unequal size": Case(partial(grouped, unequal=True), 35),
    "60 groups of near copies, about 8 positive": Case(partial(grouped, between=0.98), 60, 0.13),
    "45 groups, lognormal errors": Case(grouped, 45, 0, signal=0.3, errors=skewed),
    "20 groups of near copies, heavy-tailed errors": Case(partial(grouped, between=0.9), 20, 0, errors=heavy),
    "14 spatial blocks, of 72": Case(partial(in_space, sides=6), 20, 0.4),
    "50 spatial blocks, of 200": Case(partial(in_space, sides=10), 25),
    "about 30 groups of estavel": Case(partial(by_hash, sides=10), 15),
    "90 instants, autocorrelation 0.4": Case(partial(series, lag_one=0.4), 90),
    "50 instants, autocorrelation 0.85": Case(partial(series, lag_one=0.85), 50),
    "150 instants, autocorrelation 0.92": Case(partial(series, lag_one=0.92), 150),
    "300 instants, autocorrelation 0.85": Case(partial(series, lag_one=0.85), 300),
    "300 instants, autocorrelation 0.95": Case(partial(series, lag_one=0.95), 300),
    "300 instants, autocorrelation 0.995": Case(partial(series, lag_one=0.995), 300),
    "80 instants of the same 12 subjects": Case(panel, 80),
}


def intervals(tasks, units):
    """By name: each figure, its limits and, for a difference, its p-value."""
    found = {}
    for real, answers in tasks:
        levels = 2 if real.dtype.kind == "i" else 0
        numbered = units.pooled(len(real), 20_000)
        named = dict(zip(["one", "other", REFERENCE], answers, strict=True))
        one, other, reference = figures_by_model(real, named, levels, 1, numbered, 0.95).values()
        shown = one | {f"reference {name}": own for name, own in within_reach_of_a_constant(reference).items()}
        if levels:
            estimates = class_estimates(real, answers[0].predicted, 2, MEASURES, units, 0.95)
            shown |= dict(zip([name for name, _ in MEASURES], estimates, strict=True))
        found |= {name: (own.value, own.low, own.high, np.nan) for name, own in shown.items()}
        for kind, rival in (("tie", other), ("gain", reference)):
            for metric in (name for name in one if is_compared(name, against_reference=rival is reference)):
                found[f"{kind} {metric}"] = difference(metric, one[metric], rival[metric], 0.95)
    return found


def simulate(name, runs, population=2_000_000):
    """For each figure, in percent of the runs: an interval is given; it is given and wrong; its p is under 0.05."""
    case, rng = CASES[name], np.random.default_rng(20)
    rows_of_a_unit = len(case.design(rng, 100)[0][0]) // 100
    tasks, _ = case.sample(rng, population // rows_of_a_unit)
    truths = pd.Series({name: own[0] for name, own in intervals(tasks, Units.lacking("only values")).items()})
    truths[truths.index.str.startswith("tie")] = 0
    found = [intervals(*case.sample(rng, case.size)) for _ in range(runs)]
    _, low, high, p = np.array([[run[name] for name in truths.index] for run in found]).transpose(2, 0, 1)
    is_wrong = (low > truths.to_numpy() + 1e-9) | (high < truths.to_numpy() - 1e-9)
    table = pd.DataFrame({"given": (~np.isnan(low)).mean(0), "wrong": is_wrong.mean(0), "rejected": (p < 0.05).mean(0)})
    table = 100 * table.set_index(truths.index).query("given > 0")
    return table.assign(covered=100 - 100 * table["wrong"] / table["given"])


def band_coverage(design, size, runs):
    """The percentage of calibration bands whose interval holds the mean of the rows' true chances."""
    rng, held = np.random.default_rng(20), []
    for _ in range(runs):
        (x, _, error), units = design(rng, size)
        bands = calibration_bands(x + error > 0.5, ndtr(x - 0.5), units, 0.95).dropna()
        held += list(bands["previsto"].between(bands["li"], bands["ls"]))
    return 100 * np.mean(held)


def summary(table):
    ties = table.filter(like="tie ", axis=0)
    power = table["rejected"].get("gain roc_auc", table["rejected"].get("gain rmse", 0))
    covered = table["covered"]
    return [
        table["given"].get("rmse", 0),
        covered.median(),
        covered.min(),
        100 - 100 * table["wrong"].sum() / table["given"].sum(),
        table["wrong"].max(),
        ties["rejected"].max(),
        power,
    ]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| Test | Given | Median coverage | Lowest | Of all given | Given and wrong | Ties rejected | Power |")
    print("|---" + "|--:" * 7 + "|")
    for name in CASES:
        table = simulate(name, runs)
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in summary(table))} |", flush=True)
    for design, size in ((independent, 250), (grouped, 35), (partial(series, lag_one=0.7), 300)):
        print(f"Calibration bands: {band_coverage(design, size, runs):.1f}")

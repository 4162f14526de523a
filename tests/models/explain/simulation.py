"""Size, coverage and power of the coefficients' tests. `python -m tests.models.explain.simulation` prints the table.

Each run splits a new table and fits two predictors of one shape: `nulo` has no effect, and `efeito` has a known one.
"""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import logit, ndtr

import trama_py as tr

BY_GROUP = {"estrategia": "grupo", "grupo": "g"}
IN_TIME = {"estrategia": "temporal", "ordem": "t"}
IN_SPACE = {"estrategia": "espacial", "coordenadas": ("leste", "norte"), "bloco": 1}


def independent(rng, rows):
    """Like each shape below: the design's columns, and three standard normal ones (two predictors and the error)."""
    return {}, rng.normal(size=(3, rows))


def grouped(rng, groups, size=10, unequal=False, treated=None):
    """The predictors are constant in a group, and half of the error's variance lies between groups."""
    sizes = np.ceil(rng.lognormal(np.log(size) - 0.5, 1, groups)).astype(int) if unequal else size
    units = np.repeat(np.arange(groups), sizes)
    values = rng.normal(size=(3, groups))[:, units]
    if treated:
        values[:2] = (ndtr(values[:2]) < treated) / np.sqrt(treated * (1 - treated))
    values[2] = (values[2] + rng.normal(size=len(units))) / np.sqrt(2)
    return {"g": units}, values


def series(rng, instants, lag_one):
    if lag_one == 1:
        return {"t": np.arange(instants)}, rng.normal(size=(3, instants)).cumsum(axis=1) / np.sqrt(instants / 6)
    values = lfilter([np.sqrt(1 - lag_one**2)], [1, -lag_one], rng.normal(size=(3, instants + 300)))
    return {"t": np.arange(instants)}, values[:, 300:]


def trend(rng, instants, lag_one):
    """Time itself is the predictor with no effect."""
    columns, values = series(rng, instants, lag_one)
    values[0] = np.linspace(-1.7, 1.7, instants)
    return columns, values


def panel(rng, subjects, instants, in_time):
    """Each column has a subject's part, an instant's (`in_time` of its variance) and its own."""
    subject, instant = np.divmod(np.arange(subjects * instants), instants)
    shared = series(rng, instants, 0.5)[1][:, instant]
    own = rng.normal(size=(3, subjects))[:, subject] + rng.normal(size=(3, len(subject)))
    return {"firma": subject, "t": instant}, np.sqrt(in_time) * shared + np.sqrt((1 - in_time) / 2) * own


def visits(rng, subjects, rows, instants):
    """Subjects come at any time, even twice at once, and nothing in the column's name says that it tells them."""
    subject = rng.integers(subjects, size=rows)
    values = rng.normal(size=(3, subjects))[:, subject]
    values[2] = (values[2] + rng.normal(size=rows)) / np.sqrt(2)
    return {"loja": subject, "t": rng.integers(instants, size=rows)}, values


def field(rng, side, reach, rows=500, smooth_shares=(2 / 3, 2 / 3, 2 / 3)):
    """A map of side × side blocks. A share of each variance is smooth, with a correlation of 1/e at `reach`."""
    points = rng.uniform(0, side, (2, rows))
    waves = rng.normal(size=(3, 30, 2)) * np.sqrt(2) / reach
    smooth = np.cos(waves @ points + rng.uniform(0, 2 * np.pi, (3, 30, 1))).sum(axis=1) / np.sqrt(15)
    shares = np.array(smooth_shares)[:, None]
    values = np.sqrt(shares) * smooth + np.sqrt(1 - shares) * rng.normal(size=(3, rows))
    return {"leste": points[0], "norte": points[1]}, values


class Case(NamedTuple):
    shape: Callable
    design: dict
    effect: float
    prevalence: float | None = None  # Roughly, for a logistic model.
    confounder: str | None = None  # "number" or "category". It has gaps, and drives `nulo` and the response.

    def table(self, rng):
        columns, (null, real, error) = self.shape(rng)
        signal = self.effect * real
        if self.confounder:
            hidden = rng.normal(size=len(error)) if self.confounder == "number" else rng.integers(-1, 2, len(error))
            null, signal = null + hidden, signal + hidden
            seen = pd.Series(hidden if self.confounder == "number" else hidden.astype(str))
            columns["confusor"] = seen.mask(rng.random(len(error)) < 0.3)
        y = signal + error
        if self.prevalence:  # The error is made logistic, so that the model holds for each row, whatever the others.
            y = logit(ndtr(error)) < signal + logit(self.prevalence)
        return pd.DataFrame({**columns, "nulo": null, "efeito": real, "y": y})


CASES = {
    "6 groups": Case(partial(grouped, groups=6, size=30), BY_GROUP, 1.5),
    "16 unequal groups": Case(partial(grouped, groups=16, size=20, unequal=True), BY_GROUP, 0.8),
    "80 unequal groups": Case(partial(grouped, groups=80, size=5, unequal=True), BY_GROUP, 0.4),
    "40 groups, a fifth of them treated": Case(partial(grouped, groups=40, treated=0.2), BY_GROUP, 0.5),
    "logistic, 16 unequal groups": Case(partial(grouped, groups=16, size=30, unequal=True), BY_GROUP, 1.5, 0.4),
    "logistic, 60 groups, 5% positive": Case(partial(grouped, groups=60), BY_GROUP, 1, 0.035),
    "logistic, 60 groups, 5% positive, a third treated": Case(
        partial(grouped, groups=60, treated=0.33), BY_GROUP, 1, 0.015
    ),
    "4 × 4 blocks, reach 0.5": Case(partial(field, side=4, reach=0.5), IN_SPACE, 0.5),
    "4 × 4 blocks, reach 1": Case(partial(field, side=4, reach=1), IN_SPACE, 0.5),
    "8 × 8 blocks, reach 0.5": Case(partial(field, side=8, reach=0.5), IN_SPACE, 0.25),
    "12 × 12 blocks, reach 1": Case(partial(field, side=12, reach=1), IN_SPACE, 0.25),
    "8 × 8 blocks, reach 4": Case(partial(field, side=8, reach=4), IN_SPACE, 0.25),
    "4 × 4 blocks, smooth predictors and a trend": Case(
        partial(field, side=4, reach=4, smooth_shares=(1, 1, 2 / 3)), IN_SPACE, 2
    ),
    "5 × 5 blocks, reach 3": Case(partial(field, side=5, reach=3), IN_SPACE, 0.5),
    "10 × 10 blocks, smooth predictors and a faint trend": Case(
        partial(field, side=10, reach=6, smooth_shares=(0.95, 0.95, 0.1)), IN_SPACE, 1
    ),
    "10 × 10 blocks, smooth predictors and no trend": Case(
        partial(field, side=10, reach=6, smooth_shares=(0.95, 0.95, 0)), IN_SPACE, 1
    ),
    "60 instants, autocorrelation 0.5": Case(partial(series, instants=60, lag_one=0.5), IN_TIME, 0.8),
    "365 instants, autocorrelation 0.8": Case(partial(series, instants=365, lag_one=0.8), IN_TIME, 0.5),
    "365 instants, autocorrelation 0.95": Case(partial(series, instants=365, lag_one=0.95), IN_TIME, 1),
    "1,000 instants, autocorrelation 0.9": Case(partial(series, instants=1000, lag_one=0.9), IN_TIME, 0.5),
    "500 instants, autocorrelation 0.95": Case(partial(series, instants=500, lag_one=0.95), IN_TIME, 1),
    "a trend in 200 instants, autocorrelation 0.7": Case(partial(trend, instants=200, lag_one=0.7), IN_TIME, 0.5),
    "logistic, 600 instants, autocorrelation 0.8": Case(partial(series, instants=600, lag_one=0.8), IN_TIME, 1, 0.2),
    "a random walk of 300 instants": Case(partial(series, instants=300, lag_one=1), IN_TIME, 1),
    "a panel of 60 firms × 8 instants": Case(partial(panel, subjects=60, instants=8, in_time=0), IN_TIME, 0.3),
    "a panel of 20 firms × 60 instants, with shocks": Case(
        partial(panel, subjects=20, instants=60, in_time=0.3), IN_TIME, 0.4
    ),
    "15 shops, with many rows to an instant": Case(partial(visits, subjects=15, rows=900, instants=40), IN_TIME, 0.6),
    "80 shops, each row at its own instant": Case(partial(visits, subjects=80, rows=400, instants=10**6), IN_TIME, 0.3),
    "300 rows, a number with 30% gaps": Case(partial(independent, rows=300), {}, 0.25, confounder="number"),
    "50 groups, a category with 30% gaps": Case(partial(grouped, groups=50), BY_GROUP, 0.4, confounder="category"),
    "logistic, 300 rows, 5% positive": Case(partial(independent, rows=300), {}, 1, 0.035),
}


def one_run(case, rng, seed):
    table = case.table(rng)
    train = tr.tr_ml_split(table, "y", seed=seed, **case.design).treino
    used = [name for name in ("nulo", "efeito", "confusor") if name in table]
    model = tr.tr_ml_linear(train, "y", used, preparar=bool(case.confounder))
    found = tr.tr_models_coefficients(model).tabela.set_index("termo").reindex(["nulo", "efeito"])
    null, real = found["p_valor"]
    low, high = found.loc["efeito", ["li_95", "ls_95"]]
    covers = np.nan if np.isnan(low) else float(low <= case.effect <= high)
    rejects = np.nan if np.isnan(null) else float(null < 0.05)
    return {"tested": not np.isnan(null), "size": rejects, "coverage": covers, "power": real < 0.05}


def simulated(name, runs, seed=0):
    """Percentages. `size` and `coverage` are of the tests and intervals that were given; the others, of all runs."""
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore", category=tr.TramaWarning):  # Of uneven groups, and of separation.
        return 100 * pd.DataFrame([one_run(CASES[name], rng, run) for run in range(runs)]).mean()


if __name__ == "__main__":
    runs, words = int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2:]
    print("| Table | Tested | Size | Coverage | Power |\n|---|--:|--:|--:|--:|")
    for name in CASES:
        if not words or any(word in name for word in words):
            print(f"| {name} | {' | '.join(map('{:.1f}'.format, simulated(name, runs, seed=1)))} |", flush=True)

"""`python -m tests.models.explain.noise RUNS [MODEL...]`: how often noise that follows the unit ranks first."""

import sys
import warnings
from itertools import product

import numpy as np
import pandas as pd

import trama_py as tr

ROWS = 400
MODELS = {
    "forest": {"modelo": "forest", "trees": 30},
    "permutacao": {"modelo": "forest", "trees": 30, "max_depth": 10, "importancia": "permutacao"},
    "cart": {"modelo": "cart"},
    "figs": {"modelo": "figs"},
    "xgboost": {"modelo": "xgboost", "nrounds": 30},
}


def by_group(rng):
    """Groups of uneven sizes. A field is constant in each."""
    groups = rng.integers(0, rng.integers(16, 60), ROWS)
    return {"g": groups}, {"estrategia": "grupo", "grupo": "g"}, lambda: rng.normal(size=60)[groups]


def in_time(rng):
    """A field has an autocorrelation of 0.97."""
    lags = np.abs(np.subtract.outer(np.arange(ROWS), np.arange(ROWS)))
    root = np.linalg.cholesky(0.97**lags)
    return {"t": np.arange(ROWS)}, {"estrategia": "temporal", "ordem": "t"}, lambda: root @ rng.normal(size=ROWS)


def in_space(rng):
    """Sites near 30 centres. A field is smooth over a twentieth of the map."""
    places = rng.random((30, 2))[rng.integers(0, 30, ROWS)] + rng.normal(0, 0.005, (ROWS, 2))
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    root = np.linalg.cholesky(np.exp(-np.square(distances / 0.05)) + 1e-6 * np.eye(ROWS))
    columns = {"leste": 1000 * places[:, 0], "norte": 1000 * places[:, 1]}
    return (
        columns,
        {"estrategia": "espacial", "coordenadas": ("leste", "norte"), "bloco": 200},
        lambda: root @ rng.normal(size=ROWS),
    )


DESIGNS = {"group": by_group, "time": in_time, "space": in_space}


def training_side(design, seed, real_follows_unit=False):
    """The response has a field of its own, and one real effect. `ruido` is another field, with no effect."""
    rng = np.random.default_rng(seed)
    columns, split, field = DESIGNS[design](rng)
    real = field() if real_follows_unit else rng.normal(size=ROWS)
    y = (1 if real_follows_unit else 0.5) * real + field() + 0.5 * rng.normal(size=ROWS)
    table = pd.DataFrame({**columns, "ruido": field(), "real": real, "branco": rng.normal(size=ROWS), "y": y})
    with warnings.catch_warnings(action="ignore", category=tr.TramaWarning):
        return tr.tr_ml_split(table, "y", seed=seed, **split).treino


def first_ranked(design, options, runs, real_follows_unit=False):
    """For each run, the first term by the importance that is given, and by the one on the training rows."""
    firsts = []
    for seed in range(1, runs + 1):
        model = tr.tr_ml_fit(training_side(design, seed, real_follows_unit), "y", "ruido, real, branco", **options)
        firsts.append(tr.tr_models_importance_table(model).set_index("termo")[["importancia", "no_treino"]].idxmax())
    return pd.DataFrame(firsts)


if __name__ == "__main__":
    runs, *names = sys.argv[1:]
    print("| Design | The real effect varies | Model | Noise first, on training | Noise first | Real first |")
    for varies, design, name in product(("by row", "by unit"), DESIGNS, names or MODELS):
        firsts = first_ranked(design, MODELS[name], int(runs), varies == "by unit")
        found = firsts["no_treino"] == "ruido", firsts["importancia"] == "ruido", firsts["importancia"] == "real"
        shares = " | ".join(f"{own.mean():.1%}" for own in found)
        print(f"| {design} | {varies} | {name} | {shares} |", flush=True)

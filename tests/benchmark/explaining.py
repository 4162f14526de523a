"""FIGS, the functions that read a model, and the fits and the search against scikit-learn's."""

from functools import partial

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import trama_py as tr

from .blocks import X, by_size
from .timing import numeric, versus


def explaining():
    def drawn(function, *arguments):
        return lambda: function(*arguments)._repr_png_()

    def calls(rows):
        train = tr.tr_ml_split(numeric(rows), "y").treino
        linear, cart, figs = (tr.tr_ml_fit(train, "v", X, kind) for kind in ("linear", "cart", "figs"))
        in_groups = numeric(rows).assign(g=lambda table: table.index // 10)
        by_group = tr.tr_ml_split(in_groups, "y", estrategia="grupo", grupo="g").treino
        fit_by_group = partial(tr.tr_ml_linear, by_group, "v", X)
        timed = {
            "tr_ml_linear, after a split in groups of 10": fit_by_group,
            "tr_models_coefficients, of that model": partial(tr.tr_models_coefficients, fit_by_group()),
            "tr_ml_rules": partial(tr.tr_ml_rules, cart),
            "tr_models_importance_table, linear": partial(tr.tr_models_importance_table, linear),
            "tr_models_importance_table, CART": partial(tr.tr_models_importance_table, cart),
            "tr_models_importance_table, FIGS": partial(tr.tr_models_importance_table, figs),
            "tr_models_coefficients": partial(tr.tr_models_coefficients, linear),
            "tr_models_residuals": partial(tr.tr_models_residuals, linear),
            "tr_models_fit_stats": partial(tr.tr_models_fit_stats, linear),
            "tr_ml_tree_plot, to PNG": drawn(tr.tr_ml_tree_plot, cart),
            "tr_models_plot_coefficients, to PNG": drawn(tr.tr_models_plot_coefficients, linear),
            "tr_ml_residuals, to PNG": drawn(tr.tr_ml_residuals, tr.tr_models_predict(linear), "v"),
        }
        if rows <= 10_000:
            forest = tr.tr_ml_forest(train, "v", X, importancia="permutacao")
            timed["tr_models_importance_table, a forest's permutation"] = partial(tr.tr_models_importance_table, forest)
            timed["tr_ml_tune, FIGS"] = search = partial(tr.tr_ml_tune, train, "v", X, "figs")
            timed["tr_ml_tuning_plot, to PNG"] = drawn(tr.tr_ml_tuning_plot, search())
        return ((name, call, None) for name, call in timed.items())

    by_size("Reading a model of ten numeric predictors (ms)", calls, (100, 10_000, 1_000_000))


def engines():
    def cases():
        table = numeric(20_000)
        for classes in (3, 10, 1000):
            many = table.assign(y=pd.qcut(table["v"], classes, labels=False).astype("category"))
            yield (
                f"one CART growth, depth 8, 20,000 rows, {classes:,} classes",
                partial(tr.tr_ml_cart, many, "y", X, max_depth=8, poda="nenhuma"),
                partial(DecisionTreeClassifier(max_depth=8, min_samples_leaf=5).fit, many[X], many["y"]),
            )

    versus("CART with many classes, guards included", "scikit-learn", cases())

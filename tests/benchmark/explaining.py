"""FIGS, the functions that read a model, and the fits and the search against scikit-learn's."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import RandomizedSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import trama_py as tr

from .blocks import X, by_size
from .timing import numeric, versus


def explaining():
    def drawn(function, *arguments):
        return lambda: function(*arguments)._repr_png_()

    def calls(rows):
        train = tr.tr_ml_split(numeric(rows), "y").treino
        linear, cart, figs = (tr.tr_ml_fit(train, "v", X, kind) for kind in ("linear", "cart", "figs"))
        timed = {
            "tr_ml_figs": partial(tr.tr_ml_figs, train, "v", X),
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
        train, test = tr.tr_ml_split(numeric(1_000_000), "y")
        yield (
            "tr_ml_linear, then evaluate, 1,000,000 rows",
            lambda: tr.tr_models_evaluate(tr.tr_ml_linear(train, "v", X), test),
            lambda: LinearRegression().fit(train[X], train["v"]).score(test[X], test["v"]),
        )
        table = numeric(20_000)
        for classes in (3, 10, 1000):
            many = table.assign(y=pd.qcut(table["v"], classes, labels=False).astype("category"))
            yield (
                f"one CART growth, depth 8, 20,000 rows, {classes:,} classes",
                partial(tr.tr_ml_cart, many, "y", X, max_depth=8, poda="nenhuma"),
                partial(DecisionTreeClassifier(max_depth=8, min_samples_leaf=5).fit, many[X], many["y"]),
            )
        for name, values in (("continuous", numeric(10_000)), ("rounded", np.round(numeric(10_000), 1))):
            yield (
                f"tr_ml_tune, 10,000 rows, {name}, classes",
                *searches(values, "y", DecisionTreeClassifier, "f1_macro"),
            )
            scoring = "neg_root_mean_squared_error"
            yield f"tr_ml_tune, 10,000 rows, {name}, a number", *searches(values, "v", DecisionTreeRegressor, scoring)

    versus("Fits and searches on ten predictors, guards included", "scikit-learn", cases())


def searches(table, response, tree, scoring):
    """With the same trials and folds. Each of our fits also prunes, which takes ten more trees."""
    ours = partial(tr.tr_ml_tune, table, response, X)
    trials = [{"max_depth": [row.max_depth], "min_samples_leaf": [row.min_n]} for row in ours().historico.itertuples()]
    theirs = RandomizedSearchCV(tree(), trials, n_iter=len(trials), scoring=scoring, cv=tr.folds(table, response))
    return ours, partial(theirs.fit, table[X], table[response])

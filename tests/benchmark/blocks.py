"""The mark, the guards and the model blocks."""

import sys
from functools import partial
from itertools import product
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import RandomizedSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import trama_py as tr
from trama_py.guards.fitting import check_fit
from trama_py.guards.memory import Memory
from trama_py.guards.predicting import check_predict
from trama_py.guards.scoring import check_evaluate
from trama_py.mark.access import typed_columns
from trama_py.mark.carrier import current_mark

from .. import live
from .splits import python
from .timing import SIZES, best, labels, numeric, show, standard, versus

X = [f"x{n}" for n in range(10)]


def mark():
    def cases():
        train, test = tr.tr_ml_split(standard(1_000_000), "y")
        key = pd.DataFrame({"n": range(1000), "k": 1})
        for name, operation in {
            "a column": lambda a, b: a["x0"],
            "head": lambda a, b: a.head(),
            "a filter": lambda a, b: a[a["x0"] > 0],
            "a new column": lambda a, b: a.assign(z=a["x0"] * 2),
            "a merge": lambda a, b: a.merge(key),
            "concat of both sides": lambda a, b: pd.concat([a, b]),
            "that concat, then a filter": lambda a, b: pd.concat([a, b]).query("x0 > 0"),
            "that concat, then group means": lambda a, b: pd.concat([a, b]).groupby("n")["x0"].mean(),
            "that concat, then a function on each of 1,000 groups": lambda a, b: (
                pd.concat([a, b]).groupby("n")["x0"].transform(lambda x: x - x.mean())
            ),
        }.items():
            yield name, partial(operation, train, test), partial(operation, tr.desmarcar(train), tr.desmarcar(test))

    versus("pandas on the sides of 1,000,000 rows", "Unmarked", cases())


def guarding():
    def rows():
        train, test = tr.tr_ml_split(numeric(100_000).drop(columns="y"), "v")

        def all_three():
            memory = Memory.of(typed_columns(train, X), train.index, check_fit(train), train)
            for _ in range(2):  # Predict, then evaluate, which predicts again.
                check_predict(memory, test, current_mark(test))
            check_evaluate(memory, test, current_mark(test), False)

        yield "the guards of a linear fit, predict and evaluate, 100,000 x 10", *best(all_three)
        train, test = tr.tr_ml_split(numeric(1_333_334), "v")
        for name, table in (("a training side", train), ("an unmarked table", tr.desmarcar(train))):
            models = tr.proteger(DummyRegressor()), DummyRegressor()
            ours, plain = best(*(partial(model.fit, table[X], table["v"]) for model in models))
            yield f"`proteger`, added to a fit on {name} of 1,000,000 x 10", ours - plain
            ours, plain = best(*(partial(model.predict, test[X].head(1)) for model in models))
            yield "added to that model's `predict` of one test row", ours - plain

    show("Guards", ["Case", "ms"], rows())


def models():
    def cases():
        for name, levels in (("continuous", None), ("five-valued", 5)):
            table = numeric(100_000, levels)
            for response, tree in (("y", DecisionTreeClassifier), ("v", DecisionTreeRegressor)):
                task = f"{name} predictors, {'classes' if response == 'y' else 'a number'}"
                for depth in (3, 15):
                    theirs = partial(tree(max_depth=depth, min_samples_leaf=5).fit, table[X], table[response])
                    yield (
                        f"one growth, depth {depth}, {task}",
                        partial(tr.tr_ml_cart, table, response, X, max_depth=depth, poda="nenhuma"),
                        theirs,
                    )
                yield f"default fit (11 growths), {task}", partial(tr.tr_ml_cart, table, response, X), None
        table, tree = skewed(100_000), DecisionTreeRegressor(max_depth=15, min_samples_leaf=5)
        yield (
            "one growth, depth 15, skewed five-valued predictors, a five-valued number",
            partial(tr.tr_ml_cart, table, "v", X, max_depth=15, poda="nenhuma"),
            partial(tree.fit, table[X], table["v"]),
        )

    versus("CART on 100,000 x 10, guards included", "scikit-learn", cases())
    versus("A call with the one that follows it, guards included", "scikit-learn", steps())


def skewed(rows):
    """Five-valued predictors that are mostly 0, and a five-valued number."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(5, (rows, 10), p=[0.8, 0.1, 0.05, 0.03, 0.02]).astype(float), columns=X)
    return table.assign(v=(table["x0"] - table["x1"] * table["x2"] / 4 + rng.normal(0, 0.5, rows)).round().clip(0, 4))


TASKS = (
    ("classes", "y", RandomForestClassifier, "f1_macro"),
    ("a number", "v", RandomForestRegressor, "neg_root_mean_squared_error"),
)
_RANGER = """
d <- readRDS(args[[1]]); is_factor <- is.factor(d[[args[[2]]]])
grow <- function() ranger::ranger(x = d[1:10], y = d[[args[[2]]]], num.trees = 200, mtry = 3, min.node.size = 5,
  max.depth = as.integer(args[[3]]), probability = is_factor, importance = "impurity", seed = 42)
say(1000 * min(replicate(2, system.time(grow())[["elapsed"]])))
"""
_PEAK = """
import sys, trama_py as tr
from tests.benchmark.timing import numeric
def status(field):
    return int(next(line for line in open("/proc/self/status") if line.startswith(field)).split()[1]) / 1e3
table, predictors = numeric(1_000_000), [f"x{n}" for n in range(10)]
fit = lambda table: eval(sys.argv[1])
fit(table.head(1000))
open("/proc/self/clear_refs", "w").write("5")
before = status("VmRSS")
fit(table)
print(table.memory_usage().sum() / 1e6, status("VmHWM") - before)
"""


def rangers_time(table, response, depth):
    if not live.engine()[0] or live.missing(("ranger",)):
        return None
    with TemporaryDirectory() as folder:
        tr.salvar(table, f"{folder}/table.rds")
        return float(live.rscript(_RANGER, f"{folder}/table.rds", response, depth)[0])


def forests(sizes=(1000, 20_000), depths=(3, 10)):
    def rows():
        for size, depth, (task, response, forest, _) in product(sizes, depths, TASKS):
            table, peer = numeric(size), forest(200, max_depth=depth, max_features=3, min_samples_split=6)
            calls = (
                partial(tr.tr_ml_forest, table, response, X, max_depth=depth),
                partial(peer.fit, table[X], table[response]),
            )
            ours, theirs = best(*calls, seconds=1, least=1)
            case = f"{size:,} rows, depth {depth}, {task}"
            yield case, ours, theirs, f"{theirs / ours:.2f}x", rangers_time(table, response, depth)

    header = ["Case", "trama_py, ms", "scikit-learn, ms", "Speed-up", "ranger, ms"]
    show("A forest of 200 trees on ten predictors, guards included", header, rows())


def forest_searches(trials=6):
    def rows():
        table = numeric(1000)
        for task, response, forest, scoring in TASKS:
            ours = partial(tr.tr_ml_tune, table, response, X, "forest", tentativas=trials)
            grid = [
                {
                    "n_estimators": [trial.trees],
                    "max_features": [trial.mtry],
                    "min_samples_split": [trial.min_n + 1],
                    "max_depth": [trial.max_depth],
                }
                for trial in ours().historico.itertuples()
            ]
            search = RandomizedSearchCV(forest(), grid, n_iter=trials, scoring=scoring, cv=tr.folds(table, response))
            times = best(ours, partial(search.fit, table[X], table[response]), seconds=0, least=1)
            yield task, *times, f"{times[1] / times[0]:.2f}x"

    show(
        f"A forest search: {trials} trials, 1,000 rows",
        ["Case", "trama_py, ms", "scikit-learn, ms", "Speed-up"],
        rows(),
    )


def tree_memory():
    def rows():
        for function, options in (("tr_ml_cart", ""), ("tr_ml_forest", ", trees=8")):
            for task, response, *_ in TASKS:
                size, peak = map(
                    float, python(_PEAK, f"tr.{function}(table, {response!r}, predictors{options})").split()
                )
                yield f"`{function}`{options}, {task}", size, peak, f"{peak / size:.2f}"

    if sys.platform == "linux":
        show("Peak resident memory of a fit on 1,000,000 rows, MB", ["Case", "Table", "Peak above it", "Ratio"], rows())


def untidy(rows):
    """Rounded predictors, two of them with gaps and two as text, in groups of ten rows."""
    table = numeric(rows).round(2).assign(g=np.arange(rows) // 10)
    gaps = {name: table[name].mask(table["g"] % 10 == 0) for name in X[:2]}
    return table.assign(**gaps, **{name: labels("n", (2 * table[name]).astype(int).clip(-4, 4)) for name in X[-2:]})


def preparing(last):
    columns = make_column_transformer((OneHotEncoder(drop="first"), X[-2:]), remainder=SimpleImputer(strategy="median"))
    return make_pipeline(columns, last)


def steps():
    def fit_and_score(name, table, peer, **options):
        train, test = table
        return (
            f"`tr_ml_linear`, then evaluate, {name}",
            lambda: tr.tr_models_evaluate(tr.tr_ml_linear(train, "v", X, **options), test),
            lambda: peer.fit(train[X], train["v"]).score(test[X], test["v"]),
        )

    sides = tr.tr_ml_split(numeric(1_000_000), "v")
    yield fit_and_score("1,000,000 rows", sides, LinearRegression())
    yield fit_and_score("the same, unmarked", map(tr.desmarcar, sides), LinearRegression())
    for rows in (1000, 1_000_000):
        sides = tr.tr_ml_split(untidy(rows), "v")
        yield fit_and_score(f"`preparar`, {rows:,} rows", sides, preparing(LinearRegression()), preparar=True)
    for name, table, response, tree, scoring in (
        ("classes", numeric(10_000), "y", DecisionTreeClassifier(), "f1_macro"),
        ("a number", numeric(10_000), "v", DecisionTreeRegressor(), "neg_root_mean_squared_error"),
        ("five-valued, classes", numeric(10_000, 5), "y", DecisionTreeClassifier(), "f1_macro"),
        ("five-valued, a number", numeric(10_000, 5), "v", DecisionTreeRegressor(), "neg_root_mean_squared_error"),
    ):
        ours = partial(tr.tr_ml_tune, table, response, X)
        trials = [{"max_depth": [t.max_depth], "min_samples_leaf": [t.min_n]} for t in ours().historico.itertuples()]
        search = RandomizedSearchCV(tree, trials, n_iter=len(trials), scoring=scoring, cv=tr.folds(table, response))
        yield f"`tr_ml_tune`, CART, 10,000 rows, {name}", ours, partial(search.fit, table[X], table[response])


def functions():
    """Every other public function, at each size."""

    def intervals(table, model):
        scored = tr.tr_models_predict(model, table).assign(unit=np.arange(len(table)) // 2)
        for name, design in {"rows": {}, "groups": {"grupo": "unit"}, "time": {"ordem": "unit"}}.items():
            strategy = {"rows": "aleatoria", "groups": "grupo", "time": "temporal"}[name]
            test = tr.tr_ml_split(scored, "y", 0.05, estrategia=strategy, **design).teste
            for evaluator in (tr.tr_models_evaluate, tr.tr_models_roc):
                call = partial(evaluator, dados=test, resposta="y", confianca=0.95)
                yield f"{evaluator.__name__}, intervals by {name}", call, None

    def calls(rows):
        table = numeric(rows)
        train, test = tr.tr_ml_split(table, "y")
        model = tr.tr_ml_linear(train, "y", X)
        scored = tr.tr_models_predict(model, table.assign(x9=table["x9"] + 1e-3))  # Rows that it has not seen.
        real, predicted, scores = scored["y"].cat.codes, scored["previsto"].cat.codes, scored["prob_sim"]
        on_table = {"dados": scored, "resposta": "y"}
        yield (
            "tr_ml_linear, a number",
            partial(tr.tr_ml_linear, train, "v", X),
            partial(LinearRegression().fit, train[X], train["v"]),
        )
        yield (
            "tr_ml_linear, classes",
            partial(tr.tr_ml_linear, train, "y", X),
            partial(LogisticRegression().fit, train[X], train["y"]),
        )
        yield "tr_ml_cart", partial(tr.tr_ml_cart, train, "y", X), None
        yield "tr_ml_figs", partial(tr.tr_ml_figs, train, "y", X), None
        yield from intervals(table, model)
        yield "tr_models_predict", partial(tr.tr_models_predict, model, test), None
        yield (
            "tr_models_evaluate",
            partial(tr.tr_models_evaluate, **on_table),
            partial(metrics.classification_report, real, predicted),
        )
        yield (
            "tr_models_confusion",
            partial(tr.tr_models_confusion, **on_table),
            partial(metrics.confusion_matrix, real, predicted),
        )
        yield (
            "tr_models_roc",
            partial(tr.tr_models_roc, **on_table),
            lambda: (metrics.roc_curve(real, scores), metrics.roc_auc_score(real, scores)),
        )
        yield (
            "tr_models_pr_curve",
            partial(tr.tr_models_pr_curve, **on_table),
            lambda: (metrics.precision_recall_curve(real, scores), metrics.average_precision_score(real, scores)),
        )
        yield "folds", partial(tr.folds, table, "y"), lambda: list(StratifiedKFold(shuffle=True).split(table, real))
        yield "impressoes", partial(tr.impressoes, table), None
        yield "origem(...).to_dict()", lambda: tr.origem(test).to_dict(), None
        yield "desmarcar", partial(tr.desmarcar, train), None
        yield "auditar", partial(tr.auditar, train, test), None
        yield "comparar", partial(tr.comparar, test, test), None
        if rows <= 10_000:
            for name in ("tr_ml_forest", "tr_ml_svm", "tr_ml_xgboost", "tr_ml_tune", "tr_ml_nested_cv"):
                yield name, partial(getattr(tr, name), train, "y", X), None
            yield "tr_ml_tune, FIGS by AUC", partial(tr.tr_ml_tune, train, "y", X, "figs", metrica="roc_auc"), None
        if rows == 100:
            yield "tr_ml_example", tr.tr_ml_example, None

    by_size("Functions on ten numeric predictors (ms, and the speed-up over scikit-learn)", calls)


def by_size(title, calls, sizes=SIZES):
    results = {}
    for position, rows in enumerate(sizes):
        for name, ours, theirs in calls(rows):
            times = best(*filter(None, (ours, theirs)), seconds=0.3, least=2)
            time = f"{times[0]:,.{int(np.less(times[0], 100))}f}"
            results.setdefault(name, [None] * len(sizes))[position] = (
                f"{time} ({times[1] / times[0]:.2f}x)" if theirs else time
            )
    show(title, ["Call", *(f"{rows:,} rows" for rows in sizes)], ((name, *times) for name, times in results.items()))

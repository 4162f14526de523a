"""Table shapes crossed with honest and leaking workflows, through `proteger`.

`python -m tests.simulation` runs it in large and prints the figures of docs/mark.md.
"""

import argparse
import io
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    cross_val_score,
    train_test_split,
)

import trama_py as tr
from trama_py import desmarcar as bare
from trama_py.guards.looks import forget_looks

X = ["a", "b", "c", "d"]


class Inert(BaseEstimator):
    """The guards do not depend on the model, so this one costs nothing."""

    def fit(self, X, y, eval_set=None):
        self.coef_ = np.ones(np.shape(X)[1])
        return self

    def predict(self, X):
        return np.zeros(len(X))

    def score(self, X, y):
        return 0.0


class InertClassifier(ClassifierMixin, Inert):
    classes_ = np.array(["não", "sim"])

    def predict_proba(self, X):
        return np.linspace([0, 1], [1, 0], len(X))


def some_repeats(rng, n):
    values = rng.normal(size=(n, 4))
    values[: n // 5] = values[rng.integers(n // 5, n, n // 5)]
    return rng.permutation(values)


def repeated_measures(rng, n):
    subjects = np.repeat(rng.normal(size=(n // 5 + 1, 2)).round(2), 5, axis=0)[:n]
    return np.column_stack([subjects, np.arange(n) % 5, rng.integers(0, 50, n)])


SHAPES = {
    "all distinct": lambda rng, n: rng.normal(size=(n, 4)),
    "some repeats": some_repeats,
    "nothing but repeats": lambda rng, n: rng.integers(0, 2, (n, 4)),
    "rating scales": lambda rng, n: rng.integers(1, 6, (n, 4)),
    "mostly zeros": lambda rng, n: rng.exponential(size=(n, 4)).round(1) * (rng.random((n, 4)) < 0.15),
    "repeated measures": repeated_measures,
}


def make_table(shape, n, rng, gaps=False):
    data = pd.DataFrame(SHAPES[shape](rng, n).astype(float), columns=X)
    rank = data[X].dot([1, 2, 3, 5]).rank(method="first" if shape != "some repeats" else "min")
    data["y"] = np.where(rank > n * rng.uniform(0.4, 0.75), "sim", "não")
    if gaps:
        data["a"] = data["a"].mask(rng.random(n) < 0.15)
    return data.sort_values(X, ignore_index=True) if rng.random() < 0.2 else data


def fit(table, columns=None):
    return tr.proteger(Inert()).fit(table[columns or [name for name in table if name != "y"]], table["y"])


def run(train, test, columns=None):
    fit(train, columns).score(test[columns or [name for name in train if name != "y"]], test["y"])


def scale(train, test, rng):
    mean, spread = train[X].mean(), train[X].std() + 1
    run(*(side.assign(**((side[X] - mean) / spread)) for side in (train, test)))


def oversample(train, test, rng):
    rare = train[train["y"] == train["y"].value_counts().idxmin()]
    extra = rare.sample(max(1, len(train) - 2 * len(rare)), replace=True, random_state=rng)
    run(pd.concat([train, extra], ignore_index=bool(rng.integers(2))), test)


def synthetic(train, test, rng):
    """Between pairs of training rows, and back on the grid if the values are whole."""
    count = int(rng.integers(3, len(train) // 2 + 4))
    ends = [bare(train).sample(count, replace=True, random_state=rng).reset_index(drop=True) for _ in range(2)]
    between = ends[0][X] + (ends[1][X] - ends[0][X]) * rng.random((count, 1))
    whole = (train[X] % 1 == 0).all().all()
    run(
        pd.concat([train, (between.round() if whole else between).assign(y=ends[0]["y"])], ignore_index=True),
        test,
    )


def one_to_many(train, test, rng):
    visits = pd.DataFrame({"y": ["sim", "sim", "não", "não", "não"], "visita": [1, 2, 1, 2, 3]})
    run(train.merge(visits), test.merge(visits), X if rng.integers(2) else None)


def validation_side(train, test, rng):
    inner = tr.tr_ml_split(train, "y", estratificar=False, seed=int(rng.integers(1000)))
    run(*inner)
    run(inner.treino, test)
    run(pd.concat(inner) if tr.origem(train) else bare(pd.concat(inner)), test)


def cross_validation(train, test, rng):
    for fitted, held in KFold(3, shuffle=bool(rng.integers(2))).split(train):
        run(train.iloc[fitted], train.iloc[held])


def stack_and_back(train, test, rng):
    both = pd.get_dummies(pd.concat([train, test], ignore_index=bool(rng.integers(2))).assign(z="um"), columns=["z"])
    run(both.iloc[: len(train)], both.iloc[len(train) :])


def centre_a_plain_test(train, test, rng):
    plain = pd.DataFrame(test[X])
    plain.attrs = test.attrs  # As pandas.read_parquet gives it.
    centre = [train[X].describe().loc["mean"], train[X].apply(np.mean), train[X].mode().iloc[0]][rng.integers(3)]
    run((train[X] - centre).assign(y=train["y"]), (plain - centre).assign(y=bare(test["y"])))


def stop_early(train, stopping, test):
    tr.proteger(Inert()).fit(train[X], train["y"], eval_set=[(stopping[X], stopping["y"])]).score(test[X], test["y"])


def stop_on_an_inner_test(train, test, rng):
    inner = tr.tr_ml_split(train, "y", estratificar=False)
    stop_early(*(inner if tr.origem(train) else map(bare, inner)), test)


def selected(train):
    selector = tr.proteger(SelectKBest(lambda X, y: np.arange(X.shape[1]), k=3)).set_output(transform="pandas")
    return selector, selector.fit_transform(train[X], train["y"]).assign(y=train["y"])


def select_then_test(train, test, rng):
    selector, table = selected(train)
    run(table, selector.transform(test[X]).assign(y=test["y"]))


HONEST = {
    "as split": lambda train, test, rng: run(train, test),
    "scale": scale,
    "impute": lambda train, test, rng: run(*(side.fillna(train[X].median()) for side in (train, test))),
    "encode": lambda train, test, rng: run(
        *(side.assign(a=(side["a"] > 0.5) * 1, b=side["b"].round()) for side in (train, test))
    ),
    "select columns": lambda train, test, rng: run(train, test, X[: rng.integers(1, 4)]),
    "oversample": oversample,
    "bootstrap": lambda train, test, rng: run(train.sample(frac=1, replace=True, random_state=rng), test),
    "add synthetic rows": synthetic,
    "drop duplicates": lambda train, test, rng: run(
        train.drop_duplicates(), test.drop_duplicates() if rng.integers(2) else test
    ),
    "one-to-many merge": one_to_many,
    "validation side": validation_side,
    "train_test_split": lambda train, test, rng: run(*train_test_split(train, random_state=0)),
    "cross-validation": cross_validation,
    "stack, encode, unstack": stack_and_back,
    "centre a plain test": centre_a_plain_test,
    "fill from itself": lambda train, test, rng: run(train.iloc[::2].combine_first(train), test),
    "stop on an inner test": stop_on_an_inner_test,
    "select on training": select_then_test,
}


def other_split(data):
    return tr.tr_ml_split(data, "y", seed=2**31 - 1)


def through_a_spreadsheet(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)))


def reshaped(table):
    long = bare(table).assign(linha=range(len(table))).melt(["linha", "y"])
    return long.pivot(index=["linha", "y"], columns="variable", values="value").reset_index("y")


CLASSES = pd.DataFrame({"y": ["sim", "não"]})

# R refuses each of these, on tables of any shape.
CAUGHT_BY_R = {
    "fit on the test": lambda data, train, test: run(test, test),
    "fit on a stack": lambda data, train, test: fit(pd.concat([train, test])),
    "fit on training and one test row": lambda data, train, test: fit(pd.concat([train, test.head(1)])),
    "fit on training and the unmarked test": lambda data, train, test: fit(pd.concat([train, bare(test)])),
    "fit before the split": lambda data, train, test: run(data, test),
    "fit on the unmarked test": lambda data, train, test: run(bare(test), test),
    "score the training side": lambda data, train, test: run(train, train),
    "score part of the training side": lambda data, train, test: run(train, train.iloc[::2].reset_index(drop=True)),
    "score a stack": lambda data, train, test: run(train, pd.concat([test, train])),
    "score another split's test": lambda data, train, test: run(train, other_split(data).teste),
}
# R's counts refuse these, and also the honest work that looks the same on a table of repeats.
AMONG_REPEATS = {
    "fit on training and 3 unmarked test rows": lambda data, train, test: run(
        pd.concat([train, bare(test.head(3))]), test
    ),
    "the same, all unmarked": lambda data, train, test: run(bare(pd.concat([train, test.head(3)])), test),
    "fit before the split, on fewer columns": lambda data, train, test: run(data, test, X[:3]),
    "fit on another split's unmarked training": lambda data, train, test: run(bare(other_split(data).treino), test),
}
BLIND_SPOTS = {
    "join with the test on the right": lambda data, train, test: run(CLASSES.merge(test), test),
    "reshape": lambda data, train, test: run(reshaped(test), test),
    "rebuild through a spreadsheet": lambda data, train, test: run(through_a_spreadsheet(data), test),
    "drop a column of a stack": lambda data, train, test: run(pd.concat([train, test]), test, X[:3]),
    "rewrite a column of a stack": lambda data, train, test: run(pd.concat([train, test]).assign(a=0.0), test),
    "split elsewhere, after the fit": lambda data, train, test: run(data, train_test_split(data, random_state=0)[1]),
}


def over_a_training_row(train, test):
    train = train.copy()
    train.loc[train.index[0]] = test.iloc[0]
    return train


BACK_DOORS = {
    "fit after combine_first": lambda data, train, test: run(train.combine_first(test), test, X[:3]),
    "score after combine_first": lambda data, train, test: run(train, test.combine_first(train)),
    "one test row over a training row": lambda data, train, test: run(over_a_training_row(train, test), test),
    "stop on the test": lambda data, train, test: stop_early(train, test, test),
    "cross-validate after selecting": lambda data, train, test: tr.folds(selected(train)[1], "y", 2),
    "load the table twice": lambda data, train, test: run(*tr.tr_ml_split(pd.concat([data, data]), "y", seed=1)),
}


def like(side, rng):
    """Other rows of the side's own groups and instants."""
    rows = bare(side).tail(5).reset_index(drop=True)
    return rows.assign(a=rng.normal(size=len(rows)))


def search(train, cv):
    tr.proteger(GridSearchCV(Inert(), {}, cv=cv, error_score="raise")).fit(train[X], train["y"])


def only_predicts(model, X, y):
    """As every `scoring` does, it calls no `score`."""
    return model.predict(X).mean()


def cross_validate(train, cv):
    model = tr.proteger(Inert())
    cross_val_score(model, train[X], train["y"], cv=cv, scoring=only_predicts, error_score="raise")


def nan_if_refused(model, X, y):
    """An error in a worker would end all of them, and starting others takes seconds."""
    try:
        return only_predicts(model, X, y)
    except tr.LeakError:
        return np.nan


def raise_if_refused(scores):
    if np.isnan(scores).any():
        raise tr.LeakError("A worker refused its fold.")


def in_other_processes(train, cv):
    options = {"cv": cv, "scoring": nan_if_refused, "error_score": "raise", "n_jobs": 2}
    raise_if_refused(cross_val_score(tr.proteger(Inert()), train[X], train["y"], **options))


def eliminate_in_other_processes(train, cv):
    selector = RFECV(tr.proteger(Inert()), step=3, cv=cv, scoring=nan_if_refused, n_jobs=2)
    raise_if_refused(selector.fit(train[X], train["y"] == "sim").cv_results_["mean_test_score"])


def by_hand(train, cv):
    features, y = train[X].reset_index(drop=True), train["y"].reset_index(drop=True)
    for fitted, held in cv.split(features):
        tr.proteger(Inert()).fit(features.iloc[fitted], y.iloc[fitted]).predict(features.iloc[held])


def tune_threshold(train, cv):
    tuned = TunedThresholdClassifierCV(tr.proteger(InertClassifier()), scoring="accuracy", thresholds=3, cv=cv)
    try:
        tuned.fit(train[X], train["y"])
    except ValueError as cause:
        # On a tiny table scikit-learn may find no cut to choose, once every fold has passed the guards.
        if "constant predictions" not in str(cause):
            raise


def eliminate_features(train, cv):
    RFECV(tr.proteger(Inert()), step=3, cv=cv).fit(train[X], train["y"] == "sim")


# Each is run on shuffled folds, which leak, and on the split's own.
FOLDERS = {
    "a search": search,
    "a search with a list": lambda train, cv: search(train, list(cv.split(train))),
    "other processes": in_other_processes,
    "a loop by hand": by_hand,
    "TunedThresholdClassifierCV": tune_threshold,
    "RFECV": eliminate_features,
}


def own_folds(train, **options):
    return tr.folds(train, "y", 2, **options)


def after_shuffling(train, rng, as_positions):
    folds = own_folds(train)
    cross_validate(train.sample(frac=1, random_state=rng), list(folds) if as_positions else folds)


def panel(data, by):
    shops = data.assign(loja=np.arange(len(data)) % 3).iloc[: len(data) // 12 * 12]
    train = tr.tr_ml_split(shops, "y", corte=len(shops) // 4, **DESIGNS[1]).treino
    search(train.sort_values(by, kind="stable"), TimeSeriesSplit(2))


def in_metres(data, rng, cv):
    """`cv` is made after the coordinates were rescaled."""
    sites = rng.uniform(0, 50, (len(data) // 3, 2))
    points = data.join(pd.DataFrame(np.resize(sites, (len(data), 2)), columns=["e", "n"]) + rng.random((len(data), 2)))
    design = {"estrategia": "espacial", "coordenadas": ["e", "n"], "bloco": 10, "margem": 0.1}
    train = tr.tr_ml_split(points, "y", **design).treino
    train = train.assign(e=train["e"] * 1000, n=train["n"] * 1000)
    cross_validate(train, list(cv(train)))


def blocks_of_the_old_size(train):
    return own_folds(bare(train).assign(g=train["e"] // 10 * 1e6 + train["n"] // 10), estrategia="grupo", grupo="g")


def walk_forward(data, overlap, columns=(*X, "t")):
    train, test = tr.tr_ml_split(data, "y", 0.5, margem=1, **DESIGNS[1])
    start = int(test["t"].median())
    run(data[data["t"] < start - 1 + overlap], test[test["t"] >= start], list(columns))


def best_of_a_search(fitted, test):
    search = tr.proteger(GridSearchCV(Inert(), {}, cv=2)).fit(fitted[[*X, "g", "t"]], fitted["y"])
    search.best_estimator_.score(test[[*X, "g", "t"]], test["y"])


def bootstrap(data):
    for design in ({}, DESIGNS[0]):
        train = tr.tr_ml_split(data, "y", **design).treino
        cross_validate(train, own_folds(train, bootstrap=True))


def in_a_pool(side):
    from catboost import Pool

    return Pool(side[X], side["y"])


def earlier_model(data, train, test, rng):
    """Last month's model on this month's test; for groups, an inner model on the outer test."""
    temporal = tr.origem(test).split.recipe.ordem
    run(tr.tr_ml_split(bare(train) if temporal else train, "y", **(DESIGNS[1] if temporal else {})).treino, test, X)


DESIGNS = [{"estrategia": "grupo", "grupo": "g"}, {"estrategia": "temporal", "ordem": "t"}]
# These run after a split by group or in time, each leak beside its honest twin.
UNIT_HONEST = {
    "append training's units": lambda data, train, test, rng: run(pd.concat([train, like(train, rng)]), test, X),
    "split again": lambda data, train, test, rng: run(*tr.tr_ml_split(train, "y"), X),
    "search in the split's folds": lambda data, train, test, rng: search(train, 2),
    "an earlier model": earlier_model,
    "folds find their rows in a shuffled X": lambda data, train, test, rng: after_shuffling(train, rng, False),
    "random folds, by name": lambda data, train, test, rng: cross_validate(
        train, own_folds(train, estrategia="aleatoria")
    ),
    "a bootstrap": lambda data, train, test, rng: bootstrap(data),
    "a panel in order of time": lambda data, train, test, rng: panel(data, "t"),
    "folds after rescaling": lambda data, train, test, rng: in_metres(data, rng, own_folds),
    "walk forward": lambda data, train, test, rng: walk_forward(data, 0),
    "walk forward, with no time in X": lambda data, train, test, rng: walk_forward(data, 0, X),
    "random folds, by name, in RFECV": lambda data, train, test, rng: eliminate_features(
        train, own_folds(train, estrategia="aleatoria")
    ),
    "the split's folds in RFECV, in other processes": lambda data, train, test, rng: eliminate_in_other_processes(
        train, own_folds(train)
    ),
    "a search's best model": lambda data, train, test, rng: best_of_a_search(train, test),
}
UNIT_LEAKS = {
    "append the test's units": lambda data, train, test, rng: run(pd.concat([train, like(test, rng)]), test, X),
    "bare positions in a shuffled X": lambda data, train, test, rng: after_shuffling(train, rng, True),
    "a panel in order of shop": lambda data, train, test, rng: panel(data, "loja"),
    "old blocks after rescaling": lambda data, train, test, rng: in_metres(data, rng, blocks_of_the_old_size),
    "walk forward into the margin": lambda data, train, test, rng: walk_forward(data, 1),
    "the best model of a search on all rows": lambda data, train, test, rng: best_of_a_search(data, test),
    "fit on a Pool": lambda data, train, test, rng: tr.proteger(Inert()).fit(in_a_pool(test), None),
    "stop on a Pool": lambda data, train, test, rng: tr.proteger(Inert()).fit(train[X], train["y"], in_a_pool(test)),
}
for name, folder in FOLDERS.items():
    UNIT_HONEST[f"the split's folds in {name}"] = lambda data, train, test, rng, f=folder: f(train, own_folds(train))
    UNIT_LEAKS[f"shuffled folds in {name}"] = lambda data, train, test, rng, f=folder: f(train, KFold(2, shuffle=True))
BY_VALUES_ALONE = "shuffled folds in RFECV"  # The model gets arrays, whose rows must differ to be known.
# These too are known only by rows that differ.
UNIT_LEAKS_BY_VALUES = {
    "shuffled folds in RFECV, in other processes": lambda data, train, test, rng: eliminate_in_other_processes(
        train, KFold(2, shuffle=True)
    ),
    "walk forward into the margin, with no time in X": lambda data, train, test, rng: walk_forward(data, 1, X),
}
LEAKS = CAUGHT_BY_R | AMONG_REPEATS | BLIND_SPOTS | BACK_DOORS | UNIT_LEAKS | UNIT_LEAKS_BY_VALUES


def objects(shape, workflow, marked, seed, largest):
    """Whether a guard refused or noted anything in one run."""
    workflows = [*HONEST, *LEAKS, *UNIT_HONEST]
    rng = np.random.default_rng([seed, list(SHAPES).index(shape), workflows.index(workflow), marked])
    rows = int(np.exp(rng.uniform(np.log(30), np.log(largest))))
    data = make_table(shape, rows, rng, gaps=workflow == "impute")
    by_unit = (UNIT_HONEST | UNIT_LEAKS | UNIT_LEAKS_BY_VALUES).get(workflow)
    if by_unit:
        # Every fold has both classes, however small.
        data = data.assign(g=np.arange(rows) // 5, t=np.arange(rows) // 3, y=np.resize(["sim", "não"], rows))
    forget_looks()
    np.random.seed(seed)  # For scikit-learn's shuffles.
    try:
        with warnings.catch_warnings(action="error", category=tr.TramaWarning):
            warnings.filterwarnings(
                "ignore", "Nem toda classe|.* uma só classe|.* longe de proporcao"
            )  # Advice, and no guard's.
            # Its repeats are copies made before the split, and saying so is right.
            if shape == "some repeats" and workflow != "load the table twice":
                warnings.filterwarnings("ignore", ".* são cópias de linhas do treino")
            design = DESIGNS[seed % 2] if by_unit else {}
            with warnings.catch_warnings(action="ignore") if workflow in LEAKS else nullcontext():
                train, test = tr.tr_ml_split(data, "y", rng.choice([0.5, 0.7, 0.75, 0.8]), seed=seed, **design)
            if by_unit:
                by_unit(data, train, test, rng)
            elif workflow in LEAKS:
                LEAKS[workflow](data, train, test)
            else:
                sides = [side if marked else bare(side) for side in (train, test)]
                HONEST[workflow](*([side.reset_index(drop=True) for side in sides] if rng.integers(2) else sides), rng)
    except (tr.LeakError, tr.SplitMismatchError, tr.TrainEvalError, tr.TramaWarning):
        return True
    except tr.TramaError as refusal:
        if refusal.classe != "tr_ml_error_bad_folds":
            raise
        return True
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=32)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    honest = list(product(SHAPES, HONEST, (True, False), seeds, [20_000]))
    honest += product(SHAPES, UNIT_HONEST, [True], seeds, [20_000])
    leaks = list(product(SHAPES, LEAKS, [True], seeds, [20_000]))
    # The processes that `n_jobs` starts would otherwise keep each worker alive for five idle minutes.
    with ProcessPoolExecutor(initializer=partial(parallel_config, "loky", idle_worker_timeout=2)) as pool:
        alarms, caught = (
            [r for r, hit in zip(runs, pool.map(objects, *zip(*runs, strict=True), chunksize=20), strict=True) if hit]
            for runs in (honest, leaks)
        )
    print(f"Honest runs: {len(honest)}; refused or noted: {len(alarms)}", *alarms, sep="\n")
    counts = Counter(run[:2] for run in caught)
    print(f"\n| Leak | {' | '.join(SHAPES)} |\n|---{'|--:' * len(SHAPES)}|")
    for leak in LEAKS:
        print(f"| {leak} | {' | '.join(f'{counts[shape, leak] / len(seeds):.0%}' for shape in SHAPES)} |")


if __name__ == "__main__":
    main()

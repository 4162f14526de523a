"""Random chains of pandas operations over both sides, judged by where each row really came from.

A chain makes one table to fit and one to score. No operation changes a predictor, so column `a` names each row, and
the chain's verdict comes from that alone. `python -m tests.oracle` runs 10,000 and prints the figures of docs/mark.md.
"""

import argparse
import pickle
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

import trama_py as tr
from trama_py.guards.looks import forget_looks

from .simulation import Inert

X = ["a", "b", "c"]
LOOKUP = pd.DataFrame({"k": range(4), "nome": list("wxyz")})


def assigned(table, rows, label):
    table = core(table.reset_index(drop=True) if label is None or not table.index.is_unique else table).copy()
    table.loc[len(table) if label is None else table.index[0]] = core(rows).iloc[0]
    return table


def overwritten(table, rows):
    count, table = min(len(table), len(rows), 5), table.copy()
    table.iloc[:count, [table.columns.get_loc(name) for name in X]] = rows[X].to_numpy()[:count]
    return table


def updated(table, rows):
    table = table.reset_index(drop=True)
    table.update(rows.reset_index(drop=True).head(3)[X])
    return table


def unique(table):
    return table[~table.index.duplicated()]


def core(table):
    return table[[*X, "k", "y"]]


def masked(table, rows):
    table = core(table).reset_index(drop=True)
    return table.mask(table.index.to_series() < min(2, len(rows)), core(rows).reset_index(drop=True), axis=0)


OVERWRITING = {"row over a row", "cells over rows", "update", "mask"}
UNARY = {
    "filter": lambda t, rng: t[t["b"] > rng.normal() - 1],
    "query": lambda t, rng: t.query(f"k != {rng.integers(4)}"),
    "head": lambda t, rng: t.head(len(t) * 3 // 4 + 1),
    "tail": lambda t, rng: t.iloc[len(t) // 4 :],
    "sample": lambda t, rng: t.sample(frac=0.8, random_state=rng, ignore_index=bool(rng.integers(2))),
    "bootstrap": lambda t, rng: t.sample(frac=1, replace=True, random_state=rng),
    "sort": lambda t, rng: t.sort_values("c", ignore_index=bool(rng.integers(2))),
    "sort_index": lambda t, rng: t.sort_index(),
    "reset_index": lambda t, rng: t.reset_index(drop=True),
    "assign": lambda t, rng: t.assign(z=rng.integers(9)),
    "drop a column": lambda t, rng: core(t),
    "drop_duplicates": lambda t, rng: t.drop_duplicates("a"),
    "dropna": lambda t, rng: t.dropna(subset=X),
    "nlargest": lambda t, rng: t.nlargest(len(t) * 3 // 4 + 1, "b"),
    "group heads": lambda t, rng: t.groupby("k").head(len(t) // 5 + 1),
    "group filter": lambda t, rng: t.groupby("k").filter(lambda group: len(group) > 1),
    "merge": lambda t, rng: core(t).merge(LOOKUP, on="k"),
    "merge, plain first": lambda t, rng: LOOKUP.merge(core(t), on="k"),
    "dummies": lambda t, rng: pd.get_dummies(core(t).assign(z="um"), columns=["z"]),
    "pickle": lambda t, rng: pickle.loads(pickle.dumps(t)),
    "desmarcar": lambda t, rng: tr.desmarcar(t),
    "keep training": None,
    "keep the test": None,
}
BINARY = {
    "concat": lambda t, u: pd.concat([t, u]),
    "concat, renumbered": lambda t, u: pd.concat([t, u], ignore_index=True),
    "concat one row": lambda t, u: pd.concat([t, u.head(1)]),
    "combine_first": lambda t, u: unique(t).combine_first(unique(u)),
    "outer merge": lambda t, u: core(t).merge(core(u), how="outer"),
    "new row": lambda t, u: assigned(t, u, None),
    "row over a row": lambda t, u: assigned(t, u, 0),
    "cells over rows": overwritten,
    "update": updated,
    "mask": masked,
}


def made(start, sides, rng, story):
    table = sides[start]
    story.append(("treino", "teste")[start])
    for _ in range(rng.integers(5)):
        name = rng.choice(list(BINARY if rng.random() < 0.3 else UNARY))
        story.append(str(name))
        if name in BINARY:
            other = int(rng.random() < 0.5)
            step = rng.choice([name for name, operation in UNARY.items() if operation])
            story.append(f"({('treino', 'teste')[other]}, {step})")
            if name in OVERWRITING and table["a"].isin(sides[1]["a"].tolist()).any():
                story.append("(over test rows)")
            rows = UNARY[step](sides[other], rng)
            changed = BINARY[name](table, rows) if len(rows) else rows  # A filter may leave none.
        elif UNARY[name]:
            changed = UNARY[name](table, rng)
        else:
            changed = table[table["a"].isin(sides[name == "keep the test"]["a"].tolist())]
        if len(changed) > 7:
            table = changed
        else:
            story.append("(undone)")
    return table


def chain(seed):
    """What the chain was (leak, clean or neither), whether a guard stopped it, and its steps."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(80, 400))
    data = pd.DataFrame(rng.normal(size=(rows, 3)), columns=X)
    data = data.assign(id=range(rows), k=rng.integers(0, 4, rows), y=rng.choice(["sim", "não"], rows))
    sides = list(tr.tr_ml_split(data, "y", seed=seed))
    story = []
    forget_looks()
    fitted = made(int(rng.random() < 0.15), sides, rng, story)
    # A test row that was written over keeps its label, and perhaps its response: no fit on it is clean.
    tainted = "(over test rows)" in story
    scored = made(1, sides, rng, story)
    test, in_fit, in_score = (set(table["a"].tolist()) for table in (sides[1], fitted, scored))
    if test & in_fit & in_score:
        # Repeats of the chain's own making look like a table's own, unless a mark tells of them.
        repeats = len(in_score) < len(scored) or (len(in_fit) < len(fitted) and not tr.origem(fitted))
        kind = "leak" if tr.origem(fitted) or tr.origem(scored) else "leak with both marks gone"
        kind = "leak among repeats" if repeats and kind == "leak" else kind
    else:
        only_the_test = in_score <= test and len(in_score) == len(scored)
        kind = "clean" if only_the_test and not (tainted or test & in_fit) else "neither"
    try:
        with warnings.catch_warnings(action="error", category=tr.TramaWarning):
            tr.proteger(Inert()).fit(fitted[X], fitted["y"]).score(scored[X], scored["y"])
    except (tr.LeakError, tr.SplitMismatchError, tr.TrainEvalError, tr.TramaWarning) as refusal:
        return kind, True, f"{seed}: {' > '.join(story)}: {refusal}"
    return kind, False, f"{seed}: {' > '.join(story)}"


def wrong(results):
    return [story for kind, stopped, story in results if kind == ("clean" if stopped else "leak")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chains", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(chain, range(given.first_seed, given.first_seed + given.chains), chunksize=50))
    for (kind, stopped), count in sorted(Counter(result[:2] for result in results).items()):
        print(f"{kind}, {'stopped' if stopped else 'passed'}: {count}")
    print(*wrong(results), sep="\n")


if __name__ == "__main__":
    main()

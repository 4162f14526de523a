"""The tables that are timed, and the clock."""

import gc
import time

import numpy as np
import pandas as pd

SIZES = (100, 10_000, 1_000_000)


def standard(rows, classes="category"):
    """Ten columns: six doubles, an integer, a date, a text group of 20 rows, and three classes."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"x{n}": rng.normal(size=rows) for n in range(6)})
    table["n"] = rng.integers(0, 1000, rows)
    table["dia"] = np.datetime64("2020-01-01", "us") + rng.integers(0, 1000, rows).astype("m8[D]")
    table["g"] = labels("g", rng.permutation(rows) // 20)
    table["y"] = labels("c", rng.permutation(rows) % 3).astype(classes)
    return table


def labels(prefix, numbers):
    return prefix + pd.Series(numbers).astype("str")


def numeric(rows, levels=None):
    """Ten predictors, continuous or of a few `levels`, with a number `v` and two classes `y` to predict."""
    rng = np.random.default_rng(0)
    values = rng.integers(0, levels, (rows, 10)).astype(float) if levels else rng.normal(size=(rows, 10))
    table = pd.DataFrame(values).add_prefix("x")
    table["v"] = values[:, 0] - values[:, 1] * values[:, 2] + rng.normal(size=rows)
    table["y"] = pd.Categorical(np.where(table["v"] > table["v"].median(), "sim", "não"))
    return table


def best(*calls, seconds=1.5, least=3):
    """Each call's best time in ms. The calls take turns, so that a slow spell hits them all."""
    times = [np.inf] * len(calls)
    gc.collect()
    deadline, rounds = time.perf_counter() + seconds, 0
    while rounds < least or time.perf_counter() < deadline:
        for position, call in enumerate(calls):
            started = time.perf_counter()
            result = call()
            times[position] = min(times[position], 1000 * (time.perf_counter() - started))
            del result
        rounds += 1
    return times


def cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else value


def show(title, header, rows):
    """Print a Markdown table, a row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    shown = []
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)
        shown.append(row)
    return shown


def versus(title, peer, cases):
    """`cases` gives a name, our call and the peer's, or None."""

    def rows():
        for name, ours, theirs in cases:
            times = best(*filter(None, (ours, theirs)), seconds=1)
            yield (name, *times, f"{times[1] / times[0]:.2f}x") if theirs else (name, *times, None, None)

    show(title, ["Case", "trama_py, ms", f"{peer}, ms", "Speed-up"], rows())

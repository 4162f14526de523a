"""The split beside its peers."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.model_selection import GroupShuffleSplit, train_test_split

import trama_py as tr

from .. import live
from ..recordings import ROOT
from .timing import SIZES, best, labels, show, standard, versus

_R_PEERS = """
x <- readRDS(args[1]); attr(x, "trama_py") <- NULL
best <- function(call, runs) min(replicate(runs, { t <- Sys.time(); call(); as.double(Sys.time() - t, "secs") })) * 1000
sides <- function() { s <- rsample::initial_split(x, strata = y); list(rsample::training(s), rsample::testing(s)) }
say(best(sides, if (nrow(x) > 1e5) 5 else 30))
say(if (nrow(x) > 1e6) NaN else best(function() tr_ml_split(x, "y"), if (nrow(x) > 1e4) 1 else 10))
"""


def stratified(table):
    return train_test_split(table, stratify=table["y"], random_state=0)


def in_r(table):
    if not live.engine()[0] or live.missing(("rsample",)):
        return np.nan, np.nan
    with tempfile.TemporaryDirectory() as folder:
        tr.salvar(table, Path(folder, "t.rds"))
        return map(float, live.rscript(_R_PEERS, Path(folder, "t.rds")))


def sizes(plot=None):
    def rows():
        for count in (100, 10_000, 100_000, 1_000_000, 10_000_000):
            table = standard(count)
            plain = partial(train_test_split, table, random_state=0)
            ours, theirs, plain = best(partial(tr.tr_ml_split, table, "y"), partial(stratified, table), plain, least=5)
            rsample, model = in_r(table)
            yield count, ours, *((time, f"{time / ours:.2f}x") for time in (theirs, rsample, plain, model))

    def cells(row):
        return *row[:2], *(None if np.isnan(time) else f"{time:,.{time < 100:d}f} ({ratio})" for time, ratio in row[2:])

    peers = ["scikit-learn, stratified", "rsample, stratified", "scikit-learn, plain", "reference model in R"]
    measured = list(rows())
    show("Stratified split, by size (ms, and our speed-up)", ["Rows", "trama_py", *peers], map(cells, measured))
    if plot:
        draw(measured, peers[:3], plot)


def draw(measured, peers, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    ax = figure.subplots()
    places = np.arange(len(measured))
    for position, (peer, colour) in enumerate(zip(peers, ("#1f77b4", "#2ca02c", "#aaaaaa"), strict=True)):
        ratios = [row[2 + position][0] / row[1] for row in measured]
        ax.bar_label(
            ax.bar(places + (position - 1) * 0.28, ratios, 0.26, label=peer, color=colour), fmt="%.1fx", size=8
        )
    ax.axhline(1, color="black", linewidth=0.8)
    ax.set_xticks(places, [f"{row[0]:,}" for row in measured])
    ax.set(xlabel="rows, of 10 columns", ylabel="peer's time / trama_py's time", title="Above 1, trama_py is faster")
    ax.margins(y=0.3)
    ax.legend(ncols=3, loc="upper center", frameon=False, fontsize=9)
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, metadata={"Software": None})


def shaped():
    rng = np.random.default_rng(1)
    rows = 1_000_000
    table = standard(rows)
    for count in (100, 100_000, rows):
        yield f"classes as text, {count:,} rows", standard(count, "str")
    yield "object dtype for the texts", table.astype({"g": object, "y": object})
    yield "object dtype throughout, 100,000 rows", standard(100_000).astype(object)
    yield "50,000 classes", table.assign(y=table["g"])
    yield "nothing but repeats", table.iloc[rng.integers(0, 200, rows)].reset_index(drop=True)
    yield "rating scales", pd.DataFrame(rng.integers(1, 6, (rows, 9))).add_prefix("x").assign(y=table["y"])
    yield "20% missing", table.assign(**{name: table[name].mask(rng.random(rows) < 0.2) for name in table.columns[:-1]})
    yield (
        "text only",
        pd.DataFrame({f"t{n}": labels("t", rng.integers(0, 10 ** (n % 4 + 1), rows)) for n in range(9)}).assign(
            y=table["y"]
        ),
    )
    small = standard(100_000)
    yield (
        "500 columns, 100,000 rows",
        pd.DataFrame(rng.normal(size=(100_000, 499))).add_prefix("x").assign(y=small["y"]),
    )
    lengths = np.minimum(rng.pareto(1.1, 100_000) * 300, 5e6).astype(int)
    yield "long and uneven text, 100,000 rows", small.assign(t=["é" * length for length in lengths])


def shapes():
    def rows():
        for name, table in shaped():
            size = table.memory_usage(deep=True).sum() / 1e6
            ours, theirs = best(partial(tr.tr_ml_split, table, "y"), partial(stratified, table), seconds=1)
            yield name, size, ours, ours / size, theirs, f"{theirs / ours:.2f}x"
        polars = pl.from_pandas(standard(1_000_000))
        ours, theirs = best(partial(tr.tr_ml_split, polars, "y"), partial(stratified, polars))
        size = polars.estimated_size() / 1e6
        yield "polars input", size, ours, ours / size, theirs, f"{theirs / ours:.2f}x"

    header = ["Shape", "MB", "trama_py, ms", "ms per MB", "scikit-learn, ms", "Speed-up"]
    show("Stratified split, by shape (1,000,000 x 10 unless said)", header, rows())


def strategies():
    def by_group(table):
        train, test = next(GroupShuffleSplit(1, train_size=0.75, random_state=0).split(table, groups=table["g"]))
        return table.iloc[train], table.iloc[test]

    def by_time(table):
        early = table["dia"] <= table["dia"].quantile(0.75)
        return table[early], table[~early]

    def cases():
        for rows in SIZES:
            table = standard(rows)
            ours = partial(tr.tr_ml_split, table, "x0")
            yield f"grupo, {rows:,} rows", partial(ours, estrategia="grupo", grupo="g"), partial(by_group, table)
            yield f"temporal, {rows:,} rows", partial(ours, estrategia="temporal", ordem="dia"), partial(by_time, table)
            yield (
                f"unstratified, {rows:,} rows",
                partial(ours, estrategia="aleatoria"),
                partial(train_test_split, table),
            )
        rounded = standard(1_000_000).round({f"x{n}": n % 3 for n in range(6)}).astype({"y": "str"})
        yield "stratified, rounded numbers", partial(tr.tr_ml_split, rounded, "y"), partial(train_test_split, rounded)
        table = standard(1_000_000).assign(g=labels("g", np.random.default_rng(0).permutation(1_000_000)))
        yield (
            "grupo, a million groups",
            partial(tr.tr_ml_split, table, "y", estrategia="grupo", grupo="g"),
            partial(by_group, table),
        )

    versus("Other strategies", "Peer", cases())


_PEAK = """
import sys, pyarrow, trama_py as tr
from tests.benchmark.timing import standard
def status(field):
    return int(next(line for line in open("/proc/self/status") if line.startswith(field)).split()[1]) / 1e3
table = standard(int(sys.argv[1])).copy()
tr.tr_ml_split(table.head(1000), "y")
pyarrow.default_memory_pool().release_unused()
open("/proc/self/clear_refs", "w").write("5")
before = status("VmRSS")
split = tr.tr_ml_split(table, "y")
peak = status("VmHWM") - before
marks, positions = 2 * len(split.teste.attrs["tr_ml_origem"]), 8 * len(table)
output = sum(side.memory_usage(deep=True).sum() for side in split) + marks + positions
print(table.memory_usage(deep=True).sum() / 1e6, output / 1e6, peak)
"""


def python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def footprint():
    def rows():
        for count in (1_000_000, 10_000_000):
            size, output, peak = map(float, python(_PEAK, count).split())
            yield count, size, output, peak - output, f"{(peak - output) / size:.2f}"

    if sys.platform == "linux":
        show("Peak resident memory, MB", ["Rows", "Input", "Output", "Peak above both", "Share of the input"], rows())
    timed = "import time, pandas, pyarrow; t = time.perf_counter(); {}; print(1000 * (time.perf_counter() - t))"
    programs = ("import trama_py", "from trama_py import tr_ml_split")
    times = ((f"`{program}`", min(float(python(timed.format(program))) for _ in range(7))) for program in programs)
    show("Import, after pandas and pyarrow", ["Statement", "ms"], times)

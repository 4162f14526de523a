"""A side goes on knowing each row's unit. Column `truth` repeats the unit under a name that the mark does not know."""

import copy
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.mark.following import unit_columns

LOOKUP = pd.DataFrame({"k": range(4), "nome": list("wxyz")})


def side(labels="unique", **design):
    rng = np.random.default_rng(0)
    unit = rng.integers(0, 60, 400)
    table = pd.DataFrame({"u": unit, "truth": unit, "a": rng.normal(size=400), "k": rng.integers(0, 4, 400), "y": 0.5})
    table.index = {"unique": table.index, "repeated": table.index % 7, "text": table.index.astype(str)}[labels]
    return tr.tr_ml_split(table, "y", estratificar=False, **design or {"estrategia": "grupo", "grupo": "u"}).treino


def in_place(table, method, *args, **kwargs):
    table = table.copy()
    with warnings.catch_warnings(action="ignore"):  # pandas 3.1 deprecates `inplace`.
        getattr(table, method)(*args, inplace=True, **kwargs)
    return table


def shuffled_after_use(table):
    order = np.arange(len(table))
    taken = table.take(order)
    order[:] = order[::-1]
    return taken


STEPS = {
    "mask": lambda t: t[t["a"] > -1],
    "query": lambda t: t.query("k != 2"),
    "head": lambda t: t.head(len(t) - 3),
    "backwards": lambda t: t.iloc[::-1],
    "positions": lambda t: t.iloc[[-1, *range(len(t) - 2)]],
    "positions that then change": shuffled_after_use,
    "labels": lambda t: t.loc[t.index.unique()[::-1]],
    "drop a label": lambda t: t.drop(index=t.index[0]),
    "sample": lambda t: t.sample(frac=0.9, random_state=0, ignore_index=True),
    "bootstrap": lambda t: t.sample(frac=1, replace=True, random_state=0),
    "sort": lambda t: t.sort_values("k"),
    "sort by two": lambda t: t.sort_values(by=["k", "a"], ascending=[False, True], ignore_index=True),
    "sort in place": lambda t: in_place(t, "sort_values", "k", ignore_index=True),
    "sort by a level": lambda t: t.set_index("k", drop=False).drop(columns="k").sort_values("k").reset_index(),
    "sort_index": lambda t: t.sort_index(ascending=False, ignore_index=True),
    "renumber": lambda t: t.reset_index(drop=True),
    "relabel": lambda t: t.set_axis(t.index[::-1]),
    "dropna": lambda t: t.assign(a=t["a"].mask(t["a"] > 2)).dropna(ignore_index=True),
    "drop_duplicates in place": lambda t: in_place(t, "drop_duplicates", "a", ignore_index=True),
    "nlargest": lambda t: t.reset_index(drop=True).nlargest(len(t) - 2, "a"),
    "group heads": lambda t: t.groupby("k").head(len(t) // 4),
    "merge": lambda t: t[["truth", "a", "k"]].merge(LOOKUP, on="k", how="left"),
    "dummies": lambda t: pd.get_dummies(t[["truth", "a", "k"]].assign(z="um"), columns=["z"]),
    "arithmetic": lambda t: t[["truth", "a", "k"]] * 1,
    "cut and stack": lambda t: pd.concat([t.iloc[5:], t.iloc[:5]], ignore_index=True),
    "pickle": lambda t: pickle.loads(pickle.dumps(t)),
    "deepcopy": copy.deepcopy,
}


def known(table):
    columns = unit_columns(table)
    return columns and np.asarray(columns["u"].values).tolist()


@pytest.mark.parametrize("labels", ["unique", "repeated", "text"])
def test_the_unit_is_known_after_any_chain_of_usual_steps(labels):
    rng = np.random.default_rng(1)
    start = side(labels).drop(columns="u")
    chains = [[name] for name in STEPS] + [rng.choice(list(STEPS), 12) for _ in range(15)]
    for chain in chains:
        table = start
        for name in chain:
            table = STEPS[name](table)
        assert known(table) == table["truth"].tolist(), chain


@pytest.mark.parametrize("labels", ["unique", "repeated"])
def test_a_series_knows_it_too(labels):
    truth = side(labels)["truth"]
    for series in (truth, truth.sort_values(ignore_index=True), truth.iloc[3:], truth.sample(50), truth.to_frame()):
        assert known(series) == np.ravel(series).tolist()


def test_a_column_that_is_written_over_keeps_its_first_values():
    table = side()
    table["u"] = table["u"] * 1000
    table.loc[:, "u"] = 0
    assert known(table) == table["truth"].tolist()


def test_two_sides_that_are_put_together_know_it():
    sides = tr.tr_ml_split(tr.desmarcar(side()), "y", 0.6, estrategia="grupo", grupo="u", validacao=0.2)
    both = pd.concat([part.drop(columns="u") for part in (sides.treino, sides.validacao)], ignore_index=True)
    assert known(both) == both["truth"].tolist()


def test_rows_that_cannot_be_followed_are_placed_by_the_column_or_not_at_all():
    doubled = pd.concat([LOOKUP, LOOKUP])
    assert known(merged := side().merge(doubled).drop(columns="u")) == merged["truth"].tolist()
    assert known(means := side().groupby("u").mean()) == means["truth"].tolist()
    without = side().drop(columns="u")
    twins = without[["truth", "k"]].assign(truth=0).merge(doubled)
    new_rows = without.merge(pd.DataFrame({"k": [0, 9]}), how="right")
    for table in (twins, new_rows, without.groupby("k").mean()):
        assert known(table) is None


@pytest.mark.parametrize("labels", ["unique", "repeated"])
def test_rows_that_pandas_moves_in_silence_are_found_by_their_values(labels):
    table = side(labels).drop(columns="u")
    results = [
        table.merge(LOOKUP[:2]),
        table.merge(pd.concat([LOOKUP, LOOKUP])).merge(LOOKUP[:3], how="right"),
        table.assign(items=[[1, 2]] * len(table)).explode("items"),
        pd.concat([group.head(20) for _, group in table.groupby("k")], ignore_index=True),
    ]
    for result in results:
        assert known(result) == result["truth"].tolist()


@pytest.mark.parametrize("labels", ["unique", "repeated"])
def test_each_group_of_a_loop_knows_it_whatever_its_values(labels):
    table = side(labels)[["truth", "k"]]  # Many of its rows are alike.
    for groups in (table.groupby("k"), table.groupby("k")["truth"], table.iloc[::-2].groupby("k")):
        for _, group in groups:
            assert known(group) == pd.DataFrame(group)["truth"].tolist()


def test_the_column_can_be_put_back_where_the_values_place_no_row():
    table = side()[["truth", "k"]].merge(LOOKUP[:2])
    assert known(table) is None
    assert known(table.assign(u=table["truth"])) == table["truth"].tolist()


def test_a_file_that_was_saved_after_rescaling_places_no_row(tmp_path):
    table = side(estrategia="temporal", ordem="u", margem=2)
    tr.salvar(table[table["u"].between(5, 30)], tmp_path / "cut.parquet")
    assert known(cut := tr.ler(tmp_path / "cut.parquet")) == cut["truth"].tolist()
    tr.salvar(table.assign(u=table["u"] * 24), tmp_path / "hours.parquet")
    assert known(tr.ler(tmp_path / "hours.parquet")) is None


def test_a_table_with_no_unit_has_no_columns():
    assert unit_columns(side(estrategia="aleatoria")) == unit_columns(tr.desmarcar(side())) == {}


def test_a_pickle_holds_the_unit_only_when_the_table_does_not():
    table = side()
    size = len(pickle.dumps(table))
    table.head()
    assert len(pickle.dumps(table)) == size
    assert b"trail" not in pickle.dumps(tr.desmarcar(table.drop(columns="u")))

"""Operation by operation: what becomes of the mark."""

import copy
import io
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.mark import carrier
from trama_py.mark.carrier import MARK

from ..recordings import raises

KEY = pd.DataFrame({"Species": ["versicolor", "virginica"], "k": [1, 2]})
X = "Sepal.Length"


def state(table):
    mark = tr.origem(table)
    return mark and ("pilha" if mark.stack else mark.papel)


def changed_in_place(table, method, *args, **kwargs):
    table = table.copy()
    with warnings.catch_warnings(action="ignore"):  # pandas 3.1 deprecates `inplace`.
        getattr(table, method)(*args, inplace=True, **kwargs)
    return table


def through(write, read, table):
    file = io.BytesIO()
    getattr(table, write)(file)
    file.seek(0)
    return read(file)


KEEP = {
    "mask": lambda t: t[t[X] > 6],
    "query": lambda t: t.query("Species == 'virginica'"),
    "iloc": lambda t: t.iloc[::2],
    "columns": lambda t: t[[X]],
    "column": lambda t: t[X],
    "to_frame": lambda t: t[X].to_frame(),
    "assign": lambda t: t.assign(z=1),
    "drop": lambda t: t.drop(columns=X),
    "rename": lambda t: t.rename(columns=str.lower),
    "astype": lambda t: t.astype({X: "float32"}),
    "fillna": lambda t: t.fillna({X: 0}),
    "dropna": lambda t: t.dropna(ignore_index=True),
    "drop_duplicates": lambda t: t.drop_duplicates(),
    "sort": lambda t: t.sort_values(X, ignore_index=True),
    "sort_in_place": lambda t: changed_in_place(t, "sort_values", X),
    "reset_index": lambda t: t.reset_index(),
    "set_index": lambda t: t.set_index("Species"),
    "sample": lambda t: t.sample(200, replace=True, random_state=0),
    "arithmetic": lambda t: t.iloc[:, :4] * 2,
    "ufunc": lambda t: np.log(t.iloc[:, :4]),
    "apply": lambda t: t.iloc[:, :4].apply(lambda column: column - 1),
    "group": lambda t: t.groupby("Species", observed=True).get_group("virginica"),
    "transform": lambda t: t.assign(m=t.groupby("Species", observed=True)[X].transform("mean")),
    "melt": lambda t: t.melt("Species"),
    "merge": lambda t: t.merge(KEY),
    "one_to_many": lambda t: t.merge(pd.concat([KEY, KEY])),
    "join": lambda t: t.join(KEY.set_index("Species"), on="Species"),
    "new_columns": lambda t: pd.concat([t, pd.DataFrame({"z": 1}, t.index)], axis=1),
    "get_dummies": pd.get_dummies,
    "halves": lambda t: pd.concat([t.iloc[10:], t.iloc[:10]]),
    "deepcopy": copy.deepcopy,
    "pickle": lambda t: pickle.loads(pickle.dumps(t)),
    "parquet": lambda t: through("to_parquet", pd.read_parquet, t),
}


@pytest.mark.parametrize("operation", KEEP)
def test_the_mark_survives(sides, operation):
    assert [state(KEEP[operation](table)) for table in (*sides, pd.concat(sides))] == [
        "treino",
        "teste",
        "pilha",
    ]
    assert tr.origem(KEEP[operation](sides.teste)).to_dict() == tr.origem(sides.teste).to_dict()


def test_a_joblib_cache_keeps_the_mark(iris, tmp_path):
    cached = pytest.importorskip("joblib").Memory(tmp_path, verbose=0).cache(tr.tr_ml_split)
    cached(iris, "Species")
    assert state(pd.concat(cached(iris, "Species"))) == "pilha"


COMBINE = {
    "stack": (lambda a, b: pd.concat([a, b]), "pilha"),
    "test_first": (lambda a, b: pd.concat([b, a]), "pilha"),
    "series": (lambda a, b: pd.concat([a[X], b[X]]), "pilha"),
    "test_twice": (lambda a, b: pd.concat([b, b]), "pilha"),
    "bare_test_rows": (lambda a, b: pd.concat([a.head(9), tr.desmarcar(b.head(2))])[[X]], "pilha"),
    "test_and_strangers": (lambda a, b: pd.concat([b, tr.desmarcar(a)]), "pilha"),
    "test_and_its_bare_rest": (lambda a, b: pd.concat([b.head(9), tr.desmarcar(b.iloc[9:])]), "teste"),
    "grown_test_regrouped": (lambda a, b: KEEP["halves"](KEEP["one_to_many"](b)), "teste"),
    "oversampled": (lambda a, b: pd.concat([a, a]), "treino"),
    "synthetic": (lambda a, b: pd.concat([a, tr.desmarcar(a).assign(**{X: 0.0})]), "treino"),
    "empty_test": (lambda a, b: pd.concat([a, b.head(0)]), "treino"),
    "empty_training": (lambda a, b: pd.concat([a.head(0), b]), "teste"),
    "merge_of_both": (lambda a, b: a.merge(b, on="Species"), "teste"),
    "union_by_merge": (lambda a, b: b.merge(a, how="outer"), "pilha"),
    "combine_first": (lambda a, b: a.combine_first(b)[[X]], "pilha"),
    "filled_stack": (lambda a, b: pd.concat([a, b]).combine_first(a).loc[b.index], "teste"),
    "combine_first_and_back": (lambda a, b: b.combine_first(a).loc[a.index], "treino"),
    "target_encoding": (
        lambda a, b: b.join(a.groupby("Species", observed=True)[X].mean().rename("m"), on="Species"),
        "teste",
    ),
    "centred": (lambda a, b: b[[X]] - a[[X]].mean(), "teste"),
    "frame_arithmetic": (lambda a, b: b[[X]] - a[[X]], "teste"),
    "centred_series": (lambda a, b: b[X] - a[X].mean(), "teste"),
    "series_arithmetic": (
        lambda a, b: b[X].reset_index(drop=True) - a[X].head(26).reset_index(drop=True),
        "teste",
    ),
    "unmarked_minus_rows": (lambda a, b: tr.desmarcar(b)[[X]] - a[[X]].head(1), None),
    "plain_centred": (lambda a, b: KEEP["parquet"](b)[[X]] - a[[X]].mean(), "teste"),
    "unmarked_centred": (lambda a, b: tr.desmarcar(b)[[X]] - a[[X]].quantile(0.5), None),
}


@pytest.mark.parametrize("operation", COMBINE)
def test_combining_the_sides(sides, operation):
    combine, expected = COMBINE[operation]
    assert state(combine(*sides)) == expected


STATISTICS = {
    "mean": lambda t: t.mean(),
    "describe": lambda t: t.describe().loc["mean"],
    "describe, turned": lambda t: t.describe().T["mean"],
    "apply": lambda t: t.apply(np.mean),
    "mode": lambda t: t.mode().iloc[0],
    "agg": lambda t: t.agg(["min", "max"]).diff().iloc[1],
    "a row": lambda t: t.iloc[0],
}


@pytest.mark.parametrize("statistic", STATISTICS)
def test_no_statistic_of_training_marks_what_it_is_taken_from(sides, statistic):
    train, test = (side.iloc[:, :4] for side in sides)
    centre = STATISTICS[statistic](train)
    assert [state(table - centre) for table in (test, KEEP["parquet"](test), tr.desmarcar(test))] == ["teste"] * 2 + [
        None
    ]


# docs/mark.md lists these.
LOSE = {
    "pivot": lambda t: t.reset_index().pivot(index="index", columns="Species", values=X),
    "DataFrame": pd.DataFrame,
    "get_dummies on categories alone": lambda t: pd.get_dummies(t[["Species"]]),
    "groupby.ffill": lambda t: t.groupby("Species", observed=True).ffill(),
    "rolling": lambda t: t[[X]].rolling(2).mean(),
    "cut": lambda t: pd.cut(t[X], 3),
    "merge_ordered": lambda t: pd.merge_ordered(t[[X, "Petal.Width"]], pd.DataFrame({X: [6.0]}), fill_method="ffill"),
    "a plain frame first": lambda t: KEY.merge(t),
}


@pytest.mark.parametrize("operation", LOSE)
def test_what_loses_the_mark_never_changes_it(sides, operation):
    assert state(LOSE[operation](sides.teste)) is None


def test_a_side_goes_by_pandas_names_and_still_pickles(sides):
    for side, plain in ((sides.teste, pd.DataFrame), (sides.teste[X], pd.Series)):
        assert (type(side).__name__, type(side).__module__) == (plain.__name__, plain.__module__)
        assert type(pickle.loads(pickle.dumps(side))) is type(side)


DETOURS = {
    "none": lambda t: t,
    "rewritten": lambda t: t.assign(**{X: t[X] + 1}),
    "shuffled": lambda t: t.sample(frac=1, random_state=1, ignore_index=True),
    **{name: KEEP[name] for name in ("sort", "sort_in_place", "drop", "merge", "one_to_many", "get_dummies", "pickle")},
}


@pytest.mark.parametrize("detour", DETOURS)
@pytest.mark.parametrize("renumbered", [False, True])
def test_a_filter_gets_each_side_back_from_a_stack(sides, detour, renumbered):
    parts = [side.assign(lado=number) for number, side in enumerate(sides)]
    stack = DETOURS[detour](pd.concat([part.reset_index(drop=True) if renumbered else part for part in parts]))
    assert [state(stack[stack["lado"] == number]) for number in (0, 1)] == ["treino", "teste"]
    assert [state(part) for _, part in stack.groupby("lado")] == ["treino", "teste"]
    assert state(stack[stack["Petal.Width"] > 1.5]) == "pilha"


def test_leading_rows_are_training_only_while_they_lead(sides):
    stack = pd.concat(sides, ignore_index=True).drop(columns="Petal.Width")
    assert (state(stack.iloc[:74]), state(stack.iloc[74:]), state(stack.iloc[:75])) == (
        "treino",
        "teste",
        "pilha",
    )
    assert state(stack.sort_values(X, ignore_index=True).iloc[:74]) == "pilha"
    assert state(changed_in_place(stack, "sort_values", X, ignore_index=True).iloc[:74]) == "pilha"
    assert state(changed_in_place(stack, "drop", range(74, 100))) == "treino"
    assert state(stack.groupby(stack.index % 5)[[X]].mean()) == "pilha"


def test_inner_sides_stack_into_the_parents_training_side(sides):
    whole = tr.origem(pd.concat(tr.tr_ml_split(sides.treino, "Species")))
    assert whole == tr.origem(sides.treino)


def test_desmarcar_is_a_plain_copy(iris):
    iris.attrs["fonte"] = "R"
    test = tr.tr_ml_split(iris, "Species").teste
    plain = tr.desmarcar(test)
    plain.iloc[0, 0] = -1.0
    assert (type(plain), plain.attrs, state(test)) == (pd.DataFrame, {"fonte": "R"}, "teste")
    assert test.iloc[0, 0] > 0


@pytest.mark.parametrize("distinct", [100, 5_000, 10**9])
def test_the_mark_takes_at_most_16_bytes_a_test_row(distinct):
    data = pd.DataFrame({"y": np.random.default_rng(0).integers(0, distinct, 20_000)})
    outer = tr.tr_ml_split(data, "y")
    inner = tr.tr_ml_split(outer.treino, "y")
    assert len(inner.treino.attrs[MARK]) <= 16 * (len(outer.teste) + len(inner.teste))
    assert len(pd.concat(outer).sample(frac=1, random_state=0).attrs[MARK]) <= 16 * len(outer.teste)


def test_to_parquet_keeps_role_and_id_of_a_huge_mark_and_says_so(sides, monkeypatch):
    monkeypatch.setattr(carrier, "PARQUET_ROOM", 100)
    with pytest.warns(tr.TramaWarning, match="salvar"):
        back = KEEP["parquet"](sides.teste)
    assert (state(back), tr.origem(back).divisao) == ("teste", tr.origem(sides.teste).divisao)
    assert len(tr.origem(sides.teste).to_dict()["teste"]["impressao"]) == 26


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:40], "corrompida"),
        (lambda text: text[:-30], "corrompida"),
        (lambda text: text.replace('"teste":26', '"teste":"26"'), "corrompida"),
        (lambda text: "__import__('os').abort()", "corrompida"),
        (lambda text: text.replace('"formato":2', '"formato":3'), "Atualize"),
    ],
)
def test_a_damaged_mark_is_a_clear_error(sides, damage, message):
    sides.teste.attrs[MARK] = damage(sides.teste.attrs[MARK])
    with raises("tr_ml_error_bad_mark", message):
        tr.origem(sides.teste).to_dict()
    assert state(tr.desmarcar(sides.teste)) is None


def test_what_pandas_itself_passes_on_is_passed_on():
    train = tr.tr_ml_split(pd.DataFrame({"a": range(20), "y": list("ab") * 10}), "y").treino
    strict = train.set_flags(allows_duplicate_labels=False)
    assert not strict.head().flags.allows_duplicate_labels and not strict["a"].flags.allows_duplicate_labels
    train.attrs["fonte"] = ["censo"]
    assert train.head().attrs == train["a"].attrs == train.attrs
    assert train.head().attrs["fonte"] is not train.attrs["fonte"]

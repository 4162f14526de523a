import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given

import trama_py as tr

from ..generated import split_arguments, tables
from ..recordings import ROOT, raises, table


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
@given(tables(), split_arguments)
def test_invariants(data, args):
    split = tr.tr_ml_split(data, **args)
    train, test = split
    assert sorted([*split.linhas_treino, *split.linhas_teste]) == list(range(len(data)))
    for side, rows in ((train, split.linhas_treino), (test, split.linhas_teste)):
        assert len(rows) and (np.diff(rows) > 0).all()
        pd.testing.assert_frame_equal(tr.desmarcar(side), data.iloc[rows])
    if args["estrategia"] == "grupo":
        assert not set(train["g"]) & set(test["g"])
    elif args["estrategia"] == "temporal":
        assert train["t"].max() < test["t"].min()
    elif args["estratificar"] and args["resposta"] == "y":
        assert set(train["y"]) == set(test["y"])
    in_train, in_test = Counter(tr.impressoes(train)), Counter(tr.impressoes(test))
    assert tr.origem(test).to_dict()["teste"] == {
        "impressao": list(in_test),
        "n_teste": list(in_test.values()),
        "n_treino": [in_train[fingerprint] for fingerprint in in_test],
    }
    assert tr.origem(test).split.train_distinct == len(in_train)


def test_temporal_example():
    train, test = tr.tr_ml_split(table("page_example"), "y", 0.7, estrategia="temporal", ordem="dia")
    assert (set(train["dia"]), set(test["dia"])) == (set(range(1, 15)), set(range(15, 21)))


@pytest.mark.parametrize("convert", [pa.table, pl.from_pandas], ids=["pyarrow", "polars"])
def test_arrow_tables_split_like_pandas(convert):
    data = table("awkward_cells")
    assert tr.origem(tr.tr_ml_split(convert(data), "y").teste) == tr.origem(tr.tr_ml_split(data, "y").teste)


def test_arrow_integers_with_gaps_stay_exact():
    data = pl.DataFrame({"y": [0.5, 1.5, 2.5], "id": [2**53 + 1, None, 3], "lista": [["a"], [], None]})
    assert pd.concat(tr.tr_ml_split(data, "y")).sort_index()["id"].tolist() == [2**53 + 1, pd.NA, 3]


def test_labels_that_are_not_text():
    data = pd.DataFrame(np.arange(20.0).reshape(10, 2))
    assert tr.origem(tr.tr_ml_split(data, 1).teste) == tr.origem(tr.tr_ml_split(data.rename(columns=str), "1").teste)


def test_same_local_clock_is_one_group():
    times = pd.to_datetime(["2018-02-18 01:30", "2018-02-18 02:30"], utc=True).tz_convert("America/Sao_Paulo")
    with raises("tr_ml_error_bad_groups"):
        tr.tr_ml_split(pd.DataFrame({"y": [0.5, 1], "g": times}), "y", estrategia="grupo", grupo="g")


def test_a_training_side_splits_again_and_remembers_its_parent(sides):
    inner = tr.tr_ml_split(sides.treino, "Species")
    assert [split.id for split in tr.origem(inner.treino).splits] == [
        tr.origem(s).divisao for s in (sides.teste, inner.teste)
    ]
    for leaky in (sides.teste, pd.concat(sides), pd.concat([inner.treino, sides.teste])):
        with pytest.raises(tr.LeakError):
            tr.tr_ml_split(leaky, "Species")


def test_another_process_gets_the_same_id_and_loads_no_upper_layer(sides):
    program = (
        "import sys, trama_py as tr; tr.proteger;"
        "print(tr.origem(tr.tr_ml_split(tr.tr_ml_example('iris_binaria'), 'Species').teste).divisao);"
        "print({'sklearn', 'xgboost', 'matplotlib', 'rdata', 'rpy2', 'trama_py.models'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert printed.stdout.split() == [tr.origem(sides.teste).divisao, "set()"]


def test_warnings_say_what_to_do(iris):
    with pytest.warns(tr.TramaWarning, match="fator") as caught:
        tr.tr_ml_split(tr.tr_ml_example("mtcars"), "am")
    assert caught[0].filename == __file__
    with pytest.warns(tr.TramaWarning, match="no teste falta 'versicolor'.*proporcao"):
        tr.tr_ml_split(iris.assign(t=range(100)), "Species", estrategia="temporal", ordem="t")
    assert len(tr.tr_ml_split(tr.tr_ml_example("mtcars"), "am", estratificar=False).teste) == 8


def test_summaries(sides, file_regression):
    by_time = tr.tr_ml_split(table("airquality"), "quente", estrategia="temporal", ordem="data")
    by_group = tr.tr_ml_split(table("chickweight"), "weight", estrategia="grupo", grupo="Chick")
    file_regression.check(
        "\n\n\n".join(map(str, [sides, by_time, by_group, sides._repr_html_()])) + "\n", encoding="utf-8"
    )


def test_class_names_stay_text_in_a_notebook_and_a_terminal():
    split = tr.tr_ml_split(pd.DataFrame({"y": ["<script>", "\x1b[2J"] * 4}), "y")
    assert "<script>" not in split._repr_html_() and "&lt;script&gt;" in split._repr_html_()
    assert "\x1b" not in str(split)


def test_error_texts(iris, file_regression):
    data = iris.assign(um=1, dia="01/02/2024", furos=[None, 1] * 50, id=range(100)).astype({"id": str})
    calls = [
        {"dados": [1, 2]},
        {"dados": iris.iloc[:, [0, 0]]},
        {"dados": iris.head(1)},
        {"dados": tr.tr_ml_split(iris, "Species").teste},
        {"dados": pd.concat(tr.tr_ml_split(iris, "Species"))},
        *({"resposta": name} for name in ("", "species", "furos", "id", ["Species"])),
        {"proporcao": 75},
        {"seed": 1.5},
        {"estratificar": 1},
        {"estrategia": "tempo"},
        {"grupo": "um"},
        {"estrategia": "grupo", "grupo": "um"},
        *({"estrategia": "temporal", "ordem": name} for name in ("um", "dia")),
    ]
    texts = []
    for call in calls:
        with pytest.raises(tr.TramaError) as caught:
            tr.tr_ml_split(**{"dados": data, "resposta": "Species", **call})
        texts.append(f"{caught.value}\n")
    file_regression.check("".join(texts), encoding="utf-8")

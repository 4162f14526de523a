"""estrategia="estavel"."""

import uuid

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import trama_py as tr

from .. import live
from ..recordings import raises

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


def visits(ids, seed=0):
    noise = np.random.default_rng(seed).normal(size=(2, len(ids)))
    return pd.DataFrame({"y": noise.sum(axis=0), "x": noise[0], "id": ids})


def stable(data, share=0.75, **args):
    return tr.tr_ml_split(data, "y", share, **{"estrategia": "estavel", "grupo": "id", **args})


def roles(data, *share, **args):
    split = stable(data, *share, **args)
    found = np.empty(len(data), object)
    for role in split.roles:
        found[getattr(split, f"linhas_{role}")] = role
    return found.tolist()


def test_the_rule_never_changes():
    """R gave these: the ids from 1 to 30 whose cli::hash_xxhash64("42:id") starts with c, d, e or f."""
    assert stable(visits(np.arange(1, 31))).teste["id"].tolist() == [3, 14, 16, 18, 29]


@given(st.integers(0, 2**31 - 1), st.lists(st.integers(0, 299), min_size=100, unique=True), st.sampled_from([0, 0.2]))
def test_a_side_depends_on_no_other_row_nor_on_their_order(seed, rows, third):
    data = visits(np.arange(300) % 150)
    whole = roles(data, 0.5, seed=seed, validacao=third)
    assert roles(data.iloc[rows], 0.5, seed=seed, validacao=third) == [whole[row] for row in rows]


@pytest.mark.parametrize(
    "cast",
    [
        lambda ids: ids.astype(float),
        lambda ids: ids.astype(str),
        lambda ids: ids.astype("Int64"),
        lambda ids: ids.astype("int64[pyarrow]"),
        lambda ids: ids.astype(float).astype("category"),
        lambda ids: ids.astype(str).astype("category"),
        lambda ids: pd.Series([(int, float, str)[n % 3](id) for n, id in enumerate(ids)], dtype=object),
    ],
)
def test_the_type_of_an_id_does_not_matter(cast):
    ids = pd.Series([*range(-20, 40), *(10**power for power in range(2, 16)), 2**53 - 1])
    assert roles(visits(cast(ids))) == roles(visits(ids))


def test_a_fractional_id_changes_no_whole_one_and_any_object_is_an_id():
    ids = np.arange(60) * 1e5
    assert roles(visits([*ids, 0.5]))[:-1] == roles(visits(ids))
    keys = [uuid.UUID(int=n) for n in range(60)]
    assert roles(visits(keys)) == roles(visits(list(map(str, keys))))


def test_a_larger_share_only_moves_ids_to_training():
    data = visits(np.arange(4000))
    before = set()
    for share in (0.3, 0.5, 0.75, 0.9):
        training = set(stable(data, share).treino["id"])
        assert before < training and len(training) / 4000 == pytest.approx(share, abs=0.03)
        before = training
    treino, validacao, teste = stable(data, 0.7, validacao=0.1)
    assert treino["id"].equals(stable(data, 0.7).treino["id"]) and teste["id"].equals(stable(data, 0.8).teste["id"])
    assert len(validacao) == pytest.approx(400, abs=60)


def test_last_months_model_scores_this_months_test_and_a_new_test_id_is_refused():
    january = visits(np.arange(300) // 3)
    february = pd.concat([january, visits(np.arange(200) + 50, seed=1)], ignore_index=True)
    before, now = stable(january), stable(february)
    model = tr.tr_ml_linear(before.treino, "y", "x")
    assert tr.tr_models_evaluate(model, now.teste)["valor"].notna().all()
    with pytest.raises(tr.TramaError):
        tr.tr_models_evaluate(model, stable(february, seed=7).teste)
    new_test_id, new_training_id = (february.loc[side.index[-1:]] for side in (now.teste, now.treino))
    assert new_test_id["id"].item() not in january["id"].tolist()
    tr.exigir_treino(pd.concat([before.treino, new_training_id]))
    with pytest.raises(tr.LeakError):
        tr.exigir_treino(pd.concat([before.treino, new_test_id]))


def test_inner_splits_and_folds_keep_to_the_groups():
    train = stable(visits(np.arange(3000) // 3)).treino
    inner = tr.tr_ml_split(train, "y", 0.5)
    assert not set(inner.treino["id"]) & set(inner.teste["id"])
    assert len(inner.teste) / len(train) == pytest.approx(0.5, abs=0.06)
    assert inner.seed == 43 and "foi usada a 43" in str(inner)
    assert inner.teste["id"].equals(stable(tr.desmarcar(train), 0.5, seed=43).teste["id"])
    for fitted, held_out in tr.folds(train, "y"):
        assert not set(train["id"].iloc[fitted]) & set(train["id"].iloc[held_out])


def test_each_repetition_holds_out_the_ids_of_its_own_seed():
    data = visits(np.arange(200))

    def refused(train, test):
        with pytest.raises(tr.LeakError):
            tr.exigir_treino(pd.concat([train, data.loc[test.index[:1]].assign(x=0.0)]))
        return len(tr.exigir_treino(pd.concat([train, data.loc[train.index].assign(x=0.0)])))

    assert tr.repetir(refused, data, "y", 4, estrategia="estavel", grupo="id").dados["valor"].nunique() > 1


def test_bad_input():
    data = visits(np.arange(40)).assign(um=1, hora=pd.date_range("2024-01-01", periods=40, freq="h"))
    for args, cause, words in (
        ({"grupo": "um"}, "bad_groups", "mesmo lado"),
        ({"grupo": "hora"}, "bad_groups", r"astype\(str\)"),
        ({"grupo": ""}, "blank_param", "grupo"),
        ({"ordem": "hora"}, "bad_option", "Tire `ordem`"),
        ({"estratos": "um"}, "bad_option", "estratos"),
        ({"seed": tr.set_seed(1)}, "bad_option", "um número em `seed`"),
    ):
        with raises(f"tr_ml_error_{cause}", words):
            stable(data, **args)


@pytest.mark.live("cli")
def test_the_line_of_r_gives_the_same_sides(tmp_path):
    n = np.arange(120)
    data = visits(n * 50_000.0).assign(
        inteiro=(n * 50_000).astype("int32"),
        longo=9e15 + n,
        fracao=np.where(n % 7, n / 10, np.nan),
        texto=[f'ação "{id}" \U0001f600' for id in n],
        fator=pd.Categorical([f"p{id}" if id % 9 else None for id in n]),
        dia=pd.date_range("2024-01-01", periods=120),
    )
    tr.salvar(data, tmp_path / "dados.rds")
    script, expected = ["dados <- readRDS(file.path(args, 'dados.rds'))"], []
    for grupo in ("id", "inteiro", "longo", "texto", "dia", ["fracao", "fator"]):
        for args in ({"seed": 100_000}, {"validacao": 0.15}):
            line = stable(data, 2 / 3, grupo=grupo, **args).metodos("en").partition("the same rows come from: ")[2]
            script += [line, "say(paste(lado, collapse = ' '))"]
            expected.append(" ".join(roles(data, 2 / 3, grupo=grupo, **args)))
    assert live.rscript("\n".join(script), tmp_path) == expected


@pytest.mark.parametrize("as_id", [int, str])
def test_a_large_table_of_distinct_ids_gets_the_same_sides(as_id):
    data = visits([as_id(number) for number in range(20_000)])
    assert roles(data)[8000:9000] == roles(data[8000:9000])


def test_rsample_folds_it_by_group():
    train = stable(visits(np.arange(200) % 40)).treino
    assert repr(tr.folds(train, "y", pacote="rsample")).replace("estavel", "grupo") == repr(
        tr.folds(train, "y", estrategia="grupo", pacote="rsample")
    )

"""`pacote` against recordings of rsample, caret and caTools."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.splitting.designs.packages.catools import _smallest

from .. import live
from ..generated import study
from ..recordings import frame, load, raises

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
PEERS = load("peers")


@pytest.mark.parametrize("case", PEERS["cases"], ids=lambda case: f"{case['args']['pacote']}-{case['table']}")
def test_recorded_rows(case):
    split = tr.tr_ml_split(frame(PEERS["tables"][case["table"]]), "y", **case["args"])
    assert (split.linhas_teste + 1).tolist() == np.ravel(case["expect"]["test_rows"]).tolist()
    assert (split.linhas_validacao + 1).tolist() == np.ravel(case["expect"].get("validation_rows", [])).tolist()


@pytest.mark.parametrize("pacote", ["rsample", "caret", "caTools"])
def test_another_column_stands_in_for_the_response(iris, pacote):
    by_strata = tr.tr_ml_split(iris, "Sepal.Length", estratos="Species", pacote=pacote.upper())
    assert by_strata.linhas_teste.tolist() == tr.tr_ml_split(iris, "Species", pacote=pacote).linhas_teste.tolist()
    assert f"como no {pacote}" in str(by_strata)


def test_of_equal_uniforms_catools_takes_the_first():
    uniforms = np.array([0.5, 0.25, 0.5, 0.5, 0.75, 0.75])
    assert _smallest(uniforms, np.array([4, 2]), np.array([2, 1])).tolist() == [True, True, False, False, True, False]


@pytest.mark.parametrize(
    "args",
    [
        {"pacote": "mlr3"},
        {"pacote": "sklearn", "validacao": 0.1},
        {"pacote": "caret", "validacao": 0.1},
        {"pacote": "caTools", "estratificar": False},
        {"pacote": "caret", "estrategia": "grupo", "grupo": "Species"},
        {"pacote": "rsample", "estrategia": "temporal", "ordem": "Sepal.Length"},
        {"pacote": "rsample", "estrategia": "grupo", "grupo": "Species", "validacao": 0.1},
        {"pacote": "rsample", "estratos": ["Species", "Sepal.Length"]},
    ],
    ids=str,
)
def test_a_call_that_the_package_lacks_is_refused(iris, args):
    with raises("tr_ml_error_bad_option", "pacote"):
        tr.tr_ml_split(iris, "Species", **args)


@pytest.mark.parametrize(("pacote", "proporcao"), [("caret", 0.9), ("caTools", 0.9), ("rsample", 0.1)])
def test_an_empty_side_is_refused(pacote, proporcao):
    with raises("tr_ml_error_empty_data", "vazio"):
        tr.tr_ml_split(pd.DataFrame({"y": list("aabb")}), "y", proporcao, pacote=pacote)


@pytest.mark.parametrize("pacote", ["caret", "rsample"])
def test_dates_as_strata_are_refused_as_by_the_package(pacote):
    with raises("tr_ml_error_bad_target", "é data"):
        tr.tr_ml_split(pd.DataFrame({"y": pd.date_range("2024-01-01", periods=50)}), "y", pacote=pacote)


def test_a_class_of_exactly_a_tenth_is_a_stratum_of_rsample():
    data = pd.DataFrame({"y": ["raro"] * 10 + ["comum"] * 90})
    for seed in range(10):
        split = tr.tr_ml_split(data, "y", 0.5, seed=seed, pacote="rsample")
        assert split.estratificada and split.treino["y"].tolist() == ["comum"] * 45 + ["raro"] * 5


def test_rsample_has_training_as_drawn_and_the_stream_goes_on():
    data, by_hand, stream = study(50), tr.set_seed(3), tr.set_seed(3)
    for used in range(2):
        split = tr.tr_ml_split(data, "y", 0.6, False, seed=stream, pacote="rsample")
        assert split.linhas_treino.tolist() == split.treino.index.tolist() == by_hand.sample(50, 30).tolist()
        assert split.seed is None and "seed 3" not in str(split) and "com a semente" not in split.metodos()
        assert ("invisible(runif(" in split.metodos()) is bool(used)


def test_trama_has_no_call_for_a_stream():
    split = tr.tr_ml_split(study(), "y", seed=tr.set_seed(3))
    assert split.teste.equals(tr.tr_ml_split(study(), "y", seed=3).teste)
    assert split.metodos("en").endswith("has no call for these rows.")


@pytest.mark.parametrize("share", [0.7, 0.8, 2 / 3])
@pytest.mark.parametrize(
    ("response", "args", "by"),
    [
        ("y", {}, "y"),
        ("y", {"estratificar": False}, None),
        ("v", {}, None),
        ("codigo", {}, "codigo"),
        ("fator", {}, "fator"),
        ("v", {"estratos": "g"}, "g"),
    ],
)
def test_the_rows_of_scikit_learn(response, args, by, share):
    train_test_split = pytest.importorskip("sklearn.model_selection").train_test_split
    data = study().assign(codigo=lambda d: d["g"] % 3 * 5, fator=lambda d: tr.fator(d["y"], ["sim", "não"]))
    split = tr.tr_ml_split(data, response, share, seed=5, pacote="sklearn", **args)
    names = {"dados": data, "train_test_split": train_test_split}
    exec(split.metodos("en").partition("the same rows come from: ")[2], names)
    test_size = {0.7: 180, 0.8: 120}.get(share, len(names["teste"]))
    train, test = train_test_split(data, test_size=test_size, random_state=5, stratify=by and data[by])
    assert split.treino.index.tolist() == train.index.tolist() == names["treino"].index.tolist()
    assert split.teste.index.tolist() == sorted(test.index) and split.estratificada is bool(by)


def test_what_scikit_learn_refuses():
    pytest.importorskip("sklearn")
    for values, cause in ((list("aaabbbc"), "bad_target"), ([*"aaabbb", None], "missing")):
        with raises(f"tr_ml_error_{cause}"):
            tr.tr_ml_split(pd.DataFrame({"y": values}), "y", pacote="sklearn")
        assert len(tr.tr_ml_split(pd.DataFrame({"y": values}), "y", 0.5, False, pacote="sklearn").teste) == 4


def with_gaps(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([12, 41, 62, 83, 150])
    weights = rng.dirichlet(np.ones(rng.integers(1, 8)))
    codes = pd.Series(rng.choice(len(weights), rows, p=weights))
    texts = codes.map(dict(enumerate("gbDacfe")))
    kinds = [texts, tr.fator(texts, list("gbDacfe")), tr.fator(texts, texts.unique()), codes / 1, rng.normal(size=rows)]
    response = pd.Series(kinds[seed % 5]).mask((rng.random(rows) < rng.choice([0.05, 0.3])) | (np.arange(rows) == 3))
    return pd.DataFrame({"y": response, "linha": np.arange(1, rows + 1)})


@pytest.mark.live("rsample", "caret", "caTools")
def test_a_response_with_gaps_is_split_as_the_real_package_does(tmp_path):
    in_r = {
        "rsample": "rsample::initial_split(d, 0.6, strata = y)$in_id",
        "caret": "caret::createDataPartition(d$y, p = 0.6, list = FALSE)",
        "caTools": "which(caTools::sample.split(d$y, 0.6))",
    }
    script, expected = [], []
    for seed in range(50):
        tr.salvar(data := with_gaps(seed), tmp_path / f"{seed}.rds")
        script.append(f"d <- readRDS(file.path(args, '{seed}.rds'))")
        for package, call in in_r.items():
            script.append(f"set.seed(1); say(tryCatch(paste({call}, collapse = ' '), error = function(e) 'refused'))")
            try:
                split = tr.tr_ml_split(data, "y", 0.6, seed=1, pacote=package)
                expected.append(" ".join(map(str, split.linhas_treino + 1)))
            except tr.TramaError:
                expected.append("refused")
    assert live.rscript("\n".join(script), tmp_path) == expected


def test_a_gap_in_the_response_stops_only_the_splits_that_need_it():
    data = study().assign(v=lambda d: d["v"].mask(d["a"] > 1))
    for args in ({"pacote": "rsample"}, {"pacote": "caTools"}, {"pacote": "caret", "estratos": "y"}):
        assert sum(side["v"].isna().sum() for side in tr.tr_ml_split(data, "v", **args)) == data["v"].isna().sum()
    for args in ({}, {"pacote": "caret"}):
        with raises("tr_ml_error_missing"):
            tr.tr_ml_split(data, "v", **args)

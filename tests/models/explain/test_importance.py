"""The importance of trees whose rows depend on each other."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from . import noise


def by_term(model):
    return tr.tr_models_importance_table(model).set_index("termo")


@pytest.mark.parametrize("design", noise.DESIGNS)
def test_noise_that_follows_the_unit_does_not_rank_first(design):
    options = {"modelo": "forest", "trees": 10, "max_depth": 10, "importancia": "permutacao"}
    firsts = noise.first_ranked(design, options, runs=12)
    assert (firsts["no_treino"] == "ruido").sum() >= 3
    assert (firsts["importancia"] == "real").sum() >= 11


def patients(count):
    """A trait of each patient and a dose of each visit, which both count, and a mark that only names the patient."""
    rng = np.random.default_rng(0)
    patient = np.arange(600) % count
    table = pd.DataFrame({"paciente": patient, "traco": rng.permutation(count)[patient] % 2})
    table = table.assign(dose=rng.integers(0, 2, 600), marca=rng.normal(size=count)[patient])
    return table.assign(y=4 * table["traco"] + 2 * table["dose"] + rng.normal(0, 0.3, count)[patient])


def training_side(table):
    return tr.tr_ml_split(table, "y", estrategia="grupo", grupo="paciente").treino


@pytest.mark.parametrize(
    "options", [{"modelo": "cart"}, {"modelo": "figs"}, {"modelo": "forest", "mtry": 3}, {"modelo": "xgboost"}], ids=str
)
def test_the_rise_is_the_true_one_and_rs_figure_stands_beside_it(options):
    train = training_side(patients(150))
    found = by_term(tr.tr_ml_fit(train, "y", "traco, dose, marca", **options))
    # A shuffled yes/no with effect b changes in half of the rows, which adds b² / 2 to the error.
    assert found["importancia"].to_dict() == pytest.approx({"traco": 8, "dose": 2, "marca": 0}, rel=0.15, abs=0.05)
    assert "não viu" in found["medida"].iloc[0]
    as_in_r = by_term(tr.tr_ml_fit(tr.desmarcar(train), "y", "traco, dose, marca", **options))
    assert "no_treino" not in as_in_r and found["no_treino"][as_in_r.index].tolist() == as_in_r["importancia"].tolist()


@pytest.mark.filterwarnings("ignore:Nem toda classe")
def test_classes_and_levels_that_some_folds_lack():
    table = patients(60)
    table["y"] = np.where(table["paciente"] == 0, "raro", table["traco"].map({0: "não", 1: "sim"}))
    table["cor"] = np.where(table["paciente"] % 30 == 7, "azul", np.where(table["dose"], "rosa", "verde"))
    found = by_term(tr.tr_ml_xgboost(training_side(table), "y", "traco, cor", preparar=True))["importancia"]
    assert found.to_dict() == pytest.approx({"traco": 0.45, "corrosa": 0, "corverde": 0}, abs=0.1)


@pytest.mark.filterwarnings("ignore:O treino ficou")
def test_a_trait_counts_even_if_each_fold_is_one_patient():
    table = patients(7).assign(traco=lambda table: table["paciente"] % 2, y=lambda table: 4 * table["traco"])
    found = by_term(tr.tr_ml_cart(training_side(table), "y", "traco, dose"))["importancia"]
    assert found.to_dict() == pytest.approx({"traco": 8, "dose": 0}, rel=0.15)


def test_a_trend_counts_though_each_fold_lies_beyond_its_training():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dia": np.arange(400), "dose": rng.normal(size=400)}).eval("y = dia / 10 + dose")
    train = tr.tr_ml_split(table, "y", estrategia="temporal", ordem="dia").treino
    found = by_term(tr.tr_ml_cart(train, "y", "dia, dose"))["importancia"]
    assert found["dia"] > 10 * abs(found["dose"]) and found["dia"] > 20


@pytest.mark.filterwarnings("ignore:O treino ficou")
def test_one_group_gives_no_figure_but_rs():
    with pytest.warns(tr.TramaWarning, match="2 folds"):
        found = by_term(tr.tr_ml_cart(training_side(patients(2)), "y", "dose, marca"))
    assert found["importancia"].isna().all() and found["no_treino"]["dose"] > 0


def test_copies_made_after_a_random_split_are_held_out_together():
    rng = np.random.default_rng(0)
    train = tr.tr_ml_split(pd.DataFrame(rng.normal(size=(200, 3)), columns=list("aby")), "y").treino
    copied = pd.concat([train] * 4)
    found = by_term(tr.tr_ml_forest(copied, "y", trees=30, max_depth=20, min_n=1, importancia="permutacao"))
    assert found["importancia"].max() < 0.2 and found["no_treino"].min() > 0.8

"""Intervals follow the design, or say why there are none."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import trama_py as tr
from trama_py.models.scoring import intervals
from trama_py.models.scoring.jackknife import student_quantile

from ...recordings import raises
from .coverage import coverage

BY_PATIENT = {"estrategia": "grupo", "grupo": "paciente"}


def visits(patients=160):
    rng = np.random.default_rng(1)
    patient = np.repeat(np.arange(patients), 10)
    x, noise = rng.normal(size=(2, patients))[:, patient] + 0.3 * rng.normal(size=(2, len(patient)))
    table = pd.DataFrame({"paciente": patient, "dia": np.arange(len(x)), "x": x.round(1), "v": x + noise})
    return table.assign(y=np.where(table["v"] > 0, "sim", "não"))


def fitted(response="y", table=None, **design):
    train, test = tr.tr_ml_split(visits() if table is None else table, response, **design)
    return tr.tr_ml_linear(train, response, "x"), test


def widths(model, test):
    result = tr.tr_models_evaluate(model, test, confianca=0.95)
    assert (result["li"] <= result["valor"]).all() and (result["valor"] <= result["ls"]).all()
    return result["ls"] - result["li"]


@pytest.mark.parametrize(
    "test", ["300 independent rows", "40 groups, each of one class", "365 instants, autocorrelation 0.8"]
)
def test_intervals_cover_as_often_as_they_say(test):
    found = coverage(test, 1000, population=500_000)
    assert found.between(92, 98).all(), found


@pytest.mark.parametrize("response", ["y", "v"])
@pytest.mark.parametrize("design", [BY_PATIENT, {"estrategia": "temporal", "ordem": "dia"}], ids=str)
def test_dependent_rows_widen_every_interval(response, design):
    model, test = fitted(response, **design)
    scored = tr.tr_models_predict(model, test)
    alone = tr.tr_models_evaluate(dados=tr.desmarcar(scored), resposta=response, confianca=0.95)
    assert (widths(model, test) > 1.3 * (alone["ls"] - alone["li"])).all()
    expected = tr.tr_models_evaluate(model, test, confianca=0.95)
    for same in ({"dados": scored, "resposta": response}, {"modelo": model, "dados": tr.desmarcar(test)}):
        pd.testing.assert_frame_equal(tr.tr_models_evaluate(**same, confianca=0.95), expected)
    shuffled = widths(model, test.sample(frac=1, random_state=0))
    np.testing.assert_allclose(np.sort(shuffled), np.sort(widths(model, test)))


def test_the_error_of_a_grouped_auc_is_the_jackknifes():
    model, test = fitted(**BY_PATIENT)
    scored = tr.tr_models_predict(model, test)
    others = (scored[scored["paciente"] != patient] for patient in scored["paciente"].unique())
    left_out = [roc_auc_score(rest["y"], rest["prob_sim"]) for rest in others]
    curve = tr.tr_models_roc(model, test)
    assert curve.dados["auc_ep"][0] == pytest.approx(np.std(left_out) * np.sqrt(len(left_out) - 1))
    assert "40 grupos (paciente)" in repr(curve)


def test_cross_validation_follows_the_design_too():
    model, _ = fitted(**BY_PATIENT)
    result = tr.tr_models_evaluate(model, confianca=0.95)
    assert [result.attrs[name] for name in ("intervalo", "folds", "estrategia")] == [
        "120 grupos (paciente)",
        5,
        "grupo",
    ]
    curve = tr.tr_models_roc(dados=tr.tr_models_predict(model, validacao="cruzada"), resposta="y").dados
    assert curve["auc_inf"].isna().all() and "próprio modelo" in curve["auc_nota"][0]


def test_independent_shares_get_wilsons_limits():
    table = pd.DataFrame({"y": list("a" * 12 + "b" * 8), "previsto": list("a" * 9 + "b" * 11)})
    result = tr.tr_models_evaluate(dados=table, resposta="y", confianca=0.9).set_index("metrica")
    for metric, counts in {"accuracy": (17, 20), "sensitivity": (8, 8), "specificity": (9, 12)}.items():
        expected = stats.binomtest(*counts).proportion_ci(0.9, "wilson")
        assert result.loc[metric, ["li", "ls"]].tolist() == pytest.approx(list(expected))


def test_a_perfect_score_keeps_a_wide_interval():
    table = pd.DataFrame({"y": list("a" * 30 + "b" * 4)})
    result = tr.tr_models_evaluate(dados=table.assign(previsto=table["y"]), resposta="y", confianca=0.95)
    assert result["li"].between(0, 0.9).all() and (result["ls"] == 1).all()


@pytest.mark.parametrize(
    ("patients", "design", "change", "reason"),
    [
        (160, BY_PATIENT, lambda test: test.drop(columns="paciente"), "falta na tabela a coluna 'paciente'"),
        (160, BY_PATIENT, lambda test: test.assign(paciente=np.nan), "ausente"),
        (28, BY_PATIENT, lambda test: test, "poucos grupos: 7"),
        (76, {"estrategia": "temporal", "ordem": "paciente"}, lambda test: test, "poucos instantes: 19"),
    ],
)
def test_without_units_there_is_no_interval_and_a_reason(patients, design, change, reason):
    model, test = fitted(table=visits(patients), **design)
    with pytest.warns(tr.TramaWarning, match=reason):
        result = tr.tr_models_evaluate(model, change(test), confianca=0.95)
    assert result[["li", "ls"]].isna().all().all() and reason in result["ic_nota"][0]
    curve = tr.tr_models_roc(model, change(test))
    assert curve.dados[["auc_ep", "auc_inf", "auc_sup"]].isna().all().all()
    assert reason in curve.dados["auc_nota"][0] and reason in repr(curve)


@pytest.mark.parametrize(
    ("patients", "design"), [(32, BY_PATIENT), (80, {"estrategia": "temporal", "ordem": "paciente"})]
)
def test_the_fewest_units_give_an_interval(patients, design):
    assert widths(*fitted("v", visits(patients), **design)).notna().all()


def test_an_auc_needs_each_class_in_several_groups():
    model, test = fitted(**BY_PATIENT)
    rare = test.assign(y=np.where(test["paciente"].isin(test["paciente"].unique()[:3]), "sim", "não"))
    assert "só aparece em 3 de 40 grupos" in tr.tr_models_roc(model, rare).dados["auc_nota"][0]


@pytest.mark.parametrize("by_pairs", [False, True])
def test_pooling_many_units_hardly_moves_the_limits(monkeypatch, by_pairs):
    rng = np.random.default_rng(0)
    real = rng.integers(0, 40, 20_000)
    predicted = np.where(rng.random(len(real)) < 0.5, real, rng.integers(0, 40, len(real)))
    given = real, predicted, 40, [("macro_f1", None), ("f1", 3)], np.arange(20_000) // 2 if by_pairs else None, 0.95
    exact = np.diff(intervals.class_limits(*given), axis=0)
    monkeypatch.setattr(intervals, "_MOST_TOTALS", 40_000)
    np.testing.assert_allclose(np.diff(intervals.class_limits(*given), axis=0), exact, rtol=0.08)


def test_students_quantile_is_close_enough():
    freedom = np.array([3, 4, 10, 1000])
    for probability in (0.75, 0.975, 0.995):
        np.testing.assert_allclose(student_quantile(probability, freedom), stats.t.ppf(probability, freedom), rtol=0.01)


def test_a_percentage_is_no_confidence_level():
    with raises("tr_models_error_bad_option", "confianca"):
        tr.tr_models_evaluate(*fitted(), confianca=95)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_one_row_gives_a_number_no_interval():
    with pytest.warns(tr.TramaWarning, match="única linha"):
        result = tr.tr_models_evaluate(dados=pd.DataFrame({"v": [1], "previsto": [2]}), resposta="v", confianca=0.95)
    assert result["li"].isna().all()


def test_blocks_count_as_groups_do():
    table = visits().assign(leste=lambda t: t["paciente"] % 16 + 0.5, norte=lambda t: t["paciente"] // 16 + 0.5)
    by_block = fitted(table=table, estrategia="espacial", coordenadas=("leste", "norte"), bloco=1)
    result = tr.tr_models_evaluate(*by_block, confianca=0.95)
    assert result.attrs["intervalo"] == "40 blocos (leste, norte)"
    np.testing.assert_allclose(widths(*by_block), widths(*fitted(**BY_PATIENT)))

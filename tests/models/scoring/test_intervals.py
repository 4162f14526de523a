"""Intervals follow the design, or say why there are none."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import trama_py as tr
from trama_py.models.scoring import class_intervals
from trama_py.models.scoring.jackknife import p_value, student_quantile
from trama_py.models.scoring.units import Units

from ...recordings import raises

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
    predictions = tr.tr_models_predict(model, validacao="cruzada")
    for table in (predictions, predictions.drop(columns=".fold")):
        curve = tr.tr_models_roc(dados=table, resposta="y").dados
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
        (
            160,
            BY_PATIENT,
            lambda test: tr.desmarcar(test).drop(columns="paciente"),
            "falta na tabela a coluna 'paciente'",
        ),
        (160, BY_PATIENT, lambda test: tr.desmarcar(test).assign(paciente=np.nan), "ausente"),
        (28, BY_PATIENT, lambda test: test, "só 7 grupos"),
        (76, {"estrategia": "temporal", "ordem": "paciente"}, lambda test: test, "só 19 instantes"),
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
    units = Units(np.arange(20_000) // 2) if by_pairs else Units.of_rows()

    def widths():
        estimates = class_intervals.class_estimates(real, predicted, 40, [("macro_f1", None), ("f1", 3)], units, 0.95)
        return [estimate.high - estimate.low for estimate in estimates]

    exact = widths()
    monkeypatch.setattr(class_intervals, "_MOST_TOTALS", 40_000)
    assert widths() != exact
    np.testing.assert_allclose(widths(), exact, rtol=0.08)


def test_students_quantile_is_close_enough():
    freedom = np.array([3, 4, 10, 1000])
    for probability in (0.75, 0.975, 0.995):
        np.testing.assert_allclose(student_quantile(probability, freedom), stats.t.ppf(probability, freedom), rtol=0.01)


def test_p_values_are_close_to_students():
    for freedom in (4, 10, 1000):
        for statistic in (0, -0.7, 2, 4):
            expected = 2 * stats.t.sf(abs(statistic), freedom)
            assert p_value(statistic, np.array(freedom)) == pytest.approx(expected, rel=0.02)


def test_a_side_keeps_its_intervals_when_the_units_column_is_dropped():
    model, test = fitted(**BY_PATIENT)
    assert widths(model, test.drop(columns="paciente")).equals(widths(model, test))


def test_balanced_accuracy_combines_the_limits_of_both_classes():
    table = pd.DataFrame({"y": list("a" * 100 + "b" * 6), "previsto": list("a" * 85 + "b" * 21)})
    result = tr.tr_models_evaluate(dados=table, resposta="y", confianca=0.95).set_index("metrica")
    lows = [stats.binomtest(*counts).proportion_ci(method="wilson").low for counts in ((85, 100), (6, 6))]
    assert result.loc["balanced_accuracy", "li"] == pytest.approx(0.925 - np.hypot(0.85 - lows[0], 1 - lows[1]) / 2)


def test_errors_that_wander_get_no_interval_and_a_trend_only_takes_that_of_r2():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dia": np.arange(1200), "x": np.arange(1200), "v": np.arange(1200) + rng.normal(size=1200)})
    for series, withheld in (
        (table, [False, False, True]),
        (table.assign(v=rng.normal(size=1200).cumsum()), [True] * 3),
    ):
        with pytest.warns(tr.TramaWarning, match="mudam devagar"):
            result = tr.tr_models_evaluate(*fitted("v", series, estrategia="temporal", ordem="dia"), confianca=0.95)
        assert result["li"].isna().tolist() == result["ic_nota"].notna().tolist() == withheld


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

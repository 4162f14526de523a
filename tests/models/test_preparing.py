"""`preparar=True`, and which columns predict by default."""

import pickle

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ..live import rscript
from ..recordings import raises


def patients(rows=300, gaps=True):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "idade": rng.integers(20, 90, rows).astype(float),
            "sexo": rng.choice(["M", "f"], rows),
            "dor": pd.Categorical(rng.choice(["leve", "forte", "média"], rows), ["nula", "leve", "média", "forte"]),
            "fuma": rng.random(rows) < 0.3,
        }
    )
    table["v"] = table["idade"] / 20 + 2 * (table["sexo"] == "M") + table["fuma"] + rng.normal(size=rows)
    table["y"] = np.where(table["v"] > 4, "sim", "não")
    for name in ("idade", "sexo", "dor", "fuma") if gaps else ():
        table[name] = table[name].mask(rng.random(rows) < 0.1)
    return table


@pytest.mark.live
def test_a_prepared_linear_model_is_rs_with_factors(tmp_path):
    table = patients(gaps=False).assign(dia=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(300) % 41, "D"))
    tr.salvar(table, tmp_path / "table.rds")
    printed = rscript(
        "d <- readRDS(args[[1]]); d$sexo <- factor(d$sexo, c('f', 'M')); d$y <- factor(d$y)\n"
        "for (fit in list(lm(v ~ . - y, d), glm(y ~ . - v, binomial, d)))\n"
        "  say(paste(names(coef(fit)), collapse = ' '), paste(sprintf('%.17g', coef(fit)), collapse = ' '))",
        tmp_path / "table.rds",
    )
    for response, names, values in zip("vy", printed[::2], printed[1::2], strict=True):
        ours = tr.tr_ml_linear(table, response, "idade, sexo, dor, fuma, dia", preparar=True).ajuste.coefficients
        assert list(ours.index) == names.split()
        np.testing.assert_allclose(ours, np.array(values.split(), float), rtol=1e-7)


@pytest.mark.parametrize("engine", ["linear", "cart", "figs", "forest", "svm", "xgboost"])
def test_every_model_takes_text_and_gaps(engine):
    train, test = tr.tr_ml_split(patients().drop(columns="v"), "y")
    model = pickle.loads(pickle.dumps(getattr(tr, f"tr_ml_{engine}")(train, "y", preparar=True)))
    assert model.problem.predictors == ["idade", "sexoM", "dormédia", "dorforte", "fumaTRUE"]
    assert tr.tr_models_evaluate(model, test)["valor"][0] > 0.7
    if engine != "linear":
        search = {"modelo": engine, "tentativas": 1, "folds": 2, "preparar": True}
        assert tr.tr_ml_tune(train, "y", **search).modelo.preditores == model.preditores


def test_gaps_and_new_levels_take_the_training_median_and_mode():
    table = patients()
    model = tr.tr_ml_linear(table.drop(columns="y"), "v", preparar=True)
    filled = table.head(1).assign(idade=table["idade"].median(), **table[["sexo", "dor", "fuma"]].mode().iloc[0])
    expected = tr.tr_models_predict(model, filled)["previsto"][0]
    for gap in (None, np.nan, pd.NA):
        empty = pd.DataFrame(dict.fromkeys(model.preditores, [gap]))
        assert tr.tr_models_predict(model, empty)["previsto"][0] == expected
    with pytest.warns(tr.TramaWarning, match="1 linha.* de 'sexo' têm 'outro'"):
        assert tr.tr_models_predict(model, filled.assign(sexo="outro"))["previsto"][0] == expected
    one_in_twenty = pd.concat([filled.assign(sexo="outro"), *[filled] * 19])
    assert tr.tr_models_predict(model, one_in_twenty)["previsto"].tolist() == pytest.approx([expected] * 20)
    for wrong in ("velho", np.inf):
        with raises("tr_ml_error_bad_newdata", "idade"):
            tr.tr_models_predict(model, filled.assign(idade=wrong))


@pytest.mark.filterwarnings("ignore:Há categorias")
def test_each_fold_is_prepared_from_its_own_training_rows():
    table = patients(60).drop(columns="y")
    table.loc[0, "sexo"] = "A"  # The reference level, which one fold lacks.
    by_hand, errors = pd.Series(np.nan, table.index), []
    tuning = tr.tr_ml_tune(table, "v", modelo="svm", tentativas=1, metrica="mae", preparar=True)
    for training, validation in tr.folds(table, "v"):
        fit = tr.tr_ml_linear(table.iloc[training], "v", preparar=True)
        by_hand.iloc[validation] = tr.tr_models_predict(fit, table.iloc[validation])["previsto"]
        fit = tr.tr_ml_svm(table.iloc[training], "v", **tuning.modelo.extras["parametros"], preparar=True)
        errors.append(tr.tr_models_evaluate(fit, table.iloc[validation])["valor"][0])
    found = tr.tr_models_predict(tr.tr_ml_linear(table, "v", preparar=True), validacao="cruzada")
    np.testing.assert_allclose(found["previsto"], by_hand)
    np.testing.assert_allclose(tuning.historico.filter(like="fold_").iloc[0], errors)


def test_columns_that_cannot_predict_are_left_out_with_the_reason():
    rng, rows = np.random.default_rng(1), np.arange(300)
    unfit = {
        "nome": ([f"pessoa {n}" for n in rows], "identificador"),
        "ficha": ([f"F{n // 2}" for n in rows], "identificador"),
        "obs": ([f"queixa {n}" if n < 20 else "" for n in rows], "texto livre"),
        "ordem": (rng.permutation(400)[:300] + 1000, "identificador"),
        "cpf": (rng.integers(10**10, 10**11, 300), "identificador"),
        "ClienteId": (rows // 10, "identificador"),
        "alta": (pd.date_range("2020", periods=300), "data"),
        "pais": ("BR", "um só valor"),
        "nada": (np.nan, "vazia"),
    }
    fit = {"uf": [f"u{n % 27}" for n in rows], "renda": rng.permutation(10**5)[:300], "id_turno": rows % 3}
    table = patients().drop(columns="y").assign(**fit, **{name: values for name, (values, _) in unfit.items()})
    model = tr.tr_ml_cart(table, "v", preparar=True)
    assert model.preditores == ["idade", "sexo", "dor", "fuma", *fit]
    for name, (_, reason) in unfit.items():
        assert reason in model.excluidas[name] and repr(name) in repr(model)
    assert tr.tr_ml_nested_cv(table, "v", tentativas=1, preparar=True).attrs["excluidas"] == model.excluidas
    assert tr.tr_ml_cart(table, "v", "ordem, alta, nada", preparar=True).preditores == ["ordem", "alta", "nada"]


@pytest.mark.parametrize("preparar", [False, True])
@pytest.mark.parametrize("row_names", ["...1", "Unnamed: 0", ""])
def test_row_names_and_the_splits_groups_are_never_default_predictors(row_names, preparar):
    table = patients(gaps=False)[["idade", "v"]].assign(**{row_names: range(300), "casa": np.arange(300) % 30})
    train = tr.tr_ml_split(table, "v", estrategia="grupo", grupo="casa").treino
    search = tr.tr_ml_tune(train, "v", tentativas=1, estrategia="aleatoria", preparar=preparar)
    for model in (tr.tr_ml_linear(train, "v", preparar=preparar), search.modelo):
        assert model.excluidas == {row_names: "nomes de linha", "casa": "identifica os grupos"}
    assert tr.tr_ml_linear(train, "v", "casa").preditores == ["casa"]


@pytest.mark.parametrize(
    ("columns", "named", "cause"),
    [("sexo", "sexo", "not_numeric"), ("idade", "", "missing"), ("sexo", "", "no_predictors")],
)
def test_rs_errors_name_the_way_out(columns, named, cause):
    with raises(f"tr_ml_error_{cause}", "preparar=True"):
        tr.tr_ml_cart(patients()[[columns, "y"]], "y", named)


def test_two_terms_never_share_a_name():
    table = patients(gaps=False).assign(sexoM=lambda table: table["idade"] ** 2, nota=["", "a", "b"] * 100)
    model = tr.tr_ml_linear(table, "v", "sexo, sexoM, nota", preparar=True)
    assert model.problem.predictors == ["sexo[M]", "sexoM", "notaa", "notab"]


def test_levels_have_a_limit_by_default_and_a_higher_one_by_name():
    towns = patients(1001).assign(**{f"c{n}": (np.arange(1001) % n).astype(str) for n in (100, 101)})
    assert tr.tr_ml_linear(towns, "v", preparar=True).excluidas == {"c101": "mais de 100 categorias"}
    with raises("tr_ml_error_bad_columns", "1001 categorias"):
        tr.tr_ml_linear(patients(1001).assign(nome=np.arange(1001).astype(str)), "v", "nome", preparar=True)


def test_a_printed_model_shows_its_preparation_and_what_it_learnt():
    text = repr(tr.tr_ml_linear(patients().drop(columns="y"), "v", preparar=True))
    assert all(part in text for part in ("Linear · regressão", "preenchidos com", "sexoM", "(Intercept)"))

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
    assert model.problem.predictors == [
        "idade",
        "sexoM",
        "sexo(ausente)",
        "dormédia",
        "dorforte",
        "dor(ausente)",
        "fumaTRUE",
        "fuma(ausente)",
    ]
    assert tr.tr_models_evaluate(model, test)["valor"][0] > 0.7
    if engine != "linear":
        search = {"modelo": engine, "tentativas": 1, "folds": 2, "preparar": True}
        assert tr.tr_ml_tune(train, "y", **search).modelo.preditores == model.preditores


def test_gaps_and_new_levels_take_the_training_median_and_mode():
    table = patients(gaps=False).assign(idade=patients()["idade"])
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


def test_a_gap_in_a_category_is_a_level_of_its_own():
    pools = pd.DataFrame({"piscina": ["ótima", "ótima", "boa", None] * 10, "v": [9.0, 9, 5, 1] * 10})
    predicted = tr.tr_models_predict(tr.tr_ml_linear(pools, "v", preparar=True))
    assert predicted["previsto"].tolist() == pytest.approx(pools["v"].tolist())


@pytest.mark.parametrize(("yes", "no"), [("sim", "não"), (1, 0), (0, None), (True, False)])
def test_a_value_or_a_blank_is_a_yes_or_no(yes, no):
    table = patients(gaps=False)
    ticked = table.assign(fuma=[yes if smokes else None for smokes in table["fuma"]]).drop(columns="y")
    ours, plain = (tr.tr_ml_linear(data, "v", preparar=True) for data in (ticked, table.drop(columns="y")))
    found, expected = tr.tr_models_coefficients(ours), tr.tr_models_coefficients(plain)
    np.testing.assert_allclose(found.tabela.iloc[:, 1:], expected.tabela.iloc[:, 1:], rtol=1e-6)
    spelt_out = ticked.assign(fuma=[yes if smokes else no for smokes in table["fuma"]])
    np.testing.assert_allclose(
        tr.tr_models_predict(ours, spelt_out)["previsto"], tr.tr_models_predict(plain)["previsto"]
    )


def test_columns_that_cannot_predict_are_left_out_with_the_reason():
    rng, rows = np.random.default_rng(1), np.arange(300)
    unfit = {
        "nome": ([f"pessoa {n}" for n in rows], "identificador"),
        "ficha": ([f"F{n // 2}" for n in rows], "identificador"),
        "obs": ([f"queixa {n}" if n < 20 else "" for n in rows], "texto livre"),
        "cpf": (rng.integers(10**10, 10**11, 300), "identificador"),
        "ClienteId": (rows // 5, "identificador"),
        "alta": (pd.date_range("2020", periods=300), "data"),
        "pais": ("BR", "um só valor"),
        "nada": (np.nan, "vazia"),
    }
    fit = {"uf": [f"u{n % 27}" for n in rows], "renda": rng.permutation(10**5)[:300], "id_turno": rows % 3}
    fit["id_loja"] = [f"L{n % 12}" for n in rows]
    table = patients().drop(columns="y").assign(**fit, **{name: values for name, (values, _) in unfit.items()})
    with pytest.warns(tr.TramaWarning, match="'nome', 'ficha', 'obs'.*'cpf', 'ClienteId' [^;]*$") as caught:
        model = tr.tr_ml_cart(table, "v", preparar=True)
        nested = tr.tr_ml_nested_cv(table, "v", tentativas=1, preparar=True)
    assert len(caught) == 2 and nested.attrs["excluidas"] == model.excluidas
    assert model.preditores == ["idade", "sexo", "dor", "fuma", *fit]
    for name, (_, reason) in unfit.items():
        assert reason in model.excluidas[name] and repr(name) in repr(model)
    assert tr.tr_ml_cart(table, "v", "cpf, alta, nada", preparar=True).preditores == ["cpf", "alta", "nada"]


@pytest.mark.parametrize("preparar", [False, True])
def test_measures_that_never_repeat_are_kept(preparar):
    rng, steps = np.random.default_rng(0), np.arange(1, 61)
    names = ["valor_matricula", "dias_desde_protocolo", "amount_paid", "lipid", "idade", "nu_nota"]
    table = pd.DataFrame({"ano": 1960 + steps, "dose": steps} | {name: rng.permutation(90)[:60] for name in names})
    for response in (steps + rng.normal(0, 2, 60), 1.03**steps, steps + rng.normal(0, 10, 60) > 30):
        assert tr.tr_ml_cart(table.assign(y=response), "y", preparar=preparar).excluidas == {}


@pytest.mark.parametrize("preparar", [False, True])
@pytest.mark.parametrize("response", ["y", "v"])
def test_a_counter_in_a_sorted_file_is_left_out_or_warned_of(response, preparar):
    table = patients(gaps=False)[["idade", response]].sort_values(response)
    for name in ("id", "codigo", "NU_NOTIFIC", "patientid", "Cód. Cliente", "PassengerId"):
        train = tr.tr_ml_split(table.assign(**{name: np.arange(300)}), response).treino
        with pytest.warns(tr.TramaWarning, match=f"Ficaram de fora: '{name}'"):
            assert tr.tr_ml_cart(train, response, preparar=preparar).preditores == ["idade"]
    train = tr.tr_ml_split(table.assign(linha=np.arange(300)), response).treino
    with pytest.warns(tr.TramaWarning, match="'linha' numera as linhas"):
        assert tr.tr_ml_cart(train, response, preparar=preparar).preditores == ["idade", "linha"]
    assert tr.tr_ml_cart(train, response, "idade, linha").preditores == ["idade", "linha"]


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


def test_many_levels_need_many_rows_each_and_have_a_limit():
    towns = patients(3000).assign(**{f"c{n}": (np.arange(3000) % n).astype(str) for n in (150, 151)})
    with pytest.warns(tr.TramaWarning, match="muitas categorias"):
        assert list(tr.tr_ml_linear(towns, "v", preparar=True).excluidas) == ["c151"]
    with raises("tr_ml_error_bad_columns", "1001 categorias"):
        tr.tr_ml_linear(patients(1001).assign(nome=np.arange(1001).astype(str)), "v", "nome", preparar=True)


def test_a_printed_model_shows_its_preparation_and_what_it_learnt():
    text = repr(tr.tr_ml_linear(patients().drop(columns="y"), "v", preparar=True))
    assert all(part in text for part in ("Linear · regressão", "preenchidos com", "sexoM", "(Intercept)"))

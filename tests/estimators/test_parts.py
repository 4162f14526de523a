"""A fit on one part of the training side and a prediction of another are judged by their rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFECV
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, TargetEncoder

import trama_py as tr
from trama_py import proteger

X = ["a", "b"]
SHUFFLED = KFold(shuffle=True, random_state=0)


def scores(model, features, y, cv):
    return cross_val_score(model, features, y, cv=cv, scoring="r2", error_score="raise")


def scaled(table, container):
    return proteger(StandardScaler()).set_output(transform=container).fit_transform(table[X])


WAYS = {
    "frame": lambda t: (proteger(Ridge()), t[X], t["y"]),
    "pickled": lambda t: (proteger(Ridge()), *pickle.loads(pickle.dumps((t[X], t["y"])))),
    "arrays": lambda t: (proteger(Ridge()), t[X].to_numpy(), t["y"].to_numpy()),
    "a step's frame": lambda t: (proteger(Ridge()), scaled(t, "pandas"), t["y"].to_numpy()),
    "a step's array": lambda t: (proteger(Ridge()), scaled(t, "default"), t["y"].to_numpy()),
    "before a bare model": lambda t: (make_pipeline(proteger(StandardScaler()), Ridge()), t[X], t["y"]),
    "after a bare step": lambda t: (make_pipeline(StandardScaler(), proteger(Ridge())), t[X], t["y"]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("design", ["by_patient", "by_day"])
def test_however_the_rows_reach_the_model(request, design, way):
    table = request.getfixturevalue(design).treino.sample(frac=1, random_state=0, ignore_index=True)
    with pytest.raises(tr.LeakError):
        scores(*WAYS[way](table), SHUFFLED)
    for options in ({}, {"estrategia": "aleatoria"}):
        folds = list(tr.folds(table, "y", tarefa="regressao", **options))
        assert np.isfinite(scores(*WAYS[way](table), folds)).all()


@pytest.mark.parametrize("rows", ["distinct", "the same for a patient", "few-valued"])
def test_rfecv_turns_x_into_an_array_and_is_judged_all_the_same(by_patient, rows):
    table = by_patient.treino
    if rows != "distinct":
        table = table.assign(**table.groupby("id")[X].transform("first").round(0 if rows == "few-valued" else 9))
    assert RFECV(proteger(LogisticRegression()), cv=tr.folds(table, "y")).fit(table[X], table["y"]).n_features_
    with pytest.raises(tr.LeakError):
        RFECV(proteger(LogisticRegression()), cv=SHUFFLED).fit(table[X], table["y"])
    features = table[X].to_numpy()
    model = proteger(Ridge()).fit(features[:90], table["y"].to_numpy()[:90])
    assert [len(model.predict(own)) for own in (features[:90], features[5:20], features)] == [90, 15, len(table)]


def test_the_folds_of_an_array_are_judged_in_other_processes(by_patient):
    table, model = by_patient.treino, proteger(LogisticRegression())
    saved = pickle.dumps(model)
    for options in ({}, {"estrategia": "aleatoria", "seed": 1}):
        assert RFECV(model, cv=tr.folds(table, "y", **options), n_jobs=2).fit(table[X], table["y"]).n_features_
    with pytest.raises(tr.LeakError):
        RFECV(model, cv=SHUFFLED, n_jobs=2).fit(table[X], table["y"])
    features = table[X].to_numpy()
    with pytest.raises(tr.LeakError):
        cross_val_score(model, features, table["y"].to_numpy(), cv=SHUFFLED, n_jobs=2, error_score="raise")
    assert pickle.dumps(model) == saved


@pytest.mark.parametrize("design", ["by_patient", "by_day"])
def test_folds_asked_for_by_name_pass_as_arrays_whose_rows_repeat(request, design):
    table = request.getfixturevalue(design).treino.round(1)
    folds = tr.folds(table, "y", estrategia="aleatoria")
    assert table[X].duplicated().any()
    assert RFECV(proteger(LogisticRegression()), cv=folds).fit(table[X], table["y"]).n_features_
    with pytest.raises(tr.LeakError):
        RFECV(proteger(LogisticRegression()), cv=KFold(3, shuffle=True, random_state=0)).fit(table[X], table["y"])


def test_in_time_arrays_of_few_values_still_prove_a_leak(by_day):
    table = by_day.treino.sample(frac=1, random_state=0)
    features, y = np.sign(table[X]).to_numpy(), table["y"].to_numpy()
    with pytest.raises(tr.LeakError):
        scores(proteger(Ridge()), features, y, SHUFFLED)
    for day in range(5, 40):
        past = table["dia"].to_numpy() < day
        assert len(proteger(Ridge()).fit(features[past], y[past]).predict(features[~past])) == (~past).sum()


def test_a_fold_whose_instants_were_all_erased_is_not_taken_for_apart(by_day, tmp_path):
    table = by_day.treino
    tr.salvar(table.assign(dia=table["dia"].where(table["dia"] > 10)), tmp_path / "treino.parquet")
    table = tr.ler(tmp_path / "treino.parquet")
    undated, early, late = (table[rows] for rows in (table["dia"].isna(), table["dia"] < 30, table["dia"] >= 30))
    model = proteger(Ridge()).fit(early[X], early["y"])
    assert len(model.predict(late[X])) == len(late)
    with pytest.raises(tr.LeakError, match="não dá para saber"):
        model.predict(undated[X])


def test_an_array_that_was_shuffled_in_place_is_not_taken_for_its_table(by_patient):
    table = by_patient.treino.sort_values("id")
    features, order = table[X].to_numpy(copy=True), np.random.default_rng(0).permutation(len(table))
    features[:] = features[order]
    folds = list(tr.folds(table.iloc[order], "y"))
    assert np.isfinite(scores(proteger(Ridge()), features, table["y"].to_numpy()[order], folds)).all()


def test_a_panel_that_is_sorted_by_shop_trains_on_the_future():
    rng = np.random.default_rng(0)
    panel = pd.DataFrame({"loja": np.repeat(range(4), 40), "dia": np.tile(range(40), 4)})
    panel[[*X, "y"]] = rng.normal(size=(160, 3))
    table = tr.tr_ml_split(panel, "y", estrategia="temporal", ordem="dia").treino
    search = proteger(GridSearchCV(Ridge(), {}, cv=TimeSeriesSplit()))
    for run in (lambda t: search.fit(t[X], t["y"]), lambda t: scores(proteger(Ridge()), t[X], t["y"], search.cv)):
        with pytest.raises(tr.LeakError):
            run(table)
        run(table.sort_values("dia"))


def test_rescaled_coordinates_keep_their_blocks_and_their_margin():
    rng = np.random.default_rng(0)
    points = pd.DataFrame(rng.uniform(0, 50, (600, 2)), columns=X).assign(y=rng.normal(size=600))
    table = tr.tr_ml_split(points, "y", estrategia="espacial", coordenadas=X, bloco=10, margem=1).treino
    in_metres = table.assign(a=table["a"] * 1000, b=table["b"] * 1000)
    folds = tr.folds(table, "y")
    assert all(np.array_equal(a[0], b[0]) for a, b in zip(tr.folds(in_metres, "y"), folds, strict=True))
    assert np.isfinite(scores(proteger(Ridge()), in_metres[X], in_metres["y"], list(folds))).all()
    without_margin = [(np.setdiff1d(np.arange(len(table)), held), held) for _, held in folds]
    for cv in (SHUFFLED, without_margin):
        with pytest.raises(tr.LeakError):
            scores(proteger(Ridge()), in_metres[X], in_metres["y"], cv)


def test_a_pickled_model_still_knows_its_units_but_holds_no_id(visits):
    named = visits.assign(id="paciente-" + visits["id"].astype(str))
    table = tr.tr_ml_split(named, "y", estrategia="grupo", grupo="id").treino
    stored = pickle.dumps(proteger(Ridge()).fit(table[X][::2], table["y"][::2]))
    assert b"paciente-" not in stored
    with pytest.raises(tr.LeakError):
        pickle.loads(stored).predict(table[X][1::2])


def test_a_model_may_predict_and_explain_its_own_rows(by_patient):
    table = by_patient.treino
    sample = table.sample(frac=0.3, random_state=0)
    model = proteger(Ridge()).fit(sample[X], sample["y"])
    for rows in (sample, sample.head(1), table, table.head(40), sample.assign(a=0.0).reset_index(drop=True)):
        assert len(model.predict(rows[X])) == len(rows)
    permutation_importance(model, sample[X], sample["y"], scoring="r2", n_repeats=1, max_samples=0.5)
    partial_dependence(model, sample[X].head(20), ["a"], grid_resolution=3)
    rest = table.drop(index=sample.index)
    assert len(proteger(StandardScaler()).fit(sample[X]).transform(rest[X].head(30))) == 30
    assert len(model.predict(tr.desmarcar(rest[X]))) == len(rest)
    with pytest.warns(tr.TramaWarning, match="otimista"):
        proteger(Ridge(), permitir_treino=True).fit(sample[X], sample["y"]).predict(rest[X])


def test_the_model_blocks_are_judged_alike(by_patient):
    table = by_patient.treino
    with pytest.raises(tr.LeakError):
        tr.tr_models_predict(tr.tr_ml_linear(table[::2], "a", "b"), table[1::2])
    fitted, held = (table.iloc[rows] for rows in tr.folds(table, "y")[0])
    assert "nota" not in tr.tr_models_evaluate(tr.tr_ml_linear(fitted, "a", "b"), held)


@pytest.mark.parametrize("design", ["at_random", "by_patient"])
def test_a_bootstrap_is_honest(request, design):
    table = request.getfixturevalue(design).treino
    folds = tr.folds(table, "y", 3, bootstrap=True)
    for scoring in (None, "r2"):
        assert np.isfinite(cross_val_score(proteger(Ridge()), table[X], table["y"], cv=folds, scoring=scoring)).all()
    assert np.isfinite(proteger(GridSearchCV(Ridge(), {}, cv=folds)).fit(table[X], table["y"]).best_score_)


@pytest.mark.parametrize("name", ["over_sampling.SMOTE", "over_sampling.RandomOverSampler", "combine.SMOTEENN"])
def test_a_sampler_inside_a_loop_hands_on_the_units(by_patient, name):
    module, _, kind = name.partition(".")
    sampler = getattr(pytest.importorskip(f"imblearn.{module}"), kind)(random_state=0)
    table = by_patient.treino

    def run(fold):
        fitted, held = (table.iloc[rows] for rows in fold)
        return proteger(Ridge()).fit(*proteger(sampler).fit_resample(fitted[X], fitted["y"])).predict(held[X])

    run(tr.folds(table, "y")[0])
    with pytest.raises(tr.LeakError):
        run(next(SHUFFLED.split(table)))


def test_a_pipeline_of_protected_steps_hands_on_the_units_in_arrays(by_patient):
    sampler = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    model = pytest.importorskip("imblearn.pipeline").make_pipeline(*map(proteger, (StandardScaler(), sampler, Ridge())))
    table = by_patient.treino
    assert np.isfinite(scores(model, table[X], table["y"], tr.folds(table, "y"))).all()
    with pytest.raises(tr.LeakError):
        scores(model, table[X], table["y"], SHUFFLED)


def test_copies_of_rounded_rows_are_known_after_renumbering(at_random):
    sampler = pytest.importorskip("imblearn.over_sampling").RandomOverSampler(random_state=0)
    features, y = proteger(sampler).fit_resample(at_random.treino[X].round(1), at_random.treino["y"])
    with pytest.raises(tr.LeakError, match="cópias"):
        scores(proteger(Ridge()), features, y, SHUFFLED)
    assert np.isfinite(scores(proteger(Ridge()), features, y, tr.folds(features.assign(y=y), "y"))).all()


def test_one_copy_does_not_hide_a_shared_unit(by_patient):
    table = pd.concat([by_patient.treino.head(1), by_patient.treino])
    with pytest.raises(tr.LeakError):
        proteger(Ridge()).fit(table[X][::2], table["y"][::2]).predict(table[X][1::2])


def test_a_target_encoder_follows_the_split_without_the_column(by_patient):
    table = by_patient.treino
    features = (table[["a"]] * 3).round()
    expected = TargetEncoder(cv=tr.folds(table, "y")).fit_transform(features, table["y"])
    assert proteger(TargetEncoder()).fit_transform(features, table["y"]) == pytest.approx(expected)


def test_rows_whose_unit_is_not_known_are_refused_with_a_way_out(by_patient, tmp_path):
    def through_a_file(table):
        tr.salvar(table, tmp_path / f"{len(table.columns)}.parquet")
        return tr.ler(tmp_path / f"{len(table.columns)}.parquet")

    runs = (
        lambda t: proteger(GridSearchCV(Ridge(), {})).fit(t[X], t["y"]),
        lambda t: scores(proteger(Ridge()), t[X], t["y"], list(tr.folds(by_patient.treino, "y"))),
    )
    without, kept = through_a_file(by_patient.treino.drop(columns="id")), through_a_file(by_patient.treino)
    for run in runs:
        with pytest.raises(tr.LeakError, match="Mantenha essa coluna"):
            run(without)
        run(kept)


def test_the_best_model_of_a_search_is_protected(visits, at_random):
    train, test = at_random
    search = proteger(GridSearchCV(Ridge(), {"alpha": [1, 2]}))
    with pytest.raises(tr.LeakError):
        search.fit(visits[X], visits["y"]).best_estimator_.score(test[X], test["y"])
    best = search.fit(train[X], train["y"]).best_estimator_
    assert best.score(test[X], test["y"]) == search.score(test[X], test["y"])
    assert best is search.best_estimator_ and best.alpha == search.best_params_["alpha"]
    assert type(best.estimador_) is Ridge and not hasattr(proteger(Ridge()), "best_estimator_")
    with pytest.raises(tr.LeakError):
        best.fit(test[X], test["y"])

"""What holds for every design: no row is lost, no unit is on two sides, and all that comes later follows it."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import trama_py as tr
from trama_py.splitting.folds import fold_design
from trama_py.table.frames import columns_of

from ..generated import DESIGNS, studies, study
from ..recordings import raises

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
every_design = pytest.mark.parametrize("args", DESIGNS.values(), ids=DESIGNS)


def points(side):
    return side["leste"].to_numpy() + 1j * side["norte"].to_numpy()


def assert_apart(earlier, later, args):
    def shared(unit):
        return set(unit(earlier)) & set(unit(later))

    if "grupo" in args:
        assert not shared(lambda side: map(str, side[np.atleast_1d(args["grupo"])].to_numpy().tolist()))
    if "ordem" in args:
        assert later["dia"].min() - earlier["dia"].max() > pd.Timedelta(args.get("margem", 0))
    if "bloco" in args:
        assert not shared(lambda side: zip(side["leste"] // args["bloco"], side["norte"] // args["bloco"], strict=True))
        assert np.abs(points(earlier)[:, None] - points(later)).min() > args["margem"]


def needs_scipy_if_spatial(args):
    if "bloco" in args:
        pytest.importorskip("scipy")


@every_design
@settings(max_examples=20)
@given(studies(), st.sampled_from("yv"), st.floats(0.5, 0.7), st.sampled_from([0, 0.2]), st.integers(0, 2**31 - 1))
def test_no_row_is_lost_and_no_unit_is_on_two_sides(args, data, response, share, third, seed):
    needs_scipy_if_spatial(args)
    split = tr.tr_ml_split(data, response, share, validacao=third, seed=seed, **args)
    positions = [getattr(split, f"linhas_{role}") for role in split.roles]
    assert sorted(np.concatenate([*positions, split.linhas_fora])) == list(range(len(data)))
    assert len(positions) == 2 + bool(third) and ("margem" in args or not len(split.linhas_fora))
    for role, side, rows in zip(split.roles, split, positions, strict=True):
        in_rsamples_order = role == "treino" and "pacote" in args and not third
        assert len(rows) and (in_rsamples_order or (np.diff(rows) > 0).all())
        pd.testing.assert_frame_equal(tr.desmarcar(side), data.iloc[rows])
        assert (tr.origem(side).papel, tr.origem(side).divisao) == (role, tr.origem(split.teste).divisao)
    for earlier, later in combinations(split, 2):
        assert_apart(earlier, later, args)


@every_design
@pytest.mark.parametrize("response", "yv")
def test_inner_splits_and_folds_follow_the_design(args, response):
    needs_scipy_if_spatial(args)
    train = tr.tr_ml_split(study(), response, 0.6, validacao=0.2, **args).treino
    inner = tr.tr_ml_split(train, response)
    assert inner.validacao is None and inner.recipe.corte == () and inner.recipe.pacote == "trama"
    assert inner.recipe.estratos == tuple(args.get("estratos", ()))
    assert_apart(*inner, args)
    design = fold_design(None, train, tr.origem(train), columns_of(train))
    for written in (None, args.get("estrategia")):
        for fitted, held_out in tr.folds(train, response, 3, written):
            assert_apart(train.iloc[fitted], train.iloc[held_out], args)
            assert design.keeps_unit(fitted, held_out)
            others = np.delete(np.arange(len(train)), held_out)
            assert design.keeps_unit(others, held_out) == (len(others) == len(fitted))


@every_design
@pytest.mark.parametrize("response", "yv")
def test_tuning_and_intervals_follow_the_design(args, response):
    needs_scipy_if_spatial(args)
    train, test = tr.tr_ml_split(study(), response, **args)
    search = tr.tr_ml_tune(train, response, "a,b", tentativas=1, folds=2)
    nested = tr.tr_ml_nested_cv(train, response, "a,b", tentativas=1, folds_externos=2, folds=2)
    assert search.estrategia == nested.attrs["estrategia"] == args.get("estrategia", "aleatoria")
    assert nested["externa"].notna().all()
    assert tr.tr_models_evaluate(search.modelo, test, confianca=0.9)["li"].notna().any()


@pytest.mark.parametrize("args", [args for args in DESIGNS.values() if "estrategia" in args], ids=str)
@pytest.mark.parametrize("third", [0, 0.2])
def test_a_row_from_outside_is_refused_exactly_where_it_falls_in_the_unit(args, third):
    needs_scipy_if_spatial(args)
    data = study()
    split = tr.tr_ml_split(data, "y", 0.6, validacao=third, **args)
    in_margin = split.linhas_fora if not third else []
    for row, refused in [
        (split.linhas_treino[0], False),
        *((n, True) for n in [split.linhas_teste[0], *in_margin[:3]]),
    ]:
        outsider = data.iloc[[row]].assign(a=0.5).set_axis([9999])
        enlarged = split.treino.copy()
        enlarged.loc[9999] = outsider.iloc[0]
        for grown in (pd.concat([split.treino, outsider]), enlarged):
            if refused:
                with pytest.raises(tr.LeakError):
                    tr.exigir_treino(grown)
            else:
                assert tr.exigir_treino(grown) is grown


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "feather", "rds"])
@pytest.mark.parametrize("name", ["estratos", "corte", "combinacao", "grupo_estratificado", "espacial", "rsample"])
def test_the_design_comes_back_from_a_file(name, extension, tmp_path):
    needs_scipy_if_spatial(DESIGNS[name])
    for side in tr.tr_ml_split(study(170), "y", 0.6, validacao=0.2, **DESIGNS[name]):
        tr.salvar(side, tmp_path / f"lado.{extension}")
        before, after = tr.origem(side), tr.origem(tr.ler(tmp_path / f"lado.{extension}"))
        assert after == before
        assert [(s.recipe, s.unit) for s in after.splits] == [(s.recipe, s.unit) for s in before.splits]


def test_three_sides_in_one_rds_and_in_a_pickle(tmp_path):
    split = tr.tr_ml_split(study(100), "y", 0.6, validacao=0.2)
    tr.salvar(split, tmp_path / "lados.rds")
    for again in (tr.ler(tmp_path / "lados.rds"), pickle.loads(pickle.dumps(split))):
        assert [tr.origem(side) for side in again] == [tr.origem(side) for side in split]


def test_summaries(file_regression):
    pytest.importorskip("scipy")
    splits = [tr.tr_ml_split(study(), "y", 0.6, validacao=0.2, **args) for args in DESIGNS.values()]
    file_regression.check("\n\n\n".join(map(str, splits)) + "\n", encoding="utf-8")


IN_TIME, IN_SPACE = DESIGNS["temporal"], {**DESIGNS["espacial"], "margem": None}


@pytest.mark.parametrize(
    ("args", "cause", "words"),
    [
        ({"validacao": 0.25}, "bad_param", "não sobra nada para o teste"),
        ({"validacao": True}, "bad_param", "validacao"),
        ({"corte": "2024-01-01"}, "bad_option", 'estrategia="temporal"'),
        ({"margem": 0}, "bad_option", 'estrategia="temporal", ordem=.*estrategia="espacial", coordenadas='),
        ({"coordenadas": ("leste", "norte")}, "bad_option", "espacial"),
        ({"estratos": "h", "estratificar": False}, "bad_option", "estratificar"),
        ({"estratos": "hh"}, "unknown_column", "quis dizer 'h'"),
        ({**DESIGNS["grupo"], "estratos": "h"}, "bad_option", "grupo_estratificado"),
        ({**DESIGNS["grupo_estratificado"], "estratificar": False}, "bad_option", 'estrategia="grupo"'),
        ({"estrategia": "grupo", "grupo": []}, "blank_param", "grupo"),
        ({"estrategia": "grupo", "grupo": ["h"]}, "missing", "dropna"),
        ({**IN_TIME, "corte": "2030-01-01"}, "bad_param", "fora dos dados.*2023-10-01 a 2024-03-18"),
        ({**IN_TIME, "corte": "2023-10-01"}, "bad_param", "fora dos dados"),
        ({**IN_TIME, "corte": "01/02/2024"}, "bad_param", "ano primeiro"),
        ({**IN_TIME, "corte": 2024}, "bad_param", "deve ser uma data"),
        ({**IN_TIME, "corte": "2024-01-01T00:00-03:00"}, "bad_param", "fuso"),
        ({**IN_TIME, "corte": ("2024-02-01", "2024-01-01")}, "bad_param", "par"),
        ({**IN_TIME, "corte": "2023-10-09", "validacao": 0.5}, "bad_param", "parte do todo"),
        ({**IN_TIME, "margem": "400D"}, "bad_param", "não sobra linha de treino.*Diminua"),
        ({**IN_TIME, "margem": "3M"}, "bad_param", "30D"),
        ({**IN_TIME, "margem": "-1D"}, "bad_param", "não negativo"),
        ({**IN_TIME, "ordem": "g", "margem": "14D"}, "bad_param", "duração.*Passe um número"),
        ({**IN_TIME, "ordem": "g", "corte": "2024-01-01"}, "bad_param", "Passe um número"),
        ({**IN_SPACE, "bloco": None}, "bad_param", "bloco.*graus"),
        ({**IN_SPACE, "coordenadas": "leste"}, "bad_param", "duas colunas"),
        ({**IN_SPACE, "coordenadas": ("leste", "y")}, "bad_param", "to_numeric"),
        ({**IN_SPACE, "coordenadas": ("g", "um"), "bloco": 5000}, "bad_groups", "único bloco.*to_crs"),
        ({**IN_SPACE, "margem": "14D"}, "bad_param", "distância"),
        ({**IN_SPACE, "grupo": "g"}, "bad_option", "Tire `grupo`"),
    ],
    ids=str,
)
def test_bad_input_names_the_cause_and_the_way_out(args, cause, words):
    with raises(f"tr_ml_error_{cause}", words):
        tr.tr_ml_split(study().assign(um=1), "y", **args)


def test_a_date_in_the_index_and_a_lazy_frame():
    indexed = study().set_index("dia")
    for data in (indexed, indexed.rename_axis(None)):
        for call in (tr.tr_ml_split, tr.folds):
            with raises("tr_ml_error_unknown_column", r"reset_index\(\)"):
                call(data, "y", **IN_TIME)
    with raises("tr_ml_error_not_table", r"collect\(\)"):
        tr.tr_ml_split(pl.LazyFrame({"y": [0.5, 1.5]}), "y")


@pytest.mark.parametrize("name", ["corte", "grupo", "espacial"])
def test_an_inner_split_knows_the_units_once_their_columns_are_gone_or_rescaled(name):
    needs_scipy_if_spatial(DESIGNS[name])
    train = tr.tr_ml_split(study(), "y", **DESIGNS[name]).treino
    expected = tr.tr_ml_split(train, "y")
    for changed in (train[["y", "a"]], train.assign(leste=train["leste"] * 1000, norte=train["norte"] * 1000)):
        inner = tr.tr_ml_split(changed, "y")
        assert inner.linhas_treino.tolist() == expected.linhas_treino.tolist()
        assert str(list(tr.folds(inner.treino, "y", 2))) == str(list(tr.folds(expected.treino, "y", 2)))
        assert inner.resumo()["teste"] == expected.resumo()["teste"]


@pytest.mark.parametrize(
    ("name", "column", "merge"),
    [
        ("grupo", "g", lambda ids: ids // 3),
        ("grupo_estratificado", "g", lambda ids: "clinic " + (ids % 9).astype(str)),
        ("temporal", "dia", lambda days: days.dt.to_period("W").dt.start_time),
    ],
)
def test_units_that_were_merged_after_the_split_stay_whole(name, column, merge):
    train = tr.tr_ml_split(study(), "y", **DESIGNS[name]).treino
    merged = train.assign(**{column: merge(train[column])})
    inner = tr.tr_ml_split(merged, "y")
    for fitted, held_out in [(inner.linhas_treino, inner.linhas_teste), *tr.folds(merged, "y", 4)]:
        assert set(merged[column].iloc[fitted]).isdisjoint(merged[column].iloc[held_out])
    assert (
        inner.linhas_teste.tolist() == tr.tr_ml_split(tr.desmarcar(merged), "y", **DESIGNS[name]).linhas_teste.tolist()
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("grupo", lambda side: side.assign(g=np.arange(len(side)) % 7)),
        ("grupo", lambda side: side.assign(g=0)),
        ("grupo", lambda side: side.assign(g=side["g"].mask(side["g"] < 9))),
        ("temporal", lambda side: side.assign(dia=side["dia"].dt.day_of_week)),
        ("temporal", lambda side: side.assign(dia=side["dia"].dt.month_name())),
        ("corte", lambda side: side.assign(dia=side["dia"].dt.to_period("W").dt.start_time)),
    ],
)
def test_a_column_that_no_longer_holds_the_units_is_not_followed(name, change):
    train = tr.tr_ml_split(study(), "y", **DESIGNS[name]).treino
    assert str(list(tr.folds(change(train), "y", 3))) == str(list(tr.folds(train, "y", 3)))

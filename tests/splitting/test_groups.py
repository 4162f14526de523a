"""Strata, combinations, stratified groups and blocks."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from ..generated import study
from ..recordings import raises

quiet = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


def patients(groups, seed, pure=True):
    rng = np.random.default_rng(seed)
    g = np.repeat(np.arange(groups), rng.geometric(0.15, groups))
    y = rng.choice(3, groups if pure else len(g), p=[0.65, 0.27, 0.08])
    return pd.DataFrame({"y": pd.Categorical(y[g] if pure else y), "g": g, "x": rng.normal(size=len(g))})


def balanced(data, share=0.75, **args):
    return tr.tr_ml_split(data, "y", share, estrategia="grupo_estratificado", grupo="g", **args)


def unevenness(data, test_rows, share=0.25):
    y = data["y"].cat.codes.to_numpy()
    shares = np.r_[np.bincount(y[test_rows], minlength=y.max() + 1) / np.bincount(y), len(test_rows) / len(y)]
    return ((shares - share) ** 2).sum()


def test_the_response_as_strata_is_the_ordinary_split(iris):
    by_strata = tr.tr_ml_split(iris, "Sepal.Length", estratos="Species")
    assert by_strata.linhas_teste.tolist() == tr.tr_ml_split(iris, "Species").linhas_teste.tolist()


def test_a_number_is_cut_at_its_quartiles_and_codes_are_classes():
    data = study(400).assign(raro=[1] * 20 + [0] * 380, quartil=lambda d: pd.qcut(d["v"], 4))
    split = tr.tr_ml_split(data, "y", estratos="v")
    assert split.teste["quartil"].value_counts().tolist() == [25] * 4
    for _, rows in tr.folds(split.treino, "a"):
        assert split.treino["quartil"].iloc[rows].value_counts().between(14, 16).all()
    assert {tr.tr_ml_split(data, "v", estratos="raro", seed=seed).teste["raro"].sum() for seed in range(8)} == {5}
    assert len(tr.folds(split.treino[["a", "b"]], "a")) == 5  # Strata that are gone leak nothing.


@pytest.mark.parametrize("alone", ["x", "xyz"])
def test_strata_of_one_row_are_merged_and_the_summary_says_so(alone):
    data = study(40 + len(alone)).assign(s=list("ab" * 20 + alone))
    assert f"{len(alone)} estrato(s) de uma só linha" in str(tr.tr_ml_split(data, "v", estratos="s"))


def test_every_column_as_the_group_keeps_copies_together_despite_gaps():
    data = study(200).assign(furo=[np.nan, 1.5] * 100, vazia=np.nan)
    twice = pd.concat([data, data], ignore_index=True)
    split = tr.tr_ml_split(twice, "y", estrategia="grupo", grupo=list(twice.columns))
    assert not set(tr.impressoes(split.treino)) & set(tr.impressoes(split.teste))
    assert split.resumo()["teste"]["grupos"] == 50 and tr.auditar(split).ok
    assert tr.tr_ml_tune(split.treino, "y", "a,b", tentativas=1).estrategia == "grupo"


def test_uneven_groups_are_pointed_out_and_a_few_even_ones_are_not():
    data = pd.DataFrame({"y": np.arange(1000) + 0.5, "g": np.minimum(np.arange(1000) // 20, 3)})
    with pytest.warns(tr.TramaWarning, match="das 1000 linhas.*grupo_estratificado"):
        tr.tr_ml_split(data, "y", estrategia="grupo", grupo="g")
    assert len(tr.tr_ml_split(data.head(40), "y", estrategia="grupo", grupo="g").treino) == 20


@quiet
@pytest.mark.parametrize(("groups", "pure"), list(product([30, 200, 1500], [True, False])))
def test_stratified_groups_are_as_even_as_scikit_learns(groups, pure):
    folds = pytest.importorskip("sklearn.model_selection").StratifiedGroupKFold(4)
    for seed in range(2):
        data = patients(groups, seed + 2, pure)
        with np.errstate(all="ignore"):
            theirs = next(folds.split(data, data["y"], data["g"]))[1]
        assert unevenness(data, balanced(data, seed=seed).linhas_teste) <= unevenness(data, theirs) + 1e-12


@quiet
def test_with_few_groups_no_split_is_more_even():
    data = patients(9, 1, pure=False)
    tests = (np.flatnonzero(np.array(chosen)[data["g"]]) for chosen in product([False, True], repeat=9))
    whole = [rows for rows in tests if data["y"].iloc[rows].nunique() == data["y"].drop(rows).nunique() == 3]
    assert unevenness(data, balanced(data).linhas_teste) == pytest.approx(min(unevenness(data, r) for r in whole))


@pytest.mark.parametrize("groups", [12, 100, 3000])
def test_a_class_in_two_groups_is_on_both_sides_and_seeds_differ(groups):
    data = pd.DataFrame({"g": np.arange(groups * 3) // 3, "x": np.arange(groups * 3) + 0.5})
    data["y"] = np.where(data["g"] < 2, "rara", "comum")
    splits = [balanced(data, 0.9, seed=seed) for seed in range(4)]
    assert all(set(side["y"]) == {"rara", "comum"} for split in splits for side in split)
    assert len({tuple(split.linhas_teste) for split in splits}) > 1


def test_more_classes_than_the_limit():
    with raises("tr_ml_error_bad_target", "limite é 1000"):
        balanced(pd.DataFrame({"y": (np.arange(2004) // 2).astype(str), "g": range(2004)}))


def in_space(data, **args):
    return tr.tr_ml_split(data, "v", estrategia="espacial", coordenadas=["leste", "norte"], **args)


def test_blocks_are_drawn_as_groups():
    data = study()
    blocks = data.assign(bloco=(data["leste"] // 5) * 100 + data["norte"] // 5)
    as_groups = tr.tr_ml_split(blocks, "v", estrategia="grupo", grupo="bloco")
    assert in_space(data, bloco=5).linhas_teste.tolist() == as_groups.linhas_teste.tolist()


@pytest.mark.filterwarnings("ignore:Com margem=0.5")
@pytest.mark.parametrize(("side", "margin"), [(10, 1), (10, 3), (3, 5), (10, 1e-6)])
def test_the_margin_drops_exactly_the_rows_that_near(side, margin):
    pytest.importorskip("scipy")
    cells = np.array(list(product(range(-20, 20), repeat=2)))  # Whole tenths, whose distances are known exactly.
    data = pd.DataFrame(cells / 10, columns=["leste", "norte"]).assign(v=np.arange(1600) + 0.5)
    args = {"bloco": side / 10, "proporcao": 0.9}
    plain, split = in_space(data, **args), in_space(data, margem=margin / 10, **args)
    nearest = ((cells[plain.linhas_treino, None] - cells[plain.linhas_teste]) ** 2).sum(axis=2).min(axis=1)
    assert split.linhas_teste.tolist() == plain.linhas_teste.tolist()
    assert split.linhas_fora.tolist() == plain.linhas_treino[nearest <= margin**2].tolist()
    with raises("tr_ml_error_bad_param", "não sobra linha de treino"):
        in_space(data, margem=100, **args)


def test_metres_over_degrees_are_pointed_out():
    with pytest.warns(tr.TramaWarning, match="maior que toda a área.*graus"):
        in_space(study(), bloco=5000)


def test_a_tuple_that_names_one_column_is_no_combination():
    data = study().set_axis(pd.MultiIndex.from_product([["p"], study().columns]), axis=1)
    assert tr.tr_ml_split(data, ("p", "v"), estrategia="grupo", grupo=("p", "g")).resumo()["teste"]["grupos"] == 15

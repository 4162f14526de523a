"""Copies that were made before the split, and the coincidences that must not pass for them."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py import desmarcar as bare

from ..recordings import table
from ..simulation import make_table


def measures(rows):
    return make_table("all distinct", rows, np.random.default_rng(0))


def coarse():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"a": rng.integers(0, 40, 300), "b": rng.integers(0, 20, 300), "y": rng.choice(["n", "s"], 300)}
    )


def oversampled(data):
    return pd.concat([data, data.head(40).sample(300, replace=True, random_state=0)])


COPIED = {
    "loaded twice": lambda: (pd.concat([measures(400)] * 2), "y"),
    "oversampled": lambda: (oversampled(measures(400)), "y"),
    "a fifth repeated": lambda: (make_table("some repeats", 3000, np.random.default_rng(0)), "y"),
    "rounded measures, twice": lambda: (pd.concat([tr.tr_ml_example()] * 2), "Species"),
    "whole numbers, twice": lambda: (pd.concat([table("chickweight")] * 2), "Diet"),
    "rows that may each coincide, twice": lambda: (pd.concat([coarse()] * 2), "y"),
}


@pytest.mark.parametrize("case", COPIED)
def test_the_split_warns_the_audit_fails_and_scores_carry_the_note(case):
    data, response = COPIED[case]()
    with pytest.warns(tr.TramaWarning, match="drop_duplicates"):
        train, test = tr.tr_ml_split(data, response)
    assert not tr.auditar(train, test).ok and not tr.auditar(bare(train), bare(test)).ok
    model = tr.tr_ml_cart(train, response)
    for arguments in ({"modelo": model, "dados": test}, {"dados": tr.tr_models_predict(model, test)}):
        with pytest.warns(tr.TramaWarning, match="cópias"):
            assert "nota" in tr.tr_models_evaluate(resposta=response, **arguments)
    apart = test[~pd.Series(tr.impressoes(test)).isin(tr.impressoes(train)).to_numpy()]
    assert "nota" not in tr.tr_models_evaluate(model, apart)


@pytest.mark.parametrize(
    ("rows", "copies", "ok"), [(400, 4, True), (400, 5, False), (4000, 9, True), (4000, 10, False)]
)
def test_it_takes_five_rows_and_a_hundredth_of_the_test(rows, copies, ok):
    data = measures(rows).sample(frac=1, random_state=0)
    train, test = data.iloc[rows // 4 - copies :], data.iloc[: rows // 4].set_axis(range(-(rows // 4), 0))
    report = tr.auditar(train, test)
    assert (report.copias, "Nenhum vazamento" in str(report)) == (copies, False)
    assert report.ok == ok or "repetições" in str(report)


def test_coincidences_stay_quiet():
    rng = np.random.default_rng(0)
    town, mood = rng.integers(0, 300, 5000), rng.normal(size=(5000, 1))
    tables = [
        table("titanic_repeats"),
        coarse(),
        pd.DataFrame(
            {"code": town, "name": town.astype(str), "people": town * 7.3, "area": town / 9, "year": town * 0}
        ).assign(year=rng.integers(2000, 2020, 5000), y=rng.choice(["a", "b"], 5000)),
        pd.DataFrame((3 + 1.5 * mood + rng.normal(0, 0.3, (5000, 12))).round().clip(1, 5)).assign(y="a"),
        pd.DataFrame(rng.exponential(size=(5000, 8)) * (mood > -1)).assign(y=rng.choice(["a", "b"], 5000)),
        pd.DataFrame({"y": rng.integers(0, 3000, 5000)}),
    ]
    for data in tables:
        assert tr.auditar(*tr.tr_ml_split(data, data.columns[-1])).ok  # A warning would fail the test.

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import trama_py as tr

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning", "error::RuntimeWarning")

ODD = r"$\não$"  # Not valid as mathematics, so rendering fails unless it stays text.


def study(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            ODD: rng.choice([ODD, "_b"], rows),
            "v": rng.normal(size=rows),
            "g": np.arange(rows) // 4,
            "dia": pd.date_range("2020-01-01", periods=rows),
            "x": rng.random(rows),
            "z": rng.random(rows),
        }
    )


def drawn(result):
    ax = Figure(layout="constrained").subplots()
    assert result.plot(ax) is ax
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_each_classs_share_on_each_side():
    split = tr.tr_ml_split(study(200), ODD, estratificar=False)
    shares = [share for side in split for share in side[ODD].value_counts(normalize=True)]
    assert sorted(bar.get_width() for bar in drawn(split).patches) == pytest.approx(sorted(shares))


@pytest.mark.parametrize(
    "values", [lambda d: d["v"], lambda d: d["dia"], lambda d: d["g"], lambda d: 1 / d["x"].round(1), lambda d: 0.5]
)
def test_a_histogram_holds_every_row(values):
    ax = drawn(tr.tr_ml_split(study(200).assign(v=values), "v", 0.6, validacao=0.2))
    assert [steps.get_data().values.sum() for steps in ax.patches] == pytest.approx([1, 1, 1])
    assert legend(ax) == ["treino: 120 linhas", "validação: 40 linhas", "teste: 40 linhas"]


@pytest.mark.parametrize("response", ["v", ODD])
@pytest.mark.parametrize("times", [lambda t: t, lambda t: t.dt.tz_localize("Asia/Tokyo")])
def test_the_timeline_shows_the_cut_and_the_margin(response, times):
    data = study(400).assign(dia=lambda d: times(d["dia"]))
    ax = drawn(tr.tr_ml_split(data, response, estrategia="temporal", ordem="dia", corte="2020-10-01", margem="14D"))
    assert ax.lines[-1].get_xdata()[0] == (pd.Timestamp("2020-10-01") - pd.Timestamp(0)).days
    assert legend(ax)[-1] == "margem: 14 linhas de fora"


@pytest.mark.parametrize(("rows", "heights"), [(80, [4] * 20), (800, [1, 1])])
def test_groups(rows, heights):
    ax = drawn(tr.tr_ml_split(study(rows), "v", estrategia="grupo", grupo="g"))
    assert [bar.get_height() for bar in ax.patches] == heights


@pytest.mark.parametrize("rows", [200, 6000])
def test_the_map(rows):
    ax = drawn(tr.tr_ml_split(study(rows), "v", estrategia="espacial", coordenadas=("x", "z"), bloco=0.25))
    assert [len(squares.get_paths()) for squares in ax.collections[:2]] == [12, 4]
    assert len(ax.images) == (rows > 5000)


def test_sides_with_no_response_show_their_sizes():
    data = study(80)
    assert [bar.get_width() for bar in drawn(tr.marcar(data[:60], data[60:])).patches] == [60, 20]
    assert len(drawn(tr.marcar(data[:60], data[60:], ordem="dia")).lines) == 3


@pytest.mark.parametrize("figures", [lambda t: t["v"].mean(), lambda t: {ODD: t["v"].mean(), "k": 1, "none": np.nan}])
def test_a_dot_for_each_seed(figures):
    ax = drawn(tr.repetir(lambda _, test: figures(test), study(80), "v", 7))
    assert {len(dots.get_offsets()) for dots in ax.collections} == {7}

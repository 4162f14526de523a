import re

import numpy as np
import pandas as pd
import pytest

import trama_py as tr

from .. import live
from ..recordings import raises

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")

PLAIN = ("y", "g", "t", "v")
HOSTILE = ('"); stop("ação', "a`b\\ {stop()} #", "-t\n\u202e'%s", "-log(v) \U0001f600")


def study(names=PLAIN):
    rng = np.random.default_rng(0)
    columns = rng.choice(["sim", "não"], 210), rng.integers(0, 30, 210), rng.integers(0, 90, 210), rng.random(210)
    return pd.DataFrame(dict(zip(names, columns, strict=True))).assign(linha=np.arange(1, 211))


def calls(y, g, t, v):
    """Splits that R has a call for, with the R code for the rows of the test and of the validation side."""
    trama, rsample = "c(divisao$teste$linha, divisao$validacao$linha)", "rsample::testing(divisao)$linha"
    for design in ({}, {"estrategia": "grupo", "grupo": g}, {"estrategia": "temporal", "ordem": t}):
        yield {"resposta": y, "proporcao": 2 / 3, **design}, trama
        yield {"resposta": v, "proporcao": 0.7, "validacao": 0.1, "seed": 7, **design}, trama
    yield {"resposta": y, "estratificar": False, "proporcao": 0.1 + 0.2}, trama
    for options in ({}, {"estratificar": False}, {"estratos": v}, {"estrategia": "grupo", "grupo": g}):
        yield {"resposta": y, "pacote": "rsample", **options}, rsample
    three = f"c({rsample}, rsample::validation(divisao)$linha)"
    yield {"resposta": y, "pacote": "rsample", "proporcao": 0.6, "validacao": 0.2}, three
    for options in ({}, {"estratos": v}):
        yield {"resposta": y, "pacote": "caret", **options}, "dados$linha[-no_treino]"
        yield {"resposta": y, "pacote": "caTools", **options}, "dados$linha[!no_treino]"


@pytest.mark.live("rsample", "caret", "caTools")
def test_the_r_call_gives_the_same_rows(tmp_path):
    """The reference model answers for trama.ml, and the other packages for themselves."""
    script, expected = [], []
    for number, names in enumerate((PLAIN, HOSTILE)):
        tr.salvar(data := study(names), tmp_path / f"{number}.rds")
        script.append(f"dados <- readRDS(file.path(args, '{number}.rds'))")
        for arguments, rows in calls(*names):
            split = tr.tr_ml_split(data, **arguments)
            code = split.metodos("en").partition("the same rows come from: ")[2]
            assert split.metodos().endswith(f": {code}")
            script += [code, f"say(paste({rows}, collapse = ' '))"]
            expected.append(" ".join(str(row + 1) for row in (*split.linhas_teste, *split.linhas_validacao)))
    assert live.rscript("\n".join(script), tmp_path) == expected


@pytest.mark.live("rsample", "caret", "caTools")
def test_the_r_call_states_the_levels_and_where_the_stream_stood(tmp_path):
    """R has the response as text, whose own order is not the category's."""
    tr.salvar(study(), tmp_path / "dados.rds")
    data = study().assign(y=lambda d: tr.fator(d["y"], ["sim", "não"]))
    training = {"rsample": "divisao$in_id", "caret": "no_treino", "caTools": "which(no_treino)"}
    script, expected = [], []
    for stream in (tr.set_seed(-5), tr.set_seed(9, "Rounding")):
        for package, rows in training.items():
            split = tr.tr_ml_split(data, "y", seed=stream, pacote=package)
            code = split.metodos("en").partition("the same rows come from: ")[2]
            script += ["dados <- readRDS(file.path(args, 'dados.rds'))", code, f"say(paste({rows}, collapse = ' '))"]
            expected.append(" ".join(map(str, split.linhas_treino + 1)))
    assert live.rscript("\n".join(script), tmp_path) == expected


def test_the_paragraphs(file_regression):
    data = study().assign(
        dia=lambda d: np.datetime64("2024-01-01") + d["t"].to_numpy(), f=lambda d: d["y"].astype("category")
    )
    splits = [
        tr.tr_ml_split(data, "f"),
        tr.tr_ml_split(data, "y", 0.6, estrategia="grupo", grupo="g", validacao=0.2),
        tr.tr_ml_split(data, "y", estratos=["y", "v"]),
        tr.tr_ml_split(data, "y", estrategia="grupo_estratificado", grupo="g"),
        tr.tr_ml_split(data, "y", estrategia="temporal", ordem="dia", corte="2024-03-01", margem="7D"),
        tr.tr_ml_split(data, "y", estrategia="espacial", coordenadas=("g", "t"), bloco=10, margem=1.5),
        tr.tr_ml_split(data, "v", pacote="caret"),
        tr.marcar(data[data["g"] < 20], data[data["g"] >= 20], grupo="g"),
    ]
    text = "".join(f"{split.metodos(language)}\n\n" for split in splits for language in ("pt", "en"))
    assert f"trama_py {tr.__version__} (Python " in text and f"pandas {pd.__version__}" in text
    file_regression.check(re.sub(r"trama_py \S+ \(.*?\)", "trama_py (versions)", text), encoding="utf-8")


def test_no_call_is_given_for_a_name_that_r_would_trim():
    split = tr.tr_ml_split(study(("y", " g", "t", "v")), "y", estrategia="grupo", grupo=" g")
    assert split.metodos("en").endswith("has no call for these rows.")


def test_bad_input():
    split = tr.tr_ml_split(study(), "y")
    with raises("tr_ml_error_bad_option"):
        split.metodos("fr")
    split.treino.loc[-1] = split.treino.iloc[0]
    with raises("tr_ml_error_bad_mark"):
        split.metodos()

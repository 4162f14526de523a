import json
from pathlib import Path

import pytest

import trama_py as tr
from trama_py.cli import main

from ..generated import DESIGNS, study

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study().to_csv("e.csv", index=False)
    return lambda command: (main(command.split()), *capsys.readouterr())


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("--estratos h v", "estratos"),
        ("--estratos h,v", "estratos"),
        ("--estrategia temporal --ordem dia --corte 2024-02-15 --margem 2D", "corte"),
        ("--estrategia grupo --grupo g --grupo h", "combinacao"),
        ("--estrategia grupo_estratificado --grupo g", "grupo_estratificado"),
        ("--estrategia espacial --coordenadas leste norte --bloco 4 --margem 1", "espacial"),
        ("--pacote rsample", "rsample"),
    ],
)
def test_each_design_is_written_and_audited(run, flags, name):
    if name == "espacial":
        pytest.importorskip("scipy")
    status, out, _ = run(f"split e.csv --resposta y --proporcao 0,6 --validacao 0,2 {flags} --saida d --json")
    split = tr.tr_ml_split(tr.ler("e.csv"), "y", 0.6, validacao=0.2, **DESIGNS[name])
    assert status == 0 and split.resumo().items() <= json.loads(out).items()
    assert [tr.origem(tr.ler(f"d/{role}.csv")) for role in split.roles] == [tr.origem(side) for side in split]
    assert run("auditar d")[0] == run("auditar d/treino.csv --resposta y d/teste.csv")[0] == 0


@pytest.mark.parametrize("recipe", [{"estrategia": "estavel", "grupo": "g"}, {"pacote": "sklearn"}])
def test_the_sides_hold_the_splits_rows_in_its_order(run, recipe):
    flags = " ".join(f"--{name} {value}" for name, value in recipe.items())
    assert run(f"split e.csv --resposta y {flags} --saida d")[0] == 0
    split = tr.tr_ml_split(tr.ler("e.csv"), "y", **recipe)
    assert [tr.impressoes(tr.ler(f"d/{role}.csv")) for role in split.roles] == list(map(tr.impressoes, split))


def test_a_pair_of_cuts_and_no_validation_file_left_behind(run):
    command = "split e.csv --resposta y --estrategia temporal --ordem dia --saida d --sobrescrever --corte"
    assert "validacao.csv" in run(f"{command} 2024-01-01 2024-02-01")[1]
    assert run(f"{command} 2024-02-01")[0] == run("auditar d")[0] == 0
    assert not list(Path("d").glob("validacao*"))


@pytest.mark.parametrize(("path", "words"), [("e.csv", "não é uma pasta"), (".", "não tem treino")])
def test_auditar_needs_a_folder_with_sides(run, path, words):
    status, _, err = run(f"auditar {path}")
    assert status == 2 and words in err

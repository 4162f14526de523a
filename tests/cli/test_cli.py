import csv
import errno
import io
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.cli import main

from ..recordings import GOLDEN, ROOT

LINES = ["classe;preço;código;dia;nota"] + [
    f'{"ação" if n % 2 else " não "};1.{n:03},50;{"007" if n == 0 else n};{13 if n == 0 else 1:02}/02/2024;"a;{n}"'
    for n in range(20)
]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.csv").write_bytes("\r\n".join(LINES).encode("cp1252"))

    def run(command):
        try:
            status = main(command.split() if isinstance(command, str) else list(map(str, command)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_the_example_as_a_program():
    command = [
        sys.executable,
        "-m",
        "trama_py",
        "split",
        "--exemplo",
        "iris_binaria",
        "--resposta",
        "Species",
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"") and b"74 (74,0%)  26 (26,0%)" in done.stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_csv_keeps_its_dialect_and_every_cell(run, tmp_path, encoding):
    (tmp_path / "v.csv").write_bytes("\r\n".join(LINES).encode(encoding))
    assert run("split v.csv --resposta classe --saida a/b")[0] == 0
    split = tr.tr_ml_split(tr.ler("v.csv"), "classe")
    for role in ("treino", "teste"):
        path = tmp_path / "a" / "b" / f"{role}.csv"
        lines = [LINES[0], *(LINES[row + 1] for row in getattr(split, f"linhas_{role}")), ""]
        assert path.read_bytes() == "\r\n".join(lines).encode(encoding)
        # One side lacks the "007" and the 13th, and would be guessed otherwise.
        assert tr.comparar(tr.ler(path), split[role]).ok and tr.ler(path).dtypes.equals(split[role].dtypes)


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet", "feather", "rds"])
def test_formats_factors_and_json(run, extension):
    status, out, err = run(
        f"split --exemplo mtcars --resposta am --fator am --proporcao 0,5 --saida s --formato {extension} --json"
    )
    summary = json.loads(out)
    assert (status, err, summary["teste"]) == (0, "", {"linhas": 17, "classes": {"0": 10, "1": 7}})
    assert tr.origem(tr.ler(summary["arquivos"][1])).divisao == summary["divisao"]
    assert run(["split", summary["arquivos"][0], "--resposta", "am", "--saida", "t"])[0] == 0
    assert len(tr.origem(tr.ler(f"t/teste.{extension}")).splits) == 2
    assert run(["split", summary["arquivos"][1], "--resposta", "am"])[0] == 1


def test_a_factor_keeps_its_cells(run, tmp_path):
    (tmp_path / "f.csv").write_text("y,x\n" + "".join(f"{n % 2}.0,{n}\n" for n in range(8)))
    assert "Aviso" in run("split f.csv --resposta y")[2]
    assert run("split f.csv --resposta y --fator y --saida s")[2] == ""
    assert {row[0] for row in csv.reader(io.StringIO((tmp_path / "s/teste.csv").read_text()))} == {
        "y",
        "0.0",
        "1.0",
    }
    assert tr.ler("s/teste.csv")["y"].dtype == "category"


def test_existing_files_and_the_input_are_not_replaced(run, tmp_path):
    run("split v.csv --resposta classe --saida s")
    before = (tmp_path / "s/treino.csv").read_bytes()
    assert "--sobrescrever" in run("split v.csv --resposta classe --seed 1 --saida s")[2]
    assert "entrada" in run("split s/treino.csv --resposta classe --saida s/../s --sobrescrever")[2]
    assert (tmp_path / "s/treino.csv").read_bytes() == before
    assert run("split v.csv --resposta classe --seed 1 --saida s --sobrescrever")[0] == 0
    assert (tmp_path / "s/treino.csv").read_bytes() != before and len(list((tmp_path / "s").iterdir())) == 4


@pytest.mark.parametrize(
    ("failure", "message"), [(KeyboardInterrupt(), "interrompido"), (OSError(errno.ENOSPC, ""), "cheio")]
)
@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_both_sides_appear_or_neither(run, tmp_path, monkeypatch, failure, message, step):
    real, calls = getattr(os, step), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(os, step, failing)
    status, out, err = run("split v.csv --resposta classe --saida a/b")
    assert (status, out) == (2, "") and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["v.csv"]


def test_what_ler_warned_of_is_shown_when_the_split_then_fails(run, tmp_path):
    (tmp_path / "t.csv").write_text("Casos\nuf;n\n" + "".join(f"u{n};{n}\n" for n in range(9)) + "a;-\nb;...\n")
    status, _, err = run("split t.csv --resposta n")
    assert status == 2 and "--ausentes" in err and err.index("Aviso") < err.index("Erro")
    status, _, err = run(
        "split t.csv --resposta uf --sem-estratificar --cabecalho 2 --zeros - --ausentes ... --saida s"
    )
    assert (status, err) == (0, "")
    assert pd.concat([tr.ler("s/treino.csv"), tr.ler("s/teste.csv")])["n"].count() == 10


@pytest.mark.parametrize("flag", ["--aparar nao", "--sem-aparar"])
def test_spaces_can_be_kept(run, flag):
    assert run(f"split v.csv --resposta classe {flag} --saida s")[0] == 0
    assert set(tr.ler("s/teste.csv")["classe"]) == {"ação", " não "}


def test_a_format_that_is_only_read_is_split_into_the_nearest(run):
    samples = ROOT / "tests" / "files" / "samples"
    for name, response, written in (("velho.xls", "pessoas", "xlsx"), ("rotulos.sav", "idade", "rds")):
        assert f"teste.{written}" in run(["split", samples / name, "--resposta", response, "--saida", "s"])[1]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_cleans_up_as_ctrl_c_does(run, tmp_path, monkeypatch, name):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(getattr(signal, name)))
    previous = signal.signal(getattr(signal, name), signal.SIG_DFL)
    try:
        assert "interrompido" in run("split v.csv --resposta classe --saida s")[2]
    finally:
        signal.signal(getattr(signal, name), previous)
    assert os.listdir(tmp_path) == ["v.csv"]


def test_progress_shows_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Gravando" in run("split v.csv --resposta classe --saida s")[2]


def test_exit_status_of_the_checks(run):
    run("split --exemplo iris_binaria --resposta Species --saida s")
    assert run(["comparar", GOLDEN / "from_r" / "iris_binaria_teste.rds", "s/teste.csv"])[0] == 0
    assert run("comparar s/treino.csv s/teste.csv")[0] == 1
    assert run("auditar s/treino.csv s/teste.csv")[0] == 0
    assert run("auditar s/treino.csv s/teste.csv --grupo Species")[0] == 1
    assert run("auditar v.csv v.csv")[0] == 1


@pytest.mark.live
def test_conferir(run):
    status, out, _ = run("conferir v.csv --resposta classe --sem-estratificar --seed 7")
    assert status == 0 and "Motor" in out


def test_messages(run, file_regression):
    commands = [
        "",
        "dividir",
        "split --resposta y",
        "split v.csv --exemplo iris",
        "split v.csv",
        "split v.csv --resposta classe --seed x",
        "split v.csv --resposta classe --proporcao 75",
        "split v.csv --resposta classe --grupo dia",
        "split v.csv --resposta classe --formato csv",
        "split v.csv --resposta classe --formato doc --saida s",
        "split v.csv --resposta classe --saida v.csv",
        "split nada.csv --resposta classe",
        "comparar v.csv v.csv",
    ]
    results = [run(command) for command in commands]
    assert {status for status, *_ in results} == {2}
    # How argparse quotes its choices depends on the version of Python.
    texts = [f"$ {command}\n{err}".replace("'", "") for command, (*_, err) in zip(commands, results, strict=True)]
    file_regression.check("".join(texts), encoding="utf-8")


@pytest.mark.parametrize("command", ["", "split", "conferir", "comparar", "auditar"])
def test_help_has_examples(run, command):
    status, out, _ = run(f"{command} --help")
    assert status == 0 and out.startswith("uso:") and f"exemplos:\n  trama-py {command}" in out


def test_split_prints_the_audit_and_keeps_its_status(run):
    who = np.repeat(np.arange(40), 5)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"quem": [f"P{n}" for n in who], "y": rng.normal(size=40)[who] + rng.normal(size=200) / 9})
    table.to_csv("g.csv", index=False)
    status, printed = run("split g.csv --resposta y --saida g")[:2]
    assert status == 0 and "[grupo] 'quem'" in printed and "print(auditar" not in printed
    status, printed = run("auditar g")[:2]
    assert status == 0 and "[grupo] 'quem'" in printed
    assert json.loads(run("split g.csv --resposta y --json")[1])["suspeitas"][0]["colunas"] == ["quem"]

    table.assign(quem=table["quem"].where(table.index % 2 == 0, table["quem"].str.lower())).to_csv("h.csv", index=False)
    status, printed = run("split h.csv --resposta y --estrategia grupo --grupo quem")[:2]
    assert status == 0 and "sob outra grafia" in printed


def test_a_file_with_no_header_and_codes_keeps_them_in_its_sides(run, tmp_path):
    (tmp_path / "t.data").write_text("".join(f"1.{n},{n}\n" for n in range(1, 13)) + "Redutor\n")
    assert "ultima_linha=12" in run("split t.data --resposta ...2 --cabecalho 0")[2]
    assert run("split t.data --resposta ...2 --cabecalho 0 --ultima-linha 12 --texto ...1 --saida s")[::2] == (0, "")
    assert set(pd.concat([tr.ler("s/treino.csv"), tr.ler("s/teste.csv")])["...1"]) == {f"1.{n}" for n in range(1, 13)}
    assert run("auditar s --texto ...1")[0] == 0


def test_a_warning_is_shown_once(run, tmp_path):
    (tmp_path / "t.csv").write_text(",".join(f"c{n}" for n in range(96)) + "\n" + "-," * 95 + "-\n" + "1," * 95 + "1\n")
    assert run("auditar t.csv t.csv")[2].count("Parecem números") == 1


def test_a_factor_has_rs_order(run, tmp_path):
    (tmp_path / "t.csv").write_text(
        "y,x\n" + "".join(f"{y},{n}\n" for n, y in enumerate(["vivo", "óbito"] * 8)), "utf-8"
    )
    run("split t.csv --resposta y --fator y --saida s")
    assert list(tr.ler("s/teste.csv")["y"].cat.categories) == ["óbito", "vivo"]


def test_english(run, monkeypatch):
    for command in ("--idioma en split --help", "split --help --idioma=en"):
        assert run(command)[1].startswith("usage:") and "the table's last line" in run(command)[1]
    assert run("split nada.csv --resposta y --idioma en")[2].startswith("Error: Could not read")
    assert "opção inválida" in run("split v.csv --idioma fr")[2]
    monkeypatch.setenv("TRAMA_IDIOMA", "en")
    assert run("--help")[1].startswith("usage:") and run("--help --idioma pt")[1].startswith("uso:")


def test_help_does_not_load_pandas():
    command = [sys.executable, "-X", "importtime", "-m", "trama_py", "--idioma", "en", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "numpy" not in done.stderr and "pandas" not in done.stderr


def test_a_leak_made_before_the_split_is_reported_once(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"loja": [f"L{n}" for n in rng.integers(30, size=400)], "y": rng.normal(size=400)})
    table.assign(media=table.groupby("loja")["y"].transform("mean")).to_csv("t.csv", index=False)
    (proof,) = json.loads(run("split t.csv --resposta y --json")[1])["provas"]
    status, out, err = run("split t.csv --resposta y --saida s")
    assert status == 0 and proof["mensagem"] in out and proof["mensagem"] not in err
    assert run("auditar s")[0] == 1

"""Everything that the package says has its English, and the choice of language reaches it."""

import ast
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from string import Formatter

import pandas as pd
import pytest

import trama_py as tr
from trama_py.language import CATALOGUES, ENGLISH, say, speaking

from .catalogue import PACKAGE, TEXTS_OF_CALL, messages_by_part, translations_in
from .recordings import ROOT

PARTS = messages_by_part()
SOURCES = {path.relative_to(PACKAGE).as_posix(): path for path in sorted(PACKAGE.rglob("*.py"))}
PORTUGUESE_WORDS = re.compile(r"(^| )(de|da|dos|das|em|na|ou|um|uma|que|para|por|com|sem|tem|é|os) | \w*[ãõçáéíóúêô]")
# Values of an argument or of a result's column, which no language changes.
FIXED_VALUES = re.compile(r"sem teste|desvio padrão|kappa de Cohen")
WITH_PORTUGUESE_DATA = {
    "audit/suspicions/column_names.py",  # Words to look for in a user's table.
    "files/text/times.py",  # The same, in a user's file.
    "cli/parser.py",  # argparse's own English, turned into Portuguese.
    "models/explain/importance.py",  # R's values of the column `medida`.
}
every_part = pytest.mark.parametrize("part", PARTS)


def placeholders(text):
    return {(name, spec, conversion) for _, name, spec, conversion in Formatter().parse(text) if name is not None}


@every_part
def test_the_catalogue_has_every_message_and_no_other(part):
    """`python -m tests.catalogue` updates it."""
    translated = {message for message, english in translations_in(part).items() if all(english)}
    assert translated == set(PARTS[part])


def test_no_catalogue_is_left_from_a_folder_that_is_gone():
    assert {path.stem for path in (CATALOGUES / ENGLISH).glob("*.po")} == set(PARTS)


@every_part
def test_a_translation_has_the_placeholders_of_its_message(part):
    for message, english in translations_in(part).items():
        assert list(map(placeholders, english)) == list(map(placeholders, message)), message


def test_a_message_has_one_translation_wherever_it_stands():
    first_seen = {}
    for part in PARTS:
        for message, english in translations_in(part).items():
            assert first_seen.setdefault(message, english) == english, message


def calls_in(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    return [node for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]


def test_a_message_is_given_every_value_that_it_names():
    """Or else a rare error would turn into a KeyError."""
    lacking = []
    for name, path in SOURCES.items():
        for call in calls_in(path):
            if call.func.id not in ("say", "say_count") or any(keyword.arg is None for keyword in call.keywords):
                continue
            given = {keyword.arg for keyword in call.keywords} | ({"count"} if call.func.id == "say_count" else set())
            for text in call.args[: TEXTS_OF_CALL[call.func.id]]:
                assert not isinstance(text, ast.JoinedStr | ast.BinOp), f"{name}:{call.lineno} builds its message"
                wanted = placeholders(text.value) if isinstance(text, ast.Constant) else ()
                lacking += [
                    (name, call.lineno, field) for field, _, _ in wanted if re.split(r"\W", field)[0] not in given
                ]
    assert lacking == []


def texts_outside_the_catalogue(path):
    """Texts of several words, one of them Portuguese, that are neither messages nor docstrings."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    exempt = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            exempt.add(node.value)
        if isinstance(node, ast.Call):
            exempt.update(node.args[: TEXTS_OF_CALL.get(getattr(node.func, "id", None), 0)])
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if not is_text or node in exempt or FIXED_VALUES.fullmatch(node.value):
            continue
        if PORTUGUESE_WORDS.search(node.value):
            yield node.value


def test_no_portuguese_sentence_bypasses_the_catalogue():
    found = {name: list(texts_outside_the_catalogue(path)) for name, path in SOURCES.items()}
    assert {name: texts for name, texts in found.items() if texts and name not in WITH_PORTUGUESE_DATA} == {}


def refusal(sides):
    with pytest.raises(tr.LeakError) as caught:
        tr.tr_ml_cart(sides.teste, "Species")
    return caught.value


def test_a_refusal_changes_its_words_and_keeps_its_class(sides):
    assert tr.idioma() == "pt"
    portuguese = refusal(sides)
    assert tr.idioma("en") == "en"
    english = refusal(sides)
    assert "teste da divisão" in str(portuguese)
    assert "test of" in str(english)
    assert english.classe == portuguese.classe


def test_numbers_are_written_as_the_language_writes_them(sides):
    assert "74 (74,0%)" in repr(sides)
    tr.idioma("en")
    assert "74 (74.0%)" in repr(sides)
    assert say("{rows:,} {share}", rows=1200, share=0.5) == "1,200 0.5"
    tr.idioma("pt")
    assert say("{rows:,} {share}", rows=1200, share=0.5) == "1.200 0.5"


def test_results_are_the_same_in_both_languages(iris):
    def results():
        split = tr.tr_ml_split(iris, "Species")
        linear, tree = tr.tr_ml_linear(split.treino, "Species"), tr.tr_ml_cart(split.treino, "Species")
        return [
            pd.json_normalize(split.resumo()),
            tr.tr_models_evaluate(linear, split.teste, confianca=0.95),
            tr.tr_models_confusion(linear, split.teste, tabela="métricas"),
            tr.tr_models_coefficients(linear).tabela,
            tr.tr_models_fit_stats(linear),
            tr.tr_models_importance_table(tree),
            tr.tr_ml_rules(tree),
            tr.relatorio({"linear": linear, "tree": tree}, split.teste).metricas,
            tr.usos(split.teste),
        ]

    portuguese = results()
    tr.idioma("en")
    for ours, theirs in zip(results(), portuguese, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def test_the_methods_paragraph_takes_its_own_language_and_leaves_the_choice(sides):
    assert sides.metodos("en").startswith("The data")
    assert tr.idioma() == "pt"
    tr.idioma("en")
    assert sides.metodos().startswith("The data")
    assert sides.metodos("pt").startswith("Os dados")


def test_one_thread_s_language_is_not_another_s():
    with speaking("en"), ThreadPoolExecutor(1) as pool:
        assert (tr.idioma(), pool.submit(tr.idioma).result()) == ("en", "pt")


def test_an_unknown_language_is_refused():
    with pytest.raises(tr.TramaError, match="'pt', 'en'"):
        tr.idioma("fr")
    assert tr.idioma() == "pt"


@pytest.mark.parametrize(("variable", "flags"), [("en", []), ("pt", ["--idioma", "en"])])
def test_the_command_line_speaks_english(variable, flags):
    command = [sys.executable, "-m", "trama_py", "split", "--exemplo", "iris", "--resposta", "Species", *flags]
    environment = {**os.environ, "TRAMA_IDIOMA": variable, "PYTHONUTF8": "1"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, cwd=ROOT, check=True)
    assert "Random split" in done.stdout

"""`metodos`: a split as a paragraph for a paper."""

import platform
from typing import Any

import numpy as np
import pandas as pd

from ... import __version__
from ...language import say, say_count
from ...mark.access import typed_columns
from ...mark.facts import Recipe
from ...mark.mark import ROLES, TEST, TRAIN, VALIDATION, Mark
from ..designs import design_names, drawing_of
from ..designs.base import strata_names
from ..designs.packages.sklearn import share_of_test
from ..recipes import unit_was_altered
from . import writeup_of
from .r_code import as_factor, r_can_name
from .wording import as_percent


def paragraph(recipe: Recipe, summary: dict[str, Any], test: pd.DataFrame, mark: Mark) -> str:
    """`summary` is `resumo()`, and `mark` is the test's."""
    sentences = [_sizes(summary), *_how(recipe)]
    if left_out := summary["linhas_fora"]:
        sentences.append(
            say_count("A margem deixou de fora {count:,} linha.", "A margem deixou de fora {count:,} linhas.", left_out)
        )
    return _joined([*sentences, _provenance(recipe, mark.divisao), _same_rows(recipe, test, mark)])


def paragraph_of_test(test: pd.DataFrame, mark: Mark) -> str:
    """For whoever has the test alone. Its mark knows less of the other sides, and one of R's has no design."""
    split, recipe = mark.split, mark.split.recipe
    if split.train_size is None or recipe.proporcao is None:
        return say(
            "O teste ({test}) vem da divisão de identificador {id}.", test=_rows(split.test_size), id=mark.divisao
        )
    values = {"test": _rows(split.test_size), "training": _rows(split.train_size)}
    if recipe.validacao or len(recipe.corte) == 2:
        sizes = say("Os dados foram divididos em treino, validação e teste ({test}).", **values)
    else:
        sizes = say("Os dados foram divididos em treino ({training}) e teste ({test}).", **values)
    if recipe.estratificada is None:  # An older mark does not say whether the draw had strata, nor so its R call.
        return _joined([sizes, writeup_of(recipe).guarantee(), _provenance(recipe, mark.divisao)])
    return _joined([sizes, *_how(recipe), _provenance(recipe, mark.divisao), _same_rows(recipe, test, mark)])


def _joined(sentences: list[str]) -> str:
    return " ".join(sentence for sentence in sentences if sentence)


def _how(recipe: Recipe) -> list[str]:
    """How the sides were chosen, and what they do not share."""
    writeup = writeup_of(recipe)
    if recipe.propria:
        return [say("Os lados vêm de uma regra própria."), writeup.guarantee()]
    sentences = [writeup.method(bool(recipe.estratificada))]
    if aim := writeup.aim():
        sentences.append(say(aim, share=as_percent(recipe.proporcao or 0)))
    if recipe.validacao and len(recipe.corte) < 2:
        sentences.append(say("A meta da validação era {share}.", share=as_percent(recipe.validacao)))
    return [*sentences, writeup.guarantee()]


def _sizes(summary: dict[str, Any]) -> str:
    sides = {role: summary[role] for role in ROLES if role in summary}
    total = sum(side["linhas"] for side in sides.values()) + summary["linhas_fora"]
    values = {"rows": _rows(total), "training": _size(sides[TRAIN], total), "test": _size(sides[TEST], total)}
    if VALIDATION not in sides:
        return say("Os dados ({rows}) foram divididos em treino ({training}) e teste ({test}).", **values)
    return say(
        "Os dados ({rows}) foram divididos em treino ({training}), validação ({validation}) e teste ({test}).",
        validation=_size(sides[VALIDATION], total),
        **values,
    )


def _rows(count: int) -> str:
    return say_count("{count:,} linha", "{count:,} linhas", count)


def _size(side: dict[str, Any], total: int) -> str:
    figures = [f"{_rows(side['linhas'])}, {as_percent(side['linhas'] / total)}"]
    if "grupos" in side:
        figures.append(say_count("{count:,} grupo", "{count:,} grupos", side["grupos"]))
    if "blocos" in side:
        figures.append(say_count("{count:,} bloco", "{count:,} blocos", side["blocos"]))
    if "inicio" in side:
        figures.append(say("de {first} a {last}", first=side["inicio"], last=side["fim"]))
    return "; ".join(figures)


def _provenance(recipe: Recipe, id: str) -> str:
    libraries = f"Python {platform.python_version()}, pandas {pd.__version__}, NumPy {np.__version__}"
    values = {"id": id, "software": f"trama_py {__version__} ({libraries})", "seed": recipe.seed}
    if recipe.propria:
        return say("A divisão, de identificador {id}, foi marcada no {software}.", **values)
    drawing = drawing_of(recipe)
    if not drawing.draws_at_random:
        return say("A divisão, de identificador {id}, foi feita no {software}.", **values)
    if not drawing.draws_from_r:
        return say("A divisão, de identificador {id}, foi feita no {software}, com a semente {seed}.", **values)
    if not recipe.gerador:
        return say(
            "A divisão, de identificador {id}, foi feita no {software}, com a semente {seed} no gerador do R.", **values
        )
    values["seed"], kind, used = recipe.gerador
    return say(
        "A divisão, de identificador {id}, foi feita no {software}, em sequência no gerador do R (amostrador {kind}), "
        "que partiu da semente {seed} e já tinha dado {used:,} número(s).",
        kind=kind,
        used=used,
        **values,
    )


def _same_rows(recipe: Recipe, test: pd.DataFrame, mark: Mark) -> str:
    """The code that gives them."""
    if recipe.pacote == "sklearn":
        return say("No scikit-learn, as mesmas linhas saem de: {code}", code=_sklearn_code(recipe))
    code = _r_code(recipe, test, mark)
    if not code:
        return say("O trama.ml, do R, não tem chamada para estas linhas.")
    return say(
        "No R, com o pacote {package} e a mesma tabela em dados, as mesmas linhas saem de: {code}",
        package=writeup_of(recipe).r_package(),
        code=code,
    )


def _sklearn_code(recipe: Recipe) -> str:
    arguments = ["dados", f"test_size={share_of_test(recipe.proporcao or 0)}", f"random_state={recipe.seed}"]
    if recipe.estratificar and (recipe.estratificada or recipe.estratos):
        arguments.append(f"stratify=dados[{strata_names(recipe)[0]!r}]")
    return f"treino, teste = train_test_split({', '.join(arguments)})"


def _r_code(recipe: Recipe, test: pd.DataFrame, mark: Mark) -> str:
    names = (recipe.resposta, *recipe.estratos, *design_names(recipe))
    if recipe.propria or not all(map(r_can_name, names)):
        return ""
    is_inner = len(mark.splits) > 1
    if is_inner and design_names(recipe) and unit_was_altered(test, typed_columns(test)):
        return ""  # The split went by values that its table no longer had.
    steps = [*_factors_in_r(recipe, test, mark), writeup_of(recipe).r_code(mark.split.kinds)]
    return "; ".join(steps) if all(steps) else ""


def _factors_in_r(recipe: Recipe, test: pd.DataFrame, mark: Mark) -> list[str]:
    """A step for each category that the draw went by."""
    if design_names(recipe) or not recipe.estratificar:
        return []
    columns = typed_columns(test)
    steps = []
    for name in strata_names(recipe):
        if mark.split.kinds.get(name) == "factor":
            steps.append(as_factor(name, columns.get(name)))
    return steps

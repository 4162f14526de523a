"""`metodos`: a split as a paragraph for a paper."""

import platform
from typing import Any

import numpy as np
import pandas as pd

from ... import __version__
from ...language import say, say_count
from ...mark.facts import Recipe
from ...mark.mark import ROLES, TEST, TRAIN, VALIDATION
from ..designs import OWN_PACKAGE, design_names, design_of
from . import writeup_of
from .r_code import r_can_name
from .wording import as_percent, quoted


def paragraph(recipe: Recipe, summary: dict[str, Any], factors: list[str]) -> str:
    """`summary` is `resumo()`, and `factors` are the columns that R must hold as factors."""
    writeup = writeup_of(recipe)
    sentences = [_sizes(summary)]
    if recipe.propria:
        sentences.append(say("Os lados vêm de uma regra própria."))
    else:
        sentences.append(writeup.method(summary["estratificada"]))
    sentences.append(writeup.guarantee())
    if left_out := summary["linhas_fora"]:
        sentences.append(
            say_count("A margem deixou de fora {count:,} linha.", "A margem deixou de fora {count:,} linhas.", left_out)
        )
    sentences += [_provenance(recipe, summary["divisao"]), _in_r(recipe, factors)]
    return " ".join(sentence for sentence in sentences if sentence)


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
    if not design_of(recipe).draws_at_random:
        return say("A divisão, de identificador {id}, foi feita no {software}.", **values)
    return say(
        "A divisão, de identificador {id}, foi feita no {software}, com a semente {seed} no gerador do R.", **values
    )


def _in_r(recipe: Recipe, factors: list[str]) -> str:
    code = _r_code(recipe)
    if not code:
        return say("O trama.ml, do R, não tem chamada para estas linhas.")
    package = "trama.ml" if recipe.pacote == OWN_PACKAGE else recipe.pacote
    if factors:
        return say(
            "No R, com o pacote {package}, {factors} como fator e a mesma tabela em dados, as mesmas linhas saem de: "
            "{code}",
            package=package,
            factors=quoted(*factors),
            code=code,
        )
    return say(
        "No R, com o pacote {package} e a mesma tabela em dados, as mesmas linhas saem de: {code}",
        package=package,
        code=code,
    )


def _r_code(recipe: Recipe) -> str:
    names = (recipe.resposta, *recipe.estratos, *design_names(recipe))
    if recipe.propria or not all(map(r_can_name, names)):
        return ""
    return writeup_of(recipe).r_code()

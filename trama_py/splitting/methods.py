"""`metodos`: a split as a paragraph for a paper."""

import platform
from typing import Any

import numpy as np
import pandas as pd

from .. import __version__
from ..mark.facts import Recipe
from ..mark.mark import TEST, TRAIN, VALIDATION
from .designs import design_of
from .language import Language
from .r_code import r_can_name

_SIDES = {TRAIN: ("treino", "training"), VALIDATION: ("validação", "validation"), TEST: ("teste", "test")}
_UNITS = {"linhas": ("linha", "row"), "grupos": ("grupo", "group"), "blocos": ("bloco", "block")}


def paragraph(recipe: Recipe, summary: dict[str, Any], factors: list[str], say: Language) -> str:
    """`summary` is `resumo()`, and `factors` are the columns that R must hold as factors."""
    design = design_of(recipe)
    sides = {role: summary[role] for role in _SIDES if role in summary}
    total = sum(side["linhas"] for side in sides.values()) + summary["linhas_fora"]
    sizes = say.series(f"{say(*_SIDES[role])} ({_size(side, total, say)})" for role, side in sides.items())
    rows = _count(total, "linhas", say)
    sentences = [say(f"Os dados ({rows}) foram divididos em {sizes}.", f"The data ({rows}) were split into {sizes}.")]
    if recipe.propria:
        sentences.append(say("Os lados vêm de uma regra própria.", "The sides come from a rule of our own."))
    else:
        sentences.append(design.method(recipe, summary["estratificada"], say))
    sentences.append(design.guarantee(recipe, say))
    if left_out := summary["linhas_fora"]:
        rows = _count(left_out, "linhas", say)
        sentences.append(say(f"A margem deixou de fora {rows}.", f"The margin left out {rows}."))
    sentences.append(_provenance(recipe, summary["divisao"], say))
    return " ".join(filter(None, [*sentences, _in_r(recipe, factors, say)]))


def _count(count: int, unit: str, say: Language) -> str:
    return f"{say.number(count)} {say(*_UNITS[unit])}{'s' * (count != 1)}"


def _size(side: dict[str, Any], total: int, say: Language) -> str:
    parts = [f"{_count(side['linhas'], 'linhas', say)}, {say.percent(side['linhas'] / total)}"]
    parts += [_count(side[unit], unit, say) for unit in ("grupos", "blocos") if unit in side]
    if "inicio" in side:
        parts.append(say("de {inicio} a {fim}", "from {inicio} to {fim}").format(**side))
    return "; ".join(parts)


def _provenance(recipe: Recipe, id: str, say: Language) -> str:
    versions = (
        f"trama_py {__version__} (Python {platform.python_version()}, pandas {pd.__version__}, NumPy {np.__version__})"
    )
    drawn = design_of(recipe).draws_at_random and not recipe.propria
    seed = say(f", com a semente {recipe.seed} no gerador do R", f", with seed {recipe.seed} in R's generator") * drawn
    verb = say("marcada", "marked") if recipe.propria else say("feita", "made")
    return say(
        f"A divisão, de identificador {id}, foi {verb} no {versions}{seed}.",
        f"The split, whose identifier is {id}, was {verb} with {versions}{seed}.",
    )


def _in_r(recipe: Recipe, factors: list[str], say: Language) -> str:
    design = design_of(recipe)
    names = (recipe.resposta, *recipe.estratos, *design.names_in(recipe))
    code = "" if recipe.propria or not all(map(r_can_name, names)) else design.r_code(recipe)
    if not code:
        return say("O trama.ml, do R, não tem chamada para estas linhas.", "R's trama.ml has no call for these rows.")
    package = "trama.ml" if recipe.pacote == Recipe.pacote else recipe.pacote
    typed = f", {say.names(*factors)} {say('como fator', 'as a factor')}" if factors else ""
    return say(
        f"No R, com o pacote {package}{typed} e a mesma tabela em dados, as mesmas linhas saem de: {code}",
        f"In R, with the package {package}{typed} and the same table in dados, the same rows come from: {code}",
    )

"""The summary of a split: what it says of each side, and its heading and tables."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ...display.report import Block, percent
from ...errors import TramaError
from ...language import say
from ...mark.access import typed_columns
from ...mark.facts import Recipe
from ...mark.following import unit_columns
from ...mark.mark import ROLES
from ...table.column import Column
from ...table.frames import names_of
from ...table.kinds import CLASSES
from ...table.levels import few_whole_values
from ..designs import OWN_PACKAGE, design_names
from . import writeup_of
from .pictures.response import class_counts
from .wording import in_a_title

_CLASSES_SHOWN = 12

Facts = dict[str, Any]


def facts_of(side: pd.DataFrame, recipe: Recipe) -> Facts:
    """The sides are the user's to change, so a column may be gone or have gaps by now."""
    facts: Facts = {"linhas": len(side)}
    if not len(side):
        return facts
    columns = typed_columns(side, {recipe.resposta, *design_names(recipe)} & set(names_of(side)))
    if recipe.resposta in columns and _has_classes(columns[recipe.resposta]):
        facts["classes"] = class_counts(columns[recipe.resposta])
    with suppress(TramaError):
        facts |= writeup_of(replace(recipe, estratos=())).side_facts(columns | (unit_columns(side) or {}))
    return facts


def _has_classes(response: Column) -> bool:
    if response.missing().any():
        return False
    return response.kind in CLASSES or few_whole_values(response)


def summary_blocks(recipe: Recipe, summary: Facts) -> list[Block]:
    """`summary` is `resumo()`."""
    sides = {role: summary[role] for role in ROLES if role in summary}
    left_out = summary["linhas_fora"]
    blocks: list[Block] = [_headline(recipe, summary), _sizes_grid(sides, left_out)]
    if left_out:
        blocks.append(
            say("{count} linha(s) caem na margem e ficaram fora de todos os lados (linhas_fora).", count=left_out)
        )
    if _all_have(sides, "classes"):
        blocks += _class_blocks(recipe.resposta, sides)
    if skipped := summary["linhas_de_titulo"]:
        blocks.append(say("No arquivo, {count} linha(s) de título acima do cabeçalho foram ignoradas.", count=skipped))
    return [*blocks, *summary["notas"]]


def _all_have(sides: dict[str, Facts], fact: str) -> bool:
    return all(fact in side for side in sides.values())


def _headline(recipe: Recipe, summary: Facts) -> str:
    if recipe.propria:
        return f"{_own_rule_title(recipe)} (id {summary['divisao']})"
    settings = []
    if not recipe.corte:
        settings.append(say("proporção {share}", share=summary["proporcao"]))
    if recipe.validacao and len(recipe.corte) < 2:
        settings.append(say("validação {share}", share=recipe.validacao))
    if summary["seed"] is not None:
        settings.append(f"seed {summary['seed']}")
    elif recipe.gerador:
        seed, _, used = recipe.gerador
        settings.append(say("set_seed({seed}) após {used} número(s)", seed=seed, used=used))
    if recipe.pacote != OWN_PACKAGE:
        settings.append(say("como no {package}", package=recipe.pacote))
    settings.append(f"id {summary['divisao']}")
    return f"{writeup_of(recipe).title(summary['estratificada'])} ({', '.join(settings)})"


def _own_rule_title(recipe: Recipe) -> str:
    if recipe.ordem:
        return say("Divisão por regra própria, temporal, por {order}", order=recipe.ordem)
    if recipe.grupo:
        return say("Divisão por regra própria, por grupo de {groups}", groups=in_a_title(recipe.grupo))
    return say("Divisão por regra própria")


def _sizes_grid(sides: dict[str, Facts], left_out: int) -> Block:
    grid: list[list[object]] = [["", *sides]]
    for fact, title in {"linhas": say("linhas"), "grupos": say("grupos"), "blocos": say("blocos")}.items():
        if _all_have(sides, fact):
            counts = [side[fact] for side in sides.values()]
            total = sum(counts) + left_out if fact == "linhas" else sum(counts)
            grid.append([title, *(f"{count} ({percent(count, total)})" for count in counts)])
    for fact, title in {"inicio": say("de"), "fim": say("até")}.items():
        if _all_have(sides, fact):
            grid.append([title, *(side[fact] for side in sides.values())])
    return grid


def _class_blocks(response: str, sides: dict[str, Facts]) -> list[Block]:
    classes = list(dict.fromkeys(name for side in sides.values() for name in side["classes"]))
    grid: list[list[object]] = [[response, *sides]]
    for name in classes[:_CLASSES_SHOWN]:
        counts = [(side["classes"].get(name, 0), side["linhas"]) for side in sides.values()]
        grid.append([name, *(f"{count} ({percent(count, rows)})" for count, rows in counts)])
    if len(classes) <= _CLASSES_SHOWN:
        return [grid]
    return [grid, say("E mais {count} classe(s).", count=len(classes) - _CLASSES_SHOWN)]

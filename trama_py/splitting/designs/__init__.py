"""One class a design, and the table that names them."""

from collections.abc import Collection

from ...arguments import choice, exact_choice, is_blank
from ...errors import error, shown
from ...mark.facts import Recipe
from .at_random import AtRandom
from .base import Design
from .by_group import ByGroup
from .by_stratified_group import ByStratifiedGroup
from .in_time import InTime

DESIGNS: dict[str, type[Design]] = {
    "aleatoria": AtRandom,
    "temporal": InTime,
    "grupo": ByGroup,
    "grupo_estratificado": ByStratifiedGroup,
}


def design_of(recipe: Recipe) -> type[Design]:
    """A stored mark may name a design of a later release."""
    return DESIGNS[exact_choice("estrategia", recipe.estrategia, DESIGNS)]


def asked_recipe(estrategia: str | None, ordem: str, grupo: str, options: Collection[str] = DESIGNS) -> Recipe | None:
    """What the caller asked for, or None for nothing. The design checks the columns."""
    if estrategia is not None:
        return Recipe(choice("estrategia", estrategia, options), ordem, (grupo,))
    meant = [
        f'estrategia="{strategy}" para usar {argument}={shown(value)}'
        for strategy, argument, value in (("temporal", "ordem", ordem), ("grupo", "grupo", grupo))
        if not is_blank(value)
    ]
    if meant:
        message = f"Falta `estrategia`: sem ela o sorteio ignoraria essa coluna. Passe {' ou '.join(meant)}."
        raise error("bad_option", message)
    return None

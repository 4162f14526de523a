"""One class a design, and the table that names them."""

from collections.abc import Iterable

from ...arguments import choice, exact_choice, is_blank
from ...errors import error, listed, shown
from ...mark.facts import Recipe
from .at_random import AtRandom
from .base import Design
from .by_group import ByGroup
from .by_stratified_group import ByStratifiedGroup
from .in_space import InSpace
from .in_time import InTime
from .packages.caret import Caret
from .packages.catools import CaTools
from .packages.rsample import Rsample, RsampleGroups

DESIGNS: dict[str, type[Design]] = {
    "aleatoria": AtRandom,
    "temporal": InTime,
    "grupo": ByGroup,
    "grupo_estratificado": ByStratifiedGroup,
    "espacial": InSpace,
}
PACKAGES: dict[str, dict[str, type[Design]]] = {
    "trama": DESIGNS,
    "rsample": {"aleatoria": Rsample, "grupo": RsampleGroups},
    "caret": {"aleatoria": Caret},
    "caTools": {"aleatoria": CaTools},
}


def design_of(recipe: Recipe) -> type[Design]:
    """A stored mark may name a design of a later release."""
    designs = PACKAGES[exact_choice("pacote", recipe.pacote, PACKAGES)]
    if exact_choice("estrategia", recipe.estrategia, DESIGNS) not in designs:
        message = (
            f'pacote="{recipe.pacote}" não sorteia com estrategia="{recipe.estrategia}", só com {listed(designs)}.'
        )
        raise error("bad_option", f"{message} Tire `pacote`.")
    return designs[recipe.estrategia]


def design_names(recipe: Recipe) -> tuple[str, ...]:
    """The columns that the recipe's design goes by; none if it holds out rows alone."""
    return design_of(recipe).names_in(recipe)


def asked_recipe(estrategia: str | None, ordem: str, grupo: object) -> Recipe | None:
    """What the caller asked for, or None for nothing. The design checks the columns."""
    meant = [
        f'estrategia="{strategy}" para usar {argument}={shown(names[0] if len(names) == 1 else list(names))}'
        for strategy, argument, value in (("temporal", "ordem", ordem), ("grupo", "grupo", grupo))
        if (names := several(value))
    ]
    if estrategia is None:
        if meant:
            message = f"Falta `estrategia`: sem ela o sorteio ignoraria essa coluna. Passe {' ou '.join(meant)}."
            raise error("bad_option", message)
        return None
    recipe = Recipe(choice("estrategia", estrategia, DESIGNS), ordem, several(grupo))
    if meant and DESIGNS[recipe.estrategia] is InSpace:  # R's strategies ignore them, as R does.
        raise error("bad_option", f"A divisão espacial vai por `coordenadas`. Passe {' ou '.join(meant)}.")
    return recipe


def several(given: object) -> tuple:
    """An argument that takes one value or a list."""
    if isinstance(given, set | frozenset):
        return tuple(sorted(given, key=str))
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return tuple(given)
    return () if is_blank(given) else (given,)

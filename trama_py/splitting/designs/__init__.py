"""One class a design, and the tables that name them."""

from collections.abc import Iterable

from ...arguments import choice, exact_choice, is_blank
from ...errors import error, listed, shown, warn
from ...language import say, to_say
from ...mark.facts import Recipe
from .at_random import AtRandom
from .base import Design, Drawing
from .by_group import ByGroup
from .by_stratified_group import ByStratifiedGroup
from .in_space import InSpace
from .in_time import InTime
from .packages.caret import Caret
from .packages.catools import CaTools
from .packages.rsample import Rsample, RsampleGroups
from .packages.sklearn import Sklearn
from .stable import Stable

DESIGNS: dict[str, type[Design]] = {
    "aleatoria": AtRandom,
    "temporal": InTime,
    "grupo": ByGroup,
    "grupo_estratificado": ByStratifiedGroup,
    "espacial": InSpace,
    "estavel": Stable,
}
# Another package only draws the sides. What comes after the split follows the strategy's design.
OTHER_PACKAGES: dict[str, dict[str, type[Drawing]]] = {
    "rsample": {"aleatoria": Rsample, "grupo": RsampleGroups},
    "caret": {"aleatoria": Caret},
    "caTools": {"aleatoria": CaTools},
    "sklearn": {"aleatoria": Sklearn},
}
OWN_PACKAGE = Recipe.pacote
PACKAGES = (OWN_PACKAGE, *OTHER_PACKAGES)

_STRATEGIES_OF_R = ("aleatoria", "temporal", "grupo", "grupo_estratificado")
_SPARE_COLUMNS = {
    "ordem": to_say(
        'Com estrategia="{strategy}", `ordem` não tem efeito, e o treino pode vir depois do teste. Tire `ordem`. Para '
        'testar no futuro, passe só estrategia="temporal" e `ordem`.'
    ),
    "grupo": to_say(
        'Com estrategia="{strategy}", `grupo` não separa ninguém: um mesmo grupo pode ficar nos dois lados. Tire '
        '`grupo`. Para testar em grupos novos, passe só estrategia="grupo" e `grupo`.'
    ),
}


def design_of(recipe: Recipe) -> type[Design]:
    """It is checked, since a stored mark may name a design of a later release."""
    return DESIGNS[exact_choice("estrategia", recipe.estrategia, DESIGNS)]


def drawing_of(recipe: Recipe) -> type[Drawing]:
    """What draws the recipe's sides: its design, unless it names another package."""
    if exact_choice("pacote", recipe.pacote, PACKAGES) == OWN_PACKAGE:
        return design_of(recipe)
    drawings = OTHER_PACKAGES[recipe.pacote]
    if recipe.estrategia not in drawings:
        message = say(
            'pacote="{package}" não sorteia com estrategia="{strategy}", só com {strategies}. Tire `pacote`.',
            package=recipe.pacote,
            strategy=recipe.estrategia,
            strategies=listed(drawings),
        )
        raise error("bad_option", message)
    return drawings[recipe.estrategia]


def design_names(recipe: Recipe) -> tuple[str, ...]:
    """The columns that the recipe's design goes by; none if it holds out rows alone."""
    return design_of(recipe).names_in(recipe)


def asked_recipe(estrategia: str | None, ordem: str, grupo: object) -> Recipe | None:
    """What the caller asked for, or None for nothing. The design checks the columns."""
    if estrategia is not None:
        recipe = Recipe(choice("estrategia", estrategia, DESIGNS), ordem, several(grupo))
        _check_spare_columns(recipe)
        return recipe
    ways_out = []
    if several(ordem):
        ways_out.append(say('Passe estrategia="temporal" para usar ordem={order}.', order=shown(ordem)))
    if several(grupo):
        ways_out.append(say('Passe estrategia="grupo" para usar grupo={group}.', group=shown(grupo)))
    if ways_out:
        fault = say("Falta `estrategia`: sem ela o sorteio ignoraria essa coluna.")
        raise error("bad_option", " ".join([fault, *ways_out]))
    return None


def _check_spare_columns(recipe: Recipe) -> None:
    """An `ordem` or a `grupo` that the strategy does not go by. Where R ignores it, the call keeps R's rows."""
    for argument, sentence in _SPARE_COLUMNS.items():
        if not several(getattr(recipe, argument)) or argument in design_of(recipe).needs:
            continue
        message = say(sentence, strategy=recipe.estrategia)
        if recipe.estrategia not in _STRATEGIES_OF_R:
            raise error("bad_option", message)
        warn(message)


def several(given: object) -> tuple:
    """An argument that takes one value or a list."""
    if isinstance(given, set | frozenset):
        return tuple(sorted(given, key=str))
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return tuple(given)
    return () if is_blank(given) else (given,)

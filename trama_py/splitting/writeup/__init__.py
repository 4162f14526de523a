"""What is said and drawn of a split: its summary, its picture, its paragraph for a paper and its R code."""

from ...arguments import exact_choice
from ...mark.facts import Recipe
from .at_random import RandomWriteup
from .base import Writeup
from .by_group import GroupWriteup, StableWriteup, StratifiedGroupWriteup
from .in_space import SpaceWriteup
from .in_time import TimeWriteup

WRITEUPS: dict[str, type[Writeup]] = {
    "aleatoria": RandomWriteup,
    "temporal": TimeWriteup,
    "grupo": GroupWriteup,
    "grupo_estratificado": StratifiedGroupWriteup,
    "espacial": SpaceWriteup,
    "estavel": StableWriteup,
}


def writeup_of(recipe: Recipe) -> Writeup:
    """Each strategy has its own, so that none is described in another's words."""
    return WRITEUPS[exact_choice("estrategia", recipe.estrategia, WRITEUPS)](recipe)

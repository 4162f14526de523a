"""What is said and drawn of a split: its summary, its picture, its paragraph for a paper and its R code."""

from ...arguments import exact_choice
from ...mark.facts import Recipe
from .base import Writeup
from .strategies import GroupWriteup, RandomWriteup, SpaceWriteup, StableWriteup, StratifiedGroupWriteup, TimeWriteup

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

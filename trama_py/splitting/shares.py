"""`proporcao` and `validacao` as the shares of two splits, one after the other."""

from fractions import Fraction

from ..mark.facts import Recipe
from .language import Language


def shares_of(recipe: Recipe) -> tuple[float, float]:
    """All that is not the test, added as a person would, and training's part of that."""
    training, validation = Fraction(repr(recipe.proporcao)), Fraction(repr(recipe.validacao))
    return float(training + validation), float(training / (training + validation))


def shares_asked(recipe: Recipe, unit: str, say: Language) -> str:
    """`unit` is what they are shares of, with its preposition."""
    shares = [f"{say.percent(recipe.proporcao or 0)} {unit} {say('para o treino', 'for training')}"]
    if recipe.validacao:
        shares.append(f"{say.percent(recipe.validacao)} {say('para a validação', 'for validation')}")
    return f"{say('visando', 'aiming at')} {say.series(shares)}"

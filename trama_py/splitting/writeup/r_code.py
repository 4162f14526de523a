"""Values as R code. A user's text is only ever a string in it."""

from fractions import Fraction

from ...mark.facts import Recipe
from ...table.column import Column
from ..designs.base import shares_of


def r_call(function: str, *first: str, **arguments: object) -> str:
    """`first` are code, and `arguments` are values."""
    named = (f"{name} = {r_value(value)}" for name, value in arguments.items())
    return f"{function}({', '.join([*first, *named])})"


def r_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return '"' + "".join(map(_escaped, value)) + '"'
    if isinstance(value, tuple):
        return f"c({', '.join(map(r_value, value))})"
    if isinstance(value, float) and len(repr(value)) > 8:
        # R may read a long decimal as the next double, and the floor rule would then give a row more or less.
        ratio = Fraction(value).limit_denominator(10**9)
        return f"{ratio.numerator} / {ratio.denominator}" if float(ratio) == value else value.hex()
    return repr(value)


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{{{ord(character):x}}}"


def r_column(name: str) -> str:
    return f"dados[[{r_value(name)}]]"


def r_can_name(name: str) -> bool:
    return bool(name) and not any(character == "\0" or "\ud800" <= character <= "\udfff" for character in name)


def trama_code(recipe: Recipe, **design: object) -> str:
    """trama.ml's call. It has no validation side, which is the test of a second call."""
    if recipe.gerador and "seed" in design:
        return ""  # It sets its own seed, and cannot go on from another draw.
    if any(name != name.strip() for name in (recipe.ordem, *recipe.grupo)):
        return ""  # R trims these.

    def call(table: str, share: object) -> str:
        return r_call("tr_ml_split", table, resposta=recipe.resposta, proporcao=share, **design)

    if not recipe.validacao:
        return f"divisao <- {call('dados', recipe.proporcao)}"
    first, second = shares_of(recipe)
    return (
        f"divisao <- {call('dados', first)}; resto <- {call('divisao$treino', second)}; "
        "divisao <- list(treino = resto$treino, validacao = resto$teste, teste = divisao$teste)"
    )


def seeded(recipe: Recipe, variable: str, call: str) -> str:
    if not recipe.gerador:
        return f"set.seed({recipe.seed}); {variable} <- {call}"
    seed, kind, used = recipe.gerador
    steps = [r_call("set.seed", str(seed), **{"sample.kind": kind})]
    if used:
        steps.append(f"invisible(runif({used}))")
    return "; ".join([*steps, f"{variable} <- {call}"])


def as_factor(name: str, column: Column | None) -> str:
    """With its levels in the category's own order, on which the rows may depend. Empty if R cannot name them."""
    if column is None or column.kind != "factor":  # The side was changed since, and has lost the levels.
        return f"{r_column(name)} <- factor({r_column(name)})"
    levels = tuple(dict.fromkeys(Column(column.values.categories.array).text().to_pylist()))
    if not all(r_can_name(level) for level in levels if level):
        return ""
    return f"{r_column(name)} <- {r_call('factor', r_column(name), levels=levels)}"

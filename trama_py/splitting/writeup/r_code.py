"""The R code that gives a split's rows, or none. A user's text is only ever a string in it."""

from collections.abc import Mapping
from fractions import Fraction

from ...mark.facts import Recipe
from ...mark.mark import ROLES
from ...rows.stable_ids import HEX_DIGITS
from ...table.column import Column
from ..designs.base import shares_of, strata_names

_AS_DIGITS = 'sprintf(ifelse({0} %% 1 == 0, "%.0f", "%.15g"), {0})'


def at_random(recipe: Recipe) -> str:
    strata = strata_names(recipe)[0]
    if recipe.pacote == "rsample":
        function = "rsample::initial_validation_split" if recipe.validacao else "rsample::initial_split"
        shares = (recipe.proporcao, recipe.validacao) if recipe.validacao else recipe.proporcao
        by_strata = {"strata": strata} if recipe.estratificar else {}
        return _seeded(recipe, "divisao", r_call(function, "dados", prop=shares, **by_strata))
    if recipe.pacote == "caret":
        call = r_call("caret::createDataPartition", r_column(strata), p=recipe.proporcao, list=False)
        return _seeded(recipe, "no_treino", call)
    if recipe.pacote == "caTools":
        call = r_call("caTools::sample.split", r_column(strata), SplitRatio=recipe.proporcao)
        return _seeded(recipe, "no_treino", call)
    if recipe.pacote == "trama" and not recipe.estratos:
        return _in_trama(recipe, estratificar=bool(recipe.estratificada), seed=recipe.seed)
    return ""


def in_time(recipe: Recipe) -> str:
    return "" if recipe.corte or recipe.margem else _in_trama(recipe, estrategia="temporal", ordem=recipe.ordem)


def by_group(recipe: Recipe) -> str:
    if len(recipe.grupo) > 1:
        return ""
    if recipe.pacote == "rsample":
        call = r_call("rsample::group_initial_split", "dados", group=recipe.grupo[0], prop=recipe.proporcao)
        return _seeded(recipe, "divisao", call)
    return _in_trama(recipe, estrategia="grupo", grupo=recipe.grupo[0], seed=recipe.seed)


def stable(recipe: Recipe, kinds: Mapping[str, str]) -> str:
    # Left to itself, `paste` would write 100000 as 1e+05.
    ids = [_AS_DIGITS.format(r_column(name)) if kinds[name] == "number" else r_column(name) for name in recipe.grupo]
    key = r_call("paste", r_value(str(recipe.seed)), *ids, sep=":")
    place = f"strtoi(substr(cli::hash_xxhash64({key}), 1, {HEX_DIGITS}), 16) / 16^{HEX_DIGITS}"
    if not recipe.validacao:
        return f'lado <- ifelse({place} < {r_value(recipe.proporcao)}, "treino", "teste")'
    return f"lado <- {r_value(ROLES)}[1 + findInterval({place}, {r_value((recipe.proporcao, shares_of(recipe)[0]))})]"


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


def _in_trama(recipe: Recipe, **design: object) -> str:
    """trama.ml's call. It has no validation side, which is the test of a second call."""
    if recipe.gerador:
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


def _seeded(recipe: Recipe, variable: str, call: str) -> str:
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

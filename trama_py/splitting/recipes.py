"""The recipe that a call comes to: what it asks for, over what its table inherits."""

from dataclasses import fields, replace
from typing import Any

from ..arguments import LARGEST_INTEGER, choice, is_blank
from ..errors import error, listed, shown
from ..language import say, to_say
from ..mark.facts import Recipe
from ..mark.following import unit_columns
from ..mark.mark import Mark
from ..table.frames import Columns, Table
from .designs import DESIGNS, OWN_PACKAGE, PACKAGES, design_names, design_of, drawing_of, several

WRITE_RANDOM = to_say('Para o sorteio de linhas do R, que aqui pode vazar, passe estrategia="aleatoria".')
_BY_GROUPS = ("grupo", "grupo_estratificado", "estavel")
_LISTS = ("estratos", "corte", "coordenadas")
_STORED = {field.name for field in fields(Recipe)}


def inherited_recipe(mark: Mark | None) -> Recipe:
    """That of the nearest split, among those that made the table, that holds out more than rows; or else its strata."""
    if mark is None:
        return Recipe()
    for split in reversed(mark.splits):
        if design_names(split.recipe):
            return replace(split.recipe, corte=(), validacao=0, pacote=OWN_PACKAGE, propria=False, gerador=())
    return Recipe(estratos=mark.splits[-1].recipe.estratos)


def followed_recipe(
    asked: Recipe | None, mark: Mark | None, columns: Columns, for_random: str = WRITE_RANDOM
) -> Recipe:
    """Writing out the design that the table already has changes nothing, so its margin and its blocks stay.

    `for_random` is a sentence for `say`, on how the caller's user asks for R's draw of rows.
    """
    inherited = inherited_recipe(mark)
    if asked and not _restates(asked, inherited):
        if asked.grupo or asked.estrategia not in _BY_GROUPS:
            return asked
        return replace(asked, grupo=inherited.grupo)  # Another way to draw the same groups.
    if gone := [name for name in design_names(inherited) if name not in columns]:
        fault = say(
            'A tabela vem de uma divisão com estrategia="{strategy}", pela coluna {names}, que já não está nela '
            "como era. Mantenha essa coluna.",
            strategy=inherited.estrategia,
            names=listed(gone),
        )
        raise error("unknown_column", f"{fault} {say(for_random)}")
    if any(name not in columns for name in inherited.estratos):
        return replace(inherited, estratos=())  # Strata only make the sides alike, so nothing leaks without them.
    return inherited


def _restates(asked: Recipe, inherited: Recipe) -> bool:
    """Whether the call names the inherited strategy, with its columns or with none."""
    names = list(design_names(inherited))
    if not names or asked.estrategia != inherited.estrategia:
        return False
    written = [str(name).strip() for name in design_names(asked) if not is_blank(name)]
    return not written or written == names


def with_options(recipe: Recipe, **options: Any) -> Recipe:
    """With the arguments beyond R's, None where not given. The design checks their values."""
    stored = {}
    for name, value in options.items():
        if name in _LISTS:
            value = several(value) or None
        if value is None:
            continue
        _check_taken(name, recipe)
        if name in _STORED:
            stored[name] = value
    return replace(recipe, **stored) if stored else recipe


def _check_taken(argument: str, recipe: Recipe) -> None:
    if argument in drawing_of(recipe).takes:
        return
    if recipe.pacote != OWN_PACKAGE:
        message = say('pacote="{package}" não aceita `{name}`. Tire `{name}`.', name=argument, package=recipe.pacote)
        raise error("bad_option", message)
    *first, last = (f'estrategia="{name}"' for name, design in DESIGNS.items() if argument in design.takes)
    message = say(
        '`{argument}` não se aplica a estrategia="{strategy}". Passe {others}, ou tire `{argument}`.',
        argument=argument,
        strategy=recipe.estrategia,
        others=say("{first} ou {last}", first=", ".join(first), last=last) if first else last,
    )
    raise error("bad_option", message)


def with_unit(columns: Columns, table: Table, inherited: Recipe, writes_design: bool, writes_lengths: bool) -> Columns:
    """With the unit's columns as they were at the split, whose lengths are in that scale. A call means today's."""
    names = design_names(inherited)
    has_lengths = bool(inherited.margem or inherited.bloco)
    means_today = writes_lengths or (writes_design and not has_lengths)
    if not names or (means_today and columns.keys() >= set(names)):
        return columns
    known = unit_columns(table)
    if known is None:
        return {name: column for name, column in columns.items() if name not in names}
    return columns | known


def with_unused_seed(recipe: Recipe, parent: Mark | None) -> Recipe:
    """The seed of a stable split would send all of its own training side to training again."""
    if parent is None or recipe.estrategia != "estavel":
        return recipe
    used = {split.recipe.seed for split in parent.splits if split.recipe.estrategia == "estavel"}
    seed = recipe.seed or 0
    while seed in used:
        seed = (seed + 1) % LARGEST_INTEGER
    return replace(recipe, seed=seed)


def package_named(pacote: object) -> str:
    by_lower_case = {name.lower(): name for name in PACKAGES}
    return by_lower_case[choice("pacote", pacote, by_lower_case)]


def check_not_in_index(table: Table, recipe: Recipe, columns: Columns) -> None:
    """The index is no part of a row, so no design can go by it."""
    for name in (*design_names(recipe), *recipe.estratos):
        if str(name) in columns or str(name).strip() in columns:
            continue
        goes_by_time = "corte" in design_of(recipe).takes
        if goes_by_time and table.index.inferred_type.startswith(("date", "period")):
            fault = say("A tabela não tem a coluna {name}, e as datas estão no índice.", name=shown(name))
        elif str(name) in [str(level) for level in table.index.names if level]:
            fault = say("A tabela não tem a coluna {name}, e esse nome está no índice.", name=shown(name))
        else:
            continue
        way_out = say("Traga o índice para as colunas, com dados.reset_index(), e passe o nome dessa coluna.")
        raise error("blank_param" if is_blank(name) else "unknown_column", f"{fault} {way_out}")

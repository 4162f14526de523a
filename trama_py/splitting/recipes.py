"""The recipe that a call comes to: what it asks for, over what its table inherits."""

from dataclasses import fields, replace
from typing import Any

from ..arguments import choice, is_blank
from ..errors import error, listed, shown
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..table.frames import Columns, Table
from .designs import DESIGNS, PACKAGES, design_names, design_of, several

WRITE_RANDOM = 'passe estrategia="aleatoria"'
_PLAIN = Recipe()
_LISTS = ("estratos", "corte", "coordenadas")
_STORED = {field.name for field in fields(Recipe)}


def inherited_recipe(mark: Mark | None) -> Recipe:
    """That of the nearest split, among those that made the table, that holds out more than rows; or else its strata."""
    recipes = [split.recipe for split in reversed(mark.splits if mark else ())]
    for recipe in recipes:
        if design_names(recipe):
            return replace(recipe, corte=(), validacao=0, pacote=_PLAIN.pacote, propria=False)
    return Recipe(estratos=recipes[0].estratos) if recipes else _PLAIN


def followed_recipe(
    asked: Recipe | None, mark: Mark | None, columns: Columns, for_random: str = WRITE_RANDOM
) -> Recipe:
    """Writing out the design that the table already has changes nothing, so its margin and its blocks stay."""
    recipe = inherited_recipe(mark)
    names = design_names(recipe)
    if asked:
        written = [str(name).strip() for name in design_names(asked) if not is_blank(name)]
        if not names or asked.estrategia != recipe.estrategia or written not in ([], list(names)):
            return asked
    if gone := [name for name in names if name not in columns]:
        raise error(
            "unknown_column",
            f'A tabela vem de uma divisão com estrategia="{recipe.estrategia}", pela coluna {listed(gone)}, que já não '
            f"está nela. Mantenha essa coluna. Para o sorteio de linhas do R, que aqui pode vazar, {for_random}.",
        )
    # Strata only make the sides alike, so nothing leaks where they are gone.
    return recipe if columns.keys() >= set(recipe.estratos) else replace(recipe, estratos=())


def with_options(recipe: Recipe, **options: Any) -> Recipe:
    """With the arguments beyond R's, None where not given. The design checks their values."""
    given: dict[str, Any] = {
        name: several(value) if name in _LISTS else value for name, value in options.items() if value is not None
    }
    given = {name: value for name, value in given.items() if name not in _LISTS or value}
    if not given:
        return recipe
    for name in given:
        if name in design_of(recipe).takes:
            continue
        if name in DESIGNS[recipe.estrategia].takes:
            chosen = f'pacote="{recipe.pacote}" e estrategia="{recipe.estrategia}"'
            raise error("bad_option", f"`{name}` não se aplica com {chosen}. Tire `{name}`, ou tire `pacote`.")
        others = " ou ".join(f'estrategia="{other}"' for other, design in DESIGNS.items() if name in design.takes)
        message = f'`{name}` não se aplica a estrategia="{recipe.estrategia}". Passe {others}, ou tire `{name}`.'
        raise error("bad_option", message)
    return replace(recipe, **{name: value for name, value in given.items() if name in _STORED})


def package_named(pacote: object) -> str:
    by_lower_case = {name.lower(): name for name in PACKAGES}
    return by_lower_case[choice("pacote", pacote, by_lower_case)]


def check_not_in_index(table: Table, recipe: Recipe, columns: Columns) -> None:
    """The index is no part of a row, so no design can go by it."""
    for name in (*design_names(recipe), *recipe.estratos):
        if str(name) in columns or str(name).strip() in columns:
            continue
        has_dates = "corte" in design_of(recipe).takes and table.index.inferred_type.startswith(("date", "period"))
        if has_dates or str(name) in map(str, filter(None, table.index.names)):
            raise error(
                "blank_param" if is_blank(name) else "unknown_column",
                f"A tabela não tem a coluna {shown(name)}, e {'as datas estão' if has_dates else 'esse nome está'} no "
                "índice. Traga o índice para as colunas, com dados.reset_index(), e passe o nome dessa coluna.",
            )

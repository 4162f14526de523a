"""The recipe that a call comes to: what it asks for, over what its table inherits."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arguments import LARGEST_INTEGER, choice, is_blank
from ..errors import TramaError, error, listed, shown
from ..language import say, to_say
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.following import unit_columns
from ..mark.mark import Mark
from ..rows.hashes import have_same_cells
from ..table.frames import Columns, Table, names_of
from .cuts_and_lengths import as_number
from .designs import DESIGNS, OWN_PACKAGE, PACKAGES, design_names, design_of, drawing_of, several
from .designs.by_group import ByGroup
from .designs.in_time import instants_of

WRITE_RANDOM = to_say('Para o sorteio de linhas do R, que aqui pode vazar, passe estrategia="aleatoria".')
_IN_THE_COLUMNS_SCALE = ("corte", "margem", "bloco", "coordenadas", "horizonte", "janela")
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
        if asked.grupo or "grupo" not in design_of(asked).needs:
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
    *first, last = (_as_arguments(name) for name, design in DESIGNS.items() if argument in design.takes)
    message = say(
        '`{argument}` não se aplica a estrategia="{strategy}". Tire `{argument}`, ou use uma divisão com {others}.',
        argument=argument,
        strategy=recipe.estrategia,
        others=say("{first} ou {last}", first=", ".join(first), last=last) if first else last,
    )
    raise error("bad_option", message)


def _as_arguments(strategy: str) -> str:
    """As in (estrategia="temporal", ordem=...)."""
    needed = "".join(f", {name}=..." for name in DESIGNS[strategy].needs)
    return f'(estrategia="{strategy}"{needed})'


def design_columns(
    columns: Columns, table: Table, inherited: Recipe, asked: Recipe | None, options: Mapping[str, object]
) -> Columns:
    """The columns that a design goes by: the unit's as they were at the split, unless the call means today's.

    An inherited `margem` or `bloco` is in the scale of the split, and whatever the call writes is in today's.
    """
    names = design_names(inherited)
    if not names:
        return columns
    written = [name for name in _IN_THE_COLUMNS_SCALE if options.get(name) is not None]
    follows = asked is None or _restates(asked, inherited)
    kept = [name for name in scaled_lengths(inherited) if follows and name not in written]
    is_in_the_table = columns.keys() >= set(names)
    means_today = bool(asked or written) and not kept
    if is_in_the_table and means_today:
        return columns
    at_the_split = unit_columns(table)
    if at_the_split is None:
        return {name: column for name, column in columns.items() if name not in names}
    if is_in_the_table and _differ(at_the_split, columns):
        _check_one_scale(names, kept, {name: options[name] for name in written})
        if _units_were_merged(inherited, at_the_split, columns):
            return columns
    return columns | at_the_split


def independent_units(table: Table, recipe: Recipe) -> Columns:
    """The unit's columns, for an interval: the split's, unless its groups were merged since. Empty if unknown."""
    at_the_split = unit_columns(table) or {}
    if not recipe.grupo or at_the_split.keys() != set(recipe.grupo):
        return at_the_split
    if not set(recipe.grupo).issubset(names_of(table)):
        return at_the_split
    today = typed_columns(table, recipe.grupo)
    were_merged = _differ(at_the_split, today) and _units_were_merged(recipe, at_the_split, today)
    return today if were_merged else at_the_split


def _check_one_scale(names: tuple[str, ...], kept: list[str], written: dict[str, object]) -> None:
    """For columns that changed since the split. A margin of 0 is the same in every scale."""
    in_new_scale = [name for name, value in written.items() if name != "margem" or as_number(value) != 0]
    if in_new_scale:
        message = say(
            "A coluna {names} mudou depois da divisão, e `{kept}` ficou na escala antiga. Volte a coluna a essa "
            "escala, ou tire `{written}`.",
            names=listed(names),
            kept=kept[0],
            written="`, `".join(in_new_scale),
        )
        raise error("bad_option", message)


def _units_were_merged(recipe: Recipe, at_the_split: Columns, columns: Columns) -> bool:
    """Whether today's columns join units and part none, as when "P1" became "p1", or times became days.

    Whatever keeps today's units whole then keeps the split's too, but not the other way round.
    """
    if recipe.margem or recipe.bloco:  # These were measured on the old values.
        return False
    try:
        old_units, new_units = _units(recipe, at_the_split), _units(recipe, columns)
    except TramaError:  # Today's values have gaps, or are no longer times.
        return False
    by_old_unit = pd.Series(new_units).groupby(old_units)
    became = by_old_unit.min()
    if not became.equals(by_old_unit.max()):
        return False
    if recipe.ordem and not became.is_monotonic_increasing:
        return False
    return 1 < became.nunique() < len(became)


def _units(recipe: Recipe, columns: Columns) -> np.ndarray:
    """Each row's instant or group."""
    if recipe.ordem:
        return instants_of(recipe.ordem, columns[recipe.ordem])
    return ByGroup(Recipe(grupo=recipe.grupo), columns).clusters()


def scaled_lengths(recipe: Recipe) -> list[str]:
    """The recipe's lengths that are in its columns' scale. A duration is a text, and means the same in any."""
    lengths = {"bloco": recipe.bloco, "margem": recipe.margem}
    return [name for name, length in lengths.items() if length and not isinstance(length, str)]


def unit_was_altered(table: Table, columns: Columns) -> bool:
    """Whether a column of the unit is gone from the table's `columns`, or has other values than at the split."""
    at_the_split = unit_columns(table)
    if at_the_split is None or not at_the_split.keys() <= columns.keys():
        return True
    return _differ(at_the_split, columns)


def _differ(at_the_split: Columns, columns: Columns) -> bool:
    return not all(have_same_cells(column, columns[name]) for name, column in at_the_split.items())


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
        goes_by_time = "ordem" in design_of(recipe).needs
        if goes_by_time and table.index.inferred_type.startswith(("date", "period")):
            fault = say("A tabela não tem a coluna {name}, e as datas estão no índice.", name=shown(name))
        elif str(name) in [str(level) for level in table.index.names if level]:
            fault = say("A tabela não tem a coluna {name}, e esse nome está no índice.", name=shown(name))
        else:
            continue
        way_out = say("Traga o índice para as colunas, com dados.reset_index(), e passe o nome dessa coluna.")
        raise error("blank_param" if is_blank(name) else "unknown_column", f"{fault} {way_out}")

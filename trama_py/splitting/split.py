"""`tr_ml_split`: check the arguments, draw the positions, mark the sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import signature
from typing import Any, Self

import pandas as pd

from .. import arguments
from ..errors import error, listed, shown, warn
from ..guards.fitting import check_split
from ..guards.looks import count_split
from ..language import say, to_say
from ..leaks import Leak, find_leaks, note_training_side
from ..mark.access import marked, typed_columns
from ..mark.facts import Recipe
from ..mark.following import pass_trail
from ..mark.mark import TEST, TRAIN, Mark
from ..parallel import run_all
from ..rows.copies import describe_copies
from ..rows.set_seed import RandomStream, stream_of
from ..table.frames import AnyTable, as_frame, check_complete, find_column
from ..table.spellings import spellings_listed
from . import recipes
from .cuts_and_lengths import Cut, Length
from .designs import OWN_PACKAGE, asked_recipe, drawing_of
from .designs.base import Advice, Drawing, Seed
from .prepared import Prepared, rows_by_role
from .result import SplitResult
from .strata import Response

_USUAL_SHARE, _USUAL_SEED = 0.75, 42  # The defaults, which a call may not have written.
_BAD_VALIDATION = to_say("`{name}` deve ser 0, ou um número entre 0 e 1 (0.2 para 20% do todo), mas veio {value}.")


def tr_ml_split(
    dados: AnyTable,
    resposta: str = "",
    proporcao: float = 0.75,
    estratificar: bool = True,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
    seed: int | RandomStream = 42,
    *,
    validacao: float = 0,
    estratos: str | Sequence[str] | None = None,
    corte: Cut | Sequence[Cut] | None = None,
    margem: Length | None = None,
    coordenadas: Sequence[str] | None = None,
    bloco: float | None = None,
    pacote: str = "trama",
) -> SplitResult:
    """Split a table into marked training and test sides, with the rows that R draws for the same seed.

    `proporcao` is training's share of the whole, and `validacao` that of a third side. `estrategia` is one of:

    - "aleatoria", the default: stratified by `estratos`, or by a text, category or boolean `resposta`, unless
      `estratificar` is false;
    - "temporal": cut along the column `ordem`, by share or at `corte`, the test's first instant;
    - "grupo": whole groups of one column or several, where the shares are of the groups;
    - "grupo_estratificado": whole groups, with the rows and each class as near to the shares as they allow;
    - "espacial": whole squares of side `bloco` over `coordenadas`, in the coordinates' own unit (project degrees
      first, as with geopandas' `to_crs`);
    - "estavel": each id of `grupo` gets its side by a hash, and keeps it as the table grows.

    In time and space, training rows within `margem` of the test are left out. `pacote` gives the rows of "rsample",
    "caret", "caTools" or "sklearn". `seed` is a number, or a result of `set_seed`, whose stream then goes on.
    A training side is split again as it was split before, unless `estrategia` is another.
    """
    splitter = Splitter.of(**locals())  # Every argument, by name.
    split, advice = splitter.split(splitter.seed, is_counted=splitter.design.draws_at_random)
    for message in advice.values():
        warn(message)
    return split


def split_arguments(**given: object) -> dict[str, Any]:
    """All of `tr_ml_split`'s arguments, for a function that passes them on."""
    known = signature(tr_ml_split).parameters
    if unknown := [name for name in given if name not in known]:
        message = say(
            "tr_ml_split não tem o argumento {unknown}. Tem: {known}.", unknown=listed(unknown), known=listed(known, 20)
        )
        raise error("bad_param", message)
    return {name: given.get(name, parameter.default) for name, parameter in known.items()}


@dataclass(frozen=True)
class Splitter:
    """A checked call, ready for any number of seeds."""

    table: Prepared
    response: Response
    design: Drawing
    seed: Seed  # As the call gave it.
    source: pd.DataFrame | None  # A marked table, if the sides must go on knowing its rows' units.

    @classmethod
    def of(
        cls,
        dados: object,
        resposta: object,
        proporcao: object,
        estratificar: object,
        estrategia: str | None,
        ordem: str,
        grupo: object,
        seed: object,
        validacao: object,
        pacote: object,
        **options: object,
    ) -> Self:
        """R's checks come first, in R's order."""
        frame = as_frame(dados)
        columns = typed_columns(frame)
        response = find_column("resposta", resposta, columns, trim=False)
        parent = check_split(frame)
        share = arguments.share("proporcao", proporcao)
        if not isinstance(seed, RandomStream):
            seed = arguments.whole("seed", seed, 0)
        stratify = arguments.flag("estratificar", estratificar)
        if len(frame) < 2:
            message = say("`dados` tem {rows} linha(s). Para dividir, são precisas pelo menos 2.", rows=len(frame))
            raise error("empty_data", message)
        package = recipes.package_named(pacote)
        if package == OWN_PACKAGE:  # Another package has its own rule for gaps.
            check_complete(response, columns[response])

        asked = asked_recipe(estrategia, ordem, grupo)
        design_columns = recipes.design_columns(columns, frame, recipes.inherited_recipe(parent), asked, options)
        recipe = recipes.followed_recipe(asked, parent, design_columns)
        recipe = replace(recipe, resposta=response, proporcao=share, estratificar=stratify, pacote=package)
        recipe = _with_own_options(recipe, validacao, options)
        drawing = drawing_of(recipe)
        _check_seed(seed, drawing)
        recipes.check_not_in_index(frame, recipe, design_columns)
        design = drawing(recipe, design_columns)
        # A design that goes by the table's own columns starts a new record of the rows' units, in their present scale.
        starts_anew = bool(design.names) and design_columns is columns
        source = frame if parent is not None and not starts_anew else None
        return cls(Prepared(marked(frame, None), columns, parent), Response(columns[response]), design, seed, source)

    @cached_property
    def leaks(self) -> tuple[Leak, ...]:
        """Those made before the split. What was learnt on a training side is honest."""
        recipe = self.design.recipe
        return () if self.table.parent else find_leaks(self.table.columns, recipe.resposta, recipe.ordem, recipe.grupo)

    def split(self, seed: Seed, is_counted: bool = False) -> tuple[SplitResult, Advice]:
        """A counted split is one more try at this table, of which too many give its scores a note."""
        table, design, response = self.table, self.design, self.response
        recipe = _seeded(design.recipe, seed, table.parent)
        draw = partial(design.draws, response, seed if recipe.seed is None else recipe.seed)
        # What no draw changes is worked out beside the first one, and cached for the steps below.
        draws, _ = run_all([draw, lambda: (table.twins, self.leaks, response.near_identical)], table.frame.size)
        rows = rows_by_role(draws)
        recipe = replace(recipe, estratificada=draws[0].stratified)
        advice = design.advice(response, rows) | _unused_arguments(recipe) | self._table_advice()
        note_training_side(response.column, draws[-1].train)
        sides, marks = table.sides(draws, recipe, design.unit, tuple(leak.stored for leak in self.leaks))
        if is_counted:
            count_split(table.columns, len(table.frame), marks[TEST])
        own_splits = marks[TRAIN].splits[-len(draws) :]
        if copied := [facts for facts in own_splits if facts.copies]:
            advice["copies"] = describe_copies(copied[0].copies, copied[0].test_size)
        if self.source is not None:
            for role, side in sides.items():
                pass_trail(self.source, side, rows[role])
        return SplitResult.of(sides, rows, len(response), recipe, self._notes(recipe, seed)), advice

    def _table_advice(self) -> Advice:
        """What is amiss in the table, whatever the draw."""
        advice = {}
        if self.response.near_identical:
            advice["spellings"] = say(
                "Em {response}, há classes de grafia quase igual, que contaram como diferentes: {classes}. Se são a "
                "mesma, junte-as antes de dividir, com .replace().",
                response=shown(self.design.recipe.resposta),
                classes=spellings_listed(self.response.near_identical),
            )
        return advice | {str(leak.stored): leak.mensagem for leak in self.leaks}

    def _notes(self, recipe: Recipe, seed: Seed) -> list[str]:
        notes = self.design.notes(self.response)
        if not self.design.draws_at_random and seed != _USUAL_SEED:
            notes.append(say("Esta divisão não sorteia nada, e `seed` não teve efeito."))
        if recipe.seed not in (None, seed):
            notes.append(say("A seed {old} já dividiu estas linhas; foi usada a {new}.", old=seed, new=recipe.seed))
        return notes


def _with_own_options(recipe: Recipe, validacao: object, options: dict[str, object]) -> Recipe:
    """With the arguments that R's function does not have."""
    keeps_inherited_strata = recipe.estratificar and recipe.pacote == OWN_PACKAGE
    if not keeps_inherited_strata:
        recipe = replace(recipe, estratos=())
    if validacao is not None:
        validacao = arguments.checked_number("validacao", validacao, lambda share: 0 <= share < 1, _BAD_VALIDATION)
    recipe = recipes.with_options(recipe, validacao=validacao or None, **options)
    if recipe.estratos and not recipe.estratificar:
        raise error("bad_option", say("`estratos` pede um sorteio estratificado. Tire estratificar=False."))
    return recipe


def _check_seed(seed: Seed, drawing: type[Drawing]) -> None:
    """R takes a number even where it draws nothing, so only a stream is refused."""
    if not isinstance(seed, RandomStream):
        return
    if not drawing.draws_at_random:
        raise error("bad_option", say("Aqui nada é sorteado. Tire `seed`."))
    if not drawing.draws_from_r:
        raise error("bad_option", say("Esta divisão não usa o gerador do R. Passe um número em `seed`."))


def _seeded(recipe: Recipe, seed: Seed, parent: Mark | None) -> Recipe:
    """Of a stream, the recipe keeps where it stood before the draw."""
    if isinstance(seed, RandomStream):
        stream = stream_of(seed)
        return replace(recipe, seed=None, gerador=(stream.seed, stream.sample_kind, stream.used))
    return recipes.with_unused_seed(replace(recipe, seed=seed), parent)


def _unused_arguments(recipe: Recipe) -> Advice:
    advice = {}
    if recipe.corte and recipe.proporcao != _USUAL_SHARE:
        advice["proporcao"] = say("`proporcao` não teve efeito: quem decide os lados é `corte`. Tire um dos dois.")
    if recipe.estratos and not recipe.estratificada:
        advice["estratos"] = say(
            "`estratos` não teve efeito: os valores de {names} formaram um só estrato. Use uma coluna com poucas "
            "classes, todas comuns.",
            names=listed(recipe.estratos),
        )
    return advice

"""`tr_ml_split`: check the arguments, draw the positions, mark the sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from typing import Any, Self

from .. import arguments
from ..errors import error, listed, shown, warn
from ..guards.fitting import check_split
from ..language import say, to_say
from ..mark.access import typed_columns
from ..mark.carrier import marked
from ..parallel import run_all
from ..rows.copies import describe_copies
from ..table.frames import AnyTable, as_frame, check_complete, find_column
from ..table.spellings import spelt
from .designs import OWN_PACKAGE, asked_recipe, drawing_of
from .designs.base import Advice, Drawing
from .prepared import Prepared, rows_by_role
from .recipes import check_not_in_index, followed_recipe, package_named, with_options
from .result import SplitResult
from .strata import Response
from .timeline import Cut, Length


def tr_ml_split(
    dados: AnyTable,
    resposta: str = "",
    proporcao: float = 0.75,
    estratificar: bool = True,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
    seed: int = 42,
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
      first, as with geopandas' `to_crs`).

    In time and space, training rows within `margem` of the test are left out. `pacote` gives the rows of "rsample",
    "caret" or "caTools". A training side is split again as it was split before, unless `estrategia` is another.
    """
    split, advice = Splitter.of(**locals()).split()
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


def _validation_share(validacao: object) -> float | None:
    """None for no validation side."""
    if validacao is None:
        return None
    refusal = to_say("`{name}` deve ser 0, ou um número entre 0 e 1 (0.2 para 20% do todo), mas veio {value}.")
    return arguments.checked_number("validacao", validacao, lambda share: 0 <= share < 1, refusal) or None


@dataclass(frozen=True)
class Splitter:
    """A checked call, ready for any number of seeds."""

    table: Prepared
    response: Response
    design: Drawing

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
        seed = arguments.whole("seed", seed, 0)
        stratify = arguments.flag("estratificar", estratificar)
        if len(frame) < 2:
            message = say("`dados` tem {rows} linha(s). Para dividir, são precisas pelo menos 2.", rows=len(frame))
            raise error("empty_data", message)
        check_complete(response, columns[response])
        recipe = followed_recipe(asked_recipe(estrategia, ordem, grupo), parent, columns)
        package = package_named(pacote)
        if not stratify or package != OWN_PACKAGE:
            recipe = replace(recipe, estratos=())  # Those that were inherited.
        recipe = replace(recipe, resposta=response, proporcao=share, estratificar=stratify, seed=seed, pacote=package)
        recipe = with_options(recipe, validacao=_validation_share(validacao), **options)
        if recipe.estratos and not stratify:
            message = say("`estratos` pede um sorteio estratificado. Tire estratificar=False, ou `estratos`.")
            raise error("bad_option", message)
        drawing = drawing_of(recipe)
        check_not_in_index(frame, recipe, columns)
        table = Prepared(marked(frame, None), columns, parent)
        return cls(table, Response(columns[response]), drawing(recipe, columns))

    def split(self, seed: int | None = None) -> tuple[SplitResult, Advice]:
        """For the call's own seed, by default."""
        table, design, response = self.table, self.design, self.response
        recipe = design.recipe if seed is None else replace(design.recipe, seed=seed)
        draw = partial(design.draws, response, recipe.seed or 0)
        draws, _ = run_all([draw, lambda: (table.twins, response.near_identical)], table.frame.size)
        rows = rows_by_role(draws)
        advice = design.advice(response, rows)
        if response.near_identical:
            advice["spellings"] = say(
                "Em {response}, há classes de grafia quase igual, que contaram como diferentes: {classes}. Se são a "
                "mesma, junte-as antes de dividir, com .replace().",
                response=shown(recipe.resposta),
                classes=spelt(response.near_identical),
            )
        sides, mark = table.sides(draws, recipe, design.unit)
        if copied := [facts for facts in mark.splits[-len(draws) :] if facts.copies]:
            advice["copies"] = describe_copies(copied[0].copies, copied[0].test_size)
        stratified = design.stratifies(response)
        return SplitResult.of(sides, rows, len(response), recipe, stratified, design.notes(response)), advice

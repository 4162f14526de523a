"""`marcar`: a mark for sides that the user's own rule chose."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..errors import LeakError, error, listed, warn
from ..guards.fitting import check_split
from ..language import say
from ..mark.access import marked, typed_columns
from ..mark.carrier import current_mark, origem
from ..mark.facts import Recipe
from ..mark.mark import TEST, TRAIN, VALIDATION, Mark
from ..splitting.designs import design_names, design_of, several
from ..splitting.designs.base import Design
from ..splitting.prepared import Draw, Prepared, rows_by_role
from ..splitting.recipes import check_not_in_index, inherited_recipe, scaled_lengths, unit_was_altered
from ..splitting.result import Sides, SplitResult
from ..table.frames import AnyTable, Columns, as_frame, columns_of, find_column, names_of
from .audit import auditar
from .sides import Pair, end_to_end


def marcar(
    treino: AnyTable,
    teste: AnyTable,
    validacao: AnyTable | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
    *,
    resposta: str = "",
) -> SplitResult:
    """Mark sides that were made any other way, if `auditar` finds no leak between them.

    With `ordem` or `grupo` they behave as that design's. Positions count in training, validation and test, end to end.
    With neither, they keep the design of the split that `treino` came from. `resposta` is for the audit and
    the write-up.
    """
    sides = {TRAIN: as_frame(treino, TRAIN)}
    if validacao is not None:
        sides[VALIDATION] = as_frame(validacao, VALIDATION)
    sides[TEST] = as_frame(teste, TEST)
    parent = _parent(sides)
    recipe = _recipe(sides[TRAIN], ordem, grupo, inherits=parent is None)
    for role in list(sides)[1:]:
        _check_columns(sides[TRAIN], sides[role], role)
        check_split(marked(sides[role], None))  # No transformer may have learnt from it.
    is_a_test_cut_in_two = VALIDATION in sides and _is_test(sides[VALIDATION]) and _is_test(sides[TEST])
    if is_a_test_cut_in_two:
        sides |= {role: marked(sides[role], None) for role in (VALIDATION, TEST)}
    _check_audit(Sides(**sides), recipe, resposta)
    if recipe.ordem and recipe.grupo:
        warn(say("`grupo` foi conferido, mas a marca segue um só desenho: as guardas e os folds vão por `ordem`."))

    table = _end_to_end(sides, parent)
    design = design_of(recipe)(recipe, table.columns)
    recipe = replace(design.recipe, proporcao=len(sides[TRAIN]) / len(table.frame), estratificada=False)
    if not is_blank(resposta):
        recipe = replace(recipe, resposta=find_column("resposta", resposta, table.columns))
    draws = _as_draws([len(side) for side in sides.values()])
    if recipe.margem or recipe.bloco:  # The audit has checked groups and order.
        _check_unit_kept(design, draws)
    joined, _ = table.sides(draws, recipe, design.unit)
    own = {role: marked(side.copy(), origem(joined[role])) for role, side in sides.items()}  # In their own dtypes.
    return SplitResult.of(own, rows_by_role(draws), len(table.frame), recipe, [])


def _recipe(train: pd.DataFrame, ordem: str, grupo: object, inherits: bool) -> Recipe:
    columns = typed_columns(train)
    recipe = Recipe()
    if not is_blank(ordem):
        recipe = Recipe("temporal", ordem, several(grupo))
    elif several(grupo):
        recipe = Recipe("grupo", grupo=several(grupo))
    elif inherits:
        recipe = _kept_recipe(train, columns)
    check_not_in_index(train, recipe, columns)
    return replace(recipe, propria=True)


def _kept_recipe(train: pd.DataFrame, columns: Columns) -> Recipe:
    """The design of the split that `train` came from. However it drew its groups, here they are only groups."""
    before = inherited_recipe(origem(train))
    is_gone = not columns.keys() >= set(design_names(before))
    if is_gone or (scaled_lengths(before) and unit_was_altered(train, columns)):
        message = say(
            "O treino vem de uma divisão pela coluna {names}, que já não está nele como era. Marque os lados antes de "
            "mudar essa coluna. Para marcá-los sem esse desenho, passe desmarcar(treino).",
            names=listed(design_names(before)),
        )
        raise error("unknown_column", message)
    strategy = "grupo" if before.grupo else before.estrategia
    return replace(before, estrategia=strategy, resposta="", seed=None, estratos=())


def _is_test(side: pd.DataFrame) -> bool:
    mark = current_mark(side)
    return mark is not None and mark.papel == TEST and not mark.stack


def _check_audit(sides: Sides, recipe: Recipe, response: str) -> None:
    report = auditar(sides, None, recipe.ordem, list(recipe.grupo) or "", resposta=response)
    if not report.ok:
        sentences = [say("Não é possível marcar estes lados."), *report.falhas, say("Veja as linhas com auditar().")]
        raise LeakError(" ".join(sentences))


def _check_unit_kept(design: Design, draws: list[Draw]) -> None:
    if not all(design.keeps_unit(draw.train, draw.test) for draw in draws):
        message = say(
            "Os lados não guardam a margem ou os blocos da divisão de que o treino veio. Divida o resto com os mesmos "
            "argumentos, ou passe desmarcar(treino)."
        )
        raise LeakError(message)


def _as_draws(sizes: list[int]) -> list[Draw]:
    """For sides laid end to end. The test is drawn first, and then any validation side, each from all before it."""
    ends = np.cumsum(sizes)
    return [Draw(np.arange(start), np.arange(start, end)) for start, end in pairwise(ends)][::-1]


def _check_columns(train: pd.DataFrame, side: pd.DataFrame, role: str) -> None:
    if not len(train) or not len(side):
        empty = role if len(train) else TRAIN
        raise error("empty_data", say("`{side}` não tem linhas. Confira a regra que o escolheu.", side=empty))
    comparable = Pair(train, side).test
    if unlike := [name for name in dict.fromkeys(names_of(train) + names_of(side)) if name not in comparable]:
        message = say(
            "A(s) coluna(s) {names} faltam em `treino` ou em `{side}`, ou mudam de tipo. Deixe todos os lados com as "
            "mesmas colunas, dos mesmos tipos.",
            names=listed(unlike),
            side=role,
        )
        raise error("bad_columns", message)


def _end_to_end(sides: dict[str, pd.DataFrame], parent: Mark | None) -> Prepared:
    parts = [typed_columns(side) for side in sides.values()]
    joined = {name: end_to_end(*(part[name] for part in parts)).values for name in parts[0]}
    frame = marked(pd.DataFrame(joined, copy=False), None)
    kinds = {name: column.kind for name, column in parts[0].items() if {p[name].kind for p in parts} == {column.kind}}
    return Prepared(frame, columns_of(frame, kinds=kinds), parent)


def _parent(sides: dict[str, pd.DataFrame]) -> Mark | None:
    """Sides that were all cut from one training side make an inner split, which still keeps the outer test out."""
    marks = [current_mark(side) for side in sides.values()]
    if any(mark is None or mark.stack or mark.papel == TEST for mark in marks):
        return None
    return current_mark(pd.concat([side.iloc[:, :1] for side in sides.values()]))

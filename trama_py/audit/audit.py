"""`auditar`: a report on a split that was made anywhere."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..errors import error
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..splitting.designs import design_names, design_of
from ..splitting.designs.by_group import ByGroup
from ..splitting.result import Sides, SplitResult
from ..table.frames import AnyTable, as_frame, find_column
from .proofs import COMMON, OUT_OF_ORDER, Proofs
from .report import Audit
from .sides import Pair
from .suspicions import suspicions
from .suspicions.finding import Case, Finding


def auditar(
    treino: Sides | AnyTable,
    teste: AnyTable | None = None,
    ordem: str = "",
    grupo: str | list[str] = "",
    *,
    resposta: str = "",
) -> Audit:
    """Check a split: the result of `tr_ml_split`, or any two tables.

    `falhas` are proved leaks: shared rows, groups or times. `suspeitas` are signs that the design does not suit the
    table. `ordem`, `grupo` and `resposta` default to those in the sides' mark.
    """
    train, test, validation = _tables(treino, teste)
    pair = Pair(train, test)
    if isinstance(treino, SplitResult) and is_blank(resposta) and treino.resposta in pair.columns[0]:
        resposta = treino.resposta
    recipe = _recipe(pair, ordem, grupo, resposta)
    proofs = Proofs(pair, recipe)
    failures = proofs.failures
    if validation is not None:
        for which, sides in {
            "Com a validação no lugar do teste": (train, validation),
            "Com a validação no lugar do treino": (validation, test),
        }.items():
            failures += [f"{which}: {failure}" for failure in Proofs(Pair(*sides), recipe).failures]
    return Audit(
        len(train),
        len(test),
        proofs.rows[COMMON],
        proofs.copies,
        proofs.groups,
        proofs.rows.get(OUT_OF_ORDER),
        pair.differences(),
        tuple(failures),
        proofs.examples,
        recipe.resposta,
        proofs.rows,
        partial(_suspicions, pair, recipe),
    )


def _tables(treino: object, teste: object) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]:
    """Shallow copies, so that the report is of the tables as they are now."""
    if isinstance(treino, Sides) != (teste is None):
        message = "Passe uma divisão, como em auditar(divisao), ou duas tabelas, como em auditar(treino, teste)."
        raise error("not_table", message)
    validation = getattr(treino, "validacao", None) if teste is None else None
    if isinstance(treino, Sides):
        treino, teste = treino.treino, treino.teste
    return as_frame(treino, "treino").copy(deep=False), as_frame(teste, "teste").copy(deep=False), validation


def _recipe(pair: Pair, ordem: object, grupo: object, resposta: object) -> Recipe:
    """What the caller says of the split, and for the rest what the mark does, while its columns last."""
    mark = origem(pair.frames[1]) or origem(pair.frames[0])
    recipe = own = mark.split.recipe if mark else Recipe()
    if not pair.has(*design_names(recipe)):
        recipe = Recipe()
    if not is_blank(ordem):
        recipe = replace(recipe, ordem=find_column("ordem", ordem, pair.columns[0]))
    if not is_blank(grupo):
        names = grupo if isinstance(grupo, list | tuple) else [grupo]
        recipe = replace(recipe, grupo=tuple(find_column("grupo", name, pair.columns[0]) for name in names))
    if is_blank(resposta):
        return replace(recipe, resposta=own.resposta if own.resposta in pair.columns[0] else "")
    return replace(recipe, resposta=find_column("resposta", resposta, pair.columns[0]))


def _suspicions(pair: Pair, recipe: Recipe) -> tuple[Finding, ...]:
    design = design_of(recipe)
    names = (*recipe.grupo, *filter(None, [recipe.ordem]), *design.names_in(recipe))
    units: tuple[np.ndarray, ...] = ()
    if recipe.grupo or design.names_in(recipe):
        bound = [(ByGroup if recipe.grupo else design)(recipe, side) for side in pair.columns]
        units = tuple(clusters for side in bound if (clusters := side.clusters()) is not None)
    response = {recipe.resposta: pair.columns[0][recipe.resposta]} if recipe.resposta else {}
    case = Case(
        pair.train | response,
        pair.test,
        recipe.resposta,
        design=tuple(dict.fromkeys(names)),
        units=units,
        order=recipe.ordem if recipe.ordem in pair.test else "",
        interleaved=not names and recipe.seed is not None,
    )
    return suspicions(case)

"""`auditar`: a report on a split that was made anywhere."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..errors import error
from ..language import say
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..splitting.designs import design_names, design_of
from ..splitting.designs.by_group import ByGroup
from ..splitting.result import Sides, SplitResult
from ..table.frames import AnyTable, as_frame, find_column
from .earlier_leaks import earlier_leaks, is_inner, places_in_table
from .failures import COMMON, OUT_OF_ORDER, Failures
from .report import Audit
from .sides import Pair
from .suspicions import suspicions
from .suspicions.finding import AuditedSplit, Finding


def auditar(
    treino: Sides | AnyTable,
    teste: AnyTable | None = None,
    ordem: str = "",
    grupo: str | list[str] = "",
    *,
    resposta: str = "",
) -> Audit:
    """Check a split: the result of `tr_ml_split`, or any two tables.

    `falhas` are proved leaks: shared rows, groups or times, and the `provas` of steps that leaked before the split.
    `suspeitas` are signs that the design does not suit the table. The arguments default to those in the sides' mark.
    """
    train, test, validation = _tables(treino, teste)
    pair = Pair(train, test)
    if isinstance(treino, SplitResult) and is_blank(resposta) and treino.resposta in pair.columns[0]:
        resposta = treino.resposta
    recipe = _recipe(pair, ordem, grupo, resposta)
    failures = Failures(pair, recipe)
    of_validation = _failures_of_validation(train, validation, test, recipe)
    leaks = earlier_leaks(pair, validation, recipe)
    return Audit(
        n_treino=len(train),
        n_teste=len(test),
        linhas_em_comum=failures.rows[COMMON],
        copias=failures.copies,
        grupos_em_comum=failures.groups,
        linhas_fora_de_ordem=failures.rows.get(OUT_OF_ORDER),
        colunas_diferentes=pair.differences(),
        falhas=(*failures.messages, *of_validation, *(leak.mensagem for leak in leaks)),
        provas=leaks,
        exemplos=failures.examples,
        resposta=recipe.resposta,
        _rows=failures.rows,
        _search=partial(_suspicions, pair, validation, recipe),
    )


def _tables(treino: object, teste: object) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]:
    """Shallow copies, so that the report is of the tables as they are now."""
    if isinstance(treino, Sides) != (teste is None):
        message = say("Passe uma divisão, como em auditar(divisao), ou duas tabelas, como em auditar(treino, teste).")
        raise error("not_table", message)
    validation = treino.validacao if isinstance(treino, Sides) else None
    if isinstance(treino, Sides):
        treino, teste = treino.treino, treino.teste
    return as_frame(treino, "treino").copy(deep=False), as_frame(teste, "teste").copy(deep=False), validation


def _recipe(pair: Pair, ordem: object, grupo: object, resposta: object) -> Recipe:
    """What the caller says of the split, and for the rest what the mark does, while its columns last."""
    train, test = pair.frames
    names = pair.columns[0]
    mark = origem(test) or origem(train)
    marked = mark.split.recipe if mark else Recipe()
    recipe = marked if pair.has(*design_names(marked)) else Recipe()
    if not is_blank(ordem):
        recipe = replace(recipe, ordem=find_column("ordem", ordem, names))
    if not is_blank(grupo):
        wanted = grupo if isinstance(grupo, list | tuple) else [grupo]
        recipe = replace(recipe, grupo=tuple(find_column("grupo", name, names) for name in wanted))
    if not is_blank(resposta):
        return replace(recipe, resposta=find_column("resposta", resposta, names))
    return replace(recipe, resposta=marked.resposta if marked.resposta in names else "")


def _failures_of_validation(
    train: pd.DataFrame, validation: pd.DataFrame | None, test: pd.DataFrame, recipe: Recipe
) -> list[str]:
    if validation is None:
        return []
    as_test = Failures(Pair(train, validation), recipe).messages
    as_training = Failures(Pair(validation, test), recipe).messages
    return [
        *(say("Com a validação no lugar do teste: {failure}", failure=failure) for failure in as_test),
        *(say("Com a validação no lugar do treino: {failure}", failure=failure) for failure in as_training),
    ]


def _suspicions(pair: Pair, validation: pd.DataFrame | None, recipe: Recipe) -> tuple[Finding, ...]:
    names = [name for name in (*recipe.grupo, recipe.ordem, *design_names(recipe)) if name]
    train = dict(pair.train)
    if recipe.resposta:
        train[recipe.resposta] = pair.columns[0][recipe.resposta]  # The test may lack it.
    was_drawn = recipe.seed is not None or bool(recipe.gerador)
    interleaved = was_drawn and not names
    places = places_in_table(*pair.frames)
    if interleaved and not places:  # A drawn side keeps the table's order.
        places = [np.linspace(0, 1, len(side)) for side in pair.frames]
    split = AuditedSplit(
        train,
        pair.test,
        recipe.resposta,
        design=tuple(dict.fromkeys(names)),
        units=_units(pair, recipe),
        order=recipe.ordem if recipe.ordem in pair.test else "",
        interleaved=interleaved,
        places=tuple(places),
        validation={} if validation is None else Pair(pair.frames[0], validation).test,
        is_inner=is_inner(pair.frames[1]),
        recipe=recipe,
    )
    return suspicions(split)


def _units(pair: Pair, recipe: Recipe) -> tuple[np.ndarray, ...]:
    """Each side's groups or blocks, if the design holds those out."""
    if not recipe.grupo and not design_names(recipe):
        return ()
    design = ByGroup if recipe.grupo else design_of(recipe)
    units = [design(recipe, side).clusters() for side in pair.columns]
    return tuple(side for side in units if side is not None)

"""`folds`, and the design that a table's folds follow."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..arguments import choice, flag, whole
from ..errors import error, warn
from ..guards.fitting import check_fit, check_folds
from ..guards.parts import allow_folds
from ..language import say, to_say
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..rows.duplicates import are_continuous
from ..rows.hashes import cell_hashes, row_hashes, with_labels
from ..rows.set_seed import RandomStream, stream_of
from ..table.column import Column
from ..table.frames import AnyTable, Columns, Table, as_frame, check_complete
from .cuts_and_lengths import Length
from .designs import asked_recipe, design_of
from .designs.at_random import AtRandom
from .designs.backtest import Backtest
from .designs.base import Design, Fold
from .designs.in_time import InTime
from .folding import caret, rsample, trama
from .folding.finding import FoldedRows
from .folding.plan import Plan
from .folding.result import Folds
from .recipes import WRITE_RANDOM, check_not_in_index, design_columns, followed_recipe, inherited_recipe, with_options
from .target import response_name, target_of

__all__ = ["Folds", "fold_design", "folds", "inherited_recipe", "one_class_note"]

PACKAGES = {
    "trama": trama.resamples,
    "rsample": rsample.resamples,
    "caret": caret.resamples,
    "caret::train": caret.resamples_of_train,
}
_MOST_REPEATS = 1000
_MOST_BOOTSTRAPS = 10_000


def folds(
    dados: AnyTable,
    resposta: str,
    folds: int = 5,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str | Sequence[str] = "",
    tarefa: str = "auto",
    seed: int | RandomStream = 42,
    *,
    horizonte: Length | None = None,
    janela: Length | None = None,
    margem: Length | None = None,
    pacote: str = "trama",
    repeticoes: int = 1,
    bootstrap: bool = False,
    estratificar: bool = True,
) -> Folds:
    """R's folds, as (training, validation) positions that scikit-learn takes as `cv=`.

    By default they follow the design of the split that made the table, margin included. In time, they can validate
    on the last periods of length `horizonte`, and train on the `janela` before each instead of on all the past.

    `pacote` gives the resamples of "rsample" (`vfold_cv`, `group_vfold_cv`, `bootstraps`), of "caret" (`createFolds`,
    `createMultiFolds`, `createResample`) or of "caret::train". `repeticoes` draws the folds that many times.
    With `bootstrap`, each of `folds` resamples fits on rows drawn with replacement, and validates on the others.
    """
    package = choice("pacote", pacote, PACKAGES)
    bootstrap, stratify = flag("bootstrap", bootstrap), flag("estratificar", estratificar)
    count, repeats = _checked_counts(folds, repeticoes, bootstrap)
    stream = stream_of(seed)
    asked = asked_recipe(estrategia, ordem, grupo)
    frame = as_frame(dados)
    mark = check_fit(frame, to_say("Não é possível formar folds."))
    columns = typed_columns(frame)
    name = response_name(columns, resposta)
    if package != "rsample":  # It alone folds a response with gaps.
        check_complete(name, columns[name])
    response = _as_target(name, columns[name], tarefa)

    design = fold_design(asked, frame, mark, columns, horizonte=horizonte, janela=janela, margem=margem)
    if isinstance(design, InTime):
        design = Backtest(design, horizonte, janela)  # With neither, its folds are the design's own.
        if margem is not None and (advice := design.margin_advice()):
            warn(advice["margin"])
    if isinstance(seed, RandomStream) and not design.draws_at_random:
        raise error("bad_option", say("Aqui nada é sorteado. Tire `seed`."))
    if not stratify:
        design.recipe = replace(design.recipe, estratos=())
    built = PACKAGES[package](Plan(package, design, response, count, repeats, bootstrap, stratify), stream)
    if isinstance(response.values, pd.Categorical):
        could_balance = stratify and package == "trama" and not bootstrap
        strategy = design.recipe.estrategia if could_balance else ""
        one_class_note(built, response.values.codes, True, strategy, repeats=count if bootstrap else repeats)

    was_written = asked is not None or margem is not None
    has_copies_or_a_margin = mark is not None and (mark.grown or design.recipe.margem)
    if was_written or has_copies_or_a_margin:
        allow_folds(frame, built)  # They may hold out otherwise than the split did.
    return Folds.of(built, design.recipe, FoldedRows(frame, columns, name, design), bootstrap)


def _checked_counts(folds: object, repeticoes: object, bootstrap: bool) -> tuple[int, int]:
    repeats = whole("repeticoes", repeticoes, 1, _MOST_REPEATS)
    if not bootstrap:
        return whole("folds", folds, 2), repeats
    if repeats > 1:
        raise error("bad_option", say("Com bootstrap=True, `folds` é o número de reamostras. Tire `repeticoes`."))
    return whole("folds", folds, 1, _MOST_BOOTSTRAPS), repeats


def _as_target(name: str, column: Column, tarefa: object) -> Column:
    """As numbers, or as a factor of the classes that occur. A gap stays a gap."""
    present = ~column.missing()
    y, levels = target_of(name, column if present.all() else column.take(present), tarefa)
    if not levels:
        return column
    codes = np.full(len(column), -1, np.min_scalar_type(-len(levels)))
    codes[present] = y
    return Column(pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object), validate=False))


def fold_design(
    asked: Recipe | None,
    table: Table,
    mark: Mark | None,
    columns: Columns,
    for_random: str = WRITE_RANDOM,
    **options: object,
) -> Design:
    """The design that the caller asked for, or else the one that the table inherits."""
    check_folds(table)
    columns = design_columns(columns, table, inherited_recipe(mark), asked, options)
    recipe = with_options(followed_recipe(asked, mark, columns, for_random), **options)
    check_not_in_index(table, recipe, columns)
    if design_of(recipe) is AtRandom and not asked and mark and mark.grown:
        return AtRandom(recipe, columns, _originals(columns, table.index))
    return design_of(recipe)(recipe, columns)


def _originals(columns: Columns, index: pd.Index) -> np.ndarray | None:
    """A hash that the copies of one row share; None if no row has copies."""
    hashes = row_hashes(columns.values(), len(index))
    possible_rows = math.prod(len(pd.unique(cell_hashes(column))) for column in columns.values())
    twins_are_copies = rules.twins_are_rare(len(pd.unique(hashes)) / possible_rows) or are_continuous(columns.values())
    if not twins_are_copies:  # Among few values, only the labels tell a copy from a coincidence.
        hashes = with_labels(hashes, index)
    return None if pd.Index(hashes).is_unique else hashes


def one_class_note(
    built: list[Fold], y: np.ndarray, classes: bool, estrategia: str = "", repeats: int = 1
) -> str | None:
    """Warn of the folds that validate on a single class, and return the warning."""
    if not classes:
        return None
    count = sum(np.ptp(y[validation]) == 0 for _, validation in built)
    if not count:
        return None
    sentences = [
        say(
            "{count} de {total} folds validam com uma só classe, e sua métrica diz pouco.",
            count=count,
            total=len(built),
        ),
        say("Use menos folds.") if len(built) > 2 * repeats else say("Use mais dados."),
    ]
    if estrategia == "grupo":
        sentences.append(say('Para equilibrar as classes, passe estrategia="grupo_estratificado".'))
    note = " ".join(sentences)
    warn(note)
    return note

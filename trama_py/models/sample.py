"""The rows that a model learns from, checked once. A fold is a subset of them, and is prepared by itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..errors import TramaError, error, listed, shown
from ..language import say, to_say
from ..mark.access import typed_columns
from ..mark.carrier import UNITS, origem
from ..mark.facts import Recipe
from ..splitting.designs.base import Design
from ..splitting.recipes import inherited_recipe
from ..splitting.target import observed_classes, response_name, target_of
from ..table.frames import Columns, check_complete, names_of
from ..table.kinds import WITH_UNIT, kind_name
from .encoding import Encoding
from .predictors import default_predictors, named_predictors, warn_of_row_counters
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Sample:
    table: pd.DataFrame  # It holds the predictors, as the user has them.
    response: str
    predictors: list[str]
    y: np.ndarray  # Numbers, or positions in `levels`.
    levels: list[str] | None
    prepare: bool = False
    for_estimator: bool = False  # Unless they are prepared, it takes the predictors as they are.
    left_out: dict[str, str] = field(default_factory=dict)  # Each with its reason.
    original: pd.Series | None = None  # The response as a protected estimator was given it.
    design: Design | TramaError | None = None  # How to fold the whole sample, or why that cannot be done.
    positions: np.ndarray | None = None  # Of a subset's rows in the whole sample.

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        resposta: object,
        preditores: object,
        tarefa: object,
        prepare: bool,
        for_estimator: bool = False,
        folded_by: Sequence[Recipe] = (),
    ) -> Self:
        columns = typed_columns(frame)
        response = response_name(columns, resposta)
        named = named_predictors(columns, response, preditores)
        predictors, left_out = named, dict[str, str]()
        if not named:
            predictors, left_out = default_predictors(columns, response, _reserved(frame, response, folded_by), prepare)
        takes_anything = for_estimator and not prepare
        checked = [] if takes_anything else predictors
        _check_kinds(columns, checked, prepare)
        check_complete(response, columns[response])
        _check_numbers(columns, [response, *checked], prepare)
        table = _used_columns(frame, response, predictors)
        if units := {name: columns[name].kind for name in predictors if columns[name].kind in WITH_UNIT}:
            table.attrs[UNITS] = units
        y, levels = target_of(response, columns[response], tarefa)
        if not named and len(predictors) > 1:
            time = inherited_recipe(origem(frame)).ordem  # It is no mere counter.
            warn_of_row_counters(
                {name: columns[name] for name in predictors if name != time}, response, y, bool(levels)
            )
        return cls(table, response, predictors, y, levels, prepare, for_estimator, left_out)

    def subset(self, rows: np.ndarray) -> Self:
        y, levels = self.y[rows], self.levels
        if levels:
            y, levels = observed_classes(self.response, y, levels)
        original = None if self.original is None else self.original.take(rows)
        positions = rows if self.positions is None else self.positions[rows]
        return replace(self, table=self.table.take(rows), y=y, levels=levels, original=original, positions=positions)

    @property
    def own_design(self) -> Design | TramaError | None:
        """`design`, for these rows alone."""
        if isinstance(self.design, Design) and self.positions is not None:
            return self.design.subset(self.positions)
        return self.design

    @cached_property
    def encoding(self) -> Encoding | None:
        if self.for_estimator and not self.prepare:
            return None
        return Encoding.learnt(typed_columns(self.table, self.predictors), self.prepare)

    @cached_property
    def problem(self) -> Problem:
        if self.encoding is None:
            return Problem(self.response, self.predictors, np.empty((0, len(self.y))), self.y, self.levels)
        terms = self.encoding.terms
        dummies = {term: (name, level) for term, (name, level) in terms.items() if level is not None}
        return Problem(self.response, list(terms), self.encoding.apply(self.table), self.y, self.levels, dummies)


def chosen(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """These columns, whose labels need not be text."""
    positions = {name: position for position, name in enumerate(names_of(frame))}
    return frame.take([positions[name] for name in names], axis=1)


def _used_columns(frame: pd.DataFrame, response: str, predictors: list[str]) -> pd.DataFrame:
    """Unmarked, and with the response first. It is chosen apart, since pandas copies columns that it must reorder."""
    plain = pd.DataFrame(frame)
    plain.index = pd.RangeIndex(len(frame))  # Nothing is to be aligned.
    table = pd.concat([chosen(plain, [response]), chosen(plain, predictors)], axis=1)
    table.index = frame.index
    return table


def _reserved(frame: pd.DataFrame, response: str, folded_by: Sequence[Recipe]) -> dict[str, str]:
    """The columns that are never default predictors, since a design goes by them."""
    mark = origem(frame)
    reserved = {str(recipe.ordem).strip(): to_say("ordena os folds") for recipe in folded_by}
    split_by = [split.recipe for split in mark.splits] if mark else []
    for recipe in (*folded_by, *split_by):
        if response not in recipe.grupo:  # Groups of whole rows only keep exact copies together.
            reserved |= {str(name).strip(): to_say("identifica os grupos") for name in recipe.grupo}
    reserved.pop("", None)
    return reserved


def _check_kinds(columns: Columns, predictors: list[str], prepare: bool) -> None:
    if prepare:
        refused = [name for name in predictors if columns[name].kind == "other"]
        way_out = to_say("Converta-os em números ou texto.")
    else:
        refused = [name for name in predictors if columns[name].kind != "number"]
        way_out = to_say("Para codificá-los, passe preparar=True.")
    if refused:
        kinds = ", ".join(dict.fromkeys(kind_name(columns[name].kind) for name in refused))
        fault = say(
            "Os preditores devem ser numéricos, e {names} não são ({kinds}).", names=listed(refused), kinds=kinds
        )
        raise error("not_numeric", f"{fault} {say(way_out)}")


def _check_numbers(columns: Columns, names: list[str], prepare: bool) -> None:
    """As in R, a gap in any column is reported before an infinite value."""
    numeric = [name for name in names if columns[name].kind == "number"]
    not_finite = [name for name in numeric if not np.isfinite(columns[name].numbers()).all()]
    if not prepare:
        try:
            for name in not_finite:
                check_complete(name, columns[name])
        except TramaError as cause:
            way_out = say("Ou passe preparar=True, que os preenche pelo treino.")
            raise error("missing", f"{cause.args[0]} {way_out}") from None
    for name in not_finite:
        if count := np.isinf(columns[name].numbers()).sum():
            message = to_say("A coluna {name} tem {count} valor(es) infinito(s). Substitua-os ou remova essas linhas.")
            raise error("nonfinite", say(message, name=shown(name), count=count))

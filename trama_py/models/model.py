"""A fitted model, with R's fields."""

import sys
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..display.report import Block, Report
from ..errors import TramaError
from ..guards.memory import Memory
from ..language import PORTUGUESE, say, speaking, to_say
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..mark.mark import Mark
from ..mark.trail import unit_arrays
from ..rows.fingerprints import to_hex
from ..splitting.designs import design_names
from ..splitting.designs.base import Design
from ..splitting.designs.in_time import InTime
from ..splitting.folds import fold_design, inherited_recipe
from ..splitting.recipes import independent_units
from ..splitting.target import CLASSIFICATION, REGRESSION, target_of
from ..table.column import Column
from ..table.frames import Columns, Table
from .engines.cart import Cart
from .engines.run import Fit
from .engines.svm import Svm
from .panel import Subjects, panel_subjects
from .predictors import left_out_text
from .problem import Problem
from .sample import Sample
from .settings import YOUDEN, Settings

_TITLES = {
    "linear": to_say("Linear"),
    "logistic": to_say("Logística"),
    "cart": "CART",
    "figs": "FIGS",
    "forest": to_say("Floresta aleatória"),
    "svm": "SVM",
    "xgboost": "XGBoost",
}
_TASKS = {CLASSIFICATION: to_say("classificação"), REGRESSION: to_say("regressão")}


@dataclass(frozen=True, repr=False, eq=False)
class Model(Report):
    """A fitted model, with R's fields."""

    ajuste: Any  # The engine's own fit.
    modelo: str
    tarefa: str
    resposta: str
    preditores: list[str]
    niveis: list[str] | None
    n: int
    seed: int
    extras: dict[str, Any]
    dados: pd.DataFrame  # The used columns, unmarked.
    preparar: bool
    excluidas: dict[str, str]  # The columns that a blank `preditores` left out, each with its reason.
    fitted: Fit
    memory: Memory
    recipe: Recipe  # The design that its rows follow.
    design_columns: Columns  # Those of that design that the table still had.
    design: Design | TramaError
    tuned: bool
    subjects: Subjects | None  # A linear model's errors need them, if its rows are a panel in time.

    @classmethod
    def of(
        cls, frame: pd.DataFrame, mark: Mark | None, sample: Sample, settings: Settings, tuned_by: Recipe | None = None
    ) -> Self:
        recipe = tuned_by if tuned_by and design_names(tuned_by) else inherited_recipe(mark)
        columns = columns_with_design(frame, recipe)
        design = inherited_design(frame, mark, columns)
        with_unit = columns | independent_units(frame, recipe)
        if sample.design is None:
            sample = replace(sample, design=design)
        fit = Fit.of(sample, settings)
        return cls(
            ajuste=fit.engine,
            modelo=settings.name,
            tarefa=CLASSIFICATION if sample.levels else REGRESSION,
            resposta=sample.response,
            preditores=sample.predictors,
            niveis=sample.levels,
            n=len(frame),
            seed=settings.seed,
            extras=_extras(fit),
            dados=sample.table,
            preparar=sample.prepare,
            excluidas=sample.left_out,
            fitted=fit,
            memory=Memory.of({name: columns[name] for name in sample.predictors}, frame.index, mark, frame),
            recipe=recipe,
            design_columns={name: with_unit[name] for name in design_names(recipe) if name in with_unit},
            design=design,
            tuned=tuned_by is not None,
            subjects=_subjects(columns, design, sample, fit),
        )

    @property
    def rotulo(self) -> str:
        """R's label, which is the same in any language."""
        with speaking(PORTUGUESE):
            return self.title

    @property
    def title(self) -> str:
        kind = "logistic" if self.modelo == "linear" and self.niveis else self.modelo
        return f"{say(_TITLES.get(kind, kind))} · {say(_TASKS[self.tarefa])}"

    @property
    def origem(self) -> Mark | None:
        """The role and the split of the table that it was fitted on."""
        return self.memory.mark

    @property
    def settings(self) -> Settings:
        return self.fitted.settings

    @property
    def corte(self) -> float | None:
        """The probability from which the second of two classes is predicted. None if it is the likeliest that is."""
        return self.fitted.cut

    @property
    def sample(self) -> Sample:
        response = typed_columns(self.dados, [self.resposta])[self.resposta]
        y, levels = target_of(self.resposta, response, self.tarefa)
        return Sample(
            self.dados,
            self.resposta,
            self.preditores,
            y,
            levels,
            self.preparar,
            self.settings.is_estimator,
            design=self.design,
        )

    @property
    def problem(self) -> Problem:
        """What the engine was fitted on."""
        return self.sample.problem

    @property
    def treino_impressoes(self) -> dict[str, list]:
        prints, counts = np.unique(self.memory.prints, return_counts=True)
        return {"colunas": self.memory.print_names, "impressao": to_hex(prints), "n": counts.tolist()}

    def blocks(self) -> list[Block]:
        facts = {"model": self.title, "response": self.resposta, "count": self.n}
        if self.origem:
            message = to_say("Modelo {model} para {response}, ajustado em {count} linhas, do treino da divisão {id}.")
            headline = say(message, id=self.origem.divisao, **facts)
        else:
            headline = say("Modelo {model} para {response}, ajustado em {count} linhas.", **facts)
        blocks: list[Block] = [headline, say("Preditores: {names}", names=", ".join(self.preditores))]
        if self.excluidas:
            blocks.append(left_out_text(self.excluidas))
        if self.niveis and self.settings.has_cut:
            blocks.append(self._cut_text(self.niveis[1]))
        if self.preparar and self.fitted.encoding:
            blocks += self.fitted.encoding.blocks(self.dados)
        blocks.append([[say("parâmetro"), say("valor")], *self.extras["parametros"].items()])
        if not self.settings.is_estimator and hasattr(self.ajuste, "blocks"):
            blocks += self.ajuste.blocks()
        return blocks

    def _cut_text(self, level: str) -> str:
        text = say("Prevê {level} a partir de uma probabilidade de {cut:.4g}.", level=level, cut=self.corte)
        if self.settings.corte == YOUDEN:
            return f"{text} {say('É o corte de Youden, aprendido por validação cruzada no treino.')}"
        return text


def columns_with_design(table: Table, recipe: Recipe) -> Columns:
    """The table's columns, and those of the design that stand in its index."""
    arrays = unit_arrays(table, design_names(recipe))
    columns = typed_columns(table)
    return columns | {name: Column(values) for name, values in arrays.items() if name not in columns}


def inherited_design(table: Table, mark: Mark | None, columns: Columns) -> Design | TramaError:
    """How to fold the fitted rows, or why they cannot be: the fit needs no folds, and only `cruzada` will."""
    way_out = to_say("Para o sorteio de linhas do R, que aqui pode vazar, ajuste o modelo em desmarcar(treino).")
    try:
        return fold_design(None, table, mark, columns, way_out)
    except TramaError as cause:
        return cause.with_traceback(None)


def _subjects(columns: Columns, design: Design | TramaError, sample: Sample, fit: Fit) -> Subjects | None:
    if not isinstance(design, InTime) or fit.settings.modelo != "linear":
        return None
    others = {name: column for name, column in columns.items() if name not in (sample.response, *design.names)}
    return panel_subjects(others, design.instants, fit.engine, sample.problem)


def _extras(fit: Fit) -> dict[str, Any]:
    engine, settings = fit.engine, fit.settings
    parameters = settings.parameters
    if settings.has_cut:
        parameters = {**parameters, "corte": fit.cut}
    package = type(engine.machine if isinstance(engine, Svm) else engine).__module__.split(".")[0]
    version = getattr(sys.modules[package], "__version__", "")
    extras = {"engine": package, "engine_version": version, "parametros": parameters}
    if isinstance(engine, Cart):
        extras["poda"] = {
            "metodo": settings.poda,
            "cp": engine.cp,
            "divisoes": engine.splits,
            "cptable": engine.cptable,
        }
    return extras

"""A fitted model, with R's fields."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..display.report import Block, Report
from ..errors import TramaError
from ..guards.memory import Memory
from ..mark.access import desmarcar, typed_columns
from ..mark.mark import Mark
from ..mark.matching import has_columns
from ..rows.fingerprints import to_hex
from ..splitting.designs import design_of
from ..splitting.designs.base import Design
from ..splitting.folds import inherited_recipe
from ..splitting.target import CLASSIFICATION, REGRESSION
from ..table.frames import Columns, names_of
from .engines.cart import Cart
from .engines.libraries import Svm
from .engines.run import fit_engine
from .problem import Problem
from .settings import Settings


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
    rotulo: str
    settings: Settings
    memory: Memory
    design: Design | None  # That of the split that made the table; None if its column is gone.
    tuned: bool

    @classmethod
    def fitted(
        cls, frame: pd.DataFrame, mark: Mark | None, problem: Problem, settings: Settings, tuned: bool = False
    ) -> "Model":
        engine = fit_engine(problem, settings)
        columns = typed_columns(frame)
        names = names_of(frame)
        task = CLASSIFICATION if problem.levels else REGRESSION
        return cls(
            engine,
            settings.name,
            task,
            problem.response,
            problem.predictors,
            problem.levels,
            len(frame),
            settings.seed,
            _extras(engine, settings),
            desmarcar(frame.iloc[:, [names.index(name) for name in (problem.response, *problem.predictors)]]),
            f"{settings.name} ({'classificação' if problem.levels else 'regressão'})",
            settings,
            remember(frame, columns, mark, problem.predictors),
            _inherited_design(mark, columns),
            tuned,
        )

    @property
    def origem(self) -> Mark | None:
        """The role and the split of the table that it was fitted on."""
        return self.memory.mark

    @property
    def problem(self) -> Problem:
        """What the engine was fitted on."""
        return Problem.of(typed_columns(self.dados), self.resposta, self.preditores, self.tarefa)

    @property
    def treino_impressoes(self) -> dict[str, list]:
        prints, counts = np.unique(self.memory.prints, return_counts=True)
        return {"colunas": self.memory.print_names, "impressao": to_hex(prints), "n": counts.tolist()}

    def blocks(self) -> list[Block]:
        origin = f", do treino da divisão {self.origem.divisao}" if self.origem else ""
        return [
            f"Modelo {self.rotulo} para {self.resposta}, ajustado em {self.n} linhas{origin}.",
            f"Preditores: {', '.join(self.preditores)}",
            [["parâmetro", "valor"], *self.extras["parametros"].items()],
        ]


def remember(frame: pd.DataFrame, columns: Columns, mark: Mark | None, predictors: list[str]) -> Memory:
    printed = typed_columns(frame, mark.colunas, as_split=True) if mark and has_columns(frame, mark.split) else columns
    return Memory.of({name: columns[name] for name in predictors}, frame.index, mark, printed)


def _inherited_design(mark: Mark | None, columns: Columns) -> Design | None:
    recipe = inherited_recipe(mark)
    with suppress(TramaError):  # The fit does not need its columns; only cross-validation will.
        return design_of(recipe)(recipe, columns)
    return None


def _extras(engine: Any, settings: Settings) -> dict[str, Any]:
    package = type(engine.machine if isinstance(engine, Svm) else engine).__module__.split(".")[0]
    version = getattr(sys.modules[package], "__version__", "")
    extras = {"engine": package, "engine_version": version, "parametros": settings.parameters}
    if isinstance(engine, Cart):
        splits = engine.splits
        extras["poda"] = {"metodo": settings.poda, "cp": engine.cp, "divisoes": splits, "cptable": engine.cptable}
    return extras

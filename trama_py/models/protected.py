"""A fitted `proteger` estimator, seen as prediction and scoring see a model of `tr_ml_fit`."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..errors import TramaError, error, ml_extra
from ..guards.memory import Memory
from ..language import say
from ..mark.access import desmarcar
from ..mark.following import unit_columns
from ..splitting.designs.base import Design
from ..splitting.folds import inherited_recipe
from ..splitting.recipes import independent_units
from ..table.column import Column
from ..table.frames import Columns, as_frame, is_table, names_of
from ..table.levels import as_classes
from .engines.run import Fit
from .model import columns_with_design, inherited_design
from .sample import Sample
from .settings import Settings


class Protected:
    tuned = False  # A search inside it is run again in each fold.

    def __init__(self, wrapper: Any, unnamed: str) -> None:
        """`unnamed` is what to call a response that had no name in the fit."""
        self._wrapper = wrapper
        self.memory: Memory = wrapper.memory
        self.origem = self.memory.mark
        self.recipe = inherited_recipe(self.origem)
        self.settings = Settings(wrapper)
        X = wrapper.training[0] if wrapper.training else None
        names = names_of(as_frame(X)) if is_table(X) else getattr(wrapper, "feature_names_in_", None)
        if names is None or not hasattr(wrapper, "predict"):
            message = say(
                "O modelo de proteger() deve prever, e ter sido ajustado numa tabela com nomes de coluna: "
                "proteger(estimador).fit(treino[colunas], treino[resposta])."
            )
            raise error("not_a_fit", message, "models")
        self.preditores = [str(name) for name in names]
        response: pd.Series | None = wrapper.response
        self.resposta = unnamed if response is None or response.name is None else str(response.name)
        self.niveis, classes = _levels(wrapper, response)
        self.fitted = Fit(wrapper, self.settings, self.preditores, None, self.niveis, classes)

    @property
    def knows_its_training(self) -> bool:
        """A pickle leaves out the rows, and after batches only the last is at hand."""
        if not self._wrapper.training:
            return False
        X, y = self._wrapper.training
        return X is not None and y is not None and np.size(y) == len(X) == self.memory.rows

    def _check_refittable(self) -> None:
        if not (self.knows_its_training and self._wrapper.refittable):
            message = say(
                "Este modelo de proteger() não pode ser refeito só com X e y: veio de um pickle, ou o ajuste teve "
                "pesos, lotes ou outros argumentos. Passe em `dados` a tabela a avaliar."
            )
            raise error("not_applicable", message, "models")

    @cached_property
    def _training(self) -> tuple[pd.DataFrame, pd.Series]:
        X, y = self._wrapper.training
        table = as_frame(X)
        if isinstance(y, pd.Series):
            return table, y
        return table, pd.Series(np.ravel(y), table.index)

    @property
    def dados(self) -> pd.DataFrame:
        self._check_refittable()
        X, y = self._training
        return desmarcar(X).assign(**{self.resposta: y.array})

    @property
    def design_columns(self) -> Columns:
        X, y = self._training
        return columns_with_design(X, self.recipe) | (independent_units(X, self.recipe) or unit_columns(y) or {})

    @property
    def design(self) -> Design | TramaError:
        return inherited_design(self._training[0], self.origem, self.design_columns)

    @property
    def target(self) -> np.ndarray:
        """The fitted response: numbers, or positions in the levels."""
        y, classes = self._training[1], self.fitted.classes
        return y.to_numpy(float) if classes is None else classes.get_indexer(pd.Index(y.to_numpy()))

    @property
    def sample(self) -> Sample:
        """X keeps its mark, so that a search inside follows the split in each fold too."""
        self._check_refittable()
        X, y = self._training
        return Sample(X, self.resposta, self.preditores, self.target, self.niveis, for_estimator=True, original=y)


def _levels(estimator: Any, response: pd.Series | None) -> tuple[list[str] | None, pd.Index | None]:
    """In the order that `tr_ml_fit` would give them, and what a classifier calls each."""
    if not ml_extra("sklearn.base").is_classifier(estimator):
        return None, None
    classes = pd.Index(estimator.classes_)
    dtype = None if response is None else response.dtype
    values = pd.Categorical(classes, dtype=dtype) if isinstance(dtype, pd.CategoricalDtype) else classes.array
    codes, levels = as_classes(Column(values), numbers_by_value=True)
    return [levels[code] for code in np.sort(codes)], classes[np.argsort(codes)]

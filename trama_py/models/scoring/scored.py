"""What all four evaluators do first: get the predictions, run the guard, and read the classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arguments import exact_choice, flag, is_blank
from ...errors import error
from ...guards.checks import check_evaluate
from ...mark.access import typed_columns
from ...mark.carrier import current_mark, marked
from ...table.frames import AnyTable, Columns, as_frame, find_column
from ...table.levels import as_classes, recoded
from ...table.printing import printed
from ..model import Model
from ..predict import VALIDATIONS, check_model, tr_models_predict


@dataclass(frozen=True)
class Scored:
    model: Model | None
    columns: Columns
    response: str
    note: str | None

    @classmethod
    def of(
        cls,
        modelo: Model | None,
        dados: AnyTable | None,
        validacao: str,
        resposta: str,
        permitir_treino: object,
        needs_classes: bool = True,
    ) -> "Scored":
        allowed = flag("permitir_treino", permitir_treino, "bad_option", "models")
        exact_choice("validacao", validacao, VALIDATIONS, "models")
        if modelo is None:
            if dados is None:
                raise error("no_input", "Não há o que avaliar. Passe `modelo`, `dados` ou os dois.", "models")
            table = predictions = as_frame(dados, family="models")
        else:
            check_model(modelo)
            if needs_classes and not modelo.niveis:
                message = "Este bloco avalia classificação, e o modelo é de regressão. Use tr_models_evaluate."
                raise error("not_applicable", message, "models")
            table = marked(modelo.dados, modelo.origem) if dados is None else as_frame(dados, family="models")
            predictions = tr_models_predict(modelo, None if dados is None else table, validacao)
            resposta = modelo.resposta if is_blank(resposta) else resposta
        cross_validated = dados is None and validacao == "cruzada"
        memory = modelo.memory if modelo else None
        note = None if cross_validated else check_evaluate(memory, table, current_mark(table), allowed)
        columns = typed_columns(predictions)
        return cls(modelo, columns, find_column("resposta", resposta, columns, "models"), note)

    def find(self, argument: str, name: object) -> str:
        return find_column(argument, name, self.columns, "models")

    def classes(self) -> tuple[np.ndarray, list[str]]:
        """Each row's true level (-1 if missing), and the levels: a model's own come first."""
        codes, levels = as_classes(self.columns[self.response])
        return with_levels(codes, levels, self.model.niveis) if self.model and self.model.niveis else (codes, levels)

    def noted(self, result: pd.DataFrame) -> pd.DataFrame:
        if self.note:
            result.insert(result.shape[1], "nota", self.note, allow_duplicates=True)
        return result


def with_levels(codes: np.ndarray, labels: list[str], first: list[str]) -> tuple[np.ndarray, list[str]]:
    """The codes under the levels `first`, followed by any others that occur."""
    occurs = np.bincount(codes[codes >= 0], minlength=len(labels))
    levels = list(dict.fromkeys([*first, *(name for name, count in zip(labels, occurs, strict=True) if count)]))
    return recoded(codes, labels, levels), levels


def positive_level(positiva: object, levels: list[str]) -> int | None:
    if is_blank(positiva):
        return 1 if len(levels) == 2 else None
    name = printed(positiva)
    return levels.index(exact_choice("positiva", name if name in levels else name.strip(), levels, "models"))

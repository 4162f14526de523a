"""What all four evaluators do first: get the predictions, run the guard, and read the classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arguments import exact_choice, flag, is_blank
from ...errors import error, listed, shown
from ...guards.scoring import check_evaluate
from ...mark.access import typed_columns
from ...mark.carrier import current_mark, marked
from ...mark.facts import Recipe
from ...splitting.designs import design_names
from ...splitting.folds import inherited_recipe
from ...table.frames import AnyTable, Columns, as_frame, find_column
from ...table.levels import as_classes, recoded
from ...table.printing import printed
from ..model import Model, columns_with_design
from ..predict import VALIDATIONS, cross_validated, predicted, usable
from ..protected import Protected
from .units import Units


@dataclass(frozen=True)
class Scored:
    model: Model | Protected | None
    columns: Columns
    response: str
    note: str | None
    recipe: Recipe  # The design that the rows follow,
    design_columns: Columns  # and where to find its columns.
    folds: dict[str, object]  # Which ones, after cross-validation.

    @classmethod
    def of(
        cls,
        modelo: object,
        dados: AnyTable | None,
        validacao: str,
        resposta: str,
        permitir_treino: bool,
        needs_classes: bool = True,
    ) -> "Scored":
        allowed = flag("permitir_treino", permitir_treino, "bad_option", "models")
        exact_choice("validacao", validacao, VALIDATIONS, "models")
        # Which column of a table an unnamed response stood for is not to be guessed.
        unnamed = "resposta" if dados is None and is_blank(resposta) else resposta
        model = None if modelo is None else usable(modelo, unnamed)
        if model and needs_classes and not model.niveis:
            message = "Este bloco avalia classificação, e o modelo é de regressão. Use tr_models_evaluate."
            raise error("not_applicable", message, "models")
        resposta = model.resposta if model and is_blank(resposta) else resposta
        if dados is not None:
            table = as_frame(dados, family="models")
        elif model is None:
            raise error("no_input", "Não há o que avaliar. Passe `modelo`, `dados` ou os dois.", "models")
        elif validacao == "cruzada":
            table = cross_validated(model)
            columns = typed_columns(table)
            response = find_column("resposta", resposta, columns, "models")
            return cls(model, columns, response, None, model.recipe, model.design_columns, _folds_of(table))
        else:
            table = marked(model.dados, model.origem)
        columns, mark = typed_columns(predicted(model, table) if model else table), current_mark(table)
        note = check_evaluate(model.memory if model else None, table, mark, allowed)
        # Rows that lost their mark, or never had one, are taken to be of the kind that the model was fitted on.
        recipe = model.recipe if model and not mark else inherited_recipe(mark)
        own = columns_with_design(table, recipe) if design_names(recipe) else columns
        design_columns = model.design_columns if model and dados is None else own
        response = find_column("resposta", resposta, columns, "models")
        return cls(model, columns, response, note, recipe, design_columns, _folds_of(table))

    def units(self, rows: np.ndarray) -> Units:
        if self.model is None and self.folds.get("estrategia", self.recipe.estrategia) != self.recipe.estrategia:
            origin = (
                f"as previsões vêm de folds com estrategia={shown(self.folds['estrategia'])}, que a tabela não traz"
            )
            return Units.lacking(f"{origin}. Passe ao avaliador o próprio modelo.")
        return Units.of(self.recipe, self.design_columns, rows)

    def find(self, argument: str, name: object) -> str:
        return find_column(argument, name, self.columns, "models")

    def classes(self) -> tuple[np.ndarray, list[str]]:
        """Each row's true level (-1 if missing), and the levels: a model's own come first."""
        codes, levels = as_classes(self.columns[self.response])
        if not (self.model and self.model.niveis):
            return codes, levels
        if len(levels) > 1 and set(levels).isdisjoint(self.model.niveis):
            message = f"O modelo prevê {listed(self.model.niveis)}, mas {shown(self.response)} tem {listed(levels)}."
            raise error("not_applicable", f"{message} Codifique a resposta como no ajuste.", "models")
        return with_levels(codes, levels, self.model.niveis)

    def noted(self, result: pd.DataFrame) -> pd.DataFrame:
        if self.note:
            result.insert(result.shape[1], "nota", self.note, allow_duplicates=True)
        result.attrs |= self.folds
        return result


def _folds_of(table: pd.DataFrame) -> dict[str, object]:
    return {name: table.attrs[name] for name in ("folds", "estrategia") if name in table.attrs}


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

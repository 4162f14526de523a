"""What all the evaluators do first: get the predictions, run the guard, and read the classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from ...arguments import exact_choice, flag, is_blank
from ...errors import error, listed, shown
from ...guards.looks import count_predictions, note_on_looks
from ...guards.scoring import check_evaluate
from ...language import say
from ...mark.access import marked, typed_columns
from ...mark.carrier import current_mark
from ...mark.facts import Recipe
from ...splitting.designs import design_names
from ...splitting.folds import inherited_recipe
from ...splitting.recipes import independent_units
from ...table.frames import AnyTable, Columns, as_frame, find_column
from ...table.levels import as_classes, recoded
from ...table.printing import printed
from ..model import Model, columns_with_design
from ..predict import FOLD, cross_validated, is_cross_validation, predicted, usable
from ..protected import Protected
from .by_fold import FoldRows
from .units import Units


@dataclass(frozen=True)
class Scored:
    """A table of predictions, with what is needed to score it."""

    model: Model | Protected | None
    table: pd.DataFrame
    columns: Columns
    response: str
    recipe: Recipe  # The design that the rows follow.
    design_columns: Columns  # Where to find that design's columns.
    is_first: np.ndarray  # Repeated folds predict a row many times. Counts and intervals take only the first.
    optimism: str | None = None  # Why the score flatters the model, if it does.
    fold_facts: dict[str, object] = field(default_factory=dict)  # The count of `folds`, and their `estrategia`.
    folds_keep_units: bool = True  # Whether the folds held out the units of `recipe`.

    @classmethod
    def of(
        cls,
        modelo: object,
        dados: AnyTable | None,
        validacao: object,
        resposta: str,
        permitir_treino: bool,
        needs_classes: bool = True,
    ) -> Self:
        allow_training = flag("permitir_treino", permitir_treino, "bad_option", "models")
        crossed = is_cross_validation(validacao, dados, default="cruzada")
        if modelo is None:
            if dados is None:
                raise error("no_input", say("Não há o que avaliar. Passe `modelo`, `dados` ou os dois."), "models")
            return cls.of_table(None, dados, resposta, allow_training)

        # A protected model's y may have no name. Among its own rows any name will do; in `dados`, the user gives it.
        needs_a_name = dados is None and is_blank(resposta)
        model = usable(modelo, unnamed_response="resposta" if needs_a_name else resposta)
        if needs_classes and not model.niveis:
            message = say("Este bloco avalia classificação, e o modelo é de regressão. Use tr_models_evaluate.")
            raise error("not_applicable", f"{message} {how_to_classify()}", "models")
        if is_blank(resposta):
            resposta = model.resposta
        if crossed:
            return cls._of_folds(model, validacao, resposta)
        return cls.of_table(model, dados, resposta, allow_training)

    @classmethod
    def _of_folds(cls, model: Model | Protected, validacao: object, resposta: str) -> Self:
        table, folds_recipe, rows = cross_validated(model, validacao)
        columns, names, known = typed_columns(table), design_names(model.recipe), model.design_columns
        design_columns = {name: known[name].take(rows) for name in names if name in known}
        return cls(
            model,
            table,
            columns,
            response=find_column("resposta", resposta, columns, "models"),
            recipe=model.recipe,
            design_columns=design_columns,
            is_first=np.diff(rows, prepend=-1) > 0,
            fold_facts=_fold_facts(table),
            folds_keep_units=design_names(folds_recipe) == names,
        )

    @classmethod
    def of_table(
        cls, model: Model | Protected | None, dados: AnyTable | None, resposta: str, allow_training: bool
    ) -> Self:
        """With no `dados`, of the model's own rows."""
        given = marked(model.dados, model.origem) if model and dados is None else as_frame(dados, family="models")
        table = predicted(model, given, allow_training) if model else given
        columns, mark = typed_columns(table), current_mark(given)
        optimism = check_evaluate(model.memory if model else None, given, mark, allow_training)
        # Rows that lost their mark, or never had one, are taken to be of the kind that the model was fitted on.
        recipe = model.recipe if model and not mark else inherited_recipe(mark)
        return cls(
            model,
            table,
            columns,
            response=find_column("resposta", resposta, columns, "models"),
            recipe=recipe,
            design_columns=model.design_columns if model and dados is None else _design_columns(given, recipe),
            is_first=np.ones(len(table), bool),
            optimism=optimism,
            fold_facts={} if model else _fold_facts(table),
        )

    @property
    def is_crossed(self) -> bool:
        return bool(self.fold_facts) or FOLD in self.columns

    @property
    def is_crossed_in_time(self) -> bool:
        return self.fold_facts.get("estrategia") == "temporal"

    def folds(self, rows: np.ndarray) -> FoldRows | None:
        """Each fold's positions in the table, of the chosen `rows` alone. None where the predictions are pooled."""
        if FOLD not in self.columns:
            return None
        positions = np.flatnonzero(rows)
        codes, numbers = pd.factorize(self.table[FOLD].array[positions], sort=True)
        return {number: positions[codes == code] for code, number in enumerate(numbers.tolist())}

    def units(self, rows: np.ndarray) -> Units:
        """Those of the chosen `rows`."""
        if self.is_crossed and (reason := self._why_folds_give_no_interval()):
            return Units.lacking(reason)
        units = Units.of(self.recipe, self.design_columns, rows)
        return units.after_folds() if self.is_crossed else units

    def _why_folds_give_no_interval(self) -> str | None:
        if self.is_crossed_in_time:
            return say("IC indisponível: cada fold temporal tem outro período e outro treino. Avalie no teste.")
        if self.model is None:
            if FOLD not in self.columns and self.fold_facts.get("estrategia") == "aleatoria":
                return None
            return say("IC indisponível: a tabela não traz as unidades dos folds. Passe ao avaliador o próprio modelo.")
        if self.model.origem and self.model.origem.grown:
            return say("IC indisponível: o treino tem linhas repetidas ou sintéticas. Avalie no teste.")
        if not self.folds_keep_units:
            return say("IC indisponível: os folds não seguem a divisão do modelo. Avalie no teste.")
        return None

    def find(self, argument: str, name: object) -> str:
        return find_column(argument, name, self.columns, "models")

    def complete_rows(self, predicted: str) -> np.ndarray:
        complete = ~(self.columns[self.response].missing() | self.columns[predicted].missing())
        if not complete.any():
            raise error("too_few_rows", no_complete_rows(), "models")
        return complete

    def classes(self) -> tuple[np.ndarray, list[str]]:
        """Each row's true level (-1 if missing), and the levels: a model's own come first."""
        codes, levels = as_classes(self.columns[self.response])
        if self.model is None or not self.model.niveis:
            return codes, levels
        if levels and set(levels).isdisjoint(self.model.niveis):
            message = say(
                "O modelo prevê {predicted}, mas {response} tem {found}. Codifique a resposta como no ajuste.",
                predicted=listed(self.model.niveis),
                response=shown(self.response),
                found=listed(levels),
            )
            raise error("not_applicable", message, "models")
        return with_levels(codes, levels, self.model.niveis)

    def count_look(self, names: Mapping[str, str]) -> None:
        """Count a table of predictions in `usos`, by the column of each output. A model is counted as it predicts."""
        if self.model is None:
            outputs = {output: self.columns[name].values for output, name in names.items()}
            count_predictions(None, self.table, current_mark(self.table), outputs)

    def noted(self, result: pd.DataFrame, own_note: str | None = None) -> pd.DataFrame:
        notes = [own_note, self.optimism, note_on_looks(current_mark(self.table))]
        if any(notes):
            result.insert(result.shape[1], "nota", " ".join(filter(None, notes)), allow_duplicates=True)
        result.attrs |= self.fold_facts
        return result


def _design_columns(table: pd.DataFrame, recipe: Recipe) -> Columns:
    if current_mark(table):
        return independent_units(table, recipe)
    return columns_with_design(table, recipe) if design_names(recipe) else {}


def _fold_facts(table: pd.DataFrame) -> dict[str, object]:
    return {name: table.attrs[name] for name in ("folds", "estrategia") if name in table.attrs}


def no_complete_rows() -> str:
    return say("Nenhuma linha tem a resposta e a previsão preenchidas. Confira as duas colunas.")


def how_to_classify() -> str:
    return say('Se a resposta são classes, como 0 e 1, ajuste com tarefa="classificacao", ou use um classificador.')


def check_no_positive(positiva: object) -> None:
    if not is_blank(positiva):
        message = say("`positiva` é uma classe, mas a resposta e a previsão são números. Tire `positiva`.")
        raise error("bad_option", f"{message} {how_to_classify()}", "models")


def with_levels(codes: np.ndarray, labels: list[str], first: list[str]) -> tuple[np.ndarray, list[str]]:
    """The codes under the levels `first`, followed by any others that occur."""
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    occurring = [label for label, count in zip(labels, counts, strict=True) if count]
    levels = list(dict.fromkeys([*first, *occurring]))
    return recoded(codes, labels, levels), levels


def positive_level(positiva: object, levels: list[str]) -> int | None:
    if is_blank(positiva):
        return 1 if len(levels) == 2 else None
    name = printed(positiva)
    if name not in levels:
        name = name.strip()
    return levels.index(exact_choice("positiva", name, levels, "models"))

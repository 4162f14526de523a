"""What all the evaluators do first: get the predictions, run the guard, and read the classes."""

from collections.abc import Mapping
from dataclasses import dataclass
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
from ...mark.following import unit_columns
from ...splitting.designs import design_names
from ...splitting.folds import inherited_recipe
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
    model: Model | Protected | None
    table: pd.DataFrame  # With the predictions.
    columns: Columns
    response: str
    optimism: str | None  # Why the score flatters the model, if it does.
    recipe: Recipe  # The design that the rows follow,
    design_columns: Columns  # and where to find its columns.
    is_first: np.ndarray  # Repeated folds predict a row many times. Counts and intervals take only the first.
    fold_facts: dict[str, object]  # After cross-validation, the count of `folds` and their `estrategia`.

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

        # Which column of a table an unnamed response stood for is not to be guessed.
        model = usable(modelo, "resposta" if dados is None and is_blank(resposta) else resposta)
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
        table, recipe, rows = cross_validated(model, validacao)
        columns = typed_columns(table)
        response = find_column("resposta", resposta, columns, "models")
        known = model.design_columns
        design_columns = {name: known[name].take(rows) for name in design_names(model.recipe) if name in known}
        is_first = np.diff(rows, prepend=-1) > 0
        if design_names(recipe) != design_names(model.recipe):  # Other units were held out than those at hand.
            design_columns = {}
        recipe = model.recipe if design_names(model.recipe) else recipe
        return cls(model, table, columns, response, None, recipe, design_columns, is_first, _fold_facts(table))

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
        if model and dados is None:
            design_columns = model.design_columns
        elif mark:
            design_columns = unit_columns(given) or {}
        else:
            design_columns = columns_with_design(given, recipe) if design_names(recipe) else {}
        response = find_column("resposta", resposta, columns, "models")
        is_first, fold_facts = np.ones(len(table), bool), {} if model else _fold_facts(table)
        return cls(model, table, columns, response, optimism, recipe, design_columns, is_first, fold_facts)

    @property
    def is_crossed(self) -> bool:
        return bool(self.fold_facts) or FOLD in self.columns

    @property
    def is_crossed_in_time(self) -> bool:
        return self.fold_facts.get("estrategia") == "temporal"

    def folds(self, rows: np.ndarray) -> FoldRows | None:
        """Positions among the chosen `rows`. None where the predictions are pooled."""
        if FOLD not in self.columns:
            return None
        codes, numbers = pd.factorize(self.table[FOLD].array[rows], sort=True)
        return {number: np.flatnonzero(codes == code) for code, number in enumerate(numbers.tolist())}

    def units(self, rows: np.ndarray) -> Units:
        """Those of the chosen `rows`."""
        if not self.is_crossed:
            return Units.of(self.recipe, self.design_columns, rows)
        if self.is_crossed_in_time:
            reason = say("IC indisponível: cada fold temporal tem outro período e outro treino. Avalie no teste.")
        elif self.model is None and (FOLD in self.columns or self.fold_facts.get("estrategia") != "aleatoria"):
            reason = say(
                "IC indisponível: a tabela não traz as unidades dos folds. Passe ao avaliador o próprio modelo."
            )
        elif self.model and self.model.origem and self.model.origem.grown:
            reason = say("IC indisponível: o treino tem linhas repetidas ou sintéticas. Avalie no teste.")
        elif design_names(self.recipe) and not self.design_columns:
            reason = say("IC indisponível: os folds não seguem a divisão do modelo. Avalie no teste.")
        else:
            return Units.of(self.recipe, self.design_columns, rows).after_folds()
        return Units.lacking(reason)

    def find(self, argument: str, name: object) -> str:
        return find_column(argument, name, self.columns, "models")

    def complete_rows(self, predicted: str) -> np.ndarray:
        complete = ~(self.columns[self.response].missing() | self.columns[predicted].missing())
        if not complete.any():
            message = say("Nenhuma linha tem a resposta e a previsão preenchidas. Confira as duas colunas.")
            raise error("too_few_rows", message, "models")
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
        """`names` has the column of each output. A model's look was counted when it predicted."""
        if self.model is None:
            outputs = {output: self.columns[name].values for output, name in names.items()}
            count_predictions(None, self.table, current_mark(self.table), outputs)

    def noted(self, result: pd.DataFrame, own_note: str | None = None) -> pd.DataFrame:
        notes = [own_note, self.optimism, note_on_looks(current_mark(self.table))]
        if any(notes):
            result.insert(result.shape[1], "nota", " ".join(filter(None, notes)), allow_duplicates=True)
        result.attrs |= self.fold_facts
        return result


def _fold_facts(table: pd.DataFrame) -> dict[str, object]:
    return {name: table.attrs[name] for name in ("folds", "estrategia") if name in table.attrs}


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

"""`tr_models_predict`: a table's predictions, or a model's own rows, fitted or cross-validated."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..arguments import checked_number, exact_choice
from ..errors import TramaError, error, warn
from ..guards.looks import Looker, count_predictions
from ..guards.predicting import check_predict
from ..guards.scoring import with_verdict
from ..language import say, to_say
from ..mark.access import marked
from ..mark.carrier import current_mark
from ..mark.facts import Recipe
from ..splitting.designs import design_names
from ..splitting.designs.base import Fold
from ..splitting.folds import Folds
from ..table.frames import AnyTable, as_frame, find_column, names_of
from ..table.levels import probability_names
from .cross_validation import fold_predictions, own_folds
from .engines.run import Predictions
from .model import Model
from .protected import Protected

if TYPE_CHECKING:
    from ..estimators.wrapper import Protegido

# The column that says which fold a prediction is of. Where it stands, a figure is the mean of the folds' figures.
FOLD = ".fold"


def tr_models_predict(
    modelo: "Model | Protegido",
    dados: AnyTable | None = None,
    validacao: str | Folds = "resubstituição",
    intervalo: str = "nenhum",
    confianca: float = 0.95,
) -> pd.DataFrame:
    """`dados`, with its mark, then `previsto` and a `prob_<level>` for each class.

    Without `dados` it predicts the model's own rows: as fitted, or cross-validated if `validacao` is "cruzada" or a
    result of `folds`.
    """
    model = usable(modelo)
    crossed = is_cross_validation(validacao, dados, default="resubstituição")
    if exact_choice("intervalo", intervalo, ("nenhum", "confianca", "predicao"), "models") != "nenhum":
        raise error("not_applicable", say('Estes modelos não dão intervalos. Use intervalo="nenhum".'), "models")
    confidence_level(confianca)
    if crossed:
        return cross_validated(model, validacao).table
    frame = marked(model.dados, model.origem) if dados is None else as_frame(dados, family="models")
    return with_verdict(predicted(model, frame), model.memory, frame, current_mark(frame))


def is_cross_validation(validacao: object, dados: object, default: str) -> bool:
    if not isinstance(validacao, Folds | str):
        message = say('`validacao` deve ser "cruzada", "resubstituição" ou um resultado de folds(treino, resposta).')
        raise error("bad_option", message, "models")
    if isinstance(validacao, str):
        exact_choice("validacao", validacao, ("resubstituição", "cruzada"), "models")
    if dados is None:
        return validacao != "resubstituição"
    message = say("`validacao` só vale para as linhas do próprio modelo. Tire `dados`, ou tire `validacao`.")
    if isinstance(validacao, Folds):
        raise error("bad_option", message, "models")
    if validacao != default:  # R takes this call, and scores `dados`.
        warn(message)
    return False


def predicted(model: Model | Protected, frame: pd.DataFrame, allow_training: bool = False) -> pd.DataFrame:
    names = names_of(frame)
    for name in model.preditores:
        find_column("modelo", name, names, "models", trim=False)
    mark = current_mark(frame)
    check_predict(model.memory, frame, mark, allow_training)
    predictions = model.fitted.predict(pd.DataFrame(frame))
    if model.fitted.encoding and (note := model.fitted.encoding.new_levels_note(frame)):
        warn(note)
    columns = _as_columns(predictions, model.niveis)
    outputs = {"predict" if name == "previsto" else name: values for name, values in columns.items()}
    count_predictions(_looker(model), frame, mark, outputs)
    return _with_columns(frame, columns)


def _looker(model: Model | Protected) -> Looker:
    if isinstance(model, Protected):
        return model.fitted.engine.looker
    return Looker(model.memory, model.memory, lambda: described(model))


def described(model: Model | Protected) -> str:
    """Its kind and its settings, written as a call."""
    if isinstance(model, Protected):
        return _looker(model).describe()
    if not isinstance(model.settings.modelo, str):
        return repr(model.settings.modelo)
    parameters = {name: value for name, value in model.settings.parameters.items() if name != "corte"}
    if model.settings.has_cut:
        parameters["corte"] = model.settings.corte
    arguments = ", ".join(f"{name}={value!r}" for name, value in parameters.items())
    return f"{model.modelo}({arguments})"


def usable(modelo: object, unnamed_response: str = "resposta") -> Model | Protected:
    is_protected = hasattr(type(modelo), "refittable")  # Importing its class would need scikit-learn.
    return Protected(modelo, unnamed_response) if is_protected else check_model(modelo)


def check_model(modelo: object) -> Model:
    if isinstance(modelo, Model):
        return modelo
    if hasattr(modelo, "historico"):
        hint = say("Da busca de tr_ml_tune, use o campo .modelo.")
    elif hasattr(modelo, "get_params"):
        hint = say(
            "Um estimador do scikit-learn vai em tr_ml_fit(modelo=) ou, só para prever e avaliar, em proteger()."
        )
    else:
        hint = say("Uma tabela vai em dados=.")
    message = say(
        "`modelo` deve vir de tr_ml_fit ou de um auxiliar como tr_ml_cart, mas veio {kind}.", kind=type(modelo).__name__
    )
    raise error("not_a_fit", f"{message} {hint}", "models")


def confidence_level(confianca: object) -> float:
    refusal = to_say("`{name}` deve ser um número de 0.5 a 0.999, mas veio {value}.")
    try:
        return checked_number("confianca", confianca, lambda level: 0.5 <= level <= 0.999, refusal)
    except TramaError as cause:
        raise error("bad_option", cause.args[0], "models") from None


class CrossValidation(NamedTuple):
    table: pd.DataFrame
    recipe: Recipe  # The design that the folds follow.
    rows: np.ndarray  # Where each of its rows stands in the model's table.


def cross_validated(model: Model | Protected, validacao: object) -> CrossValidation:
    """The model's rows in their order, each once for every fold that validates it.

    A row that no fold validates, such as one of the first instants, stands once and has no prediction.
    """
    _check_can_be_refitted(model)
    sample = model.sample
    if isinstance(validacao, Folds):
        folds, recipe = list(validacao.split(sample.table)), validacao.recipe
    else:
        if isinstance(design := model.design, TramaError):
            raise design
        folds, recipe = own_folds(design, sample, model.settings.seed), design.recipe

    rows, entries = _in_table_order(folds, len(sample.y))
    columns = _as_columns(_joined(fold_predictions(sample, model.settings, folds)), sample.levels)
    if isinstance(validacao, Folds) or design_names(recipe):  # Any folds but R's own random ones.
        numbers = np.repeat(np.arange(1, len(folds) + 1), [len(validation) for _, validation in folds])
        columns[FOLD] = pd.array(numbers, "Int64")
    ordered = {name: pd.api.extensions.take(values, entries, allow_fill=True) for name, values in columns.items()}
    table = _with_columns(model.dados.take(rows), ordered)
    table.attrs |= {"folds": len(folds), "estrategia": recipe.estrategia}
    return CrossValidation(table, recipe, rows)


def _check_can_be_refitted(model: Model | Protected) -> None:
    if model.tuned:
        message = say(
            "O modelo foi escolhido nestas linhas, e a validação cruzada seria otimista. "
            "Avalie no teste, ou use tr_ml_nested_cv."
        )
        raise error("not_applicable", message, "models")
    if model.settings.has_fixed_folds:
        message = say("O `cv` deste estimador tem posições fixas, que não valem dentro de um fold. Avalie no teste.")
        raise error("not_applicable", message, "models")


def _in_table_order(folds: list[Fold], size: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows to show, and the place of each among all the folds' validation rows; -1 if it has none."""
    validated = np.concatenate([validation for _, validation in folds])
    never_validated = np.flatnonzero(np.bincount(validated, minlength=size) == 0)
    rows = np.r_[validated, never_validated]
    entries = np.r_[np.arange(len(validated)), np.full(len(never_validated), -1)]
    order = np.argsort(rows, kind="stable")
    return rows[order], entries[order]


def _joined(parts: list[Predictions]) -> Predictions:
    shares = [part.shares for part in parts if part.shares is not None]
    return Predictions(np.concatenate([part.values for part in parts]), np.concatenate(shares) if shares else None)


def _as_columns(predictions: Predictions, levels: list[str] | None) -> dict[str, Any]:
    values, shares = predictions
    if not levels:
        return {"previsto": values}
    columns: dict[str, Any] = {"previsto": pd.Categorical.from_codes(values, pd.Index(levels))}
    if shares is not None:
        columns |= dict(zip(probability_names(levels), shares.T, strict=True))
    return columns


def _with_columns(frame: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """An earlier model's predictions make way."""
    earlier = [name for name in dict.fromkeys([*columns, FOLD]) if name in frame.columns]
    return (frame.drop(columns=earlier) if earlier else frame).assign(**columns)

"""`tr_models_predict`: a table's predictions, or a model's own rows, fitted or cross-validated."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arguments import exact_choice, number
from ..errors import TramaError, error, warn
from ..guards.predicting import check_predict
from ..guards.scoring import with_verdict
from ..mark.carrier import current_mark, marked
from ..rows.stream import Stream
from ..table.frames import AnyTable, as_frame, find_column, names_of
from ..table.levels import probability_names
from .engines.run import Fit, Predictions
from .model import Model
from .protected import Protected

if TYPE_CHECKING:
    from ..estimators.wrapper import Protegido

VALIDATIONS = ("resubstituição", "cruzada")


def tr_models_predict(
    modelo: "Model | Protegido",
    dados: AnyTable | None = None,
    validacao: str = "resubstituição",
    intervalo: str = "nenhum",
    confianca: float = 0.95,
) -> pd.DataFrame:
    """`dados`, with its mark, then `previsto` and a `prob_<level>` for each class.

    Without `dados` it predicts the model's own rows: as fitted, or cross-validated if `validacao="cruzada"`.
    """
    model = usable(modelo)
    exact_choice("validacao", validacao, VALIDATIONS, "models")
    if exact_choice("intervalo", intervalo, ("nenhum", "confianca", "predicao"), "models") != "nenhum":
        raise error("not_applicable", 'Estes modelos não dão intervalos. Use intervalo="nenhum".', "models")
    confidence_level(confianca)
    if dados is None and validacao == "cruzada":
        return cross_validated(model)
    frame = marked(model.dados, model.origem) if dados is None else as_frame(dados, family="models")
    return with_verdict(predicted(model, frame), model.memory, frame, current_mark(frame))


def predicted(model: Model | Protected, frame: pd.DataFrame) -> pd.DataFrame:
    names = names_of(frame)
    for name in model.preditores:
        find_column("modelo", name, names, "models", trim=False)
    check_predict(model.memory, frame, current_mark(frame))
    predictions = model.fitted.predict(pd.DataFrame(frame))
    if model.fitted.encoding and (note := model.fitted.encoding.new_levels_note(frame)):
        warn(note)
    return _with_predictions(frame, model.niveis, predictions)


def usable(modelo: object, unnamed_response: str = "resposta") -> Model | Protected:
    is_protected = hasattr(type(modelo), "refittable")  # Importing its class would need scikit-learn.
    return Protected(modelo, unnamed_response) if is_protected else check_model(modelo)


def check_model(modelo: object) -> Model:
    if isinstance(modelo, Model):
        return modelo
    hint = "Uma tabela vai em dados=."
    if hasattr(modelo, "historico"):
        hint = "Da busca de tr_ml_tune, use o campo .modelo."
    elif hasattr(modelo, "get_params"):
        hint = "Um estimador do scikit-learn vai em tr_ml_fit(modelo=) ou, só para prever e avaliar, em proteger()."
    message = f"`modelo` deve vir de tr_ml_fit ou de um auxiliar como tr_ml_cart, mas veio {type(modelo).__name__}."
    raise error("not_a_fit", f"{message} {hint}", "models")


def confidence_level(confianca: object) -> float:
    try:
        return number("confianca", confianca, lambda v: 0.5 <= v <= 0.999, "um número de 0.5 a 0.999")
    except TramaError as cause:
        raise error("bad_option", cause.args[0], "models") from None


def cross_validated(model: Model | Protected) -> pd.DataFrame:
    """Rows that no fold validates (the first instants) are left missing."""
    if model.tuned:
        message = (
            "O modelo foi escolhido nestas linhas, e a validação cruzada seria otimista. "
            "Avalie no teste, ou use tr_ml_nested_cv."
        )
        raise error("not_applicable", message, "models")
    parameters = {} if isinstance(estimator := model.settings.modelo, str) else estimator.get_params(deep=True)
    if any(name.endswith("cv") and isinstance(value, list) for name, value in parameters.items()):
        message = "O `cv` deste estimador tem posições fixas, que não valem dentro de um fold. Avalie no teste."
        raise error("not_applicable", message, "models")
    sample = model.sample
    if isinstance(design := model.design, TramaError):
        raise design
    y, levels = sample.y, sample.levels
    most, limit = design.most_folds(y, bool(levels))
    if most < 2:
        message = f"A validação cruzada pede 2 folds, e o máximo aqui é {most} ({limit}). Avalie numa tabela de teste."
        raise error("not_applicable", message, "models")
    values = np.full(len(y), -1 if levels else np.nan)
    shares = np.full((len(y), len(levels or ())), np.nan) if model.fitted.has_shares else None
    folds = design.folds(y, bool(levels), min(5, most), Stream(model.settings.seed))
    for training, validation in folds:
        fit = Fit.of(sample.subset(training), model.settings)
        values[validation], fold_shares = fit.predict_among(sample.table.take(validation), levels)
        if shares is not None:
            shares[validation] = fold_shares
    result = _with_predictions(model.dados, levels, Predictions(values, shares))
    result.attrs |= {"folds": len(folds), "estrategia": design.recipe.estrategia}
    return result


def _with_predictions(frame: pd.DataFrame, levels: list[str] | None, predictions: Predictions) -> pd.DataFrame:
    values, shares = predictions
    added: dict[str, Any] = {"previsto": pd.Categorical.from_codes(values, pd.Index(levels)) if levels else values}
    if shares is not None:
        added |= dict(zip(probability_names(levels or ()), shares.T, strict=True))
    earlier = [name for name in added if name in frame.columns]
    return (frame.drop(columns=earlier) if earlier else frame).assign(**added)

"""`tr_models_predict`: a table's predictions, or a model's own rows, fitted or cross-validated."""

from typing import Any

import numpy as np
import pandas as pd

from ..arguments import exact_choice, number
from ..errors import TramaError, error, listed
from ..guards import checks
from ..mark.access import typed_columns
from ..mark.carrier import current_mark, marked
from ..mark.mark import TRAIN
from ..rows.stream import Stream
from ..splitting.folds import fold_design
from ..table.frames import AnyTable, as_frame, find_column, names_of
from ..table.levels import probability_names, recoded
from .engines.run import fit_engine, run_engine
from .model import Model
from .problem import Problem
from .settings import Settings

VALIDATIONS = ("resubstituição", "cruzada")


def tr_models_predict(
    modelo: Model,
    dados: AnyTable | None = None,
    validacao: str = "resubstituição",
    intervalo: str = "nenhum",
    confianca: float = 0.95,
) -> pd.DataFrame:
    """`dados`, with its mark, then `previsto` and a `prob_<level>` for each class.

    Without `dados` it predicts the model's own rows: as fitted, or cross-validated if `validacao="cruzada"`.
    """
    check_model(modelo)
    exact_choice("validacao", validacao, VALIDATIONS, "models")
    if exact_choice("intervalo", intervalo, ("nenhum", "confianca", "predicao"), "models") != "nenhum":
        raise error("not_applicable", 'Estes modelos não dão intervalos. Use intervalo="nenhum".', "models")
    confidence_level(confianca)
    if dados is None and validacao == "cruzada":
        return _with_predictions(modelo.dados, modelo, *_cross_validated(modelo))
    frame = marked(modelo.dados, modelo.origem) if dados is None else as_frame(dados, family="models")
    names = names_of(frame)
    for name in modelo.preditores:
        find_column("modelo", name, names, "models", trim=False)
    mark = current_mark(frame)
    checks.check_predict(modelo.memory, frame, mark)
    x = _predictor_values(frame, modelo.preditores)
    result = _with_predictions(
        frame, modelo, *run_engine(modelo.ajuste, modelo.settings, modelo.preditores, modelo.niveis, x)
    )
    if mark is None:
        return result
    unseen = mark.papel == TRAIN and not mark.stack and checks.is_unseen_fold(modelo.memory, frame, mark)
    return result if unseen == mark.unseen else marked(result, mark.predicted(unseen))


def check_model(modelo: object) -> None:
    if not isinstance(modelo, Model):
        hint = (
            "Da busca de tr_ml_tune, use o campo .modelo."
            if hasattr(modelo, "historico")
            else "Uma tabela vai em dados=."
        )
        message = (
            f"`modelo` deve vir de tr_ml_fit ou de um auxiliar como tr_ml_cart, mas veio {type(modelo).__name__}. "
            f"{hint}"
        )
        raise error("not_a_fit", message, "models")


def confidence_level(confianca: object) -> float:
    try:
        return number("confianca", confianca, lambda v: 0.5 <= v <= 0.999, "um número de 0.5 a 0.999")
    except TramaError as cause:
        raise error("bad_option", cause.args[0], "models") from None


def _predictor_values(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    columns = typed_columns(frame, names)
    unfit = [
        name for name, column in columns.items() if column.kind != "number" or not np.isfinite(column.numbers()).all()
    ]
    if unfit and len(frame):
        message = (
            f"Para prever, {listed(unfit)} deve ter só números, sem ausentes nem infinitos. "
            "Converta ou preencha esses valores."
        )
        raise error("bad_newdata", message)
    return np.array([column.numbers() for column in columns.values()]) if len(frame) else np.empty((len(names), 0))


def _cross_validated(model: Model) -> tuple[np.ndarray, np.ndarray | None]:
    """Rows that no fold validates (the first instants) are left missing."""
    if model.tuned:
        message = (
            "O modelo foi escolhido nestas linhas, e a validação cruzada seria otimista. "
            "Avalie no teste, ou use tr_ml_nested_cv."
        )
        raise error("not_applicable", message, "models")
    columns = model.design.columns if model.design else {}
    design = fold_design(None, model.origem, columns, "ajuste o modelo em desmarcar(treino)")
    problem = model.problem
    levels = problem.levels
    most, limit = design.most_folds(problem.y, bool(levels))
    if most < 2:
        message = f"A validação cruzada pede 2 folds, e o máximo aqui é {most} ({limit}). Avalie numa tabela de teste."
        raise error("not_applicable", message, "models")
    predicted = np.full(model.n, -1 if levels else np.nan)
    shares = np.full((model.n, len(levels)), np.nan) if levels and hasattr(model.ajuste, "predict_proba") else None
    for training, validation in design.folds(problem.y, bool(levels), min(5, most), Stream(model.seed)):
        predicted[validation], fold_shares = held_out_predictions(
            problem, problem.subset(training), validation, model.settings
        )
        if shares is not None:
            shares[validation] = fold_shares
    return predicted, shares


def held_out_predictions(
    problem: Problem, training: Problem, rows: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray | None]:
    """Fit on `training` and predict `rows` of the whole problem, in its levels: a fold may lack some."""
    engine = fit_engine(training, settings)
    predicted, shares = run_engine(engine, settings, training.predictors, training.levels, problem.x.take(rows, axis=1))
    if not (problem.levels and training.levels):
        return predicted, None
    positions = recoded(np.arange(len(training.levels)), training.levels, problem.levels)
    return positions[predicted], None if shares is None else shares @ np.eye(len(problem.levels))[positions]


def _with_predictions(
    frame: pd.DataFrame, model: Model, predicted: np.ndarray, shares: np.ndarray | None
) -> pd.DataFrame:
    added: dict[str, Any] = {
        "previsto": pd.Categorical.from_codes(predicted, pd.Index(model.niveis)) if model.niveis else predicted
    }
    if shares is not None:
        added |= dict(zip(probability_names(model.niveis or ()), shares.T, strict=True))
    result = frame.iloc[:, [position for position, name in enumerate(names_of(frame)) if name not in added]]
    return result.assign(**added)

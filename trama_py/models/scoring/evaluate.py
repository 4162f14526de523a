"""`tr_models_evaluate` and `tr_models_confusion`."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...arguments import exact_choice
from ...errors import error, warn
from ...table.frames import AnyTable
from ...table.levels import as_classes
from ..model import Model
from ..predict import confidence_level
from .intervals import class_limits, number_limits
from .metrics import OVERALL_METRICS, ClassScores, Measure, ratio, regression_metrics
from .scored import Scored, positive_level, with_levels

if TYPE_CHECKING:
    from ...estimators.wrapper import Protegido

_RESERVED = ("real", "total", "acertos", "taxa_acerto")
_MOST_LEVELS = 5000


def tr_models_evaluate(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str = "cruzada",
    resposta: str = "",
    predito: str = "previsto",
    positiva: str | float = "",
    permitir_treino: bool = False,
    *,
    confianca: float | None = None,
) -> pd.DataFrame:
    """Metrics of a model on a table, of a model alone (by `validacao`), or of a table's `predito` column.

    `confianca` adds the limits `li` and `ls`, which follow the split's groups, blocks or time.
    Training rows are refused unless `permitir_treino` is set; the result then has a column `nota`.
    """
    confidence = None if confianca is None else confidence_level(confianca)
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino, needs_classes=False)
    name = _predicted_name(scored, predito)
    pair = scored.columns[scored.response], scored.columns[name]
    complete = ~(pair[0].missing() | pair[1].missing())
    if not complete.any():
        message = "Nenhuma linha tem a resposta e a previsão preenchidas. Confira as duas colunas."
        raise error("too_few_rows", message, "models")
    if all(column.kind == "number" for column in pair):
        real, predicted = (column.numbers()[complete] for column in pair)
        metrics = regression_metrics(real, predicted)
        result = pd.DataFrame({"metrica": list(metrics), "valor": np.array([*metrics.values()]), "n": len(real)})
        limits = partial(number_limits, real, predicted)
    else:
        real, predicted, levels = _class_pairs(scored, name)
        result, measures = _class_table(real, predicted, levels, positive_level(positiva, levels))
        limits = partial(class_limits, real, predicted, len(levels), measures)
    if confidence:
        units = scored.units(complete)
        result["li"], result["ls"] = (np.nan, np.nan) if units.lack else limits(units.of_row, confidence)
        result.attrs["intervalo"] = units.lack or units.title
        if (missing := result["valor"].notna() & result["li"].isna()).any():
            reason = units.lack or "IC indisponível: a métrica depende de uma única linha ou unidade."
            result["ic_nota"] = pd.Series(reason, result.index).where(missing)
            warn(reason)
    return scored.noted(result)


def _class_table(
    real: np.ndarray, predicted: np.ndarray, levels: list[str], positive: int | None
) -> tuple[pd.DataFrame, list[Measure]]:
    scores = ClassScores.of(real, predicted, len(levels))
    measures: list[Measure] = [(metric, None) for metric in OVERALL_METRICS]
    names = list(OVERALL_METRICS)
    if positive is not None:
        measures += [("recall", positive), ("specificity", positive)]
        names += ["sensitivity", "specificity"]
    by_level = [(metric, level) for level in pd.unique(real) for metric in ("precision", "recall", "f1")]
    measures += by_level
    table = {
        "metrica": names + [metric for metric, _ in by_level],
        "classe": [None] * len(names) + [levels[level] for _, level in by_level],
        "valor": scores.values(measures),
        "n": [len(real)] * len(names) + [scores.support[level] for _, level in by_level],
    }
    return pd.DataFrame(table), measures


def tr_models_confusion(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str = "cruzada",
    resposta: str = "",
    predito: str = "previsto",
    tabela: str = "matriz",
    permitir_treino: bool = False,
) -> pd.DataFrame:
    """The confusion matrix, true classes down and predicted ones across; or its metrics, with `tabela="métricas"`."""
    exact_choice("tabela", tabela, ("matriz", "métricas"), "models")
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino)
    real, predicted, levels = _class_pairs(scored, _predicted_name(scored, predito))
    count = len(levels)
    scores = ClassScores.of(real, predicted, count)
    if tabela == "métricas":
        overall = {"acurácia": "accuracy", "acurácia balanceada": "balanced_accuracy", "kappa de Cohen": "kappa"}
        table: list[tuple[object, ...]] = [(title, None, scores.overall(metric)) for title, metric in overall.items()]
        for title, metric in {"precisão": "precision", "revocação": "recall", "F1": "f1"}.items():
            table += [(title, level, value) for level, value in zip(levels, scores.by_level(metric), strict=True)]
        return scored.noted(pd.DataFrame(table, columns=["medida", "grupo", "valor"]))
    if count > _MOST_LEVELS:
        message = (
            f"Há {count} classes, e a matriz vai até {_MOST_LEVELS}. Se a resposta é contínua, use tr_models_evaluate."
        )
        raise error("not_applicable", message, "models")
    matrix = np.bincount(real * count + predicted, minlength=count**2).reshape(count, count)
    counts = {
        f"{level} (previsto)" if level in _RESERVED else level: [*column, column.sum()]
        for level, column in zip(levels, matrix.T, strict=True)
    }
    total, hits = np.r_[scores.support, len(real)], np.r_[scores.hits, scores.hits.sum()]
    return scored.noted(
        pd.DataFrame(
            {"real": [*levels, "total"], **counts, "total": total, "acertos": hits, "taxa_acerto": ratio(hits, total)}
        )
    )


def _predicted_name(scored: Scored, predito: object) -> str:
    return "previsto" if scored.model else scored.find("predito", predito)


def _class_pairs(scored: Scored, name: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    real, levels = scored.classes()
    predicted, levels = with_levels(*as_classes(scored.columns[name]), levels)
    complete = (real >= 0) & (predicted >= 0)
    return real[complete], predicted[complete], levels

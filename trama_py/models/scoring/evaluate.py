"""`tr_models_evaluate` and `tr_models_confusion`."""

import numpy as np
import pandas as pd

from ...arguments import exact_choice
from ...errors import error
from ...table.frames import AnyTable
from ...table.levels import as_classes
from ..model import Model
from .metrics import ClassScores, ratio, regression_metrics
from .scored import Scored, positive_level, with_levels

_RESERVED = ("real", "total", "acertos", "taxa_acerto")
_MOST_LEVELS = 5000


def tr_models_evaluate(
    modelo: Model | None = None,
    dados: AnyTable | None = None,
    validacao: str = "cruzada",
    resposta: str = "",
    predito: str = "previsto",
    positiva: str | float = "",
    permitir_treino: bool = False,
) -> pd.DataFrame:
    """Metrics of a model on a table, of a model alone (by `validacao`), or of a table's `predito` column.

    Training rows are refused unless `permitir_treino` is set; the result then has a column `nota`.
    """
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino, needs_classes=False)
    name = _predicted_name(scored, predito)
    pair = scored.columns[scored.response], scored.columns[name]
    complete = ~(pair[0].missing() | pair[1].missing())
    rows = int(complete.sum())
    if not rows:
        raise error(
            "too_few_rows", "Nenhuma linha tem a resposta e a previsão preenchidas. Confira as duas colunas.", "models"
        )
    if all(column.kind == "number" for column in pair):
        metrics = regression_metrics(*(column.numbers()[complete] for column in pair))
        return scored.noted(pd.DataFrame({"metrica": list(metrics), "valor": list(metrics.values()), "n": rows}))
    real, predicted, levels = _class_pairs(scored, name)
    scores = ClassScores(real, predicted, len(levels))
    table: list[tuple[object, ...]] = [(metric, None, value, rows) for metric, value in scores.overall().items()]
    if (positive := positive_level(positiva, levels)) is not None:
        table.append(("sensitivity", None, scores.recall[positive], rows))
        table.append(("specificity", None, scores.specificity(positive), rows))
    for level in pd.unique(real):
        table += [
            (metric, levels[level], getattr(scores, metric)[level], scores.support[level])
            for metric in ("precision", "recall", "f1")
        ]
    return scored.noted(pd.DataFrame(table, columns=["metrica", "classe", "valor", "n"]))


def tr_models_confusion(
    modelo: Model | None = None,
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
    scores = ClassScores(real, predicted, count)
    if tabela == "métricas":
        overall = scores.overall()
        titles = {"acurácia": "accuracy", "acurácia balanceada": "balanced_accuracy", "kappa de Cohen": "kappa"}
        table: list[tuple[object, ...]] = [(title, None, overall[metric]) for title, metric in titles.items()]
        for title, values in (("precisão", scores.precision), ("revocação", scores.recall), ("F1", scores.f1)):
            table += [(title, level, value) for level, value in zip(levels, values, strict=True)]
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

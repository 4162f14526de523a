"""`tr_models_evaluate` and `tr_models_confusion`."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...arguments import exact_choice, is_blank
from ...errors import error, listed, shown, warn
from ...language import say
from ...splitting.folds import Folds
from ...table.frames import AnyTable
from ...table.levels import as_classes
from ..model import Model
from ..predict import confidence_level
from .by_fold import narrow_folds_note, with_fold_means
from .class_intervals import class_estimates
from .estimate import Estimate
from .metrics import NUMBER_METRICS, OVERALL_METRICS, ClassScores, Measure, range_of, ratio, regression_metrics
from .number_intervals import number_estimates
from .scored import Scored, check_no_positive, positive_level, with_levels
from .units import Units

if TYPE_CHECKING:
    from ...estimators.wrapper import Protegido

_RESERVED = ("real", "total", "acertos", "taxa_acerto")
_MOST_LEVELS = 5000
_TITLES_IN_R = {
    "accuracy": "acurácia",
    "balanced_accuracy": "acurácia balanceada",
    "kappa": "kappa de Cohen",
    "precision": "precisão",
    "recall": "revocação",
    "f1": "F1",
}


def tr_models_evaluate(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str | Folds = "cruzada",
    resposta: str = "",
    predito: str = "previsto",
    positiva: str | float = "",
    permitir_treino: bool = False,
    *,
    confianca: float | None = None,
) -> pd.DataFrame:
    """Metrics of a model on a table, of a model alone (by `validacao`), or of a table's `predito` column.

    Over a result of `folds`, or folds by group, space or time, a figure is the mean of the folds' figures.
    `confianca` adds the limits `li` and `ls`, which follow the split's groups, blocks or time.
    Training rows are refused unless `permitir_treino` is set; the result then has a column `nota`.
    """
    confidence = None if confianca is None else confidence_level(confianca)
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino, needs_classes=False)
    name = _predicted_name(scored, predito)
    if scored.columns[scored.response].kind == scored.columns[name].kind == "number":
        return _evaluate_number(scored, name, positiva, confidence)
    return _evaluate_classes(scored, name, positiva, confidence)


def _evaluate_number(scored: Scored, name: str, positiva: object, confidence: float | None) -> pd.DataFrame:
    complete = scored.complete_rows(name)
    check_no_positive(positiva)
    real, predicted = scored.columns[scored.response].numbers(), scored.columns[name].numbers()

    def figures_of(rows: np.ndarray) -> np.ndarray:
        return np.array(list(regression_metrics(real[rows], predicted[rows]).values()))

    counted = complete & scored.is_first
    result = pd.DataFrame({"metrica": NUMBER_METRICS, "valor": figures_of(counted), "n": int(counted.sum())})
    note = None
    if folds := scored.folds(complete):
        result = with_fold_means(result, folds, figures_of)
        if not scored.is_crossed_in_time:
            note = _r2_note(result, [real[rows] for rows in folds.values()])
    if confidence:
        units = scored.units(counted)
        estimates = number_estimates(real[counted], predicted[counted], units, confidence)
        _add_limits(result, estimates.values(), units, scored.is_crossed)
    return scored.noted(result, note)


def _r2_note(result: pd.DataFrame, responses: list[np.ndarray]) -> str | None:
    each_fold = pd.DataFrame(result.attrs["por_fold"])
    way_out = say(
        "Avalie no teste ou, para um r2 contra a média geral, avalie as previsões cruzadas de "
        "tr_models_predict sem a coluna .fold."
    )
    return narrow_folds_note(each_fold["valor"][each_fold["metrica"] == "r2"].to_numpy(), responses, way_out)


def _evaluate_classes(scored: Scored, name: str, positiva: object, confidence: float | None) -> pd.DataFrame:
    complete = scored.complete_rows(name)
    counted = complete & scored.is_first
    real, predicted, levels = _class_pairs(scored, name)
    result, measures = _class_table(real[counted], predicted[counted], levels, positive_level(positiva, levels))
    if folds := scored.folds(complete):
        result = with_fold_means(result, folds, partial(_fold_figures, real, predicted, len(levels), measures))
    if confidence:
        units = scored.units(counted)
        estimates = class_estimates(real[counted], predicted[counted], len(levels), measures, units, confidence)
        _add_limits(result, estimates, units, scored.is_crossed)
    return scored.noted(result)


def _add_limits(result: pd.DataFrame, pooled: Iterable[Estimate], units: Units, is_crossed: bool) -> None:
    result.attrs["intervalo"] = units.lack or units.title
    estimates = [
        estimate.around(value, *range_of(metric))
        for estimate, metric, value in zip(pooled, result["metrica"], result["valor"], strict=True)
    ]
    result["li"] = [estimate.low for estimate in estimates]
    result["ls"] = [estimate.high for estimate in estimates]
    notes = pd.Series([estimate.note for estimate in estimates], result.index, object)
    if notes.notna().any():
        warn(" ".join(notes.dropna().unique()))
    if is_crossed and "classe" in result:
        of_one_class = result["classe"].notna() & result["li"].notna()
        result.loc[of_one_class, ["li", "ls"]] = np.nan
        notes[of_one_class] = say(
            "IC indisponível: o modelo final pode pender para uma classe mais que os dos folds. Avalie no teste."
        )
    if notes.notna().any():
        result["ic_nota"] = notes.infer_objects()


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
        "classe": [None if level is None else levels[level] for _, level in measures],
        "valor": scores.values(measures),
        "n": [len(real)] * len(names) + [scores.support[level] for _, level in by_level],
    }
    return pd.DataFrame(table), measures


def _fold_figures(
    real: np.ndarray, predicted: np.ndarray, levels: int, measures: list[Measure], rows: np.ndarray
) -> np.ndarray:
    """A fold of one class has no balance between classes to show: always answering that class would score 1."""
    figures = ClassScores.of(real[rows], predicted[rows], levels).values(measures)
    if np.ptp(real[rows]) == 0:
        figures[[metric.startswith(("balanced", "macro", "kappa")) for metric, _ in measures]] = np.nan
    return figures


def tr_models_confusion(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str | Folds = "cruzada",
    resposta: str = "",
    predito: str = "previsto",
    tabela: str = "matriz",
    permitir_treino: bool = False,
) -> pd.DataFrame:
    """The confusion matrix, true classes down and predicted ones across; or its metrics, with `tabela="métricas"`."""
    exact_choice("tabela", tabela, ("matriz", "métricas"), "models")
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino)
    real, predicted, levels = _class_pairs(scored, _predicted_name(scored, predito))
    complete = (real >= 0) & (predicted >= 0)
    if tabela == "matriz":
        return scored.noted(_matrix(real[complete], predicted[complete], levels))
    result, measures = _matrix_metrics(real[complete], predicted[complete], levels)
    if folds := scored.folds(complete):
        result = with_fold_means(result, folds, partial(_fold_figures, real, predicted, len(levels), measures))
    return scored.noted(result)


def _matrix(real: np.ndarray, predicted: np.ndarray, levels: list[str]) -> pd.DataFrame:
    count = len(levels)
    if count > _MOST_LEVELS:
        message = say(
            "Há {count} classes, e a matriz vai até {most}. Se a resposta é contínua, use tr_models_evaluate.",
            count=count,
            most=_MOST_LEVELS,
        )
        raise error("not_applicable", message, "models")
    matrix = np.bincount(real * count + predicted, minlength=count**2).reshape(count, count)
    table: dict[str, Any] = {"real": [*levels, "total"]}
    for level, column in zip(levels, matrix.T, strict=True):
        table[f"{level} (previsto)" if level in _RESERVED else level] = [*column, column.sum()]
    total, hits = np.r_[matrix.sum(axis=1), len(real)], np.r_[matrix.diagonal(), matrix.trace()]
    return pd.DataFrame(table | {"total": total, "acertos": hits, "taxa_acerto": ratio(hits, total)})


def _matrix_metrics(real: np.ndarray, predicted: np.ndarray, levels: list[str]) -> tuple[pd.DataFrame, list[Measure]]:
    measures: list[Measure] = [(metric, None) for metric in ("accuracy", "balanced_accuracy", "kappa")]
    measures += [(metric, level) for metric in ("precision", "recall", "f1") for level in range(len(levels))]
    table = pd.DataFrame(
        {
            "medida": [_TITLES_IN_R[metric] for metric, _ in measures],
            "grupo": [None if level is None else levels[level] for _, level in measures],
            "valor": ClassScores.of(real, predicted, len(levels)).values(measures),
        }
    )
    return table, measures


def _predicted_name(scored: Scored, predito: object) -> str:
    if scored.model and not is_blank(predito) and predito != "previsto":
        message = say("Com um modelo, a previsão é a dele. Tire `predito`, ou passe só `dados` e `resposta`.")
        raise error("bad_option", message, "models")
    name = "previsto" if scored.model else scored.find("predito", predito)
    scored.count_look({"predict": name})
    return name


def _class_pairs(scored: Scored, name: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's true and predicted level, -1 where missing, and the levels."""
    real, levels = scored.classes()
    predicted, labels = as_classes(scored.columns[name])
    if levels and labels and set(levels).isdisjoint(labels):
        message = say(
            "{name} tem {predicted}, mas {response} tem {found}: nenhuma classe em comum. "
            "Codifique as duas colunas do mesmo modo.",
            name=shown(name),
            predicted=listed(labels),
            response=shown(scored.response),
            found=listed(levels),
        )
        raise error("not_applicable", message, "models")
    predicted, levels = with_levels(predicted, labels, levels)
    return real, predicted, levels

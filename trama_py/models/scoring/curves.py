"""`tr_models_roc` and `tr_models_pr_curve`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...arguments import is_blank
from ...errors import error, listed, shown
from ...language import say, to_say
from ...splitting.folds import Folds
from ...table.frames import TEXT_DTYPE, AnyTable
from ...table.kinds import kind_name
from ...table.levels import probability_names
from ..appearance import refusing_appearance
from ..model import Model
from ..plots import PrCurve, RocCurve
from ..predict import confidence_level
from .auc_intervals import auc_interval
from .by_fold import FoldRows, mean_precision_recall, mean_roc
from .ranking import AucInterval, Ranking, hand_till
from .scored import Scored, how_to_classify, no_complete_rows, positive_level

if TYPE_CHECKING:
    from ...estimators.wrapper import Protegido

Scores = dict[int, np.ndarray]  # For each level that gets a curve.


@refusing_appearance
def tr_models_roc(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str | Folds = "cruzada",
    resposta: str = "",
    probabilidade: str = "",
    positiva: str | float = "",
    confianca: float = 0.95,
    permitir_treino: bool = False,
) -> RocCurve:
    """The ROC curve, with an interval for its AUC and Youden's point. The table is `.dados`; `.plot()` draws it.

    On a test of independent rows the interval is DeLong's, as in R. Otherwise it follows the split's groups, blocks
    or time, and allows for cross-validation.
    With more than two classes and no `positiva`, there is a curve for each class against the rest.
    """
    confidence = confidence_level(confianca)
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino)
    real, levels, scores, complete = _scores(scored, probabilidade, positiva)
    folds, counted = scored.folds(complete), complete & scored.is_first
    units = scored.units(counted)
    by_delong = units.are_rows and not scored.is_crossed
    curves, each_fold = [], []
    for level, values in scores.items():
        is_positive = real == level
        if folds:
            rankings = _fold_rankings(values, is_positive, folds)
            aucs = {fold: ranking.auc() for fold, ranking in rankings.items()}
            each_fold += [{"fold": fold, "classe": levels[level], "auc": auc} for fold, auc in aucs.items()]
            points = mean_roc([ranking.roc() for ranking in rankings.values()])
            auc = float(np.mean(list(aucs.values())))
        else:
            pooled = Ranking(values[complete], is_positive[complete])
            points, auc = pooled.roc(), pooled.auc()
        if by_delong:
            interval = pooled.delong(confidence)
        else:
            interval = auc_interval(auc, values[counted], is_positive[counted], units, confidence)
        curves.append(points | {"classe": levels[level]} | _auc_columns(auc, interval) | _youden_columns(points))
    result = scored.noted(_stacked(curves, each_fold))
    result.attrs["intervalo"] = units.lack or units.title
    overall = _hand_till(real, scores, folds.values() if folds else [complete])
    return RocCurve(result, confidence, overall, by_delong)


def _auc_columns(auc: float, interval: AucInterval) -> dict[str, Any]:
    return {
        "auc": auc,
        "auc_ep": float(interval.error),
        "auc_inf": interval.low,
        "auc_sup": interval.high,
        "auc_nota": interval.note,
    }


def _youden_columns(points: dict[str, np.ndarray]) -> dict[str, Any]:
    youden = points["tpr"] - points["fpr"]
    best = int(youden.argmax())  # As in R, rounding may settle a tie.
    return {"youden_limiar": points["limiar"][best], "youden_j": youden[best], "youden": np.arange(len(youden)) == best}


def _hand_till(real: np.ndarray, scores: Scores, parts: Iterable[np.ndarray]) -> float | None:
    """Its mean over those sets of rows that have two of the levels. None for a single curve."""
    if len(scores) == 1:
        return None
    each_part = []
    for rows in parts:
        present = {level: values[rows] for level, values in scores.items() if (real[rows] == level).any()}
        if len(present) > 1:
            each_part.append(hand_till(real[rows], present))
    return float(np.mean(each_part)) if each_part else np.nan


def _fold_rankings(scores: np.ndarray, is_positive: np.ndarray, folds: FoldRows) -> dict[int, Ranking]:
    """Of the folds that have a curve."""
    mixed = {number: rows for number, rows in folds.items() if is_positive[rows].any() and not is_positive[rows].all()}
    if not mixed:
        message = say(
            "Nenhum fold tem linhas da classe positiva e de outras, e a curva precisa das duas. Avalie no teste."
        )
        raise error("one_level", message, "models")
    return {number: Ranking(scores[rows], is_positive[rows]) for number, rows in mixed.items()}


@refusing_appearance
def tr_models_pr_curve(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str | Folds = "cruzada",
    resposta: str = "",
    probabilidade: str = "",
    positiva: str | float = "",
    permitir_treino: bool = False,
) -> PrCurve:
    """The precision-recall curve, with its average precision and area. The table is `.dados`; `.plot()` draws it."""
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino)
    real, levels, scores, complete = _scores(scored, probabilidade, positiva)
    folds = scored.folds(complete)
    curves, each_fold = [], []
    for level, values in scores.items():
        if folds:
            rankings = _fold_rankings(values, real == level, folds)
            by_fold = {fold: ranking.precision_recall() for fold, ranking in rankings.items()}
            for fold, own in by_fold.items():
                each_fold.append({"fold": fold, "classe": levels[level], "ap": own["ap"], "area": own["area"]})
            curve: dict[str, Any] = mean_precision_recall(list(by_fold.values()))
        else:
            curve = Ranking(values[complete], real[complete] == level).precision_recall()
        if len(scores) > 1:
            curve["classe"] = levels[level]
        else:
            _check_probabilities(values[complete])
        curves.append(curve)
    return PrCurve(scored.noted(_stacked(curves, each_fold)), [levels[level] for level in scores])


def _check_probabilities(values: np.ndarray) -> None:
    if values.min() < 0 or values.max() > 1:
        text = to_say("A curva pede probabilidades de 0 a 1, e há valores de {least} a {most}. Use tr_models_roc.")
        raise error("not_applicable", say(text, least=values.min(), most=values.max()), "models")


def _scores(
    scored: Scored, probabilidade: object, positiva: object
) -> tuple[np.ndarray, list[str], Scores, np.ndarray]:
    """Each row's true level, the levels, the scores of each level that gets a curve, and which rows have them all."""
    real, levels = scored.classes()
    wanted = _score_columns(scored, real, levels, probabilidade, positiva)
    scores = {level: _numbers(scored, name) for level, name in wanted.items()}
    scored.count_look({name if name.startswith("prob_") else "probability": name for name in wanted.values()})
    complete = real >= 0
    for values in scores.values():
        complete &= ~np.isnan(values)
    present = np.flatnonzero(np.bincount(real[complete])).tolist()
    has_each_scored_level = bool(scores) and set(scores).issubset(present)
    if len(present) < 2 or not has_each_scored_level:
        raise error("one_level", _why_no_curve([levels[level] for level in present]), "models")
    return real, levels, scores, complete


def _score_columns(
    scored: Scored, real: np.ndarray, levels: list[str], probabilidade: object, positiva: object
) -> dict[int, str]:
    positive, names = positive_level(positiva, levels), probability_names(levels)
    if is_blank(probabilidade):
        if positive is not None:
            return {positive: names[positive]}
        known = len(scored.model.niveis or ()) if scored.model else len(levels)  # A model has no score for a new class.
        return {level: names[level] for level in np.unique(real).tolist() if 0 <= level < known}
    if scored.model and probabilidade not in names:
        message = say("Com um modelo, as probabilidades são as dele. Tire `probabilidade`, ou tire `modelo`.")
        raise error("bad_option", message, "models")
    name = scored.find("probabilidade", probabilidade)
    if positive is None or is_blank(positiva):
        positive = _level_named_by(name, levels)
    return {positive: name}


def _level_named_by(column: str, levels: list[str]) -> int:
    for level, name in enumerate(probability_names(levels)):
        if column.removeprefix(".") in (name, f"prob_{levels[level]}"):
            return level
    message = say(
        "O nome {name} não diz de que classe é a probabilidade. Informe `positiva`: {levels}.",
        name=shown(column),
        levels=listed(levels),
    )
    raise error("positive_required", message, "models")


def _why_no_curve(found: list[str]) -> str:
    if not found:
        return no_complete_rows()
    return say(
        "A curva precisa de linhas da classe positiva e de outras, mas só há {found}. Avalie uma tabela com as duas.",
        found=listed(found),
    )


def _numbers(scored: Scored, name: str) -> np.ndarray:
    if scored.model and not scored.model.fitted.has_shares:
        message = say("Este modelo não dá probabilidades, e a curva precisa delas. Use tr_models_evaluate.")
        raise error("not_applicable", message, "models")
    predicts_a_number = "previsto" in scored.columns and scored.columns["previsto"].kind == "number"
    if predicts_a_number and name not in scored.columns:
        message = say("A tabela não tem a coluna {name}, e `previsto` é um número.", name=shown(name))
        raise error("unknown_column", f"{message} {how_to_classify()}", "models")
    column = scored.columns[scored.find("probabilidade", name)]
    if column.kind != "number":
        message = say(
            "A coluna {name} deveria ter probabilidades, mas é {kind}. Converta-a em números.",
            name=shown(name),
            kind=kind_name(column.kind),
        )
        raise error("not_applicable", message, "models")
    return column.numbers()


def _stacked(curves: list[dict[str, Any]], each_fold: list[dict[str, Any]]) -> pd.DataFrame:
    frames = []
    for curve in curves:
        # A text is repeated by position, so as not to make a million Python strings.
        first = np.zeros(len(curve["limiar"]), np.intp)
        texts = {
            name: pd.array([curve[name]], TEXT_DTYPE).take(first) for name in ("classe", "auc_nota") if name in curve
        }
        frames.append(pd.DataFrame(curve | texts, copy=False))
    table = pd.concat(frames, ignore_index=True)
    if each_fold:
        table.attrs["por_fold"] = pd.DataFrame(each_fold).to_dict("list")
    return table

"""`tr_models_roc` and `tr_models_pr_curve`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...arguments import is_blank
from ...errors import error, listed, shown
from ...table.frames import TEXT_DTYPE, AnyTable
from ...table.kinds import KIND_NAMES
from ...table.levels import probability_names
from ..model import Model
from ..plots import PrCurve, RocCurve
from ..predict import confidence_level
from .intervals import auc_interval
from .ranking import Ranking, hand_till
from .scored import Scored, positive_level

if TYPE_CHECKING:
    from ...estimators.wrapper import Protegido


def tr_models_roc(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str = "cruzada",
    resposta: str = "",
    probabilidade: str = "",
    positiva: str | float = "",
    confianca: float = 0.95,
    permitir_treino: bool = False,
) -> RocCurve:
    """The ROC curve, with an interval for its AUC and Youden's cut. The table is `.dados`; `.plot()` draws it.

    The interval is DeLong's for independent rows, and otherwise follows the split's groups, blocks or time.
    With more than two classes and no `positiva`, there is a curve for each class against the rest.
    """
    confidence = confidence_level(confianca)
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino)
    real, levels, scores, complete = _scores(scored, probabilidade, positiva)
    units, curves = scored.units(complete), []
    for level, values in scores.items():
        ranking = Ranking(values, real == level)
        interval = auc_interval(ranking, values, real == level, units, confidence)
        curves.append(ranking.roc(levels[level], interval))
    overall = hand_till(real, scores) if len(scores) > 1 else None
    result = scored.noted(_stacked(curves))
    result.attrs["intervalo"] = units.lack or units.title
    return RocCurve(result, confidence, overall)


def tr_models_pr_curve(
    modelo: "Model | Protegido | None" = None,
    dados: AnyTable | None = None,
    validacao: str = "cruzada",
    resposta: str = "",
    probabilidade: str = "",
    positiva: str | float = "",
    permitir_treino: bool = False,
) -> PrCurve:
    """The precision-recall curve, with its average precision and area. The table is `.dados`; `.plot()` draws it."""
    scored = Scored.of(modelo, dados, validacao, resposta, permitir_treino)
    real, levels, scores, _ = _scores(scored, probabilidade, positiva)
    curves = []
    for level, values in scores.items():
        curve = Ranking(values, real == level).precision_recall()
        if len(scores) > 1:
            curve["classe"] = levels[level]
        elif values.min() < 0 or values.max() > 1:
            message = (
                f"A curva pede probabilidades de 0 a 1, e há valores de {values.min()} a {values.max()}. "
                "Use tr_models_roc."
            )
            raise error("not_applicable", message, "models")
        curves.append(curve)
    return PrCurve(scored.noted(_stacked(curves)), [levels[level] for level in scores])


def _scores(
    scored: Scored, probabilidade: object, positiva: object
) -> tuple[np.ndarray, list[str], dict[int, np.ndarray], np.ndarray]:
    """Over the complete rows: the true levels, and the scores of each level that gets a curve. Last, those rows."""
    real, levels = scored.classes()
    names = probability_names(levels)
    positive = positive_level(positiva, levels)
    occurring = np.flatnonzero(np.bincount(real[real >= 0], minlength=len(levels))).tolist()
    if scored.model is None and not is_blank(probabilidade):
        name = scored.find("probabilidade", probabilidade)
        if is_blank(positiva):
            named = [
                level for level, own in enumerate(names) if name.removeprefix(".") in (own, f"prob_{levels[level]}")
            ]
            if not named:
                message = (
                    f"O nome {shown(name)} não diz de que classe é a probabilidade. "
                    f"Informe `positiva`: {listed(levels)}."
                )
                raise error("positive_required", message, "models")
            positive = named[0]
        wanted = {positive or 0: name}
    elif positive is not None:
        wanted = {positive: names[positive]}
    else:
        known = len(scored.model.niveis or ()) if scored.model else len(levels)  # A model has no score for a new class.
        wanted = {level: names[level] for level in occurring if level < known}
    scores = {level: _numbers(scored, name) for level, name in wanted.items()}
    complete = np.logical_and.reduce([real >= 0, *(~np.isnan(values) for values in scores.values())])
    real = real[complete]
    if not scores or any((real == level).sum() in (0, len(real)) for level in scores):
        found = listed(levels[level] for level in np.unique(real)) or "nenhuma linha completa"
        message = (
            f"A curva precisa de linhas da classe positiva e de outras, mas só há {found}. "
            "Avalie uma tabela com as duas."
        )
        raise error("one_level", message, "models")
    return real, levels, {level: values[complete] for level, values in scores.items()}, complete


def _numbers(scored: Scored, name: str) -> np.ndarray:
    column = scored.columns[scored.find("probabilidade", name)]
    if column.kind != "number":
        message = (
            f"A coluna {shown(name)} deveria ter probabilidades, mas é {KIND_NAMES[column.kind]}. "
            "Converta-a em números."
        )
        raise error("not_applicable", message, "models")
    return column.numbers()


def _stacked(curves: list[dict[str, Any]]) -> pd.DataFrame:
    frames = []
    for curve in curves:
        # A text is repeated by position, so as not to make a million Python strings.
        first = np.zeros(len(curve["limiar"]), np.intp)
        texts = {
            name: pd.array([curve[name]], TEXT_DTYPE).take(first) for name in ("classe", "auc_nota") if name in curve
        }
        frames.append(pd.DataFrame(curve | texts, copy=False))
    return pd.concat(frames, ignore_index=True)

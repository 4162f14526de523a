"""Figures as the mean of the folds' figures.

Each fold has a model of its own, so predictions that are pooled over folds mix scales. By groups, pooling gives pure
noise an AUC well under 0.5; in time, it gives a trend an r2 that no period has.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...errors import warn
from ...language import say
from .metrics import ratio

FoldRows = Mapping[int, np.ndarray]  # The positions of each fold's rows, by its number.

_MISLEADING_R2_GAP = 0.1


def with_fold_means(table: pd.DataFrame, folds: FoldRows, figures_of: Callable[[np.ndarray], object]) -> pd.DataFrame:
    """`table` with the means in `valor`, and in `folds` how many folds had that figure."""
    figures = np.array([figures_of(rows) for rows in folds.values()], float)
    defined = np.count_nonzero(~np.isnan(figures), axis=0)
    result = table.assign(valor=ratio(np.nansum(figures, axis=0), defined), folds=defined)
    labels = table.iloc[:, : list(table).index("valor")]
    each_fold = pd.concat({fold: labels.assign(valor=own) for fold, own in zip(folds, figures, strict=True)})
    result.attrs["por_fold"] = each_fold.droplevel(1).reset_index(names="fold").to_dict("list")
    return result


def narrow_folds_note(each_r2: np.ndarray, responses: list[np.ndarray], way_out: str) -> str | None:
    """Warn if the mean of the folds' r2 is far below the r2 of all their rows together, and return the warning."""
    together = np.concatenate(responses)
    if np.ptp(together) == 0:
        return None
    squared_errors = sum((1 - r2) * y.var() * len(y) for r2, y in zip(each_r2, responses, strict=True))
    r2_together = 1 - squared_errors / (together.var() * len(together))
    has_constant_fold = any(np.ptp(y) == 0 for y in responses)
    runs_low = r2_together - each_r2.mean() > _MISLEADING_R2_GAP
    if not (runs_low or has_constant_fold):
        return None
    finding = say(
        "O r2 médio dos folds engana: cada fold tem tão poucos grupos ou linhas que a resposta varia pouco nele, e o "
        "seu r2, que é contra a média do próprio fold, sai baixo demais ou nem existe."
    )
    note = f"{finding} {way_out}"
    warn(note)
    return note


def mean_roc(curves: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The mean height at each false positive rate, so that its area is the mean of the areas."""
    rates = np.unique(np.concatenate([curve["fpr"] for curve in curves]))
    mean = {"fpr": rates.repeat(2)}
    for name in ("limiar", "tpr"):
        mean[name] = np.mean([_around_each_rise(curve, name, rates) for curve in curves], axis=0)
    mean["limiar"][0] = np.inf
    is_new = np.r_[True, (np.diff(mean["fpr"]) > 0) | (np.diff(mean["tpr"]) > 0)]
    return {name: mean[name][is_new] for name in ("limiar", "fpr", "tpr")}


def _around_each_rise(curve: Mapping[str, np.ndarray], name: str, rates: np.ndarray) -> np.ndarray:
    """A curve may rise straight up at one rate, so each rate gets the value at the foot and then at the top."""
    values = curve[name]
    values = np.minimum(values, values[np.isfinite(values)].max(initial=-np.inf))  # The first threshold is infinite.
    foot = np.interp(-rates, -curve["fpr"][::-1], values[::-1])
    top = np.interp(rates, curve["fpr"], values)
    return np.column_stack([foot, top]).ravel()


def mean_precision_recall(curves: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The mean precision where each recall is first reached."""
    recalls = np.unique(np.concatenate([curve["recall"] for curve in curves]))

    def mean_along(name: str) -> np.ndarray:
        return np.mean([curve[name][np.searchsorted(curve["recall"], recalls)] for curve in curves], axis=0)

    mean = {"limiar": mean_along("limiar"), "recall": recalls, "precision": mean_along("precision")}
    return mean | {name: np.mean([curve[name] for curve in curves]) for name in ("ap", "area", "prevalencia")}

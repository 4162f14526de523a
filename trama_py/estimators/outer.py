"""Folds that are made outside the protected estimator: by `cross_val_score` and its kin, or by hand."""

import sys
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from ..errors import TrainEvalError, listed, warn
from ..mark.carrier import current_mark
from ..mark.mark import TRAIN
from ..splitting.designs import design_names
from ..splitting.folds import inherited_recipe
from .folding import SplitFolds
from .holdout import Holdout, design_over, unit_columns
from .outputs import check_unsupervised
from .tables import Given

_UNKNOWN_CV: list[object] = []  # In a worker process, only the fold itself can be seen.


def outer_fold() -> FrameType | None:
    """The outermost call in which scikit-learn is fitting and scoring one fold.

    It tells an estimator nothing of the other rows or of the splitter, so they are read from the call stack.
    """
    found = None
    frame: FrameType | None = sys._getframe()
    while frame:
        is_helper = _module_of(frame) == "sklearn.model_selection._validation" and frame.f_code.co_name[0] == "_"
        if is_helper and frame.f_locals.keys() >= {"X", "y", "train", "test"}:
            found = frame
        frame = frame.f_back
    return found


def check_outer_fold(call: FrameType) -> None:
    local = call.f_locals
    check_unsupervised(local["X"])
    mark = current_mark(local["X"]) or current_mark(local["y"])
    if not (mark and (holdout := Holdout(Given(local["X"], local["y"], {}), mark))):
        return
    subject, cv = _asked(call)
    if isinstance(cv, SplitFolds) or holdout.trusts(cv):
        return
    crossed = call.f_code.co_name == "_fit_and_predict"
    fold = np.asarray(local["train"]), np.asarray(local["test"])
    if not (holdout.is_kept(cv, fold, crossed) if holdout.design else not holdout.ignores(cv, crossed)):
        raise holdout.refusal(subject, cv, crossed)


def check_held_out(fitted: Given, scored: Given, allow_training: bool) -> None:
    """Refuse to score a part of the training side that shares the split's unit with the fitted part."""
    mark = current_mark(scored.rows)
    recipe = inherited_recipe(mark)
    names = design_names(recipe)
    if not (mark and names and mark.papel == TRAIN and current_mark(fitted.rows)) or outer_fold():
        return
    seen, new = (unit_columns(names, *given.tables) for given in (fitted, scored))
    if seen is None or new is None or not (design := design_over(pd.concat([seen, new]), mark)):
        return
    if not design.keeps_unit(np.arange(len(seen)), len(seen) + np.arange(len(new))):
        reason = (
            f'a divisão é por {listed(names)} (estrategia="{recipe.estrategia}"), e estas {len(new)} linha(s) do '
            "treino não estão separadas assim das que ajustaram o modelo"
        )
        if not allow_training:
            raise TrainEvalError(
                f"Avaliação recusada: {reason}. Separe-as com tr.folds(treino, ...) ou tr.tr_ml_split(treino, ...), "
                "ou passe permitir_treino=True."
            )
        warn(f"Avaliação otimista: {reason}. Relate o desempenho no teste.")


def _asked(call: FrameType) -> tuple[str, Any]:
    """The function or search that made the fold, and the `cv` that it was given."""
    frame = call.f_back
    while frame:
        if _module_of(frame) == "sklearn.utils._param_validation" and "kwargs" in frame.f_locals:
            return frame.f_locals["func"].__name__, frame.f_locals["kwargs"].get("cv")
        if _module_of(frame).startswith("sklearn.model_selection._search") and "self" in frame.f_locals:
            return type(frame.f_locals["self"]).__name__, frame.f_locals["self"].cv
        frame = frame.f_back
    return "scikit-learn", _UNKNOWN_CV


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))

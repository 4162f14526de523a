"""The `cv` of a search, or of any estimator inside the protected one: it follows the split, or is refused."""

from collections.abc import Iterator
from copy import deepcopy
from numbers import Real

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import BaseCrossValidator, KFold, ShuffleSplit, StratifiedKFold, check_cv
from sklearn.multioutput import ClassifierChain, RegressorChain
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.multiclass import type_of_target

from ..errors import LeakError
from ..mark.mark import Mark
from ..splitting.designs.base import Fold
from . import steps
from .holdout import Holdout
from .outputs import check_unsupervised
from .tables import Given, row_count

_CHAINS = ClassifierChain | RegressorChain
_CROSS_FITTERS = StackingClassifier | StackingRegressor | TargetEncoder | _CHAINS


class SplitFolds:
    """The split's folds, as a splitter. Any other rows, such as an outer fold's, get the `cv` that these replaced."""

    def __init__(self, folds: list[Fold], rows: int, estrategia: str, replaced: BaseCrossValidator) -> None:
        self.n_splits, self.estrategia, self._replaced = len(folds), estrategia, replaced
        self._roles = np.zeros((len(folds), rows), np.int8)  # An eighth of the positions, in every pickle.
        for roles, (training, validation) in zip(self._roles, folds, strict=True):
            roles[training], roles[validation] = 1, 2

    def split(self, X: object, y: object = None, groups: object = None) -> Iterator[Fold]:
        if row_count(X) != self._roles.shape[1]:
            return self._replaced.split(X, y)
        return ((np.flatnonzero(roles == 1), np.flatnonzero(roles == 2)) for roles in self._roles)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def __repr__(self) -> str:
        return f'<{self.n_splits} folds da divisão, com estrategia="{self.estrategia}">'


def follow_split(estimator: BaseEstimator, given: Given, mark: Mark | None, beneath_folds: bool) -> None:
    """Set or judge every `cv` in an estimator that is about to be fitted.

    Beneath outer folds, which keep the score honest, one that cannot follow the split is left as it is.
    """
    holdout = None
    for folder, beneath, before in _folders(estimator, beneath_folds, ()):
        if _is_search(folder) and not beneath:
            check_unsupervised(given.X)
        if mark is None:
            continue
        holdout = Holdout(given, mark) if holdout is None else holdout
        if not beneath:
            _check_steps_before(folder, before, holdout)
        if not holdout or any(map(steps.is_sampler, before)) or holdout.trusts(folder.cv):
            continue
        is_default = folder.cv is None or isinstance(folder.cv, Real)
        if is_default and holdout.design:
            folder.cv = _split_folds(folder, holdout, given.y)
        elif not _keeps_unit(folder, holdout, given) and (holdout.design or not beneath):
            raise holdout.refusal(type(folder).__name__, folder.cv, _is_crossed(folder))


def _folders(
    estimator: BaseEstimator, beneath: bool, before: tuple[BaseEstimator, ...]
) -> Iterator[tuple[BaseEstimator, bool, tuple[BaseEstimator, ...]]]:
    """Each estimator that makes folds, whether it is fitted within another's, and the pipeline steps before it."""
    if folds := _makes_folds(estimator):
        yield estimator, beneath, before
    for part in steps.parts_of(estimator):
        yield from _folders(part, beneath or folds, before)
        before += (part,) if hasattr(estimator, "steps") else ()


def _makes_folds(estimator: BaseEstimator) -> bool:
    cv = vars(estimator).get("cv", "prefit")
    if isinstance(cv, str) or (cv is None and isinstance(estimator, _CHAINS)):
        return False
    if isinstance(estimator, TargetEncoder) and "cv_object" not in estimator._parameter_constraints["cv"]:
        return False  # Before scikit-learn 1.9, it takes only a number.
    return not isinstance(steps.bare(getattr(estimator, "estimator", None)), FrozenEstimator)


def _is_search(estimator: BaseEstimator) -> bool:
    """Only a search reports its folds' score as the model's."""
    return hasattr(type(estimator), "_run_search")


def _is_crossed(estimator: BaseEstimator) -> bool:
    if isinstance(estimator, CalibratedClassifierCV):
        return not estimator.ensemble
    return isinstance(estimator, _CROSS_FITTERS)


def _check_steps_before(folder: BaseEstimator, before: tuple[BaseEstimator, ...], holdout: Holdout) -> None:
    for step in before:
        leaks = steps.learns_response(step) or (steps.is_sampler(step) and steps.learns(step))
        if (leaks and _is_search(folder)) or (holdout.names and steps.is_sampler(step)):
            first, second = type(step).__name__, type(folder).__name__
            effect = "usa a resposta de todas as linhas" if leaks else "muda as linhas, e os folds perdem a divisão"
            raise LeakError(
                f"Validação cruzada recusada em {second}: antes dele no pipeline, {first} {effect}. Ponha o pipeline "
                f"dentro da busca, que o ajusta de novo em cada fold: GridSearchCV(make_pipeline({first}(...), "
                "modelo), ...)."
            )


def _split_folds(folder: BaseEstimator, holdout: Holdout, y: object) -> SplitFolds:
    is_share = isinstance(folder.cv, float)  # One fold, that validates on this share of the rows.
    count = max(2, round(1 / folder.cv)) if is_share else folder.cv or 5
    classifies = is_classifier(folder) or is_classifier(getattr(folder, "estimator", None) or folder)
    classes = classifies and type_of_target(y) in ("binary", "multiclass")
    folds = holdout.folds(count, classes, _is_crossed(folder))[-1 if is_share else 0 :]
    shuffle = isinstance(folder, TargetEncoder)
    if is_share:
        replaced = ShuffleSplit(1, test_size=folder.cv, random_state=0)
    else:
        replaced = (StratifiedKFold if classes else KFold)(
            len(folds), shuffle=shuffle, random_state=0 if shuffle else None
        )
    return SplitFolds(folds, holdout.rows, holdout.recipe.estrategia, replaced)


def _keeps_unit(folder: BaseEstimator, holdout: Holdout, given: Given) -> bool:
    """By the folds that the splitter makes, wherever the unit is known; or else by its kind."""
    cv, crossed = folder.cv, _is_crossed(folder)
    groups = next((value for name, value in given.others.items() if name.rpartition("__")[2] == "groups"), None)
    if cv is None or isinstance(cv, Real):
        return False
    if holdout.design:
        folds = _folds_made(cv, given, groups)
        return (
            not holdout.ignores(cv, crossed) if folds is None else all(holdout.is_kept(cv, f, crossed) for f in folds)
        )
    if groups is not None and not holdout.recipe.ordem and (folds := _folds_made(cv, given, groups)):
        codes = pd.factorize(np.ravel(np.asarray(groups)))[0]
        return not any(np.isin(codes[validation], codes[training]).any() for training, validation in folds)
    return not holdout.ignores(cv, crossed)


def _folds_made(cv: object, given: Given, groups: object) -> list[Fold] | None:
    """The folds that the fit will get; None if the splitter needs something that only the fit has."""
    state = np.random.get_state()
    try:
        made = check_cv(deepcopy(cv)).split(given.X, given.y, *([] if groups is None else [groups]))
        rows = np.arange(row_count(given.X))
        return [(rows[training], rows[validation]) for training, validation in made]
    except (ValueError, TypeError, LookupError, AttributeError):
        return None
    finally:
        np.random.set_state(state)

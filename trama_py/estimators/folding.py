"""The `cv` of a search, or of any estimator inside the protected one: it follows the split, or is refused."""

from collections.abc import Iterator
from copy import deepcopy
from numbers import Real

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import BaseCrossValidator, KFold, ShuffleSplit, StratifiedKFold, check_cv
from sklearn.multioutput import ClassifierChain, RegressorChain
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.multiclass import type_of_target

from ..errors import LeakError, TramaError
from ..guards.fitting import check_folds
from ..guards.parts import allow_folds
from ..language import say
from ..mark.mark import Mark
from ..splitting.designs.base import Fold
from ..splitting.folds import Folds
from . import steps
from .array_fit import stand_in
from .delegate import Delegate
from .holdout import Holdout
from .tables import CallArguments, row_count

_CHAINS = ClassifierChain | RegressorChain
_CROSS_FITTERS = StackingClassifier | StackingRegressor | TargetEncoder | _CHAINS


class SplitFolds:
    """The split's folds, as a splitter. Any other rows, such as an outer fold's, get the `cv` that these replaced."""

    def __init__(
        self, folds: list[Fold], rows: int, estrategia: str, replaced: BaseCrossValidator, asked: object
    ) -> None:
        self.asked = asked  # The number, or None, that the user wrote.
        self.n_splits, self.estrategia, self._replaced = len(folds), estrategia, replaced
        # For each fold and row: 1 to fit, 2 to validate, 0 for neither. In a pickle, positions take 8 times the room.
        self._roles = np.zeros((len(folds), rows), np.int8)
        for roles, (training, validation) in zip(self._roles, folds, strict=True):
            roles[training], roles[validation] = 1, 2

    def split(self, X: object, y: object = None, groups: object = None) -> Iterator[Fold]:
        if row_count(X) != self._roles.shape[1]:
            return self._replaced.split(X, y)
        return ((np.flatnonzero(roles == 1), np.flatnonzero(roles == 2)) for roles in self._roles)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def __repr__(self) -> str:
        return say('<{count} folds da divisão, com estrategia="{name}">', count=self.n_splits, name=self.estrategia)


def follow_split(estimator: BaseEstimator, given: CallArguments, mark: Mark | None) -> None:
    """Set or judge every `cv` in an estimator that is about to be fitted.

    Beneath outer folds, which keep the score honest, one that cannot follow the split is left as it is.
    """
    holdout = None
    for folder, is_nested, before in _folders(estimator, False, ()):
        if _is_search(folder) and not is_nested:
            check_folds(stand_in(given.X))
        if mark is None:
            continue
        holdout = holdout or Holdout(given, mark)
        if not is_nested:
            _check_steps_before(folder, before, holdout)
        if not holdout.has_anything_to_keep or any(map(steps.is_sampler, before)):
            continue
        if holdout.design or not is_nested:
            _allow_inside(folder, given, _set_or_judge(folder, holdout, given))


def _set_or_judge(folder: BaseEstimator, holdout: Holdout, given: CallArguments) -> list[Fold]:
    """Returns the folds that the fit will get, as far as they are known."""
    if isinstance(folder.cv, SplitFolds):  # Those of an earlier fit, or of a wrapper further out.
        folder.cv = folder.cv.asked
    cv = folder.cv
    if cv is None or isinstance(cv, Real):
        if holdout.design is None:
            raise holdout.refusal(type(folder).__name__, cv)
        folder.cv = _split_folds(folder, holdout, given.y)
        return list(folder.cv.split(given.X)) if _is_cross_fitted(folder) else []
    groups = given.named("groups")
    folds = _folds_made(cv, given, groups)
    if isinstance(cv, Folds):
        has_moved = any(not np.array_equal(found, own) for (_, found), (_, own) in zip(folds, cv, strict=False))
        if has_moved:
            folder.cv = folds  # X has its rows in another order, and an earlier step may turn it into an array.
        if holdout.design is None:
            return folds  # They were made from a table that still knew its units.
    if not all(holdout.is_kept(fold, _is_cross_fitted(folder), groups) for fold in folds):
        raise holdout.refusal(type(folder).__name__, cv)
    return folds


def _allow_inside(folder: BaseEstimator, given: CallArguments, folds: list[Fold]) -> None:
    """Protected parts of a stack would refuse its whole periods, each of which is predicted from later ones too."""
    if _is_cross_fitted(folder) and any(isinstance(part, Delegate) for part in folder.get_params().values()):
        for table in given.tables:
            allow_folds(table, folds)


def _folders(
    estimator: BaseEstimator, is_nested: bool, before: tuple[BaseEstimator, ...]
) -> Iterator[tuple[BaseEstimator, bool, tuple[BaseEstimator, ...]]]:
    """Each estimator that makes folds, whether it is fitted within another's, and the pipeline steps before it."""
    if makes_folds := _makes_folds(estimator):
        yield estimator, is_nested, before
    for part in steps.parts_of(estimator):
        yield from _folders(part, is_nested or makes_folds, before)
        if hasattr(estimator, "steps"):
            before = (*before, part)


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


def _is_cross_fitted(estimator: BaseEstimator) -> bool:
    """Whether its folds must predict every row once, and give no score."""
    if isinstance(estimator, CalibratedClassifierCV):
        return not estimator.ensemble
    return isinstance(estimator, _CROSS_FITTERS)


def _check_steps_before(folder: BaseEstimator, before: tuple[BaseEstimator, ...], holdout: Holdout) -> None:
    for step in before:
        names = {"step": type(step).__name__, "folder": type(folder).__name__}
        uses_response = steps.learns_response(step) or (steps.is_sampler(step) and steps.learns(step))
        if uses_response and _is_search(folder):
            fault = say("Antes de {folder} no pipeline, {step} usa a resposta de todas as linhas.", **names)
        elif holdout.names and steps.is_sampler(step):
            fault = say("Antes de {folder} no pipeline, {step} muda as linhas, e os folds perdem a divisão.", **names)
        else:
            continue
        way_out = say(
            "Ponha o pipeline dentro da busca, que o ajusta de novo em cada fold: "
            "GridSearchCV(make_pipeline({step}(...), modelo), ...).",
            **names,
        )
        raise LeakError(" ".join([say("Validação cruzada recusada."), fault, way_out]))


def _split_folds(folder: BaseEstimator, holdout: Holdout, y: object) -> SplitFolds:
    classifies = is_classifier(folder) or is_classifier(getattr(folder, "estimator", None) or folder)
    classes = classifies and type_of_target(y) in ("binary", "multiclass")
    if isinstance(folder.cv, float):  # One fold, that validates on this share of the rows.
        folds = holdout.folds(max(2, round(1 / folder.cv)), classes, _is_cross_fitted(folder))[-1:]
        replaced = ShuffleSplit(1, test_size=folder.cv, random_state=0)
    else:
        folds = holdout.folds(folder.cv or 5, classes, _is_cross_fitted(folder))
        shuffling = {"shuffle": True, "random_state": 0} if isinstance(folder, TargetEncoder) else {}
        replaced = StratifiedKFold(len(folds), **shuffling) if classes else KFold(len(folds), **shuffling)
    return SplitFolds(folds, holdout.rows, holdout.recipe.estrategia, replaced, folder.cv)


def _folds_made(cv: object, given: CallArguments, groups: object) -> list[Fold]:
    """The folds that the fit will get; none if the splitter fails here, as it will there."""
    state = np.random.get_state()
    try:
        splitter = cv if isinstance(cv, Folds) else check_cv(deepcopy(cv))
        made = splitter.split(given.X, given.y) if groups is None else splitter.split(given.X, given.y, groups)
        rows = np.arange(row_count(given.X))
        return [(rows[training], rows[validation]) for training, validation in made]
    except TramaError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError):
        return []
    finally:
        np.random.set_state(state)

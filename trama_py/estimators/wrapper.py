"""Any scikit-learn estimator behind the three guards."""

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..guards.fitting import check_readable
from ..guards.looks import Looker, count_predictions, count_score
from ..guards.memory import Memory
from ..guards.overlap import overlap_of
from ..guards.parts import check_part, check_unnamed_rows
from ..guards.predicting import check_predict, check_supervised_part
from ..guards.scoring import check_evaluate
from ..mark.arrays import arrays_to_send
from ..mark.carrier import SUPERVISED, current_mark
from ..mark.following import trail_of
from ..mark.mark import Mark
from ..table.frames import Table
from . import steps
from .array_fit import ArrayFit, stand_in
from .delegate import Arguments, Delegate, Keywords, unfitted_copy
from .folding import follow_split
from .outputs import resampled_like, transformed_like
from .tables import CallArguments, as_table, check_tables, memory_of, row_count

_NOTHING = CallArguments(None, None, {})
# These fit under another name: those of trees and linear paths, and then CatBoost's.
_OTHER_FITS = ("cost_complexity_pruning_path", "path", "grid_search", "randomized_search", "select_features")
_PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
_NOT_PICKLED = ("_given", "_memory", "_array_fit", "_best", "_sent_arrays")


class Protegido(Delegate):
    """The fitted copy is `estimador_`. Its attributes and methods, such as `coef_`, are also reached from here."""

    _own = Delegate._own | {"permitir_treino", "_batches", "_y", *_NOT_PICKLED}
    _array_fit: ArrayFit | None = None
    _best: "Protegido | None" = None
    _given: CallArguments | None = None
    _y: tuple[Hashable, list[object] | None] | None = None  # Its name, and its categories if it had them.

    def __init__(self, estimador: BaseEstimator, permitir_treino: bool = False) -> None:
        self.estimador = estimador
        self.permitir_treino = permitir_treino

    if TYPE_CHECKING:

        def fit(self, X: object, y: object = None, **params: object) -> Self: ...

    @property
    def memory(self) -> Memory:
        """The rows of every fit that the model builds on. It has none if it was fitted before it was wrapped."""
        if not self._has_fitted_copy:
            return memory_of(_NOTHING, None)
        if self._memory is None:
            batches = list(self._batches.values())
            self._memory: Memory | None = Memory.of_batches(batches) if len(batches) > 1 else batches[0]
        return self._memory

    @property
    def training(self) -> tuple[Any, Any] | None:
        """The very X and y of the last fit. A pickle leaves them out."""
        return self._given[:2] if self._given and self._has_fitted_copy else None

    @property
    def refittable(self) -> bool:
        """Whether `training` alone made the model, with no weights, other arguments or earlier batches."""
        return bool(self._given and self.training and not self._given.others and len(self._batches) == 1)

    @property
    def response(self) -> pd.Series | None:
        """The last fit's y without its rows: its name and its levels' order. None if there was no y."""
        if self._y is None:
            return None
        name, categories = self._y
        return pd.Series([], name=name, dtype=object if categories is None else pd.CategoricalDtype(categories))

    @property
    def looker(self) -> Looker:
        """The model, as the count of looks at the test knows it."""
        memory = self.memory
        return Looker(memory if self._has_fitted_copy else self, memory, lambda: repr(steps.bare(self)))

    @property
    def best_estimator_(self) -> "Protegido":
        """A search's best model, behind the same guards and with the search's memory."""
        best = self._inner.best_estimator_
        if self._best is None or not self._has_fitted_copy:
            self._best = self._around(best)
        return self._best

    def __getstate__(self) -> dict[str, object]:
        """With no class of ours or of pandas inside, so that skops has one type to trust."""
        state = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        return state | {"_batches": [memory.as_plain() for memory in vars(self).get("_batches", {}).values()]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        batches = map(Memory.from_plain, state["_batches"])
        self.__dict__.update(state, _batches={_batch_key(memory): memory for memory in batches}, _memory=None)

    def _call(self, name: str, args: Arguments, kwargs: Keywords) -> Any:
        if name in ("fit", "partial_fit") or name.startswith("fit_"):
            return self._fit(name, args, kwargs)
        if name in ("score", "staged_score"):
            return self._score(name, args, kwargs)
        if name.removeprefix("staged_") in _PREDICTIONS:
            return self._predict(name, args, kwargs)
        if name in _OTHER_FITS:
            check_tables(CallArguments.to(getattr(self._inner, name), args, kwargs))
        elif name != "inverse_transform":
            self._check_tests(args, kwargs)
        result = super()._call(name, args, kwargs)
        if name == "transform":
            X = self._first_argument(name, args, kwargs)
            if self._is_the_rest(X):  # A step may transform any rows, but these can only be a fold's.
                self._check_fold(X)
            return transformed_like(result, X, self._remarks_on(X, result))
        if name == "inverse_transform":
            return transformed_like(result, self._first_argument(name, args, kwargs), {})
        return result

    def _fit(self, method: str, args: Arguments, kwargs: Keywords) -> Any:
        given = CallArguments.to(getattr(self._inner, method), args, kwargs)
        mark, watched = check_tables(given)
        inner, continues = self._to_fit(method)
        follow_split(inner, given, mark)
        memory = memory_of(given, mark)  # Now, since a fit may overwrite X.
        array_fit = None if continues else ArrayFit.of(given.X)
        if method == "partial_fit":
            memory = memory.without_tables()  # Or else it would keep every batch alive.
        result = getattr(inner, method)(*args, **{name: steps.bare(value) for name, value in kwargs.items()})

        if watched and steps.stopped_early(inner):
            frames = (CallArguments(table, None, {}) for table in watched if table.ndim == 2)
            memory = memory.stopped_on(*(memory_of(frame, current_mark(frame.X)) for frame in frames))
        self._remember(memory, continues, kwargs)
        self._given, self._y = given, _described(given.y)
        self._array_fit, self._best = array_fit, None
        self._keep(inner)

        if method not in ("fit_transform", "fit_resample"):
            return self if result is inner else result
        remarks = {} if given.rows is None else self._remarks()
        if method == "fit_transform":
            return transformed_like(result, given.X, remarks)
        return resampled_like(result, given.X, remarks, inner)

    def _predict(self, method: str, args: Arguments, kwargs: Keywords) -> Any:
        X = self._first_argument(method, args, kwargs)
        self._check_tests(args, kwargs)
        self._check_supervised_array(X)
        self._check_fold(X)
        result = super()._call(method, args, kwargs)
        if isinstance(X, Table) and row_count(result) == len(X):
            count_predictions(self.looker, X, current_mark(X), {method: result})
        return result

    def _score(self, method: str, args: Arguments, kwargs: Keywords) -> Any:
        given = CallArguments.to(getattr(self._inner, method), args, kwargs)
        check_readable(given.X)
        self._check_supervised_array(given.X)
        table = given.rows
        if table is None:
            self._check_fold(given.X)
            return super()._call(method, args, kwargs)
        memory = self.memory if self._has_fitted_copy else None
        if not memory:  # It was fitted on rows unknown, so no part of the training side is a validation fold.
            check_is_fitted(self)
        marks = _distinct_marks(given)
        for mark in marks:
            check_predict(self.memory, table, mark, allow_training=True)
        if not self.permitir_treino:
            self._check_fold(table if current_mark(table) else given.y)
        for mark in marks:
            if check_evaluate(memory, table, mark, self.permitir_treino):
                break  # X and y are the same rows, so one note is enough.
        result = super()._call(method, args, kwargs)
        if method == "score":
            count_score(self.looker, table, marks[0], result)
        return result

    def _first_argument(self, method: str, args: Arguments, kwargs: Keywords) -> object:
        return args[0] if args else CallArguments.to(getattr(self._inner, method), args, kwargs).X

    def _check_tests(self, args: Arguments, kwargs: Keywords) -> None:
        for value in (*args, *kwargs.values()):
            if isinstance(value, Table):
                check_predict(self.memory, value, current_mark(value), allow_training=True)

    def _check_fold(self, X: object) -> None:
        """Judge X as another part of the side that the model was fitted on, by whatever is known of its rows."""
        memory, array_fit = self.memory, self._array_fit
        goes_by_the_table = memory.part is not None and isinstance(X, Table)
        if array_fit and array_fit.memory.part and not goes_by_the_table:
            memory = array_fit.memory
        table = stand_in(X, array_fit) if memory.part else None
        mark = current_mark(table)
        if table is None or mark is None:
            is_noted = check_unnamed_rows(self.memory, row_count(X), self.permitir_treino)
        else:
            is_noted = check_part(memory, table, mark, self.permitir_treino)
        if array_fit and not is_noted:
            array_fit.check_rest(X, self.permitir_treino)

    def _is_the_rest(self, X: object) -> bool:
        """Whether X and the fitted rows are, by their sizes, the two parts of one table."""
        trail = trail_of(X) if self.memory.part else None
        return trail is not None and trail.rest().rows == self.memory.rows

    def _check_supervised_array(self, X: object) -> None:
        if self._array_fit and SUPERVISED in self._array_fit.rows.source.attrs:
            table = stand_in(X, self._array_fit)
            if table is not None:
                check_supervised_part(self._array_fit.memory, table)

    def _around(self, fitted: BaseEstimator) -> "Protegido":
        """Another estimator that the last fit made, protected as this one is."""
        other = Protegido(fitted, self.permitir_treino)
        if self._has_fitted_copy:
            other.__dict__.update(vars(self), estimador=unfitted_copy(fitted), _batches=dict(self._batches))
            other._keep(fitted)
        return other

    def _remember(self, memory: Memory, continues: bool, kwargs: Keywords) -> None:
        batches = self._batches if continues else {}
        for value in kwargs.values():
            if isinstance(value, Protegido):  # XGBoost's `xgb_model` and LightGBM's `init_model` go on from it.
                batches |= vars(value).get("_batches", {})
        batches[_batch_key(memory)] = memory
        self._batches: dict[object, Memory] = batches
        self._memory = memory if len(batches) == 1 else None

    def _remarks_on(self, X: object, output: object) -> dict[str, str]:
        """Those of `_remarks`, if X has the very rows of the fit. An array keeps only that of the response."""
        if not isinstance(output, Table) and self._y is None:
            return {}
        remarks = self._remarks()
        can_carry = isinstance(output, Table) or SUPERVISED in remarks
        return remarks if remarks and can_carry and self._was_fitted_on(X) else {}

    def _was_fitted_on(self, X: object) -> bool:
        table = as_table(X)
        overlap = overlap_of(self.memory, table) if table is not None and len(table) else None
        return bool(overlap and overlap.by_value.all() and (overlap.holds_every_fitted_row() or overlap.seen()))

    def _remarks(self) -> dict[str, str]:
        return steps.remarks_by(steps.bare(self), has_y=self._y is not None)


def _for_a_worker(model: Protegido) -> tuple[object, ...]:
    """With `n_jobs`, an array's folds are fitted where its side was never seen, so the model takes word of it."""
    arrays = [] if model._has_fitted_copy else arrays_to_send()
    return object.__new__, (Protegido,), model.__getstate__() | {"_sent_arrays": arrays}


with suppress(ImportError):  # Only the pickler of joblib's workers, so a saved model holds none of this.
    from joblib.externals.loky.backend import reduction

    reduction.register(Protegido, _for_a_worker)


def _distinct_marks(given: CallArguments) -> list[Mark | None]:
    """Those of X and y. A call with no mark is checked too, under None."""
    marks: list[Mark | None] = [mark for mark in (current_mark(given.X), current_mark(given.y)) if mark]
    return list(dict.fromkeys(marks)) if marks else [None]


def _batch_key(memory: Memory) -> object:
    """By content, so that another pass over the same batch does not count as repeated rows."""
    return memory.mark, memory.rows, int(memory.labelled_hashes.sum())


def _described(y: object) -> tuple[Hashable, list[object] | None] | None:
    if not isinstance(y, pd.Series):
        return None if y is None else (None, None)
    return y.name, y.cat.categories.tolist() if isinstance(y.dtype, pd.CategoricalDtype) else None

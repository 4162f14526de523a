"""Any scikit-learn estimator behind the three guards."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter, get_routing_for_object
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..guards.fitting import check_fit
from ..guards.memory import Memory
from ..guards.overlap import overlap_of
from ..guards.predicting import check_predict
from ..guards.scoring import check_evaluate
from ..mark.access import typed_columns
from ..mark.carrier import LEARNT, current_mark, marked
from ..table.frames import Table, as_frame, is_table


def _if_inner_has(method: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return available_if(lambda self: hasattr(self._inner, method))


def _predicting(method: str) -> Callable[..., Any]:
    def call(self: "Protegido", X: object, **params: object) -> Any:
        return getattr(self._ready_for(X), method)(X, **params)

    call.__name__ = method  # Scorers choose by the method's name.
    return _if_inner_has(method)(call)


class Protegido(MetaEstimatorMixin, BaseEstimator):
    """The fitted copy is `estimador_`, and its fitted attributes, such as `coef_`, are also read from here."""

    def __init__(self, estimador: BaseEstimator, permitir_treino: bool = False) -> None:
        self.estimador = estimador
        self.permitir_treino = permitir_treino

    def fit(self, X: object, y: object = None, **params: object) -> Self:
        self._fit("fit", X, y, params)
        return self

    @_if_inner_has("partial_fit")
    def partial_fit(self, X: object, y: object = None, *more: object, **params: object) -> Self:
        self._fit("partial_fit", X, y, params, *more)
        return self

    @_if_inner_has("fit_predict")
    def fit_predict(self, X: object, y: object = None, **params: object) -> Any:
        return self._fit("fit_predict", X, y, params)

    @available_if(lambda self: hasattr(self._inner, "fit_transform") or hasattr(self._inner, "transform"))
    def fit_transform(self, X: object, y: object = None, **params: object) -> Any:
        if not hasattr(self.estimador, "fit_transform"):
            return self.fit(X, y, **params).transform(X)
        return self._marked_like(self._fit("fit_transform", X, y, params), X, learnt=True)

    predict = _predicting("predict")
    predict_proba = _predicting("predict_proba")
    predict_log_proba = _predicting("predict_log_proba")
    decision_function = _predicting("decision_function")
    score_samples = _predicting("score_samples")

    @_if_inner_has("transform")
    def transform(self, X: object, **params: object) -> Any:
        result = self._ready_for(X).transform(X, **params)
        overlap = overlap_of(self._memory(), _as_table(X)) if isinstance(result, Table) and len(result) else None
        learnt = overlap is not None and overlap.by_value.all() and (overlap.holds_every_fitted_row() or overlap.seen())
        return self._marked_like(result, X, bool(learnt))

    @_if_inner_has("inverse_transform")
    def inverse_transform(self, X: object, **params: object) -> Any:
        return self._marked_like(self._ready_for(None).inverse_transform(X, **params), X, learnt=False)

    @_if_inner_has("score")
    def score(self, X: object, y: object = None, sample_weight: object = None, **params: object) -> float:
        inner = self._ready_for(None)
        table = _rows_of(X, y)
        if table is not None:
            marks = list(dict.fromkeys(filter(None, map(current_mark, (X, y)))))
            for mark in marks:
                check_predict(self._memory(), table, mark)
            # X and y are the same rows, so one note is enough.
            any(check_evaluate(self._memory(), table, mark, self.permitir_treino) for mark in marks or (None,))
        return inner.score(X, y, **params, **({} if sample_weight is None else {"sample_weight": sample_weight}))

    @_if_inner_has("get_feature_names_out")
    def get_feature_names_out(self, input_features: object = None) -> Any:
        return self._ready_for(None).get_feature_names_out(input_features)

    @_if_inner_has("set_output")
    def set_output(self, *, transform: str | None = None) -> Self:
        self.estimador.set_output(transform=transform)
        self._inner.set_output(transform=transform)
        return self

    def get_metadata_routing(self) -> MetadataRequest | MetadataRouter:
        return get_routing_for_object(self.estimador)

    def __sklearn_tags__(self) -> Tags:
        return deepcopy(get_tags(self.estimador))

    def __getattr__(self, name: str) -> Any:
        fitted = (name.endswith("_") and not name.startswith("_")) or name == "named_steps"
        if fitted and "estimador_" in vars(self):
            return getattr(self.estimador_, name)
        raise AttributeError(f"'Protegido' object has no attribute {name!r}")

    @property
    def _inner(self) -> BaseEstimator:
        return vars(self).get("estimador_", self.estimador)

    def _fit(self, method: str, X: object, y: object, params: dict[str, object], *more: object) -> Any:
        memory = _remember(X, y)
        warm = getattr(self.estimador, "warm_start", False)
        continues = "estimador_" in vars(self) and (method == "partial_fit" or warm)
        inner = self.estimador_ if continues else clone(self.estimador)
        if continues:
            own = self.estimador.get_params(deep=False)
            inner.set_params(**{name: value for name, value in own.items() if not hasattr(value, "fit")})
        result = getattr(inner, method)(X, y, *more, **params)
        self.estimador_: BaseEstimator = inner
        # Keyed by content, so that another pass over the same batch does not count as repeated rows.
        self._batches: dict[object, Memory] = self._batches if continues else {}
        self._batches[memory.mark, memory.rows, int(memory.labelled_hashes.sum())] = memory
        self._merged: list[Memory] = []
        return result

    def _memory(self) -> Memory:
        batches = list(vars(self).get("_batches", {}).values()) or [_remember(None, None)]
        if len(batches) > 1 and not self._merged:
            self._merged.append(Memory.of_batches(batches))
        return self._merged[0] if len(batches) > 1 else batches[0]

    def _ready_for(self, X: object) -> BaseEstimator:
        if "estimador_" not in vars(self):
            check_is_fitted(self)  # Passes only a transformer that needs no fit.
        if isinstance(X, Table) and (mark := current_mark(X)):
            check_predict(self._memory(), X, mark)
        return self._inner

    def _marked_like(self, result: object, X: object, learnt: bool) -> object:
        if not isinstance(result, Table):
            return result
        earlier = X.attrs.get(LEARNT) if isinstance(X, Table) else None
        name = type(self._inner).__name__ if learnt and _learns(self._inner) else earlier
        mark = current_mark(X)
        if not (mark or name):
            return result
        result = marked(result, mark)
        if name:
            result.attrs[LEARNT] = name
        return result


def _learns(estimator: object) -> bool:
    """False for a transformer that keeps nothing of the rows, such as a logarithm or a choice of columns."""
    if estimator is None or isinstance(estimator, str):
        return False
    parts = getattr(estimator, "steps", None) or getattr(estimator, "transformers_", None)
    return any(_learns(part[1]) for part in parts) if parts else get_tags(estimator).requires_fit


def _as_table(X: object) -> Table | None:
    return X if isinstance(X, Table) else as_frame(X, "X") if is_table(X) else None


def _rows_of(X: object, y: object) -> Table | None:
    """What tells the rows apart: X if it is a table, or else a marked y."""
    table = _as_table(X)
    return y if table is None and isinstance(y, Table) and current_mark(y) else table


def _remember(X: object, y: object) -> Memory:
    """Run the fit guard, and take note of the rows."""
    marks = [check_fit(X), check_fit(y)]
    mark = marks[0] or marks[1]
    table = _rows_of(X, y)
    if table is None:
        return Memory.of({}, pd.RangeIndex((getattr(X, "shape", None) or (0,))[0]), None)
    dtypes = {table.name: None} if isinstance(table, pd.Series) else table.dtypes
    predictors = typed_columns(table, [str(n) for n, d in dtypes.items() if not isinstance(d, pd.SparseDtype)])
    target = [y] if isinstance(y, Table) and len(y) == len(table) else []
    return Memory.of(predictors, table.index, mark, table, *target)

"""Any scikit-learn estimator behind the three guards."""

from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..guards.memory import Memory
from ..guards.overlap import overlap_of
from ..guards.predicting import check_predict
from ..guards.scoring import check_evaluate
from ..mark.carrier import SUPERVISED, current_mark
from ..mark.mark import Mark
from ..table.frames import Table
from . import steps
from .delegate import Arguments, Delegate, Keywords
from .folding import follow_split
from .outer import check_held_out, check_outer_fold, outer_fold
from .outputs import marked_like
from .tables import Given, as_table, checked, memory_of

_NOTHING = Given(None, None, {})
_THROWAWAY_FITS = ("cost_complexity_pruning_path", "path")  # They fit, and keep nothing.


class Protegido(Delegate):
    """The fitted copy is `estimador_`. Its attributes and methods, such as `coef_`, are also reached from here."""

    _own = Delegate._own | {"permitir_treino", "_batches", "_memory", "_given", "_y"}
    _given: Given | None = None
    _y: pd.Series | None = None

    def __init__(self, estimador: BaseEstimator, permitir_treino: bool = False) -> None:
        self.estimador = estimador
        self.permitir_treino = permitir_treino

    if TYPE_CHECKING:

        def fit(self, X: object, y: object = None, **params: object) -> Self: ...

    @property
    def memory(self) -> Memory:
        """The rows of every fit that the model builds on. It has none if it was fitted before it was wrapped."""
        if "estimador_" not in vars(self):
            return memory_of(_NOTHING, None)
        if self._memory is None:
            batches = list(self._batches.values())
            self._memory: Memory | None = Memory.of_batches(batches) if len(batches) > 1 else batches[0]
        return self._memory

    @property
    def training(self) -> tuple[Any, Any] | None:
        """The very X and y of the last fit. A pickle leaves them out."""
        return self._given[:2] if self._given and "estimador_" in vars(self) else None

    @property
    def refittable(self) -> bool:
        """Whether `training` alone made the model, with no weights, other arguments or earlier batches."""
        return bool(self._given and self.training and not self._given.others and len(self._batches) == 1)

    @property
    def response(self) -> pd.Series | None:
        """The last fit's y without its rows: its name and its levels' order. None if there was no y."""
        return self._y

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_given"}

    def _call(self, name: str, args: Arguments, kwargs: Keywords) -> Any:
        if name in ("fit", "partial_fit") or name.startswith("fit_"):
            return self._fit(name, args, kwargs)
        if name in _THROWAWAY_FITS:
            checked(Given.to(getattr(self._inner, name), args, kwargs))
        elif name in ("score", "staged_score"):
            self._check_score(Given.to(getattr(self._inner, name), args, kwargs))
        elif name != "inverse_transform":
            for value in (*args, *kwargs.values()):
                if isinstance(value, Table):
                    check_predict(self.memory, value, current_mark(value))
        result = super()._call(name, args, kwargs)
        if name not in ("transform", "inverse_transform"):
            return result
        X = args[0] if args else Given.to(getattr(self._inner, name), args, kwargs).X
        remarks = self._remarks() if name == "transform" and (isinstance(result, Table) or self._y is not None) else {}
        can_carry = remarks and (isinstance(result, Table) or SUPERVISED in remarks)
        return marked_like(result, X, remarks if can_carry and self._was_fitted_on(X) else {})

    def _fit(self, method: str, args: Arguments, kwargs: Keywords) -> Any:
        given = Given.to(getattr(self._inner, method), args, kwargs)
        mark, watched = checked(given)
        if fold := outer_fold():
            check_outer_fold(fold)
        inner, continues = self._to_fit(method)
        follow_split(inner, given, mark, beneath_folds=fold is not None)
        memory = memory_of(given, mark)  # Now, since a fit may overwrite X.
        if method == "partial_fit":
            memory = memory.without_tables()  # Or else it would keep every batch alive.
        result = getattr(inner, method)(*args, **{name: steps.bare(value) for name, value in kwargs.items()})

        if watched and steps.stopped_early(inner):
            frames = (Given(table, None, {}) for table in watched if table.ndim == 2)
            memory = memory.stopped_on(*(memory_of(frame, current_mark(frame.X)) for frame in frames))
        self._remember(memory, continues, kwargs)
        self._given, self._y = given, _emptied(given.y)
        self._keep(inner)

        if method in ("fit_transform", "fit_resample"):
            grown = method == "fit_resample" and steps.added_rows(inner)
            return marked_like(result, given.X, {} if given.rows is None else self._remarks(), grown)
        return self if result is inner else result

    def _remember(self, memory: Memory, continues: bool, kwargs: Keywords) -> None:
        batches = self._batches if continues else {}
        for value in kwargs.values():
            if isinstance(value, Protegido):  # XGBoost's `xgb_model` and LightGBM's `init_model` go on from it.
                batches |= vars(value).get("_batches", {})
        # By content, so that another pass over the same batch does not count as repeated rows.
        batches[memory.mark, memory.rows, int(memory.labelled_hashes.sum())] = memory
        self._batches: dict[object, Memory] = batches
        self._memory = None

    def _check_score(self, given: Given) -> None:
        table = given.rows
        if table is None:
            return
        memory = self.memory if "estimador_" in vars(self) else None
        if not memory:  # It was fitted on rows unknown, so no part of the training side is a validation fold.
            check_is_fitted(self)
        marks: list[Mark | None] = list(dict.fromkeys(filter(None, map(current_mark, (given.X, given.y))))) or [None]
        for mark in marks:
            check_predict(self.memory, table, mark)
        # X and y are the same rows, so one note is enough.
        noted = any(check_evaluate(memory, table, mark, self.permitir_treino) for mark in marks)
        if self._given and not noted:
            check_held_out(self._given, given, self.permitir_treino)

    def _was_fitted_on(self, X: object) -> bool:
        table = as_table(X)
        overlap = overlap_of(self.memory, table) if table is not None and len(table) else None
        return bool(overlap and overlap.by_value.all() and (overlap.holds_every_fitted_row() or overlap.seen()))

    def _remarks(self) -> dict[str, str]:
        return steps.remarks_by(steps.bare(self), has_y=self._y is not None)


def _emptied(y: object) -> pd.Series | None:
    if isinstance(y, pd.Series):
        return pd.Series([], dtype=y.dtype, name=y.name)
    return None if y is None else pd.Series([], dtype=object)

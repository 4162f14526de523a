"""A meta-estimator that answers as its estimator would, while it fits a copy and leaves the original alone."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from inspect import ismethod
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter, get_routing_for_object
from sklearn.utils.validation import check_is_fitted

Arguments = tuple[object, ...]
Keywords = dict[str, object]

_PREFIX = "estimador__"


class Method:
    """One of the estimator's methods, under its own name and signature: meta-estimators and scorers read both."""

    def __init__(self, owner: "Delegate", name: str) -> None:
        self.__self__, self.__name__ = owner, name

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self.__self__._call(self.__name__, args, kwargs)

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        return getattr(self.__self__._inner, self.__name__)


class Parameters(dict[str, Any]):
    """Each is listed once, as `estimador__name`, and is also found by whoever asks for `random_state` or `n_jobs`."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or super().__contains__(f"{_PREFIX}{name}")

    def __missing__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self[_PREFIX + name]


class Delegate(MetaEstimatorMixin, BaseEstimator):
    """Every attribute is the estimator's, to read, set or delete, but for those named in `_own`."""

    _own: ClassVar[frozenset[str]] = frozenset({"estimador", "estimador_", "_settings"})
    estimador: BaseEstimator
    estimador_: BaseEstimator

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in self._own or "estimador" not in vars(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        value = getattr(self._inner, name)
        is_callable_of_class = callable(value) and hasattr(type(self._inner), name) and not name.endswith("_")
        if ismethod(value) or is_callable_of_class or isinstance(value, Method):
            return Method(self, name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        if name == "estimador":
            del self.estimador_
        if name.startswith("__") or name in self._own:
            super().__setattr__(name, value)
        else:
            is_learnt = name.endswith("_")  # Such as `coef_`, which only the fitted copy has.
            estimators = [self._inner] if is_learnt else self._copies
            for estimator in estimators:
                setattr(estimator, name, value)

    def __delattr__(self, name: str) -> None:
        holders = [self] if name in self._own else self._copies
        for holder in holders:
            holder.__dict__.pop(name, None)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name for name in dir(self._inner) if not name.startswith("_"))]

    def __len__(self) -> int:
        return len(self._inner)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, item: int | str | slice) -> Any:
        """A step is the bare estimator, and a slice of a pipeline is wrapped as the whole is."""
        part = self._inner[item]
        if not (isinstance(item, slice) and hasattr(part, "fit")):
            return part
        sliced = object.__new__(type(self))
        sliced.__dict__.update(vars(self), estimador=self.estimador[item])
        if self._has_fitted_copy:
            sliced._keep(part)
        return sliced

    def get_params(self, deep: bool = True) -> Parameters:
        return Parameters(super().get_params(deep))

    def set_params(self, **params: object) -> Self:
        """Names may go without `estimador__`. A change reaches the fitted copy too."""
        super().set_params(**{name: params.pop(name) for name in self._own & params.keys()})
        inner = {name.removeprefix(_PREFIX): value for name, value in params.items()}
        if inner:
            self.estimador.set_params(**inner)
            if self._has_fitted_copy:
                self.estimador_.set_params(**deepcopy(inner))
        return self

    def get_metadata_routing(self) -> MetadataRequest | MetadataRouter:
        return get_routing_for_object(self.estimador)

    def __sklearn_clone__(self) -> Self:
        settings = self.get_params(deep=False) | {"estimador": unfitted_copy(self.estimador)}
        return type(self)(**settings)

    def __sklearn_tags__(self) -> Tags:
        return deepcopy(get_tags(self._inner))

    def __sklearn_is_fitted__(self) -> bool:
        try:
            if not self._has_fitted_copy:
                check_is_fitted(self.estimador)
        except NotFittedError:
            return False
        return True

    @property
    def _has_fitted_copy(self) -> bool:
        """False too for an estimator that was fitted before it was wrapped."""
        return "estimador_" in vars(self)

    @property
    def _inner(self) -> BaseEstimator:
        return vars(self).get("estimador_", self.estimador)

    @property
    def _copies(self) -> list[BaseEstimator]:
        return [vars(self)[name] for name in ("estimador", "estimador_") if name in vars(self)]

    def _call(self, name: str, args: Arguments, kwargs: Keywords) -> Any:
        """Any method but a fit. Those that configure, such as `set_output`, must outlast the next fit."""
        estimators = self._copies if name.startswith("set_") else [self._inner]
        for estimator in estimators:
            result = getattr(estimator, name)(*args, **kwargs)
        return self if result is estimator else result

    def _to_fit(self, method: str) -> tuple[BaseEstimator, bool]:
        """The estimator that the next fit goes to, and whether it builds on what it has learnt."""
        fitted = vars(self).get("estimador_")
        if fitted is not None:  # It may have been edited in place, as by `pipeline[-1].n_estimators += 10`.
            _change(self.estimador, self._settings, _settings(fitted))
        continues = method == "partial_fit" or _starts_warm(self.estimador)
        if fitted is not None and continues:
            _change(fitted, _settings(fitted), _settings(self.estimador))
            return fitted, True
        for name, value in self.estimador.get_params().items():
            if isinstance(value, Iterator):  # `cv=splitter.split(...)` cannot be copied.
                self.estimador.set_params(**{name: list(value)})
        keeps_what_it_learnt = continues or _holds_prefit(self.estimador)
        fresh = deepcopy(self.estimador) if keeps_what_it_learnt else unfitted_copy(self.estimador)
        if context := getattr(self.estimador, "_parent_callback_ctx", None):  # An outer estimator's, for this fit.
            fresh._parent_callback_ctx = context
        return fresh, False

    def _keep(self, fitted: BaseEstimator) -> None:
        self.estimador_, self._settings = fitted, _settings(fitted)


def unfitted_copy(estimator: BaseEstimator) -> BaseEstimator:
    try:
        return clone(estimator)
    except RuntimeError:  # `clone` refuses CatBoost with a list of `cat_features`. A fit starts afresh all the same.
        return deepcopy(estimator)


def _settings(estimator: BaseEstimator) -> Keywords:
    return {
        name: value for name, value in estimator.get_params().items() if isinstance(value, str | int | float | None)
    }


def _change(estimator: BaseEstimator, old: Keywords, new: Keywords) -> None:
    """Set those of the `new` settings that differ from the `old`. By their repr, NaN equals NaN."""
    if changed := {name: value for name, value in new.items() if name not in old or repr(old[name]) != repr(value)}:
        estimator.set_params(**changed)


def _holds_prefit(estimator: BaseEstimator) -> bool:
    """Whether a part was fitted beforehand, which a clone would forget."""
    settings = {(name.rpartition("__")[2], value) for name, value in _settings(estimator).items()}
    return not settings.isdisjoint({("cv", "prefit"), ("prefit", True)})


def _starts_warm(estimator: object) -> bool:
    """Only a pipeline fits its parts in place; other meta-estimators clone theirs."""
    steps = getattr(estimator, "steps", ())
    return bool(getattr(estimator, "warm_start", False)) or any(_starts_warm(step) for _, step in steps)

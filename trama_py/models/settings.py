"""A fit's options, checked whether or not its model uses them."""

from dataclasses import dataclass
from typing import Any, Protocol, cast

from ..arguments import LARGEST_INTEGER, checked_number, choice, not_negative, positive, whole
from ..language import to_say

# Each model's own arguments.
PARAMETERS = {
    "linear": ("corte",),
    "cart": ("max_depth", "min_n", "cp", "poda"),
    "figs": ("max_splits", "min_n"),
    "forest": ("trees", "mtry", "min_n", "max_depth"),
    "svm": ("cost", "gamma", "kernel"),
    "xgboost": ("nrounds", "max_depth", "eta"),
}
_DEEPEST_CART = 30
DEFAULT_CUT = 0.5
YOUDEN = "youden"


class Estimator(Protocol):
    """A scikit-learn estimator or pipeline."""

    def fit(self, x: Any, y: Any, /) -> Any: ...
    def predict(self, x: Any, /) -> Any: ...
    def get_params(self, deep: bool) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Settings:
    modelo: str | Estimator = "cart"
    seed: int = 42
    max_depth: int = 3
    min_n: int = 5
    max_splits: int = 6
    trees: int = 200
    mtry: int = 0
    cost: float = 1
    gamma: float = 0.1
    kernel: str = "radial"
    nrounds: int = 100
    eta: float = 0.1
    cp: float = 0
    poda: str = "1ep"
    corte: float | str = DEFAULT_CUT
    importancia: str = "impureza"

    def checked(self) -> "Settings":
        model = model_of(self.modelo)
        deepest = _DEEPEST_CART if model == "cart" else LARGEST_INTEGER
        return Settings(
            model,
            whole("seed", self.seed, 0),
            whole("max_depth", self.max_depth, 1, deepest),
            whole("min_n", self.min_n, 1),
            whole("max_splits", self.max_splits, 1),
            whole("trees", self.trees, 1),
            whole("mtry", self.mtry, 0),
            positive("cost", self.cost),
            not_negative("gamma", self.gamma),
            choice("kernel", self.kernel, ("linear", "polynomial", "radial", "sigmoid")),
            whole("nrounds", self.nrounds, 1),
            positive("eta", self.eta),
            not_negative("cp", self.cp),
            choice("poda", self.poda, ("1ep", "minimo", "nenhuma")),
            checked_cut(self.corte),
            choice("importancia", self.importancia, ("impureza", "permutacao", "impureza_corrigida")),
        )

    @property
    def is_estimator(self) -> bool:
        return not isinstance(self.modelo, str)

    @property
    def name(self) -> str:
        return self.modelo if isinstance(self.modelo, str) else type(self.modelo).__name__

    @property
    def parameters(self) -> dict[str, object]:
        if not isinstance(self.modelo, str):
            return self.modelo.get_params(deep=False)
        return {name: getattr(self, name) for name in PARAMETERS[self.modelo]}

    @property
    def has_cut(self) -> bool:
        return self.corte != DEFAULT_CUT

    @property
    def has_fixed_folds(self) -> bool:
        """Whether the estimator has a `cv` of positions, which hold for the rows of one fit alone."""
        if isinstance(self.modelo, str):
            return False
        parameters = self.modelo.get_params(deep=True)
        return any(name.endswith("cv") and isinstance(value, list) for name, value in parameters.items())


def checked_cut(corte: object) -> float | str:
    if isinstance(corte, str) and corte.strip().lower() == YOUDEN:
        return YOUDEN
    message = to_say('`{name}` deve ser um número maior que 0 e menor que 1, ou "youden", mas veio {value}.')
    return checked_number("corte", corte, lambda value: 0 < value < 1, message)


def model_of(modelo: object) -> str | Estimator:
    if hasattr(modelo, "fit") and hasattr(modelo, "predict") and not isinstance(modelo, type):
        return cast(Estimator, modelo)
    return choice("modelo", modelo, PARAMETERS)

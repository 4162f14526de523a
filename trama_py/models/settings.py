"""A fit's options, checked whether or not its model uses them."""

from dataclasses import dataclass
from typing import Any

from ..arguments import choice, number, share, whole
from ..errors import error

# Each model's own arguments.
PARAMETERS = {
    "linear": ("corte",),
    "cart": ("max_depth", "min_n", "cp", "poda"),
    "forest": ("trees", "mtry", "min_n", "max_depth"),
    "svm": ("cost", "gamma", "kernel"),
    "xgboost": ("nrounds", "max_depth", "eta"),
}
_DEEPEST_CART = 30


@dataclass(frozen=True)
class Settings:
    modelo: Any = "cart"  # A name, or a scikit-learn estimator.
    seed: int = 42
    max_depth: int = 3
    min_n: int = 5
    trees: int = 200
    mtry: int = 0
    cost: float = 1
    gamma: float = 0.1
    kernel: str = "radial"
    nrounds: int = 100
    eta: float = 0.1
    cp: float = 0
    poda: str = "1ep"
    corte: float = 0.5

    @classmethod
    def checked(cls, given: dict[str, Any]) -> "Settings":
        model = model_of(given["modelo"])
        values: dict[str, Any] = {
            **{name: whole(name, given[name], 0) for name in ("seed", "mtry")},
            **{name: whole(name, given[name], 1) for name in ("min_n", "trees", "nrounds", "max_depth")},
            **{name: number(name, given[name], lambda v: v > 0, "um número maior que 0") for name in ("cost", "eta")},
            **{
                name: number(name, given[name], lambda v: v >= 0, "um número a partir de 0") for name in ("gamma", "cp")
            },
            "kernel": choice("kernel", given["kernel"], ("linear", "polynomial", "radial", "sigmoid")),
            "poda": choice("poda", given["poda"], ("1ep", "minimo", "nenhuma")),
            "corte": share("corte", given["corte"]),
        }
        if model == "cart":
            whole("max_depth", given["max_depth"], 1, _DEEPEST_CART)
        if whole("max_splits", given["max_splits"], 1) != 6:
            raise _no_figs()
        if choice("importancia", given["importancia"], ("impureza", "permutacao", "impureza_corrigida")) != "impureza":
            message = (
                "`importancia` não foi portada. Use modelo.ajuste.feature_importances_, ou "
                "sklearn.inspection.permutation_importance."
            )
            raise error("bad_option", message)
        return cls(model, **values)

    @property
    def name(self) -> str:
        return self.modelo if isinstance(self.modelo, str) else type(self.modelo).__name__

    @property
    def parameters(self) -> dict[str, Any]:
        if not isinstance(self.modelo, str):
            return self.modelo.get_params(deep=False)
        return {name: getattr(self, name) for name in PARAMETERS[self.modelo]}


def model_of(modelo: Any) -> Any:
    if hasattr(modelo, "fit") and hasattr(modelo, "predict") and not isinstance(modelo, type):
        return modelo
    if isinstance(modelo, str) and modelo.strip().lower() == "figs":
        raise _no_figs()
    return choice("modelo", modelo, PARAMETERS)


def _no_figs() -> Exception:
    message = (
        "O FIGS e o seu `max_splits` não foram portados. "
        "Passe um estimador FIGS como `modelo`, como imodels.FIGSClassifier()."
    )
    return error("bad_option", message)

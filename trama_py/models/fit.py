"""`tr_ml_fit` and its helpers, with R's arguments in R's order."""

from collections.abc import Iterable

from ..errors import ml_extra
from ..guards.checks import check_fit
from ..mark.access import typed_columns
from ..splitting.target import CLASSIFICATION, REGRESSION
from ..table.frames import AnyTable, as_frame
from .model import Model
from .problem import Problem
from .settings import Estimator, Settings

Names = str | Iterable[str]


def tr_ml_fit(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    modelo: str | Estimator = "cart",
    tarefa: str = "auto",
    seed: int = 42,
    max_depth: int = 3,
    min_n: int = 5,
    max_splits: int = 6,
    trees: int = 200,
    mtry: int = 0,
    cost: float = 1,
    gamma: float = 0.1,
    kernel: str = "radial",
    nrounds: int = 100,
    eta: float = 0.1,
    cp: float = 0,
    poda: str = "1ep",
    corte: float = 0.5,
    importancia: str = "impureza",
) -> Model:
    """Fit "linear", "cart", "forest", "svm", "xgboost" or any scikit-learn estimator. Test rows are refused.

    `preditores` is a list, or names between commas; blank means every numeric column but the response.
    """
    options = max_depth, min_n, max_splits, trees, mtry, cost, gamma, kernel, nrounds, eta, cp, poda, corte, importancia
    return _fit(dados, resposta, preditores, tarefa, Settings(modelo, seed, *options))


def _fit(dados: AnyTable, resposta: str, preditores: Names, tarefa: str, given: Settings) -> Model:
    settings = given.checked()
    frame = as_frame(dados)
    mark = check_fit(frame)
    if not isinstance(settings.modelo, str) and tarefa == "auto":
        tarefa = CLASSIFICATION if ml_extra("sklearn.base").is_classifier(settings.modelo) else REGRESSION
    return Model.fitted(frame, mark, Problem.of(typed_columns(frame), resposta, preditores, tarefa), settings)


def tr_ml_linear(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    corte: float = 0.5,
    seed: int = 42,
) -> Model:
    """Least squares, or logistic regression for two classes, cut at `corte`."""
    return _fit(dados, resposta, preditores, tarefa, Settings("linear", seed, corte=corte))


def tr_ml_cart(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    max_depth: int = 3,
    min_n: int = 5,
    cp: float = 0,
    poda: str = "1ep",
    seed: int = 42,
) -> Model:
    """R's CART, pruned by cross-validation: `poda` is "1ep", "minimo" or "nenhuma"."""
    return _fit(dados, resposta, preditores, tarefa, Settings("cart", seed, max_depth, min_n, cp=cp, poda=poda))


def tr_ml_forest(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    trees: int = 200,
    mtry: int = 0,
    min_n: int = 5,
    max_depth: int = 3,
    importancia: str = "impureza",
    seed: int = 42,
) -> Model:
    """A random forest, by scikit-learn. Its trees are not R's."""
    settings = Settings("forest", seed, max_depth, min_n, trees=trees, mtry=mtry, importancia=importancia)
    return _fit(dados, resposta, preditores, tarefa, settings)


def tr_ml_svm(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    cost: float = 1,
    gamma: float = 0.1,
    kernel: str = "radial",
    seed: int = 42,
) -> Model:
    """A support vector machine on standardised values, by LIBSVM."""
    return _fit(dados, resposta, preditores, tarefa, Settings("svm", seed, cost=cost, gamma=gamma, kernel=kernel))


def tr_ml_xgboost(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    nrounds: int = 100,
    max_depth: int = 3,
    eta: float = 0.1,
    seed: int = 42,
) -> Model:
    """Boosted trees, by XGBoost."""
    return _fit(dados, resposta, preditores, tarefa, Settings("xgboost", seed, max_depth, nrounds=nrounds, eta=eta))

"""`tr_ml_fit` and its helpers, with R's arguments in R's order."""

from dataclasses import replace

import pandas as pd

from ..arguments import flag
from ..errors import error, ml_extra
from ..guards.fitting import check_fit
from ..language import say, to_say
from ..mark.mark import Mark
from ..splitting.target import CLASSIFICATION, REGRESSION
from ..table.frames import AnyTable, as_frame
from .model import Model
from .predictors import Names
from .sample import Sample
from .settings import Estimator, Settings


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
    corte: float | str = 0.5,
    importancia: str = "impureza",
    *,
    preparar: bool = False,
) -> Model:
    """Fit "linear", "cart", "figs", "forest", "svm", "xgboost" or a scikit-learn estimator. Test rows are refused.

    `preditores` is a list, or names between commas; blank means every numeric column but the response.
    `preparar=True` also takes text, categories and gaps, and a blank then means every sensible column.
    With two classes, the second is predicted from the probability `corte`; "youden" learns it by cross-validation.
    """
    options = max_depth, min_n, max_splits, trees, mtry, cost, gamma, kernel, nrounds, eta, cp, poda, corte, importancia
    return _fit(dados, resposta, preditores, tarefa, preparar, Settings(modelo, seed, *options))


def _fit(dados: AnyTable, resposta: str, preditores: Names, tarefa: str, preparar: bool, given: Settings) -> Model:
    settings = given.checked()
    prepare = flag("preparar", preparar)
    frame = as_frame(dados)
    mark = check_fit(frame)
    for_estimator = settings.is_estimator
    if for_estimator and tarefa == "auto":
        tarefa = CLASSIFICATION if ml_extra("sklearn.base").is_classifier(settings.modelo) else REGRESSION
    sample = Sample.of(frame, resposta, preditores, tarefa, prepare, for_estimator)
    if settings.modelo == "forest" and settings.mtry > (count := len(sample.problem.predictors)):
        message = to_say("`mtry` é {mtry}, mas há {count} preditor(es). Use de 1 a {count}, ou 0 para o padrão.")
        raise error("bad_param", say(message, mtry=settings.mtry, count=count))
    if for_estimator:
        settings = replace(settings, modelo=_following_split(settings.modelo, frame, mark, sample))
    return Model.of(frame, mark, sample, settings)


def _following_split(estimator: object, frame: pd.DataFrame, mark: Mark | None, sample: Sample) -> Estimator:
    """A copy whose every `cv` keeps to the split's unit. The fit gets the predictors alone, and could not tell."""
    copy: Estimator = ml_extra("sklearn.base").clone(estimator)
    from ..estimators import folding, steps, tables

    y = pd.Series(sample.y, frame.index, name=sample.response)
    folding.follow_split(steps.bare(copy), tables.CallArguments(frame, y, {}), mark)
    return copy


def tr_ml_linear(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    corte: float | str = 0.5,
    seed: int = 42,
    *,
    preparar: bool = False,
) -> Model:
    """Least squares, or logistic regression for two classes, cut at `corte`."""
    return _fit(dados, resposta, preditores, tarefa, preparar, Settings("linear", seed, corte=corte))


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
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> Model:
    """R's CART, pruned by cross-validation: `poda` is "1ep", "minimo" or "nenhuma"."""
    settings = Settings("cart", seed, max_depth, min_n, cp=cp, poda=poda, corte=corte)
    return _fit(dados, resposta, preditores, tarefa, preparar, settings)


def tr_ml_figs(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    max_splits: int = 6,
    min_n: int = 5,
    seed: int = 42,
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> Model:
    """A sum of small trees with `max_splits` splits in all, for a number or two classes."""
    settings = Settings("figs", seed, min_n=min_n, max_splits=max_splits, corte=corte)
    return _fit(dados, resposta, preditores, tarefa, preparar, settings)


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
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> Model:
    """A random forest with the trees that R's ranger grows."""
    settings = Settings("forest", seed, max_depth, min_n, trees=trees, mtry=mtry, importancia=importancia, corte=corte)
    return _fit(dados, resposta, preditores, tarefa, preparar, settings)


def tr_ml_svm(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    cost: float = 1,
    gamma: float = 0.1,
    kernel: str = "radial",
    seed: int = 42,
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> Model:
    """A support vector machine on standardised values, by LIBSVM."""
    settings = Settings("svm", seed, cost=cost, gamma=gamma, kernel=kernel, corte=corte)
    return _fit(dados, resposta, preditores, tarefa, preparar, settings)


def tr_ml_xgboost(
    dados: AnyTable,
    resposta: str = "",
    preditores: Names = "",
    tarefa: str = "auto",
    nrounds: int = 100,
    max_depth: int = 3,
    eta: float = 0.1,
    seed: int = 42,
    *,
    preparar: bool = False,
    corte: float | str = 0.5,
) -> Model:
    """Boosted trees, by XGBoost."""
    settings = Settings("xgboost", seed, max_depth, nrounds=nrounds, eta=eta, corte=corte)
    return _fit(dados, resposta, preditores, tarefa, preparar, settings)

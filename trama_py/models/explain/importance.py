"""`tr_models_importance_table`: how much each predictor counts. The names of the measures are R's, in any language."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import TramaError, error, warn
from ...language import say
from ...splitting.designs import design_names
from ..model import Model
from .base import check_kind
from .inference import inference_of
from .permutation import out_of_bag_rises, unseen_unit_rises
from .surrogates import cart_earnings


class Importance(NamedTuple):
    values: pd.Series  # By term.
    measure: str
    note: str | None = None


def tr_models_importance_table(modelo: Model) -> pd.DataFrame:
    """`termo`, `importancia` and `medida`, largest first.

    After a split by group, in space or in time, trees are judged on units that they did not see, and the column
    `no_treino` has R's figure, from the training rows.
    """
    way_out = say("Ajuste um estimador do scikit-learn com proteger, e use sklearn.inspection.permutation_importance.")
    check_kind(modelo, tuple(_MEASURES), way_out)
    own = _MEASURES[modelo.modelo](modelo)
    if modelo.modelo == "linear" or not _has_dependent_rows(modelo):
        return _table(own)
    table = _table(_on_unseen_units(modelo))
    table["no_treino"] = own.values.reindex(table["termo"], fill_value=0).to_numpy()
    return table


def _table(importance: Importance) -> pd.DataFrame:
    values = importance.values.sort_values(ascending=False, kind="stable")
    table = pd.DataFrame({"termo": values.index, "importancia": values.to_numpy(), "medida": importance.measure})
    if importance.note:
        table.attrs["nota"] = importance.note
    return table


def _has_dependent_rows(model: Model) -> bool:
    """They follow a unit of the split, or some are copies that were made after it."""
    if design_names(model.recipe):
        return True
    return not isinstance(model.design, TramaError) and model.design.clusters() is not None


def _on_unseen_units(model: Model) -> Importance:
    """On its own rows, a tree uses any predictor that tells one unit from another, be it noise."""
    if model.niveis:
        measure = "aumento do erro de Brier em unidades que o modelo não viu, ao permutar o preditor"
    else:
        measure = "aumento do erro quadrático em unidades que o modelo não viu, ao permutar o preditor"
    try:
        values = unseen_unit_rises(model)
    except TramaError as cause:
        note = say("Não dá para medir a importância em unidades que o modelo não viu. {reason}", reason=cause.args[0])
        warn(note)
        return Importance(pd.Series(np.nan, model.problem.predictors), measure, note)
    note = say(
        "A importância vem dos folds da validação cruzada. `no_treino` é a medida do R, nas linhas do ajuste, onde "
        "o ruído que distingue uma unidade de outra também conta."
    )
    return Importance(values, measure, note)


def _linear(model: Model) -> Importance:
    found = inference_of(model)
    return Importance(found.statistics.abs().iloc[1:], "|z|" if model.niveis else "|t|", found.note)


def _cart(model: Model) -> Importance:
    earned = pd.Series(cart_earnings(model.ajuste.tree, model.problem), model.ajuste.names.terms)
    measure = "redução de impureza somada nos cortes, inclusive divisões substitutas (rpart)"
    return Importance(earned[earned > 0], measure)


def _figs(model: Model) -> Importance:
    figs = model.ajuste
    earned = np.zeros(len(figs.names.terms))
    for tree, gains in zip(figs.trees, figs.gains, strict=True):
        earned += tree.sums_by_predictor(gains, len(earned))
    measure = "ganho de impureza somado nos cortes do FIGS, em % do total (figsr)"
    return Importance(pd.Series(_shares(100, earned), figs.names.terms), measure)


def _forest(model: Model) -> Importance:
    if model.settings.importancia == "impureza_corrigida":
        message = say(
            "A importância impureza_corrigida não foi portada. "
            'Ajuste com importancia="permutacao", que também não favorece preditores com muitos valores.'
        )
        raise error("not_applicable", message, "models")
    if model.settings.importancia == "permutacao":
        loss = "erro de Brier" if model.niveis else "erro quadrático"
        return Importance(out_of_bag_rises(model), f"aumento do {loss} fora da bolsa, ao permutar o preditor")
    forest, terms = model.ajuste, model.problem.predictors
    falls = forest.nodes.sums_by_predictor(forest.gains, len(terms)) / len(forest.roots)
    if model.niveis:
        return Importance(pd.Series(falls, terms), "redução do índice de Gini, em média por árvore")
    return Importance(pd.Series(falls, terms), "redução da soma de quadrados, em média por árvore")


def _xgboost(model: Model) -> Importance:
    terms = model.problem.predictors
    gains = model.ajuste.get_booster().get_score(importance_type="total_gain")
    earned = np.array([gains.get(f"f{position}", 0.0) for position in range(len(terms))])
    return Importance(pd.Series(_shares(1, earned), terms), "fração do ganho total nos cortes (xgboost)")


def _shares(whole: float, earned: np.ndarray) -> np.ndarray:
    return whole * earned / earned.sum() if earned.any() else earned


_MEASURES = {"linear": _linear, "cart": _cart, "figs": _figs, "forest": _forest, "xgboost": _xgboost}

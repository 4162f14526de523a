"""`tr_models_importance_table`: how much each predictor counts, by each model's own measure."""

import numpy as np
import pandas as pd

from ...errors import error
from ..model import Model
from .base import check_kind
from .permutation import out_of_bag_rises
from .surrogates import cart_earnings

Measured = tuple[pd.Series, str]  # The importances by term, and the measure's name.


def tr_models_importance_table(modelo: Model) -> pd.DataFrame:
    """`termo`, `importancia` and `medida`, largest first. It is measured on the training rows."""
    way_out = "Use sklearn.inspection.permutation_importance, em linhas que o modelo não viu."
    check_kind(modelo, tuple(_MEASURES), "uma medida de importância", way_out)
    values, measure = _MEASURES[modelo.modelo](modelo)
    values = values.sort_values(ascending=False, kind="stable")
    return pd.DataFrame({"termo": values.index, "importancia": values.to_numpy(), "medida": measure})


def _linear(model: Model) -> Measured:
    coefficients = model.ajuste.coefficients
    statistics = (coefficients / model.ajuste.errors).abs()
    return statistics[coefficients.notna()].iloc[1:], "|z|" if model.niveis else "|t|"


def _cart(model: Model) -> Measured:
    earned = pd.Series(cart_earnings(model.ajuste.tree, model.problem), model.ajuste.names.terms)
    return earned[earned > 0], "redução de impureza somada nos cortes, inclusive divisões substitutas (rpart)"


def _figs(model: Model) -> Measured:
    figs = model.ajuste
    earned = np.zeros(len(figs.names.terms))
    for tree, gains in zip(figs.trees, figs.gains, strict=True):
        np.add.at(earned, tree.predictor[tree.predictor >= 0], gains[tree.predictor >= 0])
    shares = pd.Series(100 * earned / (earned.sum() or 1), figs.names.terms)
    return shares, "ganho de impureza somado nos cortes do FIGS, em % do total (figsr)"


def _forest(model: Model) -> Measured:
    if model.settings.importancia == "impureza_corrigida":
        message = (
            "A importância impureza_corrigida não foi portada. "
            'Ajuste com importancia="permutacao", que também não favorece preditores com muitos valores.'
        )
        raise error("not_applicable", message, "models")
    if model.settings.importancia == "impureza":
        forest, terms = model.ajuste, model.problem.predictors
        is_split = forest.nodes.predictor >= 0
        falls = np.bincount(forest.nodes.predictor[is_split], forest.gains[is_split], len(terms))
        measure = f"redução {'do índice de Gini' if model.niveis else 'da soma de quadrados'}, em média por árvore"
        return pd.Series(falls / len(forest.roots), terms), measure
    measure = f"aumento do erro {'de Brier' if model.niveis else 'quadrático'} fora da bolsa, ao permutar o preditor"
    return out_of_bag_rises(model), measure


def _xgboost(model: Model) -> Measured:
    terms, gains = model.problem.predictors, model.ajuste.get_booster().get_score(importance_type="total_gain")
    earned = pd.Series([gains.get(f"f{position}", 0.0) for position in range(len(terms))], terms)
    return earned / (earned.sum() or 1), "fração do ganho total nos cortes (xgboost)"


_MEASURES = {"linear": _linear, "cart": _cart, "figs": _figs, "forest": _forest, "xgboost": _xgboost}

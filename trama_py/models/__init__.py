"""The blocks that the mark protects: fit, predict, tune and evaluate."""

from .curves import tr_models_pr_curve, tr_models_roc
from .evaluate import tr_models_confusion, tr_models_evaluate
from .fit import tr_ml_cart, tr_ml_fit, tr_ml_forest, tr_ml_linear, tr_ml_svm, tr_ml_xgboost
from .folding import folds
from .predict import tr_models_predict
from .tune import tr_ml_nested_cv, tr_ml_tune

__all__ = [
    "folds",
    "tr_ml_cart",
    "tr_ml_fit",
    "tr_ml_forest",
    "tr_ml_linear",
    "tr_ml_nested_cv",
    "tr_ml_svm",
    "tr_ml_tune",
    "tr_ml_xgboost",
    "tr_models_confusion",
    "tr_models_evaluate",
    "tr_models_pr_curve",
    "tr_models_predict",
    "tr_models_roc",
]

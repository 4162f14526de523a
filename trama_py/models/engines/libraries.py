"""The engines under their former module."""

from .boosting import fit_xgboost
from .forest.fit import fit_forest
from .svm import Svm, fit_svm

__all__ = ["Svm", "fit_forest", "fit_svm", "fit_xgboost"]

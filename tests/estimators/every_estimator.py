"""`python -m tests.estimators.every_estimator` runs scikit-learn's checks on every estimator, wrapped and bare."""

import sys
import warnings

from sklearn.base import clone
from sklearn.utils.estimator_checks import estimator_checks_generator

from trama_py import proteger


def checks_lost(estimator):
    """The checks that the bare estimator passes and the wrapped one fails, and how many the wrapped one passes.

    scikit-learn adapts some checks to a class's name, so both get the checks that it makes for the bare one.
    """
    lost, passed = {}, 0
    for instance, check in estimator_checks_generator(estimator):
        if not (cause := failure(check, proteger(clone(instance)))):
            passed += 1
        elif not failure(check, instance):
            lost[getattr(check, "func", check).__name__] = cause
    return lost, passed


def failure(check, estimator):
    try:
        check(estimator)
    except Exception as cause:
        return cause
    return None


def every_estimator():
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline
    from imblearn.utils._test_common.instance_generator import _tested_estimators as imbalanced
    from lightgbm import LGBMClassifier, LGBMRegressor
    from sklearn.linear_model import LogisticRegression
    from sklearn.utils._test_common.instance_generator import _tested_estimators
    from xgboost import XGBClassifier, XGBRegressor

    yield from _tested_estimators()  # Each of `all_estimators()`, with parameters that make it quick.
    yield from imbalanced()
    yield make_pipeline(SMOTE(k_neighbors=1, random_state=0), LogisticRegression())
    yield from (kind(n_estimators=5, n_jobs=1) for kind in (XGBClassifier, XGBRegressor))
    yield from (kind(n_estimators=5, n_jobs=1, verbose=-1) for kind in (LGBMClassifier, LGBMRegressor))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for estimator in every_estimator():
        name = type(estimator).__name__
        if name in sys.argv or len(sys.argv) == 1:
            lost, passed = checks_lost(estimator)
            print(name, passed, {check: str(cause)[:150] for check, cause in lost.items()} or "", flush=True)

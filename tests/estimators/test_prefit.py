"""Estimators that build on a model fitted beforehand."""

import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline

import trama_py as tr

X = ["a", "b"]
BUILDERS = {
    "calibration": lambda base: CalibratedClassifierCV(FrozenEstimator(base)),
    "threshold": lambda base: TunedThresholdClassifierCV(base, cv="prefit", refit=False),
    "stacking": lambda base: StackingClassifier([("base", base)], cv="prefit"),
    "selection": lambda base: make_pipeline(SelectFromModel(base, prefit=True), LogisticRegression()),
}


@pytest.mark.filterwarnings("ignore:X has feature names")
@pytest.mark.parametrize("builder", BUILDERS)
def test_a_fit_on_the_validation_side_equals_the_bare_one_and_scores_only_the_test(visits, builder):
    treino, validacao, teste = tr.tr_ml_split(visits, "y", 0.6, estratificar=False, validacao=0.2)
    base = LogisticRegression().fit(treino[X], treino["y"])
    model = tr.proteger(BUILDERS[builder](base)).fit(validacao[X], validacao["y"])
    bare = BUILDERS[builder](base).fit(validacao[X], validacao["y"])
    assert model.score(teste[X], teste["y"]) == bare.score(teste[X], teste["y"])
    for side in (treino, treino.head(50), validacao):
        with pytest.raises(tr.TrainEvalError):
            model.score(side[X], side["y"])

from .audit.audit import Audit as Audit, auditar as auditar
from .audit.marking import marcar as marcar
from .bridge.checks import Comparison as Comparison, comparar as comparar, conferir as conferir
from .errors import (
    LeakError as LeakError,
    SplitMismatchError as SplitMismatchError,
    TrainEvalError as TrainEvalError,
    TramaError as TramaError,
    TramaWarning as TramaWarning,
)
from .estimators.proteger import proteger as proteger
from .examples import tr_ml_example as tr_ml_example
from .files.reading import ler as ler
from .files.writing import salvar as salvar
from .guards.fitting import exigir_treino as exigir_treino
from .guards.looks import usos as usos
from .language_choice import idioma as idioma
from .mark.access import desmarcar as desmarcar, impressoes as impressoes
from .mark.carrier import origem as origem
from .mark.mark import Mark as Mark
from .models.explain.coefficients import (
    tr_models_coefficients as tr_models_coefficients,
    tr_models_plot_coefficients as tr_models_plot_coefficients,
)
from .models.explain.fit_stats import tr_models_fit_stats as tr_models_fit_stats
from .models.explain.importance import tr_models_importance_table as tr_models_importance_table
from .models.explain.residuals import tr_ml_residuals as tr_ml_residuals, tr_models_residuals as tr_models_residuals
from .models.explain.rules import tr_ml_rules as tr_ml_rules
from .models.explain.tree_table import tr_ml_tree_plot as tr_ml_tree_plot
from .models.explain.tuning_plot import tr_ml_tuning_plot as tr_ml_tuning_plot
from .models.fit import (
    tr_ml_cart as tr_ml_cart,
    tr_ml_figs as tr_ml_figs,
    tr_ml_fit as tr_ml_fit,
    tr_ml_forest as tr_ml_forest,
    tr_ml_linear as tr_ml_linear,
    tr_ml_svm as tr_ml_svm,
    tr_ml_xgboost as tr_ml_xgboost,
)
from .models.model import Model as Model
from .models.plots import PrCurve as PrCurve, RocCurve as RocCurve
from .models.predict import tr_models_predict as tr_models_predict
from .models.report.build import relatorio as relatorio
from .models.report.result import StudyReport as StudyReport
from .models.scoring.curves import tr_models_pr_curve as tr_models_pr_curve, tr_models_roc as tr_models_roc
from .models.scoring.evaluate import (
    tr_models_confusion as tr_models_confusion,
    tr_models_evaluate as tr_models_evaluate,
)
from .models.tune import Tuning as Tuning, tr_ml_nested_cv as tr_ml_nested_cv, tr_ml_tune as tr_ml_tune
from .rows.set_seed import RandomStream as RandomStream, set_seed as set_seed
from .splitting.folds import folds as folds
from .splitting.repeat import Repetition as Repetition, repetir as repetir
from .splitting.result import Sides as Sides, SplitResult as SplitResult
from .splitting.split import tr_ml_split as tr_ml_split
from .table.factor import fator as fator

__version__: str

"""Training/test splits identical to R's trama.ml, marked against data leakage."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .audit import auditar as auditar
    from .bridge import *  # noqa: F403
    from .errors import LeakError as LeakError
    from .errors import SplitMismatchError as SplitMismatchError
    from .errors import TrainEvalError as TrainEvalError
    from .errors import TramaError as TramaError
    from .errors import TramaWarning as TramaWarning
    from .examples import tr_ml_example as tr_ml_example
    from .files import *  # noqa: F403
    from .frame import desmarcar as desmarcar
    from .frame import impressoes as impressoes
    from .frame import origem as origem
    from .models import *  # noqa: F403
    from .protect import proteger as proteger
    from .split import tr_ml_split as tr_ml_split

__version__ = "0.1.0"

# Each layer loads on first use: the split never loads a model or a file format, and the command line
# can answer --help, or Ctrl-C, before pandas has loaded.
_EXPORTS = {
    "errors": "TramaError LeakError SplitMismatchError TrainEvalError TramaWarning",
    "examples": "tr_ml_example",
    "frame": "origem impressoes desmarcar",
    "split": "tr_ml_split",
    "audit": "auditar",
    "protect": "proteger",
    "files": "ler salvar",
    "bridge": "conferir comparar",
    "models": "folds tr_ml_fit tr_ml_linear tr_ml_cart tr_ml_forest tr_ml_svm tr_ml_xgboost tr_ml_tune "
    "tr_ml_nested_cv tr_models_predict tr_models_evaluate tr_models_confusion tr_models_roc tr_models_pr_curve",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'trama_py' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

"""`proteger`. It is apart from its class so that the name exists without scikit-learn."""

from typing import Any

from .. import arguments
from ..errors import error, ml_extra, shown


def proteger(estimador: Any, permitir_treino: bool = False) -> Any:
    """Wrap an estimator, transformer, pipeline or search. Wrap the outermost one, so that it sees the mark.

    Fitting refuses test rows; predicting refuses a test that the fit has seen, or another split's; `score`
    refuses the training side unless `permitir_treino` is set.
    """
    ml_extra("sklearn")
    if isinstance(estimador, type) or not (hasattr(estimador, "fit") and hasattr(estimador, "get_params")):
        message = (
            "`estimador` deve ser um estimador do scikit-learn, como LogisticRegression(), mas veio "
            f"{shown(estimador)}."
        )
        raise error("bad_param", message)
    from .wrapper import Protegido

    return Protegido(estimador, arguments.flag("permitir_treino", permitir_treino))

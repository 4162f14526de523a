"""`proteger`. It is apart from its class so that the name exists without scikit-learn."""

from typing import TYPE_CHECKING

from .. import arguments
from ..errors import error, ml_extra, shown
from ..language import say, to_say

if TYPE_CHECKING:
    from .wrapper import Protegido


def proteger(estimador: object, permitir_treino: bool = False) -> "Protegido":
    """Wrap an estimator, transformer, pipeline or search. Wrap the outermost one, so that it sees the mark.

    Fitting refuses test rows; predicting refuses a test that the fit has seen, or another split's; `score`
    refuses the training side unless `permitir_treino` is set.
    """
    ml_extra("sklearn")
    if isinstance(estimador, type) or not (hasattr(estimador, "fit") and hasattr(estimador, "get_params")):
        message = to_say(
            "`estimador` deve ser um estimador do scikit-learn, como LogisticRegression(), mas veio {value}."
        )
        raise error("bad_param", say(message, value=shown(estimador)))
    from .wrapper import Protegido

    return Protegido(estimador, arguments.flag("permitir_treino", permitir_treino))

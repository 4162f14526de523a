"""scikit-learn's `train_test_split`, which is called for its rows."""

from fractions import Fraction

import numpy as np
import pandas as pd

from ....errors import error, ml_extra
from ....language import say, to_say
from ....rows.stream import Stream
from ....table.column import Column
from ....table.frames import check_complete
from ....table.kinds import CLASSES
from ....table.levels import few_whole_values
from ...prepared import Draw
from ..base import strata_names
from .base import Package

_WITHOUT_STRATA = to_say("Use mais linhas, ou passe estratificar=False, sem `estratos`.")
_WITH_MORE_ROWS = to_say("Use mais linhas, ou mude `proporcao`.")


class Sklearn(Package):
    draws_from_r = False
    always_stratifies = False

    def _draw_by(self, column: Column, share: float, stream: Stream) -> Draw:
        train_test_split = ml_extra("sklearn.model_selection").train_test_split
        stratify = self.recipe.estratificar and (bool(self.recipe.estratos) or _has_classes(column))
        if stratify:
            check_complete(strata_names(self.recipe)[0], column)
        try:
            strata = _sorted_classes(column) if stratify else None
            train, test = train_test_split(
                np.arange(len(column)), test_size=share_of_test(share), random_state=stream.seed, stratify=strata
            )
        except (TypeError, ValueError) as cause:
            fault = say("O scikit-learn não faz esta divisão: “{reason}”", reason=cause)
            if stratify:
                raise error("bad_target", f"{fault} {say(_WITHOUT_STRATA)}") from None
            raise error("empty_data", f"{fault} {say(_WITH_MORE_ROWS)}") from None
        return Draw(train, np.sort(test), stratified=strata is not None and bool(strata.any()))


def share_of_test(share: float) -> float:
    """As a person would type it: 0.3 for 0.7, where 1 - 0.7 would take a row more."""
    return float(1 - Fraction(repr(share)))


def _has_classes(column: Column) -> bool:
    """In scikit-learn, classes are most often numbers such as 0 and 1."""
    return column.kind in CLASSES or few_whole_values(column.take(~column.missing()))


def _sorted_classes(column: Column) -> np.ndarray:
    """Numbered in the order of their values, as scikit-learn would, whatever a category's own order."""
    codes, distinct = pd.factorize(column.values)
    _, ranks = np.unique(np.asarray(distinct), return_inverse=True)
    return ranks[codes]

"""Whole groups, placed so that each class is spread evenly. It makes folds, as in R."""

import numpy as np

from ...errors import error
from ...rows.stream import Stream
from .. import r_rules
from .base import Fold, FoldLimit, leaving_each_out
from .by_group import ByGroup


class ByStratifiedGroup(ByGroup):
    def most_folds(self, y: np.ndarray, classes: bool) -> FoldLimit:
        if not classes:
            raise error("bad_option", 'A estratégia "grupo_estratificado" é só para classificação. Use "grupo".')
        return super().most_folds(y, classes)

    def _folds(self, y: np.ndarray, classes: bool, count: int, stream: Stream) -> list[Fold]:
        return leaving_each_out(r_rules.deal_balanced_groups(*self.groups, y, count, stream), count)

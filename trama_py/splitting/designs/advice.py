"""Warnings that several designs give. Each design adds the way out that works for it."""

import numpy as np

from ...display.report import percent
from ...errors import listed, shown
from ...language import say, to_say
from ...mark.facts import Recipe
from ...mark.mark import TEST, TRAIN, VALIDATION
from ...table.kinds import CLASSES
from ..strata import Response
from .base import Advice, RowsByRole

FAR = 0.1  # A share that is further than this from the one asked for is worth a warning.
_ABSENT_FROM = {
    TRAIN: to_say("no treino falta {classes}"),
    VALIDATION: to_say("na validação falta {classes}"),
    TEST: to_say("no teste falta {classes}"),
}
_NOT_ON_BOTH = to_say("Nem toda classe de {response} ficou nos dois lados: {absences}.")
_NOT_ON_ALL_THREE = to_say("Nem toda classe de {response} ficou nos três lados: {absences}.")


def absent_classes(recipe: Recipe, response: Response, sides: RowsByRole, way_out: str) -> Advice:
    if response.column.kind not in CLASSES:
        return {}
    codes, levels = response.classes.codes, response.levels
    on_side = {role: np.bincount(codes[rows], minlength=len(levels)) > 0 for role, rows in sides.items()}
    is_a_class = np.asarray(levels.is_valid())  # A gap is none.
    on_any_side = np.any(list(on_side.values()), axis=0) & is_a_class
    absences = []
    for role, present in on_side.items():
        absent = on_any_side & ~present
        if absent.any():
            absences.append(say(_ABSENT_FROM[role], classes=listed(levels.filter(absent).to_pylist())))
    if not absences:
        return {}
    sentence = _NOT_ON_ALL_THREE if VALIDATION in sides else _NOT_ON_BOTH
    fault = say(sentence, response=shown(recipe.resposta), absences="; ".join(absences))
    return {"classes": f"{fault} {way_out}"}


def training_share(sides: RowsByRole, rows: int) -> float:
    """Rows in a margin count as training's, since they were taken on purpose."""
    held_out = sum(len(side) for role, side in sides.items() if role != TRAIN)
    return 1 - held_out / rows


def far_share(recipe: Recipe, sides: RowsByRole, rows: int, way_out: str) -> Advice:
    if abs(training_share(sides, rows) - (recipe.proporcao or 0)) <= FAR:
        return {}
    fault = say(
        "O treino ficou com {size} das {rows} linhas ({percent}), longe de proporcao={share}.",
        size=len(sides[TRAIN]),
        rows=rows,
        percent=percent(len(sides[TRAIN]), rows),
        share=recipe.proporcao,
    )
    return {"share": f"{fault} {way_out}"}

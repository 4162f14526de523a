"""What the summary says of each side."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ..display.report import Block, percent
from ..errors import TramaError
from ..mark.access import typed_columns
from ..mark.facts import Recipe
from ..table.frames import names_of
from ..table.kinds import CLASSES
from ..table.levels import few_whole_values
from .designs import design_of
from .pictures.response import class_counts

_CLASSES_SHOWN = 12


def facts_of(side: pd.DataFrame, recipe: Recipe) -> dict[str, object]:
    """The sides are the user's to change, so a column may be gone or have gaps by now."""
    design, facts = design_of(recipe), dict[str, object](linhas=len(side))
    columns = typed_columns(side, {recipe.resposta, *design.names_in(recipe)} & set(names_of(side)))
    if not len(side):
        return facts
    response = columns.get(recipe.resposta)
    if response and not response.missing().any() and (response.kind in CLASSES or few_whole_values(response)):
        facts["classes"] = class_counts(response)
    with suppress(TramaError):
        facts |= design(replace(recipe, estratos=()), columns).summary()
    return facts


def class_blocks(response: str, roles: tuple[str, ...], sides: list[dict[str, Any]]) -> list[Block]:
    classes = list(dict.fromkeys(name for side in sides for name in side["classes"]))
    grid: list[list[object]] = [[response, *roles]]
    for name in classes[:_CLASSES_SHOWN]:
        counts = [(side["classes"].get(name, 0), side["linhas"]) for side in sides]
        grid.append([name, *(f"{count} ({percent(count, rows)})" for count, rows in counts)])
    rest = len(classes) - _CLASSES_SHOWN
    return [grid, f"E mais {rest} classe(s)."] if rest > 0 else [grid]

"""`fator`: R's `factor()`."""

from collections.abc import Iterable
from typing import Any, overload

import numpy as np
import pandas as pd

from ..errors import error, listed, shown, warn
from ..language import say, to_say
from .column import Column
from .levels import as_classes, recoded


@overload
def fator(valores: pd.Series, niveis: Iterable[Any] | None = None) -> pd.Series: ...  # type: ignore[overload-overlap]
@overload
def fator(valores: Iterable[Any], niveis: Iterable[Any] | None = None) -> pd.Categorical: ...
def fator(valores: Iterable[Any], niveis: Iterable[Any] | None = None) -> pd.Series | pd.Categorical:
    """A category whose levels are in R's order: numbers by value, and texts as in a dictionary.

    `astype("category")` would put "vivo" before "óbito", and "Sim" before "não". A category keeps its own order, less
    the levels that no row has. `niveis` gives another order; as in R, a value that is not among them becomes missing.
    A Series gives a Series, and anything else a Categorical.
    """
    series = _as_series("valores", valores)
    codes, texts = as_classes(Column(series.array), numbers_by_value=True)
    present = np.flatnonzero(codes >= 0)
    used, first = np.unique(codes[present], return_index=True)
    used_texts = [texts[code] for code in used]
    if niveis is None:
        levels, level_texts = series.array.take(present[first]), used_texts
    else:
        levels = _as_series("niveis", niveis).array
        level_texts = _level_texts(Column(levels))
        _warn_of_lost_values(used_texts, level_texts)
    factor = pd.Categorical.from_codes(recoded(codes, texts, level_texts), _as_categories(levels, level_texts))
    if not isinstance(valores, pd.Series):
        return factor
    return type(valores)(factor, index=valores.index, name=valores.name).__finalize__(valores)


def _as_series(argument: str, values: Any) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    has_order = pd.api.types.is_list_like(values, allow_sets=False) and not isinstance(values, dict)
    if not has_order or len(getattr(values, "shape", ())) > 1:
        message = to_say("`{name}` deve ser uma coluna ou uma lista, mas veio {value}.")
        raise error("bad_param", say(message, name=argument, value=shown(values)))
    return pd.Series(values)


def _level_texts(levels: Column) -> list[str]:
    texts = levels.text().to_pylist()
    if levels.missing().any() or len(set(texts)) < len(texts):
        message = say("`niveis` não pode ter valores repetidos nem ausentes, mas veio {levels}.", levels=listed(texts))
        raise error("bad_param", message)
    return texts


def _warn_of_lost_values(used: list[str], levels: list[str]) -> None:
    known = set(levels)
    if lost := [text for text in used if text not in known]:
        warn(say("Como no R, os valores que não estão em `niveis` ficaram ausentes: {values}.", values=listed(lost)))


def _as_categories(levels: Any, texts: list[str]) -> pd.Index:
    """The values themselves, so that `== 1` still works on codes; their texts, where pandas cannot tell them apart."""
    if isinstance(levels, pd.Categorical):
        levels = levels.categories.take(levels.codes)
    categories = pd.Index(pd.Series(levels).infer_objects())
    if categories.inferred_type.startswith("mixed"):
        return pd.Index(texts)
    return categories

"""Columns of codes with value labels and declared missing codes, as SPSS, Stata, SAS and R's haven keep them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ..table.printing import printed


def unlabelled(codes: pd.Series, names: Mapping[Any, str], missing: Iterable[tuple[object, object]]) -> pd.Series:
    """Codes within the `missing` ranges become missing. If all the others have `names`, they become a category."""
    known = pd.Series(list(names), dtype=object)
    for low, high in missing:
        codes = codes.mask(((codes >= low) & (codes <= high)).fillna(False))
        known = known[~((known >= low) & (known <= high))]
    if known.empty or not codes.dropna().isin(known).all():
        return codes
    ordered = sorted(known)
    shared = Counter(names[code] for code in ordered)
    levels = [names[code] if shared[names[code]] == 1 else f"{names[code]} ({printed(code)})" for code in ordered]
    return pd.Series(pd.Categorical.from_codes(pd.Index(ordered).get_indexer(pd.Index(codes)), pd.Index(levels)))

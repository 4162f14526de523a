"""Putting a mark on a table and taking it off, and reading its columns in the kinds that the mark gave them."""

import sys
from collections.abc import Iterable
from typing import cast, overload

import pandas as pd

from ..rows.fingerprints import fingerprints, to_hex
from ..table.frames import AnyTable, Columns, Table, as_frame, columns_of, find_column, names_of
from ..table.kinds import KINDS, WITH_UNIT
from .carrier import MARK, REMARKS, UNITS, Carried, MarkedFrame, MarkedSeries, origem, store_mark
from .following import set_trail, trail_of
from .mark import Mark
from .stored import encode


def impressoes(tabela: AnyTable, colunas: Iterable[str] | str | None = None) -> list[str]:
    """Every row's fingerprint, as R computes it, over `colunas` (all by default)."""
    frame = as_frame(tabela, "tabela")
    known = names_of(frame)
    if colunas is None:
        wanted = known
    elif isinstance(colunas, str) or not isinstance(colunas, Iterable):
        wanted = [colunas]
    else:
        wanted = list(colunas)
    names = [name if name in known else find_column("colunas", name, known, trim=False) for name in wanted]
    return to_hex(fingerprints(typed_columns(frame, names, as_split=True), len(frame)))


@overload
def desmarcar(tabela: AnyTable) -> pd.DataFrame: ...
@overload
def desmarcar(tabela: pd.Series) -> pd.Series: ...
def desmarcar(tabela: AnyTable | pd.Series) -> Table:
    """A plain copy with no mark, for a deliberate final fit on all rows."""
    table = tabela if isinstance(tabela, pd.Series) else as_frame(tabela, "tabela")
    plain = pd.Series(table, copy=True) if isinstance(table, pd.Series) else pd.DataFrame(table, copy=True)
    if is_geographic(table):
        from .geo import as_geographic

        plain = as_geographic(plain, table)
    plain.attrs = {key: value for key, value in table.attrs.items() if key not in (MARK, *REMARKS)}
    return plain


def marked(table: Carried, mark: Mark | None) -> Carried:
    """The same data, not copied, in a carrier of `mark`."""
    if is_geographic(table):
        from .geo import MarkedGeoFrame

        carrier: Table = MarkedGeoFrame.of(table)
    else:
        carrier = MarkedSeries(table) if isinstance(table, pd.Series) else MarkedFrame(table)
    carrier.attrs = table.attrs
    store_mark(carrier, encode(mark))
    if mark:
        set_trail(carrier, trail_of(table))
    return cast(Carried, carrier)


def is_geographic(table: object) -> bool:
    return isinstance(table, getattr(sys.modules.get("geopandas"), "GeoDataFrame", ()))


def typed_columns(table: Table, names: Iterable[str] | None = None, as_split: bool = False) -> Columns:
    """The table's columns, with times in the units that R or an earlier split gave them.

    With `as_split`, every other kind is the split's too, so that a later cast changes no fingerprint.
    """
    kinds = {}
    if isinstance(from_r := table.attrs.get(UNITS), dict):
        kinds.update(from_r)
    if mark := origem(table):
        kinds.update(mark.split.kinds)
    kept = KINDS if as_split else WITH_UNIT
    return columns_of(table, names, {name: kind for name, kind in kinds.items() if kind in kept})

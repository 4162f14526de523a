"""A table's cells of text as a frame of typed columns, with notices of what was doubted."""

import pandas as pd

from ...errors import listed
from ...language import say
from ..options import Options
from . import notices
from .cells import Reading, cleaned, each_column, guess_columns
from .header import column_names
from .tables import Found
from .workbook import SheetColumn


def typed(found: Found, options: Options) -> tuple[pd.DataFrame, dict[str, Reading]]:
    """The table, and how each column was read."""
    raw = dict(zip(_names(found, options), found.grid.cells, strict=True))
    cells = each_column(lambda name: cleaned(raw[name], options), raw)
    # A cell that a sheet holds as a number or a date is never read again as text.
    held = dict(zip(raw, found.held, strict=False))
    in_sheet = {name: SheetColumn(held[name], cells[name], options) for name in held if name not in options.text}
    typed_in = cells | {name: column.typed_in for name, column in in_sheet.items()}
    separator = found.grid.separator
    if any(column.has_typed_numbers for column in in_sheet.values()):
        separator = ";"  # A number that the sheet took for text is likely to have another decimal mark.
    values, readings = {}, {}
    for name, guess in guess_columns(typed_in, options, separator, found.notices).items():
        values[name], readings[name] = in_sheet[name].with_typed_in(*guess) if name in in_sheet else guess
    if not found.header_in_doubt:  # Otherwise those rows are the cause of any odd column.
        hows = {name: how["como"] for name, how in readings.items() if name not in options.text}
        found.notices += notices.about_texts({name: cells[name] for name in hows if hows[name] == "texto"})
        found.notices += notices.about_values(typed_in, values, hows)
    return pd.DataFrame(values, copy=False), readings


def _names(found: Found, options: Options) -> list[str]:
    names = column_names(found.grid.header, options.trim)
    renamed = [new for old, new in zip(found.grid.header, names, strict=True) if old.strip() and new not in old]
    if renamed:
        found.notices.append(say("O cabeçalho repete nomes, que ficaram como {names}.", names=listed(renamed)))
    return names

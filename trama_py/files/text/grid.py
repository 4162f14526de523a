"""A text file's cells as they stand in it, and their way back to bytes."""

import codecs
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...table.arrow import joined
from .matching import holds, with_suffix


@dataclass(frozen=True)
class Grid:
    header: list[str]
    cells: list[pa.Array]
    separator: str = ""
    encoding: str = "utf-8"
    bom: bool = False
    newline: str = "\n"

    def take(self, rows: np.ndarray) -> "Grid":
        return replace(self, cells=[column.take(rows) for column in self.cells])


def write_grid(grid: Grid) -> bytes:
    header = [pa.array([name], pa.large_string()) for name in grid.header]
    content = _lines(header, grid) + _lines(grid.cells, grid)
    if grid.bom:
        content = codecs.BOM_UTF8 + content
    return content if grid.encoding == "utf-8" else content.decode().encode(grid.encoding)


def _lines(cells: list[pa.Array], grid: Grid) -> bytes:
    def text(value: str) -> pa.Scalar:
        return pa.scalar(value, pa.large_string())

    def quoted(column: pa.Array) -> pa.Array:
        # The other separators too, so that no reader takes one of them for this file's.
        special = f'"\n\r;\t{grid.separator}'
        if len(cells) > 1 and not holds(column, special):
            return column
        pattern = "|".join(f"\\x{ord(character):02x}" for character in special)
        if len(cells) == 1:  # Nothing else then shows that a blank line is a row, or that a comma separates nothing.
            pattern += "|^$|,"
        escaped = pc.binary_join_element_wise(text('"'), pc.replace_substring(column, '"', '""'), text('"'), text(""))
        return pc.if_else(pc.match_substring_regex(column, pattern), escaped, column)

    *leading, last = map(quoted, cells)
    ended = with_suffix(last, grid.newline)
    return joined(pc.binary_join_element_wise(*leading, ended, text(grid.separator)))

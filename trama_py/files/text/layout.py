"""What a row is, judged beside the rows of its table: data, names or a note."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, dropwhile, islice, takewhile, zip_longest

import pyarrow as pa

from .numbers import MARKER, NUMBER_LIKE

LOOKED_AT = 200  # Rows at each end of a file in which titles and notes are sought.
ROWS_JUDGED, _COLUMNS_JUDGED = 20, 100
_TYPES = re.compile(
    rf"(?P<time>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}([ T]\d.*)?|\d\d?:\d\d[\d:.]*)|(?P<number>{NUMBER_LIKE})"
    rf"|(?P<logical>TRUE|True|true|FALSE|False|false)|(?P<none>|{MARKER})"
)
_NOTE = re.compile(
    r"(fontes?|notas?|obs|observa\w+|legenda|elabora\w+|sources?|notes?)\b[^:]{0,20}:.*"
    r"|(gerado|emitido|exportado|atualizado|acesso|generated|exported|updated) (em|por|on|at|by)\b.*"
    r"|(\*+ ?|# |© ?|\(\d\) ?)\w+ .*",
    re.IGNORECASE | re.DOTALL,
)


class Row:
    """A row's cells, and its first and last lines, from 1. It is `ragged` if it does not have its table's width."""

    def __init__(self, cells: Sequence[str], line: int = 0, last_line: int = 0, ragged: bool = False) -> None:
        self.raw, self.line, self.last_line, self.ragged = list(cells), line, last_line, ragged
        self.cells = list(map(str.strip, cells))
        self.filled = list(compress(range(len(cells)), self.cells))

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    def __str__(self) -> str:
        return " | ".join(filter(None, self.cells))

    @property
    def first(self) -> str:
        return self.cells[self.filled[0]]

    @property
    def is_labelled_note(self) -> bool:
        return bool(_NOTE.fullmatch(self.first))

    @property
    def is_cut_sentence(self) -> bool:
        return any(cell.startswith(" ") for cell in self.raw[1:])

    @cached_property
    def types(self) -> list[str]:
        """Each cell's: time, number, logical, text, or none for a blank or a sign such as "-"."""
        matches = map(_TYPES.fullmatch, self.cells[:_COLUMNS_JUDGED])
        return [str(match.lastgroup) if match else "text" for match in matches]

    def type_at(self, position: int) -> str:
        return self.types[position] if position < len(self.types) else "none"


@dataclass
class Cells:
    """All that stands below a header. The `ragged` rows, by position, are blank in the columns."""

    columns: list[pa.Array]
    lines: Sequence[int]  # Where each row begins, and then where one more would.
    ragged: dict[int, Row] = field(default_factory=dict)

    def row_at(self, position: int) -> Row:
        cells = [column[position].as_py() for column in self.columns]
        return self.ragged.get(position) or Row(cells, self.lines[position], self.lines[position + 1] - 1)


class Body:
    """The first rows of a table, against which another row is judged."""

    def __init__(self, rows: Iterable[Row]) -> None:
        rows = list(islice(rows, ROWS_JUDGED))
        from_first_wide = dropwhile(lambda row: len(row.filled) < 2, rows)
        self.rows = list(takewhile(lambda row: len(row.filled) > 1, from_first_wide)) or rows  # Notes may follow.

    @property
    def usual_width(self) -> int:
        return Counter(map(len, self.rows)).most_common(1)[0][0] if self.rows else 0

    @cached_property
    def typed(self) -> dict[int, str]:
        """The columns that hold mostly one type other than text."""
        return {
            position: name
            for position, types in enumerate(zip_longest(*(row.types for row in self.rows), fillvalue="none"))
            for name in set(types) - {"text", "none"}
            if 2 * types.count(name) > len(types) - types.count("none")
        }

    def has_text_at(self, position: int) -> bool:
        return any(row.type_at(position) == "text" for row in self.rows)

    def votes(self, row: Row) -> tuple[int, int]:
        """In how many typed columns the row holds such a value, and in how many something else."""
        filled = [position for position in self.typed if row.type_at(position) != "none"]
        alike = [position for position in filled if row.type_at(position) == self.typed[position]]
        if self._are_names(row, [position for position in alike if self.typed[position] == "number"]):
            return 0, len(filled)
        return len(alike), len(filled) - len(alike)

    def takes_for_data(self, row: Row) -> bool:
        """A sign such as "..." stands for a value."""
        alike, unlike = self.votes(row)
        signs = [position for position in self.typed if re.fullmatch(r"[-−–—.…]+", row[position])]
        return alike + len(signs) >= max(unlike, 1)

    def takes_for_names(self, row: Row) -> bool:
        alike, unlike = self.votes(row)
        return unlike > 0 and alike == 0

    def _are_names(self, row: Row, positions: list[int]) -> bool:
        """Years above numbers that are not years name their columns, and so do 0, 1 and 1, 2, 3."""
        cells = [row[position] for position in positions]
        if _count_up(cells):
            return True
        are_distinct_years = len(set(filter(_is_year, cells))) == len(cells)
        if not cells or not are_distinct_years:
            return False
        below = [_is_year(other[position]) for other in self.rows for position in positions]
        return below.count(True) < len(below) / 2


def _count_up(cells: list[str]) -> bool:
    """From 0 or from 1. A mere "1, 2" is too likely to be data."""
    if len(cells) < 2 or cells == ["1", "2"]:
        return False
    return any(cells == [str(first + step) for step in range(len(cells))] for first in (0, 1))


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and "1870" <= cell <= "2100"

"""What a row is, judged beside the rows of its table: data, names or a note."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, dropwhile, islice, pairwise, takewhile, zip_longest

from .numbers import MARKER, NUMBER_LIKE

LOOKED_AT = 200  # Rows at each end of a file in which titles and notes are sought.
_ROWS_JUDGED, _COLUMNS_JUDGED = 20, 100
_TYPES = re.compile(
    rf"(?P<time>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}([ T]\d.*)?|\d\d?:\d\d[\d:.]*)|(?P<number>{NUMBER_LIKE})"
    rf"|(?P<logical>TRUE|True|true|FALSE|False|false)|(?P<none>|{MARKER})"
)
_NOTE = re.compile(
    r"(fontes?|notas?|obs|observa\w+|legenda|elabora\w+|sources?|notes?)\b[^:]{0,20}:.*|fontes?|notas|legenda|notes"
    r"|(gerado|emitido|exportado|atualizado|acesso|generated|exported|updated) (em|por|on|at|by)\b.*"
    r"|(\*+ ?|# |© ?|\(\d\) ?)\w+ .*",
    re.IGNORECASE | re.DOTALL,
)


class Row:
    """A row's cells, and its line in the file, from 1. It is `ragged` if it does not have its table's width."""

    def __init__(self, line: int, cells: Sequence[str], ragged: bool = False) -> None:
        self.line, self.raw, self.ragged = line, list(cells), ragged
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
    def span(self) -> int:
        """Its width without the blank cells at its end."""
        return self.filled[-1] + 1

    @property
    def is_labelled_note(self) -> bool:
        return bool(_NOTE.fullmatch(self.first))

    @cached_property
    def types(self) -> list[str]:
        """Each cell's: time, number, logical, text, or none for a blank or a sign such as "-"."""
        matches = map(_TYPES.fullmatch, self.cells[:_COLUMNS_JUDGED])
        return [str(match.lastgroup) if match else "text" for match in matches]

    def type_at(self, position: int) -> str:
        return self.types[position] if position < len(self.types) else "none"


class Body:
    """The first rows of a table, against which another row is judged."""

    def __init__(self, rows: Iterable[Row]) -> None:
        rows = list(islice(rows, _ROWS_JUDGED))
        # A row of one cell may begin the notes.
        self.rows = list(takewhile(_is_wide, dropwhile(lambda row: not _is_wide(row), rows))) or rows

    @cached_property
    def typed(self) -> dict[int, str]:
        """The columns that hold mostly one type other than text."""
        return {
            position: name
            for position, types in enumerate(zip_longest(*(row.types for row in self.rows), fillvalue="none"))
            for name in set(types) - {"text", "none"}
            if 2 * types.count(name) > len(types) - types.count("none")
        }

    def votes(self, row: Row) -> tuple[int, int]:
        """In how many typed columns the row holds such a value, and in how many something else."""
        filled = [position for position in self.typed if row.type_at(position) != "none"]
        alike = [position for position in filled if row.type_at(position) == self.typed[position]]
        if self._are_names(row, [position for position in alike if self.typed[position] == "number"]):
            return 0, len(filled)
        return len(alike), len(filled) - len(alike)

    def takes_for_data(self, row: Row) -> bool:
        alike, unlike = self.votes(row)
        return alike >= max(unlike, 1)

    def takes_for_names(self, row: Row) -> bool:
        alike, unlike = self.votes(row)
        return unlike > alike == 0

    def _are_names(self, row: Row, positions: list[int]) -> bool:
        """Years above numbers that are not years, and 0, 1, 2, name their columns."""
        cells = [row[position] for position in positions]
        if not cells or not all(cell.isdecimal() and len(cell) < 5 for cell in cells) or len(set(cells)) < len(cells):
            return False
        counting = len(cells) > 1 + (cells[0] != "0") and all(int(b) == int(a) + 1 for a, b in pairwise(cells))
        years = [_is_year(other[position]) for other in self.rows for position in positions]
        return (counting and int(cells[0]) < 2) or (all(map(_is_year, cells)) and sum(years) < len(years) / 2)


def usual_width(rows: Sequence[Row]) -> int:
    """That of the table which begins at these rows, whatever notes follow it."""
    return Counter(map(len, Body(rows).rows)).most_common(1)[0][0] if rows else 0


def _is_wide(row: Row) -> bool:
    return len(row.filled) > 1


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and "1870" <= cell <= "2100"

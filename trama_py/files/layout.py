"""Where the table stands in a sheet or a text file: below any title, under a header."""

from collections.abc import Iterable, Sequence

from ..errors import error
from ..table.frames import check_distinct

_LONGEST_TITLE = 100


def find_header(rows: Iterable[Sequence[str]]) -> tuple[int, int]:
    """The header's position, and how many title rows stand above it. A title has one filled cell."""
    titles: list[tuple[int, Sequence[str]]] = []
    for position, row in enumerate(rows):
        filled = sum(bool(cell.strip()) for cell in row)
        if filled > 1:
            # R's write.csv leaves the first name empty, so its header for one column looks like a title.
            if titles and len(titles[-1][1]) == len(row) == 2 and not titles[-1][1][0].strip():
                return titles[-1][0], len(titles) - 1
            return position, len(titles)
        if filled:
            titles.append((position, row))
        if len(titles) > _LONGEST_TITLE:
            break
    if not titles:
        raise error("bad_file", "O arquivo não tem nenhuma célula preenchida. Salve a tabela de novo.")
    return titles[0][0], 0


def column_names(header: Sequence[str]) -> list[str]:
    """A column without a name is called by its position, as in readr."""
    names = [name.strip() or f"...{position}" for position, name in enumerate(header, 1)]
    check_distinct(names, "O cabeçalho")
    return names

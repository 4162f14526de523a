"""Reports that print as text in a terminal and as HTML in a notebook."""

from collections.abc import Sequence
from html import escape

from ..language import local_number

# A paragraph, or a grid whose first row is its header.
Block = str | Sequence[Sequence[object]]

_WIDEST_CELL = 60


class Report:
    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(b)}</p>" if isinstance(b, str) else _html_grid(b) for b in self.blocks())


def as_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(printable(block) if isinstance(block, str) else _grid(block) for block in blocks)


def percent(part: float, whole: float) -> str:
    return local_number(100 * part / max(whole, 1), ".1f") + "%"


def printable(text: str) -> str:
    """A cell's control characters must not reach the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _cell(value: object) -> str:
    text = str(value)
    return printable(text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "...")


def _grid(rows: Sequence[Sequence[object]]) -> str:
    cells = [[_cell(value) for value in row] for row in rows]
    name_width, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = []
    for name, *values in cells:
        aligned = [value.rjust(width) for value, width in zip(values, widths, strict=True)]
        lines.append("  ".join([name.ljust(name_width), *aligned]).rstrip())
    return "\n".join(lines)


def _html_grid(rows: Sequence[Sequence[object]]) -> str:
    def line(row: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(_cell(value))}</{tag}>" for value in row) + "</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    return f"<table><thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"

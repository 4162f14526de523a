"""What to say of a table's rows and columns when the file does not settle them: one notice for each cause."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import listed, shown
from ...language import say
from ..options import as_text_instead, how_to_pass
from .layout import Body, Row
from .matching import FIRST, all_match, matching
from .numbers import MARKER, NUMBER_LIKE, PLAIN
from .times import latest_year, readings_as_times

_ROWS_NAMED, _SAMPLE = 12, 2000
_BARE = "[0-9.,]+"
_SUFFIXED = re.compile(rf"(?:{NUMBER_LIKE}) ?(?P<suffix>[^\W\d]{{1,3}}\.?|\*+|\((?=\d\))|\(\w\))(?:\d\))?")


def quoted(rows: Sequence[Row]) -> str:
    """Each row after its line, but for the middle of a long list."""
    if len(rows) > _ROWS_NAMED:
        return f"{quoted(rows[: _ROWS_NAMED // 2])}; ...; {quoted(rows[-_ROWS_NAMED // 2 :])}"
    return "; ".join(say("linha {line}, {row}", line=row.line, row=shown(str(row))) for row in rows)


def header_like_data(header: Row, below: Sequence[Row]) -> str:
    body = Body(below)
    if body.takes_for_names(header):
        return ""
    others = [row for row in below if row.cells != header.cells]
    recurring = [at for at in header.filled if any(row[at] == header[at] for row in others)]
    has_their_types = body.typed and body.votes(header) == (len(body.typed), 0)
    if not has_their_types and len(recurring) <= len(header.filled) / 2:
        return ""
    message = say("O cabeçalho parece de dados: {rows}. Se o arquivo não tem um, ele é 0.", rows=quoted([header]))
    return f"{message} {how_to_pass('cabecalho', 0, header.line)}"


def rows_like_header(below: Sequence[Row]) -> Sequence[Row]:
    """The first rows, as far as the last that has words in every column of numbers or dates."""
    for count in range(min(3, len(below) - 2), 0, -1):
        body = Body(below[count:])
        only_words = body.typed and body.votes(below[count - 1]) == (0, len(body.typed))
        if only_words and not any(map(body.takes_for_data, below[:count])):
            others = {row.type_at(at) for row in body.rows for at in body.typed}
            return () if "text" in others else below[:count]
    return ()


def about_columns(cells: Mapping[str, pa.Array], frame: pd.DataFrame, hows: Mapping[str, str]) -> Iterator[str]:
    """`hows` says what each column of `cells` was read as."""

    def columns(how: str) -> list[str]:
        return [name for name in cells if hows[name] == how]

    if strays := {name: found for name in columns("texto") if (found := _what_is_no_number(cells[name]))}:
        examples = dict.fromkeys(cell for place in range(4) for found in strays.values() for cell in found[place:][:1])
        message = say(
            "Parecem números, mas ficaram como texto: {names}, por células como {cells}. Informe em `ausentes` os "
            "textos que marcam um valor ausente, em `zeros` os que valem zero, ou a marca em `decimal` (--ausentes, "
            "--zeros, --decimal); ou corrija as células.",
            names=listed(strays),
            cells=listed(examples),
        )
        yield f"{message} {as_text_instead(list(strays))}"
    if dates := [name for name in columns("texto") if readings_as_times(cells[name], latest_year())]:
        message = say("Parecem datas, mas sem a ordem ou o século ficaram como texto: {names}.", names=listed(dates))
        yield f"{message} {how_to_pass('datas', 'dma', 'mda')} {as_text_instead(dates)}"
    short_years = [name for name in columns("tempo") if all_match(cells[name], r"(\d?\d?\D)*\d\d?")]
    this_year = dt.date.today().year
    if future := [name for name in short_years if frame[name].dtype.kind == "M" and frame[name].max().year > this_year]:
        message = say("Há anos de dois dígitos que foram lidos como futuros em {names}.", names=listed(future))
        yield f"{message} {as_text_instead(future)}"
    if codes := [name for name in columns("numero") if _merges_texts(cells[name], frame[name])]:
        message = say("Textos diferentes, como 1.1 e 1.10, viraram um só número em {names}.", names=listed(codes))
        yield f"{message} {as_text_instead(codes)}"
    if letters := [name for name in columns("logico") if frame[name].nunique() == 1 and all_match(cells[name], ".")]:
        message = say("Só há F, ou só T, em {names}, e isso foi lido como falso ou verdadeiro.", names=listed(letters))
        yield f"{message} {as_text_instead(letters)}"


def _what_is_no_number(cells: pa.Array) -> list[str]:
    """A column stays text, as in readr, if one cell is "-" or "3 mi". These are such cells of a column of numbers."""
    filled = cells.drop_null() if cells.null_count else cells
    if len({cell for cell in filled[:FIRST].to_pylist() if re.match(r"[^\W\d]+[\d ]|[^\W\d]{5}", cell)}) > 10:
        return []  # Most columns of text end here.
    counts = Counter(cell.strip() for cell in filled[:1000].to_pylist())
    numbers = {cell for cell in counts if re.fullmatch(PLAIN if re.fullmatch(_BARE, cell) else NUMBER_LIKE, cell)}
    words = {cell for cell in counts.keys() - numbers if not re.fullmatch(MARKER, cell)}
    suffixes = {found["suffix"] if (found := _SUFFIXED.fullmatch(word)) else None for word in words}
    has_units = None not in suffixes and len(suffixes) <= 3 and len(counts) >= 8
    few_words = len(words) <= 2 and len(numbers) >= 5
    mostly_numbers = sum(counts[cell] for cell in numbers) >= max(0.9 * counts.total(), 9)
    if words and not (has_units or few_words or mostly_numbers):
        return []
    filled = pc.utf8_trim(filled, " \t")
    is_number = pc.or_(matching(filled, PLAIN), pc.and_not(matching(filled, NUMBER_LIKE), matching(filled, _BARE)))
    others = filled.filter(pc.invert(is_number))
    if not (is_number.true_count or words) or matching(others, "0[0-9]+[^.,]*").true_count:  # 007 is meant as text.
        return []
    if not len(others):  # Each is a number, but they mix measures or decimal marks.
        others = filled.filter(pc.match_substring_regex(filled, "[$€£¥%.,]"))
    return others.unique()[:4].to_pylist()


def _merges_texts(cells: pa.Array, numbers: pd.Series) -> bool:
    """Judged on a sample, since codes repeat. Whole numbers have no two ways of being written that matter."""
    rows = np.arange(0, len(cells), len(cells) // _SAMPLE + 1)
    if numbers.dtype.kind != "f" or len(pd.unique(values := numbers.to_numpy()[rows])) == len(rows):
        return False
    texts = cells.take(rows)
    # Those that a sheet holds as numbers have no text, and "-" may have been said to be zero.
    written = texts.is_valid().to_numpy(zero_copy_only=False) & (np.abs(values) > 0)
    return len(pd.unique(values[written])) < len(texts.filter(written).unique())

"""What to say of a table's rows and columns when the file does not settle them: one notice for each cause."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import listed, shown
from ...language import say
from ..options import as_text_instead, how_to_pass
from .header import Header
from .layout import Body, Row
from .matching import FIRST, all_match, matching
from .numbers import MARKER, NUMBER_LIKE, PLAIN
from .times import latest_year, readings_as_times

_ROWS_NAMED, _SAMPLE = 12, 2000
_BARE, _SHORT_YEAR = "[0-9.,]+", r"(\d?\d?\D)*\d\d?"
_WORD = re.compile(r"[^\W\d]+[\d ]|[^\W\d]{5}")
_SUFFIXED = re.compile(rf"(?:{NUMBER_LIKE}) ?(?P<suffix>[^\W\d]{{1,3}}\.?|\*+|\((?=\d\))|\(\w\))(?:\d\))?")


def quoted(rows: Sequence[Row]) -> str:
    """Each row after its line, but for the middle of a long list."""
    if len(rows) > _ROWS_NAMED:
        return f"{quoted(rows[: _ROWS_NAMED // 2])}; ...; {quoted(rows[-_ROWS_NAMED // 2 :])}"
    return "; ".join(say("linha {line}, {row}", line=row.line, row=shown(str(row))) for row in rows)


def about_edges(left_out: Sequence[Row], doubtful_end: Sequence[Row]) -> Iterator[str]:
    if left_out:
        yield say(
            "Ficaram de fora, como título, cabeçalho, total ou nota: {rows}. Se há dados entre elas, informe a linha "
            "dos nomes em `cabecalho`, e a última da tabela em `ultima_linha` (--cabecalho, --ultima-linha).",
            rows=quoted(sorted(left_out, key=lambda row: row.line)),
        )
    if doubtful_end:
        message = say("Ficaram entre os dados, mas parecem totais ou notas: {rows}.", rows=quoted(doubtful_end))
        yield f"{message} {how_to_pass('ultima_linha', doubtful_end[0].line - 1, doubtful_end[-1].last_line)}"


def about_header(header: Header, rows: Sequence[Row]) -> tuple[list[str], bool]:
    """The notices, and whether the first rows of data may be more of the header."""
    names, below, said = rows[header.end - 1], rows[header.end :], []
    if not header.extra and len(header.cells) == len(names) and _is_like_data(names, below):
        message = say("O cabeçalho parece de dados: {rows}. Se o arquivo não tem um, ele é 0.", rows=quoted([names]))
        said.append(f"{message} {how_to_pass('cabecalho', 0, names.line)}")
    if doubted := _rows_like_header(below):
        message = say("Ficaram entre os dados, mas parecem de cabeçalho: {rows}.", rows=quoted(doubted))
        said.append(f"{message} {how_to_pass('cabecalho', doubted[-1].line, names.line)}")
    return said, bool(doubted)


def _is_like_data(header: Row, below: Sequence[Row]) -> bool:
    body = Body(below)
    if body.takes_for_names(header):
        return False
    others = [row for row in below if row.cells != header.cells]
    recurring = [at for at in header.filled if any(row[at] == header[at] for row in others)]
    has_their_types = bool(body.typed) and body.votes(header) == (len(body.typed), 0)
    return has_their_types or len(recurring) > len(header.filled) / 2


def _rows_like_header(below: Sequence[Row]) -> Sequence[Row]:
    """The first rows, as far as the last that has words in every column of numbers or dates."""
    for count in range(min(3, len(below) - 2), 0, -1):
        body = Body(below[count:])
        only_words = body.typed and body.votes(below[count - 1]) == (0, len(body.typed))
        if only_words and not any(map(body.takes_for_data, below[:count])):
            return () if any(map(body.has_text_at, body.typed)) else below[:count]
    return ()


def about_texts(cells: Mapping[str, pa.Array]) -> Iterator[str]:
    """Of the columns that stayed text."""
    if strays := {name: found for name in cells if (found := _what_is_no_number(cells[name]))}:
        examples = dict.fromkeys(filter(None, chain(*zip_longest(*strays.values()))))  # One of each column first.
        message = say(
            "Parecem números, mas ficaram como texto: {names}, por células como {cells}. Informe em `ausentes` os "
            "textos que marcam um valor ausente, em `zeros` os que valem zero, ou a marca em `decimal` (--ausentes, "
            "--zeros, --decimal); ou corrija as células.",
            names=listed(strays),
            cells=listed(examples),
        )
        yield f"{message} {as_text_instead(list(strays))}"
    if dates := [name for name in cells if readings_as_times(cells[name], latest_year())]:
        message = say("Parecem datas, mas sem a ordem ou o século ficaram como texto: {names}.", names=listed(dates))
        yield f"{message} {how_to_pass('datas', 'dma', 'mda')} {as_text_instead(dates)}"


def about_values(cells: Mapping[str, pa.Array], values: Mapping[str, Any], hows: Mapping[str, str]) -> Iterator[str]:
    """`hows` says what each column of `cells` was read as, to give its `values`."""

    def columns_that(doubt: Callable[[pa.Array, Any], bool], how: str) -> list[str]:
        return [name for name in hows if hows[name] == how and doubt(cells[name], values[name])]

    if future := columns_that(_has_short_years_in_the_future, "tempo"):
        message = say("Há anos de dois dígitos que foram lidos como futuros em {names}.", names=listed(future))
        yield f"{message} {as_text_instead(future)}"
    if codes := columns_that(_merges_texts, "numero"):
        message = say("Textos diferentes, como 1.1 e 1.10, viraram um só número em {names}.", names=listed(codes))
        yield f"{message} {as_text_instead(codes)}"
    if letters := columns_that(_is_one_letter, "logico"):
        message = say("Só há F, ou só T, em {names}, e isso foi lido como falso ou verdadeiro.", names=listed(letters))
        yield f"{message} {as_text_instead(letters)}"


def _has_short_years_in_the_future(cells: pa.Array, times: Any) -> bool:
    has_short_years = times.dtype.kind == "M" and all_match(cells, _SHORT_YEAR)
    return has_short_years and times.max().year > dt.date.today().year


def _is_one_letter(cells: pa.Array, logicals: Any) -> bool:
    return all_match(cells, ".") and pd.Series(logicals).nunique() == 1


def _what_is_no_number(cells: pa.Array) -> list[str]:
    """A column stays text, as in readr, if one cell is "-" or "3 mi". These are such cells of a column of numbers."""
    filled = cells.drop_null() if cells.null_count else cells
    if not _are_meant_as_numbers(filled[:1000]):
        return []
    filled = pc.utf8_trim(filled, " \t")
    is_number = pc.or_(matching(filled, PLAIN), pc.and_not(matching(filled, NUMBER_LIKE), matching(filled, _BARE)))
    others = filled.filter(pc.invert(is_number))
    if matching(others, "0[0-9]+[^.,]*").true_count or all_match(filled, MARKER):  # 007 is meant as text.
        return []
    if not len(others):  # Each is a number, but they mix measures or decimal marks.
        others = filled.filter(pc.match_substring_regex(filled, "[$€£¥%.,]"))
    return others.unique()[:4].to_pylist()


def _are_meant_as_numbers(sample: pa.Array) -> bool:
    """If nine cells in ten are numbers, or the others come down to a few words and units."""
    first_words = set(filter(_WORD.match, sample[:FIRST].to_pylist()))
    if len(first_words) > 10:
        return False  # Most columns of text end here.
    counts = Counter(map(str.strip, sample.to_pylist()))
    numbers, words = 0, set()
    for cell, count in counts.items():
        if _is_number(cell):
            numbers += count
        elif not re.fullmatch(MARKER, cell):
            with_unit = _SUFFIXED.fullmatch(cell)
            words.add(with_unit["suffix"] if with_unit else cell)
    has_few_words = len(words) <= 3 and len(counts) - len(words) >= 5
    return not words or has_few_words or numbers >= max(0.9 * len(sample), 9)


def _is_number(cell: str) -> bool:
    """Bare digits and marks must be a plain number: 007 and 1.2.3 are not."""
    return bool(re.fullmatch(PLAIN if re.fullmatch(_BARE, cell) else NUMBER_LIKE, cell))


def _merges_texts(cells: pa.Array, numbers: Any) -> bool:
    """Judged on a sample, since codes repeat."""
    if numbers.dtype.kind != "f":  # Whole numbers have no two ways of being written that matter.
        return False
    rows = np.arange(0, len(cells), len(cells) // _SAMPLE + 1)
    values = numbers[rows]
    if len(pd.unique(values)) == len(rows):
        return False
    texts = cells.take(rows)
    # Those that a sheet holds as numbers have no text, and "-" may have been said to be zero.
    written = texts.is_valid().to_numpy(zero_copy_only=False) & (np.abs(values) > 0)
    return len(pd.unique(values[written])) < len(texts.filter(written).unique())

"""How the cells of one column differ between two tables."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..errors import shown
from ..language import say, to_say
from ..rows.hashes import cell_hashes
from ..table.column import Column
from ..table.kinds import CLASSES, NUMERIC

_QUARTER_HOUR, _DAY = 900, 86400  # In seconds. Time zones differ by whole quarters of an hour.


class CellDifference:
    """Two columns of one length, compared by position. `rows` are where they differ."""

    def __init__(self, name: str, a: Column, b: Column) -> None:
        self._name = name
        self._hashes = cell_hashes(a)
        self.rows = np.flatnonzero(self._hashes != cell_hashes(b))
        self._a, self._b = a.take(self.rows), b.take(self.rows)

    def shows_same_rows(self) -> bool:
        """Whether the two tables' rows pair up. Classes pair up anyway in sorted data, so few values show nothing."""
        if len(self.rows) and self._is_rounding():
            return True
        length = len(self._hashes)
        has_many_values = len(pd.unique(self._hashes)) > length / 4
        return has_many_values and (length - len(self.rows)) / length > 0.9

    def describe(self, name_a: str, name_b: str) -> str:
        finding = say("A coluna {column} difere em {count} linha(s).", column=shown(self._name), count=len(self.rows))
        example = to_say("Linha {row}: {value_a} em {a}, {value_b} em {b}.")
        value_a, value_b = _first_value(self._a), _first_value(self._b)
        example = say(example, row=self.rows[0] + 1, value_a=value_a, a=name_a, value_b=value_b, b=name_b)
        return f"{finding} {self._cause()} {example}"

    def _cause(self) -> str:
        a, b = self._a, self._b
        if (a.missing() != b.missing()).all():
            return say("Um valor é ausente em só uma das tabelas.")
        if a.kind not in NUMERIC:
            if _plain_texts(a) == _plain_texts(b):
                return say("O texto difere só em espaços, maiúsculas ou acentos; confira a codificação.")
            return say("Os textos diferem.")
        if self._is_rounding():
            return say(
                "O número difere no último bit ou nas últimas casas, como quando dois leitores arredondam o mesmo "
                "texto. Passe os dados em RDS ou Parquet."
            )
        if a.kind == "datetime" and _differ_by_zone(a.numbers(), b.numbers()):
            return say("Os horários foram lidos em fusos diferentes.")
        return say("Os valores diferem.")

    def _is_rounding(self) -> bool:
        return self._a.kind in NUMERIC and _rounded_alike(self._a.numbers(), self._b.numbers())


def read_alike(a: Column, b: Column) -> bool:
    """Whether two readers could have made these of one file's column."""
    if {a.kind, b.kind} <= CLASSES:
        return pc.utf8_trim(a.text(), " \t").equals(pc.utf8_trim(b.text(), " \t"))
    if a.kind == b.kind == "number":
        return _rounded_alike(a.numbers(), b.numbers())
    return a.kind == b.kind and np.array_equal(cell_hashes(a), cell_hashes(b))


def _rounded_alike(a: np.ndarray, b: np.ndarray) -> bool:
    """readr drops the digits after about the 17th place, so a small number can be off by far more than its last bit."""
    in_last_places = np.allclose(a, b, rtol=4e-15, atol=1e-16, equal_nan=True)
    within_one_percent = np.allclose(a, b, rtol=1e-2, atol=0, equal_nan=True)
    return in_last_places and within_one_percent


def _differ_by_zone(a: np.ndarray, b: np.ndarray) -> bool:
    gaps = a - b
    return bool((gaps % _QUARTER_HOUR == 0).all() and np.abs(gaps).max() < _DAY)


def _plain_texts(column: Column) -> list[bytes]:
    """Without accents, case or outer spaces."""
    texts = column.text().fill_null("").to_pylist()
    return [unicodedata.normalize("NFKD", text).encode("ascii", "ignore").strip().lower() for text in texts]


def _first_value(column: Column) -> str:
    if column.kind == "number":
        return repr(float(column.numbers()[0]))
    return shown(column.take(slice(1)).text()[0].as_py())

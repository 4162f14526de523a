"""The two languages of `metodos`."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from ..display.report import printable


@dataclass(frozen=True)
class Language:
    is_english: bool

    def __call__(self, portuguese: str, english: str) -> str:
        return english if self.is_english else portuguese

    def number(self, value: float) -> str:
        text = f"{Decimal(str(value)).normalize():,f}"
        return text if self.is_english else text.translate(str.maketrans(",.", ".,"))

    def percent(self, share: float) -> str:
        return f"{self.number(round(100 * share, 1))}%"

    def duration(self, written: str) -> str:
        """From the mark's "14D"."""
        amount = written.rstrip("Dhmins")
        unit = written.removeprefix(amount)
        return f"{self.number(float(amount))} {self('dia', 'day') + 's' * (amount != '1') if unit == 'D' else unit}"

    def series(self, items: Iterable[str]) -> str:
        *first, last = items
        return f"{', '.join(first)} {self('e', 'and')} {last}" if first else last

    def names(self, *columns: str) -> str:
        return self.series(f"“{printable(name)}”" for name in columns)

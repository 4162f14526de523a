"""What `auditar` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import pandas as pd

from ..display.plot import BLUE, ORANGE, Plot, legend, plain
from ..display.report import Block, Report, percent
from .suspicions.finding import KINDS, Finding

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EXAMPLE_COLUMNS = 6


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Report, Plot):
    """The raw counts, the `falhas` that they prove, and `suspeitas`. A count is None if its column was not given."""

    n_treino: int
    n_teste: int
    linhas_em_comum: int  # Test rows that have an identical row in training.
    copias: int  # Those among them that chance would seldom give.
    grupos_em_comum: int | None
    linhas_fora_de_ordem: int | None  # Test rows that are not after the last training instant.
    colunas_diferentes: tuple[str, ...]
    falhas: tuple[str, ...]
    exemplos: dict[str, pd.DataFrame]  # Test rows for each count, indexed by their position from 1.
    resposta: str
    _rows: dict[str, int]  # The test rows that each check found.
    _search: Callable[[], tuple[Finding, ...]] = field(compare=False)

    _repr_png_ = None  # type: ignore[assignment]  # A notebook shows the text.

    @property
    def ok(self) -> bool:
        return not self.falhas

    @cached_property
    def suspeitas(self) -> tuple[Finding, ...]:
        """Findings short of proof. They are sought when first asked for, so that `ok` does not wait for them."""
        return self._search()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_search": partial(tuple, self.suspeitas)}  # Not the tables.

    def findings(self) -> list[Block]:
        """The failures and suspicions alone, a line each."""
        return [*self.falhas, *map(str, self.suspeitas)]

    def _verdict(self) -> str:
        if not self.ok:
            return "A divisão tem vazamento."
        if self.copias:
            return (
                f"{self.copias} linha(s) do teste parecem cópias de linhas do treino, poucas para reprovar a divisão."
            )
        if self.suspeitas:
            return f"Nenhum vazamento provado, mas há {len(self.suspeitas)} suspeita(s)."
        return "Nenhum vazamento encontrado."

    def blocks(self) -> list[Block]:
        counts = {
            "linhas no treino": self.n_treino,
            "linhas no teste": self.n_teste,
            "linhas do teste iguais a uma do treino": self.linhas_em_comum,
            "grupos nos dois lados": self.grupos_em_comum,
            "linhas do teste que não vêm depois do treino": self.linhas_fora_de_ordem,
        }
        blocks: list[Block] = [self._verdict(), *self.findings()]
        blocks.append([["", "total"], *([name, count] for name, count in counts.items() if count is not None)])
        if self.linhas_em_comum and self.ok and not self.copias:
            blocks.append("As linhas em comum são coincidências comuns numa tabela de poucos valores.")
        for title, rows in self.exemplos.items():
            shown = rows.iloc[:, :_EXAMPLE_COLUMNS]
            blocks += [f"Exemplos de {title}:", [["linha do teste", *shown.columns], *shown.itertuples(name=None)]]
        blocks += self.colunas_diferentes
        if not self.resposta:
            blocks.append("Para procurar também grupos, séries e colunas que entregam a resposta, passe `resposta`.")
        return blocks

    def _bars(self) -> list[tuple[str, float, str]]:
        """Each check's name, its share, and what that is a share of: the counts first, then every kind of suspicion."""
        bars = [(title, n / self.n_teste, f"{percent(n, self.n_teste)} do teste") for title, n in self._rows.items()]
        for kind, measure in KINDS.items():
            found = [finding for finding in self.suspeitas if finding.tipo == kind]
            for finding in found:
                name = ": ".join([kind, *(plain(column, 24) for column in finding.colunas[:1])])
                bars.append((name, finding.forca, f"{finding.forca:.0%} {measure}"))
            if not found:
                bars.append((kind, 0, "sem suspeita" if self.resposta or kind == "deriva" else "falta a resposta"))
        return bars

    def _size(self) -> tuple[float, float]:
        return 8, 1.6 + 0.36 * len(self._bars())

    def _draw(self, ax: "Axes") -> None:
        names, shares, notes = zip(*self._bars(), strict=True)
        places, cut = range(len(names)), len(self._rows)
        counted = ax.barh(places[:cut], shares[:cut], color=BLUE)
        suspected = ax.barh(places[cut:], shares[cut:], color=ORANGE, hatch="//", edgecolor="white")
        ax.bar_label(counted, notes[:cut], padding=4, fontsize="small")
        ax.bar_label(suspected, notes[cut:], padding=4, fontsize="small")
        ax.set_yticks(places, names)
        ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"])
        ax.set(xlim=(0, 1.6), ylim=(len(names) - 0.4, -0.6))
        ax.spines["bottom"].set_bounds(0, 1)
        ax.set_title(self._verdict().split(",")[0] if self.copias else self._verdict(), loc="left")
        legend(ax, [counted, suspected], ["contagem", "suspeita"], loc="upper left", bbox_to_anchor=(0, -0.1), ncols=2)

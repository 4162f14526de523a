"""What `auditar` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from textwrap import fill
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from ..display.plot import BLUE, ORANGE, Plot, legend, plain
from ..display.report import Block, Report
from ..language import say, to_say
from ..leaks import PROOFS, Leak
from .failures import COMMON, IN_GROUPS, OUT_OF_ORDER
from .suspicions import CHECKS, Check
from .suspicions.finding import Finding

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EXAMPLE_COLUMNS = 6
_HEADINGS = {
    COMMON: to_say("Exemplos de linhas em comum:"),
    IN_GROUPS: to_say("Exemplos de linhas de grupos que estão no treino:"),
    OUT_OF_ORDER: to_say("Exemplos de linhas fora de ordem:"),
}


class Bar(NamedTuple):
    name: str
    share: float
    note: str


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
    provas: tuple[Leak, ...]  # Leaks that were made before the split. Their messages are among `falhas`.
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
            return say("A divisão tem vazamento.")
        if self.copias:
            return say(
                "{count} linha(s) do teste parecem cópias de linhas do treino, poucas para reprovar a divisão.",
                count=self.copias,
            )
        if self.suspeitas:
            return say("Nenhum vazamento provado, mas há {count} suspeita(s).", count=len(self.suspeitas))
        return say("Nenhum sinal dos vazamentos que foram procurados.")

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self._verdict(), *self.findings(), self._counts()]
        if self.linhas_em_comum and self.ok and not self.copias:
            blocks.append(say("As linhas em comum são coincidências comuns numa tabela de poucos valores."))
        for title, rows in self.exemplos.items():
            shown = rows.iloc[:, :_EXAMPLE_COLUMNS]
            blocks.append(say(_HEADINGS[title]))
            blocks.append([[say("linha do teste"), *shown.columns], *shown.itertuples(name=None)])
        blocks += self.colunas_diferentes
        if self.ok:
            blocks += self._scope()
        if not self.resposta:
            blocks.append(say("A maior parte da busca depende da resposta: passe `resposta`."))
        return blocks

    def _scope(self) -> list[str]:
        """What was sought, so that finding nothing does not read as a certificate."""
        sought = [say(title) for title in self._rows]
        if self.resposta:
            sought += PROOFS
        sought += dict.fromkeys(check.kind for check in CHECKS if self.resposta or not check.needs_response)
        unseen = say(
            "Nenhuma tabela mostra se colunas, outliers, o modelo ou a seed foram escolhidos olhando o teste, nem se "
            "cada coluna existirá na hora de prever."
        )
        return [say("Foram procurados: {kinds}.", kinds=", ".join(sought)), unseen]

    def _counts(self) -> Block:
        counts = {
            say("linhas no treino"): self.n_treino,
            say("linhas no teste"): self.n_teste,
            say("linhas do teste iguais a uma do treino"): self.linhas_em_comum,
            say("grupos nos dois lados"): self.grupos_em_comum,
            say("linhas do teste que não vêm depois do treino"): self.linhas_fora_de_ordem,
        }
        return [["", say("total")], *([name, count] for name, count in counts.items() if count is not None)]

    def _bars(self) -> list[Bar]:
        """The counts and the proofs first, then every kind of suspicion."""
        bars = [
            Bar(say(title), count / self.n_teste, say("{share:.1%} do teste", share=count / self.n_teste))
            for title, count in self._rows.items()
        ]
        bars += [Bar(leak.tipo, 1, say("provado")) for leak in self.provas]
        for check in {check.kind: check for check in CHECKS}.values():
            bars += self._bars_of(check)
        return bars

    def _bars_of(self, check: Check) -> list[Bar]:
        if check.needs_response and not self.resposta:
            return [Bar(check.kind, 0, say("falta a resposta"))]
        bars = []
        for finding in self.suspeitas:
            if finding.tipo == check.kind:
                name = f"{check.kind}: {plain(finding.colunas[0], 24)}" if finding.colunas else check.kind
                bars.append(Bar(name, finding.forca, say(check.strength, share=finding.forca)))
        return bars or [Bar(check.kind, 0, say("sem suspeita"))]

    def _size(self) -> tuple[float, float]:
        return 8, 1.6 + 0.36 * len(self._bars())

    def _draw(self, ax: "Axes") -> None:
        names, shares, notes = zip(*self._bars(), strict=True)
        places, cut = range(len(names)), len(self._rows) + len(self.provas)
        counted = ax.barh(places[:cut], shares[:cut], color=BLUE)
        suspected = ax.barh(places[cut:], shares[cut:], color=ORANGE, hatch="//", edgecolor="white")
        ax.bar_label(counted, notes[:cut], padding=4, fontsize="small")
        ax.bar_label(suspected, notes[cut:], padding=4, fontsize="small")
        ax.set_yticks(places, names)
        ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"])
        ax.set(xlim=(0, 1.6), ylim=(len(names) - 0.4, -0.6))
        ax.spines["bottom"].set_bounds(0, 1)
        ax.set_title(fill(self._verdict(), 60), loc="left")
        labels = [say("contagem"), say("suspeita")]
        legend(ax, [counted, suspected], labels, loc="upper left", bbox_to_anchor=(0, -0.1), ncols=2)

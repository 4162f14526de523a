"""`auditar`: a report on a split that was made anywhere."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..display.report import Block, Report
from ..errors import LeakError, error, listed
from ..guards.fitting import check_fit
from ..guards.memory import Memory
from ..guards.overlap import Overlap
from ..mark.access import typed_columns
from ..mark.carrier import origem
from ..mark.facts import Recipe
from ..mark.matching import in_unit
from ..rows.copies import copies_among, describe_copies
from ..splitting.designs.by_group import ByGroup
from ..splitting.designs.in_time import instants_of
from ..table.column import Column
from ..table.frames import AnyTable, Columns, as_frame, columns_of, find_column
from ..table.kinds import KIND_NAMES, NUMERIC, TIMES

_EXAMPLES = 5
_EXAMPLE_COLUMNS = 6


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Report):
    """The raw counts, and the `falhas` that they amount to. A count is None if its column was not given."""

    n_treino: int
    n_teste: int
    linhas_em_comum: int  # Test rows that have an identical row in training.
    copias: int  # Those among them that chance would seldom give.
    grupos_em_comum: int | None
    linhas_fora_de_ordem: int | None  # Test rows that are not after the last training instant.
    colunas_diferentes: tuple[str, ...]
    falhas: tuple[str, ...]
    exemplos: dict[str, pd.DataFrame]  # Test rows for each count, indexed by their position from 1.

    @property
    def ok(self) -> bool:
        return not self.falhas

    def blocks(self) -> list[Block]:
        counts = {
            "linhas no treino": self.n_treino,
            "linhas no teste": self.n_teste,
            "linhas do teste iguais a uma do treino": self.linhas_em_comum,
            "grupos nos dois lados": self.grupos_em_comum,
            "linhas do teste que não vêm depois do treino": self.linhas_fora_de_ordem,
        }
        few = f"{self.copias} linha(s) do teste parecem cópias de linhas do treino, poucas para reprovar a divisão."
        verdict = "A divisão tem vazamento." if not self.ok else few if self.copias else "Nenhum vazamento encontrado."
        blocks: list[Block] = [verdict, *self.falhas]
        blocks.append([["", "total"], *([name, count] for name, count in counts.items() if count is not None)])
        if self.linhas_em_comum and self.ok and not self.copias:
            blocks.append("As linhas em comum são coincidências comuns numa tabela de poucos valores.")
        for title, rows in self.exemplos.items():
            shown = rows.iloc[:, :_EXAMPLE_COLUMNS]
            blocks += [f"Exemplos de {title}:", [["linha do teste", *shown.columns], *shown.itertuples(name=None)]]
        return blocks + list(self.colunas_diferentes)


def auditar(treino: AnyTable, teste: AnyTable, ordem: str = "", grupo: str = "") -> Audit:
    """Look for leaks between any two tables: shared rows, and shared groups or times.

    `ordem` and `grupo` default to those of the design in the sides' mark.
    """
    train, test = as_frame(treino, "treino"), as_frame(teste, "teste")
    sides = typed_columns(train), typed_columns(test)
    shared = {name: column for name, column in sides[0].items() if name in sides[1]}
    if not (len(train) and len(test)):
        raise error(
            "empty_data", f"O treino tem {len(train)} linha(s) e o teste tem {len(test)}. Passe dois lados com linhas."
        )
    aligned = columns_of(test, shared, {name: column.kind for name, column in shared.items()})
    alike = sorted(name for name in shared if (shared[name].kind in NUMERIC) == (aligned[name].kind in NUMERIC))
    if not alike:
        raise error(
            "bad_columns", "O treino e o teste não têm coluna em comum, de mesmo nome e tipo. Confira os cabeçalhos."
        )
    failures, examples = [], {}

    def found(title: str, rows: np.ndarray, first: str | None = None) -> None:
        if rows.any():
            picked = np.flatnonzero(rows)[:_EXAMPLES]
            order = np.argsort([name != first for name in sides[1]], kind="stable")
            examples[title] = pd.DataFrame(test).iloc[picked, order].set_axis(picked + 1)

    try:
        check_fit(train)
    except LeakError:
        failures.append("Pela marca, a tabela passada como treino tem linhas de teste.")
    memory = Memory.of({name: shared[name] for name in alike}, train.index, None)
    overlap = Overlap(memory, {name: aligned[name] for name in alike}, test.index)
    mark = origem(test)
    if seen := overlap.seen(mark.split if mark else None):
        failures.append(
            f"{overlap.by_value.sum()} linha(s) do teste estão no treino, bem mais do que as repetições explicam."
        )
    both = [_end_to_end(shared[name], aligned[name]) for name in alike] if overlap.by_value.any() else []
    copies = copies_among(both, len(train) + np.flatnonzero(overlap.by_value), len(test), len(train))
    if copies.proven and not seen:
        failures.append(describe_copies(copies.proven, len(test)))
    found("linhas em comum", overlap.by_value)

    groups = late = None
    known = mark or origem(train)
    recipe = known.split.recipe if known else Recipe()
    if not shared.keys() >= {*recipe.grupo, *filter(None, [recipe.ordem])}:
        recipe = Recipe()
    if grouped := dict(_both_sides("grupo", name, sides) for name in (recipe.grupo if is_blank(grupo) else [grupo])):
        codes = ByGroup(Recipe("grupo", grupo=tuple(grouped)), grouped).clusters()
        rows = np.isin(codes[len(train) :], codes[: len(train)])
        if groups := len(pd.unique(codes[len(train) :][rows])):
            shared_groups = f"{groups} grupo(s) de {listed(grouped)} estão nos dois lados."
            failures.append(f'{shared_groups} Divida com estrategia="grupo".')
        found("linhas de grupos que estão no treino", rows, next(iter(grouped)))
    if ordem := recipe.ordem if is_blank(ordem) else ordem:
        name, column = _both_sides("ordem", ordem, sides)
        instants = instants_of(name, column)
        rows = instants[len(train) :] <= instants[: len(train)].max()
        if late := int(rows.sum()):
            failures.append(
                f'{late} linha(s) do teste não vêm depois do treino em {name!r}. Divida com estrategia="temporal".'
            )
        found("linhas fora de ordem", rows, name)
    if mark and mark.split.unit and not failures and (inside := in_unit(train, mark.split).sum()):
        failures.append(f"{inside} linha(s) do treino caem {mark.split.unit.describe()}.")
    differences = _column_differences(*sides, set(shared) - set(alike))
    return Audit(
        len(train),
        len(test),
        int(overlap.by_value.sum()),
        copies.unlikely,
        groups,
        late,
        differences,
        tuple(failures),
        examples,
    )


def _both_sides(argument: str, wanted: str, sides: tuple[Columns, Columns]) -> tuple[str, Column]:
    name, other = (find_column(argument, wanted, side) for side in sides)
    return name, _end_to_end(sides[0][name], sides[1][other])


def _end_to_end(*parts: Column) -> Column:
    """The training side's column followed by the test's, so that values are compared as one column's."""
    if all(part.kind in TIMES for part in parts) and parts[0].values.tz != parts[1].values.tz:
        series = [pd.Series(pd.to_datetime(part.values, utc=True)) for part in parts]
    else:
        series = [pd.Series(part.values) for part in parts]
        if series[0].dtype != series[1].dtype and parts[0].kind not in TIMES:
            series = [part.astype(object) for part in series]  # As floats, large ids would merge.
    return Column(pd.concat(series, ignore_index=True).array)


def _column_differences(train: Columns, test: Columns, retyped: set[str]) -> tuple[str, ...]:
    notes = [
        f"Só o {role} tem a(s) coluna(s) {listed(only)}, que não foram comparadas."
        for role, one, other in (("treino", train, test), ("teste", test, train))
        if (only := [name for name in one if name not in other])
    ]
    notes += [
        f"A coluna {name!r} é {KIND_NAMES[train[name].kind]} no treino e {KIND_NAMES[test[name].kind]} no teste, "
        "e não foi comparada."
        for name in sorted(retyped)
    ]
    return tuple(notes)

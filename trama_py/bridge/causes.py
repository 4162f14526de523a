"""Why two marked tables differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..errors import listed, shown
from ..language import say, to_say
from ..mark.access import typed_columns
from ..mark.mark import Mark
from ..rows.fingerprints import fingerprints
from ..rows.hashes import row_hashes
from ..table.column import Column
from ..table.frames import Columns, names_of
from ..table.kinds import CLASSES, DURATIONS, TIMES, kind_name
from .cells import CellDifference, read_alike

_UNTRIMMED = to_say(
    "O aplicativo do trama lê com readr::read_delim, que os mantém; para ler como ele, use aparar=False."
)


@dataclass(frozen=True)
class Compared:
    name: str
    frame: pd.DataFrame
    mark: Mark

    @cached_property
    def columns(self) -> Columns:
        """Those that were split: one added later is no part of the comparison."""
        present = set(names_of(self.frame))
        return typed_columns(self.frame, [name for name in self.mark.colunas if name in present], as_split=True)

    @cached_property
    def prints(self) -> np.ndarray:
        return fingerprints(self.columns, len(self.frame))

    @cached_property
    def spaced(self) -> set[str]:
        """The columns with spaces around their name or a cell."""
        texts = {name: column.text() for name, column in self.columns.items() if column.kind in CLASSES}
        found = {name for name, text in texts.items() if pc.match_substring_regex(text, r"^[ \t]|[ \t]$").true_count}
        return found | {name for name in self.columns if name != name.strip()}


def same_rows(a: Compared, b: Compared) -> bool:
    """Whether the rows are the same, but for what two readers make of one file: last digits and outer spaces."""
    if (a.mark.papel, len(a.frame), a.columns.keys()) != (b.mark.papel, len(b.frame), b.columns.keys()):
        return False
    if np.array_equal(a.prints, b.prints):
        return True
    return all(read_alike(a.columns[name], b.columns[name]) for name in a.columns)


def causes(a: Compared, b: Compared) -> list[str]:
    """Sentences: first where the tables differ, and then why."""
    if a.mark.papel != b.mark.papel:
        return [_other_roles(a, b)]
    shared = [name for name in a.columns if name in b.columns and (name in a.spaced) == (name in b.spaced)]
    retyped = [name for name in shared if not _are_of_one_type(a.columns[name], b.columns[name])]
    in_columns = [
        *_own_columns(a, b),
        *_own_columns(b, a),
        *(_other_type(name, a, b) for name in retyped),
        *_own_spaces(a, b),
        *_own_spaces(b, a),
    ]
    comparable = [name for name in shared if name not in retyped]
    return [*_where_they_differ(a, b), *in_columns, *_content_causes(a, b, comparable, is_explained=bool(in_columns))]


def first_rows(positions: np.ndarray) -> str:
    """Counted from 1."""
    numbers = [str(position + 1) for position in positions[:5]]
    if len(positions) > 5:
        numbers.append("...")
    return ", ".join(numbers)


def _other_roles(a: Compared, b: Compared) -> str:
    if a.mark.split.identity == b.mark.split.identity:
        message = to_say("{a} é o {role_a} e {b} é o {role_b}, da mesma divisão. Compare dois lados iguais.")
    else:
        message = to_say("{a} é o {role_a} e {b} é o {role_b}, de divisões diferentes. Compare dois lados iguais.")
    return say(message, a=a.name, role_a=a.mark.papel, b=b.name, role_b=b.mark.papel)


def _where_they_differ(a: Compared, b: Compared) -> Iterator[str]:
    rows_a, rows_b = len(a.frame), len(b.frame)
    if rows_a != rows_b:
        yield say("{a} tem {rows_a} linha(s) e {b} tem {rows_b}.", a=a.name, rows_a=rows_a, b=b.name, rows_b=rows_b)
    shorter = min(rows_a, rows_b)
    differing = np.flatnonzero(a.prints[:shorter] != b.prints[:shorter])
    if not len(differing):
        return
    rows = first_rows(differing)
    yield say("Primeiras linhas do {role} que diferem: {rows} (contando de 1).", role=a.mark.papel, rows=rows)
    if same_rows(a, b):
        yield say("Foram sorteadas as mesmas linhas: só as suas impressões diferem.")


def _own_columns(one: Compared, other: Compared) -> Iterator[str]:
    if names := [name for name in one.columns if name not in other.columns]:
        message = to_say("Só {table} tem a(s) coluna(s) {columns}, e toda coluna entra na impressão.")
        yield say(message, table=one.name, columns=listed(names))


def _own_spaces(one: Compared, other: Compared) -> Iterator[str]:
    if names := sorted(one.spaced - other.spaced):
        finding = say(
            "Só em {table}, a(s) coluna(s) {columns} têm espaços em volta do nome ou de células, e 'a' e 'a ' são "
            "duas classes.",
            table=one.name,
            columns=listed(names),
        )
        yield f"{finding} {say(_UNTRIMMED)}"


def _are_of_one_type(a: Column, b: Column) -> bool:
    return a.kind == b.kind or {a.kind, b.kind} <= CLASSES


def _other_type(name: str, a: Compared, b: Compared) -> str:
    kind_a, kind_b = a.columns[name].kind, b.columns[name].kind
    message = to_say("A coluna {column} é {kind_a} em {a} e {kind_b} em {b}.")
    finding = say(message, column=shown(name), kind_a=kind_name(kind_a), a=a.name, kind_b=kind_name(kind_b), b=b.name)
    return f"{finding} {_way_to_one_type(kind_a, kind_b)}"


def _way_to_one_type(kind_a: str, kind_b: str) -> str:
    kinds = {kind_a, kind_b}
    if "other" in kinds:
        return say("O R não tem esse tipo, e suas impressões não são comparáveis. Converta a coluna em texto.")
    if kinds == TIMES:
        return say("Uma data (Date) conta dias, e uma data-hora (POSIXct) conta segundos. Use o mesmo tipo nas duas.")
    if kinds & TIMES and kinds & CLASSES:
        return say("Uma data foi lida como texto. Converta-a, com pandas.to_datetime ou as.Date.")
    if kinds <= DURATIONS.keys():
        return say('As unidades são {one} e {other}. No R, use units(x) <- "secs".', one=kind_a, other=kind_b)
    if "number" in kinds and kinds & CLASSES:
        return say(
            "As impressões mudam, e só classes são estratificadas. Use fator() e factor() nas duas, ou em nenhuma."
        )
    return say("Use o mesmo tipo nas duas.")


def _content_causes(a: Compared, b: Compared, names: list[str], is_explained: bool) -> list[str]:
    """What differs in the columns `names`. `is_explained` is whether the other columns gave a cause."""
    ours, theirs = (row_hashes((side.columns[name] for name in names), len(side.frame)) for side in (a, b))
    if np.array_equal(ours, theirs):
        if is_explained:
            return []
        return [say("Estes lados são iguais, mas as marcas dizem que os outros dois diferem. Compare-os.")]
    if np.array_equal(np.sort(ours), np.sort(theirs)):
        return [say("As linhas são as mesmas, em outra ordem. Ordene as tabelas do mesmo modo antes de dividir.")]
    if len(ours) == len(theirs) and (changes := _changed_cells(a, b, names)):
        return changes
    if a.mark.split.identity == b.mark.split.identity:
        return [say("A divisão é a mesma, mas uma das tabelas foi filtrada ou alterada depois.")]
    if _reordered(ours, theirs):
        return [say("As tabelas estavam em outra ordem, e o sorteio é por posição. Ordene-as igual antes de dividir.")]
    if is_explained:
        return []
    finding = say(
        "Outras linhas foram sorteadas. Confira seed, proporcao, estrategia, estratificar e a ordem das linhas, e se "
        "há espaços em volta das classes."
    )
    return [f"{finding} {say(_UNTRIMMED)}"]


def _changed_cells(a: Compared, b: Compared, names: list[str]) -> list[str]:
    """A sentence for each column that differs, if the rows pair up by position; else none."""
    every = [CellDifference(name, a.columns[name], b.columns[name]) for name in names]
    changed = [difference for difference in every if len(difference.rows)]
    only_one_of_many = len(changed) == 1 and len(names) > 2
    if only_one_of_many or any(difference.shows_same_rows() for difference in every):
        return [difference.describe(a.name, b.name) for difference in changed]
    return []


def _reordered(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether the rows that both tables hold once stand in another order."""
    ours, theirs = (hashes[~pd.Index(hashes).duplicated(keep=False)] for hashes in (ours, theirs))
    ours, theirs = ours[np.isin(ours, theirs)], theirs[np.isin(theirs, ours)]
    return len(ours) > 2 and (ours != theirs).mean() > 0.5

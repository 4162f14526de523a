"""Why two marked tables differ."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import listed, shown
from ..mark.access import typed_columns
from ..mark.mark import Mark
from ..rows.fingerprints import fingerprints
from ..rows.hashes import cell_hashes, row_hashes
from ..table.column import Column
from ..table.frames import Columns, names_of
from ..table.kinds import CLASSES, DURATIONS, KIND_NAMES, NUMERIC, TIMES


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


def causes(a: Compared, b: Compared) -> Iterator[str]:
    if a.mark.papel != b.mark.papel:
        which = "da mesma divisão" if a.mark.split.identity == b.mark.split.identity else "de divisões diferentes"
        yield f"{a.name} é o {a.mark.papel} e {b.name} é o {b.mark.papel}, {which}. Compare dois lados iguais."
        return
    shorter = min(len(a.frame), len(b.frame))
    differing = np.flatnonzero(a.prints[:shorter] != b.prints[:shorter])
    if len(a.frame) != len(b.frame):
        yield f"{a.name} tem {len(a.frame)} linha(s) e {b.name} tem {len(b.frame)}."
    if len(differing):
        yield f"Primeiras linhas do {a.mark.papel} que diferem: {first_rows(differing)}."
    shared = [name for name in a.columns if name in b.columns]
    retyped = {name: cause for name in shared if (cause := _type_cause(a.columns[name], b.columns[name]))}
    found = [
        f"Só {one.name} tem a(s) coluna(s) {listed(only)}, e toda coluna entra na impressão."
        for one, other in ((a, b), (b, a))
        if (only := [name for name in one.columns if name not in other.columns])
    ]
    found += [
        f"A coluna {shown(name)} é {KIND_NAMES[a.columns[name].kind]} em {a.name} e "
        f"{KIND_NAMES[b.columns[name].kind]} em {b.name}: {cause}"
        for name, cause in retyped.items()
    ]
    yield from found
    yield from _content_causes(a, b, [name for name in shared if name not in retyped], explained=bool(found))


def first_rows(positions: np.ndarray) -> str:
    return ", ".join(map(str, positions[:5] + 1)) + (", ..." if len(positions) > 5 else "") + " (contando de 1)"


def _type_cause(a: Column, b: Column) -> str:
    kinds = {a.kind, b.kind}
    if len(kinds) == 1 or kinds <= CLASSES:
        return ""
    if "other" in kinds:
        return "o R não tem esse tipo, e suas impressões não são comparáveis. Converta a coluna em texto."
    if kinds == TIMES:
        return "uma data (Date) conta dias, e uma data-hora (POSIXct) conta segundos. Use o mesmo tipo nas duas."
    if kinds & TIMES and kinds & CLASSES:
        return "uma data foi lida como texto. Converta-a, com pandas.to_datetime ou as.Date."
    if kinds <= DURATIONS.keys():
        return f'as unidades são {a.kind} e {b.kind}. No R, use units(x) <- "secs".'
    if "number" in kinds and kinds & CLASSES:
        return "as impressões mudam, e só classes são estratificadas. Use category e factor() nas duas, ou em nenhuma."
    return "use o mesmo tipo nas duas."


def _content_causes(a: Compared, b: Compared, names: list[str], explained: bool) -> Iterator[str]:
    ours, theirs = (row_hashes((side.columns[name] for name in names), len(side.frame)) for side in (a, b))
    if np.array_equal(ours, theirs):
        if not explained:
            yield "Estes lados são iguais, mas as marcas dizem que os outros dois diferem. Compare-os."
        return
    if np.array_equal(np.sort(ours), np.sort(theirs)):
        yield "As linhas são as mesmas, em outra ordem. Ordene as tabelas do mesmo modo antes de dividir."
        return
    cells = [_cell_cause(name, a, b) for name in names] if len(ours) == len(theirs) else []
    if cells and _same_rows_with_other_cells(a, b, names, cells):
        yield from filter(None, cells)
    elif a.mark.split.identity == b.mark.split.identity:
        yield "A divisão é a mesma, mas uma das tabelas foi filtrada ou alterada depois."
    elif _reordered(ours, theirs):
        yield "As tabelas estavam em outra ordem, e o sorteio é por posição. Ordene-as igual antes de dividir."
    elif not explained:
        yield "Outras linhas foram sorteadas. Confira seed, proporcao, estrategia, estratificar e a ordem das linhas."


def _same_rows_with_other_cells(a: Compared, b: Compared, names: list[str], causes: list[str]) -> bool:
    """Whether rows pair up by position. Classes pair up anyway in sorted data, so they do not count."""
    for name, cause in zip(names, causes, strict=True):
        ours, theirs = cell_hashes(a.columns[name]), cell_hashes(b.columns[name])
        telling = len(pd.unique(ours)) > len(ours) / 4
        if "último bit" in cause or (telling and (ours == theirs).mean() > 0.9):
            return True
    return sum(map(bool, causes)) == 1 < len(names) - 1


def _reordered(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether the rows that both tables hold once stand in another order."""
    ours, theirs = (hashes[~pd.Index(hashes).duplicated(keep=False)] for hashes in (ours, theirs))
    ours, theirs = ours[np.isin(ours, theirs)], theirs[np.isin(theirs, ours)]
    return len(ours) > 2 and (ours != theirs).mean() > 0.5


def _cell_cause(name: str, a: Compared, b: Compared) -> str:
    rows = np.flatnonzero(cell_hashes(a.columns[name]) != cell_hashes(b.columns[name]))
    if not len(rows):
        return ""
    ours, theirs = (side.columns[name].take(rows) for side in (a, b))
    if (ours.missing() != theirs.missing()).all():
        cause = "um valor é ausente em só uma delas"
    elif ours.kind not in NUMERIC:
        alike = list(map(_plain, ours.text().to_pylist())) == list(map(_plain, theirs.text().to_pylist()))
        slightly = "o texto difere só em espaços, maiúsculas ou acentos; confira a codificação"
        cause = slightly if alike else "os textos diferem"
    else:
        with np.errstate(invalid="ignore"):
            gaps = ours.numbers() - theirs.numbers()
            if (np.abs(gaps) <= 4 * np.spacing(np.abs(ours.numbers()))).all():
                cause = (
                    "o número difere no último bit, como quando dois leitores arredondam o mesmo texto. "
                    "Passe os dados em RDS ou Parquet"
                )
            elif ours.kind == "datetime" and (gaps % 900 == 0).all() and np.abs(gaps).max() < 86400:
                cause = "os horários foram lidos em fusos diferentes"
            else:
                cause = "os valores diferem"
    values = [
        repr(float(c.numbers()[0])) if c.kind == "number" else shown(c.take(slice(1)).text()[0].as_py())
        for c in (ours, theirs)
    ]
    example = f"Linha {rows[0] + 1}: {values[0]} em {a.name}, {values[1]} em {b.name}."
    return f"Na coluna {shown(name)}, em {len(rows)} linha(s), {cause}. {example}"


def _plain(text: str | None) -> bytes:
    return unicodedata.normalize("NFKD", text or "").encode("ascii", "ignore").strip().lower()

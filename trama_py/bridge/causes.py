"""Why two marked tables differ."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..errors import listed, shown
from ..mark.access import typed_columns
from ..mark.mark import Mark
from ..rows.fingerprints import fingerprints
from ..rows.hashes import cell_hashes, row_hashes
from ..table.column import Column
from ..table.frames import Columns, names_of
from ..table.kinds import CLASSES, DURATIONS, KIND_NAMES, NUMERIC, TIMES

_UNTRIMMED = "O aplicativo do trama lê com readr::read_delim, que os mantém; para ler como ele, use aparar=False."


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
    return np.array_equal(a.prints, b.prints) or all(_read_alike(a.columns[n], b.columns[n]) for n in a.columns)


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
        if same_rows(a, b):
            yield "Foram sorteadas as mesmas linhas: só as suas impressões diferem."
    spaced = [(one, sorted(one.spaced - other.spaced)) for one, other in ((a, b), (b, a))]
    shared = [name for name in a.columns if name in b.columns and not any(name in names for _, names in spaced)]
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
    found += [
        f"Só em {one.name}, a(s) coluna(s) {listed(names)} têm espaços em volta do nome ou de células, "
        f"e 'a' e 'a ' são duas classes. {_UNTRIMMED}"
        for one, names in spaced
        if names
    ]
    yield from found
    yield from _content_causes(a, b, [name for name in shared if name not in retyped], explained=bool(found))


def first_rows(positions: np.ndarray) -> str:
    return ", ".join(map(str, positions[:5] + 1)) + (", ..." if len(positions) > 5 else "") + " (contando de 1)"


def _read_alike(a: Column, b: Column) -> bool:
    if {a.kind, b.kind} <= CLASSES:
        return pc.utf8_trim(a.text(), " \t").equals(pc.utf8_trim(b.text(), " \t"))
    if a.kind == b.kind == "number":
        return _rounded_alike(a.numbers(), b.numbers())
    return a.kind == b.kind and np.array_equal(cell_hashes(a), cell_hashes(b))


def _rounded_alike(a: np.ndarray, b: np.ndarray) -> bool:
    """readr drops the digits after about the 17th place, so a small number can be off by far more than its last bit."""
    return all(np.allclose(a, b, rtol, atol, equal_nan=True) for rtol, atol in ((4e-15, 1e-16), (1e-2, 0)))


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
        yield (
            "Outras linhas foram sorteadas. Confira seed, proporcao, estrategia, estratificar e a ordem das linhas, e "
            f"se há espaços em volta das classes. {_UNTRIMMED}"
        )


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
            if _rounded_alike(ours.numbers(), theirs.numbers()):
                cause = (
                    "o número difere no último bit ou nas últimas casas, como quando dois leitores arredondam o mesmo "
                    "texto. Passe os dados em RDS ou Parquet"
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

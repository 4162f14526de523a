"""Which columns predict: those that were named, or else every sensible one, with the reason for each that is not."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..errors import error, listed, shown
from ..table.column import Column
from ..table.frames import Columns, find_column
from ..table.kinds import CLASSES, KIND_NAMES, TIMES

Names = str | Iterable[str]

# What readers call the nameless first column that R's write.csv and pandas' to_csv write.
_ROW_NAMES = re.compile(r"\.\.\.1|Unnamed: 0(\.\d+)?|rownames|")
_IDENTIFIER = re.compile(
    r"(?i:(\b|_)(id|uuid|cpf|cnpj|cns|prontu[aá]rio|matr[ií]cula|protocolo)(\b|_)|^(paciente|patient|subject)$)"
    r"|[a-z]I[dD]$"
)
_FEW_VALUES = 10  # So few make a category, whatever the column is called and however rare each is.
_MOST_LEVELS = 100


def named_predictors(columns: Columns, response: str, given: object) -> list[str]:
    if is_blank(given):
        return []
    if isinstance(given, str):
        given = [given] if given in columns else given.strip().removesuffix(",").split(",")
    if not isinstance(given, Iterable):
        message = f"`preditores` deve ser uma lista de nomes, ou nomes entre vírgulas, mas veio {shown(given)}."
        raise error("bad_param", message)
    names = [str(name) if str(name) in columns else str(name).strip() for name in given]
    if "" in names or len(set(names)) < len(names):
        message = f"`preditores` tem um nome vazio ou repetido: {listed(names)}. Cite cada coluna uma vez."
        raise error("bad_columns", message)
    for name in names:
        find_column("preditores", name, columns)
    if response in names:
        raise error("target_leakage", f"A resposta {shown(response)} está em `preditores`. Tire-a de lá.")
    return names


def default_predictors(
    columns: Columns, response: str, reserved: Mapping[str, str], prepare: bool
) -> tuple[list[str], dict[str, str]]:
    """The predictors, and why each other column was left out. `reserved` gives that for a design's columns."""
    reasons = {
        name: reserved.get(name) or _unsuitable(name, column, prepare)
        for name, column in columns.items()
        if name != response
    }
    left_out = {name: reason for name, reason in reasons.items() if reason}
    if len(left_out) == len(reasons):
        way_out = "Para usar uma delas assim mesmo, cite-a em `preditores`." if left_out else "Acrescente uma."
        raise error("no_predictors", f"Não sobra coluna para prever a resposta. {left_out_text(left_out)} {way_out}")
    return [name for name in reasons if name not in left_out], left_out


def left_out_text(left_out: Mapping[str, str]) -> str:
    names: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        names.setdefault(reason, []).append(name)
    parts = (f"{listed(some, 20)} ({reason})" for reason, some in names.items())
    return f"Ficaram de fora: {'; '.join(parts)}." if names else ""


def _unsuitable(name: str, column: Column, prepare: bool) -> str | None:
    if _ROW_NAMES.fullmatch(name) and (column.kind != "number" or _is_whole(column.numbers())):
        return "nomes de linha"
    if not prepare:
        hint = "; preparar=True aceita" if column.kind in CLASSES else ""
        return None if column.kind == "number" else KIND_NAMES[column.kind] + hint
    if column.kind == "other":
        return KIND_NAMES[column.kind]
    if column.kind in TIMES:  # A date of discharge or of death gives the outcome away, and new dates lie beyond all.
        return "data; citada em `preditores`, entra como número"
    present = column.take(~column.missing())
    if not len(present):
        return "vazia"
    if column.kind in CLASSES:
        return _unsuitable_category(name, np.bincount(present.groups()[0]))
    return _unsuitable_number(name, present.numbers())


def _unsuitable_category(name: str, sizes: np.ndarray) -> str | None:
    levels, rows = len(sizes), sizes.sum()
    if levels == 1:
        return "um só valor"
    hardly_repeats = rows < 4 * levels or (sizes == 1).mean() >= 0.75
    if levels == rows or (levels > _FEW_VALUES and (hardly_repeats or _IDENTIFIER.search(name))):
        return "parece identificador ou texto livre"
    return f"mais de {_MOST_LEVELS} categorias" if levels > _MOST_LEVELS else None


def _unsuitable_number(name: str, values: np.ndarray) -> str | None:
    if values.min() == values.max():
        return "um só valor"
    if not _is_whole(values):
        return None
    distinct = len(pd.unique(values))
    # Measurements this crowded would repeat about ten times by chance.
    is_serial = distinct == len(values) and np.ptp(values) < distinct**2 / 20
    return "parece identificador" if is_serial or (distinct > _FEW_VALUES and _IDENTIFIER.search(name)) else None


def _is_whole(values: np.ndarray) -> bool:
    return not (values > np.floor(values)).any()

"""Checks of `estrategia`, `ordem` and `grupo`, shared by the split, the folds and the audit."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ..arguments import choice, is_blank
from ..errors import error, shown
from ..table.column import Column
from ..table.frames import check_complete, find_column
from ..table.kinds import KIND_NAMES, NUMERIC

STRATEGIES = ("aleatoria", "temporal", "grupo")


def strategy_of(estrategia: Any, ordem: Any, grupo: Any, options: Collection[str] = STRATEGIES) -> str:
    if estrategia is not None:
        return choice("estrategia", estrategia, options)
    meant = [
        f'estrategia="{strategy}" para usar {argument}={shown(value)}'
        for strategy, argument, value in (("temporal", "ordem", ordem), ("grupo", "grupo", grupo))
        if not is_blank(value)
    ]
    if meant:
        message = f"Falta `estrategia`: sem ela o sorteio ignoraria essa coluna. Passe {' ou '.join(meant)}."
        raise error("bad_option", message)
    return "aleatoria"


def key_name(strategy: str, ordem: Any, grupo: Any, names: Collection[str]) -> str:
    """The column that the strategy goes by; blank for a random one."""
    if strategy == "aleatoria":
        return ""
    return find_column("ordem", ordem, names) if strategy == "temporal" else find_column("grupo", grupo, names)


def instants_of(name: str, column: Column) -> np.ndarray:
    check_complete(name, column)
    if column.kind in NUMERIC or isinstance(column.values.dtype, pd.PeriodDtype):
        return column.exact()
    example = column.take(slice(1)).text().to_pylist()
    raise error(
        "bad_order",
        f"`ordem` pede números ou datas, mas a coluna {shown(name)} é {KIND_NAMES[column.kind]} "
        f"(por exemplo, {shown(example[0] if example else '')}). Converta-a com pandas.to_datetime. Se veio de um "
        'arquivo com datas como 01/02/2024, diga a ordem delas: ler(..., datas="dma") ou --datas dma ("mda" para '
        "mês primeiro).",
    )


def groups_of(name: str, column: Column) -> tuple[np.ndarray, int]:
    check_complete(name, column)
    return column.groups()

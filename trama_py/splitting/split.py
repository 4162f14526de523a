"""`tr_ml_split`: check the arguments, choose the positions, mark the sides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .. import arguments
from ..errors import error, listed, shown, warn
from ..guards import checks
from ..mark.carrier import MARK, marked, typed_columns
from ..mark.mark import TEST, TRAIN, Mark, Split, encode
from ..parallel import run_all
from ..rows.duplicates import repeated_rows
from ..rows.stream import Stream
from ..table.column import Column
from ..table.frames import as_frame, check_complete, find_column
from ..table.kinds import CLASSES
from . import strategies
from .design import groups_of, instants_of, key_name, strategy_of
from .prepared import record
from .result import SplitResult, few_whole_values


def tr_ml_split(
    dados: Any,
    resposta: str = "",
    proporcao: float = 0.75,
    estratificar: bool = True,
    estrategia: str | None = None,
    ordem: str = "",
    grupo: str = "",
    seed: int = 42,
) -> SplitResult:
    """Split a table into marked training and test sides, with the rows that R draws for the same seed.

    `proporcao` is the training side's share: of the rows, or of the groups under `estrategia="grupo"`.
    `estrategia` is "aleatoria" (the default, stratified by a text, category or boolean `resposta` unless
    `estratificar` is false), "temporal" (cut along the column `ordem`) or "grupo" (whole groups of `grupo`).
    """
    frame = as_frame(dados)
    columns = typed_columns(frame)
    response = find_column("resposta", resposta, columns, trim=False)
    parent = checks.check_split(frame)
    share = arguments.share("proporcao", proporcao)
    seed = arguments.whole("seed", seed, 0)
    stratify = arguments.flag("estratificar", estratificar)
    if len(frame) < 2:
        raise error("empty_data", f"`dados` tem {len(frame)} linha(s). Para dividir, são precisas pelo menos 2.")
    check_complete(response, columns[response])
    strategy = strategy_of(estrategia, ordem, grupo)
    key = key_name(strategy, ordem, grupo, columns)

    choose: Callable[[], np.ndarray]
    stratified = strategy == "aleatoria" and stratify and columns[response].kind in CLASSES
    if strategy == "temporal":
        choose = partial(_by_time, key, columns[key], share)
    elif strategy == "grupo":
        choose = partial(_by_group, key, columns[key], share, Stream(seed))
    elif stratified:
        choose = partial(_stratified, response, columns[response], share, Stream(seed))
    else:
        choose = partial(strategies.at_random, len(frame), share, Stream(seed))
    is_test, twins = run_all([choose, partial(repeated_rows, columns.values(), len(frame))], frame.size)

    if strategy != "aleatoria":
        _warn_of_absent_classes(response, columns[response], is_test, strategy)
    elif stratify and few_whole_values(columns[response]):
        warn(
            f"`estratificar` não teve efeito: a resposta {shown(response)} é numérica e, como no R, números não são "
            f'estratificados. Se são classes, converta-a com .astype("category") (na linha de comando, --fator); '
            "se não, passe estratificar=False."
        )
    train_rows, test_rows = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    kinds = {name: column.kind for name, column in columns.items()}
    source = marked(frame, None)

    def take_test() -> tuple[pd.DataFrame, Split]:
        test = source.take(test_rows)
        return test, record(test, kinds, is_test, twins, strategy=strategy, column=key)

    (test, split), train = run_all([take_test, partial(source.take, train_rows)], frame.size)
    origin = (
        replace(parent, splits=(*parent.splits, split), grown=False, held_out=False)
        if parent
        else Mark(TRAIN, (split,))
    )
    train.attrs[MARK], test.attrs[MARK] = encode(origin), encode(replace(origin, papel=TEST, joined=()))
    return SplitResult(train, test, train_rows, test_rows, response, share, seed, stratified)


def _stratified(name: str, response: Column, share: float, stream: Stream) -> np.ndarray:
    classes, count = response.groups()
    sizes = np.bincount(classes, minlength=count)
    if sizes.min() < 2:
        alone = response.take(np.flatnonzero(sizes[classes] == 1)).text().to_pylist()
        raise error(
            "bad_target",
            f"Para estratificar, cada classe de {shown(name)} precisa de 2 linhas. Com uma só: {listed(alone)}. "
            "Junte ou remova essas classes, ou passe estratificar=False.",
        )
    return strategies.stratified(classes, sizes, share, stream)


def _by_time(name: str, column: Column, share: float) -> np.ndarray:
    instants = instants_of(name, column)
    if instants.min() == instants.max():
        message = f"A coluna {shown(name)}, de `ordem`, tem um único instante. Escolha uma que tenha dois ou mais."
        raise error("bad_order", message)
    return strategies.by_time(instants, share)


def _by_group(name: str, column: Column, share: float, stream: Stream) -> np.ndarray:
    groups, count = groups_of(name, column)
    if count < 2:
        message = f"A coluna {shown(name)}, de `grupo`, tem um único grupo. Escolha uma que tenha dois ou mais."
        raise error("bad_groups", message)
    return strategies.by_group(groups, count, share, stream)


def _warn_of_absent_classes(name: str, response: Column, is_test: np.ndarray, strategy: str) -> None:
    if response.kind not in CLASSES:
        return
    codes, labels = response.encoded()
    train, test = np.bincount(2 * codes + is_test, minlength=2 * len(labels)).reshape(-1, 2).T
    absent = [
        f"no {side} falta {listed(labels.filter((here == 0) & (there > 0)).to_pylist())}"
        for side, here, there in ((TRAIN, train, test), (TEST, test, train))
        if there[here == 0].any()
    ]
    if absent:
        way_out = "Mude `proporcao`" + (" ou `seed`." if strategy == "grupo" else " ou use um período mais longo.")
        warn(f"Nem toda classe de {shown(name)} ficou nos dois lados: {'; '.join(absent)}. {way_out}")

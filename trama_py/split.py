"""`tr_ml_split`: check the arguments, choose the positions, mark the sides."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from . import arguments, guards, strategies
from .columns import CLASSES, Column
from .design import groups_of, instants_of, key_name, strategy_of
from .errors import error, listed, shown, warn
from .fingerprints import fingerprint_jobs
from .frame import marked, typed_columns
from .keys import repeated_rows
from .mark import TEST, TRAIN, Mark, Split, TestRows
from .parallel import run_all
from .result import SplitResult, few_whole_values
from .stream import Stream
from .tables import Columns, as_frame, check_complete, columns_of, find_column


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
    parent = guards.check_split(frame)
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
    rows = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    train, test, split = _take_sides(frame, columns, rows, twins, is_test, strategy=strategy, column=key)
    splits = (*parent.splits, split) if parent else (split,)
    inherited: dict[str, Any] = {"mixed": parent.mixed, "joined": parent.joined} if parent else {}
    sides = (
        marked(train, Mark(TRAIN, splits, **inherited)),
        marked(test, Mark(TEST, splits, mixed=bool(parent and parent.mixed))),
    )
    return SplitResult(*sides, *rows, response, share, seed, stratified)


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


def _take_sides(
    frame: pd.DataFrame,
    columns: Columns,
    rows: tuple[np.ndarray, np.ndarray],
    twins: tuple[np.ndarray, np.ndarray],
    is_test: np.ndarray,
    **facts: str,
) -> tuple[pd.DataFrame, pd.DataFrame, Split]:
    """Both sides and their record. Only the first copy of each test row needs R's fingerprint."""
    train_rows, test_rows = rows
    first, n_test, n_train, train_repeats = _count_copies(test_rows, *twins, is_test)
    kinds = {name: column.kind for name, column in columns.items()}
    plain = pd.DataFrame(frame)  # Without the input's own mark and subclass.
    plain.attrs = frame.attrs
    prints = np.empty(len(first), np.uint64)

    def take_test() -> tuple[pd.DataFrame, list[Callable[[], None]]]:
        test = plain.take(test_rows)
        distinct = columns_of(test, kinds=kinds)
        if len(first) < len(test):
            distinct = {name: column.take(first) for name, column in distinct.items()}
        return test, fingerprint_jobs(distinct, prints)

    train, (test, jobs) = run_all([partial(plain.take, train_rows), take_test], frame.size)
    run_all(jobs, frame.size)
    sizes: dict[str, Any] = {"train_size": len(train), "train_distinct": len(train) - train_repeats}
    return train, test, Split.of(TestRows(prints, n_test, n_train), kinds, **sizes, **facts)


def _count_copies(
    test_rows: np.ndarray, twin_rows: np.ndarray, twin_codes: np.ndarray, is_test: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Where each distinct test row first stands in the test, its copies a side, and the repeats in training."""
    n_test, n_train = np.ones(len(test_rows), np.int64), np.zeros(len(test_rows), np.int64)
    if not len(twin_rows):
        return np.arange(len(test_rows)), n_test, n_train, 0
    in_test = is_test[twin_rows]
    train_copies, test_copies = (
        np.bincount(2 * twin_codes + in_test, minlength=2 * twin_codes.max() + 2).reshape(-1, 2).T
    )
    codes, places = twin_codes[in_test], np.searchsorted(test_rows, twin_rows[in_test])
    n_test[places] = np.where(pd.Index(codes).duplicated(), 0, test_copies[codes])
    n_train[places] = train_copies[codes]
    first = np.flatnonzero(n_test)
    return first, n_test[first], n_train[first], int(train_copies.sum() - np.count_nonzero(train_copies))

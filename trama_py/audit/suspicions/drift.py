"""`deriva`: the test differs from training by more than the design's units differ among themselves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import listed, shown
from ...table.column import Column
from .axes import calendar, instants
from .finding import Case, Finding, share
from .groups import seen_in
from .sample import Variable, numbers_of, some_rows
from .statistics import z_of_ratio

_PERIODS = 12  # Training is cut in this many, which stand as the units of a cut in time.
_LEAST_GAP, _LEAST_Z = 0.5, 4.0  # The gap is in standard deviations of a row.
_LEAST_UNSEEN = 0.05
_MOST_CLASSES = 20
_SPENT = "Este achado olhou a resposta do teste: não escolha o modelo nem a seed por ele."


def drift_findings(case: Case) -> Iterator[Finding]:
    train, test = (some_rows(len(next(iter(side.values())))) for side in (case.train, case.test))
    units = _units(case, train, test)
    for name in case.test:
        if name in case.design:
            continue
        both = Variable(_joined(case.train[name].take(train), case.test[name].take(test)))
        found = _absent_class(case, both, len(train)) if name == case.response else None
        if not found and both.numbers is None and not (case.order and calendar(name, both)):
            found = _unseen(case, name, both, units, test)
        if found := found or _shift(case, name, both, units, len(train)):
            size, evidence = found
            advice = _SPENT if name == case.response else _advice(case)
            yield Finding("deriva", (name,), f"{evidence} {advice}", size)


def _advice(case: Case) -> str:
    if case.order:
        return "A nota medirá também essa mudança: veja-a período a período, com folds(treino, ..., horizonte=...)."
    return f"Se não é de propósito, junte os lados e refaça a divisão, com {case.call()}."


def _joined(train: Column, test: Column) -> Column:
    first, second = numbers_of(train), numbers_of(test)
    if first is None or second is None:
        return Column(pd.arrays.ArrowExtensionArray(pa.concat_arrays([train.text(), test.text()])))
    return Column(np.concatenate([first, second]))


def _units(case: Case, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Each sampled row's unit, from 0, training first. No unit has rows of both sides."""
    if case.units:
        first, second = case.units[0][train], case.units[1][test]
    elif case.order:
        times = instants(case.train[case.order].take(train), case.test[case.order].take(test))
        first, second = ((Variable(Column(t)).ranks * _PERIODS * len(t) / len(train)).astype(np.intp) for t in times)
    else:
        return np.arange(len(train) + len(test))
    return pd.factorize(np.concatenate([2 * first.astype(np.int64), 2 * second.astype(np.int64) + 1]))[0]


def _absent_class(case: Case, both: Variable, cut: int) -> tuple[float, str] | None:
    if not 2 <= both.count <= (_MOST_CLASSES if both.numbers is None else 2):
        return None
    counts = np.array([np.bincount(part, minlength=both.count + 1)[:-1] for part in np.split(both.codes, [cut])])
    rows = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    expected = counts[::-1] / rows[::-1] * rows
    lacking = np.where((counts <= expected / 5) & (both.sizes * rows / rows.sum() >= 8), expected - counts, 0)
    if not lacking.any():
        return None
    side, level = np.unravel_index(lacking.argmax(), lacking.shape)
    train, test = (f"{part:.1%}".replace(".", ",") for part in (counts / rows)[:, level])
    evidence = (
        f"A classe {_level(both, int(level))} de {shown(case.response)} quase falta no {('treino', 'teste')[side]}: é "
        f"{train} do treino e {test} do teste."
    )
    if case.units and len(case.design) == 1:
        evidence += f" Use {case.call(estrategia='grupo_estratificado', grupo=case.design[0])}."
    return float(1 - counts[side, level] / expected[side, level]), evidence


def _level(both: Variable, level: int) -> str:
    return shown(both.column.take(np.flatnonzero(both.codes == level)[:1]).text()[0].as_py())


def _unseen(case: Case, name: str, both: Variable, units: np.ndarray, rows: np.ndarray) -> tuple[float, str] | None:
    """Levels that training lacks. The share of its rows whose level is in one unit alone is what to expect."""
    cut = len(units) - len(rows)
    pairs = pd.unique(units[:cut] * (both.count + 1) + both.codes[:cut])
    spread = np.bincount(pairs % (both.count + 1), minlength=both.count + 1)[both.codes]
    expected = float(((spread[:cut] <= 1 + bool(case.order)) & both.present[:cut]).mean())
    new = (spread[cut:] == 0) & both.present[cut:]
    reach = new.sum() if case.order else len(pd.unique(units[cut:][new]))
    trials = len(rows) if case.order else len(pd.unique(units[cut:]))
    by_chance = trials * max(expected, 1 / len(pd.unique(units[:cut])) * (not case.order))
    if new.mean() < 2 * expected + _LEAST_UNSEEN or reach < by_chance + _LEAST_Z * by_chance**0.5 + 3:
        return None
    test = case.test[name].take(rows)
    new &= ~seen_in(case.train[name], test)
    if new.mean() < _LEAST_UNSEEN:
        return None
    levels = listed(test.take(new).text().unique().to_pylist(), 3)
    return float(
        new.mean()
    ), f"Em {share(new.mean())} do teste, {shown(name)} tem níveis que o treino não viu: {levels}."


def _shift(case: Case, name: str, both: Variable, units: np.ndarray, cut: int) -> tuple[float, str] | None:
    """The widest gap between the sides: in being missing, in a level's share, or in a number's place or spread."""
    views = {} if both.present.all() else {"gaps": (~both.present).astype(float)}
    if both.numbers is not None:
        views |= {"place": both.ranks, "spread": np.abs(both.ranks - 0.5)}
    elif both.count < len(units) / 5:
        levels = np.argsort(-both.sizes, kind="stable")
        views |= {str(level): column for level, column in zip(levels, both.indicators().T, strict=False)}
    for view, values in views.items():
        train, test = values[:cut], values[cut:]
        gap = abs(train.mean() - test.mean())
        if gap <= _LEAST_GAP * values.std() or gap < 0.1 or _z_between_units(gap, values, units, cut) < _LEAST_Z:
            continue
        if case.order and view == "spread" and abs(np.diff([s.mean() for s in np.split(both.ranks, [cut])])) > 0.2:
            continue  # A trend, which `place` let pass.
        return min(float(gap / values.std()) / 2, 1), _described(case, name, both, view, values, cut)
    return None


def _z_between_units(gap: float, values: np.ndarray, units: np.ndarray, cut: int) -> float:
    """The gap against the variation between units of one side, which is all that the design explains."""
    sizes = np.bincount(units)
    centred = np.concatenate([part - part.mean() for part in np.split(values, [cut])])
    freedom = len(sizes) - 2
    if freedom < 2:
        return 0
    spread = float((np.bincount(units, centred) ** 2).sum() / (sizes @ sizes)) * len(sizes) / freedom
    first = int(units[:cut].max()) + 1
    weight = sum(float(part @ part / part.sum() ** 2) for part in np.split(sizes, [first]))
    error = max(spread * weight, values.var() * (1 / cut + 1 / (len(values) - cut)))
    return z_of_ratio(gap**2 / error, 1, freedom)


def _described(case: Case, name: str, both: Variable, view: str, values: np.ndarray, cut: int) -> str:
    if both.numbers is not None and view != "gaps":
        train, test = (_quartiles(side[name]) for side in (case.train, case.test))
        return f"A metade central de {shown(name)} vai de {train} no treino, e de {test} no teste."
    what = "está ausente" if view == "gaps" else f"é {_level(both, int(view))}"
    return f"{shown(name)} {what} em {share(values[:cut].mean())} do treino e em {share(values[cut:].mean())} do teste."


def _quartiles(column: Column) -> str:
    column = column.take(some_rows(len(column)))
    known = column.take(~column.missing())
    if not len(known):
        return "nada (está ausente)"
    ends = known.take(np.argsort(Variable(known).codes)[[len(known) // 4, len(known) * 3 // 4]])
    if ends.kind != "number":
        return " a ".join(ends.text().to_pylist())
    texts = (np.format_float_positional(end, 4, fractional=False, trim="-") for end in ends.numbers())
    return " a ".join(texts).replace(".", ",")

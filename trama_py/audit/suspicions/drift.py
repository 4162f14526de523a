"""`deriva`: the test differs from training by more than the design's units differ among themselves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import listed, shown
from ...language import local_number, say, to_say
from ...table.column import Column
from .axes import instants, is_calendar
from .finding import AuditedSplit, Finding
from .sample import Variable, numbers_of, seen_in, some_rows, some_rows_of
from .search import Check, Search
from .statistics import z_of_ratio

_PERIODS = 12  # Training is cut in this many, which stand as the units of a cut in time.
_LEAST_GAP = 0.5  # In standard deviations of a row.
_LEAST_Z = 4.0
_LEAST_UNSEEN = 0.05
_MOST_CLASSES = 20
_BALANCED = "grupo_estratificado"

Evidence = tuple[float, str]  # A strength from 0 to 1, and a sentence.


@dataclass(frozen=True)
class Compared:
    """One column, over the sampled rows of training and then those of the test."""

    split: AuditedSplit
    name: str
    both: Variable
    units: np.ndarray  # Each row's unit, from 0. No unit has rows of both sides.
    test_rows: np.ndarray

    @property
    def cut(self) -> int:
        """Where the test's rows begin."""
        return len(self.units) - len(self.test_rows)

    def by_side(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, [self.cut])


def drift_findings(search: Search) -> Iterator[Finding]:
    split = search.split
    train, test = some_rows_of(split.train), some_rows_of(split.test)
    units = _units(split, train, test)
    for name in split.test:
        if name in split.design:
            continue
        both = Variable(_joined(split.train[name].take(train), split.test[name].take(test)))
        column = Compared(split, name, both, units, test)
        if found := _absent_class(column) or _unseen_levels(column) or _shift(column):
            size, evidence = found
            yield Finding("deriva", (name,), f"{evidence} {_advice(split, name)}", size)


def _advice(split: AuditedSplit, name: str) -> str:
    if name == split.response:
        return say("Este achado olhou a resposta do teste: não escolha o modelo nem a seed por ele.")
    if split.design:
        return say("A nota medirá também essa diferença: veja quanto ela varia entre os folds do treino.")
    if split.response:
        return say("Se não é de propósito, junte os lados e refaça a divisão, com {call}.", call=split.call())
    return say("Se não é de propósito, junte os lados e refaça a divisão.")


def _joined(train: Column, test: Column) -> Column:
    first, second = numbers_of(train), numbers_of(test)
    if first is None or second is None:
        return Column(pd.arrays.ArrowExtensionArray(pa.concat_arrays([train.text(), test.text()])))
    return Column(np.concatenate([first, second]))


def _units(split: AuditedSplit, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    if split.units:
        first, second = split.units[0][train], split.units[1][test]
    elif split.order:
        times = instants(split.train[split.order].take(train), split.test[split.order].take(test))
        first, second = (_periods(side, len(train)) for side in times)
    else:
        return np.arange(len(train) + len(test))
    first, second = pd.factorize(first)[0], pd.factorize(second)[0]
    return np.concatenate([first, second + first.max() + 1])


def _periods(times: np.ndarray, training_rows: int) -> np.ndarray:
    """Each row's period, with as many rows to a period on either side."""
    return (Variable(Column(times)).ranks * _PERIODS * len(times) / training_rows).astype(np.intp)


def _absent_class(column: Compared) -> Evidence | None:
    """A class of the response that one side has a fifth as often as the other, or less."""
    split, both = column.split, column.both
    most_classes = _MOST_CLASSES if both.numbers is None else 2
    if column.name != split.response or not 2 <= both.count <= most_classes:
        return None
    counts = np.array([np.bincount(codes, minlength=both.count + 1)[:-1] for codes in column.by_side(both.codes)])
    rows = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shares = counts / rows
    expected = shares[::-1] * rows  # From the other side's shares.
    could_show = both.sizes * rows / rows.sum() >= 8
    lacking = np.where((counts <= expected / 5) & could_show, expected - counts, 0)
    if not lacking.any():
        return None
    side, level = np.unravel_index(lacking.argmax(), lacking.shape)
    sentences = (
        to_say("A classe {level} de {response} quase falta no treino: é {train:.1%} do treino e {test:.1%} do teste."),
        to_say("A classe {level} de {response} quase falta no teste: é {train:.1%} do treino e {test:.1%} do teste."),
    )
    train, test = shares[:, level]
    name = shown(both.name_of(int(level)))
    evidence = say(sentences[side], level=name, response=shown(split.response), train=train, test=test)
    if split.units and len(split.design) == 1 and both.numbers is None and split.recipe.estrategia != _BALANCED:
        call = split.call(estrategia=_BALANCED, grupo=split.design[0])
        evidence += " " + say("Para equilibrar as classes, use {call}.", call=call)
    return float(1 - counts[side, level] / expected[side, level]), evidence


def _unseen_levels(column: Compared) -> Evidence | None:
    """Levels that training lacks. The share of its own rows whose level is in one unit alone is what to expect."""
    split, both = column.split, column.both
    if both.numbers is not None or (split.order and is_calendar(column.name, both)):
        return None
    (train_units, test_units), (train_codes, test_codes) = column.by_side(column.units), column.by_side(both.codes)
    train_present, test_present = column.by_side(both.present)
    width = both.count + 1
    units_of_level = np.bincount(pd.unique(train_units * width + train_codes) % width, minlength=width)
    alone = 2 if split.order else 1  # A short-lived level may straddle two periods.
    expected = float(((units_of_level[train_codes] <= alone) & train_present).mean())
    new = (units_of_level[test_codes] == 0) & test_present
    if split.order:
        reached, by_chance = int(new.sum()), len(new) * expected
    else:
        reached = len(pd.unique(test_units[new]))
        by_chance = len(pd.unique(test_units)) * max(expected, 1 / len(pd.unique(train_units)))
    if new.mean() < 2 * expected + _LEAST_UNSEEN or reached < by_chance + _LEAST_Z * by_chance**0.5 + 3:
        return None
    test = split.test[column.name].take(column.test_rows)
    new &= ~seen_in(split.train[column.name], test)  # The sample of training may have missed some.
    share = float(new.mean())
    if share < _LEAST_UNSEEN:
        return None
    levels = listed(test.take(new).text().unique().to_pylist(), 3)
    sentence = to_say("Em {share:.0%} do teste, {column} tem níveis que o treino não viu: {levels}.")
    return share, say(sentence, share=share, column=shown(column.name), levels=levels)


def _shift(column: Compared) -> Evidence | None:
    """The first gap between the sides: in being missing, in a number's place or spread, or in a level's share."""
    both = column.both
    missing = (~both.present).astype(float)
    if missing.any() and (size := _gap(column, missing)):
        return size, _of_gaps(column)
    if both.numbers is not None:
        size = _gap(column, both.ranks) or _gap_in_spread(column)
        return (size, _of_quartiles(column)) if size else None
    if both.count >= len(column.units) / 5:
        return None
    for level in both.commonest_levels():
        is_level = (both.codes == level).astype(float)
        if size := _gap(column, is_level):
            train, test = (side.mean() for side in column.by_side(is_level))
            sentence = to_say("{column} é {level} em {train:.0%} do treino e em {test:.0%} do teste.")
            return size, say(
                sentence, column=shown(column.name), level=shown(both.name_of(level)), train=train, test=test
            )
    return None


def _gap_in_spread(column: Compared) -> float:
    train, test = column.by_side(column.both.ranks)
    is_a_trend = bool(column.split.order) and abs(train.mean() - test.mean()) > 0.2  # Which training already shows.
    return 0 if is_a_trend else _gap(column, np.abs(column.both.ranks - 0.5))


def _gap(column: Compared, values: np.ndarray) -> float:
    """How far apart the sides' means are, from 0 to 1; or 0 if the design explains it."""
    train, test = column.by_side(values)
    gap = abs(train.mean() - test.mean())
    if gap <= _LEAST_GAP * values.std() or gap < 0.1 or _z_between_units(column, values, gap) < _LEAST_Z:
        return 0
    return min(float(gap / values.std()) / 2, 1)


def _z_between_units(column: Compared, values: np.ndarray, gap: float) -> float:
    """The gap against the variation between units of one side, which is all that the design explains."""
    units, cut = column.units, column.cut
    sizes = np.bincount(units)
    freedom = len(sizes) - 2
    if freedom < 2:
        return 0
    centred = np.concatenate([side - side.mean() for side in column.by_side(values)])
    unit_variance = float((np.bincount(units, centred) ** 2).sum() / (sizes @ sizes)) * len(sizes) / freedom
    training_units = int(units[:cut].max()) + 1
    weight = sum(float(side @ side / side.sum() ** 2) for side in np.split(sizes, [training_units]))
    if_independent = values.var() * (1 / cut + 1 / (len(values) - cut))
    return z_of_ratio(gap**2 / max(unit_variance * weight, if_independent), 1, freedom)


def _of_gaps(column: Compared) -> str:
    train, test = (side.mean() for side in column.by_side(~column.both.present))
    sentence = to_say("{column} está ausente em {train:.0%} do treino e em {test:.0%} do teste.")
    return say(sentence, column=shown(column.name), train=train, test=test)


def _of_quartiles(column: Compared) -> str:
    train, test = (_quartiles(side[column.name]) for side in (column.split.train, column.split.test))
    if not train or not test:
        return _of_gaps(column)
    return say(
        "A metade central de {column} vai de {train_low} a {train_high} no treino, e de {test_low} a {test_high} no "
        "teste.",
        column=shown(column.name),
        train_low=train[0],
        train_high=train[1],
        test_low=test[0],
        test_high=test[1],
    )


def _quartiles(column: Column) -> list[str]:
    """The lower and the upper one; or none, if every value is missing."""
    column = column.take(some_rows(len(column)))
    known = column.take(~column.missing())
    if not len(known):
        return []
    ends = known.take(np.argsort(Variable(known).codes)[[len(known) // 4, len(known) * 3 // 4]])
    if ends.kind != "number":
        return ends.text().to_pylist()
    return [local_number(np.format_float_positional(end, 4, fractional=False, trim="-")) for end in ends.numbers()]


CHECK = Check("deriva", drift_findings, to_say("{share:.0%} da maior diferença possível"), needs_response=False)

"""`imputacao`: gaps were filled with the mean or the median of the row's own class."""

from collections.abc import Iterator

import numpy as np

from ..errors import shown
from ..language import say
from .class_counts import Counts, Fill
from .class_means import filled_means
from .class_medians import filled_medians
from .leak import Leak, quoted
from .table import SearchedTable

_MOST_ELSEWHERE = 0.3  # A median's share of the test's other classes, against its share of its own.


def fills_by_class(table: SearchedTable) -> Iterator[Leak]:
    if not len(table.classes):
        return
    for place in np.flatnonzero((table.repeats > 0) & (table.distinct >= 3)):
        name = table.names[place]
        fills = _fills(Counts(table.sample[place], table.sample_responses, table.classes, table.is_sampled))
        if fills and table.is_sampled:
            fills = _fills(Counts(table.numbers(name), table.all_responses, table.classes, is_a_sample=False))
        if fills and (not table.has_sides or _reach_the_test(table, name, fills)):
            yield _leak(table, name, fills)


def _fills(counts: Counts) -> list[Fill]:
    return filled_means(counts) or filled_medians(counts)


def _reach_the_test(table: SearchedTable, name: str, fills: list[Fill]) -> bool:
    """Whether the test has a filled row; or for medians, which are also real values, two classes' spikes."""
    column, responses = table.numbers(name)[table.held_out], table.all_responses[table.held_out]
    spikes = set()
    for fill in fills:
        has_it, in_class = column == fill.value, responses == table.classes[fill.of_class]
        rows = has_it[in_class].sum()
        if not rows:
            continue
        if fill.usual_rows is None:
            return True
        share = in_class.sum() / np.count_nonzero(table.all_responses == table.classes[fill.of_class])
        is_its_own = has_it[~in_class].sum() / np.sum(~in_class) <= _MOST_ELSEWHERE * has_it[in_class].mean()
        if is_its_own and _is_likelier(rows, share * fill.rows, than=share * (fill.usual_rows + 1)):
            spikes.add(fill.value)
    return len(spikes) >= 2


def _is_likelier(rows: int, expected: float, than: float) -> bool:
    """Whether so many rows are clearly likelier, by Poisson's law, where more are `expected`."""
    return expected > than and rows * np.log(expected / than) - (expected - than) >= 1


def _leak(table: SearchedTable, name: str, fills: list[Fill]) -> Leak:
    largest = max(fills, key=lambda fill: fill.rows)
    column = quoted(name)
    message = say(
        "As lacunas de {column} foram preenchidas conforme {response}, e agora entregam a classe: {rows} linhas da "
        "classe {level} têm {value:.6g}, que é a média ou a mediana dessa classe. Divida a tabela com as lacunas, e "
        "preencha os dois lados com um só valor, tirado do treino: {code}.",
        column=shown(name),
        response=shown(table.response),
        rows=int(largest.rows),
        level=shown(table.class_name(table.classes[largest.of_class])),
        value=float(largest.value),
        code=f"teste[{column}].fillna(treino[{column}].median())",
    )
    return Leak("imputacao", (name,), message)

"""`escala`: columns were centred, or had their gaps filled, with a mean that took in the test."""

from collections.abc import Iterator

import numpy as np

from ...errors import listed
from ...language import say, to_say
from ...leaks.table import FLOAT32_ERROR, precision, present
from ...table.column import Column
from .finding import Finding
from .search import Check, Search


def scaling_findings(search: Search) -> Iterator[Finding]:
    split = search.split
    if split.is_inner:
        return
    numbers = [name for name, column in split.test.items() if column.kind == "number" and name != split.response]
    names = [name for name in numbers if _took_in_the_test(split.on_each_side(name))]
    if names:
        message = say(
            "Parece que a média usada para centrar ou preencher {columns} incluiu as linhas do teste. É um vazamento "
            "leve, que raramente muda a nota. Para evitá-lo, divida a tabela original e ponha esses passos no modelo: "
            "proteger(make_pipeline(SimpleImputer(), StandardScaler(), modelo)).",
            columns=listed(names, 4),
        )
        yield Finding("escala", tuple(names), message, len(names) / len(split.test))


def _took_in_the_test(columns: list[Column]) -> bool:
    if columns[-1].values.dtype.kind != "f":
        return False
    sides = [present(column.numbers()) for column in columns]
    train, test, whole = sides[0], sides[-1], np.concatenate(sides)
    if min(len(train), len(test)) < 5:
        return False
    centred_with_test = _is_centred(whole) and not _is_centred(train)
    return centred_with_test or _is_centred(test) or _holds_the_mean(test, whole)


def _is_centred(values: np.ndarray) -> bool:
    """Whether the mean is far nearer to 0 than luck puts it, and not because the values are symmetric by design."""
    if not abs(values.mean()) < values.std() * (1e-4 / len(values) ** 0.5 + FLOAT32_ERROR / 3):
        return False
    return not np.isclose(values.min(), -values.max()) and precision(values) < values.std() / 1e4


def _holds_the_mean(test: np.ndarray, whole: np.ndarray) -> bool:
    """Whether a value of many decimals repeats, is in the test, and is the mean of all rows."""
    mean = whole.mean()
    fills = test[np.abs(test - mean) <= FLOAT32_ERROR * abs(mean)]
    if not len(fills) or np.count_nonzero(whole == fills[0]) < 3:
        return False
    return precision(fills[:1]) < whole.std() / 1e3 and not np.isclose(mean - whole.min(), whole.max() - mean)


CHECK = Check("escala", scaling_findings, to_say("{share:.0%} das colunas"), needs_response=False)

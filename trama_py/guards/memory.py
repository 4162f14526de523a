"""What a model remembers of the rows that it was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..mark.mark import Mark
from ..parallel import run_all
from ..rows.fingerprints import fingerprints
from ..rows.hashes import row_hashes, with_labels
from ..table.frames import Columns


@dataclass(frozen=True, eq=False, repr=False)
class Memory:
    """Up to three sorted arrays of 8 bytes a row, and the mark of the fitted table without its fingerprints."""

    rows: int
    numbered: bool  # Whether the labels ran from 0 with no gap, which says nothing of where the rows came from.
    mark: Mark | None
    kinds: dict[str, str]  # Of the predictors.
    hashes: np.ndarray  # Over the predictors.
    labelled_hashes: np.ndarray  # Over the predictors and the index label.
    print_names: list[str]
    prints: np.ndarray  # R's fingerprints over `print_names`.

    @classmethod
    def of(cls, predictors: Columns, index: pd.Index, mark: Mark | None, printed: Columns) -> "Memory":
        ordered = dict(sorted(predictors.items()))
        labels = index if ordered else index[:0]
        hashes = row_hashes(ordered.values(), len(labels))
        jobs = [lambda: np.sort(hashes), lambda: np.sort(with_labels(hashes, labels))]
        ranked, labelled = run_all(jobs, len(hashes) * len(ordered))
        prints = np.sort(fingerprints(printed, len(index) if printed else 0))
        kinds = {name: column.kind for name, column in ordered.items()}
        mark = mark and mark.without_rows()
        return cls(len(index), is_numbered(index), mark, kinds, ranked, labelled, sorted(printed), prints)

    @classmethod
    def of_batches(cls, batches: Sequence["Memory"]) -> "Memory":
        """One memory of the fits that built on each other."""
        marks = [batch.mark for batch in batches]
        mark = next(filter(None, marks), None)
        if mark and len(set(marks)) > 1:
            mark = mark.met_outsiders().pooled_with(set().union(*(other.identities for other in marks if other)))
        kinds = next((batch.kinds for batch in batches if batch.kinds), {})
        names = next((batch.print_names for batch in batches if batch.print_names), [])
        hashes = np.sort(np.concatenate([batch.hashes for batch in batches if batch.kinds == kinds]))
        labelled = np.sort(np.concatenate([batch.labelled_hashes for batch in batches if batch.kinds == kinds]))
        prints = np.sort(np.concatenate([batch.prints for batch in batches if batch.print_names == names]))
        rows, numbered = sum(batch.rows for batch in batches), any(batch.numbered for batch in batches)
        return cls(rows, numbered, mark, kinds, hashes, labelled, names, prints)


def is_numbered(index: pd.Index) -> bool:
    return index.dtype.kind in "iu" and (index.min(), index.max()) == (0, len(index) - 1)

"""A small sample of what a model predicted, by which a refit is known to be the same model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from xxhash import xxh3_64_intdigest

from ..rows.hashes import mix, with_labels
from .memory import is_numbered

# Two models that agree on this many rows score alike, whatever they do on the rest.
MOST_ROWS = 1024
_NOTHING = np.empty(0, np.uint64)


@dataclass(frozen=True)
class PredictionsSample:
    """Hashes alone, so that no value of the table is kept."""

    questions: np.ndarray  # Each stands for one kind of output on one row.
    answers: np.ndarray

    @classmethod
    def of(cls, outputs: Mapping[str, object], index: pd.Index, test_size: int) -> Self:
        """`outputs` has arrays with an item for each row of `index`, by their kind."""
        if not outputs or _lost_its_labels(index, test_size):
            return cls(_NOTHING, _NOTHING)
        keys = _row_keys(index)
        # Choosing by the key takes the same rows from the whole test and from any part of it.
        stride = np.uint64(1 + test_size // MOST_ROWS)
        rows = np.flatnonzero(keys % stride == 0)[: 2 * MOST_ROWS]
        questions = [keys[rows] ^ _text_hash(kind) for kind in outputs]
        answers = [_value_hashes(np.asarray(values)[rows]) for values in outputs.values()]
        return cls(np.concatenate(questions), np.concatenate(answers))

    @classmethod
    def of_score(cls, score: object, index: pd.Index, test_size: int, fitted_as: str) -> Self:
        """Unlike models often get the same score, so it is compared only among those `fitted_as` alike."""
        if _lost_its_labels(index, test_size):
            return cls(_NOTHING, _NOTHING)
        question = _row_keys(index).sum() ^ _text_hash(fitted_as)
        return cls(np.array([question]), _value_hashes(np.atleast_2d(np.asarray(score))))

    def agreement(self, other: "PredictionsSample") -> np.ndarray:
        """For each question that both answered, whether they answered the same."""
        _, ours, theirs = np.intersect1d(self.questions, other.questions, return_indices=True)
        return self.answers[ours] == other.answers[theirs]

    def joined(self, other: "PredictionsSample") -> "PredictionsSample":
        questions, first = np.unique(np.concatenate([self.questions, other.questions]), return_index=True)
        return PredictionsSample(questions, np.concatenate([self.answers, other.answers])[first])


def _lost_its_labels(index: pd.Index, test_size: int) -> bool:
    """Rows are known by their labels, and a part of the test that was numbered afresh could be any part."""
    return is_numbered(index) and len(index) != test_size


def _row_keys(index: pd.Index) -> np.ndarray:
    """A new number 3 is not the row that was labelled 3, so the two get different keys."""
    start = 1 if is_numbered(index) else 0
    return with_labels(np.full(len(index), start, np.uint64), index)


def _text_hash(text: str) -> np.uint64:
    return np.uint64(xxh3_64_intdigest(text.encode(errors="replace")))


def _value_hashes(values: np.ndarray) -> np.ndarray:
    hashes = np.ones(len(values), np.uint64)
    for column in np.atleast_2d(values.T):
        if column.dtype.kind == "f":
            # Threads add in any order, which moves the last digits of one model's predictions.
            with np.errstate(over="ignore"):
                cells = column.astype(np.float32).view(np.uint32).astype(np.uint64)
        else:
            cells = np.array([_text_hash(str(value)) for value in column.tolist()], np.uint64)
        mix(hashes, cells)
    return hashes

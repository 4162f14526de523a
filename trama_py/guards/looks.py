"""Looks at the test: which models were scored on it, in this process. Choosing by the test is counted, not refused."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from ..errors import error, warn
from ..language import say
from ..mark.carrier import current_mark
from ..mark.mark import TEST, TRAIN, Mark
from ..rows.hashes import row_hashes
from ..table.column import Column
from ..table.frames import AnyTable, Columns, Table, as_frame
from .memory import Memory
from .predictions_sample import MOST_ROWS, PredictionsSample

# A study compares a handful of models. More than this is a search.
MOST_LOOKS = 10
# A long simulation must not fill the memory, so only the latest tests and tables are remembered.
_MOST_REMEMBERED = 2000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")

Record = TypeVar("Record")


@dataclass(frozen=True)
class Looker:
    """A model that is being scored."""

    fit: object  # Any object that lives as long as this one fit does.
    memory: Memory
    describe: Callable[[], str]  # Its kind and its settings. That is slow for a pipeline, and needed once.


@dataclass
class _Model:
    """All the fits that predicted the same. The defaults stand for a table of predictions."""

    predictions: PredictionsSample
    description: str = "previsto"
    predictors: tuple[str, ...] = ()
    fitted_rows: int | None = None
    fitted_as: str = ""  # Its settings and its training rows.

    def is_same(self, other: "_Model", test_size: int) -> bool:
        agreement = self.predictions.agreement(other.predictions)
        if not agreement.all():
            return False
        either_is_a_table = not self.fitted_as or not other.fitted_as
        if either_is_a_table or self.fitted_as == other.fitted_as:
            return True
        # On a few rows, unlike models agree by chance.
        return len(agreement) >= min(test_size, MOST_ROWS) / 2


@dataclass
class _Splits:
    """The random splits of one table."""

    scored: set[str] = field(default_factory=set)
    has_warned: bool = False


@dataclass
class _Test:
    models: list[_Model] = field(default_factory=list)
    counted_fits: WeakValueDictionary[int, object] = field(default_factory=WeakValueDictionary)
    splits: _Splits = field(default_factory=_Splits)
    has_warned: bool = False


_lock = threading.Lock()
_tests: OrderedDict[str, _Test] = OrderedDict()
_tables: OrderedDict[tuple[int, int], _Splits] = OrderedDict()


def usos(teste: AnyTable) -> pd.DataFrame:
    """A row for each model that was scored on this test since Python started: `modelo`, `preditores` and `n`.

    A refit that predicts the same is the same model. Validation sides and inner tests are not counted.
    """
    mark = current_mark(as_frame(teste, "teste"))
    if mark is None or mark.papel == TRAIN:
        raise error("no_mark", say("Esta tabela não tem a marca de teste. Passe o teste de tr_ml_split ou de marcar."))
    models = _test_of(mark).models if _is_counted(mark) else []
    rows = [(model.description, ", ".join(model.predictors), model.fitted_rows) for model in models]
    return pd.DataFrame(rows, columns=["modelo", "preditores", "n"]).astype({"n": "Int64"})


def models_scored(mark: Mark | None) -> int:
    """How many models were scored on this test; 0 for any other table."""
    return len(_test_of(mark).models) if mark and _is_counted(mark) else 0


def count_split(columns: Columns, rows: int, mark: Mark) -> None:
    """Remember which table a random split is of. `mark` is that of its test."""
    if not _is_counted(mark):
        return
    sample = _telling_columns(columns, mark.split.recipe.resposta)
    if rows > MOST_ROWS:
        spread = np.linspace(0, rows - 1, MOST_ROWS).astype(np.intp)
        sample = [column.take(spread) for column in sample]
    content = int(row_hashes(sample, min(rows, MOST_ROWS)).sum())
    _test_of(mark).splits = _remembered(_tables, (rows, content), _Splits)


def count_predictions(looker: Looker | None, table: Table, mark: Mark | None, outputs: Mapping[str, object]) -> None:
    """Count a look, if `table` is of a test. With no `looker`, the predictions came in the table.

    `outputs` has what was predicted, under the name of scikit-learn's method, such as "predict_proba".
    """
    if mark and _is_new(looker, mark):
        predictions = PredictionsSample.of(outputs, table.index, mark.split.test_size)
        _add(_model_of(looker, predictions), looker, mark)


def count_score(looker: Looker, table: Table, mark: Mark | None, score: object) -> None:
    """As `count_predictions`, for a model that shows only its score."""
    if mark and _is_new(looker, mark):
        predictions = PredictionsSample.of_score(score, table.index, mark.split.test_size, _fitted_as(looker))
        _add(_model_of(looker, predictions), looker, mark)


def note_on_looks(mark: Mark | None) -> str:
    """What a score on this test must say, if anything. The look that passed the limit has already warned."""
    if mark is None or not _is_counted(mark):
        return ""
    test = _test_of(mark)
    return " ".join(filter(None, [_note_on_models(test), _note_on_splits(test.splits)]))


def forget_looks() -> None:
    with _lock:
        _tests.clear()
        _tables.clear()


def _telling_columns(columns: Columns, response: str) -> list[Column]:
    """The response and two columns of measurements tell one table from another, and are quick to hash."""
    measurements = [column for column in columns.values() if column.values.dtype.kind == "f"]
    if len(measurements) < 2:
        return list(columns.values())
    return [columns[response], measurements[0], measurements[-1]]


def _is_counted(mark: Mark) -> bool:
    """An inner test, like a validation side, is there to choose models by."""
    return mark.papel == TEST and len(mark.tested) == 1


def _is_new(looker: Looker | None, mark: Mark) -> bool:
    if not _is_counted(mark):
        return False
    return looker is None or id(looker.fit) not in _test_of(mark).counted_fits


def _test_of(mark: Mark) -> _Test:
    return _remembered(_tests, mark.split.identity, _Test)


def _remembered(records: OrderedDict, key: object, new: Callable[[], Record]) -> Record:
    with _lock:
        if key not in records:
            records[key] = new()
        records.move_to_end(key)
        if len(records) > _MOST_REMEMBERED:
            records.popitem(last=False)
        return records[key]


def _model_of(looker: Looker | None, predictions: PredictionsSample) -> _Model:
    if looker is None:
        return _Model(predictions)
    return _Model(predictions, _description(looker), tuple(looker.memory.kinds), looker.memory.rows, _fitted_as(looker))


def _description(looker: Looker) -> str:
    one_line = " ".join(looker.describe().split())
    return _ADDRESS.sub("", one_line)


def _fitted_as(looker: Looker) -> str:
    return f"{_description(looker)} {looker.memory.hashes.sum()}"


def _add(model: _Model, looker: Looker | None, mark: Mark) -> None:
    test = _test_of(mark)
    with _lock:
        known = next((other for other in test.models if other.is_same(model, mark.split.test_size)), None)
        if known is None:
            test.models.append(model)
        else:
            known.predictions = known.predictions.joined(model.predictions)
        if looker:
            test.counted_fits[id(looker.fit)] = looker.fit
        test.splits.scored.add(mark.split.identity)
    _warn_once(test, _note_on_models(test))
    _warn_once(test.splits, _note_on_splits(test.splits))


def _warn_once(record: _Test | _Splits, note: str) -> None:
    if note and not record.has_warned:
        record.has_warned = True
        warn(note)


def _note_on_models(test: _Test) -> str:
    if len(test.models) <= MOST_LOOKS:
        return ""
    return say(
        "{count} modelos já foram avaliados neste teste, e o melhor deles parece melhor do que é. Escolha o modelo no "
        "treino, com tr_ml_tune ou folds, e avalie no teste só o escolhido. usos(teste) lista os modelos.",
        count=len(test.models),
    )


def _note_on_splits(splits: _Splits) -> str:
    if len(splits.scored) <= MOST_LOOKS:
        return ""
    return say(
        "Os testes de {count} divisões desta tabela já foram avaliados, e o melhor resultado parece melhor do que é. "
        "Não escolha a seed pelo resultado: relate a média de todas, que repetir() calcula.",
        count=len(splits.scored),
    )

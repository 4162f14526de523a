"""Two tables, with their columns made comparable."""

import pandas as pd

from ..errors import error, listed
from ..language import say
from ..mark.access import typed_columns
from ..table.column import Column
from ..table.frames import Columns, columns_of, find_column
from ..table.kinds import NUMERIC, TIMES, kind_name


class Pair:
    """`train` and `test` hold the columns that both tables have, of a like kind. `columns` has all of each."""

    def __init__(self, train: pd.DataFrame, test: pd.DataFrame) -> None:
        if not len(train) or not len(test):
            message = say(
                "O treino tem {train} linha(s) e o teste tem {test}. Passe dois lados com linhas.",
                train=len(train),
                test=len(test),
            )
            raise error("empty_data", message)
        self.frames = train, test
        self.columns = typed_columns(train), typed_columns(test)
        self.test = _comparable(test, *self.columns)
        self.train: Columns = {name: self.columns[0][name] for name in self.test}
        if not self.test:
            message = say("O treino e o teste não têm coluna em comum, de mesmo nome e tipo. Confira os cabeçalhos.")
            raise error("bad_columns", message)

    def has(self, *names: str) -> bool:
        return all(name in side for name in names for side in self.columns)

    def joined(self, argument: str, wanted: object) -> tuple[str, Column]:
        """The name that `argument` asks for, and that column of both tables."""
        name, other = (find_column(argument, wanted, side) for side in self.columns)
        return name, end_to_end(self.columns[0][name], self.columns[1][other])

    def differences(self) -> tuple[str, ...]:
        train, test = self.columns
        notes = []
        if only := [name for name in train if name not in test]:
            notes.append(say("Só o treino tem a(s) coluna(s) {names}, que não foram comparadas.", names=listed(only)))
        if only := [name for name in test if name not in train]:
            notes.append(say("Só o teste tem a(s) coluna(s) {names}, que não foram comparadas.", names=listed(only)))
        for name in sorted((train.keys() & test.keys()) - self.test.keys()):
            note = say(
                "A coluna {column} é {train_kind} no treino e {test_kind} no teste, e não foi comparada.",
                column=repr(name),
                train_kind=kind_name(train[name].kind),
                test_kind=kind_name(test[name].kind),
            )
            notes.append(note)
        return tuple(notes)


def _comparable(test_frame: pd.DataFrame, train: Columns, test: Columns) -> Columns:
    """The test's columns, read in training's kinds where they fit. A number is never compared with a text."""
    kinds = {name: column.kind for name, column in train.items() if name in test}
    aligned = {name: test[name] for name in kinds}
    if unlike := [name for name, kind in kinds.items() if test[name].kind != kind]:
        aligned |= columns_of(test_frame, unlike, kinds)
    return {name: column for name, column in aligned.items() if (kinds[name] in NUMERIC) == (column.kind in NUMERIC)}


def end_to_end(*parts: Column) -> Column:
    """The sides' columns as one, so that their values are compared as one column's."""
    series = [pd.Series(part.values) for part in parts]
    if all(part.kind in TIMES for part in parts) and any(part.values.tz != parts[0].values.tz for part in parts):
        series = [pd.to_datetime(part, utc=True) for part in series]
    elif parts[0].kind not in TIMES and any(part.dtype != series[0].dtype for part in series):
        series = [part.astype(object) for part in series]  # As floats, large ids would merge.
    return Column(pd.concat(series, ignore_index=True).array)

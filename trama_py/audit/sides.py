"""Two tables, with their columns made comparable."""

import pandas as pd

from ..errors import error, listed
from ..mark.access import typed_columns
from ..table.column import Column
from ..table.frames import Columns, columns_of, find_column
from ..table.kinds import KIND_NAMES, NUMERIC, TIMES


class Pair:
    """`train` and `test` hold the columns that both tables have, of a like kind."""

    def __init__(self, train: pd.DataFrame, test: pd.DataFrame) -> None:
        if not (len(train) and len(test)):
            message = f"O treino tem {len(train)} linha(s) e o teste tem {len(test)}. Passe dois lados com linhas."
            raise error("empty_data", message)
        self.frames = train, test
        self.columns = first, second = typed_columns(train), typed_columns(test)
        kinds = {name: column.kind for name, column in first.items() if name in second}
        unlike = [name for name, kind in kinds.items() if second[name].kind != kind]
        aligned = {name: second[name] for name in kinds} | (columns_of(test, unlike, kinds) if unlike else {})
        self.test: Columns = {n: c for n, c in aligned.items() if (kinds[n] in NUMERIC) == (c.kind in NUMERIC)}
        self.train: Columns = {name: first[name] for name in self.test}
        if not self.test:
            message = "O treino e o teste não têm coluna em comum, de mesmo nome e tipo. Confira os cabeçalhos."
            raise error("bad_columns", message)

    def has(self, *names: str) -> bool:
        return all(name in side for name in names for side in self.columns)

    def joined(self, argument: str, wanted: object) -> tuple[str, Column]:
        """The name that `argument` asks for, and that column of both tables."""
        name, other = (find_column(argument, wanted, side) for side in self.columns)
        return name, end_to_end(self.columns[0][name], self.columns[1][other])

    def differences(self) -> tuple[str, ...]:
        train, test = self.columns
        notes = [
            f"Só o {role} tem a(s) coluna(s) {listed(only)}, que não foram comparadas."
            for role, one, other in (("treino", train, test), ("teste", test, train))
            if (only := [name for name in one if name not in other])
        ]
        notes += [
            f"A coluna {name!r} é {KIND_NAMES[train[name].kind]} no treino e {KIND_NAMES[test[name].kind]} no teste, "
            "e não foi comparada."
            for name in sorted(train.keys() & test.keys() - self.test.keys())
        ]
        return tuple(notes)


def end_to_end(*parts: Column) -> Column:
    """The training side's column followed by the test's, so that values are compared as one column's."""
    if all(part.kind in TIMES for part in parts) and parts[0].values.tz != parts[1].values.tz:
        series = [pd.Series(pd.to_datetime(part.values, utc=True)) for part in parts]
    else:
        series = [pd.Series(part.values) for part in parts]
        if series[0].dtype != series[1].dtype and parts[0].kind not in TIMES:
            series = [part.astype(object) for part in series]  # As floats, large ids would merge.
    return Column(pd.concat(series, ignore_index=True).array)

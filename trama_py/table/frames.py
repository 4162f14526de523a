"""Any table as a pandas frame, and its columns by name."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arguments import is_blank
from ..errors import error, listed, shown
from ..language import say, to_say
from .column import Column


class ArrowTable(Protocol):
    """A polars frame, a pyarrow table, a DuckDB relation."""

    @property
    def shape(self) -> tuple[int, int]: ...
    def __arrow_c_stream__(self, requested_schema: None = None) -> object: ...


AnyTable = pd.DataFrame | ArrowTable  # What a user may pass.
Table = pd.DataFrame | pd.Series  # What can carry a mark.
ArrayLike = np.ndarray | pd.api.extensions.ExtensionArray
Columns = dict[str, Column]

PANDAS_3 = int(pd.__version__.split(".")[0]) >= 3
# pandas 2 would make a Python object of every Arrow string.
TEXT_DTYPE: Any = pd.Series([""]).dtype if PANDAS_3 else pd.StringDtype("pyarrow")


def is_table(value: object) -> bool:
    """Whether `value` has named columns: Series speak Arrow too, but have none."""
    return isinstance(value, pd.DataFrame) or (hasattr(value, "__arrow_c_stream__") and not hasattr(value, "dtype"))


def as_frame(table: object, argument: str = "dados", family: str = "ml") -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        check_distinct(names_of(table), argument, family)
        return table
    arrow = _as_arrow(table, argument, family)
    check_distinct(arrow.column_names, argument, family)
    return from_arrow(arrow)


def _as_arrow(table: object, argument: str, family: str) -> pa.Table:
    if type(table).__name__ == "LazyFrame":
        message = say("`{name}` é um LazyFrame, que ainda não tem linhas. Passe {name}.collect().", name=argument)
        raise error("not_table", message, family)
    if is_table(table):
        with suppress(TypeError, pa.ArrowException):
            return pa.table(table)
    message = say(
        "`{name}` deve ser uma tabela (pandas, polars ou pyarrow), mas veio {type}. "
        "Monte uma com pandas.DataFrame(...) ou leia um arquivo com ler(caminho).",
        name=argument,
        type=type(table).__name__,
    )
    raise error("not_table", message, family)


def check_distinct(names: list[str], argument: str = "", family: str = "ml") -> None:
    """`argument` is the one that the table came in, if any."""
    if len(set(names)) == len(names):
        return
    repeated = listed(name for name, count in Counter(names).items() if count > 1)
    message = to_say("A tabela repete o nome de coluna {columns}. Dê um nome próprio a cada coluna.")
    if argument:
        message = to_say("`{name}` repete o nome de coluna {columns}. Dê um nome próprio a cada coluna.")
    raise error("bad_columns", say(message, name=argument, columns=repeated), family)


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """An Arrow table in pandas' usual dtypes, or in nullable ones where those would change a value."""
    table = table.cast(pa.schema(map(_plain_field, table.schema), table.schema.metadata))
    frame = table.to_pandas(date_as_object=False, types_mapper=_pandas_dtype)
    for name, column in zip(table.column_names, table.columns, strict=True):
        loses_its_type = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
        if column.null_count and loses_its_type and name in frame:
            nullable = pd.array(pa.array([], column.type).to_numpy(zero_copy_only=False)).dtype
            frame[name] = nullable.__from_arrow__(column)
    return frame


def _plain_field(field: pa.Field) -> pa.Field:
    """Without the string views and unsigned dictionary positions of polars, which pandas cannot work on."""
    kind = field.type
    if pa.types.is_dictionary(kind):
        kind = pa.dictionary(pa.int32(), _plain_field(field.with_type(kind.value_type)).type, kind.ordered)
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_plain_field, kind))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_plain_field(kind.value_field))
    elif pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_plain_field(kind.value_field), kind.list_size)
    elif kind == pa.string_view():
        kind = pa.large_string()
    elif kind == pa.binary_view():
        kind = pa.large_binary()
    return field.with_type(kind).with_nullable(True)


def _pandas_dtype(arrow_type: pa.DataType) -> Any:
    if arrow_type in (pa.string(), pa.large_string()):
        return TEXT_DTYPE
    return pd.ArrowDtype(arrow_type) if pa.types.is_nested(arrow_type) else None


def names_of(table: Table) -> list[str]:
    if isinstance(table, pd.Series):
        return [str(table.name)]
    return [str(name) for name in table.columns.tolist()]


def arrays_of(table: Table, names: Iterable[str] | None = None) -> dict[str, ArrayLike]:
    """The named columns (all by default), as pandas holds them."""
    if isinstance(table, pd.Series):
        return {str(table.name): table.array}
    positions = {name: position for position, name in enumerate(names_of(table))}
    # `table[name]` would build a Series, which costs more than all the work on a small column.
    read: Any = table._get_column_array
    return {name: read(positions[name]) for name in (positions if names is None else names)}


def rows_of(frame: pd.DataFrame, positions: np.ndarray) -> pd.DataFrame:
    """`frame.take`, for positions that are known to be right. On a small table it takes 40% of the time."""

    def taken(values: Any) -> Any:
        if values.ndim == 1:
            return values.take(positions)
        # pandas holds a block of columns transposed. One that came from a matrix still lies in memory row by row.
        if isinstance(values, np.ndarray) and not values.flags.c_contiguous:
            return values.T[positions].T
        return values.take(positions, axis=1)

    source: Any = frame
    blocks = [block.make_block_same_class(taken(block.values)) for block in source._mgr.blocks]
    axes = [frame.columns.view(), frame.index.take(positions)]
    manager = source._mgr.from_blocks(blocks, axes)
    return source._constructor_from_mgr(manager, manager.axes).__finalize__(frame, "take")


def columns_of(table: Table, names: Iterable[str] | None = None, kinds: Mapping[str, str] | None = None) -> Columns:
    """The named columns (all by default), of the `kinds` that the split decided, if any."""
    kinds = kinds or {}
    return {name: Column(values, kinds.get(name)) for name, values in arrays_of(table, names).items()}


def find_column(argument: str, name: object, names: Collection[str], family: str = "ml", trim: bool = True) -> str:
    """The column that `argument` names."""
    if is_blank(name):
        message = say("Informe em `{name}` o nome de uma coluna: {columns}.", name=argument, columns=listed(names))
        raise error("blank_param", message, family)
    if trim and str(name).strip() in names:
        return str(name).strip()
    if str(name) in names:
        return str(name)
    if not isinstance(name, str):
        message = to_say("`{name}` deve ser o nome de uma coluna, mas veio {value}. Há: {columns}.")
        raise error("bad_param", say(message, name=argument, value=shown(name), columns=listed(names)), family)
    raise error("unknown_column", _no_such_column(argument, name, names), family)


def _no_such_column(argument: str, name: str, names: Collection[str]) -> str:
    sentences = [say("`{name}` pede a coluna {column}, que não existe.", name=argument, column=shown(name))]
    by_plain_name = {known.strip().casefold(): known for known in names}
    if near := get_close_matches(name.strip().casefold(), by_plain_name):
        sentences.append(say("Você quis dizer {columns}?", columns=listed(by_plain_name[match] for match in near)))
    sentences.append(say("As colunas são: {columns}.", columns=listed(names, 20)))
    return " ".join(sentences)


def check_complete(name: str, column: Column) -> None:
    missing = column.missing()
    if missing.any():
        message = say(
            "A coluna {column} tem {count} valor(es) ausente(s), o primeiro na linha {row}. Preencha-os ou remova "
            "essas linhas, com dados.dropna(subset=[{column}]).",
            column=shown(name),
            count=missing.sum(),
            row=missing.argmax() + 1,
        )
        raise error("missing", message)

"""Which columns predict: those that were named, or else every sensible one, with the reason for each that is not."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..arguments import is_blank
from ..errors import error, listed, shown, warn
from ..language import say, to_say
from ..table.column import Column
from ..table.frames import Columns, find_column
from ..table.kinds import CLASSES, KIND_NAMES, TIMES
from .encoding import MOST_LEVELS

Names = str | Iterable[str]

# What readers call the nameless first column that R's write.csv and pandas' to_csv write.
_ROW_NAMES = re.compile(r"\.\.\.1|Unnamed: 0(\.\d+)?|rownames|")
# These match a name in lower case, with a space between its words.
_IDENTIFIER = re.compile(
    r"\b(id|uuid|guid|cpf|cnpj|cns)\b"
    r"|^((n|nr|nu|num|n[uú]mero) (d[aeo] )?)?(c[oó]d|c[oó]digo|code|prontu[aá]rio|matr[ií]cula|protocolo|notific\w*)\b"
    r"|^(paciente|patient|subject)$"
    r"|(id|\bcode)$"
)
_WORD_THAT_ENDS_IN_ID = re.compile(r"(aid|oid|[lq]uid|acid|lipid|solid|humid|valid|covid|grid|\bbid)$")

_FEW_VALUES = 10  # So few make a category, whatever the column is called and however rare each is.
_MANY_LEVELS = 100
# The rows that each value needs on average: of any text, under an identifier's name, and among many levels.
_ROWS_TO_A_LEVEL, _ROWS_TO_A_NAMED_VALUE, _ROWS_AMONG_MANY = 4, 10, 20

_LIKE_IDENTIFIER = to_say("parece identificador")
_LIKE_FREE_TEXT = to_say("parece identificador ou texto livre")
_THIN_LEVELS = to_say("muitas categorias, com poucas linhas em cada")
_GUESSES = (_LIKE_IDENTIFIER, _LIKE_FREE_TEXT, _THIN_LEVELS)


def named_predictors(columns: Columns, response: str, given: object) -> list[str]:
    if is_blank(given):
        return []
    if isinstance(given, str):
        given = [given] if given in columns else given.strip().removesuffix(",").split(",")
    if not isinstance(given, Iterable):
        message = to_say("`preditores` deve ser uma lista de nomes, ou nomes entre vírgulas, mas veio {value}.")
        raise error("bad_param", say(message, value=shown(given)))
    names = [str(name) if str(name) in columns else str(name).strip() for name in given]
    if "" in names or len(set(names)) < len(names):
        message = to_say("`preditores` tem um nome vazio ou repetido: {names}. Cite cada coluna uma vez.")
        raise error("bad_columns", say(message, names=listed(names)))
    for name in names:
        find_column("preditores", name, columns)
    if response in names:
        message = say("A resposta {name} está em `preditores`. Tire-a de lá.", name=shown(response))
        raise error("target_leakage", message)
    return names


def default_predictors(
    columns: Columns, response: str, reserved: Mapping[str, str], prepare: bool
) -> tuple[list[str], dict[str, str]]:
    """The predictors, and why each other column was left out. `reserved` gives that for a design's columns."""
    reasons = {
        name: reserved.get(name) or _unsuitable(name, column, prepare)
        for name, column in columns.items()
        if name != response
    }
    predictors = [name for name, reason in reasons.items() if not reason]
    left_out = {name: say(reason) for name, reason in reasons.items() if reason}
    if not predictors:
        way_out = say("Acrescente uma.")
        if left_out:
            way_out = f"{left_out_text(left_out)} {say('Para usar uma delas assim mesmo, cite-a em `preditores`.')}"
        raise error("no_predictors", f"{say('Não sobra coluna para prever a resposta.')} {way_out}")
    if guessed := {name: left_out[name] for name, reason in reasons.items() if reason in _GUESSES}:
        warn(f"{left_out_text(guessed)} {say('Para escolher as colunas, e não ver este aviso, passe `preditores`.')}")
    return predictors, left_out


def left_out_text(left_out: Mapping[str, str]) -> str:
    if not left_out:
        return ""
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(name)
    parts = (f"{listed(names, 20)} ({reason})" for reason, names in by_reason.items())
    return say("Ficaram de fora: {columns}.", columns="; ".join(parts))


def is_named_as_identifier(name: str) -> bool:
    """`id_cliente`, `ClienteId`, `patientid`, `codigo` and `NU_NOTIFIC` are; `valor_matricula` and `lipid` are not."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
    return bool(_IDENTIFIER.search(words)) and not _WORD_THAT_ENDS_IN_ID.search(words)


def warn_of_row_counters(predictors: Columns, response: str, y: np.ndarray, has_classes: bool) -> None:
    """A year or a dose may also run from row to row, so such a column stays in."""
    counters = []
    for name, column in predictors.items():
        if column.kind == "number" and _is_counter(values := column.numbers()):
            order = np.argsort(values)
            is_sorted = _classes_are_sorted(y[order]) if has_classes else _numbers_are_sorted(y[order], values[order])
            if is_sorted:
                counters.append(name)
    if counters:
        message = say(
            "O preditor {names} numera as linhas, e elas estão em ordem de {response}: ele entrega a resposta. Se é "
            "só um contador, deixe-o fora de `preditores`; se é uma medida, cite-o lá, e este aviso some.",
            names=listed(counters),
            response=shown(response),
        )
        warn(message)


def _is_counter(values: np.ndarray) -> bool:
    """Whole numbers that never repeat, though measurements this crowded would about ten times by chance."""
    for part in (values[:1000], values):  # The first rows rule out most columns.
        if not _is_whole(part) or not pd.Index(part).is_unique:
            return False
    pairs = len(values) ** 2 / 2  # Each would be a repeat with a chance of one in the values' range.
    return bool(np.ptp(values) < pairs / 10)


def _classes_are_sorted(y: np.ndarray) -> bool:
    """Whether the class changes from row to row under a tenth as often as it would by chance."""
    by_chance = len(y) * (1 - np.square(np.bincount(y) / len(y)).sum())
    return bool(np.count_nonzero(np.diff(y)) < by_chance / 10)


def _numbers_are_sorted(y: np.ndarray, counter: np.ndarray) -> bool:
    """Sorted values go one way in ragged steps, where a law of growth goes in smooth ones."""
    slopes = np.diff(y) / np.diff(counter)
    goes_one_way = slopes.min() >= 0 or slopes.max() <= 0
    return bool(goes_one_way and np.abs(np.diff(slopes)).mean() > np.abs(slopes).mean() / 2)


def _unsuitable(name: str, column: Column, prepare: bool) -> str | None:
    """The reason, not yet translated."""
    if _ROW_NAMES.fullmatch(name) and (column.kind != "number" or _is_whole(column.numbers())):
        return to_say("nomes de linha")
    if not prepare:
        return _unsuitable_as_it_is(name, column)
    if column.kind == "other":
        return KIND_NAMES[column.kind]
    if column.kind in TIMES:  # A date of discharge or of death gives the outcome away, and new dates lie beyond all.
        return to_say("data; citada em `preditores`, entra como número")
    present = column.take(~column.missing())
    if not len(present):
        return to_say("vazia")
    if column.kind in CLASSES:
        sizes = np.bincount(present.groups()[0])
        is_constant, reason = len(sizes) == 1, _unsuitable_category(name, sizes)
    else:
        values = present.numbers()
        is_constant = values.min() == values.max()
        reason = _LIKE_IDENTIFIER if _is_identifier(name, values, _ROWS_TO_A_NAMED_VALUE) else None
    if is_constant and len(present) == len(column):  # With gaps, it is a box that was ticked or not.
        return to_say("um só valor")
    return reason


def _unsuitable_as_it_is(name: str, column: Column) -> str | None:
    """Without `preparar`, every number predicts, as in R, unless it plainly tells the rows apart."""
    if column.kind in CLASSES:
        return to_say("não é número; preparar=True aceita")
    if column.kind != "number":
        return KIND_NAMES[column.kind]
    return _LIKE_IDENTIFIER if _is_identifier(name, column.numbers(), least_rows=2) else None


def _unsuitable_category(name: str, sizes: np.ndarray) -> str | None:
    levels, rows = len(sizes), sizes.sum()
    if levels == rows and rows > 1:
        return _LIKE_FREE_TEXT
    if levels <= _FEW_VALUES:
        return None
    least_rows = _ROWS_TO_A_NAMED_VALUE if is_named_as_identifier(name) else _ROWS_TO_A_LEVEL
    mostly_occur_once = (sizes == 1).mean() >= 0.75
    if rows < least_rows * levels or mostly_occur_once:
        return _LIKE_FREE_TEXT
    is_thin = levels > _MANY_LEVELS and rows < _ROWS_AMONG_MANY * levels
    if is_thin or levels > MOST_LEVELS:
        return _THIN_LEVELS
    return None


def _is_identifier(name: str, values: np.ndarray, least_rows: int) -> bool:
    """It takes both: an identifier's name, and whole numbers with under `least_rows` rows to each."""
    if not is_named_as_identifier(name) or not _is_whole(values):
        return False
    distinct = len(pd.unique(values))
    return distinct > _FEW_VALUES and len(values) < least_rows * distinct


def _is_whole(values: np.ndarray) -> bool:
    return not (values > np.floor(values)).any()  # A gap does not count against it.

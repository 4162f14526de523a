"""The mark as one text: a line of JSON, two lines of base64 for each split, and a checksum. It is only ever parsed."""

import json
from collections.abc import Mapping
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any, cast

from xxhash import xxh3_64, xxh3_64_hexdigest

from ..errors import TramaError, error, reading_a_mark
from ..language import say, to_say
from ..table.kinds import KINDS
from .facts import Recipe, SplitFacts
from .mark import ROLES, TRAIN, Mark
from .units import UNIT_TYPES, Period, Unit

MARK = "tr_ml_origem"  # Its key in `attrs`, as in R.
FORMAT = 2

# Each attribute's stored name. A recipe's are Portuguese already.
_NAMES = {
    "stack": "pilha",
    "row_roles": "papeis",
    "grown": "cresceu",
    "mixed": "mista",
    "unseen": "validacao",
    "met_validation": "viu_validacao",
    "pooled": "outras",
    "splits": "divisoes",
    "digest": "chave",
    "kinds": "tipos",
    "test_size": "teste",
    "train_size": "treino",
    "train_distinct": "distintas",
    "gap": "fora",
    "is_validation": "de_validacao",
    "copies": "copias",
    "leaks": "provas",
    "recipe": "desenho",
    "unit": "unidade",
    "names": "colunas",
    "ends": "extremos",
    "start": "inicio",
    "margin": "margem",
    "inner_end": "fim_do_treino",
    "months": "meses",
    "side": "bloco",
}


def encode(mark: Mark | None) -> str:
    """Empty for no mark."""
    if mark is None:
        return ""
    header = {"formato": FORMAT, "pilha": mark.stack} | _stored(mark)
    lines = (part.packed if part else "" for split in mark.splits for part in (split, split.unit))
    return _joined(json.dumps(header, separators=(",", ":"), default=_stored), *lines)


@lru_cache(maxsize=8)
def decode(text: str) -> Mark:
    with reading_a_mark():
        first, *lines = text.split("\n")
        header = json.loads(first)
        if header["formato"] == 1:
            lines = [line for rows in lines for line in (rows, "")]
        elif header["formato"] != FORMAT:
            message = to_say("A marca está no formato {found}, e esta versão lê até o {known}. Atualize o trama_py.")
            raise error("bad_mark", say(message, found=repr(header["formato"]), known=FORMAT))
        else:
            checksum = lines.pop()
            if checksum != xxh3_64_hexdigest(text[: text.rfind("\n")].encode()):
                raise ValueError  # `reading_a_mark` tells the user that the mark is damaged.
        splits = tuple(_split(*parts) for parts in zip(_stored_splits(header), lines[::2], lines[1::2], strict=True))
        mark = _restored(Mark, header, splits=splits)
        if mark.papel not in ROLES or not KINDS.issuperset(mark.split.kinds.values()) or mark.split.test_size < 0:
            raise ValueError
        return mark


def is_stack(text: str) -> bool:
    """Asked by every pandas operation, so it does not parse the mark."""
    return text.startswith('"pilha":true', len('{"formato":2,'))


def needs_following(text: object) -> bool:
    """Whether folds of a table with this mark have anything to keep apart: a unit, or copies."""
    if not isinstance(text, str):
        return False
    return bool(unit_names(text)) or '"cresceu":true' in text[: text.find("\n")]


def unit_names(text: str) -> tuple[str, ...]:
    """The columns of `Mark.unit`. Every pandas operation asks, so it reads the first line alone, and never fails."""
    unit = _unit_in(text[: text.find("\n")])
    return unit.names if unit else ()


def is_held_out_period(text: str) -> bool:
    """Whether it marks the test or the validation side of a split in time. It too reads the first line alone."""
    first_line = text[: text.find("\n")]
    return isinstance(_unit_in(first_line), Period) and f'"papel":"{TRAIN}"' not in first_line


@lru_cache(maxsize=64)
def _unit_in(first_line: str) -> Unit | None:
    try:
        with reading_a_mark():
            splits = tuple(_split(stored, "", "") for stored in _stored_splits(json.loads(first_line)))
            return Mark(TRAIN, splits).unit
    except TramaError:
        return None


def _stored_splits(header: Mapping[str, Any]) -> list[dict[str, Any]]:
    if header["formato"] == 1:
        return [_from_format_1(split) for split in header["divisoes"]]
    return header["divisoes"]


@lru_cache(maxsize=4)  # Equal marks share one text, which is then neither hashed nor parsed again.
def _joined(header: str, *lines: str) -> str:
    checksum = xxh3_64(header.encode())
    checksum.update(_below_header(lines))
    return "\n".join((header, *lines, checksum.hexdigest()))


@lru_cache(maxsize=1)  # Each group of a stack has a header of its own, above the same long lines.
def _below_header(lines: tuple[str, ...]) -> bytes:
    return "\n".join(("", *lines)).encode()


def _stored(part: Mark | SplitFacts | Recipe | Unit) -> dict[str, object]:
    """The fields that differ from their defaults."""
    kind = {"tipo": part.stored_name} if isinstance(part, Unit) else {}
    values = ((stored, getattr(part, name), default) for name, stored, default in _fields(cast(type, type(part))))
    return kind | {stored: value for stored, value, default in values if value != default}


@cache
def _fields(part: Any) -> list[tuple[str, str, object]]:
    return [(f.name, _NAMES.get(f.name, f.name), f.default) for f in fields(part) if f.name != "packed"]


def _restored(part: Any, stored: Mapping[str, Any], **known: object) -> Any:
    found = {f.name: stored[name] for f in fields(part) if (name := _NAMES.get(f.name, f.name)) in stored}
    return part(**{name: _with_tuples(value) for name, value in found.items()} | known)


def _with_tuples(value: object) -> object:
    """JSON gives a list for every tuple."""
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _split(stored: Mapping[str, Any], rows: str, unit_rows: str) -> SplitFacts:
    unit = None
    if stored_unit := stored.get("unidade"):
        unit = _restored(UNIT_TYPES[stored_unit["tipo"]], stored_unit, packed=unit_rows)
    return _restored(SplitFacts, stored, packed=rows, recipe=_restored(Recipe, stored.get("desenho", {})), unit=unit)


def _from_format_1(split: dict[str, Any]) -> dict[str, Any]:
    """It named a strategy and its one column, and held no unit."""
    strategy, column = split.get("estrategia", "aleatoria"), split.get("coluna")
    columns = {"grupo": [column]} if strategy == "grupo" else {"ordem": column or ""}
    return {**split, "desenho": {"estrategia": strategy, **columns}}

"""What a design holds out beyond the test's own rows: its groups, or all time from its first instant."""

import base64
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np


@dataclass(frozen=True)
class Unit:
    stored_name: ClassVar[str]
    names: tuple[str, ...]  # The columns that place a row inside it or outside.
    packed: str = field(default="", repr=False)  # What grows with the test, and so has a line of its own.


@dataclass(frozen=True)
class Groups(Unit):
    stored_name = "grupos"  # `packed` has the hash of each test group.


@dataclass(frozen=True)
class Period(Unit):
    stored_name = "periodo"
    start: float = 0  # The test's first instant, as R's number.
    margin: float = 0


UNIT_TYPES = {unit.stored_name: unit for unit in Unit.__subclasses__()}


def pack(values: np.ndarray) -> str:
    return base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes()).decode()

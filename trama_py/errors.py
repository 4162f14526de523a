"""Every error and warning that trama_py raises on purpose."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from types import FrameType, ModuleType

from .language import say

_collected: ContextVar[list[str] | None] = ContextVar("collected_warnings", default=None)


class TramaError(ValueError):
    """A deliberate error. `classe` is the name of R's condition class."""

    classe = "tr_ml_error"

    def __init__(self, mensagem: str, classe: str | None = None) -> None:
        super().__init__(mensagem)
        self.classe = classe or self.classe

    def __str__(self) -> str:
        return f"{self.args[0]} [{self.classe}]"


class LeakError(TramaError):
    """Test rows would reach a fit, or already have."""

    classe = "tr_ml_error_test_leak"


class SplitMismatchError(TramaError):
    """The model and the test come from different splits."""

    classe = "tr_ml_error_split_mismatch"


class TrainEvalError(TramaError):
    """Training rows would be scored."""

    classe = "tr_ml_error_train_eval"


class TramaWarning(UserWarning):
    """Every warning."""


def error(cause: str, message: str, family: str = "ml") -> TramaError:
    """The error of R's class `tr_<family>_error_<cause>`."""
    return TramaError(message, f"tr_{family}_error_{cause}")


@contextmanager
def reading_a_mark() -> Iterator[None]:
    """Whatever goes wrong in parsing a stored mark means that it was damaged."""
    try:
        yield
    except (TramaError, Warning, MemoryError):
        raise
    except Exception as cause:
        message = say("A marca de treino/teste está corrompida. Refaça a divisão, ou remova-a com desmarcar(tabela).")
        raise error("bad_mark", message) from cause


@contextmanager
def collecting_warnings(into: list[str]) -> Iterator[None]:
    """Inside the block, in this thread alone, our warnings go to a list and not to the user."""
    token = _collected.set(into)
    try:
        yield
    finally:
        _collected.reset(token)


def warn(message: str) -> None:
    """Warn, pointing at the user's line however deep in the package we are."""
    if (collected := _collected.get()) is not None:
        collected.append(message)
        return
    package = os.path.dirname(__file__) + os.sep
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        level += 1
    warnings.warn(message, TramaWarning, stacklevel=level)


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def listed(items: Iterable[object], most: int = 8) -> str:
    """A user's values between commas, cut short after `most`."""
    values = list(items)
    first = ", ".join(map(shown, values[:most]))
    if len(values) <= most:
        return first
    return say("{items} e mais {count}", items=first, count=len(values) - most)


def install_hint(extra: str) -> str:
    return say('Na pasta do projeto, instale o extra trama-py[{extra}] com: pip install ".[{extra}]"', extra=extra)


def from_extra(extra: str, module: str) -> ModuleType:
    """Import a module that comes with one of the package's extras."""
    try:
        return import_module(module)
    except ImportError as cause:
        missing = say("Falta o pacote {package}.", package=module.split(".")[0])
        raise error("missing_package", f"{missing} {install_hint(extra)}") from cause


def ml_extra(module: str) -> ModuleType:
    return from_extra("ml", module)

"""The command line: arguments in, a report out, and never a traceback."""

import io
import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..errors import LeakError, TramaError, TramaWarning
from ..language import say, speaking
from .parser import language_in, parse

FINE, FOUND, FAILED = range(3)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with speaking(language_in(argv)), _stopping_as_ctrl_c():
        try:
            return _run(parse(argv))
        except TramaError as cause:
            return _failed(str(cause), FOUND if isinstance(cause, LeakError) else FAILED)
        except KeyboardInterrupt:
            return _failed(say("interrompido. Nenhum arquivo ficou pela metade."))
        except MemoryError:
            return _failed(say("a memória acabou. Use uma tabela menor ou uma máquina com mais memória."))
        except BrokenPipeError:  # The reader, such as `head`, has left.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return FAILED
        except Exception as cause:
            fault = f"{type(cause).__name__}: {cause}"
            return _failed(say("falha inesperada ({fault}). Por favor, relate-a ao projeto.", fault=fault))


def _run(arguments: Namespace) -> int:
    from .commands import COMMANDS

    text = ""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TramaWarning)
        try:
            text, ok = COMMANDS[arguments.comando](arguments)
        finally:
            # Once the progress bar is gone, and before any error, whose cause they often are. Each is said once.
            for message in dict.fromkeys(str(each.message) for each in caught if each.category is TramaWarning):
                if " ".join(message.split()) not in " ".join(text.split()):
                    print(say("Aviso: {message}", message=message), file=sys.stderr)
    print(text, flush=True)
    return FINE if ok else FOUND


@contextmanager
def _stopping_as_ctrl_c() -> Iterator[None]:
    """So that other signals clean up too. One that is ignored, as under nohup, stays so."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    previous = {stop: handler for stop in stops if (handler := signal.getsignal(stop)) != signal.SIG_IGN}
    for stop in previous:
        signal.signal(stop, signal.default_int_handler)
    try:
        yield
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler)


def _failed(message: str, status: int = FAILED) -> int:
    print(say("Erro: {message}", message=message), file=sys.stderr)
    return status

"""The command line: arguments in, a report out, and never a traceback."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..errors import LeakError, TramaError, TramaWarning
from .parser import parse

FINE, FOUND, FAILED = range(3)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # So that they clean up as Ctrl-C does. One that is ignored, as under nohup, stays so.
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    previous = {stop: handler for stop in stops if (handler := signal.getsignal(stop)) != signal.SIG_IGN}
    for stop in previous:
        signal.signal(stop, signal.default_int_handler)
    try:
        arguments = parse(argv)
        from .commands import COMMANDS

        with _showing_warnings():
            text, ok = COMMANDS[arguments.comando](arguments)
        print(text, flush=True)
        return FINE if ok else FOUND
    except TramaError as cause:
        return _failed(str(cause), FOUND if isinstance(cause, LeakError) else FAILED)
    except KeyboardInterrupt:
        return _failed("interrompido. Nenhum arquivo ficou pela metade.")
    except MemoryError:
        return _failed("a memória acabou. Use uma tabela menor ou uma máquina com mais memória.")
    except BrokenPipeError:  # The reader, such as `head`, has left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception as cause:
        return _failed(f"falha inesperada ({type(cause).__name__}: {cause}). Por favor, relate-a ao projeto.")
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler)


@contextmanager
def _showing_warnings() -> Iterator[None]:
    """Once the progress bar is gone, and before any error: they are often its cause."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TramaWarning)
        try:
            yield
        finally:
            for warning in caught:
                if warning.category is TramaWarning:
                    print(f"Aviso: {warning.message}", file=sys.stderr)


def _failed(message: str, status: int = FAILED) -> int:
    print(f"Erro: {message}", file=sys.stderr)
    return status

"""The command line: arguments in, a report out, and never a traceback."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence

from ..errors import LeakError, TramaError, TramaWarning
from .parser import parse

FINE, FOUND, FAILED = range(3)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it cleans up as Ctrl-C does.
    try:
        arguments = parse(argv)
        from .commands import COMMANDS

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", TramaWarning)
            text, ok = COMMANDS[arguments.comando](arguments)
        for warning in caught:
            if warning.category is TramaWarning:
                print(f"Aviso: {warning.message}", file=sys.stderr)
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
        signal.signal(signal.SIGTERM, previous)


def _failed(message: str, status: int = FAILED) -> int:
    print(f"Erro: {message}", file=sys.stderr)
    return status

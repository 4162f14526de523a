"""A running R: the caller's own if rpy2 has already started one, or else one in a process of ours."""

import atexit
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..errors import error, install_hint
from ..files.r.parsing import unserialise
from ..files.r.vectors import RVector, serialise
from ..language import say
from . import worker

# A wheel has the R code inside the package; a checkout has it beside.
_PACKAGE = Path(__file__).parent.parent
R_CODE = next(path for path in (_PACKAGE / "r_reference", _PACKAGE.parent / "r_reference") if path.is_dir())

_INSTALL_R = "micromamba install -c conda-forge r-base 'r-cli>=3.6.4'"
_lock = threading.Lock()


class _Process:
    """Kept between calls, since R takes a second to start."""

    def __init__(self) -> None:
        self.owner = _owner()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-P", worker.__file__, str(R_CODE)]
        self._child = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        atexit.register(self.close)

    def serve(self, path: str) -> None:
        assert self._child.stdin and self._child.stdout
        with suppress(OSError):
            self._child.stdin.write(os.fsencode(path) + b"\n")
        if not self._child.stdout.read(1):
            self._child.wait()
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").strip().splitlines()
            message = say(
                "O R não respondeu ({reason}). Instale-o, por exemplo com: {command}. Se já está instalado, ponha-o no "
                "PATH ou defina R_HOME com o que `R RHOME` mostra.",
                reason=lines[-1] if lines else "",
                command=_INSTALL_R,
            )
            raise error("missing_r", message)

    def close(self) -> None:
        atexit.unregister(self.close)
        parent, _ = self.owner
        if parent == os.getpid():  # A forked child leaves it running.
            with suppress(subprocess.TimeoutExpired):
                self._child.communicate(timeout=1)  # At the end of its input R leaves, and removes its temporary files.
            self._child.kill()
            self._log.close()


_process: _Process | None = None


def _owner() -> tuple[int, dict[str, str]]:
    """A process serves one parent, and one set of the variables that choose an R and its libraries."""
    return os.getpid(), {name: value for name, value in os.environ.items() if name.startswith(("R_", "RPY2_", "PATH"))}


def ask(request: RVector) -> dict[str, RVector]:
    if find_spec("rpy2") is None:
        message = say("Falta o pacote rpy2. Instale antes o R ({command}).", command=_INSTALL_R)
        raise error("missing_package", f"{message} {install_hint('r')}")
    with _lock, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pedido.rds")
        path.write_bytes(serialise(request))
        serve = worker.start(str(R_CODE)) if "rpy2.robjects" in sys.modules else _serve_apart
        serve(str(path))
        reply = unserialise(path.read_bytes()).items()
    if "falta" in reply:
        raise error("missing_package", _lacking_in_r(reply["falta"].values[0].as_py()))
    return reply


def _lacking_in_r(package: str) -> str:
    command = f"""Rscript -e 'install.packages("{package}")'"""
    if package == "cli":
        return say("Falta no R o pacote cli, 3.6.4 ou mais novo. Instale-o com: {command}", command=command)
    return say("Falta no R o pacote {package}. Instale-o com: {command}", package=package, command=command)


def _serve_apart(path: str) -> None:
    global _process
    if _process and _process.owner != _owner():
        _process.close()
        _process = None
    process = _process or _Process()
    _process = None  # It is kept again only if it answers.
    try:
        process.serve(path)
    except BaseException:
        process.close()  # After Ctrl-C, its late reply would answer the next request.
        raise
    _process = process

"""Access to a real R. Without one the live tests are skipped, unless TRAMA_PY_REQUIRE_R is set."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

import trama_py as tr
from trama_py.bridge.session import R_CODE, ask
from trama_py.files.r.vectors import r_list


@cache
def engine():
    """Whether R answers, and its engine's name or the reason why not."""
    try:
        return True, ask(r_list({}))["motor"].values[0].as_py()
    except tr.TramaError as cause:
        return False, f"none. {cause}"


def executable(name="Rscript"):
    return str(Path(os.environ["R_HOME"], "bin", name)) if "R_HOME" in os.environ else shutil.which(name)


def rscript(code, *arguments):
    """Run R code with the reference model loaded and `arguments` in `args`; returns the printed lines."""
    prelude = (
        "args <- commandArgs(TRUE); source(args[[1]]); args <- args[-1]; say <- function(...) "
        "writeLines(as.character(c(...)))"
    )
    command = [executable(), "-", str(R_CODE / "reference.R"), *map(str, arguments)]
    done = subprocess.run(
        command,
        input=f"{prelude}\n{code}",
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "LC_ALL": "C.UTF-8"},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@cache
def missing(packages):
    return rscript("say(args[!nzchar(vapply(args, function(name) system.file(package = name), ''))])", *packages)


def require(*packages):
    works, reason = engine()
    if works and packages and missing(packages):
        works, reason = False, f"R lacks {missing(packages)}"
    if not works:
        (pytest.fail if os.environ.get("TRAMA_PY_REQUIRE_R") else pytest.skip)(f"R engine: {reason}")

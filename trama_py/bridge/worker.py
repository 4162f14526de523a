"""R, embedded through rpy2. Run as a script, it serves the requests whose paths come on its standard input.

It imports nothing of the package, and so no NumPy: once NumPy has loaded the system's C++ library, an R that
needs a newer one (conda's does) can no longer start in that process.
"""

import os
import sys
from collections.abc import Callable
from functools import cache


@cache
def start(folder: str) -> Callable[[str], object]:
    """R's `serve`, which takes the path of an RDS request and leaves its reply there."""
    from rpy2 import rinterface

    rinterface.initr()
    base = rinterface.baseenv
    home = base["new.env"](parent=base["baseenv"]())
    for name in ("reference.R", "packages.R", "engine.R"):
        base["sys.source"](os.path.join(folder, name), home)
    return home["serve"]


if __name__ == "__main__":
    done = os.dup(1)
    os.dup2(2, 1)  # Whatever R prints must not pass for the sign that a reply is ready.
    serve = start(sys.argv[1])
    for line in sys.stdin.buffer:
        serve(os.fsdecode(line[:-1]))
        os.write(done, b"\n")

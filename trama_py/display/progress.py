"""A progress bar where a person is watching, and nothing in a script's output."""

import sys
from typing import Any


def progress(title: str, total: int, delay: float = 1) -> Any:
    """A context manager with `update()`. It shows only once the work has taken `delay` seconds."""
    from tqdm import tqdm

    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    layout = "{desc} {bar} {n}/{total} [{elapsed}]"
    return tqdm(desc=title, total=total, delay=delay, disable=not watched, leave=False, bar_format=layout)

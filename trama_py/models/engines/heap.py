"""Keeping the C allocator from handing back the memory that a grower is about to ask for again."""

import numpy as np

_BLOCK_BYTES = 30_000_000


def reuse_freed_memory() -> None:
    """A grower makes and drops arrays by the thousand, and fresh pages for each would take half of its time.

    glibc keeps freed memory up to twice the largest block that it has seen freed. This one is never written to.
    """
    np.empty(_BLOCK_BYTES, np.uint8)

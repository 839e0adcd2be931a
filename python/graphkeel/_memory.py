"""A cap on memory for everything that graphkeel does."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from . import _core


@contextmanager
def memory_cap(gigabytes: float, scratch: str | os.PathLike[str] | None = None) -> Iterator[None]:
    """Keeps this thread's reading, fits and answers within `gigabytes` of memory.

    The rest goes to nameless files in the folder `scratch`: by default TMPDIR, or /var/tmp. A model
    that is fitted or loaded under the cap keeps it, whichever thread asks.

    >>> with gk.memory_cap(4):
    ...     model = gk.fit(gk.Graph("edges.csv"))
    """
    cap = _core.MemoryCap(gigabytes, scratch or "")
    try:
        yield
    finally:
        del cap

"""Two settings of the process that suit our work, held only while it runs."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_OBJECTS_PER_COLLECTION = 200_000


@contextmanager
def lean() -> Iterator[None]:
    """One BLAS thread, and few garbage collections. It also serves as a decorator.

    On matrices this small, the threads of NumPy's and SciPy's two BLAS libraries only wait for each other, and their
    number changes the last digit of a result. A workbook is some hundred thousand live objects, which the collector
    would scan again and again.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        gc.set_threshold(*thresholds)


@lru_cache(maxsize=1)
def _thread_pools(_imported: int) -> ThreadpoolController:
    """Finding them takes milliseconds, so it is done again only after an import, which may have brought another."""
    return ThreadpoolController()

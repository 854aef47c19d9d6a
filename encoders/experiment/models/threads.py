"""One job is one thread. More would crowd the other jobs, and make the last digits depend on the machine."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """Holds BLAS and OpenMP to one thread. It reaches the libraries loaded so far, so import first."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """The search takes as long as a small fit, so it is repeated only after an import."""
    return ThreadpoolController()

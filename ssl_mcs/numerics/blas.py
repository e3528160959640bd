"""A limit on the threads of linear algebra."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS to one thread. On small matrices more are slower, and they round differently."""
    limit: AbstractContextManager[Any] = _libraries().limit(limits=1, user_api="blas")
    return limit

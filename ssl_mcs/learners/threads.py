"""Independent pieces of work on several threads, each with the same result as on one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_libraries = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS to one thread. On small matrices more are slower, and they round differently."""
    limit: AbstractContextManager[Any] = _libraries().limit(limits=1, user_api="blas")
    return limit


def map_threads(
    function: Callable[[_Item], _Result], items: Sequence[_Item], n_jobs: int | None
) -> list[_Result]:
    """Return the function's result for each item, in order."""
    with one_blas_thread():
        if len(items) < 2 or effective_n_jobs(n_jobs) == 1:
            return list(map(function, items))
        with ThreadPoolExecutor(effective_n_jobs(n_jobs)) as pool:
            return list(pool.map(function, items))

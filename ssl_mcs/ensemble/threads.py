"""Independent pieces of work, on threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from joblib import effective_n_jobs
from sklearn import config_context, get_config


def run_all[Result](calls: Sequence[Callable[[], Result]], n_jobs: int | None) -> list[Result]:
    """Return the results in order. joblib's own threads take longer to wake than most calls do."""
    n_threads = 1 if n_jobs is None else min(effective_n_jobs(n_jobs), len(calls))
    if n_threads <= 1:
        return [call() for call in calls]
    settings = get_config()  # scikit-learn's belong to a thread

    def run(call: Callable[[], Result]) -> Result:
        with config_context(**settings):
            return call()

    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(run, calls))

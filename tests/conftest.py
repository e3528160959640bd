import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from tests.helpers import InProcess

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    import sklearn.svm  # noqa: F401  loads the libraries whose threads are limited

    with threadpool_limits(1):
        yield


@pytest.fixture
def executor(monkeypatch, tmp_path):
    """Work in an empty folder, and run tasks in this process."""
    in_process = InProcess()
    monkeypatch.setattr("ssl_mcs.study.make_executor", lambda *_: in_process)
    monkeypatch.chdir(tmp_path)
    return in_process

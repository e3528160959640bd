"""The stored result of each task."""

import json
from pathlib import Path

from ssl_mcs.experiment.tasks import Result, Task, digest
from ssl_mcs.experiment.versions import versions_for
from ssl_mcs.files import write_atomically

FORMAT = 1


class DamagedRecordError(Exception):
    """A record that cannot be trusted."""


def key_of(task: Task) -> str:
    """Name a task by its settings, its data and the code that runs it."""
    return digest([task, versions_for(task.spec)])[:32]


def write_record(folder: Path, key: str, task: Task, result: Result) -> None:
    """Store a result as JSON, with what produced it and a checksum."""
    body = {
        "key": key,
        "task": task._asdict(),
        "versions": versions_for(task.spec),
        "result": result,
    }
    record = {"format": FORMAT, **body, "checksum": digest(body)}
    write_atomically(folder / f"{key}.json", json.dumps(record) + "\n")


def read_record(folder: Path, key: str) -> Result | None:
    """Return a stored result, or None if there is none."""
    path = folder / f"{key}.json"
    try:
        body = json.loads(path.read_bytes())
        version, checksum = body.pop("format"), body.pop("checksum")
        if version == FORMAT and checksum == digest(body) and body["key"] == key:
            return dict(body["result"])
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise DamagedRecordError(f"{path} is damaged, and will be computed again.")

"""The stored result of each task."""

import json
from pathlib import Path

from ssl_mcs.experiment.tasks import Result, Task, digest
from ssl_mcs.files import write_atomically

FORMAT = 2  # any change to what a record holds needs a new number
_READABLE_FORMATS = (1, FORMAT)  # format 1 needs no migration


class DamagedRecordError(Exception):
    """A record that cannot be trusted."""


def write_record(folder: Path, key: str, task: Task, result: Result) -> None:
    """Store a result as JSON, with what produced it and a checksum."""
    body = {"key": key, "task": task._asdict(), "result": result}
    record = {"format": FORMAT, **body, "checksum": digest(body)}
    write_atomically(folder / f"{key}.json", json.dumps(record) + "\n")


def read_record(folder: Path, key: str) -> Result | None:
    """Return a stored result, or None if there is none."""
    path = folder / f"{key}.json"
    try:
        body = json.loads(path.read_bytes())
        version = body.pop("format")
        checksum = body.pop("checksum")
        if version in _READABLE_FORMATS and checksum == digest(body) and body["key"] == key:
            return dict(body["result"])
    except FileNotFoundError:
        return None
    except ValueError, LookupError, TypeError, AttributeError:
        pass
    raise DamagedRecordError(f"{path} is damaged, and will be computed again.")

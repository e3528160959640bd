"""The files of a pretrained model, whether it is a folder or on the Hugging Face Hub."""

import json
from pathlib import Path
from typing import Any

from ssl_mcs.encoding.hub import HubModel
from ssl_mcs.errors import InputError, shorten


class ModelFiles:
    """Finds files by their paths within the model. One that cannot be fetched is an InputError."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(name).expanduser()
        self._hub = None if self._folder.is_dir() else HubModel(name)

    def find(self, folder: str, *names: str) -> Path | None:
        """Return the first of these files that the model has in one of its folders, if any."""
        for name in names:
            if path := self._find(Path(folder, name).as_posix()):
                return path
        return None

    def require(self, folder: str, *names: str) -> Path:
        """Return the first of these files, and refuse a model that has none of them."""
        if path := self.find(folder, *names):
            return path
        wanted = " or ".join(Path(folder, name).as_posix() for name in names)
        raise InputError(f"cannot find the text model {shorten(self.name)} whole: no {wanted}")

    def settings(self, folder: str, *names: str) -> dict[str, Any]:
        """Return the settings in the first of these JSON files, or none if the model has none."""
        path = self.find(folder, *names)
        return read_json(path, dict) if path else {}

    def _find(self, file: str) -> Path | None:
        if self._hub:
            return self._hub.find(file)
        path = self._folder / file
        # A link that leads nowhere is a file that is damaged, not one that the model lacks.
        return path if path.is_file() or path.is_symlink() else None


def read_json[Value](path: Path, kind: type[Value]) -> Value:
    """Read a JSON file that holds a value of this kind."""
    try:
        value = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None
    if not isinstance(value, kind):
        raise ValueError(f"{path} holds no {kind.__name__}")
    return value

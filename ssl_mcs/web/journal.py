"""The actions that the page has accepted, kept beside the output until that holds them."""

import json
import sqlite3
from pathlib import Path

from ssl_mcs.errors import InputError
from ssl_mcs.web.messages import Action


class Journal:
    """A database that one process holds at a time. A crash leaves it for the next."""

    def __init__(self, output: Path) -> None:
        self.path = journal_path(output)
        self.path.touch(0o600)
        self._database = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
        try:
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS actions (kind TEXT, changes TEXT); COMMIT;"
            )
            stored = self._database.execute("SELECT * FROM actions ORDER BY rowid").fetchall()
        except sqlite3.Error as error:
            self._database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"{output} is being annotated by another command.") from None
            raise OSError(f"{self.path} cannot be opened: {error}") from None
        self.actions = [Action(kind, json.loads(changes)) for kind, changes in stored]

    def append(self, action: Action) -> None:
        """Put an action on the disk, or else raise `OSError` and change nothing."""
        try:
            with self._database:
                row = action.kind, json.dumps(action.changes)
                self._database.execute("INSERT INTO actions VALUES (?, ?)", row)
        except sqlite3.Error as error:
            raise OSError(str(error)) from None
        self.actions.append(action)

    def close(self, *, is_needed: bool) -> None:
        """Let go of the file, and delete it unless it holds what the output does not."""
        self._database.close()
        if not is_needed:
            self.path.unlink(missing_ok=True)


def journal_path(output: Path) -> Path:
    """Return where the journal of an output is."""
    return output.with_name(f".{output.name}.answers")

"""The process that holds the labeller: it refits and saves, while the server takes answers."""

import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import pandas as pd

from ssl_mcs.errors import InputError, describe
from ssl_mcs.labelling import wording
from ssl_mcs.labelling.clues import Terms
from ssl_mcs.labelling.guide import make_guide
from ssl_mcs.labelling.result import Labelling
from ssl_mcs.tables.cells import restore
from ssl_mcs.tables.formats.suffixes import format_suffix
from ssl_mcs.tables.table import Table
from ssl_mcs.web.journal import journal_path
from ssl_mcs.web.messages import Action, Failure, Job, Opening, Saving, Snapshot, Work
from ssl_mcs.web.output_file import OutputFile, row_keys
from ssl_mcs.web.questions import Questions, is_drawn
from ssl_mcs.web.replay import apply, replay

_SECONDS_BETWEEN_LOOKS = 1  # at an output that could not be saved, or that may have been changed
_NICENESS = 10  # so that the page comes first on a busy machine


def learn(job: Job, actions: list[Action], server: Connection) -> None:
    """Serve a server, until that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server decides when all is saved
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        _Learning(job, actions, server).run()
    except InputError as error:
        server.send(Failure(str(error), is_mistake=True))
    except EOFError, BrokenPipeError, ConnectionResetError:
        pass
    except Exception as error:
        server.send(Failure(describe(error), is_mistake=False))


def _end_with_the_server() -> None:
    """Stop at once if the server is killed, so as not to write over the next one's output."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


class _Learning:
    def __init__(self, job: Job, actions: list[Action], server: Connection) -> None:
        self._job = job
        self._actions = actions
        self._server = server
        self._output = OutputFile(job)
        self._skipped: set[str] = set()
        self._saving = Saving(-1, "")
        self._wants_audit = False
        self._is_ending = False

    def run(self) -> None:
        self._open([])
        self._refit()
        while True:
            is_saved = self._saving[:2] == (len(self._actions), "") and self._output.is_as_saved
            if not is_saved or self._is_ending:
                self._save()
            if self._server.poll(_SECONDS_BETWEEN_LOOKS):
                self._take_work()
                if not self._is_ending:
                    self._refit()

    def _open(self, notices: list[str]) -> None:
        labeller, remarks = self._output.open()
        keys = row_keys(labeller.sources)
        places = {key: place for place, key in enumerate(keys)}
        is_new = labeller.sources.table.path == self._job.table
        if is_new and any(action.changes.keys() - places.keys() for action in self._actions):
            raise InputError(
                f"{journal_path(self._job.output)} holds answers for another table, or for other "
                "options. Run that command again, name another output, or delete the file."
            )
        notices += [*remarks, *replay(labeller, self._actions, places)]
        self._labeller = labeller
        self._places = places
        self._undoable: list[Action] = []
        self._questions = Questions(labeller)
        self._terms: dict[str, Terms] = {}
        *others, table = labeller.sources.tables
        kinds = {feature.name.casefold(): feature.kind for feature in labeller.sources.columns}
        cells = _cells(table, kinds)
        suffix = format_suffix(self._job.output)
        opening = Opening(
            keys,
            table.contents.lines + 1,
            cells,
            [name for name in cells if kinds.get(name.casefold()) == "text"],
            labeller.labels,
            {name for other in others for name in other.labels.texts if name},
            table.contents.encoding if table.contents.can_copy_as(suffix) else "utf-8",
            len(self._actions),
            notices,
        )
        self._server.send(opening)

    def _take_work(self) -> None:
        while self._server.poll():
            work: Work = self._server.recv()
            for action in work.actions:
                self._apply(action)
            self._actions += work.actions
            self._skipped = work.skipped
            self._wants_audit |= work.wants_audit
            self._is_ending |= work.is_last

    def _apply(self, action: Action) -> None:
        if self._undoable and action == self._undoable[-1].undone():
            self._undoable.pop()
            self._labeller.undo()
            return
        changes = action.changes.items()
        labels = {self._places[key]: new for key, (_, new) in changes if key in self._places}
        apply(self._labeller, action.kind, labels)
        self._undoable.append(action)

    def _refit(self) -> None:
        skipped = {self._places[key] for key in self._skipped if key in self._places}
        questions, result = self._questions.renew(skipped, wants_audit=self._wants_audit)
        self._wants_audit = False
        snapshot = Snapshot(
            len(self._actions),
            make_guide(result.output.analysis, self._terms),
            questions,
            is_drawn(result),
            result.output.marks,
            result.importances.to_dict(),
            _progress(result),
        )
        self._server.send(snapshot)

    def _save(self) -> None:
        output = self._job.output
        try:
            if self._output.has_changed:
                self._open([f"Another program changed {output}, so it was read again."])
                self._refit()
            if not self._output.save(self._labeller.result(fill_asked=True)):
                return
            saving = Saving(len(self._actions), "")
        except InputError as error:
            saving = Saving(self._saving.n_actions, str(error))
        except OSError as error:
            saving = Saving(self._saving.n_actions, f"{output}: {error.strerror or error}.")
        self._saving = saving
        self._server.send(saving._replace(is_last=self._is_ending))


def _cells(table: Table, kinds: dict[str, str]) -> pd.DataFrame:
    """Return what a person can read of the rows, as text."""
    cells = {}
    for name, column in table.columns.items():
        if name != table.target and kinds.get(name.casefold()) != "vector":
            texts = pd.Series(column.distinct.texts, dtype="str").take(column.which)
            if (
                kinds.get(name.casefold()) == "text" and name in table.places
            ):  # with its line breaks
                given = table.contents.columns[table.places[name]].tolist()
                pairs = zip(given, texts, strict=True)
                texts = [_with_breaks(cell, text) for cell, text in pairs]
            cells[name] = pd.array(texts, dtype="str")
    return pd.DataFrame(cells, index=range(table.n_rows))


def _with_breaks(cell: Any, tidied: str) -> str:
    if isinstance(cell, str) and "\n" in cell:
        return restore(cell).encode(errors="replace").decode().strip()
    return tidied


def _progress(result: Labelling) -> dict[str, Any]:
    figures = result.to_dict()
    return {
        "verdict": [line.strip() for line in wording.verdict(result)],
        "basis": [line.strip() for line in wording.basis(result)] if result.interval else [],
        "nLabels": int(np.sum(result.output.texts[result.output.analysis.rows.own] != "")),
        "accuracy": figures["accuracy"],
        "interval": figures["interval"],
        "find": result.find,
        "recall": figures["recall"],
        "auditToFinish": figures["audit_to_finish"],
        "shares": [{"name": name, **share} for name, share in figures["shares"].items()],
    }

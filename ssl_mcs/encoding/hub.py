"""A model's files from the Hugging Face Hub's cache, and from the Hub where the cache has none."""

import errno
import os
import warnings
from contextlib import suppress
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import constants, hf_hub_download, model_info, try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.file_download import repo_folder_name

from ssl_mcs.errors import InputError, shorten
from ssl_mcs.files import write_atomically

_PATIENCE = 5  # seconds: a Hub that works lists a model's files well within them


class _Listing(NamedTuple):
    commit: str
    files: set[str]


class HubModel:
    """One commit of a model: the one in the cache, or else the newest."""

    def __init__(self, name: str) -> None:
        self._name = name
        try:
            folder = repo_folder_name(repo_id=name, repo_type="model")
        except HFValidationError:
            raise InputError(self._no_such_model()) from None
        self._cache = Path(constants.HF_HUB_CACHE, folder)
        reference = self._cache / "refs" / "main"
        self._commit = reference.read_text("ascii") if reference.is_file() else ""
        if not self._commit:
            self._commit = self._listing.commit
            _note(reference, self._commit)

    def find(self, file: str) -> Path | None:
        """Return the path of a file, or None if the model is known to lack it."""
        cached = try_to_load_from_cache(self._name, file, revision=self._commit)
        if isinstance(cached, str):
            return Path(cached)
        if cached is not None:  # the cache's mark for a file that the model lacks
            return None
        if self._is_taken_as_whole:
            return None
        if file not in self._listing.files:
            _note(self._cache / ".no_exist" / self._commit / file, "")
            return None
        try:
            return Path(hf_hub_download(self._name, file, revision=self._commit))
        except Exception as error:  # each version and transport has exceptions of its own
            raise InputError(self._failed_download(file, error)) from None

    @cached_property
    def _is_taken_as_whole(self) -> bool:
        """True for a copy that another program cached, if the Hub cannot say what it lacks.

        That is how a model gets to a machine without a connection. A download of ours may have
        broken off, so it is marked, and is never taken on trust.
        """
        if self._mark(self._commit).exists() or not (self._cache / "snapshots").is_dir():
            return False
        try:
            self._listing  # noqa: B018  which asks the Hub
        except InputError:
            warnings.warn(
                f"The Hugging Face Hub did not list the files of {self._name}, so the copy in "
                f"{self._cache} is taken to be whole.",
                stacklevel=1,
            )
            return True
        return False

    def _mark(self, commit: str) -> Path:
        return self._cache / ".ssl-mcs" / commit

    @cached_property
    def _listing(self) -> _Listing:
        """The commit and its files. Unlike a download, this request is not retried."""
        timeout = float(os.environ.get("HF_HUB_ETAG_TIMEOUT", _PATIENCE))
        try:
            info = model_info(self._name, revision=self._commit or None, timeout=timeout)
        except Exception as error:
            raise InputError(self._failed_listing(error)) from None
        if not (info.sha and info.siblings):
            raise InputError(self._no_such_model())
        _note(self._mark(info.sha), "")
        return _Listing(info.sha, {file.rfilename for file in info.siblings})

    def _failed_listing(self, error: Exception) -> str:
        # The Hub answers 401 for a model that does not exist, so as not to reveal private ones.
        if isinstance(error, RepositoryNotFoundError) and not isinstance(error, GatedRepoError):
            return self._no_such_model()
        if _is_refusal(error):
            return self._no_access()
        if _status(error) == HTTPStatus.NOT_FOUND and self._commit:
            return (
                "the Hugging Face Hub no longer has the version of the text model "
                f"{shorten(self._name)} that is partly cached. Delete {self._cache} and try again."
            )
        if _status(error) == HTTPStatus.NOT_FOUND:
            return self._no_such_model()
        return (
            f"cannot reach the Hugging Face Hub, and the text model {shorten(self._name)} is not "
            "known to be whole in its cache. Use it once with a connection, or name its folder. "
            f"The cause: {_cause(error)}"
        )

    def _failed_download(self, file: str, error: Exception) -> str:
        if _is_refusal(error):
            return self._no_access()
        start = f"cannot download {file} of the text model {shorten(self._name)}"
        if _is_full_disk(error):
            return f"{start}: the disk is full at {self._cache}. Make room, or set HF_HOME."
        if isinstance(error, OSError) and error.filename:
            return f"{start}: cannot write to {self._cache}: {error.strerror}. Set HF_HOME."
        return f"{start}: the download broke off. Try again. The cause: {_cause(error)}"

    def _no_such_model(self) -> str:
        return (
            f"cannot find the text model {shorten(self._name)}: there is no such folder, and no "
            "such model on the Hugging Face Hub. Name one such as "
            "sentence-transformers/all-MiniLM-L6-v2. A private model needs a token in HF_TOKEN."
        )

    def _no_access(self) -> str:
        return (
            f"no access to the text model {shorten(self._name)} on the Hugging Face Hub. Accept "
            "its terms there if it has any, and put a valid token in HF_TOKEN."
        )


def _note(path: Path, text: str) -> None:
    """Record an answer where the Hub's client would. A read-only cache only costs a request."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)


def _status(error: BaseException | None) -> int | None:
    """Return the HTTP status behind an error, which the client may have wrapped in another."""
    if error is None:
        return None
    response = getattr(error, "response", None)
    return _status(error.__cause__) if response is None else int(response.status_code)


def _is_refusal(error: Exception) -> bool:
    return _status(error) in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


def _is_full_disk(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    # The Xet transport reports the system's error as text alone.
    return os.strerror(errno.ENOSPC) in str(error)


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return first_line or type(error).__name__

"""The page's addresses, and who may use them."""

import secrets
from collections.abc import Callable
from importlib.resources import files
from threading import Condition
from typing import Any

from flask import Blueprint, Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from ssl_mcs.errors import InputError
from ssl_mcs.schema import Section
from ssl_mcs.web import review, views
from ssl_mcs.web.class_names import NearMissError
from ssl_mcs.web.session import Session, StaleError

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MOST_BYTES = 2**27  # of a request; enough for the key of every row of the largest table


class _Request(Section):
    key: str = ""
    keys: list[str] = []  # noqa: RUF012
    old: str = ""
    name: str | None = None
    is_sure: bool = False


_ACTIONS: dict[str, Callable[[Session, _Request], str]] = {
    "answer": lambda session, r: session.answer(r.key, r.name or "", is_sure=r.is_sure),
    "label": lambda session, r: session.label(r.keys, r.name, is_sure=r.is_sure),
    "rename": lambda session, r: session.rename(r.old, r.name or "", is_sure=r.is_sure),
    "skip": lambda session, r: session.skip(r.key),
    "undo": lambda session, _: session.undo(),
    "audit": lambda session, _: session.audit(),
}


def make_app(session: Session, lock: Condition, token: str, ticket: str) -> Flask:
    """Return the application. Every address starts with the token.

    The ticket leads there once. It is for the browser's command line, which other users can read.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    app.register_blueprint(_page(session, lock), url_prefix=f"/{token}")
    tickets = [ticket]

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        port = request.environ["SERVER_PORT"]
        is_own_host = request.headers.get("Host") in (f"{HOST}:{port}", f"localhost:{port}")
        if not is_own_host or request.origin not in (None, f"http://{request.host}"):
            abort(403, "This page answers only to its own address.")
        given = request.path.split("/")[1].encode()
        if tickets and secrets.compare_digest(given, ticket.encode()):
            tickets.clear()
            return redirect(f"/{token}/")
        if not secrets.compare_digest(given, token.encode()):
            abort(403, "Open the whole address that ssl-mcs annotate printed.")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        # Windows may know scripts as plain text, which a browser does not run.
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"
        return response

    app.register_error_handler(InputError, _refusal)
    app.register_error_handler(ValidationError, lambda error: ({"error": str(error)}, 400))
    return app


def _page(session: Session, lock: Condition) -> Blueprint:
    page = Blueprint("page", __name__, static_folder="static")

    def now() -> dict[str, Any]:
        return {"state": views.state(session), "question": views.question(session)}

    @page.get("/")
    def index() -> ResponseReturnValue:
        return page.send_static_file("index.html")

    @page.get("/look.css")
    def look() -> ResponseReturnValue:
        style = files("ssl_mcs.reporting").joinpath("templates/look.css").read_bytes()
        return Response(style, mimetype="text/css")

    @page.post("/state")
    def state() -> ResponseReturnValue:
        """Also tell whether the row that the page shows still needs an answer."""
        key = _Request.model_validate(request.json).key
        with lock:
            is_open = session.is_still_asked(key)
            is_audit = is_open and bool(session.snapshot.is_drawn[session.place_of(key)])
            return now() | {"isOpen": is_open, "isAudit": is_audit}

    @page.post(f"/<any({', '.join(_ACTIONS)}):action>")
    def act(action: str) -> ResponseReturnValue:
        wish = _Request.model_validate(request.json)
        with lock:
            try:
                said = _ACTIONS[action](session, wish)
            except OSError as error:
                return {"error": f"That could not be stored, and so was not taken: {error}."}, 507
            return now() | {"said": said}

    @page.post("/row")
    def row() -> ResponseReturnValue:
        with lock:
            return views.details(session, _Request.model_validate(request.json).key)

    @page.post("/rows")
    def rows() -> ResponseReturnValue:
        with lock:
            return review.page_of_rows(session, review.Filters.model_validate(request.json))

    @page.post("/keys")
    def keys() -> ResponseReturnValue:
        with lock:
            return review.keys_of_rows(session, review.Filters.model_validate(request.json))

    return page


def _refusal(error: InputError) -> ResponseReturnValue:
    meant = error.meant if isinstance(error, NearMissError) else None
    return {"error": str(error), "meant": meant, "isStale": isinstance(error, StaleError)}, 409

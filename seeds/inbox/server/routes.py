"""What each address answers."""

import base64
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import pages
from store import NotFound, Record, Store

STATIC = Path(__file__).parent / "static"
STATIC_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}
HEARTBEAT_SECONDS = 60


@dataclass
class Request:
    store: Store
    # The part of the path that the route's pattern captured.
    key: str
    fields: Record

    @property
    def id(self) -> int:
        return int(self.key)


@dataclass
class Response:
    content_type: str
    chunks: Iterable[bytes]
    status: HTTPStatus = HTTPStatus.OK
    sandboxed: bool = False


View = Callable[[Request], Response]
ROUTES: list[tuple[str, str, View]] = []


def route(method: str, pattern: str) -> Callable[[View], View]:
    def register(view: View) -> View:
        ROUTES.append((method, pattern, view))
        return view

    return register


def answer(store: Store, method: str, address: str, body: bytes) -> Response:
    path = address.partition("?")[0]
    try:
        for wanted, pattern, view in ROUTES:
            if method == wanted and (match := re.fullmatch(pattern, path)):
                return view(Request(store, "".join(match.groups()), json.loads(body or b"{}")))
        raise NotFound
    except (NotFound, FileNotFoundError):
        return as_html(pages.not_found(), HTTPStatus.NOT_FOUND)
    except (KeyError, ValueError, sqlite3.IntegrityError) as error:
        return as_json({"error": repr(error)}, HTTPStatus.BAD_REQUEST)


def as_html(page: str, status: HTTPStatus = HTTPStatus.OK) -> Response:
    return Response("text/html; charset=utf-8", [page.encode()], status)


def as_json(value: Record, status: HTTPStatus = HTTPStatus.OK) -> Response:
    return Response("application/json", [json.dumps(value, ensure_ascii=False).encode()], status)


def created(key: int) -> Response:
    return as_json({"id": key}, HTTPStatus.CREATED)


@route("GET", "/health")
def health(request: Request) -> Response:
    return as_json({"now": request.store.now()})


@route("GET", r"/static/([\w-]+\.(?:css|html|js))")
def static_file(request: Request) -> Response:
    file = STATIC / request.key
    return Response(f"{STATIC_TYPES[file.suffix]}; charset=utf-8", [file.read_bytes()])


@route("GET", "/")
def inbox_page(request: Request) -> Response:
    return as_html(pages.inbox(request.store.threads()))


@route("GET", r"/threads/(\d+)")
def thread_page(request: Request) -> Response:
    return as_html(pages.thread(request.store.thread(request.id)))


@route("GET", r"/attachments/(\d+)")
def attachment(request: Request) -> Response:
    found = request.store.attachment(request.id)
    return Response(found["type"], [found["content"]], sandboxed=True)


@route("GET", "/notes")
def notes_page(request: Request) -> Response:
    return as_html(pages.notes(request.store.notes()))


@route("GET", r"/notes/(\d+)")
def note_page(request: Request) -> Response:
    return as_html(pages.note(request.store.note(request.id)))


@route("POST", "/api/threads")
def add_thread(request: Request) -> Response:
    return created(request.store.add_thread(request.fields["subject"], request.fields["label"]))


@route("POST", r"/api/threads/(\d+)/messages")
def add_message(request: Request) -> Response:
    fields = (request.fields[name] for name in ["sender", "body", "sent_at", "unread"])
    return created(request.store.add_message(request.id, *fields))


@route("POST", r"/api/messages/(\d+)/attachments")
def add_attachment(request: Request) -> Response:
    fields = request.fields
    content = base64.b64decode(fields["content"])
    return created(request.store.add_attachment(request.id, fields["name"], fields["type"], content))


@route("POST", "/api/notes")
def add_note(request: Request) -> Response:
    return created(request.store.add_note(request.fields["title"]))


@route("GET", r"/api/notes/(\d+)")
def read_note(request: Request) -> Response:
    return as_json(request.store.note(request.id))


@route("PUT", r"/api/notes/(\d+)")
def save_note(request: Request) -> Response:
    stored, note = request.store.save_note(request.id, request.fields["base"], request.fields["body"])
    return as_json({"stored": stored, "note": note}, HTTPStatus.OK if stored else HTTPStatus.CONFLICT)


@route("POST", r"/api/notes/(\d+)/poll")
def poll_note(request: Request) -> Response:
    return as_json(request.store.deliver(request.id, request.fields["reader"], request.fields["busy"]))


@route("GET", r"/api/notes/(\d+)/events")
def note_events(request: Request) -> Response:
    def events(note: Record) -> Iterator[bytes]:
        while True:
            yield f"data: {json.dumps(note)}\n\n".encode()
            note = request.store.next_state(request.id, note, HEARTBEAT_SECONDS)

    return Response("text/event-stream", events(request.store.note(request.id)))

"""Threads and notes, kept in SQLite."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

Record = dict[str, Any]

SCHEMA = """
CREATE TABLE IF NOT EXISTS thread (id INTEGER PRIMARY KEY, subject TEXT NOT NULL, label TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS message (
    id INTEGER PRIMARY KEY, thread NOT NULL REFERENCES thread, sender TEXT NOT NULL,
    body TEXT NOT NULL, sent_at TEXT NOT NULL, unread INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS attachment (
    id INTEGER PRIMARY KEY, message NOT NULL REFERENCES message, name TEXT NOT NULL,
    type TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS note (id INTEGER PRIMARY KEY, title TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS revision (
    note NOT NULL REFERENCES note, number INTEGER NOT NULL, body TEXT NOT NULL,
    saved_at TEXT NOT NULL, PRIMARY KEY (note, number));
CREATE TABLE IF NOT EXISTS delivery (
    note NOT NULL REFERENCES note, reader TEXT NOT NULL, revision INTEGER NOT NULL,
    busy INTEGER NOT NULL, PRIMARY KEY (note, reader));
PRAGMA foreign_keys = ON;
"""


class NotFound(Exception):
    pass


class Store:
    def __init__(self, file: Path, fixed_time: str | None) -> None:
        self._db = sqlite3.connect(file, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(SCHEMA)
        self._fixed_time = fixed_time
        self._changed = threading.Condition()

    def now(self) -> str:
        return self._fixed_time or datetime.now(timezone.utc).isoformat(timespec="seconds")

    def threads(self) -> list[Record]:
        """Each thread with its latest message, newest first."""
        return self._all(
            """SELECT thread.*, sender, body, max(sent_at) AS sent_at, count(*) AS messages,
                      sum(unread) AS unread
               FROM thread JOIN message ON message.thread = thread.id
               GROUP BY thread.id ORDER BY sent_at DESC"""
        )

    def thread(self, thread: int) -> Record:
        messages = self._all("SELECT * FROM message WHERE thread = ? ORDER BY sent_at, id", thread)
        for message in messages:
            query = "SELECT id, name, type FROM attachment WHERE message = ?"
            message["attachments"] = self._all(query, message["id"])
        return self._one("SELECT * FROM thread WHERE id = ?", thread) | {"messages": messages}

    def attachment(self, attachment: int) -> Record:
        return self._one("SELECT * FROM attachment WHERE id = ?", attachment)

    def add_thread(self, subject: str, label: str) -> int:
        return self._insert("thread", subject=subject, label=label)

    def add_message(self, thread: int, sender: str, body: str, sent_at: str, unread: bool) -> int:
        return self._insert(
            "message", thread=thread, sender=sender, body=body, sent_at=sent_at, unread=unread
        )

    def add_attachment(self, message: int, name: str, content_type: str, content: bytes) -> int:
        return self._insert("attachment", message=message, name=name, type=content_type, content=content)

    def notes(self) -> list[Record]:
        return [self.note(row["id"]) for row in self._all("SELECT id FROM note ORDER BY id")]

    def note(self, note: int) -> Record:
        with self._changed:
            found = self._one("SELECT * FROM note WHERE id = ?", note)
            history = self._all("SELECT * FROM revision WHERE note = ? ORDER BY number DESC", note)
            deliveries = self._all("SELECT * FROM delivery WHERE note = ? ORDER BY reader", note)
        latest = history[0] if history else {"number": 0, "body": ""}
        return found | {
            "revision": latest["number"],
            "body": latest["body"],
            "history": history,
            "deliveries": deliveries,
        }

    def add_note(self, title: str) -> int:
        return self._insert("note", title=title)

    def save_note(self, note: int, base: int, body: str) -> tuple[bool, Record]:
        """Adds a revision, unless another came after `base`. Says which, with the note as it now is."""
        with self._transaction():
            current = self.note(note)
            if current["revision"] != base:
                return False, current
            self._db.execute("INSERT INTO revision VALUES (?, ?, ?, ?)", (note, base + 1, body, self.now()))
            saved = self.note(note)
            return True, saved

    def deliver(self, note: int, reader: str, busy: bool) -> Record:
        """Hands a reader the latest revision, and remembers that it has it."""
        with self._transaction():
            current = self.note(note)
            delivery = (note, reader, current["revision"], busy)
            self._db.execute("INSERT OR REPLACE INTO delivery VALUES (?, ?, ?, ?)", delivery)
            return current

    def next_state(self, note: int, known: Record, patience: float) -> Record:
        """The note once it differs from `known`, or as it is after `patience` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self.note(note) != known, patience)
            return self.note(note)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._changed, self._db:
            yield
            self._changed.notify_all()

    def _insert(self, table: str, **values: object) -> int:
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        with self._transaction():
            return self._db.execute(query, tuple(values.values())).lastrowid or 0

    def _all(self, query: str, *values: object) -> list[Record]:
        with self._changed:
            return [dict(row) for row in self._db.execute(query, values)]

    def _one(self, query: str, *values: object) -> Record:
        rows = self._all(query, *values)
        if not rows:
            raise NotFound
        return rows[0]

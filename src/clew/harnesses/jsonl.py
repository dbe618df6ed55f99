"""Streaming a transcript of one JSON record a line, from where the last reading stopped."""

import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from io import BufferedReader
from typing import Any

from clew.harnesses.events import Batch, Event, Header, Kind
from clew.harnesses.protocol import Json
from clew.text import one_line

MAX_LINE_BYTES = 32 << 20
BATCH_BYTES = 2 << 20
# Enough to learn whose a transcript is, so that one which is not wanted costs little.
FIRST_BATCH_BYTES = 32 << 10
FINGERPRINT_BYTES = 256
REMEMBERED_CALLS = 40
FINISHED = ("cancelled", "completed", "done")
# What a record of an unexpected shape raises in a reader.
MISSHAPEN = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


class Reading:
    """What a harness's reader fills in, record by record."""

    def __init__(self, path: str, memory: Json) -> None:
        self.path = path
        self.memory = memory  # kept from one reading to the next: ids and flags, never user text
        self.header = Header(memory.get("conversation", ""), subagent=memory.get("subagent", False))
        self.at: float = memory.get("at", 0)
        self.agent = ""
        self.events: list[Event] = []

    def stamp(self, timestamp: str | float | None) -> None:
        """Date the events that follow, by ISO text or epoch milliseconds. With none, the last date stands."""
        if isinstance(timestamp, str):
            self.at = datetime.fromisoformat(timestamp).timestamp()
        elif timestamp:
            self.at = timestamp / 1000

    def describe(self, **facts: Any) -> None:
        """Add to the header. Empty values change nothing."""
        for name, value in facts.items():
            if value and value != getattr(self.header, name):
                self.header = self.header._replace(
                    **{name: _checked(value, type(getattr(self.header, name)))}
                )

    def add(self, kind: Kind, id: str, text: str = "", body: str = "", status: int | None = None) -> None:
        status = status if status is None else _checked(status, int)
        self.events.append(
            Event(kind, str(id), self.at, _checked(text, str), _checked(body, str), status, str(self.agent))
        )

    def add_todos(self, id: str, todos: list[Json], wording: str) -> None:
        """A whole list, whose items have a status and, under the key `wording`, their text."""
        unfinished = (todo[wording] for todo in todos if todo.get("status") not in FINISHED)
        self.add("todos", id, "\n".join(map(one_line, unfinished)))

    def remember(self, table: str, key: str, call: str) -> None:
        """Tie a key to a call's id in `memory[table]`, which keeps only the latest."""
        latest = self.memory.setdefault(table, {})
        latest[key] = call
        if len(latest) > REMEMBERED_CALLS:
            del latest[next(iter(latest))]

    def batch(self, cursor: Json, size: int, misread: int) -> Batch:
        """Hand over the events so far."""
        self.memory.update(conversation=self.header.conversation, subagent=self.header.subagent, at=self.at)
        events, self.events = self.events, []
        return Batch(self.header, events, {**cursor, "memory": self.memory}, size, misread)


def read(path: str, cursor: Json, parse: Callable[[Json, Reading], None]) -> Iterator[Batch]:
    with open(path, "rb") as file:
        offset = cursor.get("offset", 0)
        if cursor.get("fingerprint") != _fingerprint(file, offset):
            offset, cursor = 0, {}  # rewritten: begin again, and what is known already is not stored twice
        reading = Reading(path, cursor.get("memory", {}))
        file.seek(offset)
        begun, misread = offset, 0
        batch_bytes = BATCH_BYTES if offset else FIRST_BATCH_BYTES
        while line := file.readline(MAX_LINE_BYTES):
            if len(line) == MAX_LINE_BYTES:
                while (rest := file.readline(BATCH_BYTES)) and not rest.endswith(b"\n"):
                    pass
                misread += 1
            elif not line.isspace():
                try:
                    parse(json.loads(line.decode("utf-8", "replace").lstrip("\ufeff")), reading)
                except MISSHAPEN:
                    if not line.endswith(b"\n"):
                        break  # still being written
                    misread += 1
            offset = file.tell()
            if offset - begun >= batch_bytes:
                yield reading.batch(_cursor(file, offset), offset - begun, misread)
                begun, misread, batch_bytes = offset, 0, BATCH_BYTES
        if offset > begun:
            yield reading.batch(_cursor(file, offset), offset - begun, misread)


def opens_with(head: bytes, field: bytes) -> bool:
    """Whether the first object has a field that matches the pattern, ahead of any object inside it."""
    opening = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return opening.startswith(b"{") and bool(re.search(field, b"".join(opening.split(b"{", 2)[1].split())))


def text_of(content: Any) -> str:
    """The text of a message's content, be it a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if isinstance(part, dict) and "text" in part)


def files_in(folder: str, suffix: str = ".jsonl", since: float = 0) -> list[str]:
    """The folder's files with that suffix, changed since then. The folder need not exist."""
    try:
        with os.scandir(folder) as entries:
            return sorted(
                entry.path
                for entry in entries
                if entry.name.endswith(suffix) and entry.is_file() and entry.stat().st_mtime >= since
            )
    except (FileNotFoundError, NotADirectoryError):
        return []


def folders_in(folder: str, prefix: str = "") -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if entry.name.startswith(prefix) and entry.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_under(folder: str, suffix: str = ".jsonl") -> Iterator[str]:
    """Likewise at any depth, parents' files first."""
    for parent, children, _ in os.walk(folder):
        children.sort()
        yield from files_in(parent, suffix)


def _checked(value: Any, expected: type) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"{expected.__name__} expected")
    return value


def _cursor(file: BufferedReader, offset: int) -> Json:
    return {"offset": offset, "fingerprint": _fingerprint(file, offset)}


def _fingerprint(file: BufferedReader, offset: int) -> int:
    """Of the bytes at both ends of what was read."""
    length = min(offset, FINGERPRINT_BYTES)
    return zlib.crc32(os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, offset - length))

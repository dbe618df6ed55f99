"""Gathering a transcript's events. What would not be safe to store is refused here, for every harness."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from clew.harnesses.events import Batch, Event, Header, Kind
from clew.harnesses.protocol import Json
from clew.redact import redact
from clew.text import encodable, one_line

LONGEST_NAME = 4096  # of a path or an id
LAST_MOMENT = 32_503_680_000  # the year 3000
# Decoded, an empty list takes twenty times its room in the file.
MOST_VALUES = 5_000_000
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
        if not timestamp:
            return
        at = datetime.fromisoformat(timestamp).timestamp() if isinstance(timestamp, str) else timestamp / 1000
        if not 0 <= at < LAST_MOMENT:
            raise ValueError("a date expected")
        self.at = at

    def describe(self, **facts: Any) -> None:
        """Add to the header. Empty values change nothing."""
        for name, value in facts.items():
            if value and value != (known := getattr(self.header, name)):
                is_name = isinstance(known, str) and name != "title"
                checked: Any = _name(value) if is_name else _checked(value, type(known))
                self.header = self.header._replace(**{name: checked})

    def add(self, kind: Kind, id: str, text: str = "", body: str = "", status: int | None = None) -> None:
        if status is not None and _checked(status, int).bit_length() > 32:
            raise ValueError("an exit code expected")
        text = _name(text) if kind in ("edit", "read") else _checked(text, str)
        body = _name(body) if kind == "command" else _checked(body, str)
        self.events.append(Event(kind, _name(str(id)), self.at, text, body, status, _name(str(self.agent))))

    def add_todos(self, id: str, todos: list[Json], wording: str) -> None:
        """A whole list, whose items have a status and, under the key `wording`, their text."""
        unfinished = (todo[wording] for todo in todos if todo.get("status") not in FINISHED)
        # Redacted here already, since some secrets are known only by the lines around them.
        self.add("todos", id, "\n".join(one_line(redact(each)) for each in unfinished))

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


Parser = Callable[[Json, Reading], None]


def decode(data: bytes) -> Any:
    if len(data) > MOST_VALUES and sum(map(data.count, b"[{,")) > MOST_VALUES:
        raise ValueError(f"it has more than {MOST_VALUES:,} commas and opening brackets")
    return json.loads(data.decode("utf-8", "replace").lstrip("\ufeff"))


def text_of(content: Any) -> str:
    """The text of a message's content, be it a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if isinstance(part, dict) and part.get("text"))


def _checked(value: Any, expected: type) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"{expected.__name__} expected")
    return value


def _name(value: Any) -> str:
    """A path or an id, which the file system and the journal will be asked about."""
    name: str = _checked(value, str)
    if "\0" in name or len(name) > LONGEST_NAME:
        raise ValueError("a path or an id expected")
    return encodable(name)

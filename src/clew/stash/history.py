"""The events that a stash tells. They come from the harness's transcript, which has more than the journal."""

import math
import os
from collections.abc import Iterator

from clew import harnesses
from clew.database import Connection
from clew.harnesses.events import Event
from clew.journal import conversations
from clew.journal.conversations import Conversation
from clew.stash import sifting

CALLS = ("command", "edit", "read", "subagent", "skill", "tool")


def is_expired(conversation: Conversation) -> bool:
    return not os.path.isfile(harnesses.file_of(conversation.transcript))


def of(db: Connection, conversation: Conversation, told: set[int]) -> Iterator[Event]:
    """Those of its stint on this work. `told` has the hashes of the events that were given already."""
    since = _time_after(db, conversation, conversation.after) if conversation.after else 0
    until = _time_after(db, conversation, conversation.until) if conversation.until else math.inf
    for event in sifting.wanted(db, conversation, _recorded(db, conversation, set(told))):
        if since <= event.at < until:
            told.add(hash(event))
            yield sifting.without_recalled(event)


def _time_after(db: Connection, conversation: Conversation, number: int) -> float:
    query = "SELECT at FROM events WHERE conversation = ? AND number > ? ORDER BY number LIMIT 1"
    at: float | None = db.execute(query, (conversation.number, number)).get
    return math.inf if at is None else at


def _recorded(
    db: Connection, conversation: Conversation, told: set[int], until: float = math.inf
) -> Iterator[Event]:
    """Forks and subagents repeat records of other transcripts, and those are given once."""
    if is_expired(conversation):
        yield from _from_journal(db, conversation)
        return
    harness = harnesses.load(conversation.harness)
    parent = conversations.get(db, conversation.forked_from)
    for source in (conversation.transcript, *harness.companions(conversation.transcript)):
        new = set()
        for batch in harness.read(source, {}):
            if parent and batch.header.forked_from and not is_expired(parent):
                yield from _recorded(db, parent, told, min(until, batch.header.forked_at))
                parent = None
            for event in batch.events:
                if event.at <= until and hash(event) not in told:
                    new.add(hash(event))
                    yield event
        told |= new


def _from_journal(db: Connection, conversation: Conversation) -> Iterator[Event]:
    query = (
        "SELECT kind, id, at, text, error, status, agent FROM events WHERE conversation = ? ORDER BY number"
    )
    for event in map(Event._make, db.execute(query, (conversation.number,))):
        yield event._replace(body="")
        if event.body:
            yield event._replace(kind="result", text="")

"""What agents tell each other."""

import os
from typing import TYPE_CHECKING, NamedTuple

from clew import text
from clew.bridge.store import Store, insert, next_id, storable
from clew.errors import ClewError, UsageError

if TYPE_CHECKING:
    from clew.bridge.presence import Agent

TYPES = ("discovery", "decision", "warning", "request", "blocker")
DEFAULT_TTL = 24 * 3600
LONGEST_TTL = 3650 * 24 * 3600
MOST_BYTES = 4000
# What one hook hands over, beside the words around it. The rest waits for the next.
BATCH_BYTES = 4000
BATCH_MESSAGES = 10


class Message(NamedTuple):
    id: int
    author: str
    type: str
    repo: str
    project: str
    visibility: str  # project, global or agent:<id>
    text: str
    details: str  # JSON, for the optional fields of `share_context`
    topic: str  # a later message on the same topic replaces this one
    at: float
    expires: float | None


def only(agent_id: str) -> str:
    return f"agent:{agent_id}"


def cleaned(words: str, what: str, most_bytes: int = MOST_BYTES) -> str:
    """Free text as the bridge keeps it: of a bounded size, and without credentials."""
    from clew.redact import redact

    if text.size(words) > most_bytes:
        raise UsageError(f"{what} is over the limit of {most_bytes} bytes; put it in a file and name that")
    return redact(storable(words)).strip()


def share(
    store: Store,
    author: "Agent",
    words: str,
    type: str = "discovery",
    visibility: str = "project",
    ttl: float = DEFAULT_TTL,
    details: str = "{}",
    topic: str = "",
) -> Message:
    """A `ttl` of 0 keeps it for good."""
    if not (words := cleaned(words, "the message")):
        raise UsageError("the message is empty")
    if not 0 <= ttl <= LONGEST_TTL:
        raise UsageError("a message's time to live must be from 0 (for good) to ten years")
    # Having a topic is also what keeps a retry from sharing it twice.
    topic = topic or os.urandom(12).hex()

    def work() -> Message:
        tidy(store)
        if same := select(store, "topic = ? AND text = ?", topic, words):
            return same[0]
        store.run("DELETE FROM bridge_messages WHERE topic = ?", topic)
        now, origin = store.now(), (author.id, type, author.repo, author.project)
        message = Message(
            next_id(store), *origin, visibility, words, details, topic, now, now + ttl if ttl else None
        )
        insert(store, "bridge_messages", [message])
        return message

    return store.atomically(work)


def notify(store: Store, agent: "Agent", what: str, paths: list[str]) -> None:
    """clew's own word to one agent."""
    words = text.shorten(f"{what} {text.join_within(sorted(paths), 600)}", 1000)
    share(store, agent._replace(id="clew"), words, "warning", only(agent.id))


def forward(store: Store, gone: "Agent", successor: "Agent") -> None:
    """What was sent to one agent alone, and never reached it."""
    readdress = "UPDATE bridge_messages SET visibility = ? WHERE visibility = ? AND id > ?"
    store.run(readdress, only(successor.id), only(gone.id), gone.heard)


def withdraw(store: Store, id: int, author: str | None) -> None:
    """Without an `author`, whoever shared it."""
    found = select(store, "id = ?", id)
    if not found or author not in (None, found[0].author):
        raise ClewError(f"you have no message {id}; `clew inbox` lists them")
    store.run("DELETE FROM bridge_messages WHERE id = ?", id)


def tidy(store: Store) -> None:
    store.run("DELETE FROM bridge_messages WHERE expires <= ?", store.now())


def select(
    store: Store, where: str, *values: object, order: str = "DESC", limit: int = 1 << 30
) -> list[Message]:
    columns = ", ".join(Message._fields)
    query = f"SELECT {columns} FROM bridge_messages WHERE {where} ORDER BY id {order} LIMIT {limit}"
    return [Message._make(row) for row in store.run(query, *values)]


def inbox(store: Store, reader: "Agent", limit: int, since: float = 0, type: str = "") -> list[Message]:
    """What the reader may see, its own messages included, the newest first. Reading uses nothing up."""
    where, values = _visible(store, reader)
    where += " AND at > ? AND ? IN ('', type)"
    return select(store, where, *values, since, type, limit=limit)


def is_due(message: Message, agent: "Agent") -> bool:
    """Whether `deliver` has yet to hand it over."""
    return message.id > agent.heard and (message.at >= agent.started or message.visibility == only(agent.id))


def deliver(store: Store, agent: "Agent") -> list[Message]:
    """What others have shared since the agent started, or with it alone, the oldest first. Each comes once."""
    where, values = _visible(store, agent)
    where += " AND id > ? AND author != ? AND (at >= ? OR visibility = ?)"
    values += (agent.heard, agent.id, agent.started, only(agent.id))
    batch = select(store, where, *values, order="ASC", limit=BATCH_MESSAGES)
    while len(batch) > 1 and sum(text.size(message.text) for message in batch) > BATCH_BYTES:
        batch.pop()
    # Of the hooks of tool calls made in parallel, only one moves the mark.
    move = "UPDATE bridge_agents SET heard = ? WHERE id = ? AND heard = ? RETURNING id"
    return batch if batch and store.run(move, batch[-1].id, agent.id, agent.heard) else []


def _visible(store: Store, reader: "Agent") -> tuple[str, tuple[object, ...]]:
    where = (
        "(expires IS NULL OR expires > ?) "
        "AND (visibility IN ('global', ?) OR repo = ? AND (visibility = 'project' OR author = ?))"
    )
    return where, (store.now(), only(reader.id), reader.repo, reader.id)

"""Taking evidence out of the journal, down to the file's bytes."""

import math
import time
from typing import Any, NamedTuple

import apsw

from clew import database
from clew.database import Connection
from clew.errors import ClewError
from clew.journal import conversations, unwanted
from clew.journal.conversations import Conversation
from clew.journal.unwanted import Rule


class Selection(NamedTuple):
    """A conversation, a repository or a text. A stretch of time stands alone, or narrows one of the first two."""

    conversation: Conversation | None = None
    repo: str = ""
    text: str = ""
    since: float = -math.inf
    until: float = math.inf


class Found(NamedTuple):
    events: int
    conversations: list[Conversation]
    transcripts: list[str]  # theirs, and their subagents'
    phrases: list[str]  # what a note would have copied from them


def find(db: Connection, selection: Selection) -> Found:
    where, values = _condition(db, selection)
    holders = f"SELECT conversation FROM events WHERE {where}"
    affected = conversations.select(db, f"number IN ({holders}) OR {_whole(selection)}", *values)
    sources = "SELECT transcript FROM sources WHERE conversation = ?"
    said = f"SELECT DISTINCT text FROM events WHERE {where} AND kind IN ('request', 'command') AND length(text) >= 20"
    return Found(
        db.execute(f"SELECT count(*) FROM events WHERE {where}", values).get,
        affected,
        [path for each in affected for (path,) in db.execute(sources, (each.number,))],
        [selection.text] if selection.text else [words for (words,) in db.execute(said, values)],
    )


def forget(db: Connection, selection: Selection) -> None:
    where, values = _condition(db, selection)
    with database.transaction(db):
        unwanted.add(db, rule := _rule(selection))
        affected = find(db, selection).conversations
        if selection.repo:
            # A transcript names only a folder, which may yet go, or become another repository.
            for conversation in affected:
                unwanted.add(db, rule._replace(scope="conversation", subject=conversation.id))
        if selection.conversation or selection.repo:
            own = f"SELECT at, digest FROM events WHERE {where} AND NOT inherited AND at"
            db.execute(f"INSERT OR IGNORE INTO forgotten_events {own}", values)
        db.execute(f"DELETE FROM events WHERE {where}", values)
        for conversation in affected:
            _tidy(db, conversation, selection)
        if selection.text:
            for column in ("title", "branch"):
                db.execute(
                    f"UPDATE conversations SET {column} = '' WHERE holds({column}, ?)", (selection.text,)
                )
    # Deleted rows are zeroed, but moved pages and the log may still hold copies.
    db.execute("VACUUM")
    try:
        db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
    except apsw.BusyError:
        raise ClewError(
            "forgotten, but another process is reading the journal's log; run this again"
        ) from None


def _condition(db: Connection, selection: Selection) -> tuple[str, tuple[Any, ...]]:
    """Over events. `_whole` uses the same numbered values."""
    db.create_scalar_function("holds", _holds, 2)
    number = selection.conversation.number if selection.conversation else 0
    where = (
        "at BETWEEN ?1 AND ?2 AND (?3 IN (0, conversation) OR inherited AND (at, digest) IN "
        "(SELECT at, digest FROM events WHERE conversation = ?3 AND NOT inherited)) "
        "AND (?4 = '' OR conversation IN (SELECT number FROM conversations WHERE repo = ?4)) "
        "AND (?5 = '' OR holds(text || char(10) || names || char(10) || error, ?5))"
    )
    return where, (selection.since, selection.until, number, selection.repo, selection.text)


def _holds(*values: object) -> bool:
    """SQLite's own `lower` knows only ASCII."""
    text, words = values
    return str(words).lower() in str(text).lower()


def _whole(selection: Selection) -> str:
    """Over conversations: those that go even if they have no events."""
    return (
        "0"
        if (selection.since, selection.until) != (-math.inf, math.inf)
        else "number = ?3 OR ?4 != '' AND repo = ?4"
    )


def _rule(selection: Selection) -> Rule:
    # Forgetting is about the past. Only a conversation, or a text, stays unwanted when it comes again.
    past = (selection.since, min(selection.until, time.time()))
    if selection.text:
        return Rule("text", unwanted.conceal(selection.text))
    if selection.conversation:
        return Rule("conversation", selection.conversation.id, selection.since, selection.until)
    return (
        Rule("repository", unwanted.conceal(selection.repo), *past)
        if selection.repo
        else Rule("dates", "", *past)
    )


def _tidy(db: Connection, conversation: Conversation, selection: Selection) -> None:
    key = (conversation.number,)
    if updated := db.execute("SELECT max(at) FROM events WHERE conversation = ?", key).get:
        title = conversation.title if selection.text else ""  # it may sum up what is gone
        conversations.update(
            db, conversation, updated=updated, revision=conversation.revision + 1, title=title
        )
    else:
        db.execute("DELETE FROM conversations WHERE number = ?", key)
        for table in ("sources", "stints", "told"):
            db.execute(f"DELETE FROM {table} WHERE conversation = ?", key)

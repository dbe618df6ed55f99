"""Taking evidence out of the journal, down to the file's bytes."""

import json
import math
import os
import time
from typing import Any, NamedTuple

import apsw

from clew import database
from clew.database import Connection
from clew.errors import ClewError
from clew.journal import conversations, unwanted
from clew.journal.conversations import Conversation
from clew.journal.unwanted import Rule

_CHOSEN = "(SELECT value FROM json_each(?3))"


class Selection(NamedTuple):
    """Some conversations, a text, or a stretch of time. The last may also narrow the first."""

    conversations: list[Conversation] | None = None
    text: str = ""
    since: float = -math.inf
    until: float = math.inf
    # Where the conversations were chosen by their place: it may have more, which are not read yet.
    repos: tuple[str, ...] = ()
    folder: str = ""

    @property
    def is_of_whole_conversations(self) -> bool:
        return self.conversations is not None and (self.since, self.until) == (-math.inf, math.inf)


class Found(NamedTuple):
    events: int
    conversations: list[Conversation]
    transcripts: list[str]  # theirs, and their subagents'
    phrases: list[str]  # what a note would have copied from them


def find(db: Connection, selection: Selection) -> Found:
    where, values = _condition(db, selection)
    holders = f"SELECT conversation FROM events WHERE {where}"
    whole = f"number IN {_CHOSEN}" if selection.is_of_whole_conversations else "false"
    affected = conversations.select(db, f"number IN ({holders}) OR {whole}", *values)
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
        for rule in _rules(selection):
            unwanted.add(db, rule)
        affected = find(db, selection).conversations
        if selection.conversations:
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
    """Over events."""
    db.create_scalar_function("holds", _holds, 2)
    chosen = (
        None if selection.conversations is None else json.dumps([c.number for c in selection.conversations])
    )
    where = (
        f"at BETWEEN ?1 AND ?2 AND (?3 IS NULL OR conversation IN {_CHOSEN} OR inherited AND (at, digest) IN "
        f"(SELECT at, digest FROM events WHERE conversation IN {_CHOSEN} AND NOT inherited)) "
        "AND (?4 = '' OR holds(text || char(10) || names || char(10) || error, ?4))"
    )
    return where, (selection.since, selection.until, chosen, selection.text)


def _holds(*values: object) -> bool:
    """SQLite's own `lower` knows only ASCII."""
    text, words = values
    return str(words).lower() in str(text).lower()


def _rules(selection: Selection) -> list[Rule]:
    if selection.text:
        return [Rule("text", unwanted.conceal(selection.text))]
    # Forgetting is about the past. Only a text, or a conversation that was named, stays unwanted in future.
    past = (selection.since, min(selection.until, time.time()))
    if selection.conversations is None:
        return [Rule("dates", "", *past)]
    places = [Rule("repository", unwanted.conceal(repo), *past) for repo in selection.repos]
    if selection.folder:
        places.append(Rule("folder", unwanted.conceal(os.path.join(selection.folder, "")), *past))
    # A transcript names only its folder, which may yet go, or become another repository.
    span = past if places else (selection.since, selection.until)
    return places + [Rule("conversation", each.id, *span) for each in selection.conversations]


def _tidy(db: Connection, conversation: Conversation, selection: Selection) -> None:
    key = (conversation.number,)
    updated = db.execute("SELECT max(at) FROM events WHERE conversation = ?", key).get or 0
    # One that is still going on keeps its session.
    if updated or (conversation.is_live and not selection.is_of_whole_conversations):
        title = conversation.title if selection.text else ""  # it may sum up what is gone
        conversations.update(
            db, conversation, updated=updated, revision=conversation.revision + 1, title=title
        )
    else:
        db.execute("DELETE FROM conversations WHERE number = ?", key)
        for table in ("sources", "stints", "told"):
            db.execute(f"DELETE FROM {table} WHERE conversation = ?", key)

"""Which conversation is running this command?"""

import os
from contextlib import suppress

import apsw

from clew import git, harnesses, processes
from clew.database import Connection
from clew.journal import conversations, ingest, unwanted
from clew.journal.conversations import Conversation


def identify(db: Connection, given_id: str, cwd: str, over_mcp: bool) -> Conversation | None:
    """By the call's own metadata, else a variable that does not go stale, else the nearest harness above."""
    if given_id:
        found = _by_id(db, given_id, cwd)
    elif over_mcp:
        found = _by_ancestor(db)  # a server outlives /clear, and its variables do not follow
    else:
        found = _by_variable(db, cwd) or _by_ancestor(db)
    return refreshed(db, found) if found else None


def refreshed(db: Connection, conversation: Conversation) -> Conversation:
    """With what its transcript has gained, unless the journal is read-only, as it is in a sandbox."""
    with suppress(apsw.ReadOnlyError):
        if (repo := git.locate(conversation.root)).id != conversation.repo:
            conversations.follow_repository(db, repo)
        harness = harnesses.load(conversation.harness)
        ingest.catch_up(db, harness, conversation.transcript, unwanted.excluded_folders())
    return conversations.get(db, conversation.number) or conversation


def _by_id(db: Connection, id: str, cwd: str) -> Conversation | None:
    if not conversations.by_id(db, id):  # no hook fired for it
        with suppress(apsw.ReadOnlyError):
            ingest.catch_up_nearby(db, cwd, git.locate(cwd))
    return conversations.by_id(db, id)


def _by_variable(db: Connection, cwd: str) -> Conversation | None:
    if not any(name.endswith("SESSION_ID") for name in os.environ):
        return None
    ids = (os.environ.get(harnesses.load(name).CONVERSATION_VARIABLE) for name in harnesses.NAMES)
    named = [found for id in ids if id and (found := _by_id(db, id, cwd))]
    # One agent started from another's shell inherits its variable, and began later.
    return max(named, key=lambda conversation: conversation.number, default=None)


def _by_ancestor(db: Connection) -> Conversation | None:
    for process in processes.ancestors():
        where = "pid != 0 AND pid = ? AND pid_started = ?"
        if held := conversations.select(db, where, process.pid, process.started):
            current = [found for found in held if found.own_process and not found.ended]
            return current[0] if len(current) == 1 else None
    return None

"""Which files each conversation changed, by its own evidence and never by a file's time."""

import fnmatch
import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clew import harnesses
from clew.database import Connection
from clew.git import Repo
from clew.harnesses.events import NOT_RUN
from clew.journal import conversations, ingest, mentions
from clew.journal.conversations import Conversation
from clew.stash import plumbing

NEW, CHANGED, DELETED = "new", "changed", "deleted"


class Touch(NamedTuple):
    path: str  # relative to the worktree if it lies inside
    at: float
    event: int  # tells it from any other at that time, also in a fork's copy
    how: str  # "edit", "read", "shell" for a glob or folder that a command changed, or "named"


def _placed(repo: Repo, root: str, path: str) -> str:
    return os.path.join(root, path).removeprefix(repo.root + "/")


def of(db: Connection, repo: Repo, conversation: Conversation, only_changes: bool = False) -> Iterator[Touch]:
    query = (
        "SELECT kind, text, at, digest FROM events WHERE conversation = ? AND number > ? AND number <= ? AND "
        "((kind = 'edit' OR kind = 'read' AND NOT ?) AND coalesce(status, 0) = 0 "
        "OR kind = 'command' AND status IS NOT ?)"
    )
    cwd = os.path.realpath(conversation.cwd)
    stint = (conversation.number, conversation.after, conversation.until or sys.maxsize)
    find = mentions.changed_by if only_changes else mentions.in_script
    for kind, words, at, event in db.execute(query, (*stint, only_changes, NOT_RUN)):
        if kind != "command":
            yield Touch(_placed(repo, conversation.root, words), at, event, kind)
            continue
        for path, is_changed, _ in find(words, cwd):
            if is_changed:  # perhaps by way of a link to the worktree
                path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
            yield Touch(_placed(repo, "", path), at, event, "shell" if is_changed else "named")


def latest_changes(touches: Sequence[Touch], dirty: dict[str, str]) -> dict[str, float]:
    """When each of the uncommitted files was last changed by these."""
    latest: dict[str, float] = {}
    distinct = {(touch.path, touch.how): touch.at for touch in sorted(touches, key=lambda touch: touch.at)}
    for (given, how), at in distinct.items():
        paths = [given] if how in ("edit", "shell") and given in dirty else []
        if how == "shell" and not paths:
            # Moving or removing a folder makes files new or deleted, and changes none.
            paths = fnmatch.filter(dirty, given) if "*" in given else []
            paths += (path for path in dirty if path.startswith(given + "/") and dirty[path] != CHANGED)
        for path in paths:
            latest[path] = max(at, latest.get(path, 0))
    return latest


def by_others(
    db: Connection, repo: Repo, own: Sequence[Conversation], mine: list[Touch], dirty: dict[str, str]
) -> dict[str, str]:
    """The files with uncommitted changes for another session, and the latest to make one."""
    wholly_own = {each.number for each in own if not each.after and not each.until}
    events = {(touch.at, touch.event) for touch in mine}
    # An agent that began elsewhere may have written here too.
    nearby = conversations.select(
        db, "root = ? OR updated > ?", repo.root, time.time() - ingest.RECENT_SECONDS
    )
    found = []
    for other in (each._replace(after=0) for each in nearby if dirty and each.number not in wholly_own):
        touches = [
            touch for touch in of(db, repo, other, only_changes=True) if (touch.at, touch.event) not in events
        ]
        who = f"{harnesses.load(other.harness).LABEL} {other.short_id}"
        found += [(path, (who, at)) for path, at in latest_changes(touches, dirty).items()]
    return _uncommitted(repo, dict(sorted(found, key=lambda entry: entry[1][1])))


def _uncommitted(repo: Repo, changes: dict[str, tuple[str, float]]) -> dict[str, str]:
    """Who made each change that no later commit to its file has taken in. One with no known time counts."""
    committed: dict[str, int] = {}
    if times := [at for _, at in changes.values() if at]:
        log = ("log", "-z", "--name-only", "--no-renames", "--format=/%ct", f"--max-age={int(min(times))}")
        moment = 0
        for entry in plumbing.entries(repo, *log):
            if entry.startswith("/"):  # as no path does
                moment = int(entry[1:])
            else:
                committed.setdefault(entry.removeprefix("\n"), moment)
    return {path: who for path, (who, at) in changes.items() if not at or committed.get(path, 0) <= at}

"""consumed.md: when a stash was popped and, once that is known, how the session turned out."""

import json
import os
import re
import time

from clew import files
from clew.git import Repo
from clew.stash import shelf
from clew.stash.shelf import Stash

UNKNOWN = "not known yet"
ENDED = "the conversation ended with the session still open"
# The tombstone is plaintext in git, so it tells the session's state and nothing of its work.
OUTCOMES = {"ended": ENDED, "parked": "the session was parked", "done": "the session was finished"}


def text(name: str, date: str, agent: str = "") -> str:
    by = f"- Into: {agent}\n" if agent else ""
    return f"# Consumed: {name}\n\n- Popped: {date}\n{by}- Outcome: {UNKNOWN}\n"


def await_outcome(repo: Repo, stash: Stash, vault_id: str, thread: str) -> None:
    def add(known: str) -> str:
        return json.dumps(json.loads(known or "{}") | {stash.name: [vault_id, thread]})

    files.edit(_awaited(repo), add, create=True)


def record_outcome(repo: Repo, vault_id: str, thread: str, outcome: str) -> None:
    """Fill in the tombstones of the stashes that this session came from."""
    # A conversation also ends after `park` or `done`, which say more.
    replaceable = f"(?:{UNKNOWN}|{ENDED})" if outcome == "ended" else ""
    line = f"- Outcome: {OUTCOMES[outcome]} on {time.strftime('%Y-%m-%d')}"

    def fill_in(old: str) -> str:
        return re.sub(rf"(?m)^- Outcome: {replaceable}[^\r\n]*", line, old)

    awaited = repo.git_dir and files.read_if_present(_awaited(repo))
    for name, session in json.loads(awaited or "{}").items():
        relative = f"{Stash(repo.root, name, shelf.CONSUMED).relative}/{shelf.TOMBSTONE}"
        if session == [vault_id, thread] and os.path.exists(os.path.join(repo.root, relative)):
            files.edit(files.unlinked(repo.root, relative), fill_in)


def _awaited(repo: Repo) -> str:
    return shelf.workroom(repo, "sessions.json")

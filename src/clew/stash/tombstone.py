"""consumed.md: when a stash was popped and, once that is known, how the session turned out."""

import os
import re

from clew import files
from clew.git import Repo
from clew.stash import arrivals, shelf
from clew.stash.shelf import Stash
from clew.vault import fields

# The tombstone is plaintext in git, so it tells the session's state and nothing of its work.
OUTCOMES = {"parked": "the session was parked", "done": "the session was finished"}


def text(name: str, date: str, agent: str = "") -> str:
    by = f"- Into: {agent}\n" if agent else ""
    return f"# Consumed: {name}\n\n- Popped: {date}\n{by}- Outcome: not known yet\n"


def record_outcome(repo: Repo, vault_id: str, thread: str, status: str) -> list[str]:
    """Fill in the tombstones of the stashes that this session came from, and name those that changed."""
    line, changed = f"- Outcome: {OUTCOMES[status]} on {fields.today()}", []
    for name in arrivals.of_session(repo, vault_id, thread):
        relative = f"{Stash(repo.root, name, shelf.CONSUMED).relative}/{shelf.TOMBSTONE}"
        if os.path.exists(os.path.join(repo.root, relative)) and files.edit(
            files.unlinked(repo.root, relative), lambda old: re.sub(r"(?m)^- Outcome: [^\r\n]*", line, old)
        ):
            changed.append(relative)
    return changed

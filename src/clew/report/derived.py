"""The checkpoint of work that nobody summarised, worked out from its evidence whenever it is asked for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clew import text
from clew.brief import wording
from clew.here import Here
from clew.journal import evidence
from clew.journal.conversations import Conversation
from clew.journal.evidence import Evidence

# A listing gathers for many conversations, and needs no more of each than how it ended.
DEPTH: evidence.Depth = {**evidence.DEPTH, "request": 1, "command": 40, "edit": 1, "read": 1}
MOST_CONVERSATIONS = 3
SUMMARY_BYTES = 280


class Derived(NamedTuple):
    summary: str
    outcome: str
    next: str
    skills: list[str]
    commits: list[str]


def of(here: Here, conversations: Sequence[Conversation]) -> Derived:
    """`conversations` has the latest first."""
    if not conversations:
        return Derived("", "", "", [], [])
    latest, found = conversations[0], evidence.gather(here.journal, conversations[:MOST_CONVERSATIONS], DEPTH)
    return Derived(
        _opening(found.recap or found.conclusion or found.last_words, latest.root),
        _outcome(latest, found),
        "" if latest.finished else _next_step(found, latest.root),
        found.skills,
        found.commits,
    )


def has_committed(here: Here, conversations: Sequence[Conversation]) -> bool:
    return any(
        evidence.count_since(here.journal, each, -1, ["commit"])
        for each in conversations[:MOST_CONVERSATIONS]
    )


def _outcome(latest: Conversation, found: Evidence) -> str:
    if latest.finished:
        return "completed"
    if latest.is_live:
        return "in_progress"
    return "aborted" if found.unanswered else "partial" if found.has_loose_ends else "completed"


def _next_step(found: Evidence, root: str) -> str:
    if found.todos:
        return text.shorten(found.todos[0], 160)
    if found.failures:
        return f"`{text.shorten(wording.without_cd(found.failures[0].script, root), 100)}` was failing"
    return ""


def _opening(reply: str, root: str) -> str:
    """A reply opens with its verdict: its first whole sentences, without Markdown's marks."""
    prose = reply[: SUMMARY_BYTES * 8].partition("```")[0] or reply
    lines = (line.strip().lstrip("#> ") for line in prose.replace("**", "").split("\n"))
    words = " ".join(line for line in lines if line.strip("-|: ") and not line.startswith("|"))
    words = re.sub(r"\[([^][]+)\]\([^() ]+\)", r"\1", words) if "](" in words else words
    words = text.shorten(text.with_relative_paths(words, root), SUMMARY_BYTES)
    whole = re.match(r".{60,}[^\d][.!?](?= )", words) if words.endswith("…") else None
    return whole[0] if whole else words

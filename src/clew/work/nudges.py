"""What an agent is told once, in passing, about its notes."""

import os
from collections.abc import Iterator

from clew import files, text
from clew.harnesses.protocol import Call
from clew.here import Here
from clew.journal import conversations
from clew.journal.conversations import Conversation

# Edits and commands since the last save.
FAR_BEHIND = 30
SHOWN_FINDINGS = 8


def due(here: Here, conversation: Conversation, call: Call) -> list[str]:
    if call.moment == "prompt":
        nudges = _about_session(here, conversation) if conversation.thread and not call.agent else iter(())
    else:
        nudges = _about_edits(
            here, [os.path.join(call.cwd, path) for path in call.edits if path.endswith(".md")]
        )
    return [words for key, words in nudges if conversations.first_time(here.journal, conversation, key)]


def _about_session(here: Here, conversation: Conversation) -> Iterator[tuple[str, str]]:
    from clew.journal import evidence
    from clew.vault import catalog

    session = catalog.find_session(here.vault, conversation.thread)
    if not session or session.status != "active":
        return
    if session.lines > here.registry.bloat_lines:
        advice = "When convenient, move what lasts out of it with `clew checkpoint`."
        yield f"checkpoint {session.thread}", f"clew: this session's note has {session.lines} lines. {advice}"
    behind = evidence.count_since(here.journal, conversation, session.updated + 60, ("command", "edit"))
    if behind >= FAR_BEHIND:
        advice = "When convenient, save where the work stands and what is next."
        yield f"behind {session.updated}", f"clew: {behind} edits and commands since the last save. {advice}"


def _about_edits(here: Here, paths: list[str]) -> Iterator[tuple[str, str]]:
    for path in map(os.path.realpath, paths):
        if files.is_within(path, os.path.realpath(here.vault.root)):
            import zlib

            from clew.redact import redact
            from clew.vault import lints

            findings = lints.verify(here.vault, path)[:SHOWN_FINDINGS]
            if said := redact(
                "\n".join(text.shorten(f"[{f.code}] {f.subject}: {f.detail}", 300) for f in findings)
            ):
                key = f"broken {zlib.crc32(files.encode(said))}"
                yield key, f"clew: the note you just edited has problems.\n{text.fence(said)}"

"""What a popped stash gives back: a session, bound to the conversation that takes it up."""

import os
import time
from contextlib import suppress

from clew import harnesses
from clew.errors import UsageError
from clew.harnesses.events import Event
from clew.here import Here
from clew.journal import conversations, ingest
from clew.journal.conversations import Conversation
from clew.redact import scrub
from clew.stash import arrivals, pop
from clew.stash.sidecars import Intent, Opened
from clew.vault import catalog, fields, lifecycle, sessions, writing
from clew.vault.changes import Changes
from clew.work.lifecycle import bind


def take_up(here: Here, name: str, options: pop.Options) -> pop.Popped:
    mine, vault = here.conversation, here.vault

    def adopt(opened: Opened, patched: list[str]) -> str:
        sources = _sources(here, opened)
        thread = _session_from(here, opened, sources)
        for each in sources:
            if not each.thread and not each.after:
                bind(here, each, thread)
        if mine:
            # What it inherited from an earlier conversation is not the stash's work.
            bind(here, conversations.update(here.journal, mine, continues=0, shown=0), thread)
        own_edits(here, patched)
        arrivals.note_session(here.repo, opened.stash.name, vault.id, thread)
        return thread

    agent = harnesses.load(mine.harness).LABEL if mine else ""
    return pop.pop(here.repo, name, options._replace(agent=agent), adopt)


def own_edits(here: Here, paths: list[str]) -> None:
    """What a patch wrote is now the caller's work, and travels with its next stash."""
    if here.conversation and paths:
        edits = (
            Event("edit", "stash", time.time(), os.path.join(here.repo.root, path), status=0)
            for path in paths
        )
        ingest.add_events(here.journal, here.conversation, edits)


def _sources(here: Here, opened: Opened) -> list[Conversation]:
    """The conversations that were stashed, where that was done on this machine."""
    ids = opened.manifest.conversations if opened.manifest and here.has_journal else []
    found = (conversations.by_id(here.journal, id) for id in ids)
    return [each for each in found if each and each.repo == here.repo.id]


def _session_from(here: Here, opened: Opened, sources: list[Conversation]) -> str:
    """Find or make the stash's session, and bring it up to date if the stash knows more."""
    stash, manifest = opened.stash, opened.manifest
    intent = manifest.session if manifest else Intent()
    thread, goal = _thread(intent.thread, stash.slug), intent.goal or stash.words
    session = catalog.find_session(here.vault, thread)
    if session and manifest and not _is_same_work(here, session.thread, goal, sources):
        session = catalog.find_session(here.vault, thread := _thread(stash.dated_slug))
    said = f"Popped the stash {stash.name}; `clew stash show {stash.name} resume.md` has its story"
    changes = Changes(last=said, log=[said])
    if not session or (manifest and manifest.created >= session.updated):
        changes = changes._replace(
            next=intent.next or None,
            open=intent.open or None,
            pin=intent.pinned,
            decision=intent.decisions,
            evidence=intent.evidence or None,
        )
    session = session or lifecycle.create(here.vault, thread, goal, here.repo)
    return lifecycle.save(here.vault, session.thread, changes, "active").thread


def _is_same_work(here: Here, thread: str, goal: str, sources: list[Conversation]) -> bool:
    """A name alone does not tell, and a pop must not overwrite the bookmark of other work that shares it."""
    known = sessions.read(here.vault, thread).goal
    return scrub(known) == scrub(writing.clean_line(goal)) or any(each.thread == thread for each in sources)


def _thread(*names: str) -> str:
    """The first of these that can name a session. A stash's own words may be anything."""
    for name in names:
        with suppress(UsageError):
            return fields.check_slug(name, "session")
    return f"stash-{fields.slug(names[-1])}".rstrip("-")

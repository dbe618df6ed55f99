"""Starting, resuming and ending work, named or not."""

import os
from typing import NamedTuple

from clew.errors import ClewError
from clew.here import Here
from clew.journal import conversations, evidence, stints
from clew.journal.conversations import Conversation
from clew.stash import tombstone
from clew.vault import bookmark, catalog, distill, lifecycle, sessions
from clew.vault.catalog import Session
from clew.vault.changes import Changes
from clew.work import finding, peers, saving, units
from clew.work.units import Work


class Resumed(NamedTuple):
    work: Work
    was_finished: bool  # its bookmark said so, and it is now done
    holders: list[Conversation]  # other live agents on the same work


class Ended(NamedTuple):
    session: Session
    undistilled: list[str]
    tombstones: list[str]  # that now tell its outcome
    warning: str  # if other agents could not be told


def start(
    here: Here, thread: str, goal: str, project: str | None, first_step: str | None, adopting: str
) -> Session:
    """The session adopts the evidence so far: the caller's, or that of the conversation named."""
    adopted = finding.by_name(here, adopting).latest if adopting else here.conversation
    session = lifecycle.create(here.vault, thread, goal, here.repo, project)
    if adopted:
        taken_over = (
            [] if adopted.thread or adopted.finished else conversations.lineage(here.journal, adopted)[1:]
        )
        for conversation in (adopted, *(each for each in taken_over if not each.thread)):
            bind(here, conversation, session.thread)
    return saving.save(here, session.thread, Changes(next=first_step), saving.Review())


def resume(here: Here, name: str) -> Resumed:
    work, mine = finding.by_name(here, name), here.conversation
    members = work.conversations
    if work.note:
        session = work.note.session
        members = units.members(here, session.thread)
        if work.note.finished and not work.is_evidence_newer and session.status != "done":
            lifecycle.save(here.vault, session.thread, Changes(), "done")
            return Resumed(units.of_session(here, session.thread), True, [])
        if session.status != "active":
            lifecycle.save(here.vault, session.thread, Changes(), "active")
            work = work._replace(note=work.note._replace(session=session._replace(status="active")))
        if mine:
            _switch_to(here, mine, session.thread)
    elif mine and work.latest and work.latest.number != mine.number:
        stints.bind(here.journal, mine, "", "", continues=work.latest.number)
    holders = [each for each in members if each.is_live and not (mine and each.number == mine.number)]
    return Resumed(work, False, holders)


def leave(here: Here) -> str:
    """Drop the session or the earlier work that the caller inherited. Returns the session's thread."""
    if not (mine := here.conversation):
        raise ClewError(
            "cannot tell which conversation this is; run it from the agent that inherited the session"
        )
    conversations.update(here.journal, mine, vault="", thread="", continues=0, shown=0)
    return mine.thread


def save(here: Here, name: str | None, changes: Changes, review: saving.Review) -> Session:
    return saving.save(here, catalog.session(here.vault, here.thread(name)).thread, changes, review)


def end(here: Here, name: str | None, changes: Changes, review: saving.Review, status: str) -> Ended:
    """Park or finish a session. One whose bookmark says that nothing is left is done, not parked."""
    note = sessions.read(here.vault, here.thread(name))
    next_step = note.next if changes.next is None else changes.next
    if bookmark.is_finished(next_step, note.open if changes.open is None else changes.open):
        status = "done"
    session = saving.save(here, note.session.thread, changes, review, status)
    return after_ending(here, session.thread)


def after_ending(here: Here, thread: str) -> Ended:
    """What follows outside the vault once a session's note says that it is parked or done."""
    note = sessions.read(here.vault, thread)
    session = note.session
    if session.status == "done" and here.has_journal:
        stints.finish(here.journal, units.members(here, session.thread))
    tombstones = tombstone.record_outcome(here.repo, here.vault.id, session.thread, session.status)
    return Ended(session, distill.undistilled(note), tombstones, peers.share_closing(here, session.thread))


def unnamed(here: Here, name: str | None) -> Conversation | None:
    """The conversation meant, if it has no session."""
    if name and catalog.find_session(here.vault, name):
        return None
    conversation = here.named_conversation(name) if name else here.conversation
    return conversation if conversation and not conversation.thread else None


def finish_unnamed(here: Here, conversation: Conversation) -> None:
    stints.finish(here.journal, conversations.lineage(here.journal, conversation))


def _switch_to(here: Here, conversation: Conversation, thread: str) -> None:
    """What it had taken over, and then never worked on, is not this session's work."""
    if not evidence.count_since(here.journal, conversation, 0, ("edit",)):
        conversation = conversations.update(here.journal, conversation, continues=0, shown=0)
    bind(here, conversation, thread)


def bind(here: Here, conversation: Conversation, thread: str) -> None:
    left = catalog.find_session(here.vault, conversation.thread) if conversation.thread else None
    saved = stints.LastSave(os.path.getmtime(left.path), left.status == "parked") if left else None
    bound = stints.bind(here.journal, conversation, here.vault.id, thread, saved=saved)
    if here.conversation and here.conversation.number == bound.number:
        here.conversation = bound

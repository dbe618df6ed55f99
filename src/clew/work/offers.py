"""The unfinished work that a fresh conversation is offered."""

import os
import time
from collections.abc import Iterator

from clew import git
from clew.here import Here
from clew.journal import conversations, ingest
from clew.journal.conversations import Conversation
from clew.vault import catalog, sessions
from clew.work import units
from clew.work.units import Work

# Finding out whether work is unfinished takes time, so only the latest is looked at.
MOST_EXAMINED = 8
MOST_OTHERS = 3


def find(here: Here, asking: Conversation | None) -> tuple[Work | None, list[Conversation]]:
    """The work to offer in full, and the unnamed conversations that are worth a line."""
    since = time.time() - ingest.RECENT_SECONDS
    recent, live = _recent_and_live(here, asking, since)
    # A daemon keeps a cleared conversation open for a while.
    live = [each for each in live if not (asking and each.number == asking.cleared_from)]
    held = {each.thread for each in live if each.thread}
    taken = {each.continues for each in (*recent, *live)} | {each.cleared_from for each in live}
    dropped = {each.cleared_from for each in recent if each.updated}
    idle = [
        each
        for each in recent
        if each.updated > since and each not in live and each.number not in taken and each.thread not in held
    ]
    uncommitted: dict[str, set[str]] = {}
    offer: Work | None = None
    others: list[Conversation] = []
    for conversation in sorted(idle, key=lambda each: -each.updated)[:MOST_EXAMINED]:
        if conversation.thread in held or len(others) == MOST_OTHERS:
            continue
        may_offer = not offer and conversation.number not in dropped and _is_here(conversation, here.repo)
        if may_offer or not conversation.thread:
            work = units.of_conversation(here, conversation)
            if not _is_unfinished(work, uncommitted):
                continue
            if may_offer:
                offer = work
            else:
                others.append(conversation)
    saved = max(_saved_here(here, since, held), key=lambda session: session.updated, default=None)
    if saved and (not offer or (offer.latest and saved.updated > offer.latest.updated)):
        if offer and offer.latest and not offer.note:
            others.insert(0, offer.latest)
        offer = units.of_session(here, saved.thread)
    return offer, others


def _recent_and_live(
    here: Here, asking: Conversation | None, since: float
) -> tuple[list[Conversation], list[Conversation]]:
    if not here.has_journal:
        return [], []
    own = asking.number if asking else 0
    where = "repo = ? AND max(updated, seen) > ? AND NOT headless AND NOT (finished AND thread = '') AND number != ?"
    recent = [
        c for c in conversations.select(here.journal, where, here.repo.id, since, own) if here.may_see(c)
    ]
    return recent, [each for each in conversations.live(here.journal) if each.number != own]


def _is_here(conversation: Conversation, repo: git.Repo) -> bool:
    if conversation.root != repo.root:
        return False
    if conversation.branch in ("", repo.branch) or not repo.git_dir:
        return True
    # Some transcripts name only the branch they began on. This one was checked out while it ran.
    return conversation.started < os.path.getmtime(os.path.join(repo.git_dir, "HEAD")) < conversation.updated


def _is_unfinished(work: Work, uncommitted: dict[str, set[str]]) -> bool:
    if work.note and work.note.session.status == "done" and not work.is_evidence_newer:
        return False
    if work.note and work.note.next and not work.note.finished:
        return True
    if not work.evidence or not work.latest:
        return False
    if work.evidence.has_loose_ends:
        return True
    edited, root = (
        {edit.path for edit in work.evidence.edits if not os.path.isabs(edit.path)},
        work.latest.root,
    )
    if not edited or not work.latest.common_dir:
        return bool(edited)  # outside git, nothing is ever committed
    if root not in uncommitted:
        if (changed := git.uncommitted(root, git.GLANCE_SECONDS)) is None:
            return os.path.isdir(root)  # too slow to tell, and an offer costs less than a loss
        uncommitted[root] = changed
    return bool(edited & uncommitted[root])


def _saved_here(here: Here, since: float, held: set[str]) -> Iterator[catalog.Session]:
    """Sessions whose notes alone say that they go on here, as on a second machine."""
    recent = [
        session
        for session in here.picker.sessions
        if session.updated > since and session.status != "done" and session.thread not in held
    ]
    for overview in sessions.overviews(here.vault, recent):
        rows = (row for row in overview.git if units.is_row_for(row, here.repo))
        if any(units.branch_of(row) == here.repo.branch for row in rows):
            note = sessions.read(here.vault, overview.session.thread)
            latest = next(iter(units.members(here, note.session.thread)), None)
            # Where this machine has the evidence, that says which worktree it is, and whether anyone watched.
            if (
                latest
                and (latest.headless or latest.root != here.repo.root)
                and latest.updated >= note.session.updated
            ):
                continue
            if (
                not note.finished
                and (note.next or note.evidence)
                and not units.is_of_namesake(note, here.repo)
            ):
                yield overview.session

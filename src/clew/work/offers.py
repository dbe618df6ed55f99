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

# Finding out whether work is unfinished takes time. Once there is an offer, fewer are worth a look.
MOST_EXAMINED, MOST_EXAMINED_AFTER_OFFER = 40, 8
MOST_OTHERS = 3


def find(here: Here, asking: Conversation | None) -> tuple[Work | None, list[Work]]:
    """The work to offer in full, and the unnamed work that is worth a line."""
    since = time.time() - ingest.RECENT_SECONDS
    recent, live = _recent_and_live(here, asking, since)
    held = {each.thread for each in live if each.thread}
    taken = {each.continues for each in recent} | {
        n for c in live for n in (c.number, c.continues, c.cleared_from)
    }
    idle = [
        each
        for each in recent
        if each.updated > since and each.number not in taken and each.thread not in held
    ]
    dropped = {each.cleared_from for each in recent if each.updated}
    offer, others = _choose(here, sorted(idle, key=lambda each: -each.updated), dropped)

    offered_at = offer.latest.updated if offer and offer.latest else since
    if saved := next(_saved_here(here, offered_at, held), None):
        if offer and offer.latest and not offer.note:
            others.insert(0, offer)
        offer = units.of_session(here, saved.thread)
    return offer, others


def _recent_and_live(
    here: Here, asking: Conversation | None, since: float
) -> tuple[list[Conversation], list[Conversation]]:
    if not here.has_journal:
        return [], []
    own, just_left = (asking.number, asking.cleared_from) if asking else (0, 0)
    where = "repo = ? AND max(updated, seen) > ? AND NOT headless AND NOT (finished AND thread = '') AND number != ?"
    recent = conversations.select(here.journal, where, here.repo.id, since, own)
    # A daemon keeps a cleared conversation open for a while.
    live = [each for each in conversations.live(here.journal) if each.number not in (own, just_left)]
    return here.visible(recent), live


def _choose(here: Here, idle: list[Conversation], dropped: set[int]) -> tuple[Work | None, list[Work]]:
    """What a /clear has `dropped` for other work is worth only a line."""
    offer: Work | None = None
    others: list[Work] = []
    told: set[int] = set()
    uncommitted: dict[str, set[str] | None] = {}
    for examined, conversation in enumerate(idle[:MOST_EXAMINED]):
        if offer and (len(others) == MOST_OTHERS or examined >= MOST_EXAMINED_AFTER_OFFER):
            break
        may_offer = not offer and conversation.number not in dropped and _is_here(conversation, here.repo)
        may_list = not conversation.thread and len(others) < MOST_OTHERS  # the picker lists the named
        if conversation.number in told or (not may_offer and not may_list):
            continue
        work = units.of_conversation(here, conversation)
        if not _is_unfinished(work, uncommitted):
            continue
        told.update(each.number for each in work.conversations)
        if may_offer:
            offer = work
        else:
            others.append(work)
    return offer, others


def _is_here(conversation: Conversation, repo: git.Repo) -> bool:
    if conversation.root != repo.root:
        return False
    if conversation.branch in ("", repo.branch) or not repo.git_dir:
        return True
    # Some transcripts name only the branch they began on. This one was checked out while it ran.
    return conversation.started < os.path.getmtime(os.path.join(repo.git_dir, "HEAD")) < conversation.updated


def _is_unfinished(work: Work, uncommitted: dict[str, set[str] | None]) -> bool:
    if work.note and work.note.session.status == "done" and not work.is_evidence_newer:
        return False
    if work.note and work.note.next and not work.note.finished:
        return True
    if not work.evidence or not work.latest:
        return False
    if work.evidence.has_loose_ends:
        return True
    edited = {edit.path for edit in work.evidence.edits if not os.path.isabs(edit.path)}
    if not edited or not work.latest.common_dir:
        return bool(edited)  # outside git, nothing is ever committed
    root = work.latest.root
    if root not in uncommitted:
        uncommitted[root] = git.uncommitted(root, git.GLANCE_SECONDS)
    changed = uncommitted[root]
    # Where git is too slow to tell, an offer costs less than a loss.
    return os.path.isdir(root) if changed is None else bool(edited & changed)


def _saved_here(here: Here, since: float, held: set[str]) -> Iterator[catalog.Session]:
    """Sessions whose notes alone say that they go on here, as on a second machine. The latest first."""
    recent = [each for each in here.picker.sessions if each.updated > since and each.status != "done"]
    idle = sorted((each for each in recent if each.thread not in held), key=lambda each: -each.updated)
    for session, _, _, rows in sessions.overviews(here.vault, idle):
        if here.repo.branch not in (units.branch_of(row) for row in rows if units.is_row_for(row, here.repo)):
            continue
        note = sessions.read(here.vault, session.thread)
        is_open = not note.finished and (note.next or note.evidence)
        if is_open and not units.is_of_namesake(note, here.repo) and not _is_known_elsewhere(here, session):
            yield session


def _is_known_elsewhere(here: Here, session: catalog.Session) -> bool:
    """Where this machine has the evidence, that says which worktree it is, and whether anyone watched."""
    latest = next(iter(units.members(here, session.thread)), None)
    return bool(
        latest and latest.updated >= session.updated and (latest.headless or latest.root != here.repo.root)
    )

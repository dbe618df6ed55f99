"""Leaving a record of a piece of work, and keeping it to one."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

from clew import files, git
from clew.brief import drift
from clew.errors import ClewError, UsageError
from clew.here import Here
from clew.journal import conversations
from clew.records import checks, mark, page, reading, writing
from clew.records.checks import Finding
from clew.records.folder import SESSIONS, Folder, locate
from clew.records.mark import Mark
from clew.records.writing import Content
from clew.redact import scrub
from clew.work import drafting, finding, handover, units
from clew.work.units import Work

MOST_SEEN = 40
GIT_SECONDS = 10


class Subject(NamedTuple):
    """What a command is about: some work, or else a record."""

    work: Work | None
    record: str = ""


class Written(NamedTuple):
    path: str
    outcome: str  # written, updated, unchanged, finished, or needless if there is no record
    text: str


def subject(here: Here, folder: Folder, given: str | None) -> Subject:
    """By a record's file, else a thread or a conversation's id, else a record's slug. By default, the caller's."""
    if not given:
        return Subject(units.of_conversation(here, here.conversation) if here.conversation else None)
    stem, names = os.path.basename(given).removesuffix(".md"), folder.names()
    if whole := [name for name in names if name[:-3] == stem]:
        return Subject(None, whole[0])
    try:
        return Subject(handover.by_name(here, given))
    except UsageError:
        raise
    except ClewError:
        slugged = sorted(name for name in names if name[11:-3] == stem)
    if len(slugged) > 1:
        raise UsageError(f"{given} could be any of these: {', '.join(slugged)}")
    if not slugged:
        raise ClewError(
            f"no record, session or conversation is called {given}; see `clew record --list` and `clew sessions`"
        )
    return Subject(None, slugged[0])


def write(here: Here, folder: Folder, meant: Subject, given: Content, dry_run: bool) -> Written:
    writing.must_be_on(folder)
    checks.refuse_pasted(entry for entries in given.sections.values() for entry in entries)
    work = meant.work
    drafted = drafting.draft(here.repo, work, _left_by(here, work)) if work else None

    def revised(old: str) -> str:
        writing.must_be_readable(name, old)
        is_informed = not work or _is_informed(here, work, mark.read(old))
        new = writing.updated(old, given, drafted if is_informed or not drafted else _only_news(drafted))
        writing.must_be_readable(name, new)
        # What has changed since Remaining was written is still news to whoever reads that.
        only_adds = old and not work and page.REMAINING not in given.sections
        return new if new == old or only_adds else _marked(here, work if is_informed else None, new)

    # The lock is on the folder, so that two sessions with one title do not both take its name.
    with nullcontext() if dry_run else files.locked(folder.path(SESSIONS)):
        name = record_of(here, folder, meant) or _new_name(here, folder, work, given, drafted)
        path = folder.path(SESSIONS, name)
        old = files.read_if_present(path) or ""
        new = revised(old)
        if not reading.parse(name, new).is_open:
            outcome = "finished" if old else "needless"
        else:
            outcome = "unchanged" if new == old else "updated" if old else "written"
        if outcome != "needless" and not dry_run:
            files.edit(path, lambda now: new if now == old else revised(now), create=True)
    return Written(path, outcome, new)


def check(here: Here, folder: Folder, given: str | None) -> dict[str, list[Finding]]:
    """By path: the record that is named, else the caller's, else every unfinished one."""
    meant = subject(here, folder, given)
    name = record_of(here, folder, meant)
    if given and not name:
        raise ClewError("that work has no record; `clew record` writes one")
    found = {}
    for record in reading.read(
        folder, [name] if name else [each.name for each in reading.unfinished(here, folder)]
    ):
        exact = drafting.exact_strings(here.repo, (meant.work if given else None) or _source_of(here, record))
        found[record.path] = checks.check(
            files.read(folder.path(SESSIONS, record.name)), exact, here.repo.root
        )
    return found


def record_of(here: Here, folder: Folder, meant: Subject) -> str:
    """The name of the record that is meant, or that the work has left. Empty if there is none."""
    work = meant.work
    if not work or not folder.exists:
        return meant.record
    owner, ids = _owner(here, work), {each.short_id for each in _members(here, work)}
    for name, text in folder.texts():
        marked = mark.read(text)
        if marked.conversation in ids and marked.session in ("", owner.session):
            return name
        is_of_session = owner.session and (marked.session, marked.goal) == (owner.session, owner.goal)
        # A finished record from elsewhere is of earlier work that had the same name.
        if is_of_session and reading.parse(name, text).is_open:
            return name
    return ""


def reminders(here: Here, name: str, is_done: bool) -> Iterator[str]:
    """What to tell whoever parks or finishes that work. Nothing is written for them."""
    folder = locate(here.cwd)
    if not (folder.exists or (here.repo.git_dir and not is_done)) or not folder.config().resume:
        return
    work = finding.by_name(here, name)
    record, command = record_of(here, folder, Subject(work)), f"clew record {shlex.quote(work.name or name)}"
    if is_done:
        if any(each.is_open for each in reading.read(folder, [record] if record else [])):
            yield f"Teammates still see its record as unfinished; `{command} --close` ends that."
    elif record:
        yield f"`{command}` brings its record for teammates up to date."
    elif any(drafting.outstanding(here.repo, work, _left_by(here, work)).values()):
        yield f"If a teammate may take this on, `{command}` leaves a record in the repository."


def _source_of(here: Here, record: reading.Record) -> Work | None:
    """The work that most likely left the record: for suggestions, never for a write."""
    if not here.has_journal:
        return None
    named = here.named_conversation(record.mark.conversation) if record.mark.conversation else None
    latest = conversations.select(here.journal, "root = ? AND updated", here.repo.root, limit=1)
    conversation = named or here.conversation or next(iter(latest), None)
    return units.of_conversation(here, conversation) if conversation else None


def _new_name(here: Here, folder: Folder, work: Work | None, given: Content, drafted: Content | None) -> str:
    title = given.title or (drafted.title if drafted else "")
    if not title.strip():
        raise UsageError(
            "cannot tell which work to record; name its thread or conversation, "
            f"or give --title with --remaining or --blockers{handover.suggestions(here)}"
        )
    for name in writing.names_for(title, work.name if work else ""):
        if not os.path.lexists(os.path.join(folder.path(SESSIONS), name)):
            return name
        # With no session to go by, the same title on the same day is the same record.
        for record in () if work else reading.read(folder, [name]):
            if (
                not record.mark.session
                and not record.mark.conversation
                and writing.has_title(record.text, title)
            ):
                return name
    raise ClewError("too many of today's records have this title; give another with --title")


def _members(here: Here, work: Work) -> list[conversations.Conversation]:
    if work.note:
        return units.members(here, work.note.session.thread)
    latest = work.latest or here.conversation
    return conversations.lineage(here.journal, latest) if latest else []


def _owner(here: Here, work: Work) -> Mark:
    latest = work.latest or next(iter(_members(here, work)), None)
    owner = Mark(conversation=latest.short_id if latest else "")
    if not work.note:
        return owner
    return owner._replace(session=work.note.session.thread, goal=mark.goal_digest(work.note.goal))


def _is_informed(here: Here, work: Work, marked: Mark) -> bool:
    """Whether this machine has the evidence that the record was drafted from, or has tried things for itself."""
    ids = ("", *(each.short_id for each in _members(here, work)))
    return marked.conversation in ids or bool(work.evidence and work.evidence.steps)


def _only_news(draft: Content) -> Content:
    return draft._replace(
        sections={heading: entries for heading, entries in draft.sections.items() if entries}
    )


def _left_by(here: Here, work: Work) -> set[str]:
    """The uncommitted files of the work's worktree, which need not be this one."""
    return git.uncommitted(work.latest.root if work.latest else here.repo.root, GIT_SECONDS) or set()


def _marked(here: Here, work: Work | None, text: str) -> str:
    """With whose record it is, and what later changes are to be measured from."""
    root, earlier = here.repo.root, mark.read(text)
    owner = _owner(here, work) if work else earlier
    named = sorted(path for path in git.uncommitted(root, GIT_SECONDS) or () if drift.is_named(path, text))
    now = Mark(
        branch=scrub(here.repo.branch),
        session=owner.session,
        goal=owner.goal,
        conversation=owner.conversation,
        at=str(int(time.time())),
        commit=(git.glance(root, "rev-parse", "--short=12", "HEAD") or "").strip(),
        drafted=earlier.drafted,
        seen=",".join(mark.fingerprint(root, path) for path in named[:MOST_SEEN]),
    )
    return writing.with_mark(text, now)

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
from clew.records import checks, mark, reading, writing
from clew.records.folder import SESSIONS, Folder, locate
from clew.records.mark import Mark
from clew.records.writing import Content
from clew.redact import scrub
from clew.work import drafting, finding, units
from clew.work.units import Work

MOST_SEEN = 40
GIT_SECONDS = 10


class Written(NamedTuple):
    path: str
    outcome: str  # written, updated, unchanged, finished, or needless if there is no record
    text: str


def write(here: Here, folder: Folder, work: Work | None, name: str, given: Content, dry_run: bool) -> Written:
    """`name` is that of a record to edit. With none, it is the work's own record, or a new one."""
    writing.must_be_on(folder)
    checks.refuse_pasted(entry for entries in given.sections.values() for entry in entries)
    uncommitted = _uncommitted(here.repo)
    drafted = drafting.draft(here.repo, work, uncommitted) if work else None
    outcome, result = "", ""

    def changed(old: str) -> str:
        nonlocal outcome, result
        writing.must_be_readable(name, old)
        result = writing.updated(old, given, drafted)
        writing.must_be_readable(name, result)
        if result != old:
            result = _marked(here, work, result, uncommitted)
        if not reading.parse(name, result).is_open:
            outcome = "finished" if old else "needless"
        else:
            outcome = "unchanged" if result == old else "updated" if old else "written"
        return result

    # The lock is on the folder, so that two sessions with one title do not both take its name.
    with nullcontext() if dry_run else files.locked(folder.path(SESSIONS)):
        name = name or own_record(here, folder, work) or _new_name(folder, work, given, drafted)
        path = folder.path(SESSIONS, name)
        changed(files.read_if_present(path) or "")
        if outcome != "needless" and not dry_run:
            files.edit(path, changed, create=True)
    return Written(path, outcome, result)


def own_record(here: Here, folder: Folder, work: Work | None) -> str:
    """The name of the record that this work has left, if it has."""
    if not work or not folder.exists:
        return ""
    thread, ids = _owner(here, work).session, {each.short_id for each in _members(here, work)}
    for name, text in folder.texts():
        marked = mark.read(text)
        if marked.conversation in ids and marked.session in ("", thread):
            return name
        # A finished record from elsewhere is of earlier work that had the same name.
        if thread and marked.session == thread and reading.parse(name, text).is_open:
            return name
    return ""


def source_of(here: Here, record: reading.Record) -> Work | None:
    """The work that most likely left the record: for suggestions, never for a write."""
    if not here.has_journal:
        return None
    named = here.named_conversation(record.mark.conversation) if record.mark.conversation else None
    latest = conversations.select(here.journal, "root = ? AND updated", here.repo.root, limit=1)
    conversation = named or here.conversation or next(iter(latest), None)
    return units.of_conversation(here, conversation) if conversation else None


def reminders(here: Here, name: str, is_done: bool) -> Iterator[str]:
    """What to tell whoever parks or finishes that work. Nothing is written for them."""
    folder = locate(here.cwd)
    if not (folder.exists or (here.repo.git_dir and not is_done)) or not folder.config().resume:
        return
    work = finding.by_name(here, name)
    record, command = own_record(here, folder, work), f"clew record {shlex.quote(work.name or name)}"
    if is_done:
        if any(each.is_open for each in reading.read(folder, [record] if record else [])):
            yield f"Teammates still see its record as unfinished; `{command} --close` ends that."
    elif record:
        yield f"`{command}` brings its record for teammates up to date."
    elif any(drafting.outstanding(here.repo, work, _uncommitted(here.repo)).values()):
        yield f"If a teammate may take this on, `{command}` leaves a record in the repository."


def _new_name(folder: Folder, work: Work | None, given: Content, drafted: Content | None) -> str:
    title = given.title or (drafted.title if drafted else "")
    if not title.strip():
        raise UsageError(
            "cannot tell which work to record; name its thread, or give --title with --remaining or --blockers"
        )
    for name in writing.names_for(title, work.name if work else ""):
        if not os.path.lexists(os.path.join(folder.path(SESSIONS), name)):
            return name
        # With no session to go by, the same title on the same day is the same record.
        for record in () if work else reading.read(folder, [name]):
            if not record.mark.session and not record.mark.conversation and record.title == scrub(title):
                return name
    raise ClewError("too many of today's records have this title; give another with --title")


def _members(here: Here, work: Work) -> list[conversations.Conversation]:
    if work.note:
        thread = work.note.session.thread
        return conversations.of_session(here.journal, here.vault.id, thread) if here.has_journal else []
    latest = work.latest or here.conversation
    return conversations.lineage(here.journal, latest) if latest else []


def _owner(here: Here, work: Work) -> Mark:
    latest = work.latest or next(iter(_members(here, work)), None)
    return Mark(
        session=work.note.session.thread if work.note else "", conversation=latest.short_id if latest else ""
    )


def _uncommitted(repo: git.Repo) -> set[str]:
    """Where git cannot tell, the note and the evidence still make a record."""
    try:
        status = git.run(
            repo.root, "status", "--porcelain", "-z", "--no-renames", "-uall", timeout=GIT_SECONDS
        )
    except git.GitError:
        return set()
    return {entry[3:] for entry in files.decode(status).split("\0") if entry}


def _marked(here: Here, work: Work | None, text: str, uncommitted: set[str]) -> str:
    """With whose record it is, and what later changes are to be measured from."""
    root, earlier = here.repo.root, mark.read(text)
    owner = _owner(here, work) if work else earlier
    named = sorted(path for path in uncommitted if drift.is_named(path, text))
    now = Mark(
        branch=scrub(here.repo.branch),
        session=owner.session,
        conversation=owner.conversation,
        at=str(int(time.time())),
        commit=(git.glance(root, "rev-parse", "--short=12", "HEAD") or "").strip(),
        drafted=earlier.drafted,
        seen=",".join(mark.fingerprint(root, path) for path in named[:MOST_SEEN]),
    )
    return writing.with_mark(text, now)

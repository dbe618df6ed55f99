"""Which records are unfinished, and what they say. Files that have not changed come from the index."""

import json
import os
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from clew import index
from clew.here import Here
from clew.journal import conversations
from clew.journal.conversations import Conversation
from clew.records import mark
from clew.records.folder import NAME, SESSIONS, Folder, unreadable
from clew.records.mark import Mark
from clew.vault import catalog, sessions
from clew.vault.registry import ARCHIVE, Vault


class Record(NamedTuple):
    name: str  # of its file
    mark: Mark
    title: str
    blockers: list[str]
    remaining: list[str]
    drafted: list[str]  # the headings under which clew's draft stands as it was written
    text: str
    problem: str = ""  # why it could not be read

    @property
    def date(self) -> str:
        return date_of(self.name)

    @property
    def path(self) -> str:
        return f"{NAME}/{SESSIONS}/{self.name}"

    @property
    def is_open(self) -> bool:
        return bool(self.blockers or self.remaining)


class Listed(NamedTuple):
    """An open record, by as little as it takes to choose among thousands."""

    name: str
    date: str
    branch: str
    session: str
    goal: str
    conversation: str
    moment: float


def date_of(name: str) -> str:
    return name[:10] if re.match(r"\d{4}-\d\d-\d\d(?!\d)", name, re.ASCII) else ""


def read(folder: Folder, names: Collection[str]) -> list[Record]:
    found = index.facts(_record_facts, folder.path(SESSIONS), names) if names else {}
    return [Record(name, Mark(*marked), *rest) for name, (marked, *rest) in found.items()]


def still_open(folder: Folder) -> list[Listed]:
    """Those with something under Remaining or Blockers, and those that cannot be read."""
    names = folder.names()
    found = index.facts(_listed_facts, folder.path(SESSIONS), names, whole=True) if names else {}
    return [Listed(name, *facts) for name, facts in found.items() if facts]


def unfinished(here: Here, folder: Folder) -> list[Listed]:
    """The open records whose work is not done here: this branch's first, then the newest."""
    listed = still_open(folder)
    if ended := _ended(here, [each for each in listed if each.session or each.conversation]):
        listed = [each for each in listed if each.name not in ended]
    # A record that names no branch is among this one's files, and may well be about it.
    nearness = {"": 1, here.repo.branch: 2}
    listed.sort(
        key=lambda each: (nearness.get(each.branch, 0), each.date, each.moment, each.name), reverse=True
    )
    return listed


def _ended(here: Here, listed: list[Listed]) -> set[str]:
    """The names of those whose session or conversation was finished after they were written."""
    local = _conversations(here, {each.conversation for each in listed} - {""})
    threads = {each.session for each in listed} | {own.thread for own in local.values()}
    endings = _endings(here.vault, threads - {""})

    def has_ended(record: Listed) -> bool:
        own = local.get(record.conversation)
        thread = record.session or (own.thread if own else "")  # it may have been named since
        if not thread:
            return bool(own and own.finished and own.finished >= record.moment)
        if thread not in endings:
            return False
        at, goal = endings[thread]
        # The time tells this work from earlier work of the same name, and the goal from a teammate's.
        return at >= record.moment and (own is not None or record.goal in ("", goal))

    return {each.name for each in listed if has_ended(each)}


def _conversations(here: Here, short_ids: set[str]) -> dict[str, Conversation]:
    if not short_ids or not here.has_journal:
        return {}
    where = "repo = ? AND substr(id, -8) IN (SELECT value FROM json_each(?))"
    found = conversations.select(here.journal, where, here.repo.id, json.dumps([*short_ids]))
    return {each.short_id: each for each in found}


def _endings(vault: Vault, threads: set[str]) -> dict[str, tuple[float, str]]:
    """Of those sessions that are done: when, and their goal as a mark has it."""
    notes = {
        os.path.join(place, thread, catalog.SESSION_FILE): thread
        for thread in catalog.done_threads(vault, threads)
        for place in (ARCHIVE, "")
    }
    found = index.facts(_ending_facts, vault.path(vault.sessions), notes) if notes else {}
    return {notes[name]: facts for name, facts in found.items()}


def parse(name: str, text: str) -> Record:
    from clew.markdown.document import Document
    from clew.records import page

    stem = page.readable(name[:-3])
    if problem := unreadable(text):
        return Record(name, Mark(), stem, [], [], [], "", problem)
    document, marked = Document(text), mark.read(text)
    sections, title = page.sections(document), page.title(document)
    blockers, remaining = (
        [each.text for each in page.entries(document, sections[key])] for key in page.CARRIED
    )
    drafts = marked.drafts(page.HEADINGS)
    drafted = [key for key in page.CARRIED if drafts.get(key) == page.digest(document, sections[key])]
    return Record(
        name,
        marked,
        page.readable(title.title) if title else stem,
        blockers,
        remaining,
        drafted,
        page.readable(text),
    )


def _record_facts(file: index.File) -> tuple[Any, ...]:
    from clew.redact import redact

    # Redacted whole, since a key that is cut into entries looks like none.
    return parse(file.name, file.text if unreadable(file.text) else redact(file.text))[1:]


def _listed_facts(file: index.File) -> tuple[Any, ...] | None:
    record = parse(file.name, file.text)
    if not record.is_open and not record.problem:
        return None
    marked = record.mark
    return (
        record.date,
        marked.branch,
        marked.session,
        marked.goal,
        marked.conversation,
        marked.moment or file.mtime,
    )


def _ending_facts(file: index.File) -> tuple[float, str]:
    return file.mtime, mark.goal_digest(sessions.goal_of(file.parsed()))

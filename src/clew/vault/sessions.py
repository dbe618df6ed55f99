"""What a session's note says. Notes that have not changed come from the index."""

import os
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from clew import index
from clew.errors import ClewError
from clew.vault import catalog
from clew.vault.catalog import Session
from clew.vault.registry import Vault

if TYPE_CHECKING:
    from clew.markdown.document import Document, Item, Row, Span

BOOKMARK, PINNED, LOG, DECISIONS, GIT_STATE, EVIDENCE = SPINE = (
    "Bookmark",
    "Pinned",
    "Work log",
    "Decisions",
    "Git state",
    "Evidence",
)
EVIDENCE_MARK = "<!-- clew rewrites the list below at each save -->"
POINTER = "→ promoted to"
STARTED, PROMOTED = "started", "promoted from task"  # what a new note says under Last
DECISION_MARK = "**DECISION"
COLLAPSED_FILE = "_collapsed.md"


class GitRow(NamedTuple):
    repo: str
    worktree: str  # the branch, or a worktree's path
    pr: str = ""
    state: str = ""


class Overview(NamedTuple):
    session: Session
    goal: str
    next: str
    git: list[GitRow]


class Note(NamedTuple):
    session: Session
    git: list[GitRow]
    goal: str
    last: str
    next: str
    open: str
    finished: bool  # whether the bookmark says so
    pinned: list[str]
    log: list[str]
    decisions: list[str]
    evidence: list[str]
    fields: dict[str, str]
    resumable: str  # the Bookmark and Pinned sections as they are written

    @property
    def summary(self) -> str:
        """What somebody wrote of the latest work: Last, or else the end of the log."""
        if self.last not in ("", STARTED, PROMOTED):
            return self.last
        logged = [entry for entry in self.log if not is_pointer(entry)]
        return undated(logged[-1]) if logged else ""

    @property
    def next_step(self) -> str:
        """Empty once nothing is left to do."""
        return "" if self.finished or self.session.status == "done" else self.next

    @property
    def outcome(self) -> str:
        """The one that was saved. `park` and `done` overtake one that only says the work goes on."""
        saved = self.fields.get("outcome", "")
        implied = {"done": "completed", "parked": "partial"}.get(self.session.status, "in_progress")
        return implied if saved in ("", "in_progress") else saved

    @property
    def own_decisions(self) -> list[str]:
        """Those that only this session holds, the ones marked in its log included."""
        marked = [entry for entry in self.log if DECISION_MARK in entry]
        return [entry for entry in (*self.decisions, *marked) if not is_pointer(entry)]


def read(vault: Vault, thread: str) -> Note:
    session = catalog.session(vault, thread)
    for note in read_each(vault, [session]):
        return note
    raise ClewError(f"{session.path} moved while it was being read; try again")


def read_each(vault: Vault, sessions: Sequence[Session]) -> list[Note]:
    found = _facts(_note_facts, vault, sessions)
    return [Note(each, [GitRow(*row) for row in git], *rest) for each, (git, *rest) in found]


def collapsed_decisions(vault: Vault, sessions: Sequence[Session]) -> dict[str, list[str]]:
    """By thread, those that checkpoints have moved out of the note."""
    return {each.thread: found for each, found in _facts(_collapsed_facts, vault, sessions, COLLAPSED_FILE)}


def undated(entry: str) -> str:
    """A log entry without its time."""
    return re.sub(r"(?:\d{4}-\d\d-\d\d[ T]?)?(?:\d\d:\d\d )?", "", entry, count=1)


def is_pointer(entry: str) -> bool:
    return f"{POINTER} [[" in entry


def overviews(vault: Vault, sessions: Sequence[Session]) -> list[Overview]:
    found = _facts(_overview_facts, vault, sessions)
    return [Overview(each, goal, step, [GitRow(*row) for row in git]) for each, (goal, step, git) in found]


def git_rows(document: "Document") -> "list[Row]":
    rows = document.rows(document.section(GIT_STATE))
    return [
        row for row in rows if len(row.cells) == len(GitRow._fields) and not row.is_head and any(row.cells)
    ]


def evidence_items(document: "Document") -> "list[Item]":
    """The list right below the mark. Whatever else a section of that title holds is the user's."""
    found: list[Item] = []
    for item in document.items(document.section(EVIDENCE)):
        follows = (
            item.start == found[-1].end
            if found
            else document.text[: item.start].rstrip().endswith(EVIDENCE_MARK)
        )
        if follows:
            found.append(item)
    return found


def header_value(document: "Document", label: str) -> "Span | None":
    """Where the value of `**Goal:**` or the like lies, in the lines above the first section."""
    from clew.markdown.document import Span

    end = next((section.start for section in document.sections if section.level > 1), len(document.text))
    pattern = rf"(?im)\*\*{label}(?::\*\*|\*\*:)(.*?)(?=(?<![ \t])[ \t]*+(?:\*\*\w+(?::\*\*|\*\*:)|\r?$))"
    found = re.compile(pattern).search(document.text, document.body_start, end)
    return Span(*found.span(1)) if found else None


def goal_of(document: "Document") -> str:
    span = header_value(document, "Goal")
    return document.text[span.start : span.end].strip().replace("\\*", "*") if span else ""


def entries(document: "Document", title: str) -> list[str]:
    """A section's list items, and its other lines, since not everybody writes lists."""
    section = document.section(title)
    if not section:
        return []
    found: list[str] = []
    position = section.body_start
    for item in document.items(section):
        found += [*document.text[position : item.start].splitlines(), item.text]
        position = item.end
    found += document.text[position : section.end].splitlines()
    return [entry.strip() for entry in found if entry.strip()]


def _facts(
    parse: Callable[[index.File], Any],
    vault: Vault,
    sessions: Sequence[Session],
    file: str = catalog.SESSION_FILE,
) -> list[tuple[Session, Any]]:
    folder = os.path.join(vault.path(vault.sessions), "")
    named = {each.path[len(folder) : -len(catalog.SESSION_FILE)] + file: each for each in sessions}
    return [(named[name], facts) for name, facts in index.facts(parse, folder, named).items()]


def _overview_facts(file: index.File) -> tuple[Any, ...]:
    from clew.vault import bookmark

    document = file.parsed()
    return goal_of(document), bookmark.read(document)[1], [row.cells for row in git_rows(document)]


def _collapsed_facts(file: index.File) -> list[str]:
    document = file.parsed()
    return [
        item.text
        for section in document.sections
        if section.title in (DECISIONS, LOG)
        for item in document.items(section)
        if section.title == DECISIONS or DECISION_MARK in item.text
    ]


def _note_facts(file: index.File) -> tuple[Any, ...]:
    from clew.markdown.document import Document
    from clew.redact import redact
    from clew.vault import bookmark

    document = Document(redact(file.text))  # whole, since a key that is cut into lines looks like none
    last, next_step, still_open = bookmark.read(document)
    resumable = sorted(filter(None, map(document.section, (BOOKMARK, PINNED))), key=lambda each: each.start)
    return (
        [row.cells for row in git_rows(document)],
        goal_of(document),
        last,
        next_step,
        still_open,
        bookmark.is_finished(next_step, still_open),
        *(entries(document, title) for title in (PINNED, LOG, DECISIONS)),
        [item.text for item in evidence_items(document)],
        {key: document.front.get(key) for key in document.front.fields},
        "\n\n".join(f"## {section.title}\n{document.body(section)}".rstrip() for section in resumable),
    )

"""`Sessions/_meta.md`: the sessions that were parked, their repositories, and the latest parks."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from clew.markdown import edit
from clew.markdown.document import Document, Section, title_key
from clew.text import shorten
from clew.vault import fields, writing
from clew.vault.registry import Vault
from clew.vault.sessions import GitRow, Note

FILE = "_meta.md"
TIMELINE_LENGTH = 10
# The file has no fixed grammar, so a column written by hand is known by a word of its header.
_COLUMN_WORDS = {
    "thread": ("session", "sessions", "thread", "name"),
    "updated": ("last", "updated", "date"),
    "status": ("status",),
    "summary": ("summary", "goal", "description"),
    "repo": ("repo", "repos", "repository"),
    "worktree": ("branch", "branches", "worktree"),
    "pr": ("pr",),
    "state": ("state",),
}


class _Part(NamedTuple):
    title: str
    pattern: str  # for the titles that people give it
    head: tuple[str, ...] = ()
    identity: tuple[str, ...] = ()  # the columns that tell one row from another


_SESSIONS = _Part(
    "Sessions",
    r"(?!.*(repo|timeline)).*session",
    ("Session", "Last active", "Status", "Summary"),
    ("thread",),
)
_REPOS = _Part(
    "Repo map", r".*repo", ("Repo", "Session", "Branch / worktree", "PR", "State"), ("thread", "repo")
)
_TIMELINE = _Part("Timeline", r".*(timeline|park(s|ed)?$|event)")


def path(vault: Vault) -> str:
    return vault.path(vault.sessions, FILE)


def record_park(vault: Vault, note: Note) -> None:
    session = note.session
    summary = writing.unlinked(shorten(note.goal or note.last, 160))
    link = f"[[{session.thread}]]"
    facts = {"thread": link, "updated": fields.now(), "status": session.status, "summary": summary}
    current: dict[str, GitRow] = {}  # a repository's first row is the branch that it is on
    for row in note.git:
        current.setdefault(row.repo, row)

    def alter(text: str) -> str:
        text = _with_row(text or "# Session log\n", _SESSIONS, facts)
        for row in current.values():
            cells = {column: writing.unlinked(cell) for column, cell in row._asdict().items()}
            text = _with_row(text, _REPOS, facts | cells)
        return _with_event(text, f"{link} {session.status}", summary)

    writing.change(vault, path(vault), alter, create=True)


def set_statuses(vault: Vault, statuses: Mapping[str, str]) -> None:
    """Keep the rows of those threads true, where they have one."""
    wanted = {fields.name_key(thread): status for thread, status in statuses.items()}

    def alter(text: str) -> str:
        document = Document(text)
        rows = document.rows(_section(document, _SESSIONS))
        columns = [_column(cell) for cell in rows[0].cells] if rows else []
        for row in reversed(rows[1:]):
            old = dict(zip(columns, row.cells, strict=False))
            status = wanted.get(fields.name_key(old.get("thread", "")))
            if status and old.get("status", status) != status:
                row.cells[columns.index("status")] = status
                text = edit.splice_lines(text, row.start, row.end, edit.row(row.cells))
        return text

    if os.path.exists(path(vault)) and not writing.problem_in(path(vault)):
        writing.change(vault, path(vault), alter)


def _column(heading: str) -> str:
    words = title_key(heading).split()
    return next((name for name, known in _COLUMN_WORDS.items() if any(w in known for w in words)), "")


def _section(document: Document, part: _Part) -> Section | None:
    named = (
        each for each in document.sections if each.level > 1 and re.match(part.pattern, title_key(each.title))
    )
    return next(named, None)


def _with_row(text: str, table: _Part, facts: dict[str, str]) -> str:
    document = Document(text)
    section = _section(document, table)
    rows = document.rows(section)
    if not rows:
        first = edit.row([facts[_column(name)] for name in table.head])
        lines = edit.table_head(table.head) + "\n" + first
        return edit.append_block(text, (section or table).title, lines, (_TIMELINE.title,))
    columns = [_column(cell) for cell in rows[0].cells]
    keys = {columns.index(name): fields.name_key(facts[name]) for name in table.identity if name in columns}
    start, end, old = rows[-1].end, rows[-1].end, [""] * len(columns)
    for row in rows:
        is_whole = len(row.cells) == len(columns) and not row.is_head
        if is_whole and keys and all(fields.name_key(row.cells[at]) == key for at, key in keys.items()):
            start, end, old = row.start, row.end, row.cells
    cells = [facts.get(column, cell) for column, cell in zip(columns, old, strict=True)]
    return edit.splice_lines(text, start, end, edit.row(cells))


def _with_event(text: str, event: str, summary: str) -> str:
    """Newest first. The same event twice running, as when a command is run again, is kept once."""
    document = Document(text)
    section = _section(document, _TIMELINE)
    line = edit.item(f"{fields.now()} {event}{summary and f' — {summary}'}")
    items = document.items(section)
    if not items:
        return edit.append(text, (section or _TIMELINE).title, line)
    newest_first = sorted(items, key=lambda item: item.text[:16], reverse=True)
    repeated = newest_first[:1] if event in newest_first[0].text else []
    dropped = repeated + newest_first[len(repeated) :][TIMELINE_LENGTH - 1 :]
    for item in sorted(dropped, key=lambda item: -item.start):
        text = edit.splice(text, item.start, item.end, "")
    return edit.splice_lines(text, items[0].start, items[0].start, line)

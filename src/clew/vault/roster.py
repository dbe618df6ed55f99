"""A project's list of its sessions, with rows such as `- [[fix-login]] — Stop the 401 (status: active)`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from clew.markdown import edit
from clew.markdown.document import Document, Span, plain_lines
from clew.text import one_line, shorten
from clew.vault import fields, writing

SESSIONS = "Sessions"
_BELOW = ("Pinned", "Decisions")
_STATUS = re.compile(r"(?i)\((?:status: *|[^()\n]*, *)?(active|parked|done|archived)\)(?!.*\([^()]*\))")


class Row(NamedTuple):
    thread: str
    status: str
    start: int  # of the status word
    end: int


def rows(document: Document) -> list[Row]:
    """A row is a line that ends in a status, and it speaks of the first note that it links to."""
    found, line_end = [], 0
    for link in document.links():
        if link.start < max(line_end, document.body_start):
            continue
        line_end = document.line_end(link.start)
        if status := _STATUS.search(document.text, link.end, line_end):
            found.append(Row(fields.name_in(link.target), status[1].lower(), *status.span(1)))
    return found


def rows_of(document: Document, thread: str) -> list[Row]:
    return [row for row in rows(document) if fields.name_key(row.thread) == fields.name_key(thread)]


def with_status(text: str, statuses: Mapping[str, str]) -> str:
    """Set the status in the rows of those threads."""
    wanted = {fields.name_key(thread): status for thread, status in statuses.items()}
    for row in reversed(rows(Document(text))):
        if (status := wanted.get(fields.name_key(row.thread), row.status)) != row.status:
            text = edit.splice(text, row.start, row.end, status)
    return text


def with_row(text: str, thread: str, summary: str, status: str, on_top: bool = False) -> str:
    """See to it that the session has a row, with that status."""
    document = Document(text)
    if rows_of(document, thread):
        return with_status(text, {thread: status})
    document, section = edit.with_section(text, SESSIONS, _BELOW)
    for item in document.items(section):
        links = document.links(item)
        if links and fields.name_key(links[0].target) == fields.name_key(thread):  # a row without a status
            start = links[0].end
            end = start + len(document.text[start : document.line_end(start)].rstrip())
            return edit.splice(document.text, end, end, f" (status: {status})")
    said = writing.unlinked(shorten(summary, 200))
    line = f"- [[{thread}]]{said and f' — {said}'} (status: {status})"
    if not on_top:
        return edit.append(document.text, SESSIONS, line)
    # Right above a paragraph, the row would draw it into the list.
    below = document.text[section.body_start : document.line_end(section.body_start)].strip()
    gap = "\n" if below and not below.startswith(("- ", "* ", "#")) else ""
    return edit.splice_lines(document.text, section.body_start, section.body_start, line + gap)


def with_row_from(text: str, source: str, thread: str) -> str:
    """Copy the session's row, in its author's words, from another project's text."""
    document = Document(source)
    for row in [] if rows_of(Document(text), thread) else rows_of(document, thread):
        start, end = _extent(document, row)
        return edit.append(text, SESSIONS, plain_lines(source[start:end]).strip(), _BELOW)
    return text


def without_row(text: str, thread: str, copied_to: str) -> str:
    """What is nested under the row goes with it only if the text `copied_to` has that too."""
    document = Document(text)
    for row in reversed(rows_of(document, thread)):
        start, end = _extent(document, row)
        if one_line(document.text[document.line_end(start) : end]) not in one_line(copied_to):
            end = document.line_end(start)
        text = edit.splice(text, start, end, "")
    return text


def _extent(document: Document, row: Row) -> Span:
    """Its line, with what is nested under it."""
    line = Span(document.line_start(row.start), document.line_end(row.start))
    return next((Span(item.start, item.end) for item in document.items(line)), line)

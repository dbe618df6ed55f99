"""STATE.md: the one file that says what is true of a repository's work right now."""

import re
from typing import Any, NamedTuple

from clew import files, index
from clew.errors import ClewError, UsageError
from clew.records.folder import NAME, STATE, Folder, unreadable

PIN = "📌"


class State(NamedTuple):
    """Headings and entries. A heading ends in a colon."""

    pinned: list[str]
    rest: list[str]


def read(folder: Folder) -> State:
    found = index.facts(_state_facts, folder.path(), [STATE]) if folder.has(STATE) else {}
    return State(*found.get(STATE, ([], [])))


def overwrite(folder: Folder, text: str) -> list[str]:
    """Returns the headings of the pinned sections that the new text lacks."""
    from clew.markdown.document import Document, plain_lines
    from clew.markdown.edit import line_end
    from clew.redact import scrub

    if not folder.config().state:
        raise ClewError(f'{NAME}/config.json has "state": false; remove that to keep a {STATE}')
    if problem := unreadable(text) or ("" if text.strip() else "it is empty"):
        raise UsageError(f"the text for {STATE} was not written: {problem}")
    path = folder.path(STATE)
    old, new = files.read_if_present(path) or "", scrub(plain_lines(text)).strip() + "\n"
    files.write(path, new.replace("\n", line_end(old)))
    kept = {section.title for section in Document(new).sections}
    return [
        each.title for each in Document(old).sections if _is_pinned(each.title) and each.title not in kept
    ]


def _is_pinned(title: str) -> bool:
    return title.rstrip("\ufe0f:*_ ").endswith(PIN)


def _state_facts(file: index.File) -> tuple[Any, ...]:
    from clew.markdown.document import Document, Section
    from clew.records import page
    from clew.redact import redact

    if problem := unreadable(file.text):
        return State([], [f"Not read: {problem}"])
    document, state = Document(redact(file.text)), State([], [])
    start, pinned_until = document.body_start, 0
    sections = [Section("", 0, start, start, 0), *document.sections]
    stops = [*(each.start for each in document.sections), len(document.text)]
    for section, stop in zip(sections, stops, strict=True):
        if _is_pinned(section.title):
            pinned_until = max(pinned_until, section.end)
        said = [entry.text for entry in page.entries(document, [section._replace(end=stop)])]
        heading = re.sub(rf"[\s:\ufe0f{PIN}]+$", "", page.readable(section.title[:200]))
        # A heading with nothing under it may be the whole statement, unless it is the file's title.
        if heading and (said or (section.level > 1 and not document.body(section))):
            said.insert(0, f"{heading}:" if said else heading)
        (state.pinned if section.start < pinned_until else state.rest).extend(said)
    return state

"""What one save does to the text of a session's note."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clew.errors import ClewError
from clew.markdown import edit
from clew.markdown.document import Document
from clew.text import one_line, shorten
from clew.vault import bookmark, fields, git_state, sessions
from clew.vault.sessions import BOOKMARK, DECISIONS, EVIDENCE, GIT_STATE, LOG, PINNED, SPINE, GitRow
from clew.vault.writing import clean, clean_line, unlinked


class Changes(NamedTuple):
    """What is None or empty stays as it is."""

    last: str | None = None
    next: str | None = None
    open: str | None = None
    goal: str | None = None
    log: Sequence[str] = ()
    pin: Sequence[str] = ()
    decision: Sequence[str] = ()
    git: Sequence[GitRow] = ()  # an empty cell keeps its value
    evidence: Sequence[str] | None = None  # replaces that of the last save
    fields: Mapping[str, str | list[str] | None] = {}  # for the frontmatter; None removes one
    corrections: Sequence[tuple[str, str]] = ()  # words of an entry, and its new text or none to remove it


def apply(text: str, changes: Changes) -> str:
    for words, replacement in changes.corrections:
        text = _correct(text, words, clean(replacement))
    if changes.goal is not None:
        text = with_header(text, "Goal", goal_text(changes.goal))
    said = {label: getattr(changes, label) for label in bookmark.LABELS}
    said = {label: clean(value) for label, value in said.items() if value is not None}
    text = bookmark.write(text, said, _after(BOOKMARK))
    text = add_entries(text, PINNED, changes.pin)
    if log := [edit.item(f"{fields.now()} {entry}") for entry in map(clean, changes.log) if entry]:
        text = edit.append(text, LOG, "\n".join(log), _after(LOG))
    text = add_entries(text, DECISIONS, changes.decision)
    for row in changes.git:
        text = git_state.with_row(text, GitRow(*map(clean_line, row)), _after(GIT_STATE))
    if changes.evidence is not None:
        text = _with_evidence(text, [unlinked(line) for line in map(clean_line, changes.evidence) if line])
    return with_fields(text, changes.fields)


def without_repeats(text: str, changes: Changes) -> Changes:
    """Leaves out the log entries if the log ends with just those, as after a first run that was cut short."""
    logged = [sessions.undated(entry).split() for entry in sessions.entries(Document(text), LOG)]
    is_repeat = logged[-len(changes.log) :] == [clean(entry).split() for entry in changes.log]
    return changes._replace(log=()) if is_repeat else changes


def with_fields(text: str, values: Mapping[str, str | list[str] | None]) -> str:
    def cleaned(key: str, value: str) -> str:
        # The name is what gives away a value such as that of `password`.
        return clean_line(f"{key}: {value}").partition(":")[2].strip()

    for key, value in values.items():
        if value is not None:
            value = cleaned(key, value) if isinstance(value, str) else [cleaned(key, each) for each in value]
        text = edit.set_fields(text, {key: value})
    return text


def add_entries(text: str, title: str, entries: Sequence[str]) -> str:
    """Add those that the section does not hold already."""
    if not entries:
        return text
    known = {"", *map(one_line, sessions.entries(Document(text), title))}
    new = [edit.item(entry) for entry in dict.fromkeys(map(clean, entries)) if one_line(entry) not in known]
    return edit.append(text, title, "\n".join(new), _after(title)) if new else text


def goal_text(goal: str) -> str:
    """The goal shares its line with other bold labels, and must not pass for one."""
    return re.sub(r"\*\*(?=\w+(?::\*\*|\*\*:))", r"\\*\\*", clean_line(goal))


def with_header(text: str, label: str, value: str) -> str:
    document = Document(text)
    if span := sessions.header_value(document, label):
        return edit.splice(text, *span, f" {value}".rstrip())
    at = document.h1.body_start if document.h1 else document.body_start
    return edit.splice_lines(text, at, at, f"**{label}:** {value}") if value else text


def _after(title: str) -> tuple[str, ...]:
    return SPINE[SPINE.index(title) + 1 :]


def _correct(text: str, words: str, replacement: str) -> str:
    document = Document(text)
    wanted = one_line(words).casefold()
    items = [item for title in (PINNED, LOG, DECISIONS) for item in document.items(document.section(title))]
    holding = [item for item in items if wanted and wanted in one_line(item.text).casefold()]
    whole = [item for item in holding if one_line(sessions.undated(item.text)).casefold() == wanted]
    matches = whole[-1:] or holding
    if not matches:
        raise ClewError(f"no entry of Pinned, Work log or Decisions holds {words!r}; nothing was saved")
    if len(matches) > 1:
        listed = "".join(f"\n  {shorten(item.text, 120)}" for item in matches[:5])
        raise ClewError(f"{len(matches)} entries hold {words!r}; quote more of the one you mean:{listed}")
    item = matches[0]
    stamp = item.text.removesuffix(sessions.undated(item.text))
    is_stamped = sessions.undated(replacement) != replacement
    new = replacement and edit.item(replacement if is_stamped else stamp + replacement)
    return edit.splice_lines(text, item.start, item.end, new)


def _with_evidence(text: str, lines: list[str]) -> str:
    document = Document(text)
    block = "\n".join([sessions.EVIDENCE_MARK, *map(edit.item, lines)]) if lines else ""
    if old := sessions.evidence_items(document):
        start = document.line_start(text.rindex(sessions.EVIDENCE_MARK, 0, old[0].start))
        return edit.splice_lines(text, start, old[-1].end, block)
    return edit.append_block(text, EVIDENCE, block) if block else text

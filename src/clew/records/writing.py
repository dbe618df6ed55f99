"""Writing a record, editing it again, and closing it."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from clew import files
from clew.errors import ClewError
from clew.markdown import edit
from clew.markdown.document import Document
from clew.records import mark, page
from clew.records.folder import NAME, SESSIONS, Folder, unreadable
from clew.records.mark import Mark
from clew.redact import scrub
from clew.text import one_line
from clew.vault import fields

SLUG_LENGTH = 40
OWN_WORDS = "-"


class Content(NamedTuple):
    title: str = ""
    sections: Mapping[str, Sequence[str]] = {}  # entries by heading


def must_be_on(folder: Folder) -> None:
    if not folder.config().resume:
        raise ClewError(f'records are switched off here: {NAME}/config.json has "resume": false')
    folder.path(SESSIONS)


def names_for(title: str, work: str) -> Iterator[str]:
    """The name for today's record, and then those to fall back on if another's record has it."""
    letters = unicodedata.normalize("NFKD", scrub(title)).lower()
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    slug = re.sub(r"[^a-z0-9]+", "-", letters).strip("-")
    if len(slug) > SLUG_LENGTH:
        slug = slug[: SLUG_LENGTH + 1].rpartition("-")[0] or slug[:SLUG_LENGTH]
    slug, today = slug or "session", fields.today()
    yield f"{today}-{slug}.md"
    for attempt in range(1000):
        yield f"{today}-{slug}-{mark.digest(files.encode(f'{title} {work} {attempt}'))[:4]}.md"


def updated(text: str, given: Content, draft: Content | None) -> str:
    """What was given goes in. A draft replaces only an earlier draft, never words that somebody wrote."""
    marked = mark.read(text)
    if given.title or not page.title(Document(text)):
        text = _with_title(text, given.title or (draft.title if draft else ""))
    untouched = page.digest(Document(""), [])
    earlier = marked.drafts(page.HEADINGS)
    drafted = []
    for heading in page.HEADINGS:
        last_draft = earlier.get(heading) or untouched
        if heading in given.sections:
            text, last_draft = _with_section(text, heading, given.sections[heading]), OWN_WORDS
        elif draft and heading in draft.sections and _digest(text, heading) == last_draft:
            text = _with_section(text, heading, draft.sections[heading])
            last_draft = _digest(text, heading)
        drafted.append("" if last_draft == untouched else last_draft)
    return with_mark(text, marked._replace(drafted=",".join(drafted) if any(drafted) else ""))


def has_title(text: str, title: str) -> bool:
    """As clew would write it."""
    own, wanted = (page.title(Document(each)) for each in (text, _with_title("", title)))
    return bool(own and wanted and own.title == wanted.title)


def with_mark(text: str, marked: Mark) -> str:
    """It stands above the sections, so that no tool which reads those passes it on."""
    if found := re.search(mark.PATTERN, text):
        return edit.splice(text, *found.span(), marked.spelled())
    document = Document(text)
    at = title.body_start if (title := page.title(document)) else document.body_start
    return edit.splice_lines(text, at, at, marked.spelled())


def close(folder: Folder, name: str) -> bool:
    """Retitle Remaining and Blockers: their words stay, and neither clew nor chamnan carries them again."""
    path = folder.path(SESSIONS, name)

    def closed(text: str) -> str:
        must_be_readable(path, text)
        document = Document(text)
        sections = page.sections(document)
        carried = [(each, heading) for heading in page.CARRIED for each in sections[heading]]
        for section, heading in sorted(carried, key=lambda pair: -pair[0].start):
            line = f"{'#' * section.level} {heading} (closed {fields.today()})"
            text = edit.splice_lines(text, section.start, section.body_start, line)
        if carried and (marked := mark.read(text)).drafted:
            # Should the work go on after all, these are drafted afresh.
            drafts = marked.drafts(page.HEADINGS).items()
            drafted = ",".join("" if heading in page.CARRIED else each for heading, each in drafts)
            text = with_mark(text, marked._replace(drafted=drafted))
        return text

    return files.edit(path, closed)


def must_be_readable(path: str, text: str) -> None:
    if problem := unreadable(text):
        raise ClewError(f"{os.path.basename(path)} was not written: {problem}")


def _digest(text: str, heading: str) -> str:
    document = Document(text)
    return page.digest(document, page.sections(document)[heading])


def _with_title(text: str, title: str) -> str:
    if not title:
        return text
    document, line = Document(text), f"# {_cleaned(one_line(title))}"
    if page.heading_of(Document(line).sections[0]):  # a title such as "Blockers" would be read as a section
        line += " (session record)"
    old = page.title(document)
    start, end = (old.start, old.body_start) if old else (document.body_start,) * 2
    return edit.splice_lines(text, start, end, line)


def _with_section(text: str, heading: str, entries: Sequence[str]) -> str:
    items = dict.fromkeys(edit.item(_cleaned(each)) for each in entries if not page.says_nothing(each))
    parts = page.sections(Document(text))[heading]
    for section in reversed(parts[1:] if items else parts):
        above = text[: section.start]
        is_last = section.end == len(text)
        text = above.rstrip("\r\n") + edit.line_end(text) if is_last else above + text[section.end :]
    if not items:
        return text
    document, body = Document(text), "\n".join(items)
    sections = page.sections(document)
    if parts:
        section = sections[heading][0]
        end = document.content_end(section.body_start, section.end)
        return edit.splice_lines(text, section.body_start, end, body)
    return edit.set_section(text, heading, body, before=page.HEADINGS[page.HEADINGS.index(heading) + 1 :])


def _cleaned(words: str) -> str:
    """Fit for git, and unable to forge the mark."""
    return scrub(words).replace("<!-- clew", "<!- - clew")

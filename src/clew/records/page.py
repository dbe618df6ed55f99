"""The parts of a record's Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clew import files
from clew.markdown.document import Document, Section, plain_lines, title_key
from clew.records import mark

DONE, REMAINING, FILES, DECISIONS, BLOCKERS = HEADINGS = (
    "Done",
    "Remaining",
    "Files",
    "Decisions",
    "Blockers",
)
CARRIED = (BLOCKERS, REMAINING)
_BY_KEY = {title_key(heading): heading for heading in HEADINGS}
_NOTHING = ("", "none", "nothing", "n a", "na", "no blockers", "not yet", "tbd")


class Entry(NamedTuple):
    """A list item, a paragraph, a block of code or a lesser heading."""

    text: str
    start: int


def title(document: Document) -> Section | None:
    return next((each for each in document.sections if each.level == 1 and not heading_of(each)), None)


def heading_of(section: Section) -> str:
    """Which of a record's sections it is, however its title is spelled."""
    return _BY_KEY.get(title_key(section.title), "")


def sections(document: Document) -> dict[str, list[Section]]:
    """By heading, which may be repeated. Each ends where the next begins, whatever their levels."""
    known = [(heading, each) for each in document.sections if (heading := heading_of(each))]
    found: dict[str, list[Section]] = {heading: [] for heading in HEADINGS}
    stops = [*(each.start for _, each in known), len(document.text)]
    for (heading, each), stop in zip(known, stops[1:], strict=True):
        found[heading].append(each._replace(end=min(each.end, stop)))
    return found


def entries(document: Document, parts: list[Section], with_ticked: bool = False) -> Iterator[Entry]:
    """What those sections say. Words such as "none" say nothing, and a ticked box is no longer outstanding."""
    for section in parts:
        for words, start in _blocks(document, section):
            if not document.in_code(start):
                words = re.sub(r"(?s)<!--[^<]*?-->", "", words).strip()
            if not says_nothing(words) and (with_ticked or not _is_ticked(words)):
                yield Entry(readable(words), start)


def says_nothing(words: str) -> bool:
    return len(words) < 40 and " ".join(re.findall(r"[^\W_]+", words.lower())) in _NOTHING


def readable(words: str) -> str:
    """Bytes that are not UTF-8 would spoil the JSON that a harness is sent."""
    return words if words.isascii() else files.encode(words).decode(errors="replace")


def code(words: str) -> str:
    """A code span, which no backtick among the words can end."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    return f"{ticks} {words} {ticks}" if "`" in words else f"`{words}`"


def digest(document: Document, parts: list[Section]) -> str:
    return mark.digest(*(files.encode(document.body(section)) for section in parts))


def _is_ticked(words: str) -> bool:
    return words[:4].lower() == "[x] " and "[ ] " not in words


def _blocks(document: Document, section: Section) -> Iterator[Entry]:
    apart = [(item.start, item.end, item.text) for item in document.items(section)]
    apart += [
        (each.start, each.body_start, each.title.rstrip(":") + ":")
        for each in document.sections
        if section.body_start <= each.start < section.end
    ]
    position = section.body_start
    for start, end, words in [*sorted(apart), (section.end, section.end, "")]:
        yield from _paragraphs(document, position, start)
        yield Entry(words, start)
        position = end


def _paragraphs(document: Document, start: int, end: int) -> Iterator[Entry]:
    gaps = re.compile(r"\n(?:[ \t\r]*+\n)++").finditer(document.text, start, end)
    for stop in [*(gap.end() for gap in gaps if not document.in_code(gap.start() + 1)), end]:
        lines = plain_lines(document.text[start:stop]).strip().split("\n")
        if not all(map(says_nothing, lines)):
            yield Entry("\n".join(lines), start)
        start = stop
